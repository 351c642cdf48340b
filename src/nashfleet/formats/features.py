"""The features of a GeoJSON file, as checked Shapely shapes."""

import itertools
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
from nashfleet.formats.numbers import parse_fraction
from nashfleet.formats.projections import Projection

_SINGLE = ("Point", "LineString", "Polygon")
_KINDS = (*_SINGLE, *(f"Multi{kind}" for kind in _SINGLE), "GeometryCollection")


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
        convert = _projection(document["crs"], path).to_degrees
        shapes = shapely.transform([feature.shape for feature in features], convert)
        features = [f._replace(shape=shape) for f, shape in zip(features, shapes, strict=True)]
    return features


def by_number(features: list[Feature], key: str, signed: bool) -> dict[float, list[Feature]]:
    """Features sorted by a property that each must have. A GIS may have kept it as text."""
    alike: dict[float, list[Feature]] = {}
    for feature in features:
        given = feature.properties.get(key)
        value = parse_fraction(given) if isinstance(given, str) else given
        if not isinstance(value, float) or not abs(value) <= 1e100 or (value < 0 and not signed):
            raise InputError(
                f"{feature.place}: expected a property {key!r} with a number"
                f"{'' if signed else ' of 0 or more'}, "
                f"found {'none' if given is None else quote(given)}"
            )
        alike.setdefault(value, []).append(feature)
    return alike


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
    if (corners := _pairs(listed)) is None:
        wrong = next(corner for corner in listed if _pairs([corner]) is None)
        raise InputError(f"{place}: expected a position of two numbers, found {quote(wrong)}")
    return corners


def _pairs(listed: list[Any]) -> Floats | None:
    """The first two numbers of each position, if each has two that can be coordinates."""
    if set(map(type, listed)) != {list}:
        return None
    numbers = list(itertools.chain.from_iterable(corner[:2] for corner in listed))
    if len(numbers) != 2 * len(listed) or not set(map(type, numbers)) <= {int, float}:
        return None
    corners = np.array(numbers, np.float64).reshape(-1, 2)
    return corners if abs(corners).max() <= 1e9 else None


def _projection(crs: Any, path: Path) -> Projection:
    """What the `crs` of older GeoJSON names. GIS programs still write one."""
    named = re.search(r"CRS:?84|EPSG[:/](?:[\d.]*[:/])?(\d+)", json.dumps(crs), re.IGNORECASE)
    return Projection(named[1] or 4326 if named else 0, f"{path}: crs", quote(crs))
