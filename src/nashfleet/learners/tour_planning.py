"""Laying out a closed tour of T cells that spreads out.

With Chebyshev distances, a tour's crowding is

    ψ = (2/T) · Σ_{h<k} 1 / max(distance(x_h, x_k), ½)

Each step takes the move that adds least to ψ, ties at random, among those from which the way
back to the start is still short enough. No cell of a tour is more than T/2 moves from its start,
so that way is found in a window round it, whatever the size of the map.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, Floats, blank
from nashfleet.core.jit import jitable, seldom, widen
from nashfleet.core.random import Random
from nashfleet.world.grid import MOVES, Grid, heading, pick_move

_FAR = 2**30
_TIE = 1e-9  # equal sums of fractions can differ by rounding


class Sketch(NamedTuple):
    """Room to plan in. A spot is a cell's number in the window, whose middle is the start."""

    way_back: Actions  # [spot]: moves to the start
    queue: Actions  # [n]: cell, spot
    spots: Actions  # [step]
    added: Floats  # [move]: what it would add to ψ


def closeness(period: int) -> Floats:
    """A pair's term of ψ, for one cell in the middle of the window and the other anywhere in it."""
    away = np.abs(np.arange(-(period // 2 + 1), period // 2 + 2))
    return 2 / period / np.maximum(np.maximum.outer(away, away), 0.5)


def sketch_layout(period: int) -> Sketch:
    spots = closeness(period).size
    shapes = (spots,), (spots, 2), (period,)
    return Sketch._make([*(blank(*shape, dtype=np.int32) for shape in shapes), blank(MOVES)])


@seldom
def plan_tour(
    grid: Grid, start: int, tour: Actions, pairs: Floats, sketch: Sketch, random: Random
) -> float:
    """Fill `tour` with a closed tour from `start`, and return its ψ. `pairs` is `closeness`."""
    period, side, added = len(tour), len(pairs), sketch.added
    middle = side * side // 2
    _flood(grid, start, (period - 1) // 2, side, sketch)
    cell, spot, crowding = start, middle, 0.0
    tour[0] = cell
    for step in range(1, period):
        sketch.spots[step - 1] = spot
        for move in range(MOVES):
            added[move] = 0.0
        for earlier in range(step):
            apart = middle + spot - sketch.spots[earlier]
            for move in range(MOVES):
                added[move] += pairs.flat[_beside(apart, move, side)]

        moves, least, ties = grid.moves(cell), math.inf, 0
        slack = _FAR if 2 * step <= period else period - step  # early on, it can retrace its steps
        for move in range(MOVES):
            usable = (moves >> move) & (sketch.way_back[_beside(spot, move, side)] <= slack)
            added[move] = added[move] if usable else math.inf
            least = min(least, added[move])
        for move in range(MOVES):
            ties |= (added[move] < least + _TIE) << move
        move = pick_move(ties, random, step)
        cell, spot = grid.after(cell, move), widen(_beside(spot, move, side))
        tour[step] = cell
        crowding += least
    return crowding


@jitable
def _beside(spot: int, move: int, side: int) -> Any:
    """The spot that a move leads to. It is unsigned, which spares a test for negative indices."""
    down, right = heading(move)
    return np.uint64(spot + down * side + right)


@jitable
def _flood(grid: Grid, start: int, depth: int, side: int, sketch: Sketch) -> None:
    """Breadth-first search from `start`, as far as `depth` moves."""
    way_back, queue = sketch.way_back, sketch.queue
    for spot in range(len(way_back)):
        way_back[spot] = _FAR
    queue[0, 0], queue[0, 1] = start, len(way_back) // 2
    way_back[queue[0, 1]] = 0
    head, tail = 0, 1
    while head < tail and way_back[queue[head, 1]] < depth:
        cell, spot = widen(queue[head, 0]), widen(queue[head, 1])
        moves, distance, head = grid.moves(cell), way_back[spot] + 1, head + 1
        for move in range(MOVES):
            if (moves >> move) & (way_back[_beside(spot, move, side)] == _FAR):
                way_back[_beside(spot, move, side)] = distance
                queue[tail, 0], queue[tail, 1] = grid.after(cell, move), _beside(spot, move, side)
                tail += 1
