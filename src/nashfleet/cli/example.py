"""`nashfleet example`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from nashfleet.cli.options import Json
from nashfleet.cli.terminal import columns, show


def example(
    name: Annotated[str | None, typer.Argument(help="The example to copy.")] = None,
    into: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Left out: a new folder of that name.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the packaged examples, or copy one with its data."""
    from nashfleet.scenarios.examples import SCENARIO, copy_example, list_examples

    if name is None:
        examples = list_examples()
        show({"examples": examples}, as_json, lambda _: columns(list(examples.items())))
        return
    folder = into or Path(name)
    files, scenario = copy_example(name, folder), str(folder / SCENARIO)
    answer = {"name": name, "scenario": scenario, "files": [str(file) for file in files]}
    show(answer, as_json, lambda _: f"copied; now try: nashfleet run {shlex.quote(scenario)}")
