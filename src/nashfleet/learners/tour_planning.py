"""Laying out a closed tour of T cells that spreads out.

With Chebyshev distances, a tour's crowding is

    ψ = (2/T) · Σ_{h<k} 1 / max(distance(x_h, x_k), ½)

Each step takes the move that adds least to ψ, ties at random, among those from which the way
back to the start is still short enough. No cell of a tour is more than T/2 moves from its start,
so that way is found in a window round it, whatever the size of the map.
"""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, blank
from nashfleet.core.jit import jitable, lowest_bit, widen
from nashfleet.core.random import Random
from nashfleet.world.grid import Grid, heading, pick_move

_FAR = 2**30
_TIE = 1e-9  # equal sums of fractions can differ by rounding


class Sketch(NamedTuple):
    """Room to plan in. Rows and columns are the window's, which has the start in its middle."""

    way_back: Actions  # [row, column]: moves to the start
    queue: Actions  # [n]: cell, row, column
    places: Actions  # [step]: row, column


def sketch_layout(period: int) -> Sketch:
    side = 2 * (period // 2 + 1) + 1
    shapes = (side, side), (side * side, 3), (period, 2)
    return Sketch(*(blank(*shape, dtype=np.int32) for shape in shapes))


@jitable
def plan_tour(grid: Grid, start: int, tour: Actions, sketch: Sketch, random: Random) -> float:
    """Fill `tour` with a closed tour from `start`, and return its ψ."""
    period = len(tour)
    _flood(grid, start, (period - 1) // 2, sketch)
    row = column = len(sketch.way_back) // 2
    cell, crowding = start, 0.0
    tour[0] = cell
    for step in range(1, period):
        sketch.places[step - 1, 0], sketch.places[step - 1, 1] = row, column
        least, ties, moves = math.inf, 0, grid.moves(cell)
        while moves:
            move = lowest_bit(moves)
            moves &= moves - 1
            down, right = heading(move)
            retraceable = step <= period - step
            if retraceable or sketch.way_back[row + down, column + right] <= period - step:
                added = _crowding(sketch.places, step, row + down, column + right)
                if added < least - _TIE:
                    least, ties = added, 0
                if added < least + _TIE:
                    ties |= 1 << move
        move = pick_move(ties, random, step)
        down, right = heading(move)
        cell, row, column = grid.after(cell, move), row + down, column + right
        tour[step] = cell
        crowding += least
    return 2.0 * crowding / period


@jitable
def _crowding(places: Actions, count: int, row: int, column: int) -> float:
    total = 0.0
    for earlier in range(count):
        distance = max(abs(row - places[earlier, 0]), abs(column - places[earlier, 1]))
        total += 1.0 / max(distance, 0.5)
    return total


@jitable
def _flood(grid: Grid, start: int, depth: int, sketch: Sketch) -> None:
    """Breadth-first search from `start`, as far as `depth` moves."""
    way_back, queue = sketch.way_back, sketch.queue
    for row in range(len(way_back)):
        for column in range(len(way_back)):
            way_back[row, column] = _FAR
    middle = len(way_back) // 2
    way_back[middle, middle] = 0
    queue[0, 0], queue[0, 1], queue[0, 2] = start, middle, middle
    head, tail = 0, 1
    while head < tail:
        cell, row, column = widen(queue[head, 0]), queue[head, 1], queue[head, 2]
        head += 1
        if way_back[row, column] == depth:
            break
        moves = grid.moves(cell)
        while moves:
            move = lowest_bit(moves)
            moves &= moves - 1
            down, right = heading(move)
            if way_back[row + down, column + right] == _FAR:
                way_back[row + down, column + right] = way_back[row, column] + 1
                queue[tail, 0] = grid.after(cell, move)
                queue[tail, 1], queue[tail, 2] = row + down, column + right
                tail += 1
