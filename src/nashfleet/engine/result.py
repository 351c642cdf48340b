"""What a simulation gives back."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Floats
from nashfleet.core.errors import InputError
from nashfleet.core.planning import Plan, Planned
from nashfleet.core.protocol import Floor, Optimum
from nashfleet.core.showing import Shown
from nashfleet.engine.scenario import Scenario
from nashfleet.formats.recordings import FORMAT, write_recording


@dataclass(frozen=True, eq=False, repr=False)
class Result(Shown):
    """The outcome of every run of a scenario. Each array has a row per run."""

    reporter = "run"

    scenario: Scenario
    seconds: float
    """Wall time of the simulation and its metrics, without compiling, reading or writing."""

    metrics: Mapping[str, Floats]
    actions: NDArray[Any]
    """The last joint action: `[run, robot]`, or in a patrol `[run, robot, axis]`."""

    history: Actions | None
    """If recorded, `[run, round, robot]` as messages have them, with round 0 the start."""

    _details: Floats
    _scenes: Actions
    _threads: int
    policies: Sequence[Plan] = ()
    """What each run found, in a game that is planned."""

    _optima: dict[float, Optimum | None] = field(default_factory=dict, init=False)
    _floors: dict[float, Floor | None] = field(default_factory=dict, init=False)

    @cached_property
    def recording(self) -> dict[str, NDArray[Any]]:
        """The arrays that `save` writes: `actions`, or in a patrol `cells`, `peaks` and `map`."""
        if self.history is None:
            raise InputError("there is no recording: run with record=True")
        game = self.scenario.game
        return {**game.recording(self.history, self._scenes), "robots": np.array(game.robot_names)}

    @property
    def policy(self) -> Plan:
        """The best of `policies`."""
        require_planned(self.scenario)
        return max(self.policies, key=lambda policy: policy.value)

    @cached_property
    def findings(self) -> dict[str, Any]:
        """What this kind of game reports besides its metrics, as in the JSON form."""
        return self.scenario.game.findings(self.scenario.seed, self._details)

    @cached_property
    def by_run(self) -> dict[str, Any]:
        """Arrays behind those findings, with a row per run."""
        return self.scenario.game.by_run(self._details)

    def beliefs(self, robot: int | str, run: int = 0) -> dict[str, Any]:
        """What a robot believed in each of the `rounds` of a run: see `Robot.beliefs`."""
        from nashfleet.engine.replay import replay_beliefs  # which makes results of its own

        return replay_beliefs(self.scenario, robot, run)

    def optimum(self, effort: float = 1.0) -> Optimum | None:
        """The best possible in each run, where the game can say; more `effort` proves more."""
        require_effort(effort)
        played = self.scenario
        if effort and effort not in self._optima:
            self._optima[effort] = played.game.optimum(
                played.seed, played.runs, self._threads, effort
            )
        return self._optima.get(effort)

    def floor(self, effort: float = 1.0) -> Floor | None:
        """In a patrol, the least possible error in each run. Regret is the error less this."""
        require_effort(effort)
        played = self.scenario
        if effort and effort not in self._floors:
            self._floors[effort] = played.game.floor(
                played.seed, played.runs, played.rounds, self._threads, effort
            )
        return self._floors.get(effort)

    def measures(self, effort: float = 1.0, like: "Result | None" = None) -> dict[str, Floats]:
        """The metrics, with the `gap` to the optimum or the `regret` where the game has one.

        A result `like` this one, of the same runs with any learner, lends its optimum or floor.
        """
        measures = dict(self.metrics)
        if optimum := (like or self).optimum(effort):
            reached, bound = self.metrics[optimum.metric], optimum.bound
            share = np.divide(reached, bound, np.ones_like(reached), where=bound > 0)
            measures["gap"] = np.maximum(1 - share, 0)
        if floor := (like or self).floor(effort):
            measures["regret"] = self.metrics[floor.metric] - floor.values
        return measures

    def references(self, effort: float = 1.0) -> dict[str, Any]:
        """The optimum or the floor, as JSON values."""
        form = {}
        if optimum := self.optimum(effort):
            exact = optimum.found == optimum.bound
            form["optimum"] = {
                "kind": "exact" if exact.all() else "bound",
                "metric": optimum.metric,
                **_summarise(optimum.bound),
                "exact": exact.tolist(),
                "best_found": optimum.found.tolist(),
            }
        if floor := self.floor(effort):
            form["floor"] = {
                "kind": floor.kind,
                "metric": floor.metric,
                **_summarise(floor.values),
                "bound": _summarise(floor.bound),
                "sampled": floor.sampled,
            }
        return form

    def to_json(self, effort: float = 1.0, beliefs: int | str | None = None) -> dict[str, Any]:
        """The result as JSON values, with any robot's `beliefs`. No `effort`, no optimum."""
        played, measures = self.scenario, self.measures(effort)
        form = {
            "format": FORMAT,
            "scenario": played.settings(),
            "seconds": self.seconds,
            "metrics": {name: _summarise(values) for name, values in self.metrics.items()},
            "actions": self.actions.tolist(),
            "robots": list(played.game.robot_names),
            **self.findings,
            **self.references(effort),
            **({"policy": self.policy.to_json()} if self.policies else {}),
        }
        if "optimum" in form:
            form["optimum"]["gap"] = _summarise(measures["gap"])
        if "floor" in form:
            form["regret"] = _summarise(measures["regret"])
        if beliefs is not None:
            held = self.beliefs(beliefs).items()
            form["beliefs"] = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in held}
        return form

    def save(self, path: str | Path, effort: float = 1.0) -> None:
        """Write the recording as an `.npz` file, with all that its report needs."""
        arrays = self.recording | self._reporter().keepsake(self, effort)
        write_recording(Path(path), self.scenario.settings(), arrays)

    def __repr__(self) -> str:
        each = {name: _summarise(values)["mean"] for name, values in self.metrics.items()}
        means = ", ".join(f"{name}={mean:.4g}" for name, mean in each.items() if mean is not None)
        return f"<Result of {self.scenario.runs} × {self.scenario.rounds} rounds: {means}>"


def require_planned(scenario: Scenario) -> None:
    """Refuse to give the policy of a game that has none."""
    if not isinstance(scenario.game, Planned):
        raise InputError(f"{scenario.game.kind} games are not planned, so there is no policy")


def require_effort(effort: float) -> None:
    """Refuse an `effort` that makes no sense."""
    if not 0 <= effort <= 1e6:
        raise InputError(f"effort: expected a number from 0 to 1,000,000, found {effort}")


def _summarise(values: Floats) -> dict[str, Any]:
    """JSON has no NaN, so a metric that a run does not define is null."""
    known = values[~np.isnan(values)]
    unit = math.ldexp(1.0, math.frexp(abs(known).max(initial=0))[1])  # squares must not overflow
    varies = (known != known[:1]).any()  # or else the spread would be that of rounding
    spread = unit * float((known / unit).std(ddof=1)) if varies else 0.0
    return {
        "mean": unit * float((known / unit).mean()) if len(known) else None,
        "stderr": spread / math.sqrt(len(known)) if len(known) else None,
        "values": [None if math.isnan(value) else value for value in values.tolist()],
    }
