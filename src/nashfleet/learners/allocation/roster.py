"""What a robot has heard of the team: each robot's newest offers, and who is still there.

Offers are a few tasks with the robot's chance at each. The first is the task that it is on.

News of a working robot is about as old as that of its neighbours, so the ages of a team's news
leave no wide gap. A robot whose news is older than such a gap is gone. The oldest news before the
gap is the horizon: how many rounds it takes for word to cross the team.
"""

from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, Bools, Floats, Ints, blank
from nashfleet.core.jit import kernel
from nashfleet.core.protocol import IDLE

UNKNOWN = -1.0


@kernel
class Roster(NamedTuple):
    """The last slot of a row is not sent: it keeps the planned task when newer offers omit it."""

    tasks: Actions  # [robot, slot]: `IDLE` where empty
    chances: Floats  # [robot, slot]
    written: Ints  # [robot]: the round of its offers, or 0
    seen: Ints  # [robot]: the last round in which it is known to have worked, or 0
    live: Bools  # [robot]
    relayed: Floats  # [robot]: how often its offers were passed on of late
    wanted: Ints
    distance: Floats
    fresh_tasks: Actions
    fresh_chances: Floats
    marks: Bools

    def clear(self) -> None:
        for robot in range(len(self.seen)):
            self.written[robot] = self.seen[robot] = self.wanted[robot] = 0
            self.distance[robot] = 255.0
            self.live[robot], self.relayed[robot] = False, 0.0
            for slot in range(self.tasks.shape[1]):
                self.tasks[robot, slot], self.chances[robot, slot] = IDLE, 0.0

    def chance(self, robot: int, task: int) -> float:
        """A robot's chance at a task, or `UNKNOWN`."""
        for slot in range(self.tasks.shape[1]):
            if self.tasks[robot, slot] == task:
                return float(self.chances[robot, slot])
        return UNKNOWN

    def absorb(self, robot: int, count: int, planned: int) -> None:
        """Put the first `count` fresh offers before a robot's older ones."""
        tasks, chances, slots, fresh = (
            self.tasks[robot],
            self.chances[robot],
            self.tasks.shape[1],
            count,
        )
        for slot in range(fresh):
            self.marks[self.fresh_tasks[slot]] = True
        for slot in range(slots):
            if (
                tasks[slot] != IDLE
                and not self.marks[tasks[slot]]
                and (count < slots or tasks[slot] == planned)
            ):
                count = min(count + 1, slots)
                self.fresh_tasks[count - 1], self.fresh_chances[count - 1] = (
                    tasks[slot],
                    chances[slot],
                )
                if count == slots and tasks[slot] == planned:
                    break
        for slot in range(fresh):
            self.marks[self.fresh_tasks[slot]] = False
        for slot in range(slots):
            tasks[slot] = self.fresh_tasks[slot] if slot < count else IDLE
            chances[slot] = self.fresh_chances[slot] if slot < count else 0.0

    def call_roll(self, clock: int, youngest: int, gap: int) -> tuple[int, int]:
        """Settle who is `live`. Return how many are, and the horizon."""
        horizon, last, count = youngest, 0, 0
        while horizon > last:
            last, count = horizon, 0
            for robot in range(len(self.seen)):
                age = clock - self.seen[robot]
                self.live[robot] = self.seen[robot] > 0 and age <= last + gap
                if self.live[robot]:
                    horizon, count = max(horizon, age), count + 1
        return count, horizon


def roster_layout(robots: int, offers: int, tasks: int) -> Roster:
    """Room for a team, each robot of which makes this many offers."""
    rounds, slots = blank(robots, dtype=np.int64), (robots, offers)
    live = blank(robots, dtype=np.bool_)
    return Roster(
        blank(*slots, dtype=np.int32),
        blank(*slots),
        rounds,
        rounds,
        live,
        blank(robots),
        rounds,
        blank(robots),
        blank(offers, dtype=np.int32),
        blank(offers),
        blank(tasks + 1, dtype=np.bool_),
    )
