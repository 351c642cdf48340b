"""Where intruders go: at random, or along given tracks.

A path is a series of moves. Each sets the intruder's cell, and the last round in which it stays
there, so one that seldom moves costs next to nothing.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from nashfleet.core.arrays import Bools, Ints
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.core.random import Random
from nashfleet.world.grid import Grid, plus
from nashfleet.world.motion import UNIT, cell_under, centre, is_clear, keep, point_in

NOWHERE = -1
FOREVER = 2**60

INTRUDER = np.dtype(
    [
        ("cell", np.int64),
        ("place", np.int64, 3),
        ("until", np.int64),  # the last round before its next move
        ("moves", np.int64),  # made so far
        ("jumped", np.int64),  # 1 if it has appeared or jumped, until whoever counts that clears it
        ("unseen", np.int64),  # 1 from then until a robot sees it
        ("visit_ends", np.int64),  # the last round before it next comes or goes
        ("point", np.int64, 3),
        ("velocity", np.int64, 3),
    ]
)


class Paths(Protocol):
    def move(self, grid: Grid, intruder: Any, index: int, round: int, random: Random) -> None:
        """Make the next move of an intruder, in a round past its `until`."""


@kernel
class Roamers(NamedTuple):
    """Intruders that appear on random cells, and then jump or glide or keep still."""

    cells: Ints
    jump_every: int  # or `FOREVER`
    speed: tuple[float, float, float]  # in cells a round, if it goes along that axis
    visit: float  # the mean length of one
    absence: float  # likewise; 0 if they never leave

    def move(self, grid: Grid, intruder: Any, index: int, round: int, random: Random) -> None:
        present = was_present = intruder["cell"] != NOWHERE
        if round > intruder["visit_ends"]:
            present = self.come_or_go(intruder, round, random.fork(1))
        intruder["until"] = intruder["visit_ends"]
        if not present:
            intruder["cell"] = NOWHERE
            return
        jumps, since = divmod(max(round - 1, 0), self.jump_every)
        if not was_present or (jumps > 0 and since == 0):
            intruder["cell"], intruder["jumped"] = self.cells[random.below(0, len(self.cells))], 1
            keep(intruder["point"], centre(grid, intruder["cell"]))
            self.veer(intruder, random.fork(2))
        elif self.speed[0] > 0:
            self.glide(grid, intruder, random.fork(2))
        next_move = round if self.speed[0] > 0 else (jumps + 1) * self.jump_every
        intruder["until"] = min(intruder["until"], next_move)

    def come_or_go(self, intruder: Any, round: int, random: Random) -> bool:
        """Begin a visit or an absence. Both are memoryless, so round 0 is like any other."""
        if self.absence == 0:
            intruder["visit_ends"] = FOREVER
            return True
        comes: bool = intruder["cell"] == NOWHERE
        if round == 0:
            comes = random.uniform(0) * (self.visit + self.absence) < self.visit
        intruder["visit_ends"] = round + _wait(self.visit if comes else self.absence, random)
        return comes

    def glide(self, grid: Grid, intruder: Any, random: Random) -> None:
        """Go straight on, or take a new course if something is in the way."""
        point, velocity = point_in(intruder["point"]), point_in(intruder["velocity"])
        if is_clear(grid, point, velocity):
            keep(intruder["point"], plus(point, velocity))
            intruder["cell"] = cell_under(grid, plus(point, velocity))
        else:
            self.veer(intruder, random)

    def veer(self, intruder: Any, random: Random) -> None:
        """Draw a course, uniformly over the circle or the sphere."""
        bearing = 2 * math.pi * random.uniform(0)
        dive = 2 * random.uniform(1) - 1 if self.speed[2] > 0 else 0.0
        level = math.sqrt(1 - dive * dive)
        course = level * math.cos(bearing), level * math.sin(bearing), dive
        for axis in range(3):
            intruder["velocity"][axis] = widen(course[axis] * self.speed[axis] * UNIT)


@jitable
def _wait(mean: float, random: Random) -> int:
    """How many rounds follow the first in a spell of geometric length."""
    return widen(math.log1p(-random.uniform(1)) / math.log1p(-1 / mean)) if mean > 1 else 0


@kernel
class Tracks(NamedTuple):
    """Intruders whose moves are given, end to end."""

    first: Ints  # [intruder]: its first move
    cells: Ints  # [move]
    until: Ints
    jumped: Bools

    def move(self, grid: Grid, intruder: Any, index: int, round: int, random: Random) -> None:
        move = self.first[index] + intruder["moves"]
        intruder["cell"], intruder["until"] = self.cells[move], self.until[move]
        intruder["jumped"] |= self.jumped[move]


def make_tracks(tracks: Sequence[tuple[Ints, Ints, Bools]]) -> Tracks:
    """From each intruder's `(rounds, cells, jumped)`. It is nowhere before the first round."""
    return Tracks(
        np.cumsum([0, *(len(rounds) + 1 for rounds, _, _ in tracks)]),
        np.concatenate([np.r_[NOWHERE, cells] for _, cells, _ in tracks]),
        np.concatenate([np.r_[rounds - 1, FOREVER] for rounds, _, _ in tracks]),
        np.concatenate([np.r_[False, jumped] for _, _, jumped in tracks]),
    )
