"""When a robot revises the plan, and when the team acts on the result.

In step, every robot makes the same revision in every round. Otherwise a few, drawn by lot, each
publish one, due when word has had time to cross the team; the best then takes effect everywhere in
one round, and is revised in turn. Until there is a first plan, each robot follows its own draft.

Once the world has changed under a standing plan, revisions are reluctant to move robots.
"""

from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Bools, Floats, Ints
from nashfleet.core.jit import jitable, seldom, widen
from nashfleet.core.protocol import IDLE
from nashfleet.core.random import run_stream
from nashfleet.learners.allocation.accord.plan import UNPLANNED, Plan, fold
from nashfleet.learners.allocation.accord.pulse import (
    AUTHORED,
    CLOCK,
    GENERATION,
    KNOWN,
    LIVE,
    SELF,
    SINCE,
    SITUATION,
    STEP,
    TRANSIT,
    TRIES,
    UPSET,
    VOICES,
)
from nashfleet.learners.allocation.accord.roster import UNKNOWN, Roster
from nashfleet.learners.allocation.accord.search import Search, improve
from nashfleet.learners.allocation.accord.wire import OLDEST
from nashfleet.world.crews import Crews, Terms

_AUTHORS = 8  # within earshot of each other: enough that some are heard at any loss
_BASE_WORK, _WORK_PER_ROBOT = 10_000, 2000  # for one revision, in steps of the search
_JOINT_WORK = 4  # times that in step, where one search must find the crews that several would
_FRUITLESS = 16  # searches, after which revisions only take what is plain to see
_STEADY = 4  # transits for which a situation must have held for its end to be an upset
_LEAST_RELUCTANCE = 0.0002  # until an upset: the team is still making up its mind
_QUORUM = 0.95  # of the working robots, whose offers the first plan waits for
_OVERDUE = 3  # rounds to wait for a plan's missing parts, besides one for each part
_GUESS = 0.5  # a robot's chance at its planned task, until its offer for that comes


class Planner(NamedTuple):
    """The settings of a revision."""

    effort: float
    reluctance: float


@seldom
def muster(
    pulse: Ints, roster: Roster, plan: Plan, terms: Terms, crews: Crews, usable: Bools
) -> None:
    """Put the plan into `crews`, and note whether the situation has changed.

    A task is not `usable`, and its crew stays as it is, while a member's chance there is unknown.
    """
    crews.clear()
    situation = 0
    for task in range(len(usable)):
        usable[task] = True
        situation = fold(situation, widen(np.float64(terms.values[task]).view(np.int64)) >> 16)
    for robot in range(len(plan.tasks)):
        task = plan.tasks[robot]
        if task != UNPLANNED and roster.seen[robot] == 0:  # the plan's author has heard of it
            roster.seen[robot], roster.live[robot] = pulse[CLOCK] - 1, True
        situation = fold(situation, widen(roster.live[robot]))
        if task == UNPLANNED:
            task = widen(roster.offered.tasks[robot, 0])
        if roster.live[robot] and task != IDLE and terms.values[task] > 0:
            chance = roster.weighed().chance(robot, task)
            if chance == UNKNOWN:
                chance, usable[task] = _GUESS, False
            crews.enlist(robot, task, chance)
    crews.weigh_all(terms)
    if situation != pulse[SITUATION]:
        pulse[UPSET] |= pulse[CLOCK] - pulse[SINCE] >= _STEADY * pulse[TRANSIT]
        pulse[SITUATION], pulse[SINCE], pulse[TRIES] = situation, pulse[CLOCK], 0


@seldom
def revise(
    planner: Planner,
    pulse: Ints,
    roster: Roster,
    plan: Plan,
    terms: Terms,
    crews: Crews,
    room: Search,
    horizon: int,
) -> None:
    """Improve the plan in `crews` and publish it, if this is the robot's turn."""
    clock, in_step, is_first = pulse[CLOCK], pulse[STEP] > 0, plan.rank()[0] == 0
    is_early = _awaits_offers(pulse, roster.written) and is_first
    wait = 0 if plan.is_whole() else len(plan.held) + _OVERDUE
    if clock < plan.due() + wait or pulse[VOICES] <= 1:
        return
    tries = pulse[TRIES] if pulse[GENERATION] == plan.rank()[0] else 0
    pulse[GENERATION] = plan.rank()[0]
    pulse[TRIES] = tries + (1 if in_step else min(pulse[VOICES], _AUTHORS))
    random = run_stream(clock, 0 if in_step or is_early else pulse[SELF])
    is_author = not is_early and (in_step or random.uniform(0) * pulse[VOICES] < _AUTHORS)
    if not (is_author or is_first):
        return

    work = 0.0
    if is_author and tries < _FRUITLESS:
        work = planner.effort * (_BASE_WORK + _WORK_PER_ROBOT * pulse[LIVE])
        work *= _JOINT_WORK if in_step and _has_joint_tasks(terms) else 1
    for robot in range(len(crews.task)):
        task = crews.task[robot]
        room.movable[robot] = roster.live[robot] and (task == IDLE or room.usable[task])
    reluctance = planner.reluctance if pulse[UPSET] else _LEAST_RELUCTANCE
    improve(roster.weighed(), terms, crews, room, widen(work), reluctance, random.fork(1))

    changed = False
    for robot in range(len(plan.tasks)):
        is_known = roster.written[robot] > 0 or plan.tasks[robot] != UNPLANNED
        task = crews.task[robot] if is_known and roster.live[robot] else UNPLANNED
        changed |= task != plan.tasks[robot]
        plan.tasks[robot] = task
    if is_author and (changed or is_first):
        lag = 0 if in_step else min(horizon, OLDEST) + (len(plan.held) - 1) * pulse[TRANSIT]
        plan.publish(_shortfall(terms.values, crews.loss), clock + lag, clock)
        pulse[AUTHORED] = plan.rank()[2]


@jitable
def _awaits_offers(pulse: Ints, written: Ints) -> bool:
    """Whether offers are still coming in from robots that had made none."""
    before, known = pulse[KNOWN], 0
    for robot in range(len(written)):
        known += written[robot] > 0
    pulse[KNOWN] = known
    return bool(known < len(written) and (known > before or known < _QUORUM * pulse[LIVE]))


@jitable
def _has_joint_tasks(terms: Terms) -> bool:
    most = 1
    for task in range(len(terms.needs)):
        most = max(most, terms.needs[task])
    return most > 1


@jitable
def _shortfall(values: Floats, losses: Floats) -> float:
    lost, total = 0.0, 0.0
    for task in range(len(values)):
        lost, total = lost + losses[task], total + values[task]
    return lost / total if total > 0 else 0.0
