"""A grid of cells in two or three dimensions, and the moves between them.

A cell is its index in the flattened map. A move is a number from 0 to 8, or in 3D to 26, in
reading order over the block round a cell, so that the middle one stays put. A set of moves has a
bit for each. A place is `(row, column, layer)`, with layer 0 in 2D.

Compiled code knows the length of a shape, so a flat map pays nothing for the third axis.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Bools
from nashfleet.core.jit import jitable, kernel, lowest_bit, widen
from nashfleet.world.regions import can_move

NO_MOVE = -1

Shape = tuple[int, ...]
Place = tuple[int, int, int]


@jitable
def move_count(shape: Shape) -> int:
    """How many moves there are in open space, staying included."""
    return 27 if len(shape) == 3 else 9


@jitable
def extent(shape: Shape) -> Place:
    """The number of rows, columns and layers."""
    return shape[0], shape[1], shape[-1] if len(shape) == 3 else 1


@jitable
def heading(shape: Shape, move: int) -> Place:
    """The change of place that a move makes."""
    if len(shape) == 3:
        return move // 9 - 1, move // 3 % 3 - 1, move % 3 - 1
    return move // 3 - 1, move % 3 - 1, 0


@jitable
def index_of(shape: Shape, place: Place) -> int:
    """The cell at a place, or the change of cell that goes with a change of place."""
    _, columns, layers = extent(shape)
    return (place[0] * columns + place[1]) * layers + place[2]


@jitable
def place_of(shape: Shape, cell: int) -> Place:
    """The inverse of `index_of`."""
    _, columns, layers = extent(shape)
    pile = widen(np.uint64(cell) // np.uint64(layers))  # unsigned is quicker
    row = widen(np.uint64(pile) // np.uint64(columns))
    return row, pile - row * columns, cell - pile * layers


@jitable
def minus(place: Place, other: Place) -> Place:
    return place[0] - other[0], place[1] - other[1], place[2] - other[2]


@jitable
def plus(place: Place, other: Place) -> Place:
    return place[0] + other[0], place[1] + other[1], place[2] + other[2]


@jitable
def dot(one: tuple[Any, ...], other: tuple[Any, ...]) -> Any:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]


@jitable
def apart(place: Place, other: Place) -> int:
    """The moves between two places in open space."""
    down, right, deeper = minus(place, other)
    return max(abs(down), abs(right), abs(deeper))


@jitable
def size_of_set(moves: int) -> int:
    """How many moves a set holds."""
    count = 0
    while moves:
        moves, count = moves & (moves - 1), count + 1
    return count


@jitable
def nth_move(moves: int, rank: int) -> int:
    """The move of a set that has `rank` others before it."""
    for _ in range(rank):
        moves &= moves - 1
    return lowest_bit(moves)


@kernel
class Grid(NamedTuple):
    """The map, as every robot knows it."""

    shape: Shape
    exits: NDArray[Any]  # [cell]: its set of moves, which is empty if it is blocked

    def moves(self, cell: int) -> int:
        """The set of moves that can be made from a cell, staying included."""
        return widen(self.exits[np.uint64(cell)])

    def after(self, cell: int, move: int) -> int:
        """The cell that a move leads to."""
        return cell + index_of(self.shape, heading(self.shape, move))

    def move_to(self, cell: int, other: int) -> int:
        """The move from one cell to another, or `NO_MOVE` if there is none."""
        moves = 0
        for move in range(move_count(self.shape)):
            moves |= (self.after(cell, move) == other) << move
        moves &= self.moves(cell)
        return lowest_bit(moves) if moves else NO_MOVE

    def place(self, cell: int) -> Place:
        return place_of(self.shape, cell)


def make_grid(free: Bools) -> Grid:
    """The grid of a map."""
    exits = np.zeros(free.shape, np.int32 if free.ndim == 3 else np.int16)
    for move, change in enumerate(itertools.product((-1, 0, 1), repeat=free.ndim)):
        exits |= can_move(free, change).astype(exits.dtype) << move
    return Grid(free.shape, exits.ravel())
