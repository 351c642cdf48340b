"""Which tasks a robot should offer for: those at which the team could best use it.

A robot with chance p can join a task, or take the place of its weakest member j, which then adds
u_j elsewhere, perhaps by taking another's place in turn:

    appeal = max(vacant·p − c, stake_j·(p − p_j) + u_j)        u_j = j's best appeal elsewhere

This is the reduced cost of column generation. It lets a short list of offers do the work of a
whole row of chances, since the list follows the plan as the plan gets better.
"""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, Floats, Ints, blank
from nashfleet.core.jit import jitable, kernel, seldom, widen
from nashfleet.core.protocol import IDLE
from nashfleet.learners.allocation.accord.roster import Offered
from nashfleet.world.crews import NOBODY, Crews, Terms

_CHAIN = 3  # sweeps, each of which follows every chain of replacements at least one robot further
_MOST_TAKEN = 0.75  # the share of the tasks that robots not yet heard of are expected to take


@kernel
class Outlook(NamedTuple):
    """For each task, the two lines in p of which the appeal is the higher."""

    vacant: Floats
    stake: Floats
    base: Floats  # u_j − stake_j·p_j
    weakest: Ints  # j

    def appeal(self, terms: Terms, task: int, chance: float) -> float:
        joining = self.vacant[task] * chance - terms.costs[task]
        return float(max(joining, self.stake[task] * chance + self.base[task]))


class Offers(NamedTuple):
    """A robot's own."""

    tasks: Actions  # [slot]
    chances: Floats
    appeals: Floats
    claimed: Floats  # [task]: its chances, as `temper` leaves them


def outlook_layout(tasks: int) -> Outlook:
    """Room for an outlook."""
    return Outlook(blank(tasks), blank(tasks), blank(tasks), blank(tasks, dtype=np.int64))


def offers_layout(count: int, tasks: int) -> Offers:
    """Room for so many offers."""
    return Offers(blank(count, dtype=np.int32), blank(count), blank(count), blank(tasks))


@seldom
def survey(offered: Offered, terms: Terms, crews: Crews, outlook: Outlook, unheard: int) -> None:
    """Work out the `outlook`, for a team of which `unheard` robots have not been heard of yet."""
    for task in range(len(crews.first)):
        weakest = member = crews.first[task]
        while member != NOBODY:
            weakest = member if crews.chance[member] < crews.chance[weakest] else weakest
            member = crews.mate[member]
        short = crews.size[task] + 1 < terms.needs[task]
        share = terms.values[task] / terms.needs[task] if short else crews.vacant[task]
        outlook.vacant[task], outlook.weakest[task] = share, weakest
        outlook.stake[task], outlook.base[task] = 0.0, -math.inf
    if unheard:  # they will take the best vacancies, so not all should offer for those few
        ceiling = _ceiling(outlook.vacant, min(unheard, widen(_MOST_TAKEN * len(crews.first))))
        for task in range(len(crews.first)):
            outlook.vacant[task] = min(outlook.vacant[task], ceiling)
    for _ in range(_CHAIN):
        for task in range(len(crews.first)):
            robot = outlook.weakest[task]
            if robot != NOBODY:
                elsewhere = 0.0
                for slot in range(offered.tasks.shape[1]):
                    other = widen(offered.tasks[robot, slot])
                    if other != IDLE and other != task:
                        appeal = outlook.appeal(terms, other, offered.chances[robot, slot])
                        elsewhere = max(elsewhere, appeal)
                outlook.stake[task] = crews.stake[robot]
                outlook.base[task] = min(elsewhere, crews.adds(terms, robot))
                outlook.base[task] -= crews.stake[robot] * crews.chance[robot]


@jitable
def _ceiling(stakes: Floats, takers: int) -> float:
    """About the highest stake that is left once so many robots have each taken the best."""
    low, high = 0.0, 0.0
    for task in range(len(stakes)):
        high = max(high, stakes[task])
    for _ in range(12):
        middle, above = (low + high) / 2, 0
        for task in range(len(stakes)):
            above += stakes[task] > middle
        low, high = (middle, high) if above > takers else (low, middle)
    return high


@seldom
def choose_offers(
    outlook: Outlook, terms: Terms, chances: Floats, firm: tuple[int, int, int], offers: Offers
) -> None:
    """Offer for three `firm` tasks, the present one first, and then for the most appealing."""
    (present, planned, best), (tasks, offered, appeals, claimed) = firm, offers
    for slot in range(len(tasks)):
        tasks[slot], appeals[slot] = IDLE, -math.inf
    tasks[0], appeals[0] = present, math.inf
    for task in range(len(chances)):
        appeal = outlook.appeal(terms, task, claimed[task])
        if task == planned:
            appeal = math.inf
        elif appeal <= appeals[-1] or chances[task] * terms.values[task] <= terms.costs[task]:
            continue
        slot = len(tasks) - 1
        if task != present and appeal > appeals[slot]:
            while appeal > appeals[slot - 1]:
                tasks[slot], appeals[slot] = tasks[slot - 1], appeals[slot - 1]
                slot -= 1
            tasks[slot], appeals[slot] = task, appeal
    is_offered = best == IDLE
    for slot in range(len(tasks)):
        is_offered |= tasks[slot] == best
    if not is_offered:
        tasks[-1] = best
    for slot in range(len(tasks)):
        offered[slot] = 0.0 if tasks[slot] == IDLE else chances[tasks[slot]]
