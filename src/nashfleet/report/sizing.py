"""The report of sizing a team."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from nashfleet.core.wording import count, some_of
from nashfleet.report.columns import Columns
from nashfleet.report.document import Cell, Report, Section, Table
from nashfleet.report.panels import Curves
from nashfleet.report.words import Metric, metric
from nashfleet.studies.claims import Estimate

Form = Mapping[str, Any]

_VERDICTS = {True: "✓ meets", False: "✗ misses", None: "left open"}


def report_of(form: Form, effort: float) -> Report:
    """Of the answer that `size` gave."""
    scenario, goals, columns = form["scenario"], form["goals"], _columns(form)
    least, most = form["range"]
    text = "Sizes get only the runs that the search needs, so intervals differ in width."
    text += " Each point is for the worst loss." * bool(form["lose"])
    rows = [_row(form, point) for point in form["curve"]]
    table = Table(["Robots", "Verdict", *map(_worded, goals), "Runs"], rows)
    return Report(
        title=f"Sizing a team: {scenario['game']['kind']} with {scenario['learner']['name']}",
        context=f"{least:,} to {most:,} robots · {count(form['runs'], 'run')} in all",
        answer=list(_answer(form)),
        summary=Section("Sizes tried", table=table, downloads={"sizes": columns}),
        columns=columns,
        details=lambda: [
            Section("The sizing curve", text, panels=[_curve(form, n) for n in range(len(goals))])
        ],
        settings=scenario,
        intervals=f"Intervals are set so that all verdicts hold together with {_sure(form)}.",
    )


def _answer(form: Form) -> Iterator[str]:
    goals = " and ".join(map(_worded, form["goals"]))
    goals += f", with any {form['lose']:,} lost" * bool(form["lose"])
    if robots := form["robots"]:
        yield f"{count(robots, 'robot')} {'is' if robots == 1 else 'are'} enough for {goals}."
        yield f"That holds with {_sure(form)}."
        if form["too_few"]:
            yield f"A team of {form['too_few']:,} is too small."
    else:
        least, most = form["range"]
        meets = "is shown to meet" if form["in_doubt"] else "meets"
        yield f"No team of {least:,} to {most:,} robots {meets} {goals}."
        if len(form["goals"]) > 1 and form["unmet"]:
            unmet = next(goal for goal in form["goals"] if goal["text"] == form["unmet"])
            yield f"What stands in the way is {_worded(unmet)}."
    if form["in_doubt"]:
        yield f"Too close to call: {some_of(form['in_doubt'])}. More runs may settle it."
    if form["team"]:
        yield f"The team is {some_of(form['team'], 20)}."


def _worded(goal: Form) -> str:
    sign = {"<=": "≤", ">=": "≥"}.get(goal["sign"], goal["sign"])
    share = "" if goal["share"] is None else f" in {100 * goal['share']:g}% of runs"
    return f"{metric(goal['metric']).label.lower()} {sign} {goal['bound']:.10g}{share}"


def _sure(form: Form) -> str:
    return f"{100 * form['confidence']:g}% confidence"


def _measure(goal: Form) -> Metric:
    """What a goal's readings are of, in the units in which the goal was stated."""
    if goal["share"] is None:
        return metric(goal["metric"])._replace(percent=False)
    return Metric("Share of runs within the bound", percent=True)


def _estimate(reading: Form) -> Estimate:
    return Estimate(*np.array([reading[end] for end in Estimate._fields], np.float64).tolist())


def _curve(form: Form, index: int) -> Curves:
    goal, sizes = form["goals"][index], [point["robots"] for point in form["curve"]]
    own, robots = _measure(goal), form["robots"]
    readings = np.array([_estimate(point["goals"][index]) for point in form["curve"]])
    return Curves(
        _worded(goal),
        "robots",
        own.axis,
        sizes,
        {"": own.scale * readings},
        log_x=sizes[-1] > 30 * sizes[0],
        levels={"goal": own.scale * (goal["share"] or goal["bound"])},
        marks={count(robots, "robot"): robots} if robots else {},
    )


def _row(form: Form, point: Form) -> list[str | Cell]:
    is_answer, readings = point["robots"] == form["robots"], point["goals"]
    lost = dict.fromkeys(name for reading in readings for name in reading["lost"])
    return [
        Cell(f"{point['robots']:,}", strong=is_answer),
        Cell(_VERDICTS[point["meets"]], f"without {some_of(list(lost))}" * bool(lost), is_answer),
        *(
            Cell(*_measure(goal).texts(_estimate(reading)))
            for goal, reading in zip(form["goals"], readings, strict=True)
        ),
        f"{max(reading['runs'] for reading in readings):,}",
    ]


def _columns(form: Form) -> Columns:
    """A row for each size and goal."""
    rows = [
        {"robots": point["robots"], "goal": goal["text"]}
        | {key: reading[key] for key in ("mean", "low", "high", "runs", "meets")}
        for point in form["curve"]
        for goal, reading in zip(form["goals"], point["goals"], strict=True)
    ]
    return {key: [row[key] for row in rows] for key in rows[0]}
