"""The arena of every game of tables: it deals the types, moves through the stages, and scores.

Besides coming to rest, play can settle in its frequencies: from the first of the checks since
which no player could gain more than `tolerance` of its range of pay-offs, if there have been
`patience` of them. Checks come ever more seldom, 16 or so while the round number grows e-fold.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, Floats, Ints, blank
from nashfleet.core.jit import kernel, widen
from nashfleet.core.protocol import IDLE
from nashfleet.core.random import Random
from nashfleet.games.settling import Rest
from nashfleet.games.tables.form import END
from nashfleet.games.tables.referee import Referee, referee_layout
from nashfleet.games.tables.view import Tables, Units

_SPACING = 16


class Instance(NamedTuple):
    key: Any  # of the random numbers that pick the cases


class State(NamedTuple):
    case: Ints  # [0]: of the coming round
    stage: Ints  # [0]: likewise
    start: Ints  # [0]: the round before the stage's first
    played: Ints  # the case and the stage of the last round
    next_check: Ints  # [0]
    near: Ints  # how many checks in a row were within tolerance, and the round of the first
    limits: Ints  # [player]: how many actions it has now
    verdicts: Floats  # [stage]: equilibrium, exploitability, when it settled, each pay-off
    referee: Referee


def state_layout(view: Tables) -> State:
    stages, players = view.counts.shape
    one, two, each = (blank(size, dtype=np.int64) for size in (1, 2, players))
    verdicts = blank(stages, 3 + players)
    return State(one, one, one, two, one, two, each, verdicts, referee_layout(view))


@kernel
class Dealer(NamedTuple):
    """The `Arena`. Its details are the last case, each player's pay-off, and each voice's latest
    action and then frequencies."""

    tables: Tables
    units: Units
    cumulative: Floats  # [case]: the prior's running sum
    following: Ints  # [stage, cell], without the last stage; the first player is slowest
    stage_rounds: int
    tolerance: float
    checks: int  # how many in a row must be within tolerance
    pace: int  # the fewest rounds between two of them
    rest: Rest
    state: State

    def begin(self, instance: Instance, actions: Actions) -> None:
        self.deal(instance, 1)
        self.enter(0, 0)
        self.state.played[0], self.state.played[1] = self.state.case[0], 0
        self.state.referee.begin(self.tables, self.state.case[0])
        for robot in range(len(actions)):
            actions[robot] = IDLE

    def deal(self, instance: Instance, round: int) -> None:
        low, high, drawn = 0, len(self.cumulative) - 1, Random(instance.key).uniform(round)
        while low < high:
            middle = (low + high) >> 1
            low, high = (low, middle) if drawn < self.cumulative[middle] else (middle + 1, high)
        self.state.case[0] = low

    def enter(self, stage: int, round: int) -> None:
        state = self.state
        state.stage[0], state.start[0] = stage, round
        state.next_check[0], state.near[0] = round + self.pace, 0
        for player in range(len(state.limits)):
            state.limits[player] = self.tables.counts[stage, player]

    def reveal(self, instance: Instance) -> Tables:
        return self.tables

    def sense(self, instance: Instance, robot: int, sensed: Any) -> None:
        trait = self.tables.traits[self.state.case[0], robot]
        sensed.stage[0] = self.state.stage[0]
        sensed.type[0] = trait - self.tables.first_trait[robot]

    def payoff(self, robot: int) -> float:
        return math.nan

    def choices(self, robot: int) -> int:
        return widen(self.state.limits[robot])

    def allows(self, robot: int, action: int) -> bool:
        return bool(0 <= action < self.state.limits[robot])

    def distance(self, instance: Instance, robot: int, other: int) -> float:
        return 0.0

    def advance(self, instance: Instance, round: int, actions: Actions) -> bool:
        state, view = self.state, self.tables
        case, stage, cell = state.case[0], state.stage[0], 0
        state.played[0], state.played[1] = case, stage
        for player in range(len(actions)):
            cell = cell * state.limits[player] + actions[player]
            if state.referee.note(view.voice(stage, case, player), actions[player]):
                self.rest.disturb(round)
        if not view.fixed:
            self.deal(instance, round + 1)

        over = round - state.start[0] >= self.stage_rounds
        if round >= state.next_check[0]:
            state.next_check[0] = round + max(self.pace, (round - state.start[0]) // _SPACING)
            state.near[0] = state.near[0] + 1 if self.is_near(stage) else 0
            state.near[1] = round if state.near[0] == 1 else state.near[1]
            over |= self.rest.stop and state.near[0] >= self.checks
        if self.rest.may_stop(round):
            over |= state.referee.is_equilibrium(view, stage)
        if not over or stage == len(self.following) or self.following[stage, cell] == END:
            return bool(over)
        self.pronounce(stage, round)
        self.enter(self.following[stage, cell], round)
        return False

    def is_near(self, stage: int) -> bool:
        referee, near = self.state.referee, True
        referee.judge_frequencies(self.tables, stage)
        for player in range(len(referee.gains)):
            near &= referee.gains[player] <= self.tolerance * self.units.span[stage, player]
        return near

    def pronounce(self, stage: int, round: int) -> None:
        """Write a stage's verdict. The referee is left with the frequencies."""
        state, units, verdict = self.state, self.units, self.state.verdicts[stage]
        holds, since = state.referee.is_equilibrium(self.tables, stage), math.inf
        if holds and self.rest.has_lasted(round):
            since = float(self.rest.since[0])
        if self.is_near(stage) and state.near[0] >= self.checks:
            since = min(since, float(state.near[1]))
        verdict[0], verdict[1], verdict[2] = 1.0 if holds else 0.0, 0.0, since
        for player in range(len(state.limits)):
            unit = units.unit[stage, player]
            verdict[1] = max(verdict[1], unit * state.referee.gains[player])
            verdict[3 + player] = units.shift[stage, player] + unit * state.referee.worth[player]

    def scene(self, out: Actions) -> None:
        out[0], out[1] = self.state.played[0], self.state.played[1]

    def score(self, instance: Instance, round: int, actions: Actions, out: Floats) -> None:
        state, referee, players = self.state, self.state.referee, len(actions)
        if state.played[1] == state.stage[0]:
            self.pronounce(state.stage[0], round)
        holds, exploitability, since = 1.0, 0.0, 0.0
        for player in range(players):
            out[5 + player] = 0.0
        for stage in range(len(state.verdicts)):
            if stage == 0 or referee.last[stage] != IDLE:  # the first player's voice in it
                verdict = state.verdicts[stage]
                holds, exploitability = holds * verdict[0], max(exploitability, verdict[1])
                since = max(since, verdict[2])
                for player in range(players):
                    out[5 + player] += verdict[3 + player]
        out[0], out[1], out[4] = holds, exploitability, state.played[0]
        out[2], out[3] = (1.0, since) if since < math.inf else (0.0, math.nan)

        at = 5 + players
        for voice in range(len(referee.last)):
            out[at] = referee.last[voice]
            for action in range(self.tables.options[voice]):
                out[at + 1 + action] = referee.chances[voice, action]
            at += 1 + self.tables.options[voice]
