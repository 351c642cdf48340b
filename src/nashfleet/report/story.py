"""A run's story: all that its report shows, in a form that needs neither game nor scenario file.

It is a dictionary of JSON values and arrays. `form` is the result as JSON; a patrol adds what
`patrol_story` tells, and a game of choices what `choice_story` does. Curves are `[run, point]`
over the first few runs, and a replay is of the first.
"""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from nashfleet.engine.result import Result
    from nashfleet.engine.scenario import Scenario

Story = dict[str, Any]

_KEY = "report"
_MOST_RUNS = 50
_MOST_STEPS = 4_000_000  # of a robot, in all the runs that curves are made of


def is_worth_recording(scenario: "Scenario") -> bool:
    """Whether to record all runs for a report, rather than play the first few again."""
    return scenario.runs <= 5 * _runs_to_trace(scenario)


def tell(result: "Result", robot: int | str | None = None) -> Story:
    """The story but for its `form`. It is sure to have the mind of any `robot` that is named."""
    from nashfleet.engine.simulate import simulate
    from nashfleet.games.assignment.game import Assignment
    from nashfleet.games.patrol.game import Patrol
    from nashfleet.games.tables.game import Tabular
    from nashfleet.report import choice_story, patrol_story

    game, runs = result.scenario.game, _runs_to_trace(result.scenario)
    if not isinstance(game, Patrol | Assignment | Tabular):
        return {}
    if result.history is None:
        result = simulate(result.scenario.but(runs=runs), record=True)
    if isinstance(game, Patrol):
        return patrol_story.tell(result, game, runs)
    return choice_story.tell(result, game, runs, robot)


def pack(story: Story) -> dict[str, NDArray[Any]]:
    """A story as arrays for a recording."""
    arrays = {key: value for key, value in story.items() if isinstance(value, np.ndarray)}
    text = json.dumps({key: value for key, value in story.items() if key not in arrays})
    named = {f"{_KEY}_{key}": array for key, array in arrays.items()}
    return named | {_KEY: np.frombuffer(text.encode(), np.uint8)}


def unpack(recording: Mapping[str, Any]) -> Story | None:
    """The story in a recording, if it has one."""
    if _KEY not in recording:
        return None
    own = {key: array for key, array in recording.items() if key.startswith(f"{_KEY}_")}
    arrays = {key.removeprefix(f"{_KEY}_"): array for key, array in own.items()}
    return dict(json.loads(recording[_KEY].tobytes())) | arrays


def _runs_to_trace(scenario: "Scenario") -> int:
    steps = scenario.rounds * len(scenario.game.robot_names)
    return min(scenario.runs, _MOST_RUNS, max(1, _MOST_STEPS // steps))
