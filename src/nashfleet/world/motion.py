"""Straight motion between the cells' centres, for vehicles and gliding intruders.

A point is a place in whole numbers of 1/`UNIT` cell, so motion is exact and a loop closes. `UNIT`
is odd, so a cell's centre is a point and none lies on the border between two cells.
"""

from typing import Any

from nashfleet.core.jit import jitable, widen
from nashfleet.world.grid import Grid, Place, index_of, minus, move_count

UNIT = 4095

Point = Place


@jitable
def centre(grid: Grid, cell: int) -> Point:
    row, column, layer = grid.place(cell)
    return row * UNIT + UNIT // 2, column * UNIT + UNIT // 2, layer * UNIT + UNIT // 2


@jitable
def cell_under(grid: Grid, point: Point) -> int:
    return index_of(grid.shape, _place_under(point))


@jitable
def point_in(numbers: Any) -> Point:
    """The point that an array of three numbers holds."""
    return widen(numbers[0]), widen(numbers[1]), widen(numbers[2])


@jitable
def keep(numbers: Any, point: Point) -> None:
    """The inverse of `point_in`."""
    numbers[0], numbers[1], numbers[2] = point


@jitable
def is_clear(grid: Grid, start: Point, step: Point) -> bool:
    """Whether a straight step surely keeps to free cells.

    It is cut into pieces of at most a cell. Each stays in the box that the cells at its ends span,
    and that box is free if the grid has a move from the one to the other.
    """
    pieces = (max(abs(step[0]), abs(step[1]), abs(step[2])) + UNIT - 1) // UNIT
    block = (3, 3, move_count(grid.shape) // 9)
    here = _place_under(start)
    for piece in range(1, pieces + 1):
        there = _place_under(
            (
                start[0] + _part(step[0], piece, pieces),
                start[1] + _part(step[1], piece, pieces),
                start[2] + _part(step[2], piece, pieces),
            )
        )
        move = move_count(grid.shape) // 2 + index_of(block, minus(there, here))
        if not grid.moves(index_of(grid.shape, here)) >> move & 1:
            return False
        here = there
    return True


@jitable
def _place_under(point: Point) -> Place:
    return point[0] // UNIT, point[1] // UNIT, point[2] // UNIT


@jitable
def _part(length: int, piece: int, pieces: int) -> int:
    return length if piece == pieces else (2 * length * piece + pieces) // (2 * pieces)
