"""Values laid over a map: how much each place matters, and how deep the water is.

A raster is stretched over the box that the map's file covers, with row 0 at the top, unless it is
a GeoTIFF, which says where it lies.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote
from nashfleet.core.parts import locate
from nashfleet.formats.geotiff import Placement, read_raster, unit_of
from nashfleet.formats.headings import needs_no_converting
from nashfleet.formats.rasters import IMAGE_ENDINGS, read_array
from nashfleet.world.frame import Map
from nashfleet.world.resampling import least, mean

GEOJSON_ENDINGS = (".geojson", ".json")
_DEEPEST = 11_000  # metres
_MOST_STRETCH = 1.1  # of one side of a raster against the other
_MOST_ASHORE = 0.1  # of a map's free cells, past which numbers below 0 may be the seabed


def read_layer(source: Any, map: Map, key: str = "layer") -> Floats:
    """Interest for each cell of a map, 0 where it is blocked, from a file or an array.

    A cell gets the mean of a raster under it, or the greatest `value` of the features on it.
    """
    name = name_of(source, key)
    if is_geojson(source):
        values = _paint(Path(name), map, "value", safely=False)
    else:
        raster, placement = _brightness(Path(name)) if _is_image(source) else (_array(source), None)
        raster = np.nan_to_num(raster.astype(np.float64), posinf=np.inf)
        if (wrong := (raster < 0) | (raster > 1e100)).any():
            at = np.argwhere(wrong)[0].tolist()
            raise InputError(f"{name}: expected 0 or more, found {raster[tuple(at)]:g} at {at}")
        raster = raster if placement is None else placement.over(map, raster)
        values = mean(raster, _ratios(raster, map, name), map.free.shape[: raster.ndim])
    values = (values if values.ndim == map.free.ndim else values[..., None]) * map.free
    if not values.any():
        raise InputError(f"{name}: expected a value above 0 on some free cell of the map")
    return np.asarray(values)


def with_depth(map: Map, depth: Any) -> Map:
    """A flat map with its water's depth: one number, a raster, or features that have a `depth`."""
    name = name_of(depth, "depth")
    if isinstance(depth, float):
        bottom = np.full(map.free.shape, depth)
    elif is_geojson(depth):
        bottom = _paint(Path(name), map, "depth", safely=True)
    else:
        raster, placement = _depths(depth)
        raster = raster if placement is None else placement.over(map, raster)
        bottom = least(raster, _ratios(raster, map, name), map.free.shape)
        _require_no_heights(bottom[map.free], name)
    free = map.free & (bottom > 0)
    if not free.any():
        raise InputError(
            f"{name}: no cell is free; expected areas with depths in metres, positive downwards"
        )
    if bottom.max() > _DEEPEST:
        raise InputError(f"{name}: expected depths up to {_DEEPEST:,} m, found {bottom.max():g}")
    return replace(map, free=free, bottom=bottom.clip(0))


def map_of_depths(source: Any) -> Map:
    """The flat map of all that a raster of depths covers."""
    raster, placement = _depths(source)
    if placement is None or not placement.is_on_earth:
        return Map(np.ones(raster.shape, np.bool_), source=name_of(source, "depth"))
    return placement.footprint()


def _depths(source: Any) -> tuple[Floats, Placement | None]:
    """A raster of depths in metres, with 0 for what is not known."""
    name = name_of(source, "depth")
    if _is_image(source):
        picture, placement = read_raster(Path(name))
        if not picture.plain:
            raise InputError(f"{name}: expected depths in metres as a grey PNG or TIFF")
        if not needs_no_converting(f"depth ({(unit := unit_of(picture))})"):
            raise InputError(f"{name}: is in {quote(unit)}; expected metres, or no unit")
        raster = picture.grey if picture.opacity is None else picture.grey * (picture.opacity > 0)
    else:
        raster, placement = _array(source), None
    if raster.ndim != 2:
        raise InputError(f"{name}: expected depths as [row, column], found {list(raster.shape)}")
    return np.nan_to_num(raster.astype(np.float64), copy=False), placement


def _require_no_heights(depths: Floats, name: str) -> None:
    """Surveys often give heights, in which the sea is below 0 and the hills would pass for it."""
    below = depths[depths < 0]
    if len(below) > _MOST_ASHORE * len(depths) and below.min() < below.max():
        raise InputError(
            f"{name}: {len(below) / len(depths):.0%} of the map is below 0, so these may be "
            "heights; expected depths, positive downwards: negate them, or else set land to 0"
        )


def name_of(source: Any, key: str) -> str:
    """What messages call a source: its file, or else its key."""
    return str(locate(source)) if isinstance(source, str | Path) else key


def is_geojson(source: Any) -> bool:
    """Whether a source names a GeoJSON file."""
    return name_of(source, "").lower().endswith(GEOJSON_ENDINGS)


def _is_image(source: Any) -> bool:
    return name_of(source, "").lower().endswith(IMAGE_ENDINGS)


def _array(source: Any) -> NDArray[Any]:
    if not isinstance(source, str | Path):
        return np.asarray(source)
    if Path(source).suffix.lower() != ".npy":
        raise InputError(f"{locate(source)}: expected a .npy file, an image or GeoJSON")
    return read_array(locate(source))


def _brightness(path: Path) -> tuple[Floats, Placement | None]:
    (grey, opacity, white, *_), placement = read_raster(path)
    return np.asarray(grey / white * (1 if opacity is None else opacity / white)), placement


def _ratios(raster: NDArray[Any], map: Map, name: str) -> Floats:
    """How many of a raster's cells go to one of the map's, along each of its axes."""
    if raster.shape == map.free.shape[: raster.ndim] and raster.ndim > 1:
        return np.ones(raster.ndim)
    if raster.ndim not in (2, map.free.ndim):
        raise InputError(f"{name}: expected [row, column], found the shape {list(raster.shape)}")
    lengths = np.append(map.sides / map.cell, map.free.shape[2:])
    ratios = raster.shape / lengths[: raster.ndim]
    # Cells of so many degrees are not square. Elsewhere, such a raster is turned or the wrong one.
    if map.frame.centre is None and max(ratios[:2]) > _MOST_STRETCH * min(ratios[:2]):
        rows, columns = map.original.free.shape[:2]
        raise InputError(
            f"{name}: expected the proportions of the map, {rows} rows to {columns} columns, "
            f"found {raster.shape[0]} to {raster.shape[1]}"
        )
    return np.asarray(ratios)


def _paint(path: Path, map: Map, key: str, safely: bool) -> Floats:
    """The greatest number `key` of the features on each cell, or 0.

    `safely`, it is the least, and 0 on a cell that they do not wholly cover.
    """
    from nashfleet.formats.features import by_number, read_features
    from nashfleet.formats.merging import merge, merge_each
    from nashfleet.world.shapes import cells_within, painted

    features = read_features(path, on_earth=map.frame.centre is not None)
    alike = by_number(features, key, signed=safely)
    numbers = sorted(alike, reverse=safely)
    shapes = merge_each([alike[number] for number in numbers], map.frame)
    values = painted(shapes, numbers, map.frame, map.free.shape[:2])
    if safely:
        values *= cells_within(merge(features, map.frame), map.frame, values.shape)
    return values
