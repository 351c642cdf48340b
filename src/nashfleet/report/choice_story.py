"""The story of an assignment or a game of tables: who chose what, and how well that went."""

import numpy as np

from nashfleet.core.arrays import Actions, Ints
from nashfleet.core.protocol import IDLE
from nashfleet.engine.result import Result
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.tables.game import Tabular
from nashfleet.report.minds import read_minds
from nashfleet.report.retracing import evenly, presence, retrace
from nashfleet.report.story import Story

_MOST_FRAMES = 200
_MOST_SCORING = 300_000_000  # pairs of a robot and an action, in all the points of all curves


def tell(result: Result, game: Assignment | Tabular, runs: int, robot: int | str | None) -> Story:
    """From the first `runs` of a recorded result. `taken[frame, robot]` is one of `options`."""
    assert result.history is not None
    scenario, history = result.scenario, result.history
    last = scenario.rounds
    # Frequencies change ever more slowly, unless a new stage starts them afresh.
    slows = isinstance(game, Tabular) and len(game.form.stages) == 1 and last > _MOST_FRAMES
    rounds = evenly(last, _MOST_FRAMES)
    if slows:
        rounds = np.unique(np.geomspace(1, last, _MOST_FRAMES).round().astype(np.int64))
    scoring = len(rounds) * history.shape[2] * game.action_count
    traced = history[: min(runs, max(1, _MOST_SCORING // scoring))]
    curves = retrace(scenario, game.arena(), traced, rounds, game.detail_size)
    kept = ("value", "equilibrium", "exploitability")
    story: Story = {name: curves[name] for name in kept if name in curves}
    story |= {"points": rounds, "rounds": rounds, "slows": slows}
    if isinstance(game, Assignment):
        story |= {"options": list(game.task_names), "taken": history[0, rounds]}
        story |= presence(scenario, rounds)
    else:
        story |= _plays(game, history[0], result._scenes[0], rounds)
    return story | read_minds(result, game, story, robot)


def _plays(game: Tabular, actions: Actions, scenes: Actions, rounds: Ints) -> Story:
    """Players' actions of the same name are one option. `situations` name the stage and types."""
    form, options = game.form, dict[str, int]()
    for stage in form.stages:
        for name in (name for names in stage.actions for name in names):
            options.setdefault(name, len(options))
    taken, situations = np.full((len(rounds), len(form.players)), IDLE, np.int32), []
    for frame, round in enumerate(rounds):
        case, stage = form.cases[scenes[round, 0]], form.stages[scenes[round, 1]]
        taken[frame] = [
            options[own[n]] for own, n in zip(stage.actions, actions[round], strict=True)
        ]
        each = zip(form.players, form.types, case, strict=True)
        types = [f"{player} is {own[n]}" for player, own, n in each if len(own) > 1]
        situations.append("; ".join([f"stage: {stage.name}"] * bool(stage.name) + types))
    return {"options": list(options), "taken": taken, "situations": situations}
