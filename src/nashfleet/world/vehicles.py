"""Vehicles, as users state them. Speeds are lengths per round."""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from nashfleet.core.errors import SettingError
from nashfleet.core.parts import Number, Part, Positive
from nashfleet.world.frame import Map
from nashfleet.world.motion import UNIT
from nashfleet.world.steering import Circling, Helm, Pivoting

SPEEDS = 0.01, 64
"""The least and the most, in cells a round, that anything may move under its own power."""

_NEAR = 5  # cells: the length of the three moves to a tour's start, with some to spare
_LEAST_HEADINGS = 32
_MOST_SIDES = 1000


def in_cells(speed: float, cell: float, key: str) -> float:
    """A speed in cells a round, if it suits cells of this size."""
    least, most = (limit * cell for limit in SPEEDS)
    if not least * (1 - 1e-9) <= speed <= most:
        problem = f"expected {least:g} to {most:g} a round ({SPEEDS[0]} to {SPEEDS[1]} cells)"
        raise SettingError((key,), f"{problem}, found {speed:g}")
    return speed / cell


class Vehicle(Part):
    """What carries a robot's sensor."""

    kind: str

    def on(self, map: Map) -> Self:
        """This vehicle, with what was left out filled in to suit a map."""
        usual = {key: size for key, size in self._usual(map).items() if getattr(self, key) is None}
        return self.model_copy(update=usual)

    def helm(self, map: Map) -> Helm | None:
        """The kernel, or None if it is at its goal at once."""
        return None

    def patience(self, map: Map) -> int:
        """About how many rounds it may need to reach a goal that is a few cells off."""
        return 0

    def _usual(self, map: Map) -> dict[str, Any]:
        return {}


class Ideal(Vehicle):
    """Is in the cell that the learner names at once."""

    kind: Literal["ideal"] = "ideal"


class _Powered(Vehicle):
    speed: Positive | None = None
    """How far it goes in a round. Left out: one cell."""

    def _usual(self, map: Map) -> dict[str, Any]:
        if map.free.ndim == 3 and not isinstance(self, Underwater):
            problem = f"{self.kind!r} keeps to one level; on a 3D map, expected 'underwater'"
            raise SettingError(("kind",), problem)
        return {"speed": map.cell}

    def _speed(self, map: Map) -> float:
        return in_cells(self.speed or 0, map.cell, "speed")


class Unicycle(_Powered):
    """Goes only forwards, and can stop and turn on the spot."""

    kind: Literal["unicycle"] = "unicycle"

    turn: Annotated[Number, Field(ge=0.1, le=180)] = 90.0
    """How many degrees it can turn in a round."""

    def helm(self, map: Map) -> Pivoting:
        return Pivoting(self._speed(map) * UNIT, math.radians(self.turn), 0, (0, 0, 0))

    def patience(self, map: Map) -> int:
        return math.ceil(360 / self.turn + _NEAR / self._speed(map))


class Underwater(Unicycle):
    """A unicycle that also dives, and drifts with a current that it steers against."""

    kind: Literal["underwater"] = "underwater"  # type: ignore[assignment]

    depth_rate: Positive | None = None
    """How far it can rise or dive in a round. Left out: half a layer."""

    current: Annotated[list[Number], Field(min_length=2, max_length=3)] = Field([0.0, 0.0])
    """How far the water moves in a round: `[x, y]`, or with a third number along the layers."""

    def _usual(self, map: Map) -> dict[str, Any]:
        return super()._usual(map) | {"depth_rate": map.frame.layer / 2}

    def helm(self, map: Map) -> Pivoting:
        ends = map.frame.from_points(np.array([[0, 0, 0], [*self.current, 0][:3]]))
        drift = ends[1] - ends[0]
        if np.abs(drift).max() > SPEEDS[1] or (drift[2] and map.free.ndim == 2):
            problem = f"expected at most {SPEEDS[1]} cells a round, along the map's axes"
            raise SettingError(("current",), f"{problem}, found {self.current}")
        down, right, deeper = (int(part * UNIT) for part in drift)
        depth_rate = int(self._depth_rate(map) * UNIT)
        return super().helm(map)._replace(depth_rate=depth_rate, current=(down, right, deeper))

    def patience(self, map: Map) -> int:
        upstream = 2 if any(self.current) else 1
        return upstream * max(super().patience(map), math.ceil(_NEAR / self._depth_rate(map)))

    def _depth_rate(self, map: Map) -> float:
        return in_cells(self.depth_rate or 0, map.frame.layer, "depth_rate")


class Dubins(_Powered):
    """Cannot stop or slow down, and has a turning radius."""

    kind: Literal["dubins"] = "dubins"

    turning_radius: Positive | None = None
    """The radius of its tightest circle. Left out: one cell."""

    def _usual(self, map: Map) -> dict[str, Any]:
        return super()._usual(map) | {"turning_radius": map.cell}

    def helm(self, map: Map) -> Circling:
        sides, speed = self._sides(map), self._speed(map)
        turn = math.ceil(_LEAST_HEADINGS / sides)
        angles = np.linspace(0, math.pi, sides * turn // 2, endpoint=False)
        half = speed * UNIT * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        steps = np.vstack([half, -half]).astype(np.int64)
        return Circling(steps, turn, speed * UNIT / (2 * math.sin(math.pi / sides)))

    def patience(self, map: Map) -> int:
        return math.ceil(1.5 * self._sides(map) + _NEAR / self._speed(map))

    def _sides(self, map: Map) -> int:
        """The steps in its tightest circle: the least even number that makes it wide enough."""
        sine = self._speed(map) * map.cell / (2 * (self.turning_radius or 0))
        if sine < math.sin(math.pi / _MOST_SIDES):
            problem = f"expected a circle of at most {_MOST_SIDES:,} rounds at this `speed`"
            raise SettingError(("turning_radius",), f"{problem}, found {self.turning_radius:g}")
        return max(2 * math.ceil(math.pi / math.asin(min(sine, 1)) / 2 - 1e-9), 4)
