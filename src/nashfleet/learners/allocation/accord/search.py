"""Making a plan better with the offers that are known, by iterated local search.

A trial shakes the plan, and then mends it (see `moves`). The robots that it moved link their old
and new tasks into groups. Groups share no task, so each is kept or undone on its own merit, and one
trial can keep a gain in one corner of a large plan while it discards a loss in another. A group
must also pay a toll for each robot that it takes from its task, so none is moved for nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Bools, Floats, Ints, blank
from nashfleet.core.jit import jitable, seldom
from nashfleet.core.protocol import IDLE
from nashfleet.core.random import Random
from nashfleet.learners.allocation.accord.matching import Matching, matching_layout, rematch
from nashfleet.learners.allocation.accord.moves import anneal, regroup, settle
from nashfleet.learners.allocation.accord.roster import Offered
from nashfleet.world.crews import Crews, Terms

_HEAT = 0.03  # of annealing, as a share of what a robot adds on average; drawn within a factor e
_REMATCHES = 2


class Kept(NamedTuple):
    """The best plan so far, and room to compare a trial with it."""

    home: Ints  # [robot]: its task before the search
    task: Ints  # [robot]
    chance: Floats  # [robot]
    loss: Floats  # [task]
    group: Ints  # [task]: another of its group, or itself if it leads the group
    gain: Floats  # [task]: of the group that it leads


class Search(NamedTuple):
    """What the search may touch, and room to work in."""

    movable: Bools  # [robot]
    usable: Bools  # [task]
    kept: Kept
    matching: Matching


def search_layout(offered: Offered, tasks: int) -> Search:
    """Room for a search."""
    robots = len(offered.tasks)
    robot, task = blank(robots, dtype=np.int64), blank(tasks, dtype=np.int64)
    return Search(
        blank(robots, dtype=np.bool_),
        blank(tasks, dtype=np.bool_),
        Kept(robot, robot, blank(robots), blank(tasks), task, blank(tasks)),
        matching_layout(offered, tasks),
    )


@seldom
def improve(
    offered: Offered,
    terms: Terms,
    crews: Crews,
    room: Search,
    budget: int,
    reluctance: float,
    random: Random,
) -> None:
    """Improve `crews` with one trial that only mends, and more until the work reaches `budget`."""
    movable, usable, kept, matching = room
    for robot in range(len(crews.task)):
        kept.home[robot] = crews.task[robot]
    work, trial, typical = 0, 0, _typical(terms, crews)
    while trial == 0 or work < budget:
        _keep(crews, kept)
        draws = random.fork(trial)
        if trial > 0:
            heat = typical * _HEAT * math.exp(2 * draws.uniform(0) - 1)
            work += anneal(offered, terms, crews, movable, usable, heat, budget, draws.fork(1))
        work += regroup(
            offered, terms, crews, movable, usable, trial > 0, draws.fork(2), matching.free
        )
        for step in range(_REMATCHES):
            toll, lots = reluctance * typical, draws.fork(3 + step)
            work += rematch(offered, terms, crews, movable, usable, kept.home, toll, matching, lots)
        work += settle(offered, terms, crews, movable, usable)
        typical, trial = _typical(terms, crews), trial + 1
        _undo_losses(terms, crews, kept, reluctance * typical)
    settle(offered, terms, crews, movable, usable)


@seldom
def _typical(terms: Terms, crews: Crews) -> float:
    """What a robot with a task adds on average: the scale of heat and of tolls."""
    total, count = 0.0, 0
    for robot in range(len(crews.task)):
        total += max(crews.adds(terms, robot), 0.0)
        count += crews.task[robot] != IDLE
    return total / max(count, 1)


@jitable
def _keep(crews: Crews, kept: Kept) -> None:
    for robot in range(len(crews.task)):
        kept.task[robot], kept.chance[robot] = crews.task[robot], crews.chance[robot]
    for task in range(len(crews.loss)):
        kept.loss[task] = crews.loss[task]


@seldom
def _undo_losses(terms: Terms, crews: Crews, kept: Kept, toll: float) -> None:
    """Undo each group of moves that does not pay."""
    group, gain = kept.group, kept.gain
    for task in range(len(group)):
        group[task], gain[task] = task, 0.0
    for robot in range(len(kept.task)):
        old, new = kept.task[robot], crews.task[robot]
        if old != IDLE and new != IDLE:
            group[_leader(group, old)] = _leader(group, new)
    for task in range(len(group)):
        group[task] = _leader(group, task)
        gain[group[task]] += kept.loss[task] - crews.loss[task]
    for robot in range(len(kept.task)):
        old, new, home = kept.task[robot], crews.task[robot], kept.home[robot]
        if old != new and home != IDLE:
            gain[group[max(old, new)]] += toll if new == home else -toll if old == home else 0.0
    for robot in range(len(kept.task)):
        old, new = kept.task[robot], crews.task[robot]
        if old != new and not gain[group[max(old, new)]] > 0:
            crews.enlist(robot, old, kept.chance[robot])
    crews.weigh_all(terms)


@jitable
def _leader(group: Ints, task: int) -> int:
    while group[task] != task:
        group[task] = group[group[task]]
        task = group[task]
    return task
