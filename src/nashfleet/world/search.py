"""Breadth-first search in a window round a cell, at a cost that does not depend on the map's size.

A spot is a cell's index in the window, whose middle is where the search starts.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, blank
from nashfleet.core.jit import jitable, widen
from nashfleet.world.grid import Grid, Shape, extent, heading, index_of, minus, move_count, plus

FAR = 2**30
"""The distance of a cell that the search did not reach."""


class Search(NamedTuple):
    """Room to search in, and the outcome of the last search."""

    nearness: Actions  # the window: `FAR` less the number of moves, so that a new one is all far
    queue: Actions  # [n]: cell and spot, nearest first
    reached: Actions  # [0]: how many of the queue are in use


def window(shape: Shape, depth: int) -> Shape:
    """The shape that holds all within `depth` moves of its middle, and their neighbours."""
    return tuple(2 * min(depth + 1, size) + 1 for size in shape)


def search_layout(shape: Shape, depth: int) -> Search:
    sides = window(shape, depth)
    return Search._make(
        blank(*size, dtype=np.int32) for size in (sides, (math.prod(sides), 2), [1])
    )


@jitable
def beside(search: Search, spot: int, move: int) -> Any:
    """The spot that a move leads to. It is unsigned, which spares a test for negative indices."""
    sides = search.nearness.shape
    return np.uint64(spot + index_of(sides, heading(sides, move)))


@jitable
def moves_away(search: Search, spot: Any) -> int:
    """How many moves a spot is from the start, or `FAR`."""
    return FAR - widen(search.nearness.flat[spot])


@jitable
def flood(grid: Grid, start: int, depth: int, search: Search) -> None:
    """Find every cell within `depth` moves of `start`."""
    nearness, queue = search.nearness.flat, search.queue
    for entry in range(search.reached[0]):
        nearness[np.uint64(queue[entry, 1])] = 0
    queue[0, 0], queue[0, 1] = start, len(queue) // 2
    nearness[len(queue) // 2] = FAR
    head, tail = 0, 1
    while head < tail and moves_away(search, queue[head, 1]) < depth:
        cell, spot = widen(queue[head, 0]), widen(queue[head, 1])
        moves, farther, head = grid.moves(cell), nearness[spot] - 1, head + 1
        for move in range(move_count(grid.shape)):
            if (moves >> move) & (nearness[beside(search, spot, move)] == 0):
                nearness[beside(search, spot, move)] = farther
                queue[tail, 0], queue[tail, 1] = grid.after(cell, move), beside(search, spot, move)
                tail += 1
    search.reached[0] = tail


@jitable
def spot_of(grid: Grid, search: Search, cell: int) -> int:
    """A cell's spot. One outside the window gets a corner, which no search reaches."""
    sides = search.nearness.shape
    rows, columns, layers = extent(sides)
    away = minus(grid.place(cell), grid.place(widen(search.queue[0, 0])))
    place = plus(away, (rows // 2, columns // 2, layers // 2))
    inside = 0 <= place[0] < rows and 0 <= place[1] < columns and 0 <= place[2] < layers
    return index_of(sides, place) if inside else 0


@jitable
def way_back(grid: Grid, search: Search, cell: int, until: int) -> int:
    """From a cell that was reached, the one on a shortest way back that is `until` moves out."""
    spot = spot_of(grid, search, cell)
    while moves_away(search, spot) > until:
        best, shortest = 0, FAR
        for move in range(move_count(grid.shape)):
            # Of the moves that gain, a straight one is the shorter.
            down, right, deeper = heading(grid.shape, move)
            length = 4 * moves_away(search, beside(search, spot, move))
            length += abs(down) + abs(right) + abs(deeper)
            if (grid.moves(cell) >> move) & (length < shortest):
                best, shortest = move, length
        cell, spot = grid.after(cell, best), widen(beside(search, spot, best))
    return cell
