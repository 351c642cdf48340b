"""What a robot sees from each cell.

A cell is in view if it is free, its centre is within the radius and, with line of sight, the
straight line between the two centres touches no blocked cell, not even at a corner. So sight is
mutual, and never slips through a diagonal wall.
"""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StrictBool

from nashfleet.core.arrays import Bools, Ints
from nashfleet.core.errors import SettingError
from nashfleet.core.limits import MAX_FOOTPRINT_RADIUS, require_memory
from nashfleet.core.parts import Number, Part

Bits = NDArray[np.uint64]


class Sight(NamedTuple):
    """A footprint as offsets from the robot, and for each cell a bit for each offset in view."""

    down: Ints  # [offset]
    right: Ints  # [offset]
    visible: Bits  # [cell, word]: offset k is bit k % 64 of word k // 64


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
        require_memory(8 * free.size * words, "this footprint", "use a coarser map")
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
        return Sight(down, right, visible)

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
