"""Which cells a shape covers. Shapes are Shapely's, made of points, and the answers are exact."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from scipy import ndimage

from nashfleet.core.arrays import Bools, Floats, Ints
from nashfleet.world.frame import Frame

_HAIR = 1e-7  # of a cell: more than rounding errors, and less than anything real
_STEP = 0.5  # of a cell: a piece of edge this long lies within two rows and two columns


def cells_within(shape: Any, frame: Frame, size: tuple[int, ...]) -> Bools:
    """The cells that lie wholly inside a shape, so that no hole is missed however thin."""
    cells = np.zeros(size, np.bool_)
    parts = shapely.get_parts(shapely.transform(shape, frame.from_points))
    areas = shapely.MultiPolygon(list(parts[shapely.area(parts) > 0]))  # lines cover no cell
    window, inside = _cells_in(areas, size, partly=False)
    cells[window] = inside
    return cells


def cells_under(shape: Any, frame: Frame, size: tuple[int, ...]) -> Bools:
    """The cells that a shape overlaps at all. Those that an area only borders do not count."""
    return np.asarray(painted([shape], [1], frame, size) > 0)


def painted(
    shapes: Sequence[Any], values: Sequence[float], frame: Frame, size: tuple[int, ...]
) -> Floats:
    """For each cell the value of the last shape that overlaps it, or 0."""
    cells = np.zeros(size)
    for shape, value in zip(shapely.transform(shapes, frame.from_points), values, strict=True):
        window, under = _cells_in(_widened(shape), size, partly=True)
        cells[window][under] = value
    return cells


def _widened(shape: Any) -> Any:
    """So that a line along the edge between two cells overlaps both instead of neither."""
    parts = shapely.get_parts(shape)
    if not (thin := shapely.area(parts) <= 4 * _HAIR * shapely.length(parts)).any():
        return shape
    parts[thin] = shapely.buffer(parts[thin], 4 * _HAIR, quad_segs=1)
    return shapely.union_all(parts)


def _cells_in(shape: Any, size: tuple[int, ...], partly: bool) -> tuple[tuple[slice, slice], Bools]:
    """The window round an area whose points are cells, and which of its cells are in the area."""
    if not (grid := shapely.box(-1, -1, *size)).contains(shape.envelope):
        shape = shapely.intersection(shape, grid)
    bounds = np.nan_to_num(shape.bounds, nan=-1)
    low = np.maximum(np.floor(bounds[:2]), 0).astype(int)
    high = np.clip(np.ceil(bounds[2:]) + 1, low, size).astype(int)
    window, extent = (slice(low[0], high[0]), slice(low[1], high[1])), high - low
    if not extent.all():
        return window, np.zeros(extent, np.bool_)
    shapely.prepare(shape)
    near_edge, crossed = _along_edges(shape, low, extent)

    # No edge runs through a patch of the other cells, so any one of them answers for it.
    patches, count = ndimage.label(~near_edge)
    samples = np.zeros(count + 1, np.int64)
    samples[patches.ravel()] = np.arange(patches.size)
    rows, columns = np.unravel_index(samples, patches.shape)
    result = shapely.contains_xy(shape, rows + low[0], columns + low[1])[patches]

    beside = near_edge & ~crossed
    result[beside] = shapely.contains_xy(shape, np.argwhere(beside) + low)
    result[crossed] = partly
    return window, result


def _along_edges(shape: Any, low: Ints, extent: Ints) -> tuple[Bools, Bools]:
    """The cells of a window that an edge may touch, and those that one runs through.

    A piece of edge misses a square only if it does so along an axis, or as seen along itself.
    Shapely's own test would visit every ring for each square.
    """
    rings = shapely.segmentize(shapely.get_rings(shapely.get_parts(shape)), _STEP)
    dots, ring = shapely.get_coordinates(rings, return_index=True)
    halves = np.diff(dots, axis=0)[joined := ring[1:] == ring[:-1]] / 2
    middles, reach, side = dots[:-1][joined] + halves - low, abs(halves), 0.5 - _HAIR
    ends = middles - reach - 2 * _HAIR, middles + reach + 2 * _HAIR
    first, last = (np.rint(end).astype(int).clip(0, extent - 1).T for end in ends)
    near, crossed = np.zeros((2, *extent), np.bool_)
    for rows, columns in itertools.product(*zip(first, last, strict=True)):
        down, right = rows - middles[:, 0], columns - middles[:, 1]
        meets = (abs(down) <= side + reach[:, 0]) & (abs(right) <= side + reach[:, 1])
        meets &= abs(down * halves[:, 1] - right * halves[:, 0]) <= side * reach.sum(axis=1)
        near[rows, columns] = crossed[rows[meets], columns[meets]] = True
    return near, crossed
