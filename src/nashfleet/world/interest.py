"""Interest: a peak W(q) = exp(−|q − μ|² / 2σ²) round an intruder at μ.

The intruder's path is a series of stays. W is a product of a bell over rows and a bell over
columns, so it is never stored, and a move of the peak costs nothing that grows with the map.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Bools, Floats, Ints
from nashfleet.core.jit import kernel, widen
from nashfleet.core.random import Random

NOWHERE = -1
FOREVER = 2**62


class Stay(NamedTuple):
    """The intruder is at `cell` up to and including round `until`."""

    cell: int
    until: int
    jumped: bool  # it has just appeared there, rather than walked


@kernel
class Jumps(NamedTuple):
    """An intruder that jumps to a random one of `cells` after `every` rounds."""

    every: int
    cells: Ints

    def stay(self, index: int, random: Random) -> Stay:
        cell = self.cells[random.below(index, len(self.cells))]
        return Stay(cell, (index + 1) * self.every, True)


@kernel
class Track(NamedTuple):
    """An intruder whose stays are given."""

    cells: Ints
    until: Ints
    jumped: Bools

    def stay(self, index: int, random: Random) -> Stay:
        return Stay(self.cells[index], self.until[index], self.jumped[index])


def make_track(rounds: Ints, places: Ints, columns: int) -> Track:
    """An intruder that is at `places[n]` from `rounds[n]` on, and nowhere before the first."""
    jumped = np.abs(np.diff(places, axis=0)).max(axis=1, initial=0) > 1
    return Track(
        np.r_[NOWHERE, places @ (columns, 1)],
        np.r_[rounds - 1, FOREVER],
        np.r_[False, True, jumped],
    )


@kernel
class Bell(NamedTuple):
    """The shape of the peak on one map."""

    middle: int
    height: Floats  # [middle + d]: exp(−d² / 2σ²)
    below: Floats  # [n]: the sum of `height[:n]`
    reach: int  # beyond this many cells, the bell adds nothing to a sum that holds its top
    free: Bools  # [row, column]
    run_end: NDArray[np.int32]  # [row, column]: the next column where `free` changes

    def at(self, down: int, right: int) -> Any:
        """W at an offset from the peak."""
        return self.height[self.middle + down] * self.height[self.middle + right]

    def total(self, peak_row: int, peak_column: int) -> float:
        """The sum of W over all free cells, taken a run of free cells at a time."""
        rows, columns = self.free.shape
        first, last = max(peak_column - self.reach, 0), min(peak_column + self.reach + 1, columns)
        shift = self.middle - peak_column
        total = 0.0
        for row in range(max(peak_row - self.reach, 0), min(peak_row + self.reach + 1, rows)):
            column, line = first, 0.0
            while column < last:
                end = min(widen(self.run_end[row, column]), last)
                if self.free[row, column]:
                    line += self.below[end + shift] - self.below[column + shift]
                column = end
            total += line * self.height[self.middle + row - peak_row]
        return total


def make_bell(sigma: float, free: Bools) -> Bell:
    """The peak of width `sigma` on a map."""
    middle, columns = max(free.shape), free.shape[1]
    with np.errstate(over="ignore"):
        height = np.exp(-0.5 * (np.arange(-middle, middle + 1) / sigma) ** 2)
    height[height < 1e-150] = 0  # keeps products clear of the slow subnormal numbers
    ends = np.full(free.shape, columns, np.int32)
    ends[:, :-1] = np.where(
        free[:, 1:] != free[:, :-1], np.arange(1, columns, dtype=np.int32), columns
    )
    run_end = np.ascontiguousarray(np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1])
    reach = int(np.count_nonzero(height > 1e-18)) // 2
    return Bell(middle, height, np.r_[0.0, height.cumsum()], reach, free, run_end)
