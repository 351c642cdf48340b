"""The notes of `accord`: whole numbers, packed from the lowest bit on.

    header     the sender's step and clock, its plan's rank, and which part of it follows, if any
    part       a task for each of some robots in a row
    offers     the sender's own
    ages       of the sender's news of some robots in a row, and whether it lacks their offers
    offers…    those of others, passed on

What follows the part is there as far as it fits. A chance p travels as 16 bits of √(1 − p), which
is finest where failure is rarest. A reader passes over whatever names no robot or task.
"""

import math
from typing import NamedTuple

from nashfleet.core.arrays import Actions, Bools, Bytes, Floats, Ints
from nashfleet.core.jit import kernel, widen
from nashfleet.core.protocol import IDLE
from nashfleet.learners.allocation.accord.plan import MERIT_BITS, UNPLANNED, Rank
from nashfleet.learners.allocation.accord.roster import Roster
from nashfleet.learners.bits import get, put

NOTE_BYTES = 246  # with the 10 of every message, 256
HEADER_BITS = 160
NO_PART = -1
OLDEST = 127  # the age that stands for no news at all
_LEVELS = 65535
_OFFERS, _RELAYED, _WINDOW = 10, 5, 32


class Header(NamedTuple):
    step: int  # a checksum of whom the sender has heard so far, or 0 once the team's differ
    clock: int
    rank: Rank
    is_whole: bool  # whether the sender has every part of its plan
    part: int


@kernel
class Wire(NamedTuple):
    """The sizes of things, which the whole team shares. Writers return the bit where they end."""

    robots: int
    tasks: int
    task_bits: int
    parts: int  # of a plan
    part_size: int  # in robots
    offers: int  # how many of its own a robot sends
    relayed: int  # how many of another's
    window: int  # how many ages go into a note

    def write_header(self, note: Bytes, header: Header) -> int:
        generation, minus_due, merit = header.rank
        put(note, 0, 48, header.step | header.clock << 16)
        put(note, 48, 56, generation << 32 | -minus_due)
        put(note, 104, MERIT_BITS, merit)
        return put(note, 144, 16, (header.part + 1) << 1 | widen(header.is_whole))

    def read_header(self, note: Bytes) -> Header:
        rank = get(note, 80, 24), -get(note, 48, 32), get(note, 104, MERIT_BITS)
        is_whole, part = get(note, 144, 1) == 1, get(note, 145, 15) - 1
        return Header(get(note, 0, 16), get(note, 16, 32), rank, is_whole, part)

    def is_sound(self, header: Header, size: int, latest: int) -> bool:
        """Whether a teammate could have sent this header by round `latest`, in so many bytes."""
        generation, minus_due, _ = header.rank
        fits = header.part < self.parts and self.part_end(header.part) <= 8 * size
        is_timely = generation <= header.clock <= latest and header.clock > 0
        return bool(fits and is_timely and -minus_due <= header.clock + OLDEST * self.parts)

    def span(self, part: int) -> range:
        """The robots in a part of a plan."""
        start = max(part, 0) * self.part_size
        return range(start, min((part + 1) * self.part_size, self.robots))

    def part_end(self, part: int) -> int:
        return HEADER_BITS + len(self.span(part)) * self.task_bits

    def write_part(self, note: Bytes, planned: Ints, part: int) -> int:
        at = HEADER_BITS
        for robot in self.span(part):
            at = put(note, at, self.task_bits, planned[robot] - UNPLANNED)
        return at

    def read_part(self, note: Bytes, planned: Ints, part: int) -> None:
        at = HEADER_BITS
        for robot in self.span(part):
            task = get(note, at, self.task_bits) + UNPLANNED
            planned[robot] = task if task < self.tasks else UNPLANNED
            at += self.task_bits

    def own_offers(self, part: int) -> int:
        """How many offers of the sender's own follow a part."""
        return self.offers if part == NO_PART else self.relayed

    def offer_bits(self, count: int) -> int:
        return 24 + count * (self.task_bits + 16)

    def write_offers(
        self,
        note: Bytes,
        at: int,
        robot: int,
        age: int,
        tasks: Actions,
        chances: Floats,
        count: int,
    ) -> int:
        at = put(note, at, 24, robot | age << 16)
        for slot in range(count):
            level = widen(math.sqrt(1.0 - chances[slot]) * _LEVELS + 0.5)
            at = put(note, at, self.task_bits + 16, level | (widen(tasks[slot]) + 1) << 16)
        return at

    def read_offers(
        self, note: Bytes, at: int, sent: int, roster: Roster, planned: Ints, count: int
    ) -> None:
        robot, age, bits = get(note, at, 16), get(note, at + 16, 8), self.task_bits + 16
        if robot >= self.robots:
            return
        roster.relayed[robot] += age > 0
        if sent - age <= roster.written[robot]:
            return
        roster.written[robot], roster.seen[robot] = sent - age, max(roster.seen[robot], sent - age)
        place = 0
        for slot in range(count):
            entry = get(note, at + 24 + slot * bits, bits)
            task = (entry >> 16) - 1 if entry >> 16 <= self.tasks else IDLE
            chance = 1.0 - ((entry & _LEVELS) / _LEVELS) ** 2
            if task != IDLE or slot == 0:
                place = roster.offered.insert(robot, place, task, chance, planned[robot])

    def age_bits(self) -> int:
        return 16 + 8 * self.window

    def write_ages(
        self, note: Bytes, at: int, first: int, clock: int, seen: Ints, written: Ints
    ) -> int:
        at = put(note, at, 16, first)
        for step in range(self.window):
            robot = (first + step) % self.robots
            age = min(clock - seen[robot], OLDEST) if seen[robot] else OLDEST
            at = put(note, at, 8, age << 1 | widen(written[robot] == 0))
        return at

    def read_ages(self, note: Bytes, at: int, sent: int, seen: Ints, wanted: Bools) -> None:
        robot = get(note, at, 16) % self.robots
        for step in range(self.window):
            entry = get(note, at + 16 + 8 * step, 8)
            age = entry >> 1
            seen[robot] = max(seen[robot], sent - age if age < OLDEST else 0)
            wanted[robot] |= entry & 1 == 1
            robot = robot + 1 if robot + 1 < self.robots else 0


def wire_for(robots: int, tasks: int) -> Wire:
    """The sizes for a game."""
    task_bits = (tasks - UNPLANNED - 1).bit_length()
    parts = math.ceil(robots / ((8 * NOTE_BYTES - HEADER_BITS) // task_bits))
    offers, relayed = (min(most, tasks + 1) for most in (_OFFERS, _RELAYED))
    part_size, window = math.ceil(robots / parts), min(_WINDOW, robots)
    return Wire(robots, tasks, task_bits, parts, part_size, offers, relayed, window)
