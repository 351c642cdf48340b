"""What a robot's own ROS topics have last said. There is no ROS here, only values."""

import math

import numpy as np

from nashfleet.core.arrays import Floats, Ints
from nashfleet.fleet.lookout import Lookout
from nashfleet.fleet.ros import messages as ros
from nashfleet.games.patrol.game import Patrol


class Senses:
    """Each attribute is replaced whole, so one thread may write while another reads."""

    def __init__(self, memory: float) -> None:
        self.point: Floats | None = None
        self._memory = memory
        self._detected: tuple[Floats, float] = np.zeros((0, 3)), -math.inf

    def locate(self, point: tuple[float, float, float]) -> None:
        """Take in where the robot is."""
        if np.isfinite(point).all():
            self.point = np.array(point)

    def detect(self, points: list[tuple[float, float, float]], now: float) -> None:
        """Take in all the intruders that the robot detects now."""
        found = np.array(points).reshape(-1, 3)
        self._detected = found[np.isfinite(found).all(axis=1)], now

    def intruders(self, now: float) -> Floats:
        """Those last detected, unless the detector has been silent for too long."""
        points, then = self._detected
        return points if now - then <= self._memory else points[:0]


def nearest_free(game: Patrol, point: Floats) -> Ints:
    """The free cell at a point. By a wall, a coarse map may have none, so it is the nearest."""
    free = np.argwhere(game.free)
    away = (free - ros.from_ros(game.terrain, point)) * game.terrain.spacing
    return np.asarray(free[np.square(away).sum(axis=1).argmin()])


def read_surroundings(
    game: Patrol, lookout: Lookout, goal: int, point: Floats, intruders: Floats
) -> int:
    """What a `Body` does, for a robot at a point that detects these intruders."""
    map = game.terrain
    state = game.encode(nearest_free(game, point), goal)
    cells = map.frame.whole(ros.from_ros(map, intruders).clip(-1, max(map.free.shape)))
    lookout.detect(state, cells[map.holds(cells)])
    return state
