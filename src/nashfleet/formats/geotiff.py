"""GeoTIFF rasters: where on the Earth their pixels lie, and which of them hold no data.

A pixel is `[column, row]` with its fractions, from the outer corner of the first. The file's tags
give the point of its projection that is at each: `[x, y] = pixel @ steps + corner`.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError
from nashfleet.formats.files import read_text
from nashfleet.formats.geojson import map_inside
from nashfleet.formats.inputs import input_at
from nashfleet.formats.projections import Projection, unwrapped
from nashfleet.formats.rasters import Picture, read_picture
from nashfleet.world.frame import Map, require_room

_SCALE, _TIE_POINT, _MATRIX, _KEYS = 33550, 33922, 34264, 34735  # tags
_SAMPLE_FORMAT, _METADATA, _NO_DATA = 339, 42112, 42113
_MODEL, _RASTER_TYPE, _GEOGRAPHIC, _PROJECTED = 1024, 1025, 2048, 3072  # keys in `_KEYS`
_IN_DEGREES = _OF_POINTS = _SIGNED = 2  # of the model, the raster's type and the sample format
_OWN_SYSTEM = 32767

_LATTICE = 129  # points to a side that are converted exactly; those between are interpolated
_SAMPLES = 1.5  # to a pixel's side: above √2, no pixel is missed however it is turned


@dataclass(frozen=True)
class Placement:
    """Where a raster lies."""

    path: Path
    size: tuple[int, int]  # columns and rows
    steps: Floats
    corner: Floats
    code: int  # EPSG, or 0 if the file names none

    @property
    def is_on_earth(self) -> bool:
        return self.code not in (0, _OWN_SYSTEM)

    def footprint(self) -> Map:
        """The map of all that the raster covers."""
        from nashfleet.formats.features import Feature, make_shape

        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * self.size
        rim = np.linspace(corners[:-1], corners[1:], _LATTICE, False, axis=1).reshape(-1, 2)
        degrees = self._projection.to_degrees(rim @ self.steps + self.corner)
        shape = make_shape("Polygon", [degrees.tolist()], str(self.path))
        return map_inside([Feature(str(self.path), shape, {})], self.path)

    def over(self, map: Map, raster: Floats) -> Floats:
        """The raster's values over the box that a map's file covers, with 0 where it has none."""
        from scipy import ndimage

        if map.frame.centre is None:
            if raster.shape != map.original.free.shape[:2]:
                raise InputError(
                    f"{self.path}: is placed on the Earth, but {map.source} is not; expected a "
                    "GeoJSON map, or else a pixel for each of this map's"
                )
            return raster
        shape = self._samples(map)
        require_room(shape, self.path)
        lattice = self._points(map, 0.5 / np.array(shape))
        lines = ndimage.zoom(lattice, (shape[0] / _LATTICE, 1, 1), order=1, mode="nearest")
        along, knots = np.linspace(0, _LATTICE - 1, shape[1]), np.arange(_LATTICE)
        middle = (np.divide(self.size, 2) @ self.steps + self.corner)[0]
        values, overlaps = np.zeros(shape), False
        for row, line in zip(values, lines, strict=True):
            points = np.column_stack([np.interp(along, knots, axis) for axis in line.T])
            pixels = self._pixels(
                unwrapped(points, middle) if self._projection.in_degrees else points
            )
            known = ((pixels >= 0) & (pixels < self.size)).all(axis=1)
            row[known] = raster[tuple(pixels[known].astype(np.int64).T[::-1])]
            overlaps |= bool(known.any())
        if not overlaps:
            self._refuse(map)
        return values

    def _samples(self, map: Map) -> tuple[int, ...]:
        """Rows and columns over a map's box that are finer than both its cells and these pixels."""
        pixels = self._pixels(self._points(map, np.zeros(2)))
        spans = [np.linalg.norm(np.diff(pixels, axis=n), axis=2) for n in (0, 1)]
        across = [_SAMPLES * _LATTICE * span.max() for span in spans]
        return tuple(math.ceil(n) for n in np.maximum(across, map.sides / map.original.cell))

    def _points(self, map: Map, margin: Floats) -> Floats:
        """A lattice over a map's box, less a margin in shares of it, in the file's projection."""
        shares = np.linspace(margin, 1 - margin, _LATTICE)
        cells = np.stack(np.meshgrid(*shares.T, indexing="ij"), -1) * map.sides / map.cell - 0.5
        points = self._projection.from_degrees(map.frame.to_positions(cells.reshape(-1, 2)))
        if not np.isfinite(points).all():
            self._refuse(map)
        points = unwrapped(points, points[0, 0]) if self._projection.in_degrees else points
        return points.reshape(cells.shape)

    def _pixels(self, points: Floats) -> Floats:
        return np.asarray((points - self.corner) @ np.linalg.inv(self.steps))

    @cached_property
    def _projection(self) -> Projection:
        found = str(self.code) if self.is_on_earth else "none"
        return Projection(self.code, str(self.path), found)

    def _refuse(self, map: Map) -> NoReturn:
        raise InputError(f"{self.path}: expected a raster on the map, which {map.extent}")


