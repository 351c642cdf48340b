"""The floor of the error index: its mean if the team were placed at its best in every round.

Intruders do not heed the robots, so their paths are played again alone. Each different moment is
solved once. Where there are too many, evenly spaced rounds stand for the rest.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Floats, allocate
from nashfleet.core.cache import compiled
from nashfleet.core.protocol import Floor
from nashfleet.core.random import Random
from nashfleet.core.threads import Flag, spread
from nashfleet.games.patrol.placement import Placer
from nashfleet.games.patrol.stage import Stage
from nashfleet.world.grid import Grid
from nashfleet.world.interest import Field, Threat
from nashfleet.world.intruders import Roamers

_WORK = 4 * 10**8  # steps of arithmetic for an effort of 1
_PROVABLE = 150  # states, over all moments, that are put to an integer program for that effort
_MOST_CARE = 10  # times the usual work for each moment, where there are few
_REPEATS = 200  # times as many moments are looked through as can be solved, since many recur
_MOST_THREADS = 4  # each holds a moment's sets, and part of the work is Python's
_ROUNDS, _TOTAL, _PEAKS = 0, 1, 2  # the columns of a moment


def find_floor(
    stage: Stage, keys: NDArray[np.uint64], rounds: int, threads: int, effort: float
) -> Floor:
    """The floor in each run, given the key of its intruders' stream."""
    placer, runs = Placer(stage), len(keys)
    most = min(max(int(effort * _WORK / placer.cost), 4), 10**6)
    alike = not (isinstance(stage.watch.field.paths, Roamers) and stage.intruder_names)
    keys = keys[:1] if alike else keys
    histories = _all_moments(stage, keys, rounds, most)
    if sampled := histories is None:
        each = max(most // len(keys), 1)
        histories = list(_histories(stage, keys[:most], rounds, math.ceil(rounds / each), each))
    assert histories is not None

    moments, which = np.unique(np.vstack(histories)[:, _TOTAL:], axis=0, return_inverse=True)
    provable = effort * _PROVABLE / max(len(moments), 1)
    care = min(max(most / max(len(moments), 1), 1), _MOST_CARE * max(effort, 1))
    solved = np.zeros((len(moments), 2))

    def solve(thread: int, index: int, stop: Flag) -> None:
        total, peaks = moments[index, 0], moments[index, 1:].astype(np.int64)
        solved[index] = placer.errors(peaks, total, care, provable)

    spread(solve, range(len(moments)), min(threads, _MOST_THREADS))
    errors = solved[which.ravel()]
    floors = np.full((len(keys), 2), np.nan)
    for run, own in enumerate(
        np.split(errors, np.cumsum([len(h) for h in histories[:-1]], dtype=int))
    ):
        if len(own):
            floors[run] = np.average(own, axis=0, weights=histories[run][:, _ROUNDS])
    found, bound = np.broadcast_to(floors, (runs, 2)).T.copy()
    if not placer.searches:
        return Floor("error_index", "bound", bound, bound, sampled)
    exact = not sampled and np.array_equal(found, bound, equal_nan=True)
    return Floor("error_index", "exact" if exact else "best found", found, bound, sampled)


def _all_moments(
    stage: Stage, keys: NDArray[np.uint64], rounds: int, most: int
) -> list[Floats] | None:
    """Each run's moments, unless more than `most` of them differ."""
    histories: list[Floats] = []
    different: set[bytes] = set()
    room = min(_REPEATS * most, 10**7 // (_PEAKS + len(stage.intruder_names)))
    for history in _histories(stage, keys, rounds, 1, room + 1):
        histories.append(history)
        different.update(map(bytes, np.unique(history[:, _PEAKS:], axis=0)))
        if (room := room - max(len(history), 1)) < 0 or len(different) > most:
            return None
    return histories


def _histories(
    stage: Stage, keys: NDArray[np.uint64], rounds: int, stride: int, room: int
) -> Iterator[Floats]:
    """For each run, the first `room` moments with interest, looking at one round in `stride`."""
    field, grid, threat = (
        stage.watch.field,
        stage.watch.site.grid,
        allocate(stage.watch.state.threat),
    )
    out = np.zeros((room, _PEAKS + len(stage.intruder_names)))
    for key in keys:
        phase = int(Random(key).below(2**40, stride))
        given = field, grid, threat, Random(key), rounds, stride, phase, out
        yield out[: compiled(_trace, *given)(*given)].copy()


def _trace(
    field: Field,
    grid: Grid,
    threat: Threat,
    random: Random,
    rounds: int,
    stride: int,
    phase: int,
    out: Floats,
) -> int:
    field.begin(threat)
    count, round, fresh = 0, 0, True
    while round <= rounds:
        changed, until = field.advance(grid, threat, round, random)
        last, fresh = min(until, rounds), fresh or changed
        looks = (last - phase) // stride - (max(round, 1) - 1 - phase) // stride
        round = last + 1
        total = field.total(grid, threat) if looks else 0.0
        if total == 0:
            continue
        if fresh:
            if count == len(out):
                break
            out[count, _ROUNDS], out[count, _TOTAL] = 0, total
            for index in range(len(threat.intruders)):
                out[count, _PEAKS + index] = threat.intruders[index]["cell"]
            count, fresh = count + 1, False
        out[count - 1, _ROUNDS] += looks
    return count
