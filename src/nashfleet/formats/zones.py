"""Restricted zones, which block every cell that they overlap, at all depths."""

from dataclasses import replace
from typing import Any

import shapely

from nashfleet.core.errors import InputError
from nashfleet.core.parts import locate
from nashfleet.formats.features import Feature, make_shape, read_features
from nashfleet.formats.merging import merge
from nashfleet.world.frame import Map
from nashfleet.world.shapes import cells_under

_LINE_WIDTH = 1e-3  # of a cell: what a line or a point takes out of an outline


def without_zones(map: Map, zones: list[Any]) -> Map:
    """The map with zones blocked. Each is a GeoJSON file, a polygon or a rectangle."""
    for index, zone in enumerate(zones):
        name = str(locate(zone)) if isinstance(zone, str) else f"zones[{index}]"
        shape = merge(_features(zone, name, map), map.frame)
        under = cells_under(shape, map.frame, map.free.shape[:2])
        if not under.any():  # a zone that does nothing has most likely been given in other terms
            raise InputError(f"{name}: expected a zone on the map, which {map.extent}")
        outline = map.outline
        if outline is not None:
            # Widened all at once, many parts take a time that grows with their square.
            parts = shapely.buffer(shapely.get_parts(shape), _LINE_WIDTH * map.cell, quad_segs=1)
            outline = outline.difference(shapely.union_all(parts))
        free = map.free & ~(under if map.free.ndim == 2 else under[..., None])
        map = replace(map, free=free, outline=outline)
    return map


def _features(zone: Any, name: str, map: Map) -> list[Feature]:
    if isinstance(zone, str):
        return read_features(locate(zone), on_earth=map.frame.centre is not None)
    corners = zone.reshape(-1, 2).tolist()
    if len(corners) > 2:
        return [Feature(name, make_shape("Polygon", [corners], name), {})]
    # A rectangle with no width is a line, which a hull gives and a box would not.
    box = shapely.box(*make_shape("LineString", corners, name).bounds)
    return [Feature(name, box.convex_hull, {})]
