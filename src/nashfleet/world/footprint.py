"""What a robot sees from each cell.

A cell is in view if it is free, its centre is within the radius and, with line of sight, the
straight line between the two centres touches no blocked cell, not even at a corner. So sight is
mutual, and never slips through a diagonal wall.
"""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StrictBool

from nashfleet.core.arrays import Bools, Ints
from nashfleet.core.errors import SettingError
from nashfleet.core.jit import kernel, widen
from nashfleet.core.limits import MAX_FOOTPRINT_RADIUS, require_memory
from nashfleet.core.parts import Number, Part

Bits = NDArray[np.uint64]


@kernel
class Sight(NamedTuple):
    """What is in view from each cell, as offsets from it. Cells with the same view share a list."""

    pattern: NDArray[np.uint32]  # [cell]
    starts: NDArray[np.uint64]  # [pattern]: where its list begins, and the last one ends
    offsets: NDArray[np.int32]  # [entry]

    def entries(self, here: int) -> range:
        """One entry for each cell in view. Unsigned indices spare a test for negative ones."""
        pattern = self.pattern[np.uint64(here)]
        return range(self.starts[pattern], self.starts[pattern + np.uint64(1)])

    def cell(self, here: int, entry: int) -> Any:
        """The cell that an entry stands for."""
        return np.uint64(here + widen(self.offsets[entry]))


class Disc(Part):
    """A sensor that sees equally far in all directions."""

    shape: Literal["disc"] = "disc"

    radius: Annotated[Number, Field(ge=0)] = 2.0
    """How far it sees, in cells."""

    line_of_sight: StrictBool = True
    """Whether obstacles block the view."""

    def sight(self, free: Bools) -> Sight:
        """Work out what is in view from every cell of a map."""
        rows, columns = free.shape
        down, right = self._offsets(rows, columns)
        words = -(-len(down) // 64)
        require_memory(32 * free.size * words, "this footprint", "use a coarser map")
        on_map = [
            _pack((moved >= 0) & (moved < size))
            for size, offset in ((rows, down), (columns, right))
            for moved in [np.arange(size)[:, None] + offset]
        ]
        visible = (on_map[0][:, None] & on_map[1][None, :]).reshape(free.size, words)

        # A line meets the face of a wall before its inside, so only faces cast shadows.
        wall_rows, wall_columns = np.nonzero(_faces(free) if self.line_of_sight else ~free)
        for wall_down, wall_right in zip(down, right, strict=True) if len(wall_rows) else ():
            if self.line_of_sight:
                hidden = _pack(_passes(down, right, wall_down, wall_right))
            else:
                hidden = _pack((down == wall_down) & (right == wall_right))
            row, column = wall_rows - wall_down, wall_columns - wall_right
            inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
            viewers, touched = (row * columns + column)[inside], np.flatnonzero(hidden)
            visible[viewers[:, None], touched] &= ~hidden[touched]
        return _by_pattern(visible, down * columns + right, free.ravel())

    def _offsets(self, rows: int, columns: int) -> tuple[Ints, Ints]:
        tall, wide = (int(min(self.radius, size - 1)) for size in (rows, columns))
        if max(tall, wide) > MAX_FOOTPRINT_RADIUS:
            raise SettingError(
                ("footprint", "radius"),
                f"expected at most {MAX_FOOTPRINT_RADIUS} cells, found {self.radius:g}; "
                "use a coarser map",
            )
        down, right = np.mgrid[-tall : tall + 1, -wide : wide + 1].astype(np.int64)
        within = np.hypot(down, right) <= self.radius + 1e-9
        return down[within], right[within]


def _by_pattern(visible: Bits, offsets: Ints, free: Bools) -> Sight:
    """From a bit for each cell and offset, a list for each different view. The first is empty."""
    whole = _pack(np.ones(len(offsets), np.bool_))
    partial = free & (visible != whole).any(axis=1)
    views, which = np.unique(visible[partial].view(f"V{whole.nbytes}"), return_inverse=True)
    views = np.vstack([0 * whole, whole, views.view(np.uint64).reshape(-1, len(whole))])
    pattern = free.astype(np.uint32)
    pattern[partial] = which.ravel() + 2

    starts = np.r_[0, np.bitwise_count(views).sum(axis=1, dtype=np.int64).cumsum()]
    require_memory(4 * starts[-1] + 8 * views.nbytes, "this footprint", "use a coarser map")
    seen = np.unpackbits(views.view(np.uint8), axis=1, count=len(offsets), bitorder="little")
    lists = np.broadcast_to(offsets.astype(np.int32), seen.shape)[seen.view(np.bool_)]
    return Sight(pattern, starts.astype(np.uint64), lists)


def _passes(down: Ints, right: Ints, wall_down: int, wall_right: int) -> Bools:
    """Which of the lines from the origin to `(down, right)` touch the square of one cell."""
    spans = (wall_down * (down - wall_down) >= 0) & (wall_right * (right - wall_right) >= 0)
    near = 2 * abs(down * wall_right - right * wall_down) <= abs(down) + abs(right)
    return np.asarray(spans & near)


def _faces(free: Bools) -> Bools:
    """The blocked cells that share a side with a free one."""
    padded = np.pad(free, 1)
    return ~free & (padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:])


def _pack(flags: Bools) -> Bits:
    """The last axis as bits, 64 to a word."""
    padded = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64) * 64), np.bool_)
    padded[..., : flags.shape[-1]] = flags
    return np.packbits(padded, axis=-1, bitorder="little").view(np.uint64)
