"""Ways to choose an action from what each is expected to pay; −∞ marks one that cannot be taken.

If all robots switch to their best response at once, they herd: they rush to the same neglected
task, and then all leave it. Both choices here hold some of them back.
"""

import math
from typing import NamedTuple, Protocol

from nashfleet.core.arrays import Floats
from nashfleet.core.jit import jitable, kernel
from nashfleet.core.protocol import IDLE
from nashfleet.core.random import Random

_MOST_EAGER = 0.9
_FULL_GAIN = 1 / 3  # of the best pay-off: a gain from which a robot is most eager to move


class Choice(Protocol):
    def choose(self, payoffs: Floats, current: int, random: Random) -> int:
        """The next action. This may overwrite `payoffs`."""


@kernel
class Inertial(NamedTuple):
    """Keep the current action with chance `inertia`; otherwise respond best, ties at random."""

    inertia: float

    def choose(self, payoffs: Floats, current: int, random: Random) -> int:
        if current != IDLE and random.uniform(0) < self.inertia:
            return current
        best = _largest(payoffs)
        for action in range(len(payoffs)):
            payoffs[action] = 1.0 if payoffs[action] == best else 0.0
        return _draw(payoffs, random.uniform(1)) if best > -math.inf else IDLE


@kernel
class Cautious(NamedTuple):
    """Move more readily the more there is to gain, and not always to the very best action.

    With g the best gain as a share of the best pay-off, a robot moves with chance
    0.9·min(1, 3g). It draws among the better actions in proportion to the eighth power of their
    gain. A best response is never left, so play rests exactly where `Inertial` play would.
    Pay-offs must not be negative.
    """

    def choose(self, payoffs: Floats, current: int, random: Random) -> int:
        best = _largest(payoffs)
        now = 0.0 if current == IDLE else payoffs[current]
        if not best > now:
            return current
        eagerness = _MOST_EAGER * min(1.0, (best - now) / best / _FULL_GAIN)
        if current != IDLE and random.uniform(0) >= eagerness:
            return current
        for action in range(len(payoffs)):
            payoffs[action] = (max(payoffs[action] - now, 0.0) / (best - now)) ** 8
        return _draw(payoffs, random.uniform(1))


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
