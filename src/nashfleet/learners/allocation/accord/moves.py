"""Ways to change a plan, one robot or one crew at a time. Each returns the work that it took.

Only a `movable` robot moves, and only to a `usable` task for which it has made an offer.
"""

import math

from nashfleet.core.arrays import Bools, Ints
from nashfleet.core.jit import jitable, seldom, widen
from nashfleet.core.protocol import IDLE
from nashfleet.core.random import Random
from nashfleet.learners.allocation.accord.roster import Offered
from nashfleet.world.crews import NOBODY, Crews, Terms

_ROUNDING = 1e-12
_MOST_SWEEPS = 10
_SHORTEST, _LONGEST = 100, 250  # an annealing, in sweeps; one more for each robot in between
_UPSET_CREWS = 1.5  # on average, in one shake
_HOPE = 1.5  # a crew is formed in a shake if it would gain were it worth up to so much more


@seldom
def anneal(
    offered: Offered,
    terms: Terms,
    crews: Crews,
    movable: Bools,
    usable: Bools,
    heat: float,
    budget: int,
    random: Random,
) -> int:
    """Metropolis steps as the `heat` falls to 0: a robot joins a task, or ousts a member of it.

    It cools faster if the `budget` is too small for the usual number of steps.
    """
    robots, slots = offered.tasks.shape
    steps, work = min(min(_SHORTEST + robots, _LONGEST) * robots, budget // 8), 0
    for step in range(steps):
        # One draw makes all of a step's choices. A product of two favours the newer offers.
        bits, robot = widen(random.uniform(step) * 2.0**53), step % robots
        slot = ((bits & 1023) * (bits >> 10 & 1023) * slots) >> 20
        task, chance = widen(offered.tasks[robot, slot]), offered.chances[robot, slot]
        old = crews.task[robot]
        if task == old or not (task != IDLE and movable[robot] and usable[task]):
            continue
        allowed = heat * (1.0 - step / steps) * math.log(((bits >> 33) + 1) * 2.0**-20)
        enough = crews.adds(terms, robot) + allowed
        if crews.would_add(terms, task, chance) > enough:
            crews.move(terms, robot, task, chance)
        elif crews.size[task] > 0:
            other = crews.member(task, ((bits >> 20 & 1023) * crews.size[task]) >> 10)
            best, best_chance, most = _best_move(offered, terms, crews, usable, other, robot)
            work += slots
            if crews.stake[other] * (chance - crews.chance[other]) + most > enough:
                crews.enlist(other, best, best_chance)
                crews.move(terms, robot, task, chance)
                crews.weigh(terms, best)
                work += 30
    return int(work + 10 * steps)


@seldom
def settle(offered: Offered, terms: Terms, crews: Crews, movable: Bools, usable: Bools) -> int:
    """Move one robot at a time, until none would gain."""
    sweeps, changed = 0, True
    while changed and sweeps < _MOST_SWEEPS:
        sweeps, changed = sweeps + 1, False
        for robot in range(len(crews.task)):
            if movable[robot]:
                best, chance, most = _best_move(offered, terms, crews, usable, robot, robot)
                adds = crews.adds(terms, robot)
                if best != crews.task[robot] and (adds <= 0 or most > adds * (1 + _ROUNDING)):
                    crews.move(terms, robot, best, chance)
                    changed = True
    return int(sweeps * offered.tasks.size)


@seldom
def regroup(
    offered: Offered,
    terms: Terms,
    crews: Crews,
    movable: Bools,
    usable: Bools,
    shakes: bool,
    random: Random,
    room: Ints,
) -> int:
    """Form or dissolve whole crews for tasks that need several robots, which no one move can do.

    A crew is formed where that seems to gain. If this `shakes` the plan, a few tasks drawn by lot
    lose their crews instead, or get one that falls somewhat short of a gain.
    """
    tasks, joint, work = len(usable), 0, 0
    for task in range(tasks):
        joint += terms.needs[task] > 1 and terms.values[task] > 0
    start = random.below(tasks, tasks)
    for step in range(tasks if joint else 0):
        task = (start + step) % tasks
        if terms.needs[task] == 1 or terms.values[task] == 0 or not usable[task]:
            continue
        is_upset = shakes and random.uniform(task) * (joint + 1) < _UPSET_CREWS
        if crews.size[task] < terms.needs[task]:
            hope = _HOPE if is_upset else 1.0
            work += _recruit(offered, terms, crews, movable, task, hope, room)
        elif is_upset or crews.loss[task] > terms.values[task]:
            while crews.first[task] != NOBODY:
                crews.move(terms, crews.first[task], IDLE, 0.0)
    return work


@jitable
def _recruit(
    offered: Offered,
    terms: Terms,
    crews: Crews,
    movable: Bools,
    task: int,
    hope: float,
    before: Ints,
) -> int:
    """Fill a crew with the robots that are likeliest for what they give up; undo it if it loses."""
    value, given_up, joined = terms.values[task] * hope, 0.0, 0
    while crews.size[task] < terms.needs[task] and given_up < value:
        best, best_chance, most = NOBODY, 0.0, -math.inf
        for robot in range(len(movable)):
            chance = offered.chance(robot, task)
            if chance > 0 and movable[robot] and crews.task[robot] != task:
                merit = value * chance - crews.adds(terms, robot)
                if merit > most:
                    best, best_chance, most = robot, chance, merit
        if best == NOBODY:
            break
        given_up += crews.adds(terms, best) + terms.costs[task]
        before[best], joined = crews.task[best], joined + 1
        crews.move(terms, best, task, best_chance)
    done = terms.values[task] - crews.loss[task] + terms.costs[task] * crews.size[task]
    for _ in range(joined if done * hope <= given_up else 0):
        robot = crews.first[task]  # the last to have joined
        crews.move(terms, robot, before[robot], max(offered.chance(robot, before[robot]), 0.0))
    return int((joined + 1) * offered.tasks.size // 4)


@jitable
def _best_move(
    offered: Offered, terms: Terms, crews: Crews, usable: Bools, robot: int, leaver: int
) -> tuple[int, float, float]:
    """Where else a robot would add most once `leaver` has gone, its chance there, and the sum."""
    best, best_chance, most = IDLE, 0.0, 0.0
    for slot in range(offered.tasks.shape[1]):
        task, chance = widen(offered.tasks[robot, slot]), offered.chances[robot, slot]
        if task != IDLE and task != crews.task[robot] and usable[task]:
            stake = crews.stake[leaver] if task == crews.task[leaver] else crews.vacant[task]
            if stake * chance - terms.costs[task] > most:
                best, best_chance, most = task, chance, stake * chance - terms.costs[task]
    return best, best_chance, most
