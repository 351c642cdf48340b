"""Options that several commands share."""

from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of text.")]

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
