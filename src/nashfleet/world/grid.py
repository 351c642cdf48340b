"""A grid of cells, and the moves between them.

A cell is the number `row * columns + column`. A move is a number from 0 to 8, in reading order
over the 3 × 3 block round a cell, so that 4 stays put. A set of moves has a bit for each.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Bools
from nashfleet.core.jit import jitable, kernel, lowest_bit, widen
from nashfleet.core.random import Random

MOVES = 9


@jitable
def heading(move: int) -> tuple[int, int]:
    """The change of row and of column that a move makes."""
    return move // 3 - 1, move % 3 - 1


@jitable
def pick_move(moves: int, random: Random, label: int) -> int:
    """One of a set of moves, each as likely as any other."""
    count = 0
    for move in range(MOVES):
        count += (moves >> move) & 1
    for _ in range(random.below(label, count)):
        moves &= moves - 1
    return lowest_bit(moves)


@kernel
class Grid(NamedTuple):
    """The map, as every robot knows it."""

    rows: int
    columns: int
    exits: NDArray[np.int16]  # [cell]: its set of moves, which is empty if it is blocked

    def moves(self, cell: int) -> int:
        """The set of moves that can be made from a cell, staying included."""
        return widen(self.exits[cell])

    def after(self, cell: int, move: int) -> int:
        """The cell that a move leads to."""
        down, right = heading(move)
        return cell + down * self.columns + right

    def place(self, cell: int) -> tuple[int, int]:
        """A cell's row and column."""
        row = widen(np.uint64(cell) // np.uint64(self.columns))  # unsigned is quicker
        return row, cell - row * self.columns


def make_grid(free: Bools) -> Grid:
    """The grid of a map. A move needs both its ends free, and both corners that it passes."""
    rows, columns = free.shape
    padded = np.pad(free, 1)

    def beside(down: int, right: int) -> Bools:
        return padded[1 + down : 1 + down + rows, 1 + right : 1 + right + columns]

    exits = np.zeros(free.shape, np.int16)
    for move in range(MOVES):
        down, right = heading(move)
        allowed = free & beside(down, right) & beside(down, 0) & beside(0, right)
        exits |= allowed.astype(np.int16) << move
    return Grid(rows, columns, exits.ravel())
