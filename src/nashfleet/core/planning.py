"""Games that are planned before they are played.

A team that cannot talk while it acts agrees on a policy first. The game then has no rounds of its
own: it poses ordinary games, and the engine has the scenario's learner play each of them.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, NoReturn, Protocol

from nashfleet.core.errors import InputError
from nashfleet.core.protocol import Game
from nashfleet.core.random import Random

Solve = Callable[[Game, int, int], Mapping[str, Any]]
"""From a game, a number of runs and a seed, the `findings` of playing it."""

Progress = Callable[[float], None]
"""To be told the fraction done, often. It raises an exception when planning is to stop."""


class Plan(Protocol):
    """What one run of a planned game ends with."""

    @property
    def value(self) -> float:
        """Its expected return."""

    @property
    def first_actions(self) -> list[int]:
        """What each robot does first."""

    def to_json(self) -> dict[str, Any]:
        """The plan as JSON values."""

    def save(self, path: str | Path) -> None:
        """Write it to a file."""


class Planned(Game):
    """A problem whose answer is a policy."""

    metrics: ClassVar[tuple[str, ...]] = ("value",)

    @abstractmethod
    def plan(self, solve: Solve, random: Random, progress: Progress) -> Plan:
        """One run."""

    @abstractmethod
    def rehearsal(self) -> Game:
        """A game like those that `plan` poses, so that compiling is over before the clock runs."""

    @abstractmethod
    def plan_bytes(self) -> int:
        """About how much memory a finished plan takes."""

    @property
    def has_positions(self) -> bool:
        return False

    def arena(self) -> NoReturn:
        raise InputError(
            f"a {self.kind} game is planned first, and has no rounds to step through: "
            "run it, and give each robot a Controller with the result's policy"
        )
