"""What goes into a note, which has room for little of what a robot knows.

Of the plan, a part goes out only if a teammate is behind, and then from few enough robots to leave
room for other news. Of others' offers, those go first that someone lacks, and then those that have
been passed on least of late. A team in step needs neither, and sends a robot's own offers alone.
"""

import math

from nashfleet.core.arrays import Bytes, Ints
from nashfleet.core.jit import jitable, seldom
from nashfleet.core.random import Random
from nashfleet.learners.allocation.accord.offers import Offers
from nashfleet.learners.allocation.accord.plan import Plan
from nashfleet.learners.allocation.accord.pulse import (
    AUTHORED,
    BEHIND,
    CLOCK,
    LIVE,
    STEP,
    VOICES,
)
from nashfleet.learners.allocation.accord.roster import Roster
from nashfleet.learners.allocation.accord.wire import NO_PART, OLDEST, Header, Wire
from nashfleet.world.crews import NOBODY

# Of the robots within earshot, about so many pass on a part that has just come, or an older one.
_FRESH_CARRIERS, _STALE_CARRIERS = 24, 4
_WANTED = 3.0  # offers that a teammate lacks rank as if passed on so many times less


@seldom
def compose(
    wire: Wire,
    pulse: Ints,
    roster: Roster,
    plan: Plan,
    own: Offers,
    robot: int,
    random: Random,
    note: Bytes,
) -> int:
    """Write a robot's note, and return its size."""
    clock, end, in_step = pulse[CLOCK], 8 * len(note), pulse[STEP] > 0
    part = NO_PART if in_step else _part_to_send(pulse, plan, random)
    wire.write_header(note, Header(pulse[STEP], clock, plan.rank(), plan.is_whole(), part))
    at, count = wire.write_part(note, plan.tasks, part), wire.own_offers(part)
    if at + wire.offer_bits(count) <= end:
        at = wire.write_offers(note, at, robot, 0, own.tasks, own.chances, count)
        # In round 2 a robot that has heard only some cannot yet tell whether the rest exist.
        hears_all = pulse[VOICES] == pulse[LIVE] if clock > 2 else pulse[VOICES] % wire.robots == 0
        if not (in_step and hears_all):
            if at + wire.age_bits() <= end:
                first = random.below(1, wire.robots)
                at = wire.write_ages(note, at, first, clock, roster.seen, roster.written)
            at = _relay(wire, roster, robot, clock, random.fork(2), note, at)
    return (at + 7) >> 3


@jitable
def _part_to_send(pulse: Ints, plan: Plan, random: Random) -> int:
    generation, _, merit = plan.rank()
    if generation == 0:
        return NO_PART
    age = pulse[CLOCK] - plan.arrivals[0]
    if merit == pulse[AUTHORED] and 0 <= age < len(plan.held) and plan.held[age]:
        return int(age)
    part, most = NO_PART, -math.inf
    for other in range(len(plan.held) if pulse[BEHIND] else 0):
        score = random.uniform(10 + other) + (plan.arrivals[other] == pulse[CLOCK])
        if plan.held[other] and score > most:
            part, most = other, score
    carriers = _FRESH_CARRIERS if most >= 1 else _STALE_CARRIERS
    return part if random.uniform(0) * pulse[VOICES] <= carriers else NO_PART


@jitable
def _relay(
    wire: Wire, roster: Roster, robot: int, clock: int, random: Random, note: Bytes, at: int
) -> int:
    """Fill the note from bit `at` with others' offers, and return where they end."""
    floor, (tasks, chances) = -math.inf, roster.offered
    while at + wire.offer_bits(wire.relayed) <= 8 * len(note):
        best, least = NOBODY, math.inf
        for other in range(wire.robots):
            is_news = roster.live[other] and roster.written[other] > max(clock - OLDEST, 0)
            if is_news and other != robot:
                # The draw keeps neighbours from all choosing alike.
                turn = roster.relayed[other] + random.uniform(other)
                turn -= _WANTED * roster.wanted[other]
                if floor < turn < least:
                    best, least = other, turn
        if best == NOBODY:
            break
        floor, age = least, clock - roster.written[best]
        at = wire.write_offers(note, at, best, age, tasks[best], chances[best], wire.relayed)
    return at
