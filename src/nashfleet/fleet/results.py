"""From what the robots saw to the result that a simulation would give."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from nashfleet.core.limits import MAX_ROUNDS
from nashfleet.core.threads import thread_count
from nashfleet.engine.result import Result
from nashfleet.engine.scenario import Scenario
from nashfleet.games.assignment.amending import Change, amended
from nashfleet.games.assignment.game import Assignment

log = logging.getLogger("nashfleet")

Printable = Annotated[str, Field(pattern=r"^\P{C}*$")]


class Report(BaseModel):
    """One run, as one robot saw it."""

    run: int
    missed: int  # how many frames it went on without
    missing: list[int]
    changes: list[Change]
    scores: list[float]  # the game's metrics, its details, and the mean size of a message
    actions: list[int]
    history: list[list[int]]
    scenes: list[list[int]]


class Status(BaseModel):
    """What one robot knows of the fleet now."""

    run: int
    runs: int
    round: Annotated[int, Field(ge=0, le=MAX_ROUNDS)]
    actions: list[Annotated[int, Field(ge=-(2**31), lt=2**31)]]
    lives: list[Annotated[int, Field(ge=0, lt=2**32)]]  # of each robot, or 0 if it is not known
    missing: list[int]
    mark: Annotated[str, Field(pattern="^[0-9a-f]{12}$")]  # of its orders
    trip: float  # seconds to its slowest neighbour and back
    dropped: dict[Printable, int]
    refused: dict[Printable, Printable]  # for each stranger, what differs


@dataclass(frozen=True, eq=False, repr=False)
class FleetResult(Result):
    """A `Result`, and what the network did to it."""

    missed: int = 0
    """How many messages did not arrive in time. With none, the result is the simulator's."""

    missing: tuple[str, ...] = ()
    """The robots that were missing at the end."""

    def to_json(self, effort: float = 1.0, beliefs: int | str | None = None) -> dict[str, Any]:
        """As a simulation's, with the key `fleet`."""
        own = {"missed": self.missed, "missing": list(self.missing)}
        return super().to_json(effort, beliefs) | {"fleet": own}


def result_of(scenario: Scenario, reports: Sequence[Report], seconds: float) -> FleetResult:
    """The result of a report for each run. A lone run's optimum is for the team at its end."""
    game, last = scenario.game, reports[-1]
    talks, count = scenario.learner.heard(game) is not None, len(game.metrics)
    if isinstance(game, Assignment) and len(reports) == 1 and (last.changes or last.missing):
        game = amended(game, scenario.seed, 0, last.changes, last.missing)
    scores = np.array([report.scores for report in reports])
    metrics = dict(zip(game.metrics, scores.T, strict=False))
    history, scenes, actions = (
        np.array([getattr(report, key) for report in reports], np.int32)
        for key in ("history", "scenes", "actions")
    )
    result = FleetResult(
        scenario.model_copy(update={"game": game, "runs": len(reports)}),
        seconds,
        metrics | ({"message_bytes": scores[:, -1]} if talks else {}),
        game.decode(actions),
        history if last.history else None,
        scores[:, count:-1],
        scenes,
        thread_count(None),
        missed=sum(report.missed for report in reports),
        missing=tuple(game.robot_names[robot] for robot in last.missing),
    )
    if result.missed:
        absent = f"; missing at the end: {', '.join(result.missing)}" if result.missing else ""
        log.info("went on without %s messages%s", f"{result.missed:,}", absent)
    return result
