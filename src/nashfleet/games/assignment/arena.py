"""The assignment game's kernels.

Robot i succeeds at task m with chance p[i, m], independently, and several may take one task:

    value(a) = Σ_m V[m] · (1 − Π_{i: a_i = m} (1 − p[i, m]))

Against beliefs σ, taking m adds V[m] · p[i, m] · Π_{j≠i} (1 − σ_j(m) · p[j, m]) to the expected
value. Products over all robots but one are made of a product from each end, with no division:
a factor of exactly 0 is then no special case, and the one left out has no effect at all.
"""

import math
from typing import NamedTuple

from nashfleet.core.arrays import Actions, Floats
from nashfleet.core.jit import kernel
from nashfleet.core.protocol import IDLE
from nashfleet.games.settling import Rest

_NO_GAIN = 1 + 1e-12  # a smaller ratio of pay-offs is rounding


class Instance(NamedTuple):
    success: Floats  # [robot, task]: p
    values: Floats  # [task]: V
    positions: Floats  # [robot, axis]


@kernel
class Tasks(NamedTuple):
    """The view: every robot knows the values, and everyone's chances."""

    success: Floats
    values: Floats

    def digest(self, chances: Floats, undone: Floats) -> None:
        """`undone[i, m]`: the chance that no robot but i does m. The last row is working room."""
        robots, tasks = self.success.shape
        later = undone[robots]
        for task in range(tasks):
            undone[0, task] = later[task] = 1.0
        for robot in range(robots - 1):
            for task in range(tasks):
                fails = 1.0 - chances[robot, task] * self.success[robot, task]
                undone[robot + 1, task] = undone[robot, task] * fails
        for robot in range(robots - 1, -1, -1):
            for task in range(tasks):
                undone[robot, task] *= later[task]
                later[task] *= 1.0 - chances[robot, task] * self.success[robot, task]

    def expected(self, robot: int, chances: Floats, undone: Floats, out: Floats) -> None:
        """What the robot expects to add by taking each task; −∞ where it has no chance."""
        for task in range(len(out)):
            chance = self.success[robot, task]
            out[task] = (
                self.values[task] * chance * undone[robot, task] if chance > 0 else -math.inf
            )


@kernel
class Board(NamedTuple):
    """The `Arena`. Nothing happens until the last joint action is scored."""

    undone: Floats  # [task]
    undone_by_others: Floats  # [robot]: the chance that no other robot does its task
    last: Actions  # [robot]
    rest: Rest

    def begin(self, instance: Instance, actions: Actions) -> None:
        for robot in range(len(actions)):
            actions[robot] = self.last[robot] = IDLE
        self.rest.disturb(1)

    def reveal(self, instance: Instance) -> Tasks:
        return Tasks(instance.success, instance.values)

    def payoff(self, robot: int) -> float:
        return math.nan

    def choices(self, robot: int) -> int:
        return len(self.undone)

    def allows(self, robot: int, action: int) -> bool:
        return IDLE <= action < len(self.undone)

    def distance(self, instance: Instance, robot: int, other: int) -> float:
        at, square = instance.positions, 0.0
        for axis in range(at.shape[1]):
            square += (at[robot, axis] - at[other, axis]) ** 2
        return math.sqrt(square)

    def advance(self, instance: Instance, round: int, actions: Actions) -> bool:
        for robot in range(len(actions)):
            if actions[robot] != self.last[robot]:
                self.last[robot] = actions[robot]
                self.rest.disturb(round)
        return self.rest.may_stop(round) and self.largest_gain(instance, actions) == 0

    def scene(self, out: Actions) -> None:
        pass

    def score(self, instance: Instance, round: int, actions: Actions, out: Floats) -> None:
        gain, value, total = self.largest_gain(instance, actions), 0.0, 0.0
        for task in range(len(instance.values)):
            value += instance.values[task] * (1.0 - self.undone[task])
            total += instance.values[task]
        out[0], out[1], out[2], out[3] = value, value / total, 1.0 if gain == 0 else 0.0, gain
        settled = gain == 0 and self.rest.has_lasted(round)
        out[4], out[5] = (1.0, float(self.rest.since[0])) if settled else (0.0, math.nan)

    def largest_gain(self, instance: Instance, actions: Actions) -> float:
        """The most that one robot could add by changing alone. This also fills `undone`."""
        success, values = instance.success, instance.values
        robots = len(actions)
        for robot in range(robots):
            self.undone_by_others[robot] = 1.0
        for backwards in range(2):
            for task in range(len(values)):
                self.undone[task] = 1.0
            for step in range(robots):
                robot = robots - 1 - step if backwards else step
                taken = actions[robot]
                if taken != IDLE:
                    self.undone_by_others[robot] *= self.undone[taken]
                    self.undone[taken] *= 1.0 - success[robot, taken]

        gain = 0.0
        for robot in range(robots):
            taken, adds = actions[robot], 0.0
            if taken != IDLE:
                adds = values[taken] * success[robot, taken] * self.undone_by_others[robot]
            for task in range(len(values)):
                instead = values[task] * success[robot, task] * self.undone[task]
                if instead > adds * _NO_GAIN:
                    gain = max(gain, instead - adds)
        return gain
