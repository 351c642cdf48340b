"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of text.")]

ScenarioFile = Annotated[Path, typer.Argument(help="A scenario file in TOML.")]

Effort = Annotated[
    float,
    typer.Option(metavar="X", help="How hard to look for the optimum or floor; 0 leaves it out."),
]

Record = Annotated[
    Path | None, typer.Option(metavar="FILE.npz", help="Save every round of every run.")
]

Threads = Annotated[
    int | None, typer.Option(metavar="N", help="How many threads. Left out: one per core.")
]

Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a scenario key, as in link.loss=0.3."),
]


def parse_changes(texts: list[str] | None) -> dict[str, Any]:
    """The values of `--set` by key."""
    if not texts:
        return {}
    from nashfleet.scenarios.loading import parse_change

    return dict(map(parse_change, texts))
