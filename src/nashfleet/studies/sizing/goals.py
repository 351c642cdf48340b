"""Goals, and what a sample of runs says about one.

A goal bounds a metric's mean over runs, or asks that a share of the runs keep within a bound.
A mean gets Student's interval. A share, or the mean of a metric that is only ever 0 or 1, gets
Clopper and Pearson's, which is exact however few runs miss.
"""

import math
import operator
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote
from nashfleet.studies.claims import FLAGS

_SIGNS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?"
_GOAL = re.compile(
    rf"\s*(\w+)\s*(<=|>=|<|>)\s*({_NUMBER})(?:\s+in\s+({_NUMBER})\s*%(?:\s+of\s+runs)?)?\s*"
)


class Reading(NamedTuple):
    """What some runs say. Each end of the interval is wrong with at most the risk asked for."""

    runs: int
    mean: float | None  # None where fewer than two runs define the metric
    low: float | None
    high: float | None
    meets: bool | None  # None while in doubt


@dataclass(frozen=True)
class Goal:
    text: str
    metric: str
    sign: str
    bound: float
    share: float | None  # of the runs that must keep within the bound; None for the mean

    @classmethod
    def parse(cls, text: str) -> "Goal":
        """`error_index<=0.4`, or `reward>=0.9 in 95%`."""
        if not (match := _GOAL.fullmatch(str(text).replace("≤", "<=").replace("≥", ">="))):
            expected = (
                "METRIC<=NUMBER or METRIC>=NUMBER, as in 'reward>=0.9' or 'reward>=0.9 in 95%'"
            )
            raise InputError(f"goal: expected {expected}, found {quote(text)}")
        metric, sign, bound, percent = match.groups()
        if percent and not 0 < float(percent) < 100:
            raise InputError(f"goal {quote(text)}: expected a share above 0% and below 100%")
        share = float(percent) / 100 if percent else None
        return cls(text.strip(), metric, sign, float(bound), share)

    def read(self, values: Floats, risk: float) -> Reading:
        """The verdict of these runs. One that does not define the metric is within no bound."""
        if self.share is None:
            sample = values[~np.isnan(values)]
        else:
            sample = _SIGNS[self.sign](values, self.bound).astype(np.float64)
        if len(sample) < 2:
            return Reading(len(values), None, None, None, None)
        low, high = (_clopper_pearson if self._is_chance else _student)(sample, risk)
        ends = self._holds(low), self._holds(high)
        meets = ends[0] if ends[0] == ends[1] else None
        return Reading(len(values), float(sample.mean()), low, high, meets)

    def can_be_shown(self, runs: int, risk: float) -> bool:
        """False for a chance so near 0 or 1 that even these runs without a miss leave doubt."""
        ends = (risk ** (1 / runs), 1 - risk ** (1 / runs))
        return not self._is_chance or any(map(self._holds, ends))

    def margin(self, reading: Reading) -> float:
        """By how much a reading's mean is on the good side."""
        if reading.mean is None:
            return -math.inf
        if self.share is not None:
            return reading.mean - self.share
        return reading.mean - self.bound if ">" in self.sign else self.bound - reading.mean

    @property
    def _is_chance(self) -> bool:
        return self.share is not None or self.metric in FLAGS

    def _holds(self, mean: float) -> bool:
        return bool(
            _SIGNS[self.sign](mean, self.bound) if self.share is None else mean >= self.share
        )


def _student(sample: Floats, risk: float) -> tuple[float, float]:
    if sample.min() == sample.max():  # spares a constant the rounding of a sum
        return float(sample[0]), float(sample[0])
    half = -special.stdtrit(len(sample) - 1, risk) * sample.std(ddof=1) / math.sqrt(len(sample))
    return float(sample.mean() - half), float(sample.mean() + half)


def _clopper_pearson(flags: Floats, risk: float) -> tuple[float, float]:
    def least(hits: int) -> float:
        return float(special.betaincinv(hits, len(flags) - hits + 1, risk)) if hits else 0.0

    hits = int(flags.sum())
    return least(hits), 1 - least(len(flags) - hits)
