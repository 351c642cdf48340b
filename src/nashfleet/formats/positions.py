"""The cells that a table names on a map, in whichever terms it uses."""

import numpy as np

from nashfleet.core.arrays import Bools, Floats, Ints
from nashfleet.core.errors import InputError, quote
from nashfleet.formats.tables import Table
from nashfleet.world.frame import Map
from nashfleet.world.nearest import free_in_file, nearest_cells

CELL_HEADINGS = ("row", "column", "layer")
_LONGITUDE, _LATITUDE = ("longitude", "lon", "lng", "long"), ("latitude", "lat")

POSITION_HEADINGS = (*CELL_HEADINGS, "x", "y", "z", "depth", *_LONGITUDE, *_LATITUDE)
"""Every heading that can give a place: for the `also` of `open_table`."""


def cells_in(table: Table, map: Map, noun: str, may_be_blocked: bool = False) -> Ints:
    """The `[row, column(, layer)]` that each of a table's rows names.

    A position that is free in the file goes to the nearest free cell that it can get to. One that
    is not is refused; or, if it `may_be_blocked`, it comes back as its cell, which is not free.
    """
    columns = _columns(table, map)
    table.require_units(columns, map.frame.metric)
    if columns[0] == table.find("row"):
        given = table.numbers(columns, "a whole number", -1e9, 1e9, whole=True)
        cells = _at_surface(given, map).astype(np.int64)
        on_map, open_there = map.holds(cells), np.zeros(len(cells), np.bool_)
        extent = " and ".join(
            f"{n} {word}s" for n, word in zip(map.free.shape, CELL_HEADINGS, strict=False)
        )
        extent = f"has {extent}, counted from 0"
    else:
        given = table.numbers(columns, "a coordinate", -1e9, 1e9)
        points = _points(table, columns, given, map)
        cells = map.frame.whole(map.frame.from_points(points))
        open_there = free_in_file(map, points)
        on_map = open_there | _in_box(points, map)
        cells = cells.clip(0, np.subtract(map.free.shape, 1))
        cells[open_there] = nearest_cells(map, points[open_there])
        # Clipping must not turn a point in a wall, at the very edge, into a free cell.
        cells[(~open_there & map.is_free(cells)) | (cells < 0).any(axis=1)] = -1
        extent = map.extent

    usable = on_map & (may_be_blocked | map.is_free(cells))
    if not usable.all():
        index = int(usable.argmin())
        named = zip(columns, given[index], strict=True)
        where = ", ".join(f"{table.header[column]} {number:.10g}" for column, number in named)
        if not on_map[index]:
            fault = f"is off the map, which {extent}; expected a free cell"
        elif open_there[index]:
            fault = f"is in a gap too narrow for cells of {map.cell:g} m; use a smaller `cell`"
        else:
            fault = f"is {_obstacle(map)}; expected a free cell"
        table.refuse(index, f"the {noun} at {where} {fault}")
    return cells


def _columns(table: Table, map: Map) -> list[int]:
    """Where a table has several sets, a map with units takes the one that holds for any `cell`."""
    cells = [table.find(heading) for heading in CELL_HEADINGS]
    third = table.find("depth", "z") if map.frame.submerged else table.find("z", "depth", "layer")
    points = [table.find("x"), table.find("y"), third]
    degrees = [table.find(*_LONGITUDE), table.find(*_LATITUDE), third]
    if map.frame.centre is not None:
        choices = [degrees, points, cells]
    else:
        choices = [points, cells] if map.frame.metric else [cells, points]
    axes = map.free.ndim
    for choice in choices:
        found = [column for column in choice[:axes] if column is not None]
        levelled = any(column is not None for column in (cells[2], third))
        if len(found) == axes or (map.frame.submerged and not levelled and None not in choice[:2]):
            return found
    expected = f"{', '.join(map.headings)} or {', '.join(CELL_HEADINGS[:axes])}"
    unplaced = None not in degrees[:2] and map.frame.centre is None
    raise InputError(
        f"{table.source}: expected the columns {expected}, found {quote(', '.join(table.header))}"
        + (f"; {map.source} does not say where on the Earth it is" if unplaced else "")
    )


def _points(table: Table, columns: list[int], given: Floats, map: Map) -> Floats:
    points = _at_surface(given, map)
    if map.frame.submerged and columns[-1] == table.find("z"):
        points[:, 2] *= -1
    if map.frame.centre is None:
        return points
    projected = map.frame.project(points)
    if columns[0] != table.find("x"):
        return projected
    swapped = map.frame.project(np.c_[points[:, 1::-1], points[:, 2:]])
    if (_in_box(projected, map) | _in_box(swapped, map)).any():
        raise InputError(
            f"{table.source}: x and y are metres from the map's centre, but these look like "
            "degrees; head the columns longitude and latitude"
        )
    return points


def _at_surface(given: Floats, map: Map) -> Floats:
    """What has no depth is at the surface."""
    return np.pad(given, ((0, 0), (0, map.free.ndim - given.shape[1])))


def _in_box(points: Floats, map: Map) -> Bools:
    """Whether points are in the box that the file covers. Water has no floor to its box."""
    original = map.original
    level = points[:, : original.free.ndim]
    inside = original.holds(original.frame.whole(original.frame.from_points(level)))
    return inside & (points[:, 2] >= 0) if map.frame.submerged else inside


def _obstacle(map: Map) -> str:
    if map.frame.submerged:
        return "on land, under the bed or in a zone"
    return (
        "inside a wall or a zone" if map.frame.centre is None else "outside the area or in a zone"
    )
