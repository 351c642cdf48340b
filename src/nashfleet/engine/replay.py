"""One robot's beliefs over time, found by playing a run again with a real `Robot`."""

from typing import Any

import numpy as np

from nashfleet.core.arrays import size_of
from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.core.limits import require_memory
from nashfleet.engine.robot import Robot
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.simulate import simulate
from nashfleet.engine.world import World
from nashfleet.links.messages import Message

_MOST_FRAMES = 1000


def follower(scenario: Scenario, robot: int | str, run: int = 0) -> Robot:
    """The robot with that name or number, if it has beliefs to follow."""
    game, names = scenario.game, scenario.game.robot_names
    if robot not in names and not str(robot).isdecimal():
        raise InputError(f"there is no robot {quote(robot)}; {suggest(str(robot), names[:20])}")
    if not 0 <= run < scenario.runs:
        raise InputError(f"run: expected 0 to {scenario.runs - 1}, found {run}")
    index = names.index(robot) if robot in names else int(robot)
    own = Robot(game, scenario.learner, index, link=scenario.link, seed=scenario.seed, run=run)
    if not own.beliefs():
        raise InputError(f"{scenario.learner.name} keeps no beliefs")
    return own


def replay_beliefs(scenario: Scenario, robot: int | str, run: int) -> dict[str, Any]:
    """`Robot.beliefs`, each array with a first axis for the `rounds`: all, or 1,000 spread out."""
    game, learner, own = scenario.game, scenario.learner, follower(scenario, robot, run)
    same: dict[str, Any] = {"link": scenario.link, "seed": scenario.seed, "run": run}
    world, team = World(game, **same), range(len(game.robot_names))
    stride = -(-scenario.rounds // _MOST_FRAMES)
    size = 2 * size_of(tuple(own.beliefs().values())) * (scenario.rounds // stride)

    # Without notes the recorded actions are the whole of the others' messages.
    robots, history = {own.index: own}, None
    if learner.note_bytes(game):
        size += len(team) * size_of((own.memory, own.heard))
    require_memory(size, "these beliefs", "use fewer robots or rounds")
    if learner.note_bytes(game):
        robots = {n: robots.get(n) or Robot(game, learner, n, **same) for n in team}
    else:
        history = simulate(scenario.but(runs=run + 1), record=True).history

    def message(sender: int, round: int) -> Message:
        if history is None or sender in robots:
            return robots[sender].step_in(world)
        return Message(sender, round, int(history[run, round, sender]))

    frames = {}
    while (round := world.round + 1) <= scenario.rounds and not world.over:
        world.step([message(sender, round) for sender in team])
        if (round - 1) % stride == 0 or round == scenario.rounds or world.over:
            frames[round] = own.beliefs()
    return {"robot": own.name, "rounds": np.array(list(frames))} | {
        key: np.array([frame[key] for frame in frames.values()])
        if isinstance(last, np.ndarray)
        else last
        for key, last in frames[world.round].items()
    }
