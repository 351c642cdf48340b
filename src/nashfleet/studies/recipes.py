"""A scenario before it is loaded, from which a study makes its variants, and what they measure."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.core.planning import Planned
from nashfleet.core.protocol import Game
from nashfleet.engine.scenario import Scenario
from nashfleet.scenarios.loading import assemble, game_of, read_tables

Setting = Mapping[str, Any]
"""Values by dotted key."""

Written = str | Path | Mapping[str, Any]
"""A scenario file, or its tables as a dictionary, which may hold NumPy arrays."""

COSTLY = ("gap", "regret")
"""Metrics that need an optimum or a floor, and so are worked out only when they are asked for."""


@dataclass(frozen=True)
class Recipe:
    """Plain values alone, so that it can be stored, compared and sent to a worker."""

    name: str
    folder: Path
    tables: dict[str, Any]
    changes: dict[str, Any]

    @classmethod
    def of(cls, scenario: Written, changes: Setting | None) -> "Recipe":
        if isinstance(scenario, Mapping):
            name, folder, tables = "scenario", Path(), dict(scenario)
        elif isinstance(scenario, str | Path):
            name, folder, tables = str(scenario), Path(scenario).parent, read_tables(Path(scenario))
        else:
            found = type(scenario).__name__
            raise InputError(f"expected a scenario file or a dictionary of its keys, found {found}")
        return cls(name, folder, _each_plain(tables, name), _each_plain(changes or {}, name))

    def load(self, setting: Setting, make_game: Callable[[Any], Game] = game_of) -> Scenario:
        """The scenario with these values."""
        try:
            return assemble(self.tables, {**self.changes, **setting}, self.folder, make_game)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None


def plain(value: Any, where: str) -> Any:
    """A value as JSON would give it back: arrays as lists, and paths as text."""

    def convert(item: Any) -> Any:
        if isinstance(item, np.ndarray | np.generic):
            return item.tolist()
        if isinstance(item, Path):
            return str(item)
        raise ValueError

    try:
        return json.loads(json.dumps(value, default=convert, allow_nan=False))
    except (TypeError, ValueError, RecursionError):
        expected = "finite numbers, words, lists or tables"
        raise InputError(f"{where}: expected {expected}, found {quote(value)}") from None


def _each_plain(values: Mapping[str, Any], source: str) -> dict[str, Any]:
    return {key: plain(value, f"{source}: {key}") for key, value in values.items()}


def metrics_of(scenario: Scenario) -> list[str]:
    """The names in `Result.measures`, known before anything is run."""
    game = scenario.game
    offered = {
        "message_bytes": not isinstance(game, Planned) and scenario.learner.heard(game) is not None,
        "gap": type(game).optimum is not Game.optimum,
        "regret": type(game).floor is not Game.floor,
    }
    return [*game.metrics, *(name for name, there in offered.items() if there)]


def effort_for(names: Iterable[str], known: Iterable[str], effort: float) -> float:
    """The effort that these metrics take: none unless one is costly. Unknown ones are refused."""
    names, known = list(names), list(dict.fromkeys(known))
    for name in names:
        if name not in known:
            raise InputError(f"this scenario has no metric {quote(name)}; {suggest(name, known)}")
        if name in COSTLY and effort == 0:
            raise InputError(f"effort: expected more than 0, or there is no {name}")
    return effort if set(names) & set(COSTLY) else 0.0
