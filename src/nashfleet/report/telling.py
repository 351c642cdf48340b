"""From a result to its story. This is the half of a run's report that needs the game."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nashfleet.core.errors import InputError
from nashfleet.engine.result import Result
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.simulate import simulate
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.patrol.game import Patrol
from nashfleet.games.tables.game import Tabular
from nashfleet.report import choice_story, patrol_story
from nashfleet.report.outputs import FILMS
from nashfleet.report.story import Story

_Replayed = Patrol | Assignment | Tabular

_MOST_RUNS = 200
_MOST_STEPS = 4_000_000  # of a robot, in all the runs that curves are made of


def needs_recording(scenario: Scenario, paths: Sequence[Path]) -> bool:
    """Whether to record all runs for these reports, rather than play the first few again.

    A film that cannot be made is refused here, before the work.
    """
    if not isinstance(scenario.game, _Replayed):
        for path in (path for path in paths if path.suffix.lower() in FILMS):
            raise InputError(f"{path}: a {scenario.game.kind} game has no replay to film")
        return False
    return bool(paths) and scenario.runs <= 2 * _runs_to_trace(scenario)


def tell(result: Result, robot: int | str | None = None) -> Story:
    """The story but for its `form`. It is sure to have the mind of any `robot` that is named."""
    game, runs = result.scenario.game, _runs_to_trace(result.scenario)
    if not isinstance(game, _Replayed):
        return {}
    if result.history is None:
        again = simulate(result.scenario.but(runs=runs), record=True)
        if not np.array_equal(again.actions, result.actions[:runs]):
            return {}  # real robots, whose network lost what no simulation would
        result = again
    if isinstance(game, Patrol):
        return patrol_story.tell(result, game, runs)
    return choice_story.tell(result, game, runs, robot)


def _runs_to_trace(scenario: Scenario) -> int:
    steps = scenario.rounds * len(scenario.game.robot_names)
    return min(scenario.runs, _MOST_RUNS, max(1, _MOST_STEPS // steps))
