"""What an experiment gives back: published claims beside our results, and a chart."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

FLAGS = ("equilibrium", "settled")
"""Metrics that are 0 or 1 in each run, so that their mean is a share."""


class Estimate(NamedTuple):
    """A mean with its 95% confidence interval."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".3g"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def mean_of(samples: ArrayLike) -> Estimate:
    """Student's interval. To compare runs on the same instances, pass their differences."""
    values = np.ravel(samples)
    mean, error = float(values.mean()), values.std(ddof=1) / math.sqrt(len(values))
    half = float(special.stdtrit(len(values) - 1, 0.975) * error)
    return Estimate(mean, mean - half, mean + half)


def share_of(flags: ArrayLike) -> Estimate:
    """Wilson's interval, which stays honest when all or none of the flags are set."""
    share, weight = float(np.ravel(flags).mean()), special.ndtri(0.975) ** 2 / np.size(flags)
    middle, half = share + weight / 2, math.sqrt(weight * (share * (1 - share) + weight / 4))
    low, high = (float(middle + sign * half) / float(1 + weight) for sign in (-1, 1))
    return Estimate(share, min(max(low, 0.0), share), max(min(high, 1.0), share))


class Finding(NamedTuple):
    claim: str
    ours: str  # in words, with intervals
    agrees: bool | None  # None where the paper claims nothing


class Panel(NamedTuple):
    """Curves with confidence bands. Where `x` holds words, they are drawn as points."""

    title: str
    x_label: str
    y_label: str
    x: Sequence[float] | Sequence[str]
    curves: Mapping[str, Sequence[Estimate]]
    log_x: bool = False
    log_y: bool = False


class Outcome(NamedTuple):
    setting: str
    findings: Sequence[Finding]
    panels: Sequence[Panel]


@dataclass(frozen=True)
class Bench:
    """How an experiment is to be run."""

    seed: int = 1
    full: bool = False
    """Whether to run the paper's whole grid, where the default is a quicker part of it."""

    threads: int | None = None
    progress: Callable[[float], None] = lambda done: None
    """To be told the fraction done."""

    def options(self) -> dict[str, Any]:
        """The keywords for `run`."""
        return {"seed": self.seed, "threads": self.threads}


Experiment = Callable[[Bench], Outcome]
"""The first line of its docstring says what it is about."""
