"""Scenario files, and changes to them by dotted key."""

import copy
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

from nashfleet.core.errors import InputError, SettingError, quote
from nashfleet.core.parts import Part, paths_relative_to, require_known
from nashfleet.core.protocol import Game
from nashfleet.engine.scenario import Scenario
from nashfleet.formats.files import read_text
from nashfleet.scenarios.catalogue import DEFAULT_LEARNERS, GAMES, LEARNERS, look_up, require_match

Named = TypeVar("Named", bound=Part)


def load(path: str | Path, changes: Mapping[str, Any] | None = None) -> Scenario:
    """Read a scenario file, with `changes` such as `{"link.loss": 0.3}`."""
    path = Path(path)
    tables = read_tables(path)
    try:
        return assemble(tables, changes or {}, path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_tables(path: Path) -> dict[str, Any]:
    """What a scenario file says, unchecked."""
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # The line itself shows what an editor hides, such as a curly quote or a hard space.
        at = re.search(r"at line (\d+), column \d+\)$", str(error))
        found = ", found " + quote(text.split("\n")[int(at[1]) - 1]) if at else ""
        raise InputError(f"{path}: expected a scenario in TOML: {error}{found}") from None


def game_of(keys: Any) -> Game:
    """The game of a table `[game]`."""
    return _named(GAMES, keys, "game", "kind", None)


def assemble(
    tables: dict[str, Any],
    changes: Mapping[str, Any],
    folder: Path,
    make_game: Callable[[Any], Game] = game_of,
) -> Scenario:
    """The scenario of these tables with `changes`. The files that it names are in `folder`."""
    tables = copy.deepcopy(tables)
    if "learner.name" in changes:
        _switch_learner(tables, changes["learner.name"])
    for key, value in changes.items():
        _change(tables, key, copy.deepcopy(value))
    with paths_relative_to(folder):
        return _build(tables, make_game)


def parse_change(text: str, source: str = "--set") -> tuple[str, Any]:
    """`KEY=VALUE`, where the value is TOML or else a bare word."""
    key, equals, value = (piece.strip() for piece in text.partition("="))
    if not (key and equals):
        raise InputError(f"{source}: expected KEY=VALUE, found {quote(text)}")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return key, value


def _change(tables: dict[str, Any], key: str, value: Any) -> None:
    steps, holder = key.split("."), cast(Any, tables)
    for depth, step in enumerate(steps):
        place: int | str = step
        if isinstance(holder, list):
            if not (step.isdecimal() and len(step) < 10 and int(step) < len(holder)):
                problem = f"is a list of {len(holder)}, counted from 0, so it has no {quote(step)}"
                raise SettingError(tuple(steps[:depth]), problem)
            place = int(step)
        elif isinstance(holder, dict):
            holder.setdefault(step, {})
        else:
            raise SettingError(tuple(steps[:depth]), f"is not a table, so it has no key {step!r}")
        if depth == len(steps) - 1:
            holder[place] = value
        holder = holder[place]


def _switch_learner(tables: dict[str, Any], name: Any) -> None:
    """Drop the file's settings that only the learner being replaced has."""
    keys = tables.get("learner")
    if isinstance(keys, dict) and (old := LEARNERS.get(str(keys.get("name")).lower())):
        new = look_up(LEARNERS, name, ("learner", "name"))
        for key in old.model_fields.keys() - new.model_fields.keys():
            keys.pop(key, None)


def _build(tables: dict[str, Any], make_game: Callable[[Any], Game]) -> Scenario:
    require_known(tables, Scenario)
    if "game" not in tables:
        raise InputError("expected a table [game]")
    game = make_game(tables["game"])
    default = DEFAULT_LEARNERS[game.kind]
    learner = _named(LEARNERS, tables.get("learner", {}), "learner", "name", default)
    require_match(game, learner)
    return Scenario(**{"rounds": game.default_rounds, **tables, "game": game, "learner": learner})


def _named(
    entries: dict[str, type[Named]], keys: Any, table: str, tag: str, default: str | None
) -> Named:
    """The part that the key `tag` of a table names, made from the table's other keys."""
    if not isinstance(keys, dict):
        raise SettingError((table,), f"expected a table [{table}], found {quote(keys)}")
    part = look_up(entries, keys.pop(tag, default), (table, tag))
    try:
        return part(**keys)
    except SettingError as error:
        raise SettingError((table, *error.key), error.problem) from None
