"""Laying out a closed tour of T cells that spreads out.

A tour's private second goal is a sum over its pairs of cells,

    ψ = (2/T) · Σ_{h<k} g(x_k − x_h)

where g is by default `crowding`. Each step takes the move that adds least to ψ, ties at random,
among those from which the way back to the start is still short enough. No cell of a tour is more
than T/2 moves from another, so all this is done in a window, whatever the size of the map.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, Floats, Ints, blank
from nashfleet.core.jit import seldom, widen
from nashfleet.core.random import Random
from nashfleet.world.grid import Grid, Shape, move_count, nth_move, size_of_set
from nashfleet.world.search import FAR, Search, beside, flood, moves_away, search_layout, window

_TIE = 1e-9  # equal sums of fractions can differ by rounding

PairCost = Callable[[Ints], Any]
"""g, for offsets `[pair, axis]` in cells."""


def crowding(offsets: Ints) -> Any:
    """One over the Chebyshev distance, and 2 for the same cell."""
    return 1 / np.maximum(np.abs(offsets).max(axis=-1), 0.5)


def window_offsets(shape: Shape, period: int) -> Ints:
    """The offset of each spot from the middle, in the window for tours up to this period."""
    sides = window(shape, period // 2)
    return np.asarray(np.indices(sides).reshape(len(sides), -1).T - np.array(sides) // 2)


class Sketch(NamedTuple):
    """Room to plan in."""

    search: Search
    spots: Actions  # [step]
    added: Floats  # [move]: what it would add to the sum


def sketch_layout(shape: Shape, period: int) -> Sketch:
    search = search_layout(shape, period // 2)
    return Sketch(search, blank(period, dtype=np.int32), blank(move_count(shape)))


@seldom
def plan_tour(
    grid: Grid, start: int, tour: Actions, pairs: Floats, sketch: Sketch, random: Random
) -> float:
    """Fill `tour` with a closed tour from `start`, and return its ψ. `pairs` is g by spot."""
    period, search, added, count = len(tour), sketch.search, sketch.added, move_count(grid.shape)
    middle = len(pairs) // 2
    flood(grid, start, (period - 1) // 2, search)
    cell, spot, total = start, middle, 0.0
    tour[0] = cell
    for step in range(1, period):
        sketch.spots[step - 1] = spot
        for move in range(count):
            added[move] = 0.0
        for earlier in range(step):
            apart = middle + spot - sketch.spots[earlier]
            for move in range(count):
                added[move] += pairs[beside(search, apart, move)]

        moves, least, ties = grid.moves(cell), math.inf, 0
        slack = FAR if 2 * step <= period else period - step  # early on, it can retrace its steps
        for move in range(count):
            usable = (moves >> move) & (moves_away(search, beside(search, spot, move)) <= slack)
            added[move] = added[move] if usable else math.inf
            least = min(least, added[move])
        for move in range(count):
            ties |= (added[move] <= least + _TIE) << move
        move = nth_move(ties, random.below(step, size_of_set(ties)))
        cell, spot = grid.after(cell, move), widen(beside(search, spot, move))
        tour[step] = cell
        total += least
    return 2 * total / period
