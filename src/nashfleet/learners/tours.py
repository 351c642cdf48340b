"""Learning from one's own pay-off, over closed tours of `period` cells.

A robot remembers its last two tours and what each paid: the sum of its pay-offs, less its
crowding ψ. At the end of a tour a rule says which of the two to go by, and whether to replay it
or to try a new tour from another neighbouring cell. A tour of one cell is a place, so with period
1 this is the rule itself. The first tour begins with round 0, where the robot starts.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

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


_LAP = np.dtype(
    [
        ("now", np.uint64),  # the robot's place in `tours`
        ("end", np.uint64),  # where the tour under way ends there
        ("earned", np.float64),  # on that tour so far
        ("crowding", np.float64),
        ("older_earned", np.float64),
        ("older_crowding", np.float64),
    ]
)


class Memory(NamedTuple):
    lap: NDArray[np.void]  # [0]
    tours: Actions  # the last two, end to end; a new one takes the place of the older
    sketch: Sketch


def memory_layout(period: int) -> Memory:
    return Memory(blank(1, dtype=_LAP), blank(2 * period, dtype=np.int32), sketch_layout(period))


@kernel
class Tours(NamedTuple):
    """A `Policy` that needs no messages."""

    rule: Rule
    period: int
    closeness: Floats

    def begin(self, memory: Memory, view: Grid, turn: Turn) -> None:
        lap, tour = memory.lap[0], memory.tours[: self.period]
        lap["now"], lap["end"] = 0, self.period
        lap["earned"], lap["older_earned"], lap["older_crowding"] = 0.0, -math.inf, 0.0
        lap["crowding"] = plan_tour(
            view, turn.action, tour, self.closeness, memory.sketch, turn.random
        )

    def decide(self, memory: Memory, heard: None, view: Grid, turn: Turn) -> int:
        lap = memory.lap[0]
        lap["earned"] += turn.payoff
        lap["now"] += np.uint64(1)
        if lap["now"] == lap["end"]:
            self.next_tour(memory, view, turn)
        return widen(memory.tours[lap["now"]])

    def next_tour(self, memory: Memory, grid: Grid, turn: Turn) -> None:
        lap, tours = memory.lap[0], memory.tours
        newer = widen(lap["end"]) - self.period
        older = self.period - newer
        by_newer, experiment = self.rule.judge(
            lap["older_earned"] - lap["older_crowding"],
            lap["earned"] - lap["crowding"],
            turn.random.fork(0),
        )
        chosen = newer if by_newer else older
        crowding = lap["crowding"] if by_newer else lap["older_crowding"]
        moves = _moves_avoiding(grid, turn.action, tours[chosen]) if experiment else 0
        if moves:
            start = grid.after(turn.action, pick_move(moves, turn.random, 1))
            tour = tours[older : older + self.period]
            crowding = plan_tour(
                grid, start, tour, self.closeness, memory.sketch, turn.random.fork(2)
            )
        else:
            for step in range(self.period):
                tours[np.uint64(older + step)] = tours[np.uint64(chosen + step)]
        lap["older_earned"], lap["older_crowding"] = lap["earned"], lap["crowding"]
        lap["earned"], lap["crowding"] = 0.0, crowding
        lap["now"], lap["end"] = older, older + self.period


@jitable
def _moves_avoiding(grid: Grid, cell: int, avoided: int) -> int:
    moves = grid.moves(cell)
    for move in range(MOVES):
        if grid.after(cell, move) == avoided:
            moves &= ~(1 << move)
    return moves
