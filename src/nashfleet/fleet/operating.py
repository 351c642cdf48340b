"""Asking a running fleet, and changing its tasks."""

import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.world import World
from nashfleet.fleet.console import Console
from nashfleet.fleet.member import require_playable
from nashfleet.fleet.network import Network
from nashfleet.fleet.overview import overview
from nashfleet.fleet.transport import connected
from nashfleet.games.assignment import amending
from nashfleet.games.assignment.game import Assignment
from nashfleet.scenarios.loading import load

_STRAGGLERS = 1.5  # seconds for the other robots to answer, once one has
_UNCONFIRMED = "no robot has confirmed the change, so it may not have been made"


class Operator:
    """A link to a running fleet, for use in a `with` block. The fleet does not depend on it.

    A change returns the names of the robots that have confirmed it; they pass it on to the rest.
    `wait` is how many seconds to wait for an answer.
    """

    def __init__(
        self, scenario: Scenario | str | Path, network: Network | None = None, wait: float = 10.0
    ) -> None:
        if not 0 < wait <= 86_400:
            raise InputError(f"wait: expected up to 86,400 seconds, found {wait}")
        self._scenario = scenario if isinstance(scenario, Scenario) else load(scenario)
        self._names, self._wait = require_playable(self._scenario).robot_names, wait
        self._station = (network or Network()).station(self._names, len(self._names))
        self._console = Console(self._scenario, self._station)
        self._link = contextlib.ExitStack()
        self._turn: Callable[[], None] | None = None

    def __enter__(self) -> Self:
        self._turn = self._link.enter_context(connected(self._console, self._station))
        return self

    def __exit__(self, *ending: object) -> None:
        self._turn = None
        self._link.close()

    def status(self) -> dict[str, Any]:
        """Who does what and who is missing; and in an assignment of one run, the open `tasks`."""
        self._confer()
        changes = self._console.ledger.changes
        seen = overview(self._scenario, self._console.statuses, changes)
        if isinstance(self._scenario.game, Assignment) and seen["runs"] == 1:
            seen["tasks"] = [
                {"name": name, "value": value}
                | {"robots": [robot["name"] for robot in seen["robots"] if robot["task"] == name]}
                for name, value in self._values().items()
                if value > 0
            ]
        return seen

    def add_task(
        self,
        name: str,
        value: float,
        at: Sequence[float] | None = None,
        success: Mapping[str, float] | None = None,
    ) -> list[str]:
        """Add a task `at` a position, or with each able robot's chance of `success`."""
        if at is None and success is None:
            raise InputError("a new task needs a position `at`, or the robots' `success`")
        return self._order(name, value, at, success, is_new=True)

    def change_task(
        self,
        name: str,
        value: float | None = None,
        at: Sequence[float] | None = None,
        success: Mapping[str, float] | None = None,
    ) -> list[str]:
        """Give a task another value, position or chances. A value opens a finished one again."""
        if value is None and at is None and success is None:
            raise InputError("a change needs a `value`, a position `at`, or the robots' `success`")
        return self._order(name, value, at, success, is_new=False)

    def finish_task(self, name: str) -> list[str]:
        """Close a task, which frees its robots."""
        return self._order(name, 0.0, None, None, is_new=False)

    def _order(
        self,
        name: str,
        value: float | None,
        at: Sequence[float] | None,
        success: Mapping[str, float] | None,
        is_new: bool,
    ) -> list[str]:
        if not isinstance(game := self._scenario.game, Assignment):
            raise InputError("a patrol has no tasks")
        if "events" not in getattr(learner := self._scenario.learner, "copes_with", ["events"]):
            raise InputError(f"{learner.name} commits for good, so its tasks cannot be changed")
        if not (name.strip() and name.isprintable() and len(name) <= amending.LONGEST_NAME):
            raise InputError(f"expected a task's name, found {quote(name)}")
        if value is not None and not 0 <= value <= amending.MAX_VALUE:
            raise InputError(f"value: expected a number from 0 to 1e100, found {value}")
        if at is not None and success is not None:
            raise InputError("expected either `at` or `success`, not both")
        where = {} if at is None else amending.chances_at(game, self._scenario.seed, at)
        where |= {} if success is None else amending.chances_by_name(game, success)

        until = time.monotonic() + self._wait
        self._confer()
        if any(status.runs > 1 for status in self._console.statuses.values()):
            raise InputError("this fleet plays many runs; to change tasks, start it with runs = 1")
        while not self._console.may_order:
            if time.monotonic() > until:
                raise InputError("the fleet is still starting; tasks can be changed from round 2")
            self._confer()
        values = self._values()
        if is_new and values.get(name, 0) > 0:
            raise InputError(f"there is a task {quote(name)} already; change it, or finish it")
        if not is_new and name not in values:
            raise InputError(f"there is no task {quote(name)}; {suggest(name, list(values)[:50])}")
        value = values[name] if value is None else value
        order = self._console.order(amending.Change(task=name, value=value, **where))
        self._confer(_UNCONFIRMED)
        if order not in self._console.ledger:
            raise InputError(_UNCONFIRMED)
        return [self._names[robot] for robot in sorted(self._console.in_step)]

    def _values(self) -> dict[str, float]:
        """What each task is worth now."""
        game, seed = self._scenario.game, self._scenario.seed
        assert isinstance(game, Assignment)
        now = amending.amended(game, seed, 0, self._console.ledger.changes, ())
        world = World(now, seed=seed)
        now.unfold(world.arena, max(status.round for status in self._console.statuses.values()))
        values = world.arena.reveal(world.instance).values
        return dict(zip(now.task_names, values.tolist(), strict=True))

    def _confer(self, failure: str = "") -> None:
        """Wait for new answers from robots that hold the orders that we do."""
        if self._turn is None:
            raise InputError("use an Operator in a `with` block")
        console, until = self._console, time.monotonic() + self._wait
        self._turn()  # answers to earlier questions may have been waiting
        console.statuses = {}
        while time.monotonic() < until:
            self._turn()
            if console.in_step and console.in_step >= console.present:
                return
            if console.in_step or console.gate.strangers:
                until = min(until, time.monotonic() + _STRAGGLERS)
        if console.in_step:
            return
        for sign, stranger in list(console.gate.strangers.items())[:1]:
            raise InputError(f"refused by {quote(sign)}: {stranger.difference}")
        first, *more = self._station.calls
        where = f"{first} or {len(more)} other addresses" if more else f"{first}"
        raise InputError(
            failure or f"no robot answers at {where}: is the fleet running, and with these keys?"
        )
