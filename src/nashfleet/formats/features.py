"""The features of a GeoJSON file, as checked Shapely shapes."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.formats.files import read_text
from nashfleet.world.frame import Frame

_SINGLE = ("Point", "LineString", "Polygon")
_KINDS = (*_SINGLE, *(f"Multi{kind}" for kind in _SINGLE), "GeometryCollection")
_LONGEST_EDGE = 0.02  # degrees: an edge is straight in those, so it bends when it is projected


class Feature(NamedTuple):
    """One point, line or polygon. A feature with several gives one of these for each."""

    place: str  # what messages call it
    shape: Any
    properties: dict[str, Any]


def read_features(path: Path, on_earth: bool) -> list[Feature]:
    """A file's shapes: in longitude and latitude if `on_earth`, and otherwise as they are."""
    try:
        document = json.loads(read_text(path), parse_int=float)
        features = list(_features(document, str(path)))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: expected JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{path}: expected GeoJSON, found brackets nested too deeply") from None
    if on_earth and document.get("crs") is not None:
        convert = _to_degrees(document["crs"], path)
        features = [f._replace(shape=shapely.transform(f.shape, convert)) for f in features]
    return features


def require_sound(feature: Feature, on_earth: bool) -> None:
    """Refuse a polygon that crosses itself, and degrees that cannot be degrees."""
    corners = shapely.get_coordinates(feature.shape)
    if on_earth and (wild := ~(abs(corners) <= (360, 90)).all(axis=1)).any():
        raise InputError(
            f"{feature.place}: expected [longitude, latitude] in degrees, "
            f"found {corners[wild.argmax()].tolist()}"
        )
    if not feature.shape.is_valid:
        cause, _, spot = shapely.is_valid_reason(feature.shape).lower().rstrip("]").partition("[")
        cause = "it crosses itself" if "self-intersection" in cause else cause
        raise InputError(
            f"{feature.place}: expected a valid {feature.shape.geom_type.lower()}, "
            f"but {cause} at [{spot.replace(' ', ', ')}]"
        )


def by_number(features: list[Feature], key: str) -> dict[float, list[Feature]]:
    """Features sorted by a property that each must have."""
    alike: dict[float, list[Feature]] = {}
    for feature in features:
        value = feature.properties.get(key)
        if not isinstance(value, float) or not 0 <= value <= 1e100:
            raise InputError(
                f"{feature.place}: expected a property {key!r} of 0 or more, "
                f"found {'none' if value is None else quote(value)}"
            )
        alike.setdefault(value, []).append(feature)
    return alike


def merge(features: list[Feature], frame: Frame) -> Any:
    """Features in a frame's positions as one shape of its points."""
    for feature in features:
        require_sound(feature, frame.centre is not None)
    shapes = [feature.shape for feature in features]
    if frame.centre is None or not shapes:
        return shapely.union_all(shapes)
    middle = frame.centre[0]

    def unwrap(degrees: Floats) -> Floats:
        return degrees + np.outer(np.round((middle - degrees[:, 0]) / 360), (360, 0))

    # Joined in degrees, neighbours leave no crack between them, even at the 180th meridian.
    joined = shapely.union_all(_repaired(shapely.transform(shapes, unwrap)))
    return _repaired(shapely.transform(shapely.segmentize(joined, _LONGEST_EDGE), frame.project))


def _repaired(shapes: Any) -> Any:
    """Rounding can push a hole that touches its shore across it."""
    return shapely.make_valid(shapes, method="structure", keep_collapsed=False)


def _features(document: Any, name: str) -> Iterator[Feature]:
    kind = document.get("type") if isinstance(document, dict) else None
    if kind == "FeatureCollection":
        for number, feature in enumerate(_listed(document, "features", name), 1):
            yield from _features(feature, f"{name}, feature {number}")
    elif kind == "Feature":
        given = document.get("properties")
        properties = {k.casefold(): v for k, v in given.items()} if isinstance(given, dict) else {}
        place = f"{name} ({quote(properties['name'])})" if properties.get("name") else name
        if "geometry" not in document:
            raise InputError(f"{place}: expected the key 'geometry'")
        if document["geometry"] is not None:
            for part in _features(document["geometry"], place):
                yield part._replace(properties=properties)
    elif kind == "GeometryCollection":
        for geometry in _listed(document, "geometries", name):
            yield from _features(geometry, name)
    elif kind in _KINDS:
        coordinates = _listed(document, "coordinates", name)
        for single in coordinates if kind.startswith("Multi") else [coordinates]:
            if single != []:
                yield Feature(name, make_shape(kind.removeprefix("Multi"), single, name), {})
    elif isinstance(kind, str):
        hint = suggest(kind, ("FeatureCollection", "Feature", *_KINDS))
        raise InputError(f"{name}: {quote(kind)} is no GeoJSON type; {hint}")
    else:
        raise InputError(f"{name}: expected a GeoJSON object, which has a 'type'")


def _listed(document: dict[str, Any], key: str, place: str) -> list[Any]:
    if not isinstance(found := document.get(key), list):
        raise InputError(f"{place}: expected a list under {key!r}, found {quote(found)}")
    return found


def make_shape(kind: str, coordinates: Any, place: str) -> Any:
    """A Point, LineString or Polygon from GeoJSON's nested lists. Heights are dropped."""
    if kind == "Point":
        return shapely.Point(_corners([coordinates], 1, place)[0])
    if kind == "LineString":
        return shapely.LineString(_corners(coordinates, 2, place))
    rings = coordinates if isinstance(coordinates, list) else [coordinates]
    shore, *holes = (_corners(ring, 3, place) for ring in rings)
    return shapely.Polygon(shore, holes)


def _corners(listed: Any, fewest: int, place: str) -> Floats:
    if not isinstance(listed, list) or len(listed) < fewest:
        raise InputError(f"{place}: expected {fewest} or more positions, found {quote(listed)}")
    for corner in listed:
        pair = corner[:2] if isinstance(corner, list) else []
        if len(pair) < 2 or not all(type(n) in (int, float) and abs(n) <= 1e9 for n in pair):
            raise InputError(f"{place}: expected a position of two numbers, found {quote(corner)}")
    return np.array([corner[:2] for corner in listed], np.float64)


def _to_degrees(crs: Any, path: Path) -> Any:
    """The conversion that the `crs` of older GeoJSON asks for. GIS programs still write one."""
    import pyproj

    named = re.search(r"CRS:?84|EPSG:(?:[\d.]*:)?(\d+)", json.dumps(crs), re.IGNORECASE)
    try:
        source = pyproj.CRS.from_epsg(named[1] or 4326 if named else 0)
        transformer = pyproj.Transformer.from_crs(source, 4326, always_xy=True)
    except pyproj.exceptions.ProjError:
        raise InputError(f"{path}: crs: expected a known EPSG code, found {quote(crs)}") from None
    return lambda corners: np.column_stack(transformer.transform(*corners.T))
