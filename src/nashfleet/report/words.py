"""What each metric means, and how its estimates are put into words."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nashfleet.core.arrays import Floats
from nashfleet.core.wording import count, figure
from nashfleet.studies.claims import FLAGS, Estimate, mean_of, share_of

MORE, LESS = 1, -1


class Metric(NamedTuple):
    label: str
    meaning: str = ""
    better: int = 0  # `MORE`, `LESS`, or neither
    percent: bool = False

    @property
    def scale(self) -> int:
        """What its values are multiplied by to be shown."""
        return 100 if self.percent else 1

    @property
    def axis(self) -> str:
        """Its name on an axis."""
        return self.label.lower() + ", %" * self.percent

    @property
    def title(self) -> str:
        """Its name over a chart."""
        return (
            self.label + {MORE: " (more is better)", LESS: " (less is better)", 0: ""}[self.better]
        )

    def number(self, value: float, digits: int = 4) -> str:
        """One of its values."""
        if math.isnan(value):
            return "–"
        digits = min(digits, 3) if self.percent else digits
        return figure(self.scale * value, digits).replace("-", "−") + "%" * self.percent

    def texts(self, of: Estimate) -> tuple[str, str]:
        """A mean and its interval, to no more places than the interval can bear."""
        half = self.scale * (of.high - of.low) / 2
        if not 1e-6 < half < 1e12:
            is_tiny = half > 1e-9 * abs(self.scale * of.mean)
            return self.number(
                of.mean
            ), f"{self.number(of.low)} to {self.number(of.high)}" * is_tiny
        places = max(0, 1 - math.floor(math.log10(half * (3 if self.percent else 1))))
        mean, low, high = (
            f"{self.scale * end:z,.{places}f}".replace("-", "−") + "%" * self.percent for end in of
        )
        return mean, f"{low} to {high}"

    def phrase(self, of: Estimate) -> str:
        """An estimate within a sentence."""
        mean, interval = self.texts(of)
        return mean + f" ({interval})" * bool(interval)


_METRICS = {
    "value": Metric("Value", "what the team is expected to earn", MORE),
    "reward": Metric("Reward", "the value, as a share of all tasks' value", MORE, True),
    "gap": Metric(
        "Gap", "how far the value falls short of the optimum, or of its bound", LESS, True
    ),
    "equilibrium": Metric("Equilibrium", "runs in which none gains by changing alone", MORE, True),
    "exploitability": Metric("Exploitability", "the most that one gains by changing alone", LESS),
    "settled": Metric("Settled", "runs in which play settled", MORE, True),
    "settled_round": Metric("Settling round", "the round in which it did, where it did", LESS),
    "switches": Metric("Switches", "how often robots left a task that was still open", LESS),
    "message_bytes": Metric("Message bytes", "the mean size of a message on the wire", LESS),
    "error_index": Metric("Error index", "the share of the interest that the team misses", LESS),
    "regret": Metric("Regret", "the error index, less the least that was possible", LESS),
    "potential": Metric("Potential", "the game's potential, which learners climb", MORE),
    "covered": Metric("Cells covered", "cells seen in the last 20 rounds", MORE),
    "idleness": Metric("Idleness", "rounds since a cell was last seen, on average", LESS),
    "detection_time": Metric("Detection time", "rounds for which an intruder goes unseen", LESS),
}
_TELLING = (
    "gap",
    "value",
    "error_index",
    "regret",
    "idleness",
    "detection_time",
    "covered",
    "equilibrium",
    "settled_round",
    "switches",
    "exploitability",
)
_SAME_AS = {"reward": "value", "potential": "error_index", "settled": "equilibrium"}
_NEVER_NEGATIVE = _METRICS.keys() - {"value", "reward", "regret", "potential"}
_AIMS = ("value", "error_index")


def metric(name: str) -> Metric:
    """A metric by its name in results. That of a user's own game is called as it is."""
    return _METRICS.get(name, Metric(name))


def by_importance(names: Iterable[str]) -> list[str]:
    """Metrics with the most telling first, and without those that say the same as another."""
    given = list(names)
    own = [name for name in given if _SAME_AS.get(name) not in given]
    return sorted(own, key=lambda name: (*_TELLING, name).index(name))


def estimate(values: ArrayLike, name: str = "") -> Estimate:
    """Over the runs that define a metric. One run gives no interval, and none no mean."""
    numbers = np.asarray(values, np.float64)
    known = numbers[np.isfinite(numbers)]
    if len(known) < 2:
        return Estimate(float(known[0]) if len(known) else math.nan, math.nan, math.nan)
    found = share_of(known) if name in FLAGS else mean_of(known)
    return found._replace(low=max(found.low, 0.0)) if name in _NEVER_NEGATIVE else found


def common_ground(subjects: str, alike: Mapping[str, ArrayLike]) -> Iterator[str]:
    """If what the team is after is among the metrics that are `alike` in all, say that first."""
    for name in (name for name in _AIMS if name in alike):
        own, mean = metric(name), estimate(alike[name]).mean
        if not math.isnan(mean):
            yield f"All {subjects} give the same mean {own.label.lower()}, {own.number(mean)}."


def band(values: Floats, name: str) -> Floats:
    """From `[run, point]`, the `[point, estimate]` that a chart of the metric shows."""
    return np.multiply([estimate(runs, name) for runs in values.T], metric(name).scale, dtype=float)


def game_name(kind: str) -> str:
    """A kind of game, at the start of a title."""
    names = {"decpomdp": "Dec-POMDP", "sequence": "Sequence of games"}
    return names.get(kind, kind.capitalize() + " game" * (kind not in ("assignment", "patrol")))


def describe(scenario: Mapping[str, Any]) -> str:
    """How long and how often a scenario was played, and over what link."""
    link, length = scenario["link"], count(scenario["rounds"], "round")
    faults = {
        "loss": f"{100 * link['loss']:g}% of messages lost",
        "error": f"{100 * link['error']:g}% of messages wrong",
        "delay": f"messages {count(link['delay'], 'round')} late",
        "range": f"a radio range of {link['range'] or 0:g}",
    }
    facts = [f"{count(scenario['runs'], 'run')} of {length}", f"seed {scenario['seed']}"]
    return " · ".join([*facts, *(words for key, words in faults.items() if link[key])])


def runs_behind(traced: int, runs: int) -> str:
    """Which runs curves are made of."""
    if traced == 1:
        return "From one run, so there are no intervals."
    which = f"all {runs:,} runs" if traced == runs else f"the first {traced} of {runs:,} runs"
    return f"Means of {which}, with 95% confidence bands."


def thinning(scenario: Mapping[str, Any], rounds: Sequence[int]) -> str:
    """Which run a replay shows, and whether it leaves rounds out."""
    played, shown = int(scenario["rounds"]), sum(round > 0 for round in rounds)
    text: str = f"The first of {scenario['runs']:,} runs. " * (scenario["runs"] > 1)
    return text + f"Thinned: it shows {shown:,} of the {played:,} rounds." * (shown < played)
