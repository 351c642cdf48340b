"""The patrol game's kernel.

With W the interest and n(q) the number of robots that see cell q,

    u_i = Σ_{q in footprint} W(q)/n(q)         φ = Σ_q W(q) · (1 + ½ + … + 1/n(q))

A round touches only the cells that some robot sees. Each cell holds the time when it was last
seen, on a clock that runs on from one run to the next, so the map is never swept or cleared.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Bools, Floats, Ints, blank
from nashfleet.core.jit import kernel, lowest_bit, widen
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


class Instance(NamedTuple):
    starts: Actions  # [robot]
    key: NDArray[np.uint64]  # [0]: of the intruder's stream


class State(NamedTuple):
    """All that changes."""

    tally: NDArray[np.void]  # [0]
    last_seen: Ints  # [cell]
    watchers: NDArray[np.uint16]  # [cell]: n(q), when it was last seen
    payoffs: Floats  # [robot]
    trail: Actions  # [round % RECENT, robot]
    in_view: NDArray[np.uint32]  # the cells of one footprint after another
    interest: Floats  # and W at each
    ends: Ints  # [robot]: where its footprint ends in those two


def state_layout(cells: int, robots: int, footprint: int) -> State:
    return State(
        blank(1, dtype=_TALLY),
        blank(cells, dtype=np.int64),
        blank(cells, dtype=np.uint16),
        blank(robots),
        blank(RECENT, robots, dtype=np.int32),
        blank(robots * footprint, dtype=np.uint32),
        blank(robots * footprint),
        blank(robots, dtype=np.int64),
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
    shares: Floats  # [n]: 1/n, and (1 + ½ + … + 1/n)/n
    state: State

    def begin(self, instance: Instance, actions: Actions) -> None:
        tally = self.state.tally[0]
        tally["origin"] = tally["clock"] + 1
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
        cells = self.state.trail[(tally["clock"] - tally["origin"]) % RECENT]
        here, there = self.grid.place(cells[robot]), self.grid.place(cells[other])
        return math.sqrt((here[0] - there[0]) ** 2 + (here[1] - there[1]) ** 2)

    def scene(self, out: Actions) -> None:
        out[0] = self.state.tally[0]["peak"]

    def advance(self, instance: Instance, round: int, actions: Actions) -> None:
        tally, trail = self.state.tally[0], self.state.trail[round % RECENT]
        tally["clock"] = tally["origin"] + round
        for robot in range(len(actions)):
            trail[robot] = actions[robot]
        self.move_intruder(Random(instance.key[0]), round)
        refreshed = self.look(actions)
        earned, potential = self.share_out()

        if round == 0:  # the start has pay-offs, but counts in no metric
            tally["intruders"] = tally["unseen_rounds"] = tally["rounds_with_interest"] = 0
            tally["error"] = tally["potential"] = tally["idleness"] = 0.0
            tally["ages"], tally["found"] = 0, -1
            return
        tally["potential"] += potential
        tally["ages"] += self.reachable_count - refreshed
        tally["idleness"] += tally["ages"]
        if tally["peak"] != NOWHERE:
            tally["rounds_with_interest"] += 1
            tally["error"] += 1.0 - earned / tally["interest"]
            if tally["found"] < 0:
                tally["intruders"] += 1
                tally["found"] = 0
            if self.state.last_seen[tally["peak"]] == tally["clock"]:
                tally["found"] = 1
            tally["unseen_rounds"] += 1 - tally["found"]

    def move_intruder(self, random: Random, round: int) -> None:
        tally = self.state.tally[0]
        while round > tally["until"]:
            tally["stay"] += 1
            stay = self.intruder.stay(tally["stay"], random)
            tally["peak"], tally["until"] = stay.cell, stay.until
            if stay.jumped:
                tally["found"] = -1
            if stay.cell != NOWHERE:
                row, column = self.grid.place(stay.cell)
                tally["interest"] = self.bell.total(row, column)

    def look(self, actions: Actions) -> int:
        """List each footprint and count watchers. Return the age that reachable cells shed."""
        state, sight, tally = self.state, self.sight, self.state.tally[0]
        clock, origin, present = tally["clock"], tally["origin"], tally["peak"] != NOWHERE
        peak_row, peak_column = self.grid.place(max(tally["peak"], 0))
        listed, refreshed = np.uint64(0), 0
        for robot in range(len(actions)):
            here = widen(actions[robot])
            row, column = self.grid.place(here)
            for word in range(sight.visible.shape[1]):
                bits = sight.visible[here, word]
                while bits:
                    offset = np.uint64(64 * word + lowest_bit(bits))
                    bits &= bits - np.uint64(1)
                    down, right = sight.down[offset], sight.right[offset]
                    cell = np.uint64(here + down * self.grid.columns + right)
                    last = state.last_seen[cell]
                    state.last_seen[cell] = clock
                    state.watchers[cell] = state.watchers[cell] * (last == clock) + 1
                    refreshed += (clock - max(last, origin)) * self.reachable[cell]
                    interest = self.bell.at(row + down - peak_row, column + right - peak_column)
                    state.in_view[listed] = cell
                    state.interest[listed] = interest if present else 0.0
                    listed += np.uint64(1)
            state.ends[robot] = listed
        return refreshed

    def share_out(self) -> tuple[float, float]:
        """Work out each pay-off. Return their sum, and φ."""
        state = self.state
        earned, potential, first = 0.0, 0.0, 0
        for robot in range(len(state.payoffs)):
            payoff = own_potential = 0.0
            for entry in range(first, state.ends[robot]):
                listed = np.uint64(entry)
                watchers = state.watchers[state.in_view[listed]]
                payoff += state.interest[listed] * self.shares[watchers, 0]
                own_potential += state.interest[listed] * self.shares[watchers, 1]
            state.payoffs[robot], first = payoff, state.ends[robot]
            earned, potential = earned + payoff, potential + own_potential
        return earned, potential

    def covered(self, round: int) -> float:
        """Each recent cell is counted in the round that last saw it, split among its watchers."""
        state, sight, total = self.state, self.sight, 0.0
        for recent in range(max(round - RECENT, 0) + 1, round + 1):
            for here in state.trail[recent % RECENT]:
                for offset in range(len(sight.down)):
                    if (sight.visible[here, offset // 64] >> np.uint64(offset % 64)) & np.uint64(1):
                        cell = here + sight.down[offset] * self.grid.columns + sight.right[offset]
                        if state.last_seen[cell] == state.tally[0]["origin"] + recent:
                            total += self.shares[state.watchers[cell], 0]
        return math.floor(total + 0.5)

    def score(self, instance: Instance, round: int, actions: Actions, out: Floats) -> None:
        tally = self.state.tally[0]
        present = tally["intruders"] > 0
        out[0] = tally["error"] / tally["rounds_with_interest"] if present else math.nan
        out[1] = tally["potential"] / round
        out[2] = self.covered(round)
        out[3] = tally["idleness"] / round / self.reachable_count
        out[4] = tally["unseen_rounds"] / tally["intruders"] if present else math.nan
