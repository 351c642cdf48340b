"""Teams of each size, and the crews that they come to when robots are lost.

Where the scenario gives a count, robots are alike, and a crew is any so many of them. Where it
lists them, or events single some out, the team of n is the first n, and it matters which are lost.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from nashfleet.core.errors import InputError
from nashfleet.engine.scenario import Scenario
from nashfleet.formats.inputs import only_rows
from nashfleet.studies.recipes import Recipe

Crew = Sequence[int]
"""The robots that are there, as rows of the whole list."""

_ROSTER_KEYS = ("robots", "success")
_PER_ROBOT_KEYS = {"patrol": ("footprint", "cost")}  # which may be lists
_ROBOT_EVENTS = ("fail", "join", "disconnect", "reconnect")
_DERIVED_KEYS = ("reach", "cell", "layer")  # their defaults depend on who is in the team


class Roster:
    """The robots that a scenario has to choose from."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.whole = recipe, recipe.load({})
        self._game = game = self.whole.game.settings()
        key = next((key for key in _ROSTER_KEYS if game.get(key) is not None), None)
        if key is None:
            problem = f"a {game['kind']} game has a fixed team; expected an assignment or a patrol"
            raise InputError(f"{recipe.name}: {problem}")
        self._key, self._source = key, game[key]
        own = _PER_ROBOT_KEYS.get(game["kind"], ())
        self._lists = {key: game[key] for key in own if isinstance(game[key], list)}
        counted = isinstance(self._source, int)
        self._singled_out = any(e[key] for e in game.get("events", ()) for key in _ROBOT_EVENTS)
        alike = counted and not self._lists and not self._singled_out
        self.names = None if alike else self.whole.game.robot_names
        """Who there is to choose from, unless robots are alike."""

        if (
            not counted
            and key == "robots"
            and isinstance(game.get("tasks"), int)
            and not game["map"]
        ):
            raise InputError(
                f"{recipe.name}: game.tasks: these are drawn in the box round the robots, which "
                "would shrink with the team; expected a table of tasks, or a map"
            )

    def crews(self, size: int, lose: int) -> Iterator[Crew]:
        """What a team comes to with up to `lose` robots gone, the heaviest losses first."""
        for left in range(size - lose, size + 1):
            yield from itertools.combinations(range(size), left) if self.names else [range(left)]

    def crew_count(self, size: int, lose: int) -> int:
        """How many `crews` there are."""
        return sum(math.comb(size, lost) for lost in range(lose + 1)) if self.names else lose + 1

    def scenario(self, crew: Crew) -> Scenario:
        """The same problem, for this crew."""
        keys: dict[str, Any] = {k: [each[n] for n in crew] for k, each in self._lists.items()}
        keys |= {k: self._game[k] for k in _DERIVED_KEYS if self.names and self._game.get(k)}
        if self._singled_out:
            keys["events"] = list(self._events(crew))
        if isinstance(self._source, int):
            keys[self._key] = len(crew)
        elif isinstance(self._source, list):
            keys[self._key] = [self._source[row] for row in crew]
        try:
            with only_rows(self._key, crew):
                scenario = self.recipe.load({f"game.{key}": value for key, value in keys.items()})
        except InputError as error:
            raise InputError(f"with a team of {len(crew):,}: {error}") from None
        assert len(scenario.game.robot_names) == len(crew)
        return scenario

    def _events(self, crew: Crew) -> Iterator[dict[str, Any]]:
        """Each robot keeps its own events, under its number in the crew."""
        rows = {name: row for row, name in enumerate(self.whole.game.robot_names)}
        numbers = {row: number for number, row in enumerate(crew)}
        for event in self._game["events"]:
            own = dict(event)
            for key in _ROBOT_EVENTS:
                named = (int(rows.get(robot, robot)) for robot in event[key])
                own[key] = [numbers[row] for row in named if row in numbers]
            if any(change for key, change in own.items() if key != "round"):
                yield own
