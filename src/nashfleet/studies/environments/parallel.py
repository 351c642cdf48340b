"""The environment: outside policies take some robots, and the scenario's learner the rest.

An episode is one run of the scenario, with the very instance, intruders and lost messages that the
run has in simulation. So a policy's metrics can be set beside a learner's, run by run.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from pettingzoo import ParallelEnv

from nashfleet.core.errors import InputError, quote
from nashfleet.core.limits import MAX_ROUNDS
from nashfleet.core.protocol import IDLE
from nashfleet.engine.robot import Robot
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.world import World
from nashfleet.links.messages import Message
from nashfleet.studies.environments.seats import Seats, real_box

ByAgent = dict[str, Any]


class TeamEnv(ParallelEnv[str, Any, Any], EzPickle):  # type: ignore[misc]
    """Agents are named as their robots are. `world` is the episode in play."""

    render_mode = None

    def __init__(self, scenario: Scenario, seats: Seats, agents: Sequence[str]) -> None:
        EzPickle.__init__(self, scenario, seats, agents)
        self.scenario, self._seats = scenario, seats
        self.metadata = {"name": f"nashfleet_{scenario.game.kind}_v0", "render_modes": []}
        self.possible_agents = list(agents)
        self.agents: list[str] = []
        self.max_cycles = scenario.rounds
        rows = {name: row for row, name in enumerate(scenario.game.robot_names)}
        self._team_size, self._rows = len(rows), {agent: rows[agent] for agent in agents}
        self._seed, self._next_run = scenario.seed, 0
        self.world = World(scenario.game, link=scenario.link, seed=self._seed)
        self.action_spaces = {
            agent: spaces.Discrete(seats.choices(row)) for agent, row in self._rows.items()
        }
        # Each bound of a space is a whole array, so those of the view are made once for all.
        shared = {name: real_box(*array.shape) for name, array in seats.view(self.world).items()}
        self.observation_spaces = {
            agent: self._space(row, shared) for agent, row in self._rows.items()
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """Start the next run, or run 0 of a new `seed`. The option `run` picks another."""
        seed, run = (self._seed, self._next_run) if seed is None else (seed, 0)
        run = (options or {}).get("run", run)
        game, learner, link = self.scenario.game, self.scenario.learner, self.scenario.link
        self.world = World(game, link=link, seed=seed, run=run)
        self._seed, self._next_run = seed, run + 1
        self._learners = [
            Robot(game, learner, row, link=link, seed=seed, run=run)
            for row in sorted(set(range(self._team_size)).difference(self._rows.values()))
        ]
        self.agents = list(self.possible_agents)
        self._heard = {agent: np.full(self._team_size, IDLE, np.int64) for agent in self.agents}
        self._sent = {agent: np.zeros(self._team_size, np.int64) for agent in self.agents}
        return self._observations(), {agent: {"run": run} for agent in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ...]:
        """Play a round. In the last, each agent's info has the run's `metrics`."""
        agents, world = self.agents, self.world
        if not agents:
            raise InputError("no episode is in play; call reset()")
        messages = [self._message(agent, actions.get(agent)) for agent in agents]
        world.step(sorted(messages + [robot.step_in(world) for robot in self._learners]))
        rewards = self._seats.rewards(world, list(self._rows.values()))
        out_of_time = not world.over and world.round >= self.max_cycles
        observations, info = self._observations(), {}
        if world.over or out_of_time:
            metrics = {k: None if math.isnan(v) else v for k, v in world.metrics().items()}
            self.agents, info = [], {"metrics": metrics}
        return (
            observations,
            dict(zip(agents, rewards, strict=True)),
            dict.fromkeys(agents, world.over),
            dict.fromkeys(agents, out_of_time),
            {agent: dict(info) for agent in agents},
        )

    def _message(self, agent: str, choice: Any) -> Message:
        row, given = self._rows[agent], np.asarray(choice)
        count = self._seats.choices(row)
        if not (given.shape == () and given.dtype.kind in "iu" and 0 <= given < count):
            raise InputError(
                f"{agent}: expected an action from 0 to {count - 1}, found {quote(choice)}"
            )
        return Message(row, self.world.round + 1, self._seats.action(self.world, row, int(given)))

    def _space(self, row: int, shared: Mapping[str, spaces.Box]) -> spaces.Dict:
        fields: dict[str, spaces.Space[Any]] = {
            **shared,
            **self._seats.fields(row),
            "robot": spaces.Box(0, self._team_size, (1,), np.int64),
            "heard_in": spaces.Box(0, MAX_ROUNDS, (self._team_size,), np.int64),
        }
        mask = spaces.MultiBinary(self._seats.choices(row))
        return spaces.Dict({"observation": spaces.Dict(fields), "action_mask": mask})

    def _observations(self) -> ByAgent:
        world, observations = self.world, {}
        shared = self._seats.view(world)
        for agent, row in self._rows.items():
            heard, sent = self._heard[agent], self._sent[agent]
            for message in world.inbox(row):
                heard[message.sender], sent[message.sender] = message.action, message.round
            heard[row], sent[row] = world.joint_action[row], world.round
            known = shared | self._seats.observe(world, row, heard)
            observations[agent] = {
                "observation": known | {"robot": np.array([row]), "heard_in": sent.copy()},
                "action_mask": self._seats.mask(world, row),
            }
        return observations
