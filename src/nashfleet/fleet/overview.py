"""Who does what and who is missing, in JSON values, from what some robots say."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nashfleet.engine.scenario import Scenario
from nashfleet.fleet.results import Status
from nashfleet.games.assignment.amending import Change, added_tasks
from nashfleet.games.assignment.game import Assignment


def overview(
    scenario: Scenario, statuses: Mapping[int, Status], changes: Sequence[Change]
) -> dict[str, Any]:
    """A robot speaks for itself. For one that has not, the foremost robot that hears it speaks."""
    game, foremost = scenario.game, sorted(statuses.values(), key=lambda s: (-s.run, -s.round))
    robots = []
    for robot, name in enumerate(game.robot_names):
        hearers = (status for status in foremost if robot not in status.missing)
        own = statuses.get(robot)
        witness = own or next(hearers, None)
        state = "missing" if witness is None else "working" if witness.round else "waiting"
        action = witness.actions[robot] if witness and witness.round else None
        facts = own.model_dump(include={"round", "trip", "dropped", "refused"}) if own else {}
        robots.append({"name": name, "state": state, **_doing(scenario, changes, action), **facts})
    return {
        "run": foremost[0].run,
        "runs": foremost[0].runs,
        "round": foremost[0].round,
        "robots": robots,
        "missing": [robot["name"] for robot in robots if robot["state"] == "missing"],
    }


def _doing(scenario: Scenario, changes: Sequence[Change], action: int | None) -> dict[str, Any]:
    if isinstance(game := scenario.game, Assignment):
        tasks = [*game.task_names, *added_tasks(game, changes)]
        return {"task": tasks[action] if action is not None and 0 <= action < len(tasks) else None}
    return {"cell": None if action is None else game.decode(np.array(action)).tolist()}
