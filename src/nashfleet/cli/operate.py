"""`nashfleet status` and `nashfleet task`."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from nashfleet.cli.fleet_options import Addresses, Keys, Port, Wait
from nashfleet.cli.options import Changes, Json, ScenarioFile, parse_changes
from nashfleet.cli.terminal import columns, show
from nashfleet.core.errors import InputError, quote
from nashfleet.core.wording import some_of
from nashfleet.fleet import PORT


class Verb(StrEnum):
    add = "add"
    change = "change"
    finish = "finish"


def status(
    scenario: ScenarioFile,
    changes: Changes = None,
    addresses: Addresses = None,
    keys: Keys = None,
    port: Port = PORT,
    wait: Wait = 10.0,
    as_json: Json = False,
) -> None:
    """Ask a running fleet who does what, and who is missing."""
    from nashfleet.fleet.network import Network
    from nashfleet.fleet.operating import Operator
    from nashfleet.scenarios.loading import load

    loaded = load(scenario, parse_changes(changes))
    with Operator(loaded, Network(port, addresses, keys), wait) as operator:
        show(operator.status(), as_json, describe_fleet)


def task(
    scenario: ScenarioFile,
    verb: Annotated[Verb, typer.Argument(help="What to do.")],
    name: Annotated[str, typer.Argument(help="The task's name.")],
    value: Annotated[float | None, typer.Option(metavar="V", help="What it is worth.")] = None,
    at: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Where it is, as in the table of tasks.")
    ] = None,
    success: Annotated[
        list[str] | None,
        typer.Option(metavar="ROBOT=CHANCE", help="In place of --at: once for each able robot."),
    ] = None,
    changes: Changes = None,
    addresses: Addresses = None,
    keys: Keys = None,
    port: Port = PORT,
    wait: Wait = 10.0,
    as_json: Json = False,
) -> None:
    """Add, change or finish a task of a running fleet."""
    from nashfleet.fleet.network import Network
    from nashfleet.fleet.operating import Operator
    from nashfleet.scenarios.loading import load

    position = None if at is None else [_number(text, "--at", "X,Y") for text in at.split(",")]
    pairs = (text.rpartition("=") for text in success or ())
    chances = {
        robot: _number(text, "--success", "ROBOT=CHANCE") for robot, _, text in pairs
    } or None
    if verb is Verb.add and value is None:
        raise InputError("a new task needs a --value")
    if verb is Verb.finish and (value, position, chances) != (None, None, None):
        raise InputError("to finish a task, give only its name")
    loaded = load(scenario, parse_changes(changes))
    with Operator(loaded, Network(port, addresses, keys), wait) as operator:
        if verb is Verb.finish:
            confirmed = operator.finish_task(name)
        elif verb is Verb.add:
            confirmed = operator.add_task(name, value or 0.0, position, chances)
        else:
            confirmed = operator.change_task(name, value, position, chances)
    show({"confirmed": confirmed}, as_json, lambda _: f"confirmed by {some_of(confirmed)}")


def describe_fleet(seen: dict[str, Any]) -> str:
    """The text for an overview."""
    robots, run = seen["robots"], f"run {seen['run'] + 1} of {seen['runs']}, " * (seen["runs"] > 1)
    present = len(robots) - len(seen["missing"])
    lines = [
        f"{run}round {seen['round']:,}: {present} of {len(robots)} robots",
        columns([(robot["name"], _doing(robot)) for robot in robots]),
    ]
    if left := [task["name"] for task in seen.get("tasks", ()) if not task["robots"]]:
        lines.append(f"nobody is on: {some_of(left)}")
    refused = {name: why for robot in robots for name, why in robot.get("refused", {}).items()}
    return "\n".join(lines + [f"refused {name}: {why}" for name, why in refused.items()])


def _doing(robot: dict[str, Any]) -> str:
    if robot["state"] != "working":
        return f"({robot['state']})"
    dropped = ", ".join(f"{count:,} {why}" for why, count in robot.get("dropped", {}).items())
    doing = str(robot.get("task") or robot.get("cell") or "(idle)")
    return f"{doing}  (packets dropped: {dropped})" if dropped else doing


def _number(text: str, option: str, form: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{option}: expected {form}, found {quote(text)} for a number") from None
