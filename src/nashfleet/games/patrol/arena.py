"""The patrol game's kernel.

With W the interest and n(q) the number of robots that see cell q,

    u_i = Σ_{q in footprint} W(q)/n(q)         φ = Σ_q W(q) · (1 + ½ + … + 1/n(q))

A round touches only the cells that some robot sees. Each cell holds the time when it was last
seen, on a clock that runs on from one run to the next, and takes its W afresh when a robot
comes near after the peak has moved. So the map is never swept or cleared.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Bools, Floats, Ints, blank
from nashfleet.core.jit import kernel, widen
from nashfleet.core.random import Random
from nashfleet.world.footprint import Sight
from nashfleet.world.grid import Grid
from nashfleet.world.interest import NOWHERE, Bell

RECENT = 20
"""`covered` counts the cells seen in this many last rounds."""

_TALLY = np.dtype(
    [
        ("origin", np.int64),  # the clock in round 0
        ("clock", np.int64),
        ("stay", np.int64),  # the intruder's: its number, cell and last round
        ("peak", np.int64),
        ("until", np.int64),
        ("moved", np.int64),  # the clock when that stay began
        ("interest", np.float64),  # Σ W now
        ("found", np.int64),  # since it last jumped: 1 seen, 0 not yet, −1 not yet counted
        ("intruders", np.int64),
        ("unseen_rounds", np.int64),
        ("rounds_with_interest", np.int64),
        ("error", np.float64),
        ("potential", np.float64),
        ("ages", np.int64),  # Σ over reachable cells of the rounds since each was seen
        ("idleness", np.float64),
    ]
)

# A cell's mark is the clock when it was last seen, plus n(q) as it was then. The clock goes up in
# steps too large for n(q) to reach, so one comparison both restarts the count and raises it.
_TICK = 2**16
_CELL = np.dtype([("mark", np.int64), ("interest", np.float64)])


class Instance(NamedTuple):
    starts: Actions  # [robot]
    key: NDArray[np.uint64]  # [0]: of the intruder's stream


class State(NamedTuple):
    """All that changes."""

    tally: NDArray[np.void]  # [0]
    cells: NDArray[np.void]  # [cell]
    refreshed: Ints  # [cell]: the clock when the cells in view from it last took their W
    payoffs: Floats  # [robot]
    trail: Actions  # [round % RECENT, robot]


def state_layout(cells: int, robots: int) -> State:
    return State(
        blank(1, dtype=_TALLY),
        blank(cells, dtype=_CELL),
        blank(cells, dtype=np.int64),
        blank(robots),
        blank(RECENT, robots, dtype=np.int32),
    )


@kernel
class Watch(NamedTuple):
    """The `Arena`."""

    grid: Grid
    sight: Sight
    bell: Bell
    intruder: Any  # `Jumps` or `Track`
    reachable: Bools  # [cell]
    reachable_count: int
    sees_only_reachable: bool
    share: Floats  # [n]: 1/n
    harmonic_share: Floats  # [n]: (1 + ½ + … + 1/n)/n
    state: State

    def begin(self, instance: Instance, actions: Actions) -> None:
        tally = self.state.tally[0]
        tally["origin"] = tally["clock"] + _TICK
        tally["stay"] = tally["until"] = -1
        for robot in range(len(actions)):
            actions[robot] = instance.starts[robot]
        self.advance(instance, 0, actions)

    def reveal(self, instance: Instance) -> Grid:
        return self.grid

    def payoff(self, robot: int) -> Any:
        return self.state.payoffs[robot]

    def choices(self, robot: int) -> int:
        return len(self.grid.exits)

    def allows(self, robot: int, action: int) -> bool:
        return 0 <= action < len(self.grid.exits) and self.grid.moves(action) != 0

    def distance(self, instance: Instance, robot: int, other: int) -> float:
        tally = self.state.tally[0]
        cells = self.state.trail[(tally["clock"] - tally["origin"]) // _TICK % RECENT]
        here, there = self.grid.place(cells[robot]), self.grid.place(cells[other])
        return math.sqrt((here[0] - there[0]) ** 2 + (here[1] - there[1]) ** 2)

    def scene(self, out: Actions) -> None:
        out[0] = self.state.tally[0]["peak"]

    def advance(self, instance: Instance, round: int, actions: Actions) -> None:
        tally, trail = self.state.tally[0], self.state.trail[round % RECENT]
        tally["clock"] = tally["origin"] + round * _TICK
        self.move_intruder(Random(instance.key[0]), round)
        for robot in range(len(actions)):
            trail[robot] = actions[robot]
        shed = self.look(actions)
        earned, potential = self.share_out(actions)

        if round == 0:  # the start has pay-offs, but counts in no metric
            tally["intruders"] = tally["unseen_rounds"] = tally["rounds_with_interest"] = 0
            tally["error"] = tally["potential"] = tally["idleness"] = 0.0
            tally["ages"], tally["found"] = 0, -1
            return
        tally["potential"] += potential
        tally["ages"] += self.reachable_count - shed
        tally["idleness"] += tally["ages"]
        if tally["peak"] != NOWHERE:
            tally["rounds_with_interest"] += 1
            tally["error"] += 1.0 - earned / tally["interest"]
            if tally["found"] < 0:
                tally["intruders"] += 1
                tally["found"] = 0
            if self.state.cells[tally["peak"]]["mark"] > tally["clock"]:
                tally["found"] = 1
            tally["unseen_rounds"] += 1 - tally["found"]

    def move_intruder(self, random: Random, round: int) -> None:
        tally = self.state.tally[0]
        while round > tally["until"]:
            tally["stay"] += 1
            stay = self.intruder.stay(tally["stay"], random)
            tally["peak"], tally["until"], tally["moved"] = stay.cell, stay.until, tally["clock"]
            if stay.jumped:
                tally["found"] = -1
            if stay.cell != NOWHERE:
                row, column = self.grid.place(stay.cell)
                tally["interest"] = self.bell.total(row, column)

    def refresh(self, here: int) -> None:
        """Bring the cells in view up to date with this run and this place of the peak."""
        tally = self.state.tally[0]
        self.state.refreshed[here] = tally["clock"]
        peak_row, peak_column = self.grid.place(max(tally["peak"], 0))
        for entry in self.sight.entries(here):
            index = self.sight.cell(here, entry)
            cell, (row, column) = self.state.cells[index], self.grid.place(widen(index))
            interest = self.bell.at(row - peak_row, column - peak_column)
            cell["interest"] = 0.0 if tally["peak"] == NOWHERE else interest
            cell["mark"] = max(cell["mark"], tally["origin"])

    def look(self, actions: Actions) -> int:
        """Count each cell's watchers. Return the age that reachable cells shed."""
        tally, shed = self.state.tally[0], 0
        clock, moved = tally["clock"], tally["moved"]
        for robot in range(len(actions)):
            here = widen(actions[robot])
            if self.state.refreshed[np.uint64(here)] < moved:
                self.refresh(here)
            for entry in self.sight.entries(here):
                index = self.sight.cell(here, entry)
                cell = self.state.cells[index]
                if self.sees_only_reachable or self.reachable[index]:
                    shed += clock - (cell["mark"] & -_TICK)
                cell["mark"] = max(cell["mark"], clock) + 1
        return shed // _TICK

    def share_out(self, actions: Actions) -> tuple[float, float]:
        """Work out each pay-off. Return their sum, and φ."""
        earned = potential = 0.0
        for robot in range(len(actions)):
            here, payoff, own_potential = widen(actions[robot]), 0.0, 0.0
            for entry in self.sight.entries(here):
                cell = self.state.cells[self.sight.cell(here, entry)]
                watchers = cell["mark"] & (_TICK - 1)
                payoff += cell["interest"] * self.share[watchers]
                own_potential += cell["interest"] * self.harmonic_share[watchers]
            self.state.payoffs[robot] = payoff
            earned, potential = earned + payoff, potential + own_potential
        return earned, potential

    def covered(self, round: int) -> float:
        """Each recent cell is counted in the round that last saw it, split among its watchers."""
        state, total = self.state, 0.0
        for recent in range(max(round - RECENT, 0) + 1, round + 1):
            clock = state.tally[0]["origin"] + recent * _TICK
            for robot in range(len(state.payoffs)):
                here = widen(state.trail[recent % RECENT, robot])
                for entry in self.sight.entries(here):
                    watchers = state.cells[self.sight.cell(here, entry)]["mark"] - clock
                    total += self.share[watchers] if watchers < _TICK else 0.0
        return math.floor(total + 0.5)

    def score(self, instance: Instance, round: int, actions: Actions, out: Floats) -> None:
        tally = self.state.tally[0]
        present = tally["intruders"] > 0
        out[0] = tally["error"] / tally["rounds_with_interest"] if present else math.nan
        out[1] = tally["potential"] / round
        out[2] = self.covered(round)
        out[3] = tally["idleness"] / round / self.reachable_count
        out[4] = tally["unseen_rounds"] / tally["intruders"] if present else math.nan
