"""Breadth-first search over the whole map, which stops at a cell or at a number of cells.

A search in a window could not find the way through a maze.
"""

from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, blank
from nashfleet.core.jit import jitable, kernel, seldom, widen
from nashfleet.learners.patrol.seek.slope import dot
from nashfleet.world.grid import Grid, Place, heading, minus, move_count, plus

UNREACHED = -1


@kernel
class Wave(NamedTuple):
    """Room to search in, and the outcome of the last search."""

    marks: Actions  # [cell]: the moves from the start, plus 1; 0 if it was not reached
    queue: Actions  # the cells that were reached, nearest first
    reached: Actions  # [0]: how many

    def moves_to(self, cell: int) -> int:
        """How far a cell is from the start, or `UNREACHED`."""
        return widen(self.marks[np.uint64(cell)]) - 1

    def towards_start(self, grid: Grid, cell: int, steps: int) -> int:
        """Where so many steps lead from a cell that was reached, on the straightest short way."""
        start = grid.place(widen(self.queue[0]))
        for _ in range(min(steps, self.moves_to(cell))):
            away, best, least = minus(grid.place(cell), start), cell, np.inf
            for move in range(move_count(grid.shape)):
                other, left = grid.after(cell, move), plus(away, heading(grid.shape, move))
                open = grid.moves(cell) >> move & 1
                if open and self.moves_to(other) == self.moves_to(cell) - 1 and dot(left, left) < least:
                    best, least = other, dot(left, left)
            cell = best
        return cell


def wave_layout(cells: int, most: int) -> Wave:
    """Room on a map of so many cells, for a search that reaches at least `most` of them."""
    return Wave._make(blank(size, dtype=np.int32) for size in (cells, most + 27, 1))


@seldom
def spread(grid: Grid, wave: Wave, start: int, until: int) -> None:
    """Search from `start` until the room is full, or the cell `until` has all its neighbours."""
    marks, queue = wave.marks, wave.queue
    for entry in range(wave.reached[0]):
        marks[np.uint64(queue[entry])] = 0
    queue[0], marks[start] = start, 1
    head, tail, cell = 0, 1, UNREACHED - 1
    while head < tail <= len(queue) - 27 and cell != until:
        cell, head = widen(queue[np.uint64(head)]), head + 1
        moves, farther = grid.moves(cell), marks[np.uint64(cell)] + 1
        for move in range(move_count(grid.shape)):
            other = np.uint64(grid.after(cell, move))
            if moves >> move & 1 and marks[other] == 0:
                marks[other], queue[np.uint64(tail)] = farther, other
                tail += 1
    wave.reached[0] = tail


@jitable
def apart(place: Place, other: Place) -> int:
    """The moves between two places in open space."""
    down, right, deeper = minus(place, other)
    return max(abs(down), abs(right), abs(deeper))
