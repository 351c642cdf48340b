"""The assignment game's kernels.

Robot i succeeds at task m with chance p[i, m], independently, and several may take one task.
Unless tasks have costs or need several robots (see `world.crews`),

    value(a) = Σ_m V[m] · (1 − Π_{i: a_i = m} (1 − p[i, m]))

Against beliefs σ, taking m adds V[m] · p[i, m] · Π_{j≠i} (1 − σ_j(m) · p[j, m]) to the expected
value. Products over all robots but one are made of a product from each end, with no division:
a factor of exactly 0 is then no special case, and the one left out has no effect at all.
"""

import math
from typing import NamedTuple

from nashfleet.core.arrays import Actions, Bools, Floats, Ints
from nashfleet.core.jit import kernel, seldom, widen
from nashfleet.core.protocol import IDLE
from nashfleet.games.assignment.events import Present
from nashfleet.games.assignment.left import OUTBID, OVERLOOKED, explain
from nashfleet.games.settling import SETTLING_METRICS, Rest
from nashfleet.world.crews import Crews, Terms

METRICS = ("value", "reward", "equilibrium", "exploitability", *SETTLING_METRICS, "switches")
_METRIC_COUNT = len(METRICS)
_ROUNDING = 1e-12  # as a share of a pay-off: a smaller gain is none


class Instance(NamedTuple):
    success: Floats  # [robot, task]: p
    values: Floats  # [task]: V, before any event
    positions: Floats  # [robot, axis]


@kernel
class Tasks(NamedTuple):
    """The view: the tasks as they are now, everyone's chances, and who is working."""

    success: Floats
    values: Floats
    costs: Floats
    needs: Ints
    working: Bools

    def digest(self, chances: Floats, undone: Floats) -> None:
        """`undone[i, m]`: the chance that no robot but i does m. The last row is working room."""
        robots, tasks = self.success.shape
        later = undone[robots]
        for task in range(tasks):
            undone[0, task] = later[task] = 1.0
        for robot in range(robots - 1):
            works = 1.0 if self.working[robot] else 0.0
            for task in range(tasks):
                fails = 1.0 - chances[robot, task] * self.success[robot, task] * works
                undone[robot + 1, task] = undone[robot, task] * fails
        for robot in range(robots - 1, -1, -1):
            works = 1.0 if self.working[robot] else 0.0
            for task in range(tasks):
                undone[robot, task] *= later[task]
                later[task] *= 1.0 - chances[robot, task] * self.success[robot, task] * works

    def expected(self, robot: int, chances: Floats, undone: Floats, out: Floats) -> None:
        """What the robot expects to add by taking each task; −∞ where it could add nothing."""
        works = 1.0 if self.working[robot] else 0.0
        for task in range(len(out)):
            alone = self.values[task] * self.success[robot, task] * works
            out[task] = alone * undone[robot, task] if alone > 0 else -math.inf


@kernel
class Board(NamedTuple):
    """The `Arena`. Nothing is done until the last joint action is scored."""

    terms: Terms  # whose values are those of `now`
    now: Present
    crews: Crews
    reasons: Floats  # [task]
    last: Actions  # [robot]
    switches: Ints  # [0]
    rest: Rest

    def begin(self, instance: Instance, actions: Actions) -> None:
        for robot in range(len(actions)):
            actions[robot] = self.last[robot] = IDLE
        self.switches[0] = 0
        self.rest.disturb(1)
        self.now.rewind(instance.values)
        self.now.wind(1)

    def reveal(self, instance: Instance) -> Tasks:
        values, costs, needs = self.terms
        return Tasks(instance.success, values, costs, needs, self.now.working)

    def payoff(self, robot: int) -> float:
        return math.nan

    def choices(self, robot: int) -> int:
        return len(self.reasons)

    def allows(self, robot: int, action: int) -> bool:
        return IDLE <= action < len(self.reasons)

    def distance(self, instance: Instance, robot: int, other: int) -> float:
        at, square = instance.positions, 0.0
        for axis in range(at.shape[1]):
            square += (at[robot, axis] - at[other, axis]) ** 2
        return math.sqrt(square)

    def advance(self, instance: Instance, round: int, actions: Actions) -> bool:
        now = self.now
        if now.changed_in(round):
            self.rest.disturb(round)
        for robot in range(len(actions)):
            old = self.last[robot]
            if actions[robot] != old:
                self.switches[0] += old != IDLE and now.working[robot] and now.open[old]
                self.last[robot] = actions[robot]
                self.rest.disturb(round)
        if now.is_final() and self.rest.may_stop(round) and _largest_gain(self, instance) == 0:
            return True
        now.wind(round + 1)
        return False

    def scene(self, out: Actions) -> None:
        pass

    def score(self, instance: Instance, round: int, actions: Actions, out: Floats) -> None:
        self.now.rewind(instance.values)  # `advance` has already made the next round's changes
        self.now.wind(round)
        gain, value, total = _largest_gain(self, instance), 0.0, 0.0
        for task in range(len(self.reasons)):
            value += self.terms.values[task] - self.crews.loss[task]
            total += self.terms.values[task]
        out[0], out[1] = value, value / total if total > 0 else math.nan
        out[2], out[3] = 1.0 if gain == 0 else 0.0, gain
        settled = gain == 0 and self.rest.has_lasted(round)
        out[4], out[5] = (1.0, float(self.rest.since[0])) if settled else (0.0, math.nan)
        out[6] = self.switches[0]
        explain(instance.success, self.terms, self.now, self.crews, self.reasons)
        for task in range(len(self.reasons)):
            out[_METRIC_COUNT + task] = self.reasons[task]
        self.now.wind(round + 1)


@seldom
def _largest_gain(board: Board, instance: Instance) -> float:
    """The most that one robot could add by changing alone. This fills `crews` and `reasons`."""
    crews, terms, success = board.crews, board.terms, instance.success
    crews.clear()
    for robot in range(len(board.last)):
        if board.last[robot] != IDLE and board.now.working[robot]:
            crews.enlist(robot, widen(board.last[robot]), success[robot, board.last[robot]])
    crews.weigh_all(terms)
    for task in range(len(board.reasons)):
        board.reasons[task] = OUTBID

    gain = 0.0
    for robot in range(len(board.last)):
        adds, taken = crews.adds(terms, robot), crews.task[robot]
        enough = adds + _ROUNDING * crews.stake[robot] * crews.chance[robot]
        if enough < 0:
            gain = max(gain, -adds)
        for task in range(len(board.reasons) if board.now.working[robot] else 0):
            instead = crews.would_add(terms, task, success[robot, task])
            if instead > max(enough, _ROUNDING * terms.costs[task]) and task != taken:
                gain, board.reasons[task] = max(gain, instead - adds), OVERLOOKED
    return gain
