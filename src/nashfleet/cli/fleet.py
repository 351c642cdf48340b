"""`nashfleet robot`, `nashfleet fleet` and `nashfleet keygen`."""

import json
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from nashfleet.cli.fleet_options import Addresses, Forever, Keys, Mcap, Pace, Patience, Port
from nashfleet.cli.operate import describe_fleet
from nashfleet.cli.options import Changes, Effort, Json, Record, ScenarioFile, parse_changes
from nashfleet.cli.reporting import Replays, save_reports
from nashfleet.cli.summary import summarise
from nashfleet.cli.terminal import show, watching
from nashfleet.fleet import PORT


def robot(
    scenario: ScenarioFile,
    name: Annotated[str, typer.Option(metavar="ROBOT", help="Which of the scenario's robots.")],
    changes: Changes = None,
    addresses: Addresses = None,
    keys: Keys = None,
    port: Port = PORT,
    pace: Pace = None,
    patience: Patience = None,
    gather: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long to wait for the whole team.")
    ] = 30.0,
    forever: Forever = False,
    follow: Annotated[
        bool, typer.Option("--follow", help="Print each round's action as a line of JSON.")
    ] = False,
    effort: Effort = 1.0,
    as_json: Json = False,
) -> None:
    """Run one robot's learner on the network."""
    from nashfleet.engine.result import require_effort
    from nashfleet.fleet.network import Network
    from nashfleet.fleet.running import run_robot
    from nashfleet.scenarios.loading import load

    def on_round(round: int, action: object) -> None:
        line = json.dumps({"round": round, "action": action})
        print(line, file=sys.stderr if as_json else sys.stdout, flush=True)

    require_effort(effort)
    loaded = load(scenario, parse_changes(changes))
    with watching():
        result = run_robot(
            loaded,
            name,
            Network(port, addresses, keys),
            pace=pace,
            patience=patience,
            gather=gather,
            forever=forever,
            on_round=on_round if follow else None,
        )
    show(result.to_json(effort), as_json, summarise)


def fleet(
    scenario: ScenarioFile,
    changes: Changes = None,
    record: Record = None,
    reports: Replays = None,
    mcap: Mcap = None,
    keys: Keys = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"The first robot's. Left out: {PORT}, if that is free."),
    ] = None,
    pace: Pace = None,
    patience: Patience = None,
    forever: Forever = False,
    effort: Effort = 1.0,
    as_json: Json = False,
) -> None:
    """Run a scenario with a process per robot, on this machine."""
    from nashfleet.engine.result import require_effort
    from nashfleet.engine.scenario import Scenario
    from nashfleet.fleet.launcher import run_fleet
    from nashfleet.fleet.ros.export import export_mcap, require_exportable
    from nashfleet.formats.recordings import require_recordable
    from nashfleet.report.telling import needs_recording

    def records(loaded: Scenario) -> bool:
        if mcap:
            require_exportable(loaded.game, mcap)
        return needs_recording(loaded, reports or ()) or bool(
            record or mcap or (forever and reports)
        )

    def on_start(chosen: int) -> None:
        ask = ["nashfleet", "status", str(scenario), *(f"--set={text}" for text in changes or ())]
        ask += [f"--port={chosen}"] * (chosen != PORT) + [f"--keys={keys}"] * bool(keys)
        print(f"nashfleet: the fleet is up; ask it with: {shlex.join(ask)}", file=sys.stderr)

    require_effort(effort)
    if record:
        require_recordable(record)
    with watching(), _live() as watch:
        result = run_fleet(
            scenario,
            parse_changes(changes),
            port=port,
            keys=keys,
            pace=pace,
            patience=patience,
            forever=forever,
            record=records,
            on_start=on_start,
            watch=watch,
        )
    if record:
        result.save(record, effort)
    if mcap:
        export_mcap(result, mcap)
    save_reports(reports, lambda: result.report(effort=effort))
    show(result.to_json(effort), as_json, summarise)


def keygen(
    scenario: ScenarioFile,
    into: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")] = Path(
        "keys"
    ),
    changes: Changes = None,
    as_json: Json = False,
) -> None:
    """Make the keys that a fleet needs off loopback."""
    from nashfleet.fleet.keys import make_keys
    from nashfleet.scenarios.loading import load

    files = make_keys(load(scenario, parse_changes(changes)).game.robot_names, into)
    text = (
        f"wrote {len(files)} files into {into}: give each robot its own, such as {files[0].name},\n"
        f"and keep {files[-1].name} for `nashfleet status` and `nashfleet task`"
    )
    show({"files": [str(file) for file in files]}, as_json, lambda _: text)


@contextmanager
def _live() -> Iterator[Callable[[dict[str, Any]], None] | None]:
    """On a terminal, a function that shows who does what."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(console=Console(stderr=True), transient=True, redirect_stdout=False) as live:
        yield lambda seen: live.update(Text(describe_fleet(seen)))
