"""The experiments of Nardi, Fabbri, Caiti and Pallottino on the patrol game.

As in the paper, discs of radius 2 see through walls, σ = 5 and ε = 0.1. Runs with one number have
the same starts and intruders, so comparisons are of paired differences. Two things count as alike
if the whole interval of their difference is within `_ALIKE` of them.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nashfleet.core.arrays import Bools, Floats
from nashfleet.core.protocol import Learner
from nashfleet.games.patrol.game import Patrol
from nashfleet.learners.patrol.payoff_learners import TDHSL, TPHPIP
from nashfleet.scenarios.running import run
from nashfleet.studies.claims import Bench, Estimate, Experiment, Finding, Outcome, Panel, mean_of
from nashfleet.studies.patrol_maps import convexity, paper_maps

ROUNDS, RUNS = 20_000, 50
PERIODS, TEAMS, JUMPS = range(1, 21), (5, 10, 15, 20), range(100, 1001, 100)

_SOME_PERIODS = (1, 2, 4, 10, 20)
_ALIKE = 0.05

Trial = tuple[Patrol, Learner, int]  # and the rounds


def paper_game(free: Bools, robots: int, **interest: Any) -> Patrol:
    """The paper's game on a map."""
    footprint = {"radius": 2, "line_of_sight": False}
    return Patrol(free, robots=robots, footprint=footprint, interest={"sigma": 5, **interest})


def _play(bench: Bench, trials: Sequence[Trial], runs: int, *metrics: str) -> Floats:
    """`[metric, trial, run]`."""
    work = np.cumsum([len(game.robot_names) * rounds for game, _, rounds in trials])
    values = np.empty((len(metrics), len(trials), runs))
    for n, (game, learner, rounds) in enumerate(trials):
        result = run(game, learner, rounds=rounds, runs=runs, **bench.options())
        values[:, n] = [result.metrics[metric] for metric in metrics]
        bench.progress(float(work[n] / work[-1]))
    return values


def _change(after: Floats, before: Floats) -> Estimate:
    """In per cent of the mean before."""
    return mean_of(100 * (after - before) / before.mean())


def _alike(change: Estimate) -> bool:
    return max(-change.low, change.high) <= 100 * _ALIKE


def _curves(names: Sequence[str], values: Floats) -> dict[str, list[Estimate]]:
    return {name: list(map(mean_of, own)) for name, own in zip(names, values, strict=True)}


def _robots(teams: Sequence[int]) -> str:
    return f"{teams[0]} robots" if len(teams) == 1 else f"the mean over {list(teams)} robots"


def static(bench: Bench) -> Outcome:
    """What longer tours gain in cells covered, and lose in potential, round a still peak."""
    periods, teams = (PERIODS, TEAMS) if bench.full else (_SOME_PERIODS, [10])
    games = [paper_game(paper_maps()["open"], team, track=[[0, 10, 10]]) for team in teams]
    names = {"crowding": "with ψ", "none": "ψ = 0"}
    learners = [TDHSL(period=period, psi=psi) for psi in names for period in periods]
    trials = [(game, learner, ROUNDS) for learner in learners for game in games]
    values = _play(bench, trials, RUNS, "covered", "potential")
    covered, potential = values.reshape(2, len(names), len(periods), len(teams), RUNS).mean(axis=3)

    rises, falls = ([_change(own[-1], own[0]) for own in metric] for metric in (covered, potential))
    lead = mean_of(sum((own[-1] - own[0]) / own[0].mean() for own in (covered[0], potential[0])))
    words = [
        f"from T = 1 to 20, cells covered {rise:+.1f}% and potential {fall:+.1f}%"
        for rise, fall in zip(rises, falls, strict=True)
    ]
    findings = [
        Finding(
            "as T grows, cells covered rise faster than the potential per step falls",
            words[0],
            rises[0].low > 0 and lead.low > 0,
        ),
        Finding("with ψ = 0 neither changes", words[1], _alike(rises[1]) and _alike(falls[1])),
    ]
    panels = [
        Panel(title, "period T", unit, periods, _curves(list(names.values()), metric))
        for title, unit, metric in (
            ("Covered in the last 20 steps", "cells", covered),
            ("Potential per step", "φ", potential),
        )
    ]
    setting = f"t-dhsl on the open map, peak at its centre, {_robots(teams)}"
    return Outcome(f"{setting}, {ROUNDS:,} steps, {RUNS} starts", findings, panels)


