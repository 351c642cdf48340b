"""Weighted coverage: each robot picks one of its group's sets, to cover the most weight W.

Annealing from the greedy choice gives one that can be had. For any level τ, none covers more than

    Σ_q max(W(q) − τ, 0) + Σ_robots max_{set of its group} Σ_{q in set} min(W(q), τ)

since a covered cell is in some robot's set. Small problems go on to an integer program.
"""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, Floats, Ints
from nashfleet.core.cache import compiled
from nashfleet.core.jit import jitable, widen
from nashfleet.core.random import Random

_HEAT = 0.1  # at the start of annealing, as a share of what a robot covers
_LEAPS = 0.1  # the share of trials that put a robot anywhere, rather than near where it is
_LEVELS = np.array([0, 0.3, 0.6, 0.8, 0.9, 1])  # ranks of τ, as shares of the cells that fit
_NODES = 200  # of the integer program's search


class Sets(NamedTuple):
    starts: Actions  # [set]: where its cells begin, and the last one's end
    cells: Actions
    holder_starts: Actions  # [cell]: likewise, for the sets that hold each cell
    holders: Actions
    groups: Ints  # [group]: its first set, and the last one's end
    group_of: Ints  # [robot]
    largest: Ints  # [group]: the most cells in one of its sets, listed or not


class _Room(NamedTuple):
    counts: Ints  # [cell]: how many robots cover it
    gains: Floats  # [set]
    chosen: Ints  # [robot]


def make_sets(sizes: Ints, cells: Ints, groups: Ints, group_of: Ints, largest: Ints) -> Sets:
    """From the size of each set, and their cells end to end."""
    from scipy import sparse  # slow to load, and every command loads this module

    held = sparse.csr_matrix((np.ones(len(cells), np.bool_), cells, np.r_[0, sizes.cumsum()]))
    lists = (part for form in (held, held.tocsc()) for part in (form.indptr, form.indices))
    return Sets._make([*(part.astype(np.int32) for part in lists), groups, group_of, largest])


def cover(sets: Sets, weights: Floats, unlisted: float, trials: int) -> tuple[float, float]:
    """What the best choice found covers, and a bound on what any could.

    The bound holds too with more sets than are listed, if no cell of theirs is over `unlisted`.
    """
    fit = min(int(sets.largest[sets.group_of].sum()), len(weights) - 1)
    levels = np.maximum(np.sort(weights)[::-1][(_LEVELS * fit).astype(int)], unlisted)
    counts, chosen = np.zeros(len(weights), np.int64), np.zeros_like(sets.group_of)
    room = _Room(counts, np.zeros(sets.groups[-1]), chosen)
    given = sets, weights, levels, unlisted, trials, room
    found, bound = compiled(_solve, *given)(*given)
    return found, max(found, bound)


def prove(sets: Sets, weights: Floats) -> tuple[float, float]:
    """The same by an integer program, where every set is listed. Its search is of limited size."""
    from scipy import optimize, sparse

    count, cells, top = sets.groups[-1], len(weights), weights.max()
    holds = sparse.csr_matrix((np.ones(len(sets.holders)), sets.holders, sets.holder_starts))
    holds.resize(cells, count)
    members = sparse.csr_matrix((np.ones(count), np.arange(count), sets.groups))
    answer = optimize.milp(
        np.r_[np.zeros(count), -1e4 * weights / top],  # scaled clear of the solver's tolerances
        integrality=np.arange(count + cells) < count,
        bounds=optimize.Bounds(0, 1),
        constraints=optimize.LinearConstraint(
            sparse.bmat([[-holds, sparse.eye(cells)], [members, None]]),
            ub=np.r_[np.zeros(cells), np.bincount(sets.group_of)],
        ),
        options={"node_limit": _NODES, "mip_rel_gap": 1e-9},
    )
    if answer.x is None:
        return 0.0, math.inf
    return float(weights @ (holds @ answer.x[:count] > 0.5)), -answer.mip_dual_bound * top / 1e4


