"""What a robot remembers of the cells round it, in a room of fixed size.

The room is the map wrapped round a torus. A cell is forgotten when one that is a whole number of
the torus's sides away is seen, so neither memory nor time grows with the map.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import blank
from nashfleet.core.jit import kernel, widen
from nashfleet.world.grid import Grid, Shape, extent, index_of
from nashfleet.world.site import Site

NEVER = -(2**30)
"""The round in which a cell was last seen, if it is not remembered."""

_ENTRY = np.dtype([("cell", np.int32), ("round", np.int32), ("interest", np.float64)])


@kernel
class Recall(NamedTuple):
    entries: NDArray[np.void]  # the torus, whose sides are powers of two

    def forget(self) -> None:
        for slot in range(self.entries.size):
            self.entries.flat[slot]["cell"] = -1

    def look_up(self, grid: Grid, cell: int) -> tuple[int, float]:
        """When a cell was last seen, or `NEVER`, and its interest then."""
        entry = self.entry(grid, cell)
        return (widen(entry["round"]), entry["interest"]) if entry["cell"] == cell else (NEVER, 0.0)

    def learn(self, grid: Grid, cell: int, round: int, interest: float) -> None:
        """Remember a sighting, unless there is a later one."""
        entry = self.entry(grid, cell)
        if entry["cell"] != cell or entry["round"] <= round:
            entry["cell"], entry["round"], entry["interest"] = cell, round, interest

    def learn_view(self, site: Site, robot: int, state: int, round: int, interest: float) -> None:
        """Remember that a robot in some state saw all of its footprint."""
        here, setting = site.split(state)
        for entry in site.sight.entries(here, site.lens(robot, setting)):
            self.learn(site.grid, widen(site.sight.cell(here, entry)), round, interest)

    def entry(self, grid: Grid, cell: int) -> Any:
        (row, column, layer), (rows, columns, layers) = grid.place(cell), extent(self.entries.shape)
        wrapped = row & (rows - 1), column & (columns - 1), layer & (layers - 1)
        return self.entries.flat[index_of(self.entries.shape, wrapped)]


def recall_layout(shape: Shape, span: int) -> Recall:
    """Room for all cells of a block that is `span` cells wide."""
    return Recall(blank(*(1 << (min(size, span) - 1).bit_length() for size in shape), dtype=_ENTRY))
