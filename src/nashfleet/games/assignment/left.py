"""Why a task was left: the first of `REASONS` that holds of it."""

from nashfleet.core.arrays import Floats
from nashfleet.core.jit import jitable, seldom
from nashfleet.core.protocol import IDLE
from nashfleet.games.assignment.events import Present
from nashfleet.world.crews import NOBODY, Crews, Terms

REASONS = (
    "has no value",
    "no robot can do it",
    "too few robots can do it",
    "not worth its cost",
    "too few robots came",
    "a robot would gain by taking it",
    "robots add more elsewhere",
)
NOT_LEFT = -1
_WORTHLESS, _IMPOSSIBLE, _TOO_FEW, _TOO_DEAR, _SHORT_HANDED, OVERLOOKED, OUTBID = range(7)


@seldom
def explain(success: Floats, terms: Terms, now: Present, crews: Crews, reasons: Floats) -> None:
    """Finish `reasons`, which holds `OVERLOOKED` or `OUTBID` for each task. This clears `crews`."""
    for task in range(len(reasons)):
        able, member = 0, crews.first[task]
        while member != NOBODY:
            able += crews.chance[member] > 0
            member = crews.mate[member]
        if able >= terms.needs[task] or not now.open[task]:
            reasons[task] = NOT_LEFT
        elif able > 0:
            reasons[task] = _SHORT_HANDED
    crews.clear()
    for task in range(len(reasons)):
        if reasons[task] != NOT_LEFT:
            obstacle = _obstacle(success[:, task], terms, now, crews, task)
            reasons[task] = min(reasons[task], obstacle)


@jitable
def _obstacle(chances: Floats, terms: Terms, now: Present, crews: Crews, task: int) -> int:
    """What keeps even a team with nothing else to do from a task; `OUTBID` if nothing does."""
    value, pays = terms.values[task], False
    if value == 0:
        return _WORTHLESS
    while not pays and (
        crews.size[task] < terms.needs[task] or crews.size[task] * terms.costs[task] < value
    ):
        best, most = NOBODY, 0.0
        for robot in range(len(chances)):
            if chances[robot] > most and now.working[robot] and crews.task[robot] == IDLE:
                best, most = robot, chances[robot]
        if best == NOBODY:
            break
        crews.move(terms, best, task, most)
        enough = crews.size[task] >= terms.needs[task]
        pays = enough and (terms.costs[task] == 0 or crews.loss[task] < value)
    able = crews.size[task]
    while crews.first[task] != NOBODY:
        crews.enlist(crews.first[task], IDLE, 0.0)
    if able < terms.needs[task]:
        return _TOO_FEW if able else _IMPOSSIBLE
    return OUTBID if pays else _TOO_DEAR
