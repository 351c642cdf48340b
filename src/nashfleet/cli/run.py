"""`nashfleet run`."""

from pathlib import Path
from typing import Annotated

import typer

from nashfleet.cli.fleet_options import Mcap
from nashfleet.cli.options import (
    Changes,
    Effort,
    Json,
    Record,
    ScenarioFile,
    Threads,
    parse_changes,
)
from nashfleet.cli.reporting import Replays, save_reports
from nashfleet.cli.summary import summarise
from nashfleet.cli.terminal import show, watching


def run(
    scenario: ScenarioFile,
    changes: Changes = None,
    record: Record = None,
    reports: Replays = None,
    beliefs: Annotated[
        str | None,
        typer.Option(metavar="ROBOT", help="Add what this robot believed in the first run."),
    ] = None,
    tracks: Annotated[
        Path | None,
        typer.Option(metavar="FILE.geojson|.csv", help="Save a patrol's tracks as positions."),
    ] = None,
    policy: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Save a decpomdp's best policy.")
    ] = None,
    mcap: Mcap = None,
    threads: Threads = None,
    device: Annotated[
        str, typer.Option(metavar="cpu|cuda", help="Where to simulate; cuda is an NVIDIA GPU.")
    ] = "cpu",
    effort: Effort = 1.0,
    as_json: Json = False,
) -> None:
    """Simulate a scenario and print a summary."""
    from nashfleet.engine.devices import simulate_on
    from nashfleet.engine.replay import follower
    from nashfleet.engine.result import require_effort, require_planned
    from nashfleet.formats.policies import require_policy_file
    from nashfleet.formats.recordings import require_recordable
    from nashfleet.report.telling import needs_recording
    from nashfleet.scenarios.exporting import export_tracks, require_tracks
    from nashfleet.scenarios.loading import load

    require_effort(effort)
    if record:
        require_recordable(record)
    loaded = load(scenario, parse_changes(changes))
    if tracks:
        require_tracks(loaded.game, tracks)
    if policy:
        require_policy_file(policy)
        require_planned(loaded)
    if mcap:
        from nashfleet.fleet.ros.export import export_mcap, require_exportable

        require_exportable(loaded.game, mcap)
    with watching() as progress:
        if beliefs is not None:
            follower(loaded, beliefs)  # refuses a wrong name before the work, not after
        recorded = bool(record or mcap or tracks) or needs_recording(loaded, reports or ())
        result = simulate_on(device, loaded, threads, recorded, progress)
    if record:
        result.save(record, effort)
    if mcap:
        export_mcap(result, mcap)
    if tracks:
        export_tracks(result, tracks)
    if policy:
        result.policy.save(policy)
    save_reports(reports, lambda: result.report(effort=effort, robot=beliefs))
    show(result.to_json(effort, beliefs), as_json, summarise)
