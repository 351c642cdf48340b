"""`nashfleet compare`."""

import re
from typing import Annotated, Any

import typer

from nashfleet.cli.options import Changes, Effort, Json, ScenarioFile, Threads, parse_changes
from nashfleet.cli.reporting import Reports, save_reports
from nashfleet.cli.terminal import columns, show, watching
from nashfleet.core.wording import count, figure

_COMMA = re.compile(r",(?![^\[]*\])")  # one inside a list of values separates nothing


def compare(
    scenario: ScenarioFile,
    learners: Annotated[
        str,
        typer.Option(
            metavar="A,B,…",
            help="Names, or default; settings follow colons, as in mmaf:models=6. "
            "The others are held to the first.",
        ),
    ],
    changes: Changes = None,
    reports: Reports = None,
    threads: Threads = None,
    effort: Effort = 1.0,
    as_json: Json = False,
) -> None:
    """Run several learners on the same instances and losses, and give paired differences."""
    from nashfleet.engine.result import require_effort
    from nashfleet.scenarios.loading import load
    from nashfleet.studies import comparison

    require_effort(effort)
    loaded = load(scenario, parse_changes(changes))
    labels = [label for label in _COMMA.split(learners) if label.strip()]
    with watching() as progress:
        compared = comparison.compare(loaded, labels, threads=threads, progress=progress)
    save_reports(reports, lambda: compared.report(effort=effort))
    show(compared.to_json(effort), as_json, _text)


def _text(form: dict[str, Any]) -> str:
    scenario, learners = form["scenario"], form["learners"]
    runs = scenario["runs"]
    heading = (
        f"{scenario['game']['kind']}: {count(runs, 'run')} of {count(scenario['rounds'], 'round')}"
        " for each learner; ± gives 95% intervals"
    )
    times = ("ms a run", *(figure(1e3 * one["seconds"] / runs, 3) for one in learners.values()))
    others = {label: one for label, one in learners.items() if label != form["baseline"]}
    lines = [heading, columns([*_rows(learners, "metrics"), times])]
    if form.get("optimum", {}).get("kind") == "bound":
        lines.append("gaps are to a proven bound on the optimum, so the true ones may be smaller")
    if "floor" in form:
        lines.append(f"regrets are to the floor ({form['floor']['kind']})")
    lines.append(f"less {form['baseline']}, run by run; * where the interval leaves out 0")
    return "\n".join([*lines, columns(_rows(others, "differences"))])


def _rows(learners: dict[str, Any], key: str) -> list[tuple[str, ...]]:
    names = dict.fromkeys(name for one in learners.values() for name in one[key])
    signed = key == "differences"
    return [
        ("", *learners),
        *(
            (name, *(_cell(name, one[key].get(name), signed) for one in learners.values()))
            for name in names
        ),
    ]


def _cell(name: str, estimate: dict[str, Any] | None, signed: bool) -> str:
    if estimate is None or estimate["mean"] is None:
        return "-"
    scale, unit = (100, "%") if name == "gap" else (1, "")
    mean, low, high = estimate["mean"], estimate["low"], estimate["high"]
    text = "+" * (signed and mean > 0) + figure(scale * mean, 3 if signed else 4) + unit
    if low is not None and high > low:
        text += f" ± {figure(scale * (high - mean), 2)}"
    return text + " *" * (signed and low is not None and (low > 0 or high < 0))
