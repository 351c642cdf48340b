"""The option `--report`. A command takes one of the two types, and calls `save_reports`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from nashfleet.cli.terminal import watching


def _check(paths: list[Path] | None, films: bool) -> list[Path] | None:
    """Refuse a bad name while the arguments are read, which is before any work."""
    for path in paths or ():
        from nashfleet.report.outputs import FILMS, STILLS, require_output

        require_output(path, STILLS + FILMS * films)
    return paths


def _option(films: bool, *names: str) -> Any:
    kinds = "a figure (.png, .svg, .pdf), " + "a film (.gif, .mp4), " * films
    return typer.Option(
        *names,
        metavar="FILE.html",
        callback=lambda paths: _check(paths, films),
        help=f"Write a page; or, by the name's ending, {kinds}or a table (.csv). Repeatable.",
    )


Reports = Annotated[list[Path] | None, _option(False, "--report")]
Replays = Annotated[list[Path] | None, _option(True, "--report")]
Outputs = Annotated[list[Path] | None, _option(True, "--out", "--report")]


def save_reports(paths: list[Path] | None, make: Callable[[], Any]) -> None:
    """Write to each path the `Report` that `make` gives. With no paths, it is never made."""
    if paths:
        with watching():
            report = make()
            for path in paths:
                report.save(path)
