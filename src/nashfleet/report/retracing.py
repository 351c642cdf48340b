"""Metrics along the way, found by putting recorded actions to the game's own arena again."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from nashfleet.core.arrays import Actions, Floats, Ints
from nashfleet.core.cache import compiled
from nashfleet.core.jit import row
from nashfleet.core.protocol import Arena
from nashfleet.engine.scenario import Scenario
from nashfleet.games.assignment.arena import Board


def retrace(
    scenario: Scenario, arena: Arena, history: Actions, rounds: Ints, details: int
) -> dict[str, Floats]:
    """Each metric as `[run, point]`, had the runs of `history` ended with each of `rounds`."""
    game = scenario.game
    scores = np.zeros((len(history), len(rounds), len(game.metrics) + details))
    for run, (actions, out) in enumerate(zip(history, scores, strict=True)):
        given = arena, instance_of(scenario, run), actions[0].copy(), actions.copy(), rounds, out
        compiled(_retrace, *given)(*given)
    return {name: scores[..., n] for n, name in enumerate(game.metrics)}


def appraise(scenario: Scenario, name: str, rounds: Ints, trials: Actions) -> Floats:
    """A metric of each joint action in `trials[point, trial]`, in a game with no memory of play."""
    game = scenario.game
    scores = np.zeros((*trials.shape[:2], len(game.metrics) + game.detail_size))
    given = game.arena(), instance_of(scenario, 0), trials[0, 0].copy(), trials, rounds, scores
    compiled(_appraise, *given)(*given)
    return scores[..., game.metrics.index(name)]


def views(scenario: Scenario, rounds: Ints) -> Iterator[Any]:
    """What robots were told in each of these rounds of the first run. Each overwrites the last."""
    arena, instance = scenario.game.arena(), instance_of(scenario, 0)
    actions = np.zeros(len(scenario.game.robot_names), np.int32)
    for round in rounds.tolist():
        compiled(_skip_to, arena, instance, actions, round)(arena, instance, actions, round)
        yield arena.reveal(instance)


def presence(scenario: Scenario, rounds: Ints) -> dict[str, Any]:
    """Of an assignment's first run: `worth` and `open` by `[frame, task]`, `working` by robot."""
    now, frames = cast(Board, scenario.game.arena()).now, []
    now.rewind(instance_of(scenario, 0).values)
    for round in rounds.tolist():
        now.wind(round)
        frames.append((now.values.copy(), now.open.copy(), now.working.copy()))
    columns = map(np.array, zip(*frames, strict=True))
    return dict(zip(("worth", "open", "working"), columns, strict=True))


def instance_of(scenario: Scenario, run: int) -> Any:
    """What was drawn for a run."""
    return row(scenario.game.instances(scenario.seed, range(run, run + 1)), 0)


def evenly(last: int, most: int) -> Ints:
    """At most so many rounds, equally far apart but for the `last`, which is among them."""
    stride = -(-last // most)
    return np.append(np.arange(stride, last, stride), last)


def _retrace(
    arena: Arena, instance: Any, start: Actions, history: Actions, rounds: Ints, out: Floats
) -> None:
    arena.begin(instance, start)
    round, over = 0, False
    for point in range(len(rounds)):
        while round < rounds[point] and not over:
            round += 1
            over = bool(arena.advance(instance, round, history[round]))
        arena.score(instance, round, history[round], out[point])


def _skip_to(arena: Arena, instance: Any, actions: Actions, round: int) -> None:
    arena.begin(instance, actions)
    arena.advance(instance, round - 1, actions)


def _appraise(
    arena: Arena, instance: Any, start: Actions, trials: Actions, rounds: Ints, out: Floats
) -> None:
    for point in range(len(rounds)):
        for trial in range(trials.shape[1]):
            arena.begin(instance, start)
            arena.advance(instance, rounds[point], trials[point, trial])
            arena.score(instance, rounds[point], trials[point, trial], out[point, trial])