def periods(bench: Bench) -> Outcome:
    """How the error settles, and how soon a jump is noticed, for each period."""
    lengths, every, windows = PERIODS if bench.full else _SOME_PERIODS, 500, 8
    game = paper_game(paper_maps()["open"], 5, jump_every=every)
    # A shorter run is the start of a longer one, so their means give the mean in between.
    ends = np.arange(1, windows + 1) * ROUNDS // windows
    trials = [(game, TDHSL(period=period), end) for period in lengths for end in ends.tolist()]
    values = _play(bench, trials, RUNS, "error_index", "detection_time")
    errors, waits = values.reshape(2, len(lengths), windows, RUNS)
    lately = np.diff(errors * ends[:, None], axis=1, prepend=0) / ends[0]

    drifts = [_change(own[-2:].mean(axis=0), own[-4:-2].mean(axis=0)) for own in lately]
    worst = max(range(len(lengths)), key=lambda n: max(-drifts[n].low, drifts[n].high))
    sooner, dearer = _change(waits[-1, -1], waits[0, -1]), _change(errors[-1, -1], errors[0, -1])
    findings = [
        Finding(
            "the error settles for every T",
            f"from the third quarter of a run to the last, it changes most at "
            f"T = {lengths[worst]}: {drifts[worst]:+.1f}%",
            all(map(_alike, drifts)),
        ),
        Finding(
            "longer tours notice change better",
            f"from T = 1 to 20, the time until the intruder is seen changes by {sooner:+.1f}%, "
            f"and the error by {dearer:+.1f}%",
            sooner.high < 0,
        ),
    ]
    shown = lately[[lengths.index(period) for period in _SOME_PERIODS]]
    curves = _curves([f"T = {period}" for period in _SOME_PERIODS], shown)
    noticing = _curves(["t-dhsl"], waits[None, :, -1])
    panels = [
        Panel(f"Error in the last {ends[0]:,} steps", "step", "error index", ends.tolist(), curves),
        Panel("Time to see the intruder", "period T", "steps", lengths, noticing),
    ]
    setting = f"t-dhsl on the open map, 5 robots, jumps every {every} steps"
    return Outcome(f"{setting}, {ROUNDS:,} steps, {RUNS} starts", findings, panels)


def intruders(bench: Bench) -> Outcome:
    """The error against the intruder's speed and the map's convexity."""
    jumps, teams, runs = (JUMPS, TEAMS, RUNS) if bench.full else ((100, 200, 500, 1000), [10], 20)
    maps, others = paper_maps(), [period for period in PERIODS if bench.full and period != 4]
    games = [
        paper_game(free, team, jump_every=every)
        for free in maps.values()
        for every in jumps
        for team in teams
    ]
    learners = [TDHSL(period=4), TPHPIP(period=4), *(TDHSL(period=period) for period in others)]
    trials = [(game, learner, ROUNDS) for learner in learners for game in games]
    errors = _play(bench, trials, runs, "error_index")
    errors = errors.reshape(len(learners), len(maps), len(jumps), len(teams), runs).mean(axis=3)

    names = [f"{name}, convexity {convexity(free):.2f}" for name, free in maps.items()]
    panels = [
        Panel(f"{learner.name}, T = 4", "steps between jumps", "error index", jumps, curves)
        for learner, own in zip(learners[:2], errors, strict=False)
        for curves in [_curves(names, own)]
    ]
    if others:
        by_period = np.delete(errors, 1, axis=0)[np.argsort([4, *others])].mean(axis=2)
        curves = _curves(names, by_period.swapaxes(0, 1))
        panels.append(Panel("t-dhsl, over all speeds", "period T", "error index", PERIODS, curves))
    setting = f"{_robots(teams)}, {ROUNDS:,} steps, {runs} starts"
    return Outcome(setting, _intruder_findings(list(maps), errors[0], errors[1]), panels)


def _intruder_findings(maps: list[str], plain: Floats, irrational: Floats) -> list[Finding]:
    """From the errors of `t-dhsl` and `t-phpip`, as `[map, speed, run]`."""

    def listed(changes: list[Estimate], names: Sequence[str] = maps) -> str:
        return ", ".join(f"{name} {n:+.1f}%" for name, n in zip(names, changes, strict=True))

    slower = [_change(own[-1], own[0]) for own in plain]
    plain, irrational = plain.mean(axis=1), irrational.mean(axis=1)
    narrower = list(map(_change, plain[1:], plain[:-1]))
    steps = [f"{after} over {before}" for after, before in zip(maps[1:], maps, strict=False)]
    apart = list(map(_change, irrational, plain))
    return [
        Finding(
            "the error falls with slower intruders",
            f"from jumps every 100 steps to every 1,000: {listed(slower)}",
            all(change.high < 0 for change in slower),
        ),
        Finding(
            "the error rises as convexity falls",
            listed(narrower, steps),
            all(change.low > 0 for change in narrower),
        ),
        Finding(
            "t-phpip is much like t-dhsl",
            f"its error against that of t-dhsl: {listed(apart)}",
            all(map(_alike, apart)),
        ),
    ]


EXPERIMENTS: dict[str, Experiment] = {"static": static, "periods": periods, "intruders": intruders}
