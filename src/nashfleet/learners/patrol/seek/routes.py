"""Breadth-first search over the whole map, which stops at a cell or at a number of cells.

A search in a window could not find the way through a maze.
"""

from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, blank
from nashfleet.core.jit import kernel, seldom, widen
from nashfleet.world.grid import Grid, dot, heading, minus, move_count, plus

UNREACHED = -1

_MOST_MOVES = 27


@kernel
class Wave(NamedTuple):
    """Room to search in, and the outcome of the last search."""

    marks: Actions  # [cell]: the moves from the start, plus 1; 0 if it was not reached
    queue: Actions  # the cells that were reached, nearest first
    reached: Actions  # [0]: how many

    def moves_to(self, cell: int) -> int:
        """How far a cell is from the start, or `UNREACHED`."""
        return widen(self.marks[np.uint64(cell)]) - 1

    def start(self) -> int:
        return widen(self.queue[0])

    def radius(self) -> int:
        """The moves to the farthest cell that was reached."""
        return self.moves_to(widen(self.queue[self.reached[0] - 1]))

    def towards_start(self, grid: Grid, cell: int, steps: int) -> int:
        """Where so many steps lead from a cell that was reached, on the straightest short way."""
        start = grid.place(self.start())
        for _ in range(min(steps, self.moves_to(cell))):
            away, best, least = minus(grid.place(cell), start), cell, np.inf
            remaining = self.moves_to(cell)
            for move in range(move_count(grid.shape)):
                other, left = grid.after(cell, move), plus(away, heading(grid.shape, move))
                is_open = (grid.moves(cell) >> move & 1) == 1
                if is_open and self.moves_to(other) == remaining - 1 and dot(left, left) < least:
                    best, least = other, dot(left, left)
            cell = best
        return cell


def wave_layout(cells: int, most: int) -> Wave:
    """Room on a map of so many cells, for a search that reaches at least `most` of them."""
    return Wave._make(blank(size, dtype=np.int32) for size in (cells, most + _MOST_MOVES, 1))


@seldom
def spread(grid: Grid, wave: Wave, start: int, until: int) -> None:
    """Search from `start` until the room is full, or the cell `until` has all its neighbours."""
    marks, queue = wave.marks, wave.queue
    for entry in range(wave.reached[0]):
        marks[np.uint64(queue[entry])] = 0
    queue[0], marks[start] = start, 1
    head, tail = 0, 1
    while head < tail <= len(queue) - _MOST_MOVES:
        cell, head = widen(queue[np.uint64(head)]), head + 1
        moves, farther = grid.moves(cell), marks[np.uint64(cell)] + 1
        for move in range(move_count(grid.shape)):
            other = np.uint64(grid.after(cell, move))
            if moves >> move & 1 and marks[other] == 0:
                marks[other], queue[np.uint64(tail)] = farther, other
                tail += 1
        if cell == until:
            break
    wave.reached[0] = tail
