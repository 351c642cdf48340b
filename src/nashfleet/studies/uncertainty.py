"""The experiments of Smyrnakis, Qu, Bauso and Veres with wrong observations and unknown types.

Their games are the packaged examples.
"""

import numpy as np

from nashfleet.links.link import Link
from nashfleet.scenarios.examples import example_scenario
from nashfleet.scenarios.loading import load
from nashfleet.scenarios.running import run
from nashfleet.studies.claims import Bench, Experiment, Finding, Outcome, Panel, mean_of, share_of

_RUNS = 1000
_NEVER = 0.05  # of runs: chance alone leaves a few on an equilibrium
_NEAR = 0.05  # in every frequency

# The chances of area 1 for intruders A and B, and of route 1-2, at the only equilibrium.
_SECURITY_ANSWER = (73 / 180, 0.0, 7 / 12)


def noise(bench: Bench) -> Outcome:
    """Two UAVs whose messages are wrong with a chance from 0 to 1."""
    game, rates = load(example_scenario("uavs")).game, [n / 10 for n in range(11)]
    curves = {}
    for name in ("mmaf", "ekf", "gwfp", "filtered"):
        links = (Link(error=rate) for rate in rates)
        results = (
            run(game, name, link=k, rounds=100, runs=_RUNS, **bench.options()) for k in links
        )
        curves[name] = [share_of(result.metrics["equilibrium"]) for result in results]
        bench.progress(len(curves) / 4)

    (least, at), (second, beside) = sorted(zip(curves["mmaf"], rates, strict=True))[:2]
    ours = f"least at {at}, in {least:.1%} of runs; next at {beside}, in {second:.1%}"
    findings = [
        Finding(
            "mmaf reaches an equilibrium in over half the runs at every rate", ours, least.low > 0.5
        ),
        Finding("mmaf does so least at 0.5", ours, at == 0.5 and least.high < second.low),
    ]
    for name, start in (("gwfp", 0.3), ("filtered", 0.5), ("ekf", 0.8)):
        most, at = max(pair for pair in zip(curves[name], rates, strict=True) if pair[1] >= start)
        ours = f"from there on most at {at}, in {most:.1%} of runs"
        findings.append(Finding(f"{name} never does from {start} on", ours, most.high < _NEVER))
    setting = (
        f"the UAV game, {_RUNS:,} runs, judged in round 100; mmaf and filtered know the error "
        f"rate; under {_NEVER:.0%} counts as never"
    )
    panel = Panel("At an equilibrium", "chance of a wrong message", "share of runs", rates, curves)
    return Outcome(setting, findings, [panel])


def two_tasks(bench: Bench) -> Outcome:
    """The two-task game and then the remaining task, against a teammate of unknown type."""
    scenario, lengths = load(example_scenario("task-sequence")), [1, 2, 3, 5, 10, 20, 50, 100]
    results = [run(scenario, rounds=2 * n, runs=_RUNS, **bench.options()) for n in lengths]
    curves = {
        "an equilibrium in every stage": [share_of(r.metrics["equilibrium"]) for r in results],
        "both on one task": [
            share_of([first[0] == first[1] for first, _ in r.findings["outcomes"]]) for r in results
        ],
    }
    claims = "play always ends in a pure equilibrium", "both robots always take one task"
    findings = [
        Finding(claim, f"in {curve[-1]:.1%} of runs", curve[-1].mean == 1)
        for claim, curve in zip(claims, curves.values(), strict=True)
    ]
    setting = f"mmaf, either type as likely, {_RUNS:,} runs, judged with 100 rounds for each stage"
    panel = Panel("Outcomes", "rounds for each stage", "share of runs", lengths, curves, log_x=True)
    return Outcome(setting, findings, [panel])


def security(bench: Bench) -> Outcome:
    """A patrol against an intruder who is of type A with chance 0.9."""
    scenario, runs = load(example_scenario("security")), 50
    lengths = [100, 300, 1000, 3000, 10_000, 30_000, 100_000]
    distances, gains, shares = {}, {}, {}
    for name in ("mmaf", "ekf", "async-br", "fp"):
        results = [run(scenario, name, rounds=n, runs=runs, **bench.options()) for n in lengths]
        firsts = [np.hstack(result.by_run["frequencies"])[..., 0] for result in results]
        shares[name] = ", ".join(f"{share:.3f}" for share in firsts[-1].mean(axis=0))
        distances[name] = [mean_of(abs(first - _SECURITY_ANSWER).max(axis=1)) for first in firsts]
        gains[name] = [mean_of(result.metrics["exploitability"]) for result in results]
        bench.progress(len(gains) / 4)

    findings = []
    for name, nears in (("mmaf", True), ("ekf", False), ("async-br", False)):
        off, claim = distances[name][-1], "nears" if nears else "does not near"
        ours = f"frequencies {shares[name]}, the furthest off by {off}; fp has {shares['fp']}"
        agrees = off.high < _NEAR if nears else off.low > _NEAR
        findings.append(Finding(f"{name} {claim} the equilibrium", ours, agrees))
    panels = [
        Panel(
            "Distance from the equilibrium",
            "rounds",
            "largest error of a frequency",
            lengths,
            distances,
            True,
            True,
        ),
        Panel("Exploitability", "rounds", "pay-off", lengths, gains, True, True),
    ]
    setting = (
        f"drawn types, {runs} runs of 100,000 rounds; the frequencies of area 1 for A and for B, "
        f"and of route 1-2, are near within {_NEAR} of 0.406, 0 and 0.583"
    )
    return Outcome(setting, findings, panels)


EXPERIMENTS: dict[str, Experiment] = {"noise": noise, "two-tasks": two_tasks, "security": security}
