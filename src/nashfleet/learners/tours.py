"""Learning from one's own pay-off, over closed tours of `period` cells.

A robot remembers its last two tours and what each paid: the sum of its pay-offs, less its
crowding ψ. At the end of a tour a rule says which of the two to go by, and whether to replay it
or to try a new tour from another neighbouring cell. A tour of one cell is a place, so with period
1 this is the rule itself. The first tour begins with round 0, where the robot starts.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from nashfleet.core.arrays import Actions, Floats, blank
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.core.protocol import Turn
from nashfleet.core.random import Random
from nashfleet.learners.tour_planning import Sketch, plan_tour, sketch_layout
from nashfleet.world.grid import MOVES, Grid, pick_move


class Rule(Protocol):
    """How to go on from the pay-offs of the last two tours."""

    def judge(self, older: float, newer: float, random: Random) -> tuple[bool, bool]:
        """Whether to go by the newer tour, and whether to experiment."""


class Memory(NamedTuple):
    """Tour n is in slot n % 2, so each new tour takes the place of the older one."""

    tours: Actions  # [slot, step]
    earned: Floats  # [slot]
    crowding: Floats  # [slot]
    sketch: Sketch


def memory_layout(period: int) -> Memory:
    return Memory(blank(2, period, dtype=np.int32), blank(2), blank(2), sketch_layout(period))


@kernel
class Tours(NamedTuple):
    """A `Policy` that needs no messages."""

    rule: Rule
    period: int

    def begin(self, memory: Memory, view: Grid, turn: Turn) -> None:
        memory.earned[0], memory.earned[1], memory.crowding[1] = 0.0, -math.inf, 0.0
        tour = memory.tours[0]
        memory.crowding[0] = plan_tour(view, turn.action, tour, memory.sketch, turn.random)

    def decide(self, memory: Memory, heard: None, view: Grid, turn: Turn) -> int:
        lap = widen(np.uint64(turn.round) // np.uint64(self.period))  # unsigned is quicker
        slot, step = lap & 1, turn.round - lap * self.period
        memory.earned[slot if step > 0 else 1 - slot] += turn.payoff
        if step == 0:
            self.next_tour(memory, view, turn, slot)
        return widen(memory.tours[slot, step])

    def next_tour(self, memory: Memory, grid: Grid, turn: Turn, older: int) -> None:
        tours, earned, crowding, sketch = memory
        newer = 1 - older
        by_newer, experiment = self.rule.judge(
            earned[older] - crowding[older], earned[newer] - crowding[newer], turn.random.fork(0)
        )
        chosen = newer if by_newer else older
        earned[older] = 0.0
        moves = _moves_avoiding(grid, turn.action, tours[chosen, 0]) if experiment else 0
        if moves:
            start = grid.after(turn.action, pick_move(moves, turn.random, 1))
            crowding[older] = plan_tour(grid, start, tours[older], sketch, turn.random.fork(2))
        else:
            crowding[older] = crowding[chosen]
            for step in range(self.period):
                tours[older, step] = tours[chosen, step]


@jitable
def _moves_avoiding(grid: Grid, cell: int, avoided: int) -> int:
    moves = grid.moves(cell)
    for move in range(MOVES):
        if grid.after(cell, move) == avoided:
            moves &= ~(1 << move)
    return moves
