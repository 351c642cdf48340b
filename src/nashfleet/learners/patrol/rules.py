"""How to go on from the last two pay-offs, and how often to experiment."""

import math
from typing import NamedTuple, Protocol

from nashfleet.core.jit import kernel
from nashfleet.core.random import Random


class Verdict(NamedTuple):
    by_newer: bool  # whether to go by the newer of the last two, rather than the older
    experiment: bool
    avoids: int  # an experiment avoids none, the one to go by, or both: 0, 1 or 2


class Rule(Protocol):
    def judge(self, gain: float, rate: float, random: Random) -> Verdict:
        """What to do when the newer paid `gain` more, as a share of the largest pay-off."""


@kernel
class BetterOfTwo(NamedTuple):
    """Go by what paid better, the newer on a tie; or with chance ε try anything else."""

    def judge(self, gain: float, rate: float, random: Random) -> Verdict:
        return Verdict(gain >= 0, random.uniform(0) < rate, 1)


@kernel
class PartlyIrrational(NamedTuple):
    """The same, but after a loss Δ keep to the worse with chance κ·ε^Δ, to leave local maxima."""

    kappa: float

    def judge(self, gain: float, rate: float, random: Random) -> Verdict:
        experiment = random.uniform(0) < rate
        if gain >= 0:
            return Verdict(True, experiment, 1)
        return Verdict(random.uniform(1) < self.kappa * rate ** min(-gain, 1.0), experiment, 2)


@kernel
class Aimless(NamedTuple):
    """Always try something, whatever paid."""

    def judge(self, gain: float, rate: float, random: Random) -> Verdict:
        return Verdict(True, True, 0)


@kernel
class Rate(NamedTuple):
    """ε in round t, for tours of period T. It is one of

    constant:  start        settling:  start · 2^(−t / (T · half_life))        theory:  t^−power / T
    """

    start: float
    half_life: float = math.inf
    power: float = 0.0

    def at(self, round: int, period: int) -> float:
        if self.power > 0:
            return math.pow(round, -self.power) / period
        if self.half_life < math.inf:
            return self.start * math.pow(2.0, -round / (period * self.half_life))
        return self.start
