"""Fictitious play's belief: each action's share of all those seen, from small random weights."""

from typing import NamedTuple

from nashfleet.core.arrays import Floats, blank
from nashfleet.core.jit import kernel
from nashfleet.core.random import Random


class Tally(NamedTuple):
    """An action's count is its chance times this total, so the counts need no array."""

    total: Floats


@kernel
class Counts(NamedTuple):
    """A `Belief`. The starting weights together count for less than one observation."""

    def layout(self, actions: int) -> tuple[Tally, None]:
        return Tally(blank(1)), None

    def prime(self, track: Tally, chances: Floats, random: Random) -> None:
        total = 0.0
        for action in range(len(chances)):
            chances[action] = 1.0 - random.uniform(action)
            total += chances[action]
        for action in range(len(chances)):
            chances[action] /= total
        track.total[0] = total / len(chances)

    def observe(self, track: Tally, work: None, chances: Floats, action: int) -> None:
        track.total[0] += 1.0
        step = 1.0 / track.total[0]
        for other in range(len(chances)):
            chances[other] *= 1.0 - step
        chances[action] += step

    def miss(self, track: Tally) -> None:
        pass
