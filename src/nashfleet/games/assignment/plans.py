"""Making a plan better by moving one robot or swapping two, until neither helps."""

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.jit import jitable
from nashfleet.core.protocol import IDLE

_MOST_SWEEPS = 20
_GAIN = 1 + 1e-9


@jitable
def polish(plan: Ints, fails: Floats, values: Floats, undone: Floats) -> tuple[float, int]:
    """Improve `plan` in place. Return the value left undone, and the work that it took.

    `fails[task, robot]` is never 0, so a robot can be taken off a task by division.
    """
    tasks, robots = fails.shape
    for sweep in range(_MOST_SWEEPS + 1):
        for task in range(tasks):
            undone[task] = values[task]
        for robot in range(robots):
            if plan[robot] != IDLE:
                undone[plan[robot]] *= fails[plan[robot], robot]
        if sweep == _MOST_SWEEPS or not (_move(plan, fails, undone) or _swap(plan, fails, undone)):
            break
    total = 0.0
    for task in range(tasks):
        total += undone[task]
    return total, (sweep + 1) * robots * (tasks + robots)


@jitable
def _move(plan: Ints, fails: Floats, undone: Floats) -> bool:
    changed = False
    for robot in range(len(plan)):
        best, most = plan[robot], -1.0
        if best != IDLE:
            undone[best] /= fails[best, robot]
            most = undone[best] * (1.0 - fails[best, robot]) * _GAIN
        for task in range(len(undone)):
            if undone[task] * (1.0 - fails[task, robot]) > most:
                best, most = task, undone[task] * (1.0 - fails[task, robot])
        changed |= best != plan[robot]
        plan[robot] = best
        undone[best] *= fails[best, robot]
    return changed


@jitable
def _swap(plan: Ints, fails: Floats, undone: Floats) -> bool:
    changed = False
    for robot in range(len(plan)):
        for other in range(robot):
            mine, theirs = plan[robot], plan[other]
            here = undone[mine] * fails[mine, other] / fails[mine, robot]
            there = undone[theirs] * fails[theirs, robot] / fails[theirs, other]
            if mine != theirs and (here + there) * _GAIN < undone[mine] + undone[theirs]:
                plan[robot], plan[other], undone[mine], undone[theirs] = theirs, mine, here, there
                changed = True
    return changed
