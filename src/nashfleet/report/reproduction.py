"""The report of published experiments that were rerun."""

from collections.abc import Mapping
from typing import Any

from nashfleet.core.wording import count
from nashfleet.report.columns import Columns
from nashfleet.report.document import Cell, Report, Section, Table
from nashfleet.report.panels import Curves
from nashfleet.studies.claims import Estimate

Experiments = Mapping[str, Mapping[str, Any]]  # by name, as `reproduce` gives them

_VERDICTS = {
    True: Cell("✓ agrees"),
    False: Cell("✗ differs", strong=True),
    None: Cell("open"),
}


def report_of(experiment: Mapping[str, Any], effort: float) -> Report:
    """Of one experiment."""
    return report_of_all({experiment["name"]: experiment})


def report_of_all(experiments: Experiments) -> Report:
    """Which claims hold, and then each experiment."""
    columns, (first, *others) = _columns(experiments), experiments.values()
    findings = [(name, one) for name, own in experiments.items() for one in own["findings"]]
    rows = [
        (_VERDICTS[one["agrees"]], Cell(f"{name}: " * bool(others) + one["claim"], one["ours"]))
        for name, one in findings
    ]
    verdicts = [one["agrees"] for _, one in findings]
    judged = verdicts.count(True) + verdicts.count(False)
    answer = [
        f"Our results agree with the papers in {verdicts.count(True)} of {count(judged, 'check')}."
        if judged
        else "The paper leaves this question open."
    ]
    if differing := dict.fromkeys(one["claim"] for _, one in findings if one["agrees"] is False):
        answer.append(f"They differ, in at least one setting, on this: {'; '.join(differing)}.")
    return Report(
        title="Published experiments, rerun" if others else f"Experiment {first['name']}, rerun",
        context=count(len(experiments), "experiment") if others else first["setting"],
        answer=answer,
        summary=Section(
            "Claims",
            "Brackets give 95% confidence intervals.",
            Table(("Verdict", "The paper's claim, and below it our result"), rows),
            downloads={"curves": columns},
        ),
        summary_first=True,
        columns=columns,
        details=lambda: [
            Section(
                f"Experiment {name}",
                own["setting"] * bool(others),
                panels=list(map(_panel, own["panels"])),
            )
            for name, own in experiments.items()
        ],
    )


def _panel(panel: Mapping[str, Any]) -> Curves:
    curves = {name: [Estimate(**at) for at in curve] for name, curve in panel["curves"].items()}
    return Curves(**{**panel, "curves": curves})


def _columns(experiments: Experiments) -> Columns:
    """A row for each point of each curve."""
    rows = [
        {"experiment": name, "panel": panel["title"], "curve": label, "x": x, **point}
        for name, own in experiments.items()
        for panel in own["panels"]
        for label, curve in panel["curves"].items()
        for x, point in zip(panel["x"], curve, strict=True)
    ]
    return {key: [row[key] for row in rows] for key in rows[0]}
