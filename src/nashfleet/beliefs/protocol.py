"""What a belief about one teammate must offer."""

from typing import Any, Protocol

from nashfleet.core.arrays import Floats
from nashfleet.core.random import Random


class Belief(Protocol):
    """A kernel that keeps a `track` of one teammate, and `chances[action]` of what it does next."""

    def layout(self, actions: int) -> tuple[Any, Any]:
        """A blank track of at most so many actions, and working room that all tracks can share."""

    def prime(self, track: Any, chances: Floats, random: Random) -> None:
        """Believe what is believed before any message."""

    def observe(self, track: Any, work: Any, chances: Floats, action: int) -> float:
        """A round in which the teammate announced `action`.

        If the chances σ became (1 − α)·σ + α·(that action for sure), return α, which lets
        expected pay-offs follow in a step. Otherwise return NaN.
        """

    def miss(self, track: Any) -> None:
        """A round with no news of it."""
