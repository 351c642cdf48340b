"""A map, and how its cells lie in the world.

There are three ways to say where something is. Each is the last axis of an array.

    cell      [row, column(, layer)]: whole numbers at the centres, row 0 the top line
    point     [x, y(, z)] in the map's unit of length; under water the third is the depth
    position  what users read and write: a point, or [longitude, latitude(, depth)] on the Earth

On a map with no units, x is the column, y the row and z the layer.
"""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nashfleet.core.arrays import Bools, Floats, Ints
from nashfleet.core.errors import InputError
from nashfleet.core.limits import MAX_MAP_CELLS, require_memory
from nashfleet.world.regions import describe_map

EARTH_RADIUS = 6_371_008.8  # metres: the mean radius
_FAR_OFF = 1e9


@dataclass(frozen=True)
class Frame:
    """Where cells lie. The default is that of a map with no units."""

    cell: float = 1.0  # the side of a cell, in the map's unit of length
    metric: bool = False  # whether that unit is the metre
    origin: tuple[float, float] = (-0.5, -0.5)  # the outer corner of cell [0, 0], as a point
    yaw: float = 0.0  # radians, anticlockwise from the x axis to the direction of a row
    centre: tuple[float, float] | None = None  # the longitude and latitude of the point [0, 0]
    layer: float = 1.0  # the thickness of a layer
    submerged: bool = False  # whether layers go down from the surface, rather than up

    @classmethod
    def in_metres(
        cls, rows: int, cell: float, corner: tuple[float, float] = (0, 0), yaw: float = 0.0
    ) -> "Frame":
        """The frame of a picture whose lower left corner is at the point `corner`."""
        height = rows * cell
        origin = corner[0] - height * math.sin(yaw), corner[1] + height * math.cos(yaw)
        return cls(cell, True, origin, yaw, layer=cell)

    @property
    def units(self) -> str:
        """The unit of length."""
        return "m" if self.metric else "cells"

    def spacing(self, axes: int) -> Floats:
        """The length of a step along each axis of a map that has 2 or 3."""
        return np.array([self.cell, self.cell, self.layer][:axes])

    def headings(self, axes: int) -> tuple[str, ...]:
        """The names of a position's numbers."""
        level = ("x", "y") if self.centre is None else ("longitude", "latitude")
        return (*level, "depth" if self.submerged else "z")[:axes]

    def to_points(self, cells: ArrayLike) -> Floats:
        """The points at cells, which need not be whole numbers."""
        cells = np.asarray(cells, np.float64)
        turn, start = self._placement(cells.shape[-1])
        return np.asarray((cells + 0.5) @ turn + start)

    def from_points(self, points: ArrayLike) -> Floats:
        """The cells at points, with their fractions."""
        points = np.asarray(points, np.float64)
        turn, start = self._placement(points.shape[-1])
        return np.asarray((points - start) @ np.linalg.inv(turn) - 0.5)

    def to_positions(self, cells: ArrayLike) -> Floats:
        """The positions of cells, which need not be whole numbers."""
        return self.project(self.to_points(cells), inverse=True)

    def from_positions(self, positions: ArrayLike) -> Floats:
        """The cells at positions, with their fractions."""
        return self.from_points(self.project(positions))

    def whole(self, cells: Floats) -> Ints:
        """The cells that fractions lie in. An edge goes with the greater x or y, as in ROS."""
        sign = np.array([-1 if self.metric else 1, 1, 1][: cells.shape[-1]])
        return np.asarray(sign * np.floor(sign * cells + 0.5 + 1e-9), np.int64)

    def project(self, positions: ArrayLike, inverse: bool = False) -> Floats:
        """Positions as points, or the other way. What is nowhere on the Earth lands far off."""
        result = np.array(positions, np.float64)
        if self.centre is not None:
            x, y = _equal_area(*self.centre)(result[..., 0], result[..., 1], inverse=inverse)
            result[..., 0], result[..., 1] = np.clip((x, y), -_FAR_OFF, _FAR_OFF)
        return result

    def to_json(self) -> dict[str, Any]:
        """The frame as JSON values."""
        return {key: list(v) if isinstance(v, tuple) else v for key, v in asdict(self).items()}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Frame":
        """The frame that gave these values."""
        fields: Any = {key: tuple(v) if isinstance(v, list) else v for key, v in values.items()}
        return cls(**fields)

    def _placement(self, axes: int) -> tuple[Floats, Floats]:
        """The step that each axis of the cells makes, and the point from which they start."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        down = (sin, -cos, 0) if self.metric else (0, 1, 0)
        turn = np.array([down, (cos, sin, 0), (0, 0, 1)])[:axes, :axes]
        start = np.array([*self.origin, 0 if self.metric else -0.5][:axes])
        return turn * self.spacing(axes)[:, None], start


@cache
def _equal_area(longitude: float, latitude: float) -> Any:
    import pyproj

    return pyproj.Proj(proj="laea", lon_0=longitude, lat_0=latitude, R=EARTH_RADIUS)


@dataclass(frozen=True, eq=False)
class Map:
    """Free and blocked cells in a frame."""

    free: Bools  # [row, column] or [row, column, layer]
    frame: Frame = Frame()
    source: str = "map"  # what messages call it
    outline: Any = None  # the exact free area as a Shapely shape of points, if it came as one
    box: tuple[float, float] | None = None  # that shape's height and width, before any zone
    bottom: Floats | None = None  # [row, column]: the water's depth, before it is cut into layers
    resampled_from: "Map | None" = None
    unexplored: Bools | None = None  # the cells that the file has as free, but no one has seen

    @property
    def cell(self) -> float:
        """The side of a cell: in metres, or 1 on a map with no units."""
        return self.frame.cell

    @property
    def spacing(self) -> Floats:
        """The length of a step along each axis."""
        return self.frame.spacing(self.free.ndim)

    @property
    def headings(self) -> tuple[str, ...]:
        """The names of a position's numbers."""
        return self.frame.headings(self.free.ndim)

    @property
    def floor(self) -> Bools:
        """The map from above: whether each `[row, column]` is free in any layer."""
        return np.asarray(self.free.any(axis=tuple(range(2, self.free.ndim))))

    @property
    def original(self) -> "Map":
        """The map at its file's own resolution."""
        return self.resampled_from or self

    @property
    def sides(self) -> Floats:
        """The height and width of the box that the file covers."""
        original = self.original
        return np.array(original.box or np.multiply(original.free.shape[:2], original.cell), float)

    @property
    def bounds(self) -> list[float]:
        """The least x and y, then the greatest, as positions."""
        corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * self.sides / self.cell - 0.5
        positions = self.frame.to_positions(corners).round(8)
        return [*positions.min(axis=0).tolist(), *positions.max(axis=0).tolist()]

    @property
    def extent(self) -> str:
        """Its bounds, as the end of a message."""
        west, south, east, north = self.bounds
        x, y, *third = self.headings
        level = f"spans {x} {west:.8g} to {east:.8g} and {y} {south:.8g} to {north:.8g}"
        if not third:
            return level
        first, last = self.frame.to_points([[0, 0, -0.5], [0, 0, self.free.shape[2] - 0.5]])[:, 2]
        return f"{level}, at {third[0]} {first:g} to {last:g}"

    def holds(self, cells: Ints) -> Bools:
        """Whether each cell is on the map."""
        return np.asarray(((cells >= 0) & (cells < self.free.shape)).all(axis=-1))

    def is_free(self, cells: Ints) -> Bools:
        """Whether each cell is on the map, and free."""
        inside = self.holds(cells)
        return np.asarray(inside & self.free[tuple(np.moveaxis(cells * inside[..., None], -1, 0))])

    def describe(self) -> dict[str, Any]:
        """Its size, how it hangs together and where it lies, in JSON values."""
        facts = describe_map(self.free)
        area = round(int(self.floor.sum()) * self.cell**2, 8)
        facts |= {"units": self.frame.units, "cell": self.cell, "area": area}
        if self.unexplored is not None and self.unexplored.any():
            facts["unexplored"] = int(self.unexplored.sum())
        if self.outline is not None:
            parts = getattr(self.outline, "geoms", [self.outline])
            facts |= {"components": len(parts), "area": self.outline.area}
        if self.free.ndim == 3:
            facts |= {
                "layer": self.frame.layer,
                "volume": facts["free"] * self.cell**2 * self.frame.layer,
            }
        return facts | {"bounds": self.bounds, "frame": self.frame.to_json()}


def require_room(shape: tuple[int, ...], source: object) -> None:
    """Refuse a map of this shape, before any of it is made, unless it fits."""
    what = f"{source}: a map of {' × '.join(f'{side:,}' for side in shape)} cells"
    if math.prod(shape) > MAX_MAP_CELLS:
        raise InputError(f"{what} is past the limit of {MAX_MAP_CELLS:,} cells")
    require_memory(40 * math.prod(shape), what, "use a coarser map")
