"""The learners that need only their own pay-off: a rule, a rate, and tours or not.

                      constant rate    falling rate
    better of two     dhsl             disl
    partly irrational phpip            pipip

Each is also a learner over tours, with `t-` before its name.
"""

import math
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.errors import SettingError, quote
from nashfleet.core.limits import MAX_PERIOD, MAX_ROBOTS, require_memory
from nashfleet.core.parts import Chance, Number, Positive, Whole, one_or_more, word_or
from nashfleet.core.protocol import Learner
from nashfleet.learners.patrol.periods import AUTO, LONGEST_AUTO
from nashfleet.learners.patrol.rules import Aimless, BetterOfTwo, PartlyIrrational, Rate, Rule
from nashfleet.learners.patrol.tour_planning import PairCost, crowding, window_offsets
from nashfleet.learners.patrol.tours import Memory, Tours, memory_layout
from nashfleet.world.diameter import diameter
from nashfleet.world.grid import move_count
from nashfleet.world.search import window

_Length = Annotated[Whole, Field(ge=1, le=MAX_PERIOD)]
_Period = Annotated[_Length | Literal["auto"], word_or("auto", _Length)]
_PSI: dict[str, PairCost] = {"crowding": crowding, "none": lambda offsets: np.zeros(len(offsets))}


class PayoffLearner(Learner):
    """A learner that is made of a rule and a rate. Its parts each replace one of these methods."""

    plays: ClassVar[tuple[str, ...]] = ("patrol",)
    plays_on_gpu: ClassVar[tuple[str, ...]] = plays

    def rule(self) -> Rule:
        return BetterOfTwo()

    def rate(self, game: Any) -> Rate:
        return Rate(1.0)

    def periods(self, game: Any) -> Ints:
        return np.ones(len(game.robot_names), np.int64)

    def pairs(self, game: Any) -> Floats:
        return np.zeros(0)

    def policy(self, game: Any) -> Tours:
        parts = self.rule(), self.rate(game), self.periods(game), self.pairs(game)
        return Tours(*parts, game.largest_payoffs)

    def memory(self, game: Any) -> Memory:
        return memory_layout(game.free.shape, _longest(self.periods(game)))


def _longest(periods: Ints) -> int:
    return int(np.where(periods == AUTO, LONGEST_AUTO, periods).max())


class Constant(PayoffLearner):
    exploration: Chance = 0.1
    """ε: the chance of an experiment at each decision."""

    def rate(self, game: Any) -> Rate:
        return Rate(self.exploration)


class Falling(PayoffLearner):
    exploration: Annotated[Chance | Literal["theory"], word_or("theory", Chance)] = 0.1
    """ε at the start; or "theory" for the paper's schedule, which hardly falls in any real run."""

    halved_after: Positive | None = None
    """ε is a half after this many decisions, a third after twice as many, and so on. Left out:
    in step with the size of the map."""

    def suited_to(self, game: Any, link: Any) -> Learner:
        super().suited_to(game, link)
        if self.exploration == "theory":
            if self.halved_after is not None:
                raise SettingError(
                    ("learner", "halved_after"), 'has no part in the "theory" schedule'
                )
            return self
        # Crossing the map takes a few experiments a cell, and more where there is more to try.
        choices = move_count(game.free.shape) * int(game.site.settings.max())
        usual = max(20 * max(game.free.shape), 100) * choices / 9
        return self.model_copy(update={"halved_after": self.halved_after or float(round(usual))})

    def rate(self, game: Any) -> Rate:
        if self.exploration != "theory":
            return Rate(self.exploration, self.halved_after or math.inf)
        widest = max(diameter(game.site.grid, start) for start in game.parts_with_robots)
        return Rate(1.0, power=1 / (len(game.robot_names) * (widest + 1)))


class Irrational(PayoffLearner):
    kappa: Annotated[Number, Field(gt=0, le=0.5)] = 1 / 3
    """κ: after a loss Δ, the chance of keeping to the worse is κ·ε^Δ."""

    def rule(self) -> Rule:
        return PartlyIrrational(self.kappa)


