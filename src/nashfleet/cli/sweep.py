"""`nashfleet sweep`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from nashfleet.cli.options import Changes, Effort, Json, ScenarioFile, parse_changes
from nashfleet.cli.reporting import UncheckedReports, require_reports, save_reports
from nashfleet.cli.terminal import columns, show, watching
from nashfleet.core.wording import count, figure


def sweep(
    scenario: ScenarioFile,
    vary: Annotated[
        list[str],
        typer.Option(
            metavar="KEY=V1,V2,…",
            help="A scenario key and its values, or FROM:TO[:STEP]. Repeat it for a grid.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where results.parquet and its journal go.")
    ],
    changes: Changes = None,
    metric: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Add a column for gap or regret.")
    ] = None,
    reports: UncheckedReports = None,
    effort: Effort = 1.0,
    threads: Annotated[
        int | None,
        typer.Option(metavar="N", help="Threads. Left out: one per core, or one in each worker."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Start a Dask cluster on this machine.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use your own Dask cluster.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run a grid of settings into one table. The same command goes on where it was stopped."""
    from nashfleet.studies.sweeps import sweep as study
    from nashfleet.studies.sweeps.grid import parse_axes

    require_reports(reports, to_come=out)
    with watching() as progress:
        answer = study.sweep(
            scenario,
            parse_axes(vary),
            out,
            changes=parse_changes(changes),
            metrics=metric or (),
            effort=effort,
            threads=threads,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    if answer["rows"]:
        save_reports(reports, answer.report)
    show(answer, as_json, _text)
    if answer["failed"]:
        raise typer.Exit(1)


def _text(answer: dict[str, Any]) -> str:
    rows = [(word, f"{answer[word]:,}") for word in ("ran", "reused", "failed") if answer[word]]
    rows.append(("table", f"{answer['file']}, {count(answer['rows'], 'row')}"))
    rows.append(("columns", ", ".join([*answer["vary"], "run", *answer["metrics"]])))
    heading = f"{count(answer['settings'], 'setting')} in {figure(answer['seconds'], 3)} s"
    return f"{heading}\n{columns(rows)}"
