"""Where a point goes when it is free in the file but resampling has blocked its cell."""

import heapq
from collections.abc import Iterator

import numpy as np

from nashfleet.core.arrays import Bools, Floats, Ints
from nashfleet.world.frame import Map
from nashfleet.world.regions import label_parts

_CRUMB = 9  # cells: a smaller part is a gap behind furniture, where a robot would be stuck
_SIGHT = 24  # the file's cells: how far to look from a point beside a shore for a free one

Cell = tuple[int, ...]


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
    roomy = map.free & (sizes >= min(_CRUMB, sizes[1:].max() / 20))[labels]
    cells = map.frame.whole(map.frame.from_points(points))
    for index in np.flatnonzero(~Map(roomy).is_free(cells)):
        found = (_search(map, goals, points[index], cells[index]) for goals in (roomy, map.free))
        cells[index] = next((cell for cell in found if cell is not None), -1)
    return cells


def _search(map: Map, goals: Bools, point: Floats, own: Ints) -> Cell | None:
    """The first of `goals` that a flood from the point meets."""
    original = map.original
    ratios = (original.spacing / map.spacing[: original.free.ndim]).tolist()
    for fine in _flood(original, point[: original.free.ndim]):
        cell = tuple(int((at + 0.5) * ratio) for at, ratio in zip(fine, ratios, strict=True))
        if all(at < side for at, side in zip(cell, goals.shape, strict=False)):
            if original.bottom is not None:  # it keeps its depth, or rises clear of the bed
                cell += (min(int(own[2]), int(goals[cell].sum()) - 1),)
            if goals[cell]:
                return cell
    return None


def _flood(original: Map, point: Floats) -> Iterator[Cell]:
    """The free cells that are joined to a point, nearest first."""
    place = original.frame.from_points(point).tolist()
    start = _foothold(original, point)
    edge, seen = ([], set()) if start is None else ([(0.0, start)], {start})
    while edge:
        _, cell = heapq.heappop(edge)
        yield cell
        for axis, side in enumerate(original.free.shape):
            for at in (cell[axis] - 1, cell[axis] + 1):
                beside = (*cell[:axis], at, *cell[axis + 1 :])
                if 0 <= at < side and beside not in seen and original.free[beside]:
                    seen.add(beside)
                    away = sum((a - b) ** 2 for a, b in zip(beside, place, strict=True))
                    heapq.heappush(edge, (away, beside))


def _foothold(original: Map, point: Floats) -> Cell | None:
    """The point's cell. An outline can cut through that: then the nearest free one in sight."""
    cell = original.frame.whole(original.frame.from_points(point))
    if original.is_free(cell):
        return tuple(cell.tolist())
    import shapely

    around = cell + np.mgrid[-_SIGHT : _SIGHT + 1, -_SIGHT : _SIGHT + 1].reshape(2, -1).T
    around = around[original.is_free(around)]
    ends = original.frame.to_points(around)
    for index in np.argsort(np.linalg.norm(ends - point, axis=1), kind="stable"):
        if original.outline.covers(shapely.LineString([point, ends[index]])):
            return tuple(around[index].tolist())
    return None
