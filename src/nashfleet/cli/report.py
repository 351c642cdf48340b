"""`nashfleet report`."""

from pathlib import Path
from typing import Annotated

import typer

from nashfleet.cli.options import Json
from nashfleet.cli.reporting import Outputs
from nashfleet.cli.terminal import show, watching
from nashfleet.core.errors import InputError


def report(
    source: Annotated[Path, typer.Argument(help="A recording (.npz), or a sweep's folder.")],
    out: Outputs = None,
    first: Annotated[int, typer.Option(metavar="ROUND", help="Where a film starts.")] = 0,
    last: Annotated[int | None, typer.Option(metavar="ROUND", help="Where a film ends.")] = None,
    layer: Annotated[
        int | None, typer.Option(metavar="N", help="The layer to film. Left out: from above.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a page, figure, film or table of saved work. Without --out: a page beside it."""
    from nashfleet.report.outputs import FILMS
    from nashfleet.report.reading import read_report

    made = read_report(source)
    paths = out or [source / "report.html" if source.is_dir() else source.with_suffix(".html")]
    films = [path for path in paths if path.suffix.lower() in FILMS]
    if not films and (first, last, layer) != (0, None, None):
        raise InputError("--first, --last and --layer are for a film; add --out FILE.gif")
    with watching():
        for path in films:  # first, since only a film can still be refused
            made.animate(path, first, last, layer)
        for path in paths:
            if path not in films:
                made.save(path)
    answer = {"answer": list(made.answer), "files": [str(path) for path in paths]}
    show(answer, as_json, lambda _: f"{made.answer[0]}\nwrote {', '.join(answer['files'])}")
