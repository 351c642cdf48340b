"""What every robot of a patrol knows: the map, and what each teammate's sensor can see.

A robot's state, and so its action, is the number `setting × cells + cell`. A disc has the one
setting 0, so there the state is the cell.
"""

from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, Floats, Ints, blank
from nashfleet.core.jit import kernel, widen
from nashfleet.world.grid import Grid
from nashfleet.world.sight import Sight


@kernel
class Site(NamedTuple):
    """The `view` of a patrol."""

    grid: Grid
    sight: Sight
    first_lens: Ints  # [robot]: the lens of its setting 0; the other settings follow
    settings: Ints  # [robot]: how many it has
    patience: int  # rounds that a vehicle may need to reach a near goal; 0 for ideal steps

    def split(self, state: int) -> tuple[int, int]:
        """A state's cell and setting."""
        cells = len(self.grid.exits)
        return (state, 0) if state < cells else (state % cells, state // cells)

    def state(self, cell: int, setting: int) -> int:
        """The inverse of `split`."""
        return setting * len(self.grid.exits) + cell

    def lens(self, robot: int, setting: int) -> int:
        return widen(self.first_lens[np.uint64(robot)]) + setting

    def choices(self, robot: int) -> int:
        """How many states there are, those on blocked cells included."""
        return widen(self.settings[np.uint64(robot)]) * len(self.grid.exits)

    def allows(self, robot: int, state: int) -> bool:
        """Whether the robot can be in this state."""
        return 0 <= state < self.choices(robot) and self.grid.moves(self.split(state)[0]) != 0


class Readings(NamedTuple):
    """What a robot senses in its footprint. The first `used` entries are in use."""

    used: Ints  # [0]
    cells: Actions
    interest: Floats  # as read, with any noise
    watchers: Actions  # how many robots see the cell, this one included


def readings_layout(most: int) -> Readings:
    numbers = blank(most, dtype=np.int32)
    return Readings(blank(1, dtype=np.int64), numbers, blank(most), numbers)