def _solve(
    sets: Sets, weights: Floats, levels: Floats, unlisted: float, trials: int, room: _Room
) -> tuple[float, float]:
    bound = math.inf
    for level in levels:
        bound = min(bound, _bound(sets, weights, level, unlisted, room))
    return _anneal(sets, weights, _greedy(sets, weights, room), bound, trials, room), bound


@jitable
def _bound(sets: Sets, weights: Floats, level: float, unlisted: float, room: _Room) -> float:
    _add_up(sets, weights, level, room.gains)
    total, most, last = 0.0, 0.0, -1
    for weight in weights:
        total += max(weight - level, 0.0)
    for group in sets.group_of:
        if group != last:
            listed = room.gains[_best_set(sets, room.gains, group)]
            most, last = max(listed, unlisted * sets.largest[group]), group
        total += most
    return total


@jitable
def _greedy(sets: Sets, weights: Floats, room: _Room) -> float:
    _add_up(sets, weights, math.inf, room.gains)
    value = 0.0
    for robot in range(len(room.chosen)):
        chosen = room.chosen[robot] = _best_set(sets, room.gains, sets.group_of[robot])
        for cell in sets.cells[sets.starts[chosen] : sets.starts[chosen + 1]]:
            if room.counts[cell] == 0:
                for holder in sets.holders[sets.holder_starts[cell] : sets.holder_starts[cell + 1]]:
                    room.gains[holder] -= weights[cell]
        value += _change(sets, weights, room, chosen, 1)
    return value


@jitable
def _anneal(
    sets: Sets, weights: Floats, value: float, bound: float, trials: int, room: _Room
) -> float:
    best, robots = value, len(room.chosen)
    for trial in range(trials):
        if best >= bound * (1 - 1e-12):
            break
        random, robot = Random(np.uint64(trial)).fork(0), trial % robots
        old, group = room.chosen[robot], sets.group_of[robot]
        new = _between(sets.groups, group, random, 0)
        if random.uniform(1) > _LEAPS:
            cell = sets.cells[_between(sets.starts, old, random, 2)]
            new = widen(sets.holders[_between(sets.holder_starts, cell, random, 3)])
        if not sets.groups[group] <= new < sets.groups[group + 1]:
            continue
        gain = _change(sets, weights, room, old, -1) + _change(sets, weights, room, new, 1)
        heat = _HEAT * best / robots * (1 - trial / trials) ** 2
        if gain > heat * math.log1p(-random.uniform(4)):
            room.chosen[robot], value = new, value + gain
            best = max(best, value)
        else:
            _change(sets, weights, room, new, -1)
            _change(sets, weights, room, old, 1)
    return best


@jitable
def _change(sets: Sets, weights: Floats, room: _Room, chosen: int, by: int) -> float:
    """Put a robot on a set, or with `by` = −1 take one off. Return the gain in weight."""
    total, alone = 0.0, by < 0
    for entry in range(np.uint64(sets.starts[chosen]), np.uint64(sets.starts[chosen + 1])):
        cell = np.uint64(sets.cells[entry])
        total += weights[cell] * (room.counts[cell] == alone)
        room.counts[cell] += by
    return by * total


@jitable
def _add_up(sets: Sets, weights: Floats, level: float, sums: Floats) -> None:
    for index in range(len(sums)):
        total = 0.0
        for cell in sets.cells[sets.starts[index] : sets.starts[index + 1]]:
            total += min(weights[np.uint64(cell)], level)
        sums[index] = total


@jitable
def _best_set(sets: Sets, sums: Floats, group: int) -> int:
    best = widen(sets.groups[group])
    for index in range(best, sets.groups[group + 1]):
        best = index if sums[index] > sums[best] else best
    return best


@jitable
def _between(starts: Ints | Actions, index: int, random: Random, label: int) -> int:
    """One of the entries from `starts[index]` up to the next start."""
    return widen(starts[index] + random.below(label, starts[index + 1] - starts[index]))
