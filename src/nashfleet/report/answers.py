"""A run's answer, in words."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from nashfleet.core.wording import count, figure, some_of
from nashfleet.report.happenings import happenings
from nashfleet.report.words import metric
from nashfleet.studies.claims import Estimate

Means = Mapping[str, Estimate]


def answer(form: dict[str, Any], means: Means) -> list[str]:
    """For a result in its JSON form, and the `means` of its metrics."""
    return [*_outcome(form, means), *(_network(form["fleet"]) if "fleet" in form else ())]


def _network(fleet: dict[str, Any]) -> Iterator[str]:
    late = f"{fleet['missed']:,} of their messages" if fleet["missed"] else "no message"
    yield f"The robots ran as separate processes, and {late} came too late."
    if fleet["missing"]:
        yield f"Missing at the end: {some_of(fleet['missing'])}."


def _outcome(form: dict[str, Any], means: Means) -> list[str]:
    if "error_index" in means:
        return list(_patrol(form, means))
    if "tasks" in form:
        return list(_assignment(form, means))
    if "frequencies" in form:
        return list(_tables(form, means))
    if "policy" in form:
        best, runs = figure(form["policy"]["value"], 6), form["scenario"]["runs"]
        mean = f"The {runs:,} runs average {metric('value').phrase(means['value'])}." * (runs > 1)
        return [f"The best joint policy found has an expected return of {best}.", mean]
    name, mean = next(iter(means.items()))
    return [f"The mean of {name} is {metric(name).phrase(mean)}."]


def _patrol(form: dict[str, Any], means: Means) -> Iterator[str]:
    team, error = count(len(form["robots"]), "robot"), means["error_index"].mean
    if math.isnan(error):
        yield f"There was never anything of interest for the team of {team} to see."
    elif error > 1:
        yield f"A team of {team} spends more on energy than the interest that it sees is worth."
    else:
        net = ", net of its costs" * bool(form["scenario"]["game"].get("cost"))
        yield f"A team of {team} keeps {_percent(1 - error)} of the interest in view{net}."
    if (floor := form.get("floor")) and floor["mean"] is not None:
        best = {"exact": "would keep", "bound": "could keep no more than"}
        yield (
            "Robots that always knew where to be, and could be there at once, "
            f"{best.get(floor['kind'], 'could keep at least')} {_percent(1 - floor['mean'])}."
        )
    idle = f"a cell was last seen {figure(means['idleness'].mean, 3)} rounds ago"
    if math.isnan(unseen := means["detection_time"].mean):
        yield f"On average, {idle}."
    else:
        yield f"On average an intruder goes unseen for {figure(unseen, 3)} rounds, and {idle}."


def _assignment(form: dict[str, Any], means: Means) -> Iterator[str]:
    team, tasks = count(len(form["robots"]), "robot"), count(len(form["tasks"]), "task")
    against = ""
    if "optimum" in form:
        gap, at_most = means["gap"].mean, "at most " * (form["optimum"]["kind"] != "exact")
        short = f", {at_most}{_percent(gap, 2)} short of the optimum"
        against = short if gap > 1e-9 else ", which is the optimum"
    value = figure(means["value"].mean, 4)
    yield f"A team of {team} shares out {tasks} for an expected value of {value}{against}."
    if events := happenings(form):
        yield f"That is at the end, after the last event, in round {max(events):,}."
    yield _settling(form, means)
    if unreachable := form.get("unreachable", []):
        yield f"No robot has a chance at {some_of(unreachable)}."
    if left := [task for task in form.get("left", [{}])[0] if task not in unreachable]:
        who = "The first run" if form["scenario"]["runs"] > 1 else "The plan"
        yield f"{who}{' also' * bool(unreachable)} leaves {some_of(left)}."


def _tables(form: dict[str, Any], means: Means) -> Iterator[str]:
    share, gain = means["equilibrium"].mean, figure(means["exploitability"].mean, 3)
    if share:
        yield f"Play ends in a pure equilibrium {_how_often(form, share)}."
    else:  # as in any game whose equilibria are all mixed
        yield f"Play comes within a pay-off of {gain} of a mixed equilibrium."
        yield "No run ends in a pure one."
    yield f"A player who changed alone could gain {gain} on average against the frequencies played."
    yield _settling(form, means)


def _settling(form: dict[str, Any], means: Means) -> str:
    if not (share := means["settled"].mean):
        return f"Play had not settled after {count(form['scenario']['rounds'], 'round')}."
    round = figure(means["settled_round"].mean, 2)
    if form["scenario"]["runs"] == 1:
        return f"Play settles in round {round}."
    return f"Play settles {_how_often(form, share)}, on average in round {round}."


def _how_often(form: dict[str, Any], share: float) -> str:
    runs = form["scenario"]["runs"]
    if share == 1:
        return "in every run" if runs > 1 else "in its one run"
    return f"in {round(share * runs):,} of {runs:,} runs"


def _percent(share: float, digits: int = 3) -> str:
    return f"{figure(100 * share, digits)}%"