def _psi(value: Any) -> Any:
    if callable(value) or (isinstance(value, str) and value in _PSI):
        return value
    try:
        if (costs := np.array(value)).ndim == 1 and costs.size and np.isfinite(costs).all():
            return costs.astype(np.float64).tolist()
    except (TypeError, ValueError):
        pass
    raise ValueError(f"expected 'crowding', 'none' or a list of numbers, found {quote(value)}")


def _shown(psi: Any) -> Any:
    return getattr(psi, "__name__", repr(psi)) if callable(psi) else psi


class Touring(PayoffLearner):
    period: Annotated[Any, one_or_more(_Period, MAX_ROBOTS)] = 4
    """T: the cells in a tour, "auto", or a list with one for each robot. A robot's own, in its
    table, comes first."""

    psi: Annotated[Any, PlainValidator(_psi), PlainSerializer(_shown)] = "crowding"
    """What each pair of a tour's cells adds to ψ: "crowding", "none", a list by their distance
    from 0 (the last holds for all further), or in Python a function of their offsets."""

    def periods(self, game: Any) -> Ints:
        robots = len(game.robot_names)
        usual = self.period if isinstance(self.period, list) else [self.period] * robots
        if len(usual) != robots:
            problem = f"expected one for each of {robots:,} robots, found {len(usual):,}"
            raise SettingError(("learner", "period"), problem)
        chosen = (own or period for own, period in zip(game.periods, usual, strict=True))
        return np.array([AUTO if period == "auto" else period for period in chosen])

    def suited_to(self, game: Any, link: Any) -> Learner:
        suited = super().suited_to(game, link)
        self.pairs(game)  # so that a fault shows when the scenario is read
        return suited

    def pairs(self, game: Any) -> Floats:
        shape, longest = game.free.shape, _longest(self.periods(game))
        require_memory(80 * math.prod(window(shape, longest // 2)), "these tours", "shorten them")
        offsets = window_offsets(shape, longest)
        if isinstance(self.psi, list):
            return np.asarray(np.take(self.psi, np.abs(offsets).max(axis=1), mode="clip"))
        cost = _PSI[self.psi] if isinstance(self.psi, str) else self.psi
        costs = np.array(cost(offsets), np.float64)
        if costs.shape != (len(offsets),) or not (np.abs(costs) < 1e100).all():
            raise SettingError(("learner", "psi"), "expected a finite number for each offset")
        return costs


class DHSL(Constant):
    """Goes to the better of its last two cells, and now and then tries another."""

    name: Literal["dhsl"] = "dhsl"


class DISL(Falling):
    """As `dhsl`, but tries ever less often, so that the team settles at an equilibrium."""

    name: Literal["disl"] = "disl"


class PHPIP(Irrational, Constant):
    """As `dhsl`, but sometimes keeps to a worse cell, and so can leave a poor equilibrium."""

    name: Literal["phpip"] = "phpip"


class PIPIP(Irrational, Falling):
    """As `phpip`, but tries ever less often."""

    name: Literal["pipip"] = "pipip"


class TDHSL(Touring, Constant):
    """`dhsl` over closed tours, so that it keeps moving and notices change."""

    name: Literal["t-dhsl"] = "t-dhsl"


class TDISL(Touring, Falling):
    """`disl` over closed tours."""

    name: Literal["t-disl"] = "t-disl"


class TPHPIP(Touring, Irrational, Constant):
    """`phpip` over closed tours."""

    name: Literal["t-phpip"] = "t-phpip"


class TPIPIP(Touring, Irrational, Falling):
    """`pipip` over closed tours."""

    name: Literal["t-pipip"] = "t-pipip"


class RandomWalk(PayoffLearner):
    """A baseline: makes any move, each as likely as any other."""

    name: Literal["random"] = "random"

    def rule(self) -> Rule:
        return Aimless()
