"""Interest: a fixed layer, and a bell round each intruder that is present.

    W(q) = fixed(q) + Σ_k exp(−|q − μ_k|² / 2σ²)

A bell is a product of one curve for each axis, so it is never stored, and a move of its peak μ
costs nothing that grows with the map.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Bools, Floats, blank
from nashfleet.core.jit import kernel, widen
from nashfleet.core.random import Random
from nashfleet.world.grid import Grid, Place, extent, minus
from nashfleet.world.intruders import INTRUDER, NOWHERE, Paths
from nashfleet.world.motion import keep, point_in

_SUMS = 2**12
_SUM = np.dtype([("cell", np.int64), ("sum", np.float64)])


@kernel
class Bell(NamedTuple):
    """The shape of a peak on one map."""

    middle: int
    height: Floats  # [axis, middle + d]: exp(−d² / 2σ²), with σ in that axis's cells
    below: Floats  # [n]: the sum of `height[1, :n]`
    reach: Place  # beyond this many cells, the bell adds nothing to a sum that holds its top
    run_end: NDArray[np.int32]  # [row, layer, column]: where its run ends; negative if blocked

    def at(self, grid: Grid, away: Place) -> Any:
        """W at an offset from the peak."""
        flat = self.along(0, away[0]) * self.along(1, away[1])
        return flat * self.along(2, away[2]) if len(grid.shape) == 3 else flat

    def along(self, axis: int, away: int) -> Any:
        return self.height[axis, np.uint64(self.middle + away)]

    def span(self, grid: Grid, peak: Place, axis: int) -> tuple[int, int]:
        """The rows, columns or layers within reach of a peak: the first, and one past the last."""
        first, last = peak[axis] - self.reach[axis], peak[axis] + self.reach[axis]
        return max(first, 0), min(last + 1, extent(grid.shape)[axis])

    def total(self, grid: Grid, peak: Place) -> float:
        """The sum of W over all free cells, taken a run of free cells at a time."""
        (first, last), shift, total = self.span(grid, peak, 1), self.middle - peak[1], 0.0
        for row in range(*self.span(grid, peak, 0)):
            for layer in range(*self.span(grid, peak, 2)):
                column, line = first, 0.0
                while column < last:
                    run_end = widen(self.run_end[row, layer, column])
                    end = min(abs(run_end), last)
                    if run_end > 0:
                        line += self.below[end + shift] - self.below[column + shift]
                    column = end
                total += line * self.along(0, row - peak[0]) * self.along(2, layer - peak[2])
        return total


def make_bell(sigma: float, free: Bools, spacing: Sequence[float]) -> Bell:
    """The peak of width `sigma`, on a map whose cells have the size `spacing` along each axis."""
    middle, columns = max(free.shape), free.shape[1]
    lengths = np.outer(np.resize(spacing, 3), np.arange(-middle, middle + 1))
    with np.errstate(over="ignore"):
        height = np.exp(-0.5 * (lengths / sigma) ** 2)
    height[height < 1e-100] = 0  # keeps products clear of the slow subnormal numbers
    lines = np.atleast_3d(free).swapaxes(1, 2)
    ends = np.full(lines.shape, columns, np.int32)
    changes = lines[..., 1:] != lines[..., :-1]
    np.copyto(ends[..., :-1], np.arange(1, columns, dtype=np.int32), where=changes)
    ends = np.ascontiguousarray(np.minimum.accumulate(ends[..., ::-1], axis=2)[..., ::-1])
    np.negative(ends, out=ends, where=~lines)
    rows, across, layers = (np.count_nonzero(height > 1e-18, axis=1) // 2).tolist()
    return Bell(middle, height, np.r_[0.0, height[1].cumsum()], (rows, across, layers), ends)


class Threat(NamedTuple):
    """The part of the interest that changes."""

    intruders: NDArray[np.void]  # [intruder]
    sums: NDArray[np.void]  # [cell % `_SUMS`]: of the bell that last had its peak on such a cell


def threat_layout(intruders: int) -> Threat:
    return Threat(blank(intruders, dtype=INTRUDER), blank(_SUMS, dtype=_SUM))


@kernel
class Field(NamedTuple):
    """W on one map."""

    paths: Paths
    bell: Bell
    fixed: Floats  # [cell], or empty if it is 0 everywhere
    fixed_total: float

    def begin(self, threat: Threat) -> None:
        for intruder in threat.intruders:
            intruder["cell"], intruder["moves"], intruder["jumped"] = NOWHERE, 0, 0
            intruder["until"] = intruder["visit_ends"] = -1

    def advance(self, grid: Grid, threat: Threat, round: int, random: Random) -> tuple[bool, int]:
        """Move the intruders. Return whether W has changed, and the last round before any moves."""
        changed, until = False, 2**62
        for index in range(len(threat.intruders)):
            intruder = threat.intruders[index]
            before = intruder["cell"]
            while round > intruder["until"]:
                own = random.fork(index).fork(intruder["moves"])
                self.paths.move(grid, intruder, index, round, own)
                intruder["moves"] += 1
            if intruder["cell"] != before:
                changed = True
                keep(intruder["place"], grid.place(max(intruder["cell"], 0)))
            until = min(until, intruder["until"])
        return changed, until

    def at(self, grid: Grid, threat: Threat, cell: int) -> float:
        """W at a free cell."""
        worth, place = self.fixed[cell] if len(self.fixed) else 0.0, grid.place(cell)
        for intruder in threat.intruders:
            if intruder["cell"] != NOWHERE:
                worth += self.bell.at(grid, minus(place, point_in(intruder["place"])))
        return worth

    def total(self, grid: Grid, threat: Threat) -> float:
        """The sum of W over all free cells."""
        total = self.fixed_total
        for intruder in threat.intruders:
            cell = widen(intruder["cell"])
            if cell != NOWHERE:
                known = threat.sums[cell % _SUMS]
                if known["cell"] != cell or known["sum"] == 0:  # no bell sums to 0
                    known["cell"], known["sum"] = cell, self.bell.total(grid, grid.place(cell))
                total += known["sum"]
        return total
