"""Where a point goes when it is free in the file but resampling has blocked its cell."""

import numpy as np

from nashfleet.core.arrays import Bools, Floats, Ints
from nashfleet.world.cell_size import MOST_CUT_OFF
from nashfleet.world.frame import Map
from nashfleet.world.regions import label_parts

_CRUMB = 9  # cells: a smaller part is a gap behind furniture, where a robot would be stuck
_SIGHT = 24  # the file's cells: how far to look from a point beside a shore for a free one


def free_in_file(map: Map, points: Floats) -> Bools:
    """Whether each point is free at the file's own resolution."""
    original = map.original
    cells = original.frame.whole(original.frame.from_points(points[:, : original.free.ndim]))
    free = original.is_free(cells)
    if original.outline is not None:
        import shapely

        free = shapely.intersects_xy(original.outline, points[:, :2])
    if original.bottom is not None:
        floor = original.bottom[tuple(cells.clip(0, np.subtract(original.free.shape, 1)).T)]
        free &= (floor > 0) & (points[:, 2] >= 0) & (points[:, 2] <= floor)
    return free


def nearest_cells(map: Map, points: Floats) -> Ints:
    """For points that are free in the file, the nearest free cell that each can get to, or −1."""
    labels = label_parts(map.free)
    sizes = np.bincount(labels.ravel())
    # Whatever a chosen size of cell has cut off counts as a crumb, so no point is stranded there.
    largest = sizes[1:].max()
    roomy = map.free & (sizes >= np.clip(_CRUMB, 2 * MOST_CUT_OFF * largest, largest / 20))[labels]
    cells = map.frame.whole(map.frame.from_points(points))
    for index in np.flatnonzero(~Map(roomy).is_free(cells)):
        found = (_search(map, goals, points[index], cells[index]) for goals in (roomy, map.free))
        cells[index] = next((cell for cell in found if cell is not None), -1)
    return cells


def _search(map: Map, goals: Bools, point: Floats, own: Ints) -> Ints | None:
    """The one of `goals` with the shortest path to it, in ever wider windows on the file."""
    from nashfleet.world.paths import Paths

    original = map.original
    axes, shape = original.free.ndim, original.free.shape
    if (start := _foothold(original, point[:axes])) is None:
        return None
    radius = map.cell
    while True:
        margin = np.ceil(radius / original.spacing).astype(np.int64) + 1
        low, high = np.maximum(start - margin, 0), np.minimum(start + margin + 1, shape)
        window = original.free[tuple(slice(a, b) for a, b in zip(low, high, strict=True))]
        source = np.ravel_multi_index((start - low)[:, None], window.shape)
        lengths = Paths(window, original.spacing).between(source, np.flatnonzero(window))[0]

        cells = (np.argwhere(window) + low + 0.5) * original.spacing / map.spacing[:axes]
        cells = cells.astype(np.int64)
        if original.bottom is not None:  # it keeps its depth, or rises clear of the bed
            layers = goals[tuple(np.minimum(cells, np.subtract(goals.shape[:2], 1)).T)].sum(axis=1)
            cells = np.column_stack([cells, np.minimum(own[2], layers - 1)])
        to_goals = np.where(Map(goals).is_free(cells), lengths, np.inf)
        if to_goals.min() <= radius:
            return np.asarray(cells[to_goals.argmin()])
        if lengths[np.isfinite(lengths)].max() <= radius:  # no path gets as far as the rim
            return None
        radius *= 2


def _foothold(original: Map, point: Floats) -> Ints | None:
    """The point's cell. An outline can cut through that: then the nearest free one in sight."""
    cell = original.frame.whole(original.frame.from_points(point))
    if original.is_free(cell):
        return cell
    import shapely

    around = cell + np.mgrid[-_SIGHT : _SIGHT + 1, -_SIGHT : _SIGHT + 1].reshape(2, -1).T
    around = around[original.is_free(around)]
    ends = original.frame.to_points(around)
    for index in np.argsort(np.linalg.norm(ends - point, axis=1), kind="stable"):
        if original.outline.covers(shapely.LineString([point, ends[index]])):
            return np.asarray(around[index])
    return None
