"""`nashfleet inspect`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from nashfleet.cli.options import Changes, Json, parse_changes
from nashfleet.cli.terminal import columns, show
from nashfleet.core.wording import some_of


def inspect(
    file: Annotated[Path, typer.Argument(help="A scenario, map, table or recording.")],
    changes: Changes = None,
    as_json: Json = False,
) -> None:
    """Say what a file was read as."""
    from nashfleet.scenarios import inspection

    facts = inspection.inspect(file, parse_changes(changes))
    show(facts, as_json, lambda facts: f"{file}\n{_text(facts)}")


def _text(facts: dict[str, Any]) -> str:
    from nashfleet.formats.policies import spell_out

    policy = [spell_out(facts.pop("policy"))] if "policy" in facts else []
    return "\n".join([columns(list(_rows(facts, ""))), *policy])


def _rows(facts: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, fact in facts.items():
        if isinstance(fact, dict):
            yield from _rows(fact, "" if key == "scenario" else f"{prefix}{key}.")
        elif isinstance(fact, list) and fact and all(isinstance(one, dict) for one in fact):
            for n, table in enumerate(fact):
                given = {name: value for name, value in table.items() if value != []}
                yield from _rows(given, f"{prefix}{key}.{n}.")
        elif isinstance(fact, list):
            yield prefix + key, some_of(fact) or "none"
        elif fact is not None:
            yield prefix + key, fact if isinstance(fact, str) else json.dumps(fact)
