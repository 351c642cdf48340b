"""GeoJSON maps: the inside of the polygons is free, and their holes are not."""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError
from nashfleet.world.frame import Frame, Map, require_room
from nashfleet.world.resampling import round_down

if TYPE_CHECKING:
    from nashfleet.formats.features import Feature

_OWN_CELLS = 1_500_000  # an outline has no resolution, so it is given about this many cells
_FARTHEST = 2_500_000  # metres from the centre, where the projection bends lengths by 2%


def read_geojson(path: Path) -> Map:
    """A map in metres east and north of its centre. Points and lines are no part of it."""
    from nashfleet.formats.features import read_features
    from nashfleet.formats.merging import require_sound

    areas = [f for f in read_features(path, on_earth=True) if f.shape.geom_type == "Polygon"]
    if not areas:
        raise InputError(f"{path}: expected a Polygon or MultiPolygon round the free area")
    require_sound(areas, on_earth=True)
    _require_no_islands(areas)
    return map_inside(areas, path)


def map_inside(areas: "list[Feature]", path: Path) -> Map:
    """The map of all that some polygons in longitude and latitude cover."""
    import shapely

    from nashfleet.formats.merging import merge
    from nashfleet.world.shapes import cells_within

    corners = shapely.get_coordinates([area.shape for area in areas])
    frame = Frame(metric=True, centre=_middle(corners))
    if not np.hypot(*frame.project(corners).T).max() <= _FARTHEST:
        raise InputError(
            f"{path}: reaches past the limit of {_FARTHEST // 1000:,} km from its centre; "
            "expected [longitude, latitude] in degrees"
        )
    outline = merge(areas, frame)
    if not outline.area > 1e-6:
        raise InputError(f"{path}: no cell is free: its polygons have no area")

    west, south, east, north = outline.bounds
    box = north - south, east - west
    cell = round_down(math.sqrt(math.prod(box) / _OWN_CELLS))
    shape = tuple(math.ceil(side / cell) for side in box)
    require_room(shape, path)
    frame = replace(frame, cell=cell, layer=cell, origin=(west, north))
    return Map(cells_within(outline, frame, shape), frame, str(path), outline, box)


def _require_no_islands(areas: "list[Feature]") -> None:
    """Drawing tools make an island a polygon of its own, which joining would flood."""
    import shapely

    shapes = np.array([area.shape for area in areas], object)
    outer, inner = shapely.STRtree(shapes).query(shapes)
    sizes = shapely.area(shapes)
    smaller = sizes[inner] < sizes[outer] * (1 - 1e-9)
    outer, inner = outer[smaller], inner[smaller]
    shapely.prepare(shapes[outer])
    for index in inner[shapely.covers(shapes[outer], shapes[inner])]:
        properties = areas[index].properties  # a chart nests its areas
        if properties.get("depth") is None and properties.get("value") is None:
            raise InputError(
                f"{areas[index].place}: lies inside another polygon, so it is free already; if it "
                "is an obstacle, make it a hole or move it to `zones`, and otherwise remove it"
            )


def _middle(degrees: Floats) -> tuple[float, float]:
    """The middle of the box round some positions, which may straddle the 180th meridian."""
    east = (degrees[:, 0] - degrees[0, 0] + 180) % 360 - 180
    longitude = (degrees[0, 0] + (east.min() + east.max()) / 2 + 180) % 360 - 180
    latitude = (degrees[:, 1].min() + degrees[:, 1].max()) / 2
    return round(float(longitude), 7), round(float(latitude), 7)
