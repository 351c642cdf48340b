"""`nashfleet run`."""

from pathlib import Path
from typing import Annotated

import typer

from nashfleet.cli.options import Changes, Json, Threads, parse_changes
from nashfleet.cli.summary import summarise
from nashfleet.cli.terminal import show, watching


def run(
    scenario: Annotated[Path, typer.Argument(help="A scenario file in TOML.")],
    changes: Changes = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE.npz", help="Save every round of every run.")
    ] = None,
    beliefs: Annotated[
        str | None,
        typer.Option(metavar="ROBOT", help="Add what this robot believed in the first run."),
    ] = None,
    threads: Threads = None,
    effort: Annotated[
        float,
        typer.Option(metavar="X", help="How hard to look for the optimum; 0 leaves it out."),
    ] = 1.0,
    as_json: Json = False,
) -> None:
    """Simulate a scenario and print a summary."""
    from nashfleet.engine.replay import follower
    from nashfleet.engine.result import require_effort
    from nashfleet.engine.simulate import simulate
    from nashfleet.formats.recordings import require_recordable
    from nashfleet.scenarios.loading import load

    require_effort(effort)
    if record:
        require_recordable(record)
    loaded = load(scenario, parse_changes(changes))
    with watching() as progress:
        if beliefs is not None:
            follower(loaded, beliefs)  # refuses a wrong name before the work, not after
        result = simulate(loaded, threads, record is not None, progress)
    if record:
        result.save(record)
    show(result.to_json(effort, beliefs), as_json, summarise)
