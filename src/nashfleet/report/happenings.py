"""An assignment's events, in words."""

from collections.abc import Iterator, Sequence
from typing import Any

from nashfleet.core.wording import figure, some_of

_CHANGES = {
    "fail": ("robots", "stops working", "stop working"),
    "join": ("robots", "joins", "join"),
    "disconnect": ("robots", "loses its link", "lose their links"),
    "reconnect": ("robots", "gets its link back", "get their links back"),
    "appear": ("tasks", "opens", "open"),
    "finish": ("tasks", "closes", "close"),
}


def happenings(form: dict[str, Any]) -> dict[int, str]:
    """For a result in its JSON form: what changed in each round that was played and had events."""
    scenario, told = form["scenario"], dict[int, list[str]]()
    for event in scenario["game"].get("events", ()):
        if event["round"] <= scenario["rounds"]:
            told.setdefault(event["round"], []).extend(_changes(form, event))
    return {round: "; ".join(told[round]) for round in sorted(told)}


def absentees(form: dict[str, Any]) -> set[str]:
    """The robots that are not working in the last round."""
    scenario, working = form["scenario"], dict[str, bool]()
    for event in sorted(scenario["game"].get("events", ()), key=lambda event: event["round"]):
        for key, works in (("fail", False), ("join", True)):
            for name in (_name(robot, form["robots"]) for robot in event[key]):
                has_happened = event["round"] <= scenario["rounds"]
                working[name] = works if has_happened else working.get(name, not works)
    return {name for name, works in working.items() if not works}


def _changes(form: dict[str, Any], event: dict[str, Any]) -> Iterator[str]:
    for key, (whom, one, many) in _CHANGES.items():
        if names := [_name(subject, form[whom]) for subject in event[key]]:
            yield f"{some_of(names)} {many if len(names) > 1 else one}"
    values = event["values"].items()
    if worths := [f"{_name(task, form['tasks'])} is worth {figure(to)}" for task, to in values]:
        yield some_of(worths)


def _name(subject: str | int, names: Sequence[str]) -> str:
    return subject if isinstance(subject, str) and subject in names else names[int(subject)]
