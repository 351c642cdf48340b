"""Simulated vehicles, for trying the ROS node with no hardware. There is no ROS here."""

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.engine.world import World
from nashfleet.fleet.ros import messages as ros
from nashfleet.fleet.ros.senses import nearest_free
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.patrol.game import Patrol

_SIGMAS_DETECTED = 3  # further off, an intruder's bell is below a ninetieth of its top
_ROUNDS_TO_REACH = 40


class Patroller:
    """The scenario's own vehicle model and intruders, on its map."""

    def __init__(self, game: Patrol, index: int, seed: int, sight: float) -> None:
        self._game, self._index, self._world = game, index, World(game, seed=seed)
        self._sight = sight or _SIGMAS_DETECTED * (game.interest.sigma or 0)
        self._goals = self._world.joint_action.copy()
        self._look()

    def step(self, goal: Floats | None) -> None:
        """Go towards a point for one round."""
        if goal is not None:
            self._goals[self._index] = self._game.encode(nearest_free(self._game, goal))
        self._world.carry_out(self._goals, [None] * len(self._goals), self._world.round + 1)
        self._look()

    def _look(self) -> None:
        game, scene = self._game, np.zeros(self._game.scene_size, np.int32)
        self._world.arena.scene(scene)
        seen = game.recording(self._world.joint_action[None, None], scene[None, None])
        place, peaks = seen.get("places", seen["cells"])[0, 0, self._index], seen["peaks"][0, 0]
        self.point = ros.to_ros(game.terrain.frame, place)
        intruders = ros.to_ros(game.terrain.frame, peaks[peaks[:, 0] >= 0])
        self.detections = intruders[np.linalg.norm(intruders - self.point, axis=1) <= self._sight]


class Courier:
    """An assignment has no vehicle model, so this goes in a straight line."""

    def __init__(self, game: Assignment, index: int, seed: int) -> None:
        self.point = ros.in_space(game.instances(seed, range(1)).positions[0, index])
        self.detections = np.zeros((0, 3))
        self._speed = (game.reach or 1.0) / _ROUNDS_TO_REACH

    def step(self, goal: Floats | None) -> None:
        """Go towards a point for one round."""
        if goal is not None and (distance := float(np.linalg.norm(goal - self.point))):
            self.point = self.point + (goal - self.point) * min(self._speed / distance, 1)
