"""The report of a comparison of learners."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.wording import figure
from nashfleet.report.columns import Columns
from nashfleet.report.document import Cell, Report, Section, Table
from nashfleet.report.panels import Curves
from nashfleet.report.words import (
    by_importance,
    common_ground,
    describe,
    estimate,
    game_name,
    metric,
)
from nashfleet.studies.claims import Estimate

if TYPE_CHECKING:
    from nashfleet.studies.comparison import Comparison

Samples = dict[str, dict[str, Floats]]  # [metric][learner][run]

_MOST_CHARTED = 3


def report_of(comparison: "Comparison", effort: float) -> Report:
    """Who does best, and by how much."""
    form = comparison.to_json(effort)
    scenario, learners = form["scenario"], form["learners"]
    samples: Samples = {}
    for label, own in learners.items():
        for name, summary in own["metrics"].items():
            samples.setdefault(name, {})[label] = np.array(summary["values"], np.float64)
    shared = [name for name, each in samples.items() if len(each) == len(learners)]
    varying = [name for name in shared if _varies(samples[name])]
    ranked = by_importance(varying)
    columns = _columns(samples, list(learners), scenario["runs"])
    return Report(
        title=f"{game_name(scenario['game']['kind'])} with {len(learners)} learners",
        context=describe(scenario),
        answer=list(_answer(ranked, samples)),
        summary=Section(
            "All metrics",
            "Means, with 95% intervals. The best of each row is in bold.",
            _means(samples, learners, scenario["runs"]),
            downloads={"runs": columns},
        ),
        columns=columns,
        details=lambda: [_differences(form, samples, ranked or shared[:1])],
        settings=scenario | {label: own["learner"] for label, own in learners.items()},
    )


def _varies(each: dict[str, Floats]) -> bool:
    return all(np.isfinite(values).any() for values in each.values()) and not _agree(each)


def _agree(each: dict[str, Floats]) -> bool:
    first, *others = each.values()
    return all(np.array_equal(first, own, equal_nan=True) for own in others)


def _answer(ranked: list[str], samples: Samples) -> Iterator[str]:
    if not ranked:
        yield "The learners do exactly as well as each other in every run."
        return
    alike = {name: next(iter(each.values())) for name, each in samples.items() if _agree(each)}
    yield from common_ground("the learners", alike)
    own, each = metric(ranked[0]), samples[ranked[0]]
    means = {label: estimate(values).mean for label, values in each.items()}
    order = sorted(means, key=lambda label: -(own.better or 1) * means[label])
    best, second = order[:2]
    lead = estimate((own.better or 1) * (each[best] - each[second]))
    figures = (
        f"a mean {own.label.lower()} of {own.number(means[best])}, "
        f"against {own.number(means[second])} for {second}"
    )
    if not own.better:
        yield f"{best} has the highest, {figures}."
    elif lead.low > 0:
        yield f"{best} does best, with {figures}."
    else:
        yield f"No learner is clearly best: {best} has {figures}."
    if np.isnan(lead.low):
        yield "One run cannot tell a real difference from chance."
    else:
        verdict = "is more than chance would give" if lead.low > 0 else "could be chance"
        yield f"On the same instances and losses, its lead of {own.phrase(lead)} {verdict}."
    if len(order) > 2:
        bad, last = "worst" if own.better else "lowest", order[-1]
        yield f"The {bad} mean is that of {last}, {own.number(means[last])}."


def _differences(form: dict[str, Any], samples: Samples, ranked: list[str]) -> Section:
    baseline, others = form["baseline"], list(form["learners"])[1:]
    paired = {
        name: [estimate(samples[name][label] - samples[name][baseline]) for label in others]
        for name in ranked
    }
    repeats = {"value": "gap", "regret": "error_index"}  # their differences are in proportion
    panels = []
    for name in [name for name in ranked if repeats.get(name) not in ranked][:_MOST_CHARTED]:
        own, each = metric(name), samples[name]
        means = own.scale * np.array([estimate(values, name) for values in each.values()])
        gains = {"": own.scale * np.array([(0, 0, 0), *paired[name]])}
        less = f"{own.label.lower()} less the first learner's" + ", points" * own.percent
        panels += [
            Curves(own.title, "", own.axis, list(each), {"": means}),
            Curves("Paired difference", "", less, list(each), gains, levels={"": 0}),
        ]
    rows: list[list[str | Cell]] = [
        [metric(n).label, *(_difference(n, one) for one in paired[n])] for n in ranked
    ]
    text = (
        f"Each learner less {baseline}, taken run by run, with 95% intervals. "
        "A difference is in bold where its interval leaves out 0."
    )
    return Section("Differences", text, Table(["Metric", *others], rows), panels)


def _difference(name: str, of: Estimate) -> Cell:
    mean, interval = metric(name).texts(of)
    return Cell("+" * (of.low > 0) + mean, interval, of.low > 0 or of.high < 0)


def _means(samples: Samples, learners: dict[str, Any], runs: int) -> Table:
    rows: list[list[str | Cell]] = []
    for name, each in samples.items():
        own, means = metric(name), [estimate(each.get(label, []), name) for label in learners]
        scores = np.nan_to_num([own.better * mean.mean for mean in means], nan=-np.inf)
        bests = (scores == scores.max()) & (scores > scores.min())
        cells = zip(means, bests.tolist(), strict=True)
        rows.append([own.label, *(Cell(*own.texts(m), b) for m, b in cells)])
    times = (figure(1e3 * own["seconds"] / runs, 3) for own in learners.values())
    return Table(["Metric", *learners], [*rows, ["Milliseconds a run", *times]])


def _columns(samples: Samples, labels: list[str], runs: int) -> Columns:
    none = np.full(runs, np.nan)
    return {
        "learner": [label for label in labels for _ in range(runs)],
        "run": [*range(runs)] * len(labels),
        **{
            name: np.concatenate([each.get(label, none) for label in labels]).tolist()
            for name, each in samples.items()
        },
    }
