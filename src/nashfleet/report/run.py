"""The report of one scenario, from its result or its recording."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError
from nashfleet.core.wording import count
from nashfleet.formats.policies import spell_out
from nashfleet.formats.recordings import read_recording
from nashfleet.report import choices, patrol, story
from nashfleet.report.answers import answer
from nashfleet.report.document import Cell, Report, Section, Table, Tile
from nashfleet.report.panels import Curves
from nashfleet.report.words import by_importance, describe, estimate, game_name, metric

if TYPE_CHECKING:
    from nashfleet.engine.result import Result

_MOST_TILES = 4
_MOST_NODES = 200
_MOST_NAMED = 10


def report_of(result: "Result", effort: float, robot: int | str | None = None) -> Report:
    """With the beliefs of any `robot` that is named, whatever they cost."""
    return _report(result.to_json(effort), lambda: _tell(result, robot))


def keepsake(result: "Result", effort: float) -> dict[str, Any]:
    """What a recording must hold for `read` to need no other file."""
    return story.pack({"form": result.to_json(effort), **_tell(result)})


def read(path: Path) -> Report:
    """The report in a recording."""
    told = story.unpack(read_recording(path))
    if told is None:
        raise InputError(f"{path}: holds no report; expected a recording from `run --record`")
    return _report(told["form"], lambda: told)


def _tell(result: "Result", robot: int | str | None = None) -> story.Story:
    from nashfleet.report.telling import tell  # which loads Numba; a recording does without

    return tell(result, robot)


def _report(form: dict[str, Any], tell: Callable[[], story.Story]) -> Report:
    scenario, samples = form["scenario"], _samples(form)
    kind, learner = scenario["game"]["kind"], scenario["learner"]["name"]
    means = {name: estimate(values, name) for name, values in samples.items()}
    known = [name for name, mean in means.items() if not np.isnan(mean.mean)]
    texts = {name: metric(name).texts(mean) for name, mean in means.items()}
    telling = [name for name in by_importance(known) if name != "regret"]
    tiles = [Tile(metric(name).label, *texts[name]) for name in telling]
    rows = [(Cell(metric(name).label, metric(name).meaning), *texts[name]) for name in means]
    headings = ("Metric", "Mean", "95% interval") if scenario["runs"] > 1 else ("Metric", "Value")
    table = Table(headings, [row[: len(headings)] for row in rows])
    columns = {"run": range(scenario["runs"])} | {k: v.tolist() for k, v in samples.items()}
    return Report(
        title=f"{game_name(kind)} with {learner}",
        context=f"{count(len(form['robots']), 'robot')} · {describe(scenario)}",
        answer=answer(form, means),
        tiles=tiles[:_MOST_TILES],
        summary=Section("All metrics", table=table, downloads={"runs": columns}),
        columns=columns,
        details=functools.partial(_details, form, samples, tell),
        settings=scenario,
    )


def _samples(form: dict[str, Any]) -> dict[str, Floats]:
    found = dict(form["metrics"])
    if "optimum" in form:
        found["gap"] = form["optimum"]["gap"]
    if "regret" in form:
        found["regret"] = form["regret"]
    return {name: np.array(summary["values"], np.float64) for name, summary in found.items()}


def _details(
    form: dict[str, Any], samples: dict[str, Floats], tell: Callable[[], story.Story]
) -> Sequence[Section]:
    told = tell()
    if "cells" in told:
        return patrol.sections(form, told)
    if "taken" in told:
        return choices.sections(form, told)
    spreads = [_spread(name, samples[name]) for name in by_importance(samples)[:2]]
    sections = [Section("Run by run", panels=spreads)]
    if "policy" in form:
        text = "Each robot starts at node 1.0, acts, and follows the arrow for what it observes."
        listing = spell_out(form["policy"], _MOST_NODES)
        sections.insert(0, Section("The best policy found", text, listing=listing))
    return sections


def _spread(name: str, values: Floats) -> Curves:
    """A metric in each run: by name if they are few, or else from the least to the greatest."""
    own, none = metric(name), np.full(len(values), np.nan)
    if len(values) <= _MOST_NAMED:
        points = np.column_stack([own.scale * values, none, none])
        return Curves(
            own.title, "", own.axis, [f"run {n}" for n in range(len(values))], {"": points}
        )
    curve = np.column_stack([own.scale * np.sort(values), none, none])
    return Curves(own.title, "runs, in order", own.axis, range(1, len(values) + 1), {"": curve})
