"""The option `--report`. A command takes one of these types, and calls `save_reports`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from nashfleet.cli.terminal import watching


def require_reports(
    paths: list[Path] | None, films: bool = False, to_come: Path | None = None
) -> list[Path] | None:
    """Refuse a bad name before any work. `to_come` is a folder that the work will make."""
    for path in paths or ():
        from nashfleet.report.outputs import FILMS, STILLS, require_ending, require_output

        is_early = to_come and not to_come.exists() and path.parent.resolve() == to_come.resolve()
        (require_ending if is_early else require_output)(path, STILLS + FILMS * films)
    return paths


def _option(*names: str, films: bool = False, checked: bool = True) -> Any:
    kinds = "a figure (.png, .svg, .pdf), " + "a film (.gif, .mp4), " * films
    return typer.Option(
        *names,
        metavar="FILE.html",
        callback=(lambda paths: require_reports(paths, films)) if checked else None,
        help=f"Write a page; or, by the name's ending, {kinds}or a table (.csv). Repeatable.",
    )


Reports = Annotated[list[Path] | None, _option("--report")]
Replays = Annotated[list[Path] | None, _option("--report", films=True)]
Outputs = Annotated[list[Path] | None, _option("--out", "--report", films=True)]

UncheckedReports = Annotated[list[Path] | None, _option("--report", checked=False)]
"""For a command that makes a folder in which they may go. It calls `require_reports` itself."""


def save_reports(paths: list[Path] | None, make: Callable[[], Any]) -> None:
    """Write to each path the `Report` that `make` gives. With no paths, it is never made."""
    if paths:
        with watching():
            report = make()
            for path in paths:
                report.save(path)
