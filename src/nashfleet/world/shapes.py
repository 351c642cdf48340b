"""Which cells a shape covers. Shapes are Shapely's, made of points, and the answers are exact."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from scipy import ndimage

from nashfleet.core.arrays import Bools
from nashfleet.world.frame import Frame

_HAIR = 1e-7  # of a cell: more than rounding errors, and less than anything real


def cells_within(shape: Any, frame: Frame, size: tuple[int, ...]) -> Bools:
    """The cells that lie wholly inside a shape, so that no hole is missed however thin."""
    return _cells_that(shapely.covers, shapely.transform(shape, frame.from_points), size)


def cells_under(shape: Any, frame: Frame, size: tuple[int, ...]) -> Bools:
    """The cells that a shape overlaps at all. Those that an area only borders do not count."""
    parts = shapely.get_parts(shapely.transform(shape, frame.from_points))
    # Widened, a line along the edge between two cells overlaps both instead of neither.
    thin = shapely.area(parts) <= 4 * _HAIR * shapely.length(parts)
    parts[thin] = shapely.buffer(parts[thin], 4 * _HAIR, quad_segs=1)
    return _cells_that(shapely.intersects, shapely.union_all(parts), size)


def _cells_that(test: Callable[..., Any], shape: Any, size: tuple[int, ...]) -> Bools:
    """`test(shape, square)` for the square round each cell, with the shape's points as cells."""
    result = np.zeros(size, np.bool_)
    shape = shapely.intersection(shape, shapely.box(-1, -1, *size))
    if shape.is_empty:
        return result
    shapely.prepare(shape)
    low = np.maximum(np.floor(shape.bounds[:2]), 0).astype(int)
    high = np.minimum(np.ceil(shape.bounds[2:]) + 1, size).astype(int)
    window = result[low[0] : high[0], low[1] : high[1]]
    if not window.size:
        return result

    # Every point of the edge is within a quarter of a cell of one of these dots.
    dots = shapely.get_coordinates(shapely.segmentize(shape, 0.5)) - low
    near_edge = np.zeros(window.shape, np.bool_)
    for corner in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        cells = np.rint(dots + 0.26 * np.array(corner)).astype(int)
        near_edge[tuple(cells.clip(0, high - low - 1).T)] = True

    # No edge runs through a patch of the other cells, so any one of them answers for it.
    patches, count = ndimage.label(~near_edge)
    samples = np.zeros(count + 1, np.int64)
    samples[patches.ravel()] = np.arange(patches.size)
    rows, columns = np.unravel_index(samples, window.shape)
    window[:] = shapely.contains_xy(shape, rows + low[0], columns + low[1])[patches]

    centres, half = np.argwhere(near_edge) + low, 0.5 - _HAIR
    window[near_edge] = test(shape, shapely.box(*(centres - half).T, *(centres + half).T))
    return result
