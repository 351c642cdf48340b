"""Maps from any source, and the keys that a game with a map has."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator, Field, WrapValidator

from nashfleet.core.arrays import Bools
from nashfleet.core.errors import InputError, SettingError, quote
from nashfleet.core.parts import Number, Part, Source, locate
from nashfleet.formats.geojson import read_geojson
from nashfleet.formats.layers import is_geojson, map_of_depths, with_depth
from nashfleet.formats.movingai import read_movingai
from nashfleet.formats.npy import read_npy
from nashfleet.formats.rosmap import read_rosmap
from nashfleet.world.cell_size import resample_to_suit
from nashfleet.world.frame import Frame, Map, require_room
from nashfleet.world.resampling import resample

READERS: dict[str, Callable[[Path], Map]] = {
    ".map": read_movingai,
    **dict.fromkeys((".yaml", ".yml"), read_rosmap),
    **dict.fromkeys((".geojson", ".json"), read_geojson),
    ".npy": read_npy,
}

Metres = Annotated[Number, Field(ge=1e-6, le=1e7)]


def _depth(value: Any, as_source: Callable[[Any], Any]) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | float | np.number):
        return as_source(value)
    if not 0 < value < 1e100:
        raise ValueError(f"expected a depth above 0, found {quote(value)}")
    return float(value)


def _zone(value: Any, as_source: Callable[[Any], Any]) -> Any:
    zone = np.array(value) if isinstance(value, int | float) else as_source(value)
    if isinstance(zone, str) or zone.shape == (4,) or (zone.shape[1:] == (2,) and len(zone) > 1):
        return zone
    raise ValueError(
        "expected each zone in the list to be a GeoJSON file, a rectangle [x, y, x, y] or a "
        f"polygon [[x, y], …], found {quote(value)}"
    )


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value


Zones = Annotated[list[Annotated[Source, WrapValidator(_zone)]], BeforeValidator(_listed)]


class OnMap(Part):
    """The keys that say where a game is played."""

    usual_cells: ClassVar[int] = 2500
    """About how many free cells a map with units is given when `cell` is left out."""

    map: Source | None = None
    """A MovingAI `.map`, ROS `.yaml`, `.geojson` or `.npy` file; the shape of an open grid; or
    rows of true (free) and false."""

    cell: Metres | None = None
    """Metres per cell, on a map that has units. Left out: chosen to suit the map."""

    resolution: Metres | None = None
    """Metres per cell of a file or array that has no units of its own, which gives it some."""

    zones: Zones | None = None
    """Where no robot may go: a GeoJSON file, or a list of files, rectangles `[x, y, x, y]` and
    polygons `[[x, y], …]` in the map's own frame."""

    depth: Annotated[Source, WrapValidator(_depth)] | None = None
    """Makes the map a volume of water: its depth in metres, as one number, a raster (`.npy`, PNG,
    TIFF) or GeoJSON features that have a `depth`. A raster needs no `map`."""

    layer: Metres | None = None
    """Metres per layer of a 3D map. Left out: `cell`, or less in shallow water."""

    @property
    def has_map(self) -> bool:
        """Whether any key asks for a map."""
        return any(getattr(self, key) is not None for key in OnMap.model_fields)

    def open_map(self, largest_cell: float = math.inf) -> Map:
        """The map to play on. Where they were left out, `cell` and `layer` are filled in.

        A cell that is chosen here is at most `largest_cell`, such as a sensor's range.
        """
        original = self._original()
        if not original.frame.metric:
            return original
        if self.cell is None:
            map = resample_to_suit(original, self.usual_cells, self.layer, largest_cell)
        else:
            map = resample(original, self.cell, self.layer)
        if not map.free.any():
            size = " × ".join(f"{side:g}" for side in map.spacing)
            keys = "`cell`" if map.free.ndim == 2 else "`cell` or `layer`"
            raise InputError(f"{map.source}: no cell of {size} m is free; use a smaller {keys}")
        self.__dict__.update(cell=map.cell, layer=map.frame.layer if map.free.ndim == 3 else None)
        return map

    def _original(self) -> Map:
        """The map at its file's own resolution, with its units, zones and depth."""
        map = self._with_units(self._bare())
        if self.depth is not None and map.free.ndim == 3:
            raise SettingError(("depth",), f"{map.source} has layers of its own")
        if self.layer is not None and self.depth is None and map.free.ndim == 2:
            raise SettingError(("layer",), f"{map.source} is flat; give its `depth` too")
        if self.zones:
            from nashfleet.formats.zones import without_zones

            map = without_zones(map, self.zones)
            if not map.free.any():
                raise InputError(f"{map.source}: no cell is free outside the zones")
        return map if self.depth is None else with_depth(map, self.depth)

    def _bare(self) -> Map:
        if isinstance(self.map, str):
            return _explored(read_original(locate(self.map)))
        if self.map is not None:
            return _some_free(Map(_grid(self.map)))
        if self.depth is None or isinstance(self.depth, float) or is_geojson(self.depth):
            raise SettingError(("map",), "this key is required")
        return map_of_depths(self.depth)

    def _with_units(self, map: Map) -> Map:
        if self.resolution is not None:
            if map.frame.metric:
                raise SettingError(("resolution",), f"{map.source} has units; did you mean `cell`?")
            return replace(map, frame=Frame.in_metres(len(map.free), self.resolution))
        for key in () if map.frame.metric else ("cell", "depth", "layer"):
            if getattr(self, key) is not None:
                problem = f"{map.source} has no units; give its metres per cell as `resolution`"
                raise SettingError((key,), problem)
        return map


def open_map(source: Any = None, **keys: Any) -> Map:
    """The map that a game would play on, given this `map` and keys such as `cell` and `zones`."""
    return OnMap(map=source, **keys).open_map()


def read_map(path: str | Path) -> Bools:
    """The free cells of a map file at its own resolution, with row 0 the top line."""
    return read_original(Path(path)).free


def read_original(path: Path) -> Map:
    """A map file at its own resolution."""
    if (reader := READERS.get(path.suffix.lower())) is None:
        raise InputError(f"{path}: expected a map, a file that ends in one of {', '.join(READERS)}")
    return _some_free(reader(path))


def _grid(array: Any) -> Bools:
    """An open grid of a given shape, or the cells themselves."""
    if array.shape in ((2,), (3,)) and array.dtype.kind in "iu" and array.min() >= 1:
        require_room(tuple(array.tolist()), "map")
        return np.ones(array, np.bool_)
    if array.ndim in (2, 3) and np.isin(array, (0, 1)).all():
        require_room(array.shape, "map")
        return np.ascontiguousarray(array, np.bool_)
    raise InputError(
        "map: expected a file, a shape such as [20, 20], or rows of true (free) and false"
    )


def _explored(map: Map) -> Map:
    """No robot is sent where the survey did not reach, which is most often outside the building."""
    if map.unexplored is None:
        return map
    if not (free := map.free & ~map.unexplored).any():
        raise InputError(f"{map.source}: all that is free has the grey of unexplored space, 205")
    return replace(map, free=free, unexplored=None)


def _some_free(map: Map) -> Map:
    if not map.free.any():
        raise InputError(f"{map.source}: no cell is free")
    return map
