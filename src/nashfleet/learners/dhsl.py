"""Distributed homogeneous synchronous learning: `dhsl` and, over tours, `t-dhsl`."""

from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from nashfleet.core.jit import kernel
from nashfleet.core.limits import MAX_PERIOD
from nashfleet.core.parts import Chance, Whole
from nashfleet.core.protocol import Learner
from nashfleet.core.random import Random
from nashfleet.learners.tour_planning import closeness
from nashfleet.learners.tours import Memory, Tours, memory_layout


@kernel
class BetterOfTwo(NamedTuple):
    """A `Rule`: go by what paid better, the newer on a tie, and experiment at a constant rate."""

    exploration: float

    def judge(self, older: float, newer: float, random: Random) -> tuple[bool, bool]:
        return newer >= older, random.uniform(0) < self.exploration


class DHSL(Learner):
    """Goes to the better of its last two cells, and now and then tries another."""

    name: Literal["dhsl"] = "dhsl"
    plays: ClassVar[tuple[str, ...]] = ("patrol",)

    exploration: Chance = 0.1
    """ε: the chance of an experiment at each decision."""

    def policy(self, game: Any) -> Tours:
        return Tours(BetterOfTwo(self.exploration), 1, closeness(1))

    def memory(self, game: Any) -> Memory:
        return memory_layout(self.policy(game).period)


class TDHSL(DHSL):
    """The same over closed tours, so that it keeps moving and notices change."""

    name: Literal["t-dhsl"] = "t-dhsl"  # type: ignore[assignment]

    period: Annotated[Whole, Field(ge=1, le=MAX_PERIOD)] = 4
    """T: the number of cells in a tour."""

    def policy(self, game: Any) -> Tours:
        return super().policy(game)._replace(period=self.period, closeness=closeness(self.period))
