"""Learning from one's own pay-off, over closed tours of T states.

A robot remembers its last two tours and what each paid: the sum of its pay-offs, less ψ. At the
end of a tour a rule says which of the two to go by, and whether to replay it or to try a new tour
from a neighbouring cell. A tour of one state is a place, so with T = 1 this is the rule itself.
The first tour begins with round 0, where the robot starts.

A robot that chooses its own period makes it part of each experiment, and compares tours by what
they paid per round. One on a vehicle holds each state as its goal until it gets there, so that a
pay-off is put down to the state that earned it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Floats, Ints, blank
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.core.protocol import Turn
from nashfleet.core.random import Random
from nashfleet.learners.patrol.rules import Rate, Rule
from nashfleet.learners.patrol.tour_planning import Sketch, plan_tour, sketch_layout
from nashfleet.world.grid import NO_MOVE, Shape, nth_move, size_of_set
from nashfleet.world.site import Site

AUTO = 0
"""In place of a period: the robot chooses its own."""

_HALVE, _DOUBLE = 0.8, 0.04  # the chances that an experiment does so to its own period
_NONE = 2**40  # in place of a state or its rank

_LAP = np.dtype(
    [
        ("now", np.uint64),  # the robot's place in `tours`
        ("end", np.uint64),  # where the tour under way ends there
        ("waited", np.int64),  # rounds, for the vehicle to reach that state
        ("period", np.int64),
        ("earned", np.float64),  # on that tour so far
        ("psi", np.float64),
        ("older_period", np.int64),
        ("older_earned", np.float64),
        ("older_psi", np.float64),
    ]
)


class Memory(NamedTuple):
    lap: NDArray[np.void]  # [0]
    tours: Actions  # the last two, one in each half; a new one takes the place of the older
    sketch: Sketch


def memory_layout(shape: Shape, longest: int) -> Memory:
    tours = blank(2 * longest, dtype=np.int32)
    return Memory(blank(1, dtype=_LAP), tours, sketch_layout(shape, longest))


@kernel
class Tours(NamedTuple):
    """A `Policy` that needs no messages."""

    rule: Rule
    rate: Rate
    periods: Ints  # [robot]
    pairs: Floats  # [spot]: a pair's term of ψ
    ceilings: Floats  # [robot]: the most that it can see in a round

    def begin(self, memory: Memory, view: Site, turn: Turn) -> None:
        lap = memory.lap[0]
        lap["period"] = lap["older_period"] = max(self.periods[turn.robot], 1)
        lap["now"], lap["end"], lap["waited"] = 0, lap["period"], 0
        lap["earned"], lap["older_earned"], lap["older_psi"] = 0.0, -math.inf, 0.0
        tour = memory.tours[: lap["period"]]
        lap["psi"] = self.lay_out(memory, view, turn.robot, turn.action, tour, turn.random)

    def decide(self, memory: Memory, heard: None, view: Site, turn: Turn) -> int:
        lap = memory.lap[0]
        if turn.action != memory.tours[lap["now"]]:
            if lap["waited"] < view.patience:
                lap["waited"] += 1
                return widen(memory.tours[lap["now"]])
            memory.tours[lap["now"]] = turn.action
        lap["waited"] = 0
        lap["earned"] += turn.payoff
        lap["now"] += np.uint64(1)
        if lap["now"] == lap["end"]:
            self.next_tour(memory, view, turn)
        return widen(memory.tours[lap["now"]])

    def next_tour(self, memory: Memory, site: Site, turn: Turn) -> None:
        lap, tours, half = memory.lap[0], memory.tours, len(memory.tours) // 2
        newer = widen(lap["end"]) - lap["period"]
        older = half - newer
        gain = _gain(lap) / (self.ceilings[turn.robot] * lap["period"])
        rate = self.rate.at(turn.round, lap["period"])
        by_newer, experiment, avoids = self.rule.judge(gain, rate, turn.random.fork(0))
        chosen, start = newer if by_newer else older, _NONE
        period = lap["period"] if by_newer else lap["older_period"]
        psi = lap["psi"] if by_newer else lap["older_psi"]
        if experiment:
            one = widen(tours[chosen]) if avoids > 0 else _NONE
            other = widen(tours[half - chosen]) if avoids > 1 else _NONE
            start = _any_state_but(site, turn, one, other)
        if start != _NONE:
            if self.periods[turn.robot] == AUTO:
                period = _vary(period, half, turn.random.fork(3))
            tour = tours[older : older + period]
            psi = self.lay_out(memory, site, turn.robot, start, tour, turn.random.fork(2))
        elif by_newer:
            for step in range(period):
                tours[np.uint64(older + step)] = tours[np.uint64(newer + step)]
        lap["older_earned"], lap["older_psi"] = lap["earned"], lap["psi"]
        lap["older_period"] = lap["period"]
        lap["earned"], lap["psi"], lap["period"] = 0.0, psi, period
        lap["now"], lap["end"] = older, older + period

    def lay_out(
        self, memory: Memory, site: Site, robot: int, start: int, tour: Actions, random: Random
    ) -> float:
        """Plan a tour from a state, with a camera set at random in each later one. Return ψ."""
        psi, settings = 0.0, site.settings[robot]
        if len(tour) > 1:
            psi = plan_tour(
                site.grid, site.split(start)[0], tour, self.pairs, memory.sketch, random
            )
        for step in range(1, len(tour) if settings > 1 else 0):
            tour[step] = site.state(tour[step], random.below(len(tour) + step, settings))
        tour[0] = start
        return psi


@jitable
def _gain(lap: np.void) -> float:
    """How much more the newer tour paid than the older would have in as many rounds."""
    if lap["period"] == lap["older_period"]:
        return float((lap["earned"] - lap["psi"]) - (lap["older_earned"] - lap["older_psi"]))
    # ψ grows with the period, so it can rank only tours of the same one.
    return float(lap["earned"] - lap["older_earned"] * lap["period"] / lap["older_period"])


@jitable
def _vary(period: int, longest: int, random: Random) -> int:
    """Half the period, the same or double. Long tours learn slowly, so they must earn a place."""
    draw = random.uniform(0)
    if draw < _HALVE:
        return max(period // 2, 1)
    return min(2 * period, longest) if draw < _HALVE + _DOUBLE else period


@jitable
def _any_state_but(site: Site, turn: Turn, one: int, other: int) -> int:
    """A state that is one move away, each as likely as any other; or `_NONE` if none is left."""
    here = site.split(turn.action)[0]
    moves = site.grid.moves(here)
    ranks = _rank(site, here, one), _rank(site, here, other) if other != one else _NONE
    first, second = min(ranks), max(ranks)
    left = size_of_set(moves) * site.settings[turn.robot] - (first < _NONE) - (second < _NONE)
    if left == 0:
        return _NONE
    rank = turn.random.below(1, left)
    rank += rank >= first
    rank += rank >= second
    setting, move = divmod(rank, size_of_set(moves))
    return site.state(site.grid.after(here, nth_move(moves, move)), setting)


@jitable
def _rank(site: Site, here: int, state: int) -> int:
    """How many of the states that are one move from a cell come before this one."""
    if state == _NONE:
        return _NONE
    (cell, setting), moves = site.split(state), site.grid.moves(here)
    move = site.grid.move_to(here, cell)
    if move == NO_MOVE:
        return _NONE
    return setting * size_of_set(moves) + size_of_set(moves & ((1 << move) - 1))
