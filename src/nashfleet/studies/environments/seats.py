"""What an outside policy sees, can do and earns in each kind of game.

An observation holds only what a learner in the same seat could know: the view that all share, what
the robot senses, and the messages that reached it.
"""

from typing import Any, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Floats
from nashfleet.core.cache import compiled
from nashfleet.core.protocol import IDLE, Arena, Learner, Policy
from nashfleet.engine.world import World
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.patrol.game import Patrol
from nashfleet.world.footprint import offsets_within
from nashfleet.world.grid import move_count

Arrays = dict[str, NDArray[Any]]


class Seats(Protocol):
    """A policy makes a `choice`, from 0 up; the game takes an `action`."""

    def choices(self, robot: int) -> int:
        """How many there are."""

    def mask(self, world: World, robot: int) -> NDArray[np.int8]:
        """1 for each choice that makes sense now."""

    def action(self, world: World, robot: int, choice: int) -> int:
        """The game's action for a choice."""

    def view(self, world: World) -> Arrays:
        """Copies of what every robot is told. All agents get the same ones."""

    def fields(self, robot: int) -> dict[str, spaces.Box]:
        """The space of each array that `observe` gives."""

    def observe(self, world: World, robot: int, heard: NDArray[Any]) -> Arrays:
        """What else a robot knows, given the last action that it heard of each, or `IDLE`."""

    def rewards(self, world: World, robots: list[int]) -> list[float]:
        """What these robots earn by the round just played. It is asked once a round."""


class AssignmentSeats:
    """A choice is a task, or one past the last for none. All share the team's reward."""

    def __init__(self, game: Assignment) -> None:
        self._robots, self._tasks = len(game.robot_names), game.action_count
        self._reward, self._scores = 0.0, np.zeros(len(game.metrics) + game.detail_size)
        self._place = game.metrics.index("reward")

    def choices(self, robot: int) -> int:
        return self._tasks + 1

    def mask(self, world: World, robot: int) -> NDArray[np.int8]:
        now = world.arena.reveal(world.instance)
        useful = (now.success[robot] > 0) & (now.values > 0) & now.working[robot]
        return np.append(useful, True).astype(np.int8)

    def action(self, world: World, robot: int, choice: int) -> int:
        return IDLE if choice == self._tasks else choice

    def view(self, world: World) -> Arrays:
        told = world.arena.reveal(world.instance)._asdict()
        return {name: array.astype(np.float32) for name, array in told.items()}

    def fields(self, robot: int) -> dict[str, spaces.Box]:
        return {"tasks": _whole(0, self._tasks, self._robots)}

    def observe(self, world: World, robot: int, heard: NDArray[Any]) -> Arrays:
        return {"tasks": np.where(heard == IDLE, self._tasks, heard)}

    def rewards(self, world: World, robots: list[int]) -> list[float]:
        """The change in the metric, so that an episode's rewards add up to its last value."""
        before = self._reward if world.round > 1 else 0.0
        given = world.arena, world.instance, world.round, world.joint_action, self._scores
        compiled(_score, *given)(*given)  # `World.metrics` would take most of a step's time
        self._reward = float(np.nan_to_num(self._scores[self._place]))
        return [self._reward - before] * len(robots)


class PatrolSeats:
    """A choice is `setting × moves + move`. Each robot earns its own pay-off."""

    def __init__(self, game: Patrol) -> None:
        self._game, self._site, self._shape = game, game.site, game.free.shape
        self._moves = move_count(self._shape)
        farthest = max(footprint.radius or 0 for footprint in game.footprints)
        self._reach = np.maximum(offsets_within(farthest, game.terrain).max(axis=0), 1)
        self._window = tuple((2 * self._reach + 1).tolist())
        self._padded = np.pad(game.free, [(n, n) for n in self._reach]).astype(np.float32)
        self._reader = _Reader()

    def choices(self, robot: int) -> int:
        return int(self._site.settings[robot]) * self._moves

    def mask(self, world: World, robot: int) -> NDArray[np.int8]:
        moves = self._site.grid.moves(self._site.split(int(world.joint_action[robot]))[0])
        return np.asarray(moves >> np.arange(self.choices(robot)) % self._moves & 1, np.int8)

    def action(self, world: World, robot: int, choice: int) -> int:
        """A move that is blocked leaves the robot where it is."""
        grid, (setting, move) = self._site.grid, divmod(choice, self._moves)
        cell = self._site.split(int(world.joint_action[robot]))[0]
        goal = grid.after(cell, move) if grid.moves(cell) >> move & 1 else cell
        return self._site.state(goal, setting)

    def view(self, world: World) -> Arrays:
        return {}

    def fields(self, robot: int) -> dict[str, spaces.Box]:
        robots = len(self._game.robot_names)
        return {
            "cells": _whole(-1, max(self._shape), robots, len(self._shape)),
            "setting": _whole(0, int(self._site.settings[robot]), 1),
            "payoff": real_box(1),
            **{name: real_box(*self._window) for name in ("free", "interest", "watchers")},
        }

    def observe(self, world: World, robot: int, heard: NDArray[Any]) -> Arrays:
        cells = np.where(heard[:, None] == IDLE, -1, self._game.decode(np.maximum(heard, 0)))
        here, sensed = cells[robot], world.sensed(robot, self._reader)
        used = slice(sensed.used[0])
        seen = np.transpose(np.unravel_index(sensed.cells[used], self._shape)) - here + self._reach
        interest, watchers = (np.zeros(self._window, np.float32) for _ in range(2))
        interest[*seen.T], watchers[*seen.T] = sensed.interest[used], sensed.watchers[used]
        return {
            "cells": cells.astype(np.int64),
            "setting": np.array([self._site.split(int(heard[robot]))[1]], np.int64),
            "payoff": np.array([world.payoff(robot)], np.float32),
            "free": self._padded[*map(slice, here, here + self._window)].copy(),
            "interest": interest,
            "watchers": watchers,
        }

    def rewards(self, world: World, robots: list[int]) -> list[float]:
        return [world.payoff(robot) for robot in robots]


class _Reader(Learner):
    """Stands for an outside policy when the world asks what its robot senses."""

    name: str = "outside"

    def policy(self, game: Any) -> Policy:
        raise NotImplementedError

    def sensed(self, game: Any) -> Any:
        return game.readings_layout()


def _score(arena: Arena, instance: Any, round: int, actions: Actions, out: Floats) -> None:
    arena.score(instance, round, actions, out)


def real_box(*shape: int) -> spaces.Box:
    """The space of any array of this shape."""
    return spaces.Box(-np.inf, np.inf, shape, np.float32)


def _whole(least: int, most: int, *shape: int) -> spaces.Box:
    return spaces.Box(least, most, shape, np.int64)
