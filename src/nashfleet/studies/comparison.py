"""Several learners on the same instances and the same losses.

Runs with the same number share all that is random outside the learner, so a difference is taken
run by run, and its interval is far narrower than those of the two means.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote
from nashfleet.core.protocol import Game, Learner
from nashfleet.core.showing import Shown
from nashfleet.engine.result import Result, require_effort
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.simulate import simulate
from nashfleet.formats.recordings import FORMAT
from nashfleet.links.link import Link
from nashfleet.scenarios.catalogue import DEFAULT_LEARNERS, LEARNERS, NO_DEFAULT, look_up
from nashfleet.scenarios.loading import load, parse_change
from nashfleet.scenarios.running import scenario_of
from nashfleet.studies.claims import mean_of

_USUAL_RUNS = 30


@dataclass(frozen=True)
class Comparison(Shown):
    """A result for each learner, by its label. The first is the one that others are held to."""

    reporter = "comparison"

    results: Mapping[str, Result]

    def to_json(self, effort: float = 1.0) -> dict[str, Any]:
        """Means and paired differences with 95% intervals. No `effort`, no gaps or regrets."""
        require_effort(effort)
        first, *others = self.results.values()
        samples = [result.measures(effort, like=first) for result in (first, *others)]
        return {
            "format": FORMAT,
            "scenario": {k: v for k, v in first.scenario.settings().items() if k != "learner"},
            "baseline": next(iter(self.results)),
            **first.references(effort),
            "learners": {
                label: {
                    "learner": result.scenario.learner.settings(),
                    "seconds": result.seconds,
                    "metrics": {name: _estimate(values) for name, values in own.items()},
                    "differences": {
                        name: _estimate(values - samples[0][name])
                        for name, values in own.items()
                        if name in samples[0] and result is not first
                    },
                }
                for (label, result), own in zip(self.results.items(), samples, strict=True)
            },
        }


def compare(
    game: Game | Scenario | str | Path,
    learners: Iterable[Learner | str],
    *,
    link: Link | None = None,
    rounds: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Comparison:
    """Run each learner as `run` would, 30 times unless something says how often.

    A learner may be a name, "default", or a name with settings, as in "mmaf:models=6:inertia=0".
    The scenario's own learner keeps its settings, and the others have their defaults.
    """
    base = load(game) if isinstance(game, str | Path) else game
    if runs is None and not (isinstance(base, Scenario) and "runs" in base.given):
        runs = _USUAL_RUNS
    scenarios: dict[str, Scenario] = {}
    for learner in [learners] if isinstance(learners, str | Learner) else learners:
        if not isinstance(learner, str | Learner):
            raise InputError(f"learners: expected names or learners, found {quote(learner)}")
        label = learner.strip() if isinstance(learner, str) else _label(learner)
        if label in scenarios:
            raise InputError(f"learners: {quote(label)} is given twice")
        made = _from_label(label, base) if isinstance(learner, str) else learner
        scenarios[label] = scenario_of(base, made, link=link, rounds=rounds, runs=runs, seed=seed)
    if len(scenarios) < 2:
        raise InputError("learners: expected at least two")

    results: dict[str, Result] = {}

    def advance(done: float) -> None:
        if progress:
            progress((len(results) + done) / len(scenarios))

    for label, scenario in scenarios.items():
        results[label] = simulate(scenario, threads, progress=advance)
    return Comparison(results)


def _label(learner: Learner) -> str:
    chosen = learner.model_dump(mode="json", exclude_unset=True, exclude={"name"})
    return ":".join([learner.name, *(f"{key}={value}" for key, value in chosen.items())])


def _from_label(label: str, base: Game | Scenario) -> Learner:
    name, *changes = (piece.strip() for piece in label.split(":"))
    game, own = (base.game, base.given["learner"]) if isinstance(base, Scenario) else (base, None)
    if name == "default" and isinstance(game, Game):
        name, own = DEFAULT_LEARNERS.get(game.kind, NO_DEFAULT), None
    kind = look_up(LEARNERS, name, ("learners",))
    kept = own.model_dump(exclude_unset=True) if own and type(own) is kind else {}
    source = f"learners: {quote(label)}"
    settings = dict(parse_change(change, source) for change in changes)
    try:
        return kind(**kept | settings)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _estimate(values: Floats) -> dict[str, Any]:
    """JSON has no NaN, so what runs do not define is null."""
    known = values[~np.isnan(values)]
    mean, low, high = mean_of(known) if len(known) > 1 else [*known.tolist(), None, None, None][:3]
    each = [None if math.isnan(value) else value for value in values.tolist()]
    return {"mean": mean, "low": low, "high": high, "values": each}
