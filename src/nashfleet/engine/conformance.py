"""A check that a learner will do on robots what it does in the simulator."""

import numpy as np

from nashfleet.core.errors import ProtocolError
from nashfleet.core.protocol import Game, Learner
from nashfleet.engine.robot import Robot
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.simulate import simulate
from nashfleet.engine.world import World
from nashfleet.links.link import Link

_RUNS = 3


def check_learner(
    learner: Learner, game: Game, *, link: Link | None = None, rounds: int = 12, seed: int = 0
) -> None:
    """Raise `ProtocolError` unless separate `Robot`s repeat the simulation, action for action.

    They do not if a learner keeps state outside its arrays, leaves some from the last run, draws
    its own random numbers, reads a message that did not arrive, or wrongly claims to hear alike.
    Without a `link`, this tries a perfect one and a bad one.
    """
    links = [link] if link else [Link(), Link(loss=0.3, error=0.1, delay=1)]
    for tried in links:
        played = Scenario(
            game=game, learner=learner, link=tried, rounds=rounds, runs=_RUNS, seed=seed
        )
        history = simulate(played, threads=1, record=True).history
        assert history is not None
        for run in range(_RUNS):
            world = World(played.game, link=tried, seed=seed, run=run)
            robots = [
                Robot(played.game, learner, index, link=tried, seed=seed, run=run)
                for index in range(len(game.robot_names))
            ]
            while (round := world.round + 1) <= rounds and not world.over:
                world.step([robot.step_in(world) for robot in robots])
                for robot in np.flatnonzero(world.joint_action != history[run, round]):
                    raise ProtocolError(
                        f"{learner.name}: in round {round} of run {run} with {tried!r}, robot "
                        f"{robot} chose {world.joint_action[robot]} on its own and "
                        f"{history[run, round, robot]} in the simulator"
                    )
