"""What a robot has heard of the team: each robot's newest offers, and who is still there.

Offers are a few tasks with the robot's chance at each. The first is the task that it is on.

News of a working robot is about as old as that of its neighbours, so the ages of a team's news
leave no wide gap. A robot whose news is older than such a gap is gone. The age of the news of the
farthest robot is the horizon: how many rounds it takes for word to cross the team.
"""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, Bools, Floats, Ints, blank
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.core.protocol import IDLE
from nashfleet.learners.allocation.accord.plan import UNPLANNED

UNKNOWN = -1.0

_SLOTS = 16  # more than a note brings, so that earlier offers stay of use
_MEMORY = 0.8  # the share of a count of relays that lasts a round
_DRIFT = 0.25  # how fast, in rounds a round, a robot's best age of news is forgotten
_GAP, _SMALL_TEAM_GAP = 2, 12  # in transits; the latter is divided by the robots that could relay


@kernel
class Offered(NamedTuple):
    """Every robot's offers, the newest first."""

    tasks: Actions  # [robot, slot]: `IDLE` where empty
    chances: Floats  # [robot, slot]

    def chance(self, robot: int, task: int) -> float:
        """A robot's chance at a task, or `UNKNOWN`."""
        for slot in range(self.tasks.shape[1]):
            if self.tasks[robot, slot] == task:
                return float(self.chances[robot, slot])
        return UNKNOWN

    def insert(self, robot: int, place: int, task: int, chance: float, planned: int) -> int:
        """Put an offer at `place` unless it comes earlier, and return the place for the next.

        Later offers move back, and the last that is not for the `planned` task drops out.
        """
        tasks, chances, new = self.tasks[robot], self.chances[robot], task
        for slot in range(0 if tasks[place] == new else place):
            if tasks[slot] == new:
                return place
        for slot in range(place, len(tasks)):
            old = widen(tasks[slot])
            if slot == len(tasks) - 1 and old == planned and old != new:
                break
            tasks[slot], chances[slot], task, chance = task, chance, old, chances[slot]
            if old == new:
                break
        return place + 1


@kernel
class Roster(NamedTuple):
    """Besides the offers, every array has an entry for each robot."""

    offered: Offered
    tempered: Floats  # [robot, slot]: their chances, as `temper` leaves them
    written: Ints  # the round of its offers, or 0
    seen: Ints  # the last round in which it is known to have worked, or 0
    live: Bools
    relayed: Floats  # how often its offers were passed on of late
    wanted: Bools  # whether a teammate has just said that it has none of its offers
    distance: Floats  # the least age that its news has had of late

    def clear(self) -> None:
        tasks, chances = self.offered
        for robot in range(len(self.seen)):
            self.written[robot] = self.seen[robot] = 0
            self.live[robot], self.relayed[robot], self.distance[robot] = False, 0.0, math.inf
            for slot in range(tasks.shape[1]):
                tasks[robot, slot], chances[robot, slot] = IDLE, 0.0

    def forget(self) -> None:
        """Begin a round."""
        for robot in range(len(self.seen)):
            self.relayed[robot] *= _MEMORY
            self.wanted[robot] = False

    def call_roll(self, clock: int, transit: int, before: int, in_step: bool) -> int:
        """Settle who is `live`, in a team that had `before` robots, and return how many are."""
        gap = 1 if in_step else transit * (_GAP + _SMALL_TEAM_GAP // max(before, 1))
        oldest, last, count = transit, 0, 0
        while oldest > last:
            last, count = oldest, 0
            for robot in range(len(self.seen)):
                age = clock - self.seen[robot]
                self.live[robot] = self.seen[robot] > 0 and age <= last + gap
                if self.live[robot]:
                    oldest, count = max(oldest, age), count + 1
        return count

    def count_unheard(self, planned: Ints) -> int:
        """How many robots have made no offer, and are in no plan either."""
        count = 0
        for robot in range(len(planned)):
            count += self.written[robot] == 0 and planned[robot] == UNPLANNED
        return count

    def weighed(self) -> Offered:
        """The offers as plans count them."""
        return Offered(self.offered.tasks, self.tempered)

    def horizon(self, clock: int) -> int:
        """Bring the distances up to this round, and return the largest."""
        farthest = 0.0
        for robot in range(len(self.seen)):
            if self.live[robot]:
                self.distance[robot] = min(self.distance[robot] + _DRIFT, clock - self.seen[robot])
                farthest = max(farthest, self.distance[robot])
        return math.ceil(farthest)


@jitable
def temper(chances: Floats, power: float, out: Floats) -> None:
    """Scale each of a robot's chances by its share of the best, to this power.

    Robots out of range will take the tasks near them, so a group that lacks news of many does best
    to keep to the tasks near its own members.
    """
    best = 0.0
    for task in range(len(chances)):
        out[task], best = chances[task], max(best, chances[task])
    for task in range(len(chances) if power * best > 0 else 0):
        out[task] *= (chances[task] / best) ** power


def roster_layout(robots: int, tasks: int) -> Roster:
    """Room for a team."""
    slots = robots, min(_SLOTS, tasks + 2)
    rounds, flags, real = (
        blank(robots, dtype=np.int64),
        blank(robots, dtype=np.bool_),
        blank(robots),
    )
    offered = Offered(blank(*slots, dtype=np.int32), blank(*slots))
    return Roster(offered, offered.chances, rounds, rounds, flags, real, flags, real)
