"""NumPy `.npy` maps: `[row, column]` or `[row, column, layer]`, true or 1 where it is free."""

from pathlib import Path

import numpy as np

from nashfleet.core.errors import InputError
from nashfleet.formats.rasters import read_array
from nashfleet.world.frame import Map


def read_npy(path: Path) -> Map:
    """A map with no units."""
    array = read_array(path)
    free = array == 1
    # In a ROS occupancy grid 0 is free, so other numbers cannot be taken for true.
    if (strange := ~free & (array != 0)).any():
        at = np.unravel_index(strange.argmax(), array.shape)
        raise InputError(
            f"{path}: expected true or 1 (free) and false or 0, found {array[at]:g} at "
            f"{list(map(int, at))}; a raster of depths goes under the key `depth`"
        )
    return Map(free, source=str(path))
