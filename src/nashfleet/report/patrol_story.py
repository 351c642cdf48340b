"""The story of a patrol: its metrics over time, each cell's idleness, and a replay.

Places have three axes, `[row, column, layer]`, on a flat map too. A footprint is a `view`: a list
of `strips`, each `[row, column, layer, length]` from the robot's cell and running along a row.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Floats, Ints
from nashfleet.core.cache import compiled
from nashfleet.core.jit import widen
from nashfleet.engine.result import Result
from nashfleet.games.patrol.game import Patrol
from nashfleet.report.retracing import evenly, retrace
from nashfleet.report.story import Story
from nashfleet.world.intruders import NOWHERE
from nashfleet.world.site import Site

_POINTS = 200
_MOST_LOOKS = 150_000_000  # at a cell, in all the runs that curves are made of
_MOST_MARKS = 500_000  # robots and intruders, in all frames
_MOST_IN_VIEWS = 6_000_000  # cells, in all the different footprints of a replay


def tell(result: Result, game: Patrol, runs: int) -> Story:
    """From the first `runs` of a recorded result, or fewer if its footprints are large."""
    assert result.history is not None
    looks = result.history[0].size * len(game.readings_layout().cells)
    history = result.history[: min(runs, max(1, _MOST_LOOKS // looks))]
    scenes, watch = result._scenes[: len(history)], game.arena()
    shape = np.atleast_3d(game.free).shape
    intruders = len(game.describe()["intruders"])
    counted = (scenes[:, 1:, :intruders] != NOWHERE).any(axis=2) | (watch.field.fixed_total > 0)
    idleness = np.where(watch.reachable, _idleness(game.site, history), np.nan)
    bell = watch.field.bell
    return {
        **_curves(result, game, history, counted),
        **_replay(game, history[0], scenes[0], intruders),
        "free": game.free.reshape(shape),
        "frame": game.terrain.frame.to_json(),
        "cell_idleness": idleness.reshape(shape).astype(np.float32),
        "fixed": np.resize(watch.field.fixed.astype(np.float32), shape),
        "bell": bell.height[:, bell.middle :],  # [axis, cells from the peak]
    }


def _curves(result: Result, game: Patrol, history: Actions, counted: NDArray[np.bool_]) -> Story:
    """Means over each stretch of rounds. The error index counts only those with some interest."""
    rounds, watch = evenly(result.scenario.rounds, _POINTS), game.arena()
    # The history holds the cells that vehicles reached, so nothing is left to steer.
    watch = watch._replace(helm=None, state=watch.state._replace(fleet=None))
    so_far = retrace(result.scenario, watch, history, rounds, details=history.shape[2])

    def stretches(means: Floats, counts: Ints) -> Floats:
        sums, sizes = (np.diff(a, prepend=0) for a in (np.nan_to_num(means) * counts, counts))
        return np.asarray(np.divide(sums, sizes, np.full(sums.shape, np.nan), where=sizes > 0))

    return {
        "points": rounds,
        "error_index": stretches(so_far["error_index"], counted.cumsum(axis=1)[:, rounds - 1]),
        "idleness": stretches(so_far["idleness"], rounds),
        "covered": so_far["covered"],
    }


def _idleness(site: Site, history: Actions) -> Floats:
    """Each cell's mean age, over all rounds and runs."""
    ages, rounds = np.zeros(len(site.grid.exits)), history.shape[1] - 1
    for states in history:
        seen = np.zeros(len(ages), np.int64)
        compiled(_add_ages, site, states, seen, ages)(site, states, seen, ages)
        ages += (rounds - seen) * (rounds - seen + 1.0) / 2
    return ages / float(rounds * len(history))


def _add_ages(site: Site, states: Actions, seen: Ints, ages: Floats) -> None:
    """A cell that is seen again after g rounds has been 1, 2, …, g − 1 rounds old."""
    for round in range(1, len(states)):
        for robot in range(states.shape[1]):
            here, setting = site.split(widen(states[round, robot]))
            for entry in site.sight.entries(here, site.lens(robot, setting)):
                cell = site.sight.cell(here, entry)
                gap, seen[cell] = round - seen[cell], round
                ages[cell] += gap * (gap - 1) / 2


def _replay(game: Patrol, states: Actions, scenes: Actions, intruders: int) -> Story:
    """Arrays are `[robot or intruder, frame]`, which compresses far better than the reverse."""
    site, sizes = game.site, np.diff(game.site.sight.starts.astype(np.int64))
    frames = max(1, _MOST_MARKS // (states.shape[1] + intruders))
    while True:
        rounds = np.r_[0, evenly(len(states) - 1, frames)]
        settings, cells = np.divmod(states[rounds].T, game.free.size)
        lenses = site.first_lens[:, None] + settings
        lists = lenses * site.sight.patterns + site.sight.pattern[cells]
        used, first, views = np.unique(lists, return_index=True, return_inverse=True)
        if sizes[used].sum() <= _MOST_IN_VIEWS or frames == 1:
            break
        frames = max(1, min(frames, len(rounds)) // 2)

    recorded = game.recording(states[None, rounds], scenes[None, rounds])
    drift = recorded.get("places", recorded["cells"]) - recorded["cells"]
    return {
        "rounds": rounds,
        "cells": _tracks(recorded["cells"]).astype(np.int32),
        "drift": _tracks(100 * drift).round().astype(np.int8),  # in hundredths of a cell
        "peaks": _tracks(recorded["peaks"]).astype(np.int32),
        "views": views.reshape(cells.shape).astype(np.int32),
        **_strips(game, used, cells.ravel()[first]),
    }


def _tracks(places: NDArray[Any]) -> NDArray[Any]:
    """From `[1, frame, who, 2 or 3]` to `[who, frame, 3]`."""
    return np.pad(places[0].swapaxes(0, 1), [(0, 0), (0, 0), (0, 3 - places.shape[-1])])


def _strips(game: Patrol, lists: Ints, viewers: Ints) -> Story:
    """Some of the sight's lists as strips, given a cell from which each is seen."""
    sight, shape = game.site.sight, np.atleast_3d(game.free).shape
    starts = sight.starts.astype(np.int64)
    sizes = starts[lists + 1] - starts[lists]
    view = np.repeat(np.arange(len(lists)), sizes)
    entries = np.arange(len(view)) + (starts[lists] - sizes.cumsum() + sizes)[view]
    rows, columns, layers = np.unravel_index(viewers[view] + sight.offsets[entries], shape)

    # In this order a strip is a run of consecutive numbers; the spare column parts two rows.
    box = len(lists), shape[2], shape[0], shape[1] + 1
    seen = np.sort(np.ravel_multi_index((view, layers, rows, columns), box), kind="stable")
    heads = np.flatnonzero(np.diff(seen, prepend=-2) != 1)
    view, layers, rows, columns = np.unravel_index(seen[heads], box)
    away = np.subtract((rows, columns, layers), np.unravel_index(viewers[view], shape))
    return {
        "strips": np.column_stack([*away, np.diff(heads, append=len(seen))]).astype(np.int16),
        "first_strips": np.searchsorted(view, np.arange(len(lists) + 1)).astype(np.int32),
    }
