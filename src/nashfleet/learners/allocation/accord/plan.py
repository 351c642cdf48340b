"""The best plan that a robot has heard of, and the order in which all robots rank plans.

A plan names a task for each robot, and the round in which it falls due. One made from another is
of the next generation. Later generations win; then the plan that is due first, so that no robot
acts on a plan while a rival is still on its way; and then the one of higher merit.
"""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Bools, Ints, blank
from nashfleet.core.jit import jitable, kernel, widen

UNPLANNED = -2
"""In place of a task, for a robot that the plan's author did not know of."""

MERIT_BITS = 40

Rank = tuple[int, int, int]
"""The generation, minus the round in which it is due, and the merit."""


@kernel
class Plan(NamedTuple):
    """A plan too long for one note travels in parts, and those yet to come hold an older plan."""

    tasks: Ints  # [robot]
    orders: Ints  # [robot]: the tasks of the last plan that fell due
    standing: Ints  # its `Rank`
    held: Bools  # [part]
    arrivals: Ints  # [part]: the round in which it came

    def clear(self) -> None:
        for robot in range(len(self.tasks)):
            self.tasks[robot] = self.orders[robot] = UNPLANNED
        self.restart((0, 0, 0), True, 0)

    def rank(self) -> Rank:
        return self.standing[0], self.standing[1], self.standing[2]

    def due(self) -> int:
        return int(-self.standing[1])

    def restart(self, rank: Rank, whole: bool, clock: int) -> None:
        """Become another plan, with all of its parts or none."""
        self.standing[0], self.standing[1], self.standing[2] = rank
        for part in range(len(self.held)):
            self.held[part], self.arrivals[part] = whole, clock

    def enact(self, clock: int) -> None:
        """Make the plan the robots' orders, if it is due. A draft or a first plan always is."""
        is_due = self.due() <= clock or self.standing[0] <= 1
        for robot in range(len(self.tasks) if is_due else 0):
            self.orders[robot] = self.tasks[robot]

    def size(self) -> int:
        """How many robots it provides for."""
        count = 0
        for robot in range(len(self.tasks)):
            count += self.tasks[robot] != UNPLANNED
        return count

    def is_whole(self) -> bool:
        whole = True
        for part in range(len(self.held)):
            whole &= self.held[part]
        return whole

    def publish(self, shortfall: float, due: int, clock: int) -> None:
        """Make `tasks` the next generation. It loses this share of the total value."""
        # Plans that are as good as each other still differ in rank, by a checksum.
        checksum = 0
        for robot in range(len(self.tasks)):
            checksum = fold(checksum, self.tasks[robot])
        octaves = min(max(8.0 - math.log2(shortfall + 1e-30), 0.0), 127.0)
        merit = widen(octaves * 2.0**17) << 16 | checksum
        self.restart((self.standing[0] + 1, -due, merit), True, clock)


def plan_layout(robots: int, parts: int) -> Plan:
    """Room for a plan."""
    numbers = (blank(size, dtype=np.int64) for size in (robots, 3, parts))
    tasks, standing, arrivals = numbers
    return Plan(tasks, tasks, standing, blank(parts, dtype=np.bool_), arrivals)


@jitable
def fold(checksum: int, number: int) -> int:
    """A checksum of 16 bits, never 0, with one more number in it."""
    return (checksum * 251 + number) % 65521 + 1
