"""`nashfleet size`."""

from typing import Annotated, Any

import typer

from nashfleet.cli.options import Changes, Effort, Json, ScenarioFile, Threads, parse_changes
from nashfleet.cli.reporting import Reports, save_reports
from nashfleet.cli.terminal import columns, show, watching
from nashfleet.core.wording import count, figure, some_of

_VERDICTS = {True: "meets", False: "misses", None: "in doubt"}
_BAR = 16


def size(
    scenario: ScenarioFile,
    goal: Annotated[
        list[str],
        typer.Option(
            metavar="'METRIC<=X'",
            help="A bound on a metric's mean; or, as in 'reward>=0.9 in 95%', on a share of the "
            "runs. Repeat it for several.",
        ),
    ],
    changes: Changes = None,
    confidence: Annotated[
        float, typer.Option(metavar="X", help="The chance that every verdict is right.")
    ] = 0.95,
    lose: Annotated[
        int, typer.Option(metavar="K", help="The goals must hold with any K robots gone.")
    ] = 0,
    min_robots: Annotated[
        int | None, typer.Option(metavar="N", help="The smallest team to try.")
    ] = None,
    max_robots: Annotated[
        int | None,
        typer.Option(metavar="N", help="The largest. Left out: all that are listed, or else 256."),
    ] = None,
    max_runs: Annotated[
        int, typer.Option(metavar="N", help="The most runs to spend on one size.")
    ] = 2048,
    reports: Reports = None,
    effort: Effort = 1.0,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Find the smallest team that meets some goals."""
    from nashfleet.studies.sizing import size as study

    with watching() as progress:
        answer = study.size(
            scenario,
            goal,
            changes=parse_changes(changes),
            confidence=confidence,
            lose=lose,
            min_robots=min_robots,
            max_robots=max_robots,
            max_runs=max_runs,
            effort=effort,
            threads=threads,
            progress=progress,
        )
    save_reports(reports, answer.report)
    show(answer, as_json, _text)


def _text(answer: dict[str, Any]) -> str:
    lines = [_verdict(answer)]
    if answer["team"]:
        lines.append(f"the team: {some_of(answer['team'], 20)}")
    if answer["in_doubt"]:
        lines.append(f"too close to call: {some_of(answer['in_doubt'])}; --max-runs may settle it")
    for index, goal in enumerate(answer["goals"]):
        lines += ["", _curve(answer, index, goal)]
    return "\n".join([*lines, "", f"{count(answer['runs'], 'run')} in {answer['seconds']:.3g} s"])


def _verdict(answer: dict[str, Any]) -> str:
    loss = f" with any {answer['lose']:,} lost" if answer["lose"] else ""
    goals = " and ".join(goal["text"] for goal in answer["goals"])
    sure = f"{100 * answer['confidence']:g}% confidence"
    if robots := answer["robots"]:
        return f"{count(robots, 'robot')}: enough for {goals}{loss}, with {sure}"
    least, most = answer["range"]
    meets = "is shown to meet" if answer["in_doubt"] else "meets"
    obstacle = f"; {answer['unmet']} stands in the way" if len(answer["goals"]) > 1 else ""
    return f"no team of {least:,} to {most:,} robots {meets} {goals}{loss}{obstacle}"


def _curve(answer: dict[str, Any], index: int, goal: dict[str, Any]) -> str:
    readings = {point["robots"]: point["goals"][index] for point in answer["curve"]}
    longest = max(abs(reading["mean"] or 0) for reading in readings.values()) or 1
    title = goal["metric"] if goal["share"] is None else "share of runs"
    rows = [("robots", title, "", "interval", "runs", goal["text"], "")]
    for robots, reading in readings.items():
        mean, lost = reading["mean"], some_of(reading["lost"])
        shown = ("not defined", "", "")
        if mean is not None:
            interval = f"{figure(reading['low'], 4)} to {figure(reading['high'], 4)}"
            shown = figure(mean, 4), "#" * round(_BAR * abs(mean) / longest), interval
        left = f"with {reading['left']:,} left" if reading["left"] < robots else ""
        verdict = _VERDICTS[reading["meets"]], f"without {lost}" if lost else left
        rows.append((f"{robots:,}", *shown, f"{reading['runs']:,}", *verdict))
    return columns(rows)
