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
from nashfleet.learners.allocation.roster import Roster
from nashfleet.world.crews import NOBODY, Crews, Terms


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

    tasks: Actions
    chances: Floats
    appeals: Floats


def outlook_layout(tasks: int) -> Outlook:
    return Outlook(blank(tasks), blank(tasks), blank(tasks), blank(tasks, dtype=np.int64))


def offers_layout(count: int) -> Offers:
    return Offers(blank(count, dtype=np.int32), blank(count), blank(count))


@seldom
def survey(
    roster: Roster, terms: Terms, crews: Crews, outlook: Outlook, unheard: int, tune: Floats
) -> None:
    """Work out the `outlook`, for a team of which `unheard` robots have not been heard of yet."""
    ceiling = (
        _ceiling(crews.vacant, min(unheard, widen(tune[8] * len(crews.vacant))))
        if unheard
        else math.inf
    )
    for task in range(len(crews.first)):
        weakest = member = crews.first[task]
        while member != NOBODY:
            weakest = member if crews.chance[member] < crews.chance[weakest] else weakest
            member = crews.mate[member]
        short = crews.size[task] + 1 < terms.needs[task]
        share = terms.values[task] / terms.needs[task] if short else crews.vacant[task]
        outlook.vacant[task], outlook.weakest[task] = min(share, ceiling), weakest
        outlook.stake[task], outlook.base[task] = 0.0, -math.inf
    for _ in range(widen(tune[9])):
        for task in range(len(crews.first)):
            robot = outlook.weakest[task]
            if robot != NOBODY:
                elsewhere = 0.0
                for slot in range(roster.tasks.shape[1]):
                    other = widen(roster.tasks[robot, slot])
                    if other != IDLE and other != task:
                        appeal = outlook.appeal(terms, other, roster.chances[robot, slot])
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
    """Offer for the `firm` tasks, the first of them first, and then for the most appealing."""
    count = len(offers.tasks)
    for slot in range(count):
        offers.tasks[slot], offers.appeals[slot] = IDLE, -math.inf
    offers.tasks[0], offers.appeals[0] = firm[0], math.inf
    for task in range(len(chances)):
        appeal = outlook.appeal(terms, task, chances[task])
        if task == firm[1]:
            appeal = math.inf
        elif (
            appeal <= offers.appeals[-1] or chances[task] * terms.values[task] <= terms.costs[task]
        ):
            continue
        slot = count - 1
        if task != firm[0] and appeal > offers.appeals[slot]:
            while appeal > offers.appeals[slot - 1]:
                offers.tasks[slot], offers.appeals[slot] = (
                    offers.tasks[slot - 1],
                    offers.appeals[slot - 1],
                )
                slot -= 1
            offers.tasks[slot], offers.appeals[slot] = task, appeal
    is_offered = firm[2] == IDLE
    for slot in range(count):
        is_offered |= offers.tasks[slot] == firm[2]
    if not is_offered:
        offers.tasks[-1] = firm[2]
    for slot in range(count):
        offers.chances[slot] = 0.0 if offers.tasks[slot] == IDLE else chances[offers.tasks[slot]]
