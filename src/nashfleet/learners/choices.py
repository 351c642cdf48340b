"""Ways to choose an action from what each is expected to pay; −∞ marks one that cannot be taken.

If all robots switch to their best response at once, they herd: they rush to the same neglected
task, and then all leave it. The choices here hold some of them back.
"""

import math
from typing import NamedTuple, Protocol

from nashfleet.core.arrays import Floats
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.core.protocol import IDLE, Turn

_FULL_GAIN = 1 / 3  # of the best pay-off: a gain from which a robot is most eager to move


class Choice(Protocol):
    def choose(self, payoffs: Floats, current: int, turn: Turn) -> int:
        """The next action. This may overwrite `payoffs`."""

    def stickiness(self) -> float:
        """About how often a robot keeps an action that is not its best."""


@kernel
class Inertial(NamedTuple):
    """Keep the current action with chance `inertia`; otherwise respond best, ties at random."""

    inertia: float

    def choose(self, payoffs: Floats, current: int, turn: Turn) -> int:
        if current != IDLE and turn.random.uniform(0) < self.inertia:
            return current
        return _best(payoffs, turn.random.uniform(1))

    def stickiness(self) -> float:
        return self.inertia


@kernel
class Cautious(NamedTuple):
    """Move more readily the more there is to gain, and not always to the very best action.

    With g the best gain as a share of the best pay-off, a robot moves with chance
    `eagerness`·min(1, 3g). It draws among the better actions in proportion to the eighth power of
    their gain. A best response is never left, so play rests exactly where `Inertial` play would.
    Pay-offs must not be negative.
    """

    eagerness: float

    def choose(self, payoffs: Floats, current: int, turn: Turn) -> int:
        best = _largest(payoffs)
        now = 0.0 if current == IDLE else payoffs[current]
        if not best > now:
            return current
        chance = self.eagerness * min(1.0, (best - now) / best / _FULL_GAIN)
        if current != IDLE and turn.random.uniform(0) >= chance:
            return current
        for action in range(len(payoffs)):
            payoffs[action] = (max(payoffs[action] - now, 0.0) / (best - now)) ** 8
        return _draw(payoffs, turn.random.uniform(1))

    def stickiness(self) -> float:
        return 1.0 - self.eagerness


@kernel
class InTurn(NamedTuple):
    """One robot responds best every `pace` rounds. A best response is kept."""

    robots: int
    pace: int

    def choose(self, payoffs: Floats, current: int, turn: Turn) -> int:
        waiting = turn.round % (self.robots * self.pace) != turn.robot * self.pace
        if current != IDLE and (waiting or payoffs[current] == _largest(payoffs)):
            return current
        return _best(payoffs, turn.random.uniform(1))

    def stickiness(self) -> float:
        return 1.0 - 1.0 / (self.robots * self.pace)


@kernel
class Trembling(NamedTuple):
    """Another choice, but with chance `tremble`/round any action that can be taken."""

    steady: Choice
    tremble: float

    def choose(self, payoffs: Floats, current: int, turn: Turn) -> int:
        if turn.random.uniform(2) * turn.round >= self.tremble:
            return self.steady.choose(payoffs, current, turn)
        for action in range(len(payoffs)):
            payoffs[action] = 1.0 if payoffs[action] > -math.inf else 0.0
        return _draw(payoffs, turn.random.uniform(1))

    def stickiness(self) -> float:
        return self.steady.stickiness()


@jitable
def _best(payoffs: Floats, uniform: float) -> int:
    """A best action, each as likely as any other."""
    best, ties = _largest(payoffs), 0
    for action in range(len(payoffs)):
        ties += payoffs[action] == best
    skipped = widen(uniform * ties)
    for action in range(len(payoffs) if best > -math.inf else 0):
        if payoffs[action] == best:
            if skipped == 0:
                return action
            skipped -= 1
    return IDLE


@jitable
def _largest(values: Floats) -> float:
    largest = -math.inf
    for index in range(len(values)):
        largest = max(largest, values[index])
    return largest


@jitable
def _draw(weights: Floats, uniform: float) -> int:
    """An index, drawn in proportion to `weights`."""
    total = 0.0
    for index in range(len(weights)):
        total += weights[index]
    chosen, below, target = IDLE, 0.0, uniform * total
    for index in range(len(weights)):
        if weights[index] > 0 and below <= target:
            chosen, below = index, below + weights[index]
    return chosen
