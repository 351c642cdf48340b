"""How long to wait, from the measured time of a round trip. No two clocks are ever compared.

A robot stamps its packets with its own clock. Each neighbour in turn gets its last stamp back,
plus the time for which it was held, and takes that from its own clock.
"""

import math
from collections import deque
from dataclasses import dataclass

from nashfleet.core.errors import InputError

_WRAP = 2**32
_LONGEST_TRIP = 30.0  # a longer one is an echo from before the clock was last set
_UNMEASURED_TRIP = 0.4
_TRIPS_TO_DEADLINE = 6
_TRIES = 12
_SLOWEST_IDLE_REPEAT = 0.25
_ENDLESS_PACE = 0.2
_REMOTE_PATIENCE = 0.5


@dataclass(frozen=True)
class Timing:
    """Times in seconds."""

    pace: float = 0.0
    """The least time from one round to the next."""

    patience: float = 3.0
    """The shortest deadline. A slow network makes it longer."""

    gather: float = 30.0
    """How long to wait for the whole team before starting with those that are there."""

    @classmethod
    def usual(
        cls,
        is_local: bool,
        forever: bool,
        pace: float | None,
        patience: float | None,
        gather: float,
    ) -> "Timing":
        """What was asked for, with the rest to suit. Loopback loses nothing, so waiting is free."""
        if pace is None:
            pace = _ENDLESS_PACE if forever else cls.pace
        if patience is None:
            patience = cls.patience if is_local else _REMOTE_PATIENCE
        return cls(pace, patience, gather)

    def __post_init__(self) -> None:
        for key, least in (("pace", 0), ("patience", 0.05), ("gather", 0)):
            if not least <= (value := getattr(self, key)) <= 86_400:
                raise InputError(f"{key}: expected {least} to 86,400 seconds, found {value}")


def stamp(now: float) -> int:
    """A time, for a header."""
    return int(now * 1000) % _WRAP


def echo(heard: int, held: float) -> int:
    """What gives back a stamp that came `held` seconds ago."""
    return (heard + int(held * 1000)) % _WRAP


class Delay:
    """The round trip to the slowest neighbour, and the times that follow from it."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._trips: dict[int, deque[float]] = {}
        self.trip = self.deadline = self.repeat = math.nan
        self.review(set())

    def measure(self, neighbour: int, echoed: int, now: float) -> None:
        """Take in the echo of one of our stamps."""
        trip = (stamp(now) + 1 - echoed) % _WRAP / 1000  # rounding may have added a millisecond
        if trip <= _LONGEST_TRIP:
            self._trips.setdefault(neighbour, deque(maxlen=3)).append(trip)

    def review(self, neighbours: set[int]) -> None:
        """Work the times out anew, for the neighbours that there are now."""
        # The least of a few, since a robot that stalls once makes one trip very long.
        trips = [min(own) for robot, own in self._trips.items() if robot in neighbours]
        self.trip = max(trips, default=_UNMEASURED_TRIP)
        self.deadline = max(self._patience, _TRIPS_TO_DEADLINE * self.trip)
        self.repeat = max(
            min(self._patience / _TRIES, _SLOWEST_IDLE_REPEAT),
            _TRIPS_TO_DEADLINE * self.trip / _TRIES,
        )