def read_raster(path: Path) -> tuple[Picture, Placement | None]:
    """An image with 0 where it has no data, and where it lies if it says so."""
    picture = read_picture(path)
    try:
        picture = picture._replace(grey=_values(path, picture.grey, picture.tags))
        if picture.tags.keys() & {_TIE_POINT, _MATRIX}:
            return picture, _placement(path, picture.tags, picture.grey.shape)
    except InputError:
        raise
    except (ValueError, TypeError, KeyError):
        raise InputError(
            f"{path}: expected a GeoTIFF with a pixel size and a corner; warp it to a plain grid"
        ) from None
    if beside := _placed_by(path):
        raise InputError(
            f"{path}: is placed by {beside.name}, which is not read; save it as a GeoTIFF, or "
            "remove that file to stretch the image over the map"
        )
    return picture, None


def unit_of(picture: Picture) -> str:
    """The unit that a raster declares, which may be none."""
    return _band(picture.tags).get("unittype", "")


def _band(tags: Mapping[int, Any]) -> dict[str, str]:
    return dict(re.findall(r'role="(\w+)">([^<]*)<', str(tags.get(_METADATA, ""))))


def _values(path: Path, stored: NDArray[Any], tags: Mapping[int, Any]) -> NDArray[Any]:
    """What the numbers stand for, by the tags that GDAL adds."""
    if stored.dtype == np.uint8 and tags.get(_SAMPLE_FORMAT) == (_SIGNED,):
        stored = stored.view(np.int8)  # Pillow reads all bytes as unsigned
    band = _band(tags)
    with np.errstate(all="ignore"):
        values = stored
        if band.keys() & {"scale", "offset"}:
            values = stored * float(band.get("scale", 1)) + float(band.get("offset", 0))
        if _NO_DATA in tags:
            values = np.where(stored == float(tags[_NO_DATA]), 0, values)
    return values


def _placed_by(path: Path) -> Path | None:
    """The file beside an image in which a GIS has put its place."""
    ending = path.suffix
    for beside in map(path.with_suffix, (ending[:2] + ending[-1] + "w", ending + "w", ".wld")):
        if input_at(beside).exists():
            return beside
    notes = path.with_suffix(f"{ending}.aux.xml")
    return notes if input_at(notes).exists() and "<GeoTransform>" in read_text(notes) else None


def _placement(path: Path, tags: Mapping[int, Any], shape: tuple[int, ...]) -> Placement:
    entries = np.reshape(tags.get(_KEYS, ()), (-1, 4))[1:].tolist()
    keys = {key: value for key, elsewhere, _, value in entries if not elsewhere}
    if _MATRIX in tags:
        matrix = np.array(tags[_MATRIX], float).reshape(4, 4)
        steps, corner = matrix[:2, :2].T, matrix[:2, 3]
    else:
        pixel, point = np.array(tags[_TIE_POINT], float).reshape(2, 3)[:, :2]
        steps = np.diag(np.array(tags[_SCALE], float).reshape(3)[:2] * (1, -1))
        corner = point - pixel @ steps
    if not (np.abs([*steps, corner]).max() < 1e9 and abs(np.linalg.det(steps)) > 1e-30):
        raise ValueError("no grid")
    if keys.get(_RASTER_TYPE) == _OF_POINTS:  # the tags are then of the first pixel's centre
        corner = corner - steps.sum(axis=0) / 2
    code = keys.get(_GEOGRAPHIC if keys.get(_MODEL) == _IN_DEGREES else _PROJECTED, 0)
    return Placement(path, (shape[1], shape[0]), steps, corner, code)
