"""Sensors, as users state them.

A camera's zoom z of Z has the range and the angle

    radius / √2^(Z − 1 − z)         angle / 2^z

so farther is narrower, and every zoom covers about the same area.
"""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, StrictBool

from nashfleet.core.arrays import Bools, Floats, Ints
from nashfleet.core.errors import SettingError
from nashfleet.core.limits import MAX_FOOTPRINT_RADIUS, require_memory
from nashfleet.core.parts import Number, Part, Whole
from nashfleet.world.frame import Map
from nashfleet.world.sight import Sight, make_sight

_SLACK = 1 + 1e-9  # a cell's centre on the very edge is in view
_MOST_LENSES = 10_000


class Footprint(Part):
    """What a robot sees."""

    usual_radius: ClassVar[int]

    shape: str

    radius: Annotated[Number, Field(ge=0)] | None = None
    """How far it sees. Left out: 2 cells, or 6 for a camera."""

    line_of_sight: StrictBool = True
    """Whether obstacles block the view."""

    @property
    def first_setting(self) -> int:
        """The setting with which it starts."""
        return 0

    def on(self, map: Map) -> Self:
        """This footprint with its radius filled in, if it suits the map's cells."""
        radius = self.usual_radius * map.cell if self.radius is None else self.radius
        found = f"found {radius:g} on {map.source}"
        if map.frame.metric:
            found += f", whose cells are {map.cell:g} m wide"
        if 2 * radius * _SLACK < map.cell:
            remedy = "; use a smaller `cell`" if map.frame.metric else ""
            problem = f"the footprint is smaller than a cell: expected {map.cell / 2:g} or more"
            raise SettingError(("radius",), f"{problem}, {found}{remedy}")
        if _reach(radius, map).max() > MAX_FOOTPRINT_RADIUS:
            problem = f"expected at most {MAX_FOOTPRINT_RADIUS} cells, {found}; use a coarser map"
            raise SettingError(("radius",), problem)
        return self.model_copy(update={"radius": radius})

    def lenses(self, offsets: Floats) -> Bools:
        """Which of `offsets[offset, axis]`, in lengths, it holds in each setting."""
        return _within(offsets, self.radius)[None]

    def aims(self) -> Floats:
        """The heading and zoom of each setting, or NaN where it has none."""
        return np.full((1, 2), np.nan)


class Disc(Footprint):
    """A sensor that sees equally far in all directions: in 3D, a ball."""

    usual_radius: ClassVar[int] = 2

    shape: Literal["disc", "ball"] = "disc"


class Camera(Footprint):
    """A sensor that sees a sector, in 3D a level cone. Its heading and zoom are the learner's."""

    usual_radius: ClassVar[int] = 6

    shape: Literal["camera"] = "camera"

    angle: Annotated[Number, Field(gt=0, le=360)] = 120.0
    """The width of its view in degrees, at zoom 0. Each further zoom halves it."""

    zooms: Annotated[Whole, Field(ge=1, le=8)] = 3
    """How many zooms it has. The last sees as far as `radius`."""

    headings: Annotated[Whole, Field(ge=1, le=72)] = 8
    """How many ways it can point, evenly spaced."""

    heading: Annotated[Number, Field(ge=-360, le=360)] = 0.0
    """Where it points at the start, in degrees clockwise from the top of the map."""

    zoom: Annotated[Whole, Field(ge=0)] = 0
    """Its zoom at the start."""

    def model_post_init(self, context: Any) -> None:
        if self.zoom >= self.zooms:
            raise SettingError(("zoom",), f"expected 0 to {self.zooms - 1}, found {self.zoom}")

    @property
    def first_setting(self) -> int:
        return int(self.heading // (360 / self.headings)) % self.headings * self.zooms + self.zoom

    def aims(self) -> Floats:
        apart = 360 / self.headings
        turns, zooms = np.divmod(np.arange(self.headings * self.zooms), self.zooms)
        return np.column_stack([self.heading % apart + turns * apart, zooms])

    def lenses(self, offsets: Floats) -> Bools:
        headings, zooms = self.aims().T[:, :, None]
        bearings = np.radians(headings)
        ahead = offsets[:, 1] * np.sin(bearings) - offsets[:, 0] * np.cos(bearings)
        edge = np.cos(np.radians(self.angle) / 2 ** (zooms + 1)) - 1e-9
        near = _within(offsets, self.radius / np.sqrt(2) ** (self.zooms - 1 - zooms))
        return np.asarray(near & (ahead >= edge * np.linalg.norm(offsets, axis=1)))


def offsets_within(radius: float, map: Map) -> Ints:
    """Every change of place, as `[offset, axis]`, that is no longer than `radius`."""
    reach = _reach(radius, map)
    require_memory(80 * int(np.prod(2 * reach + 1)), "this footprint", "use a coarser map")
    box = np.indices(tuple(2 * reach + 1)).reshape(len(reach), -1).T - reach
    return np.asarray(box[_within(box * map.spacing, radius)])


def sight_of(footprints: Sequence[Footprint], map: Map) -> tuple[Sight, Ints]:
    """The sight of a team, and each robot's first lens in it. Equal sensors share their lenses."""
    offsets = offsets_within(max(footprint.radius or 0 for footprint in footprints), map)
    lenses: list[Bools] = []
    firsts: dict[bytes, int] = {}
    first_of = {}
    for footprint in dict.fromkeys(footprints):
        own = footprint.lenses(offsets * map.spacing)
        first_of[footprint] = firsts.setdefault(own.tobytes(), len(lenses))
        if first_of[footprint] == len(lenses):
            lenses.extend(own)
        if len(lenses) > _MOST_LENSES:
            problem = f"the team's sensors have more than {_MOST_LENSES:,} different settings"
            raise SettingError(("footprint",), problem)
    sight = make_sight(map.free, offsets, np.array(lenses), footprints[0].line_of_sight)
    return sight, np.array([first_of[footprint] for footprint in footprints])


def _reach(radius: float, map: Map) -> Ints:
    """How many cells a radius spans along each axis."""
    cells = np.minimum(radius / map.spacing * _SLACK, np.subtract(map.free.shape, 1))
    return np.asarray(cells, np.int64)


def _within(offsets: Floats, radius: Any) -> Bools:
    return np.asarray(np.linalg.norm(offsets, axis=1) <= radius * _SLACK)
