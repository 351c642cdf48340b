"""Which cells a shape covers. Shapes are Shapely's, made of points, and the answers are exact."""

import itertools
from collections.abc import Callable, Sequence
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
    window, inside = _cells_that(shapely.covers, areas, size)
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
        window, under = _cells_that(shapely.intersects, _widened(shape), size)
        cells[window][under] = value
    return cells


def _widened(shape: Any) -> Any:
    """So that a line along the edge between two cells overlaps both instead of neither."""
    parts = shapely.get_parts(shape)
    if not (thin := shapely.area(parts) <= 4 * _HAIR * shapely.length(parts)).any():
        return shape
    parts[thin] = shapely.buffer(parts[thin], 4 * _HAIR, quad_segs=1)
    return shapely.union_all(parts)


def _cells_that(
    test: Callable[..., Any], shape: Any, size: tuple[int, ...]
) -> tuple[tuple[slice, slice], Bools]:
    """The window round a shape whose points are cells, and `test(shape, square)` for each in it."""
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

    result[crossed] = test is shapely.intersects  # such a cell is overlapped, and not covered
    in_doubt = near_edge & ~crossed
    centres, half = np.argwhere(in_doubt) + low, 0.5 - _HAIR
    result[in_doubt] = test(shape, shapely.box(*(centres - half).T, *(centres + half).T))
    return window, result


def _along_edges(shape: Any, low: Ints, extent: Ints) -> tuple[Bools, Bools]:
    """The cells of a window that an edge may touch, and those that one surely runs through."""
    dots = shapely.get_coordinates(shapely.segmentize(shape, _STEP)) - low
    ahead = np.roll(dots, -1, axis=0)
    ahead = np.where(abs(ahead - dots).max(axis=1, keepdims=True) <= _STEP + _HAIR, ahead, dots)
    ends = np.minimum(dots, ahead) - 2 * _HAIR, np.maximum(dots, ahead) + 2 * _HAIR
    first, last = (np.rint(end).astype(int).clip(0, extent - 1) for end in ends)
    near, crossed = np.zeros((2, *extent), np.bool_)
    for rows, columns in itertools.product((first[:, 0], last[:, 0]), (first[:, 1], last[:, 1])):
        near[rows, columns] = True
    cells = np.rint(dots).astype(int)
    within = (abs(dots - cells) < 0.5 - 2 * _HAIR) & (cells >= 0) & (cells < extent)
    crossed[tuple(cells[within.all(axis=1)].T)] = True
    return near, crossed
