"""One run of an assignment, after changes that its scenario did not foresee.

This is the part of `Assignment` that only a running fleet needs, so it reads the game's private
tables. A task keeps its number for good: new ones go at the end, and a finished one is worth 0.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from nashfleet.core.arrays import Floats, blank
from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.core.random import INSTANCE, run_stream
from nashfleet.games.assignment.events import _OPEN, _VALUE, Script
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.assignment.tables import Sites, read_tasks
from nashfleet.world.crews import Terms

MAX_VALUE = 1e100
LONGEST_NAME = 100


class Change(BaseModel):
    """A task's new value; and for one that is new or has moved, where it is and who can do it."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    task: Annotated[str, Field(pattern=r"^\P{C}+$", max_length=LONGEST_NAME)]
    value: Annotated[float, Field(ge=0, le=MAX_VALUE)]
    chances: tuple[Annotated[float, Field(ge=0, le=1)], ...] = ()
    point: Annotated[tuple[float, ...], Field(max_length=3)] = ()


def task_points(game: Assignment, seed: int) -> Floats:
    """Where the tasks of the first run are, as rows of `[x, y(, z)]`; NaN for one with no place."""
    if game._tasks.positions is not None:
        return game._tasks.positions
    return _drawn_points(game, seed, 0)


def chances_at(game: Assignment, seed: int, position: Sequence[float]) -> dict[str, Any]:
    """The `chances` and `point` of a task at a position, given as in the table of tasks."""
    if not game.has_positions:
        raise InputError("at: this game has no positions; give each robot's `success` instead")
    try:
        points = read_tasks(np.array([position], float), None, game._map, placed=True).positions
    except InputError as error:
        raise InputError(f"at: {str(error).partition(': ')[2]}") from None
    assert points is not None
    unskilled = game.model_copy()
    unskilled._able = None
    chances = unskilled._chances(game.instances(seed, range(1)).positions, points[None])
    return {"chances": chances.ravel().tolist(), "point": points[0].tolist()}


def chances_by_name(game: Assignment, success: Mapping[str, float]) -> dict[str, Any]:
    """The `chances` of a task that only these robots can do."""
    for name, chance in success.items():
        if name not in game.robot_names:
            hint = suggest(name, game.robot_names)
            raise InputError(f"success: there is no robot {quote(name)}; {hint}")
        if not 0 <= chance <= 1:
            raise InputError(f"success: expected a chance from 0 to 1, found {chance}")
    return {"chances": [success.get(name, 0.0) for name in game.robot_names]}


def added_tasks(game: Assignment, changes: Sequence[Change]) -> list[str]:
    """The names that the changes bring, in order."""
    known = set(game.task_names)
    return list(dict.fromkeys(c.task for c in changes if c.chances and c.task not in known))


def amended(
    game: Assignment,
    seed: int,
    run: int,
    changes: Sequence[Change],
    missing: Collection[int],
    spare: int = 0,
) -> Assignment:
    """The game that always draws this run, with the changes made and no chances for the missing.

    It ends with `spare` tasks that are worth nothing. An event no longer touches a changed task.
    """
    names = (*game.task_names, *added_tasks(game, changes), *[""] * spare)
    numbers, more = {name: n for n, name in enumerate(names)}, len(names) - game.action_count
    drawn = game.instances(seed, range(run, run + 1))
    # A new value may arrive before the order that adds its task, and then has to wait.
    changes = [change for change in changes if change.task in numbers]
    success, values = (
        np.pad(drawn.success[0], ((0, 0), (0, more))),
        np.pad(drawn.values[0], (0, more)),
    )
    points = game._tasks.positions
    points = _drawn_points(game, seed, run) if points is None else points
    points = np.pad(points, ((0, more), (0, 0)), constant_values=np.nan)
    for change in changes:
        if len(change.point) == points.shape[1]:
            points[numbers[change.task]] = change.point
        values[numbers[change.task]] = change.value
        if change.chances:
            success[:, numbers[change.task]] = change.chances
    success[list(missing)] = 0

    _, costs, needs = game.terms
    usual_cost = game.cost if isinstance(game.cost, float) else 0.0
    usual_needs = game.needs if isinstance(game.needs, int) else 1
    copy = game.model_copy()
    copy._success, copy._tasks = success, Sites(names, points, values)
    copy._terms = Terms(
        blank(len(names)),
        np.pad(costs, (0, more), constant_values=usual_cost),
        np.pad(needs, (0, more), constant_values=usual_needs),
    )
    script, changed = game._script, [numbers[change.task] for change in changes]
    overruled = np.isin(script.effects, (_OPEN, _VALUE)) & np.isin(script.subjects, changed)
    copy._script = Script._make(column[~overruled] for column in script)
    return copy


def _drawn_points(game: Assignment, seed: int, run: int) -> Floats:
    if not game.has_positions:
        return np.full((game.action_count, 2), np.nan)
    random = run_stream(seed, np.array([[run]])).fork(INSTANCE).fork(1)  # as `instances` draws
    return np.asarray(game._ground.draw(random, game.action_count)[0])
