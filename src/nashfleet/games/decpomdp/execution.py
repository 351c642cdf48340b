"""Carrying a policy out: by one robot in the user's loop, or by the whole team in simulation."""

from collections.abc import Sequence

import numpy as np

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.core.random import Random
from nashfleet.formats.dpomdp_model import Model, Names
from nashfleet.formats.policies import Graph, JointPolicy


class Controller:
    """One robot's part of a joint policy. Robots and observations go by name or by index."""

    def __init__(self, policy: JointPolicy, robot: int | str) -> None:
        self.index = _place(robot, policy.robots, "robot")
        self.name = policy.robots[self.index]
        self.steps = 0
        """How many steps it has taken."""

        self._policy, self._node = policy, 0

    @property
    def finished(self) -> bool:
        """Whether it has reached the horizon."""
        return self.steps == self._policy.horizon

    @property
    def action(self) -> int | None:
        """The index of what to do now, or None once it has finished."""
        graph = self._policy.graphs[self.index]
        return None if self.finished else int(graph[self.steps].actions[self._node])

    @property
    def action_name(self) -> str | None:
        """The name of `action`."""
        return None if self.action is None else self._policy.actions[self.index][self.action]

    def step(self, observation: int | str) -> int | None:
        """Take in what was observed after the last action, and return the next `action`."""
        if self.finished:
            raise InputError(f"the policy ended after step {self.steps}; start a new Controller")
        seen = _place(observation, self._policy.observations[self.index], "observation")
        self._node = int(self._policy.graphs[self.index][self.steps].following[self._node, seen])
        self.steps += 1
        return self.action


def _place(given: object, names: Names, noun: str) -> int:
    if isinstance(given, str):
        if given not in names:
            raise InputError(f"there is no {noun} {quote(given)}; {suggest(given, names)}")
        return names.index(given)
    if not (isinstance(given, int | np.integer) and 0 <= given < len(names)):
        raise InputError(f"{noun}: expected a name or 0 to {len(names) - 1}, found {quote(given)}")
    return int(given)


def sample_returns(model: Model, graphs: Sequence[Graph], episodes: Ints, random: Random) -> Floats:
    """The return of each of these episodes, with states and observations drawn by chance."""
    streams = random.fork(episodes)
    state = _draw(model.start[None], streams.uniform(0))
    nodes = [np.zeros(len(episodes), np.int64) for _ in graphs]
    payments = np.broadcast_to(model.payments, (*model.moves.shape, model.sights.shape[-1]))
    returns = np.zeros(len(episodes))
    for step, layers in enumerate(zip(*graphs, strict=True)):
        actions = [layer.actions[node] for layer, node in zip(layers, nodes, strict=True)]
        joint = np.ravel_multi_index(actions, model.action_counts)
        end = _draw(model.moves[joint, state], streams.uniform(2 * step + 1))
        sight = _draw(model.sights[joint, end], streams.uniform(2 * step + 2))
        returns += model.discount**step * payments[joint, state, end, sight]
        each = zip(layers, nodes, np.unravel_index(sight, model.observation_counts), strict=True)
        state, nodes = end, [layer.following[node, seen] for layer, node, seen in each]
    return returns


def _draw(rows: Floats, uniforms: Floats) -> Ints:
    sums = rows.cumsum(axis=1)
    return np.asarray((sums <= uniforms[:, None] * sums[:, -1:]).sum(axis=1))
