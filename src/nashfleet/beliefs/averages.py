"""Beliefs that average what was seen: σ ← σ + α·(seen − σ), from a random start."""

import math
from typing import NamedTuple

from nashfleet.beliefs.confusion import confusion
from nashfleet.core.arrays import Floats, blank
from nashfleet.core.jit import jitable, kernel
from nashfleet.core.random import Random

_NEVER_SURE = 1e-9  # an action with no chance at all could never be believed in again


class Tally(NamedTuple):
    total: Floats  # [0]: the weight of all that was seen, the start included


@kernel
class Counts(NamedTuple):
    """A `Belief`: each action's share of those seen. The start counts for less than one."""

    def layout(self, actions: int) -> tuple[Tally, None]:
        return Tally(blank(1)), None

    def prime(self, track: Tally, chances: Floats, random: Random) -> None:
        track.total[0] = _scatter(chances, random) / len(chances)

    def observe(self, track: Tally, work: None, chances: Floats, action: int) -> float:
        track.total[0] += 1.0
        return _step_towards(chances, action, 1.0 / track.total[0])

    def miss(self, track: Tally) -> None:
        pass


@kernel
class Fading(NamedTuple):
    """A `Belief` with α = (t + 1)^−`decay` at the t-th observation; at 0 it is the last one.

    With an `error`, what counts as seen is the posterior of the true action.
    """

    decay: float
    error: float

    def layout(self, actions: int) -> tuple[Tally, None]:
        return Tally(blank(1)), None

    def prime(self, track: Tally, chances: Floats, random: Random) -> None:
        _scatter(chances, random)
        track.total[0] = 1.0

    def observe(self, track: Tally, work: None, chances: Floats, action: int) -> float:
        track.total[0] += 1.0
        step = float(track.total[0] ** -self.decay)
        if self.error == 0:
            return _step_towards(chances, action, step)
        slope, floor = confusion(self.error, len(chances))
        evidence = slope * (chances[action] + _NEVER_SURE)
        evidence += floor * (1.0 + _NEVER_SURE * len(chances))
        for true in range(len(chances)):
            joint = (chances[true] + _NEVER_SURE) * (floor + (slope if true == action else 0.0))
            chances[true] += step * (joint / evidence - chances[true])
        return math.nan

    def miss(self, track: Tally) -> None:
        pass


@jitable
def _scatter(chances: Floats, random: Random) -> float:
    """Make the chances proportional to weights from (0, 1], and return the weights' sum."""
    total = 0.0
    for action in range(len(chances)):
        chances[action] = 1.0 - random.uniform(action)
        total += chances[action]
    for action in range(len(chances)):
        chances[action] /= total
    return total


@jitable
def _step_towards(chances: Floats, action: int, step: float) -> float:
    for other in range(len(chances)):
        chances[other] *= 1.0 - step
    chances[action] += step
    return step
