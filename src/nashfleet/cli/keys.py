"""`nashfleet keys`."""

import json
from typing import Annotated, Any

import typer

from nashfleet.cli.options import Json
from nashfleet.cli.terminal import columns, show


def keys(
    name: Annotated[str | None, typer.Argument(help="A game, a learner, or link.")] = None,
    as_json: Json = False,
) -> None:
    """Explain the keys of a scenario, with their defaults."""
    from nashfleet.scenarios.keys import describe_keys

    show(describe_keys(name), as_json, _text)


def _text(parts: dict[str, Any]) -> str:
    blocks = []
    for name, part in parts.items():
        rows = [
            (key if at["default"] is None else f"{key} = {json.dumps(at['default'])}", at["about"])
            for key, at in part["keys"].items()
        ]
        blocks.append(f"{name}: {part['about']}\n{columns(rows)}")
    return "\n\n".join(blocks)
