"""Making a plan better by moving one robot or swapping two, until neither helps."""

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.jit import jitable, seldom
from nashfleet.core.protocol import IDLE
from nashfleet.world.crews import Crews, Terms

_MOST_SWEEPS = 20
_GAIN = 1e-9  # as a share of what is at stake


@seldom
def polish(plan: Ints, fails: Floats, terms: Terms, crews: Crews) -> tuple[float, int]:
    """Leave a better `plan` in `crews`. Return its loss, and the work that it took."""
    tasks, robots = fails.shape
    crews.clear()
    for robot in range(robots):
        if plan[robot] != IDLE:
            crews.enlist(robot, plan[robot], 1.0 - fails[plan[robot], robot])
    for sweep in range(_MOST_SWEEPS + 1):
        loss = crews.weigh_all(terms)
        if sweep == _MOST_SWEEPS or not (_move(fails, terms, crews) or _swap(fails, terms, crews)):
            break
    return loss, (sweep + 1) * robots * (tasks + robots)


@jitable
def _move(fails: Floats, terms: Terms, crews: Crews) -> bool:
    changed = False
    for robot in range(fails.shape[1]):
        old, adds = crews.task[robot], crews.adds(terms, robot)
        best, most = (old, adds + _GAIN * crews.stake[robot]) if adds > 0 else (IDLE, 0.0)
        for task in range(len(fails)):
            instead = crews.would_add(terms, task, 1.0 - fails[task, robot])
            if instead > most and task != old:
                best, most = task, instead
        if best != old:
            crews.move(terms, robot, best, 0.0 if best == IDLE else 1.0 - fails[best, robot])
            changed = True
    return changed


@jitable
def _swap(fails: Floats, terms: Terms, crews: Crews) -> bool:
    changed = False
    for robot in range(fails.shape[1]):
        for other in range(robot):
            mine, theirs = crews.task[robot], crews.task[other]
            if mine != theirs:
                here = 0.0 if mine == IDLE else 1.0 - fails[mine, other]
                there = 0.0 if theirs == IDLE else 1.0 - fails[theirs, robot]
                gain = crews.stake[robot] * (here - crews.chance[robot] - _GAIN)
                if gain + crews.stake[other] * (there - crews.chance[other] - _GAIN) > 0:
                    crews.enlist(other, mine, here)
                    crews.move(terms, robot, theirs, there)
                    changed = True
    return changed
