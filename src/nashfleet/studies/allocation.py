"""The experiments of Smyrnakis, Qu, Bauso and Veres on the assignment game.

All learners meet the same instances, so comparisons are of paired differences.
"""

from typing import Any

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.protocol import Learner
from nashfleet.games.assignment.game import Assignment
from nashfleet.learners.filtering import EKF, MMAF
from nashfleet.scenarios.running import run
from nashfleet.studies.claims import Bench, Experiment, Finding, Outcome, Panel, mean_of

_TASKS, _ROUNDS, _RUNS = 20, 20, 200


def _rewards(bench: Bench, learners: list[Learner], teams: list[int]) -> Floats:
    """`[learner, team, run]`, in per cent."""
    rewards = np.empty((len(learners), len(teams), _RUNS))
    for done, (n, team) in enumerate(np.ndindex(rewards.shape[:2]), 1):
        game = Assignment(robots=teams[team], tasks=_TASKS)
        result = run(game, learners[n], rounds=_ROUNDS, runs=_RUNS, **bench.options())
        rewards[n, team] = 100 * result.metrics["reward"]
        bench.progress(done / (len(learners) * len(teams)))
    return rewards


def assignment(bench: Bench) -> Outcome:
    """One filter against banks of 6 and 12, on random assignments."""
    teams, names = list(range(20, 61, 5)), ("ekf", "mmaf, 6 models", "mmaf, 12 models")
    rules: dict[str, Any] = {"as published": 0, "with our inertia": "auto"}
    learners: list[Learner] = []
    for inertia in rules.values():
        learners += [EKF(inertia=inertia), *(MMAF(models=n, inertia=inertia) for n in (6, 12))]
    rewards = _rewards(bench, learners, teams).reshape(len(rules), len(names), len(teams), -1)
    findings, panels = [], []
    for rule, (one, six, twelve) in zip(rules, rewards, strict=True):
        # Runs with one number share their random draws across team sizes: average those first.
        large = np.greater(teams, 40)
        for claim, what, gains in (
            ("the bank beats one filter", "12 models over one filter", twelve - one),
            ("12 models beat 6 above 40 robots", "12 models over 6", (twelve - six)[large]),
        ):
            gain = mean_of(gains.mean(axis=0))
            ours = f"{rule}, {what}: {gain:+.3f} points of reward"
            findings.append(Finding(claim, ours, gain.low > 0))
        curves = {n: list(map(mean_of, r)) for n, r in zip(names, (one, six, twelve), strict=True)}
        panels.append(Panel(rule.capitalize(), "robots", "reward, %", teams, curves))
    setting = f"{_TASKS} tasks, 20 to 60 robots, {_ROUNDS} rounds, {_RUNS} runs"
    return Outcome(f"{setting}; as published, all robots respond best at once", findings, panels)


def timing(bench: Bench) -> Outcome:
    """The time that a negotiation takes, with one filter and with 12."""
    teams, repeats, runs = [20, 30, 40, 50], 20, 10
    learners = {"ekf": EKF(), "mmaf, 12 models": MMAF(models=12)}
    times = np.empty((repeats, len(teams), len(learners)))
    for repeat, team, n in np.ndindex(times.shape):
        game, learner = Assignment(robots=teams[team], tasks=_TASKS), list(learners.values())[n]
        result = run(game, learner, rounds=_ROUNDS, runs=runs, seed=bench.seed, threads=1)
        times[repeat, team, n] = 1000 * result.seconds / runs
        bench.progress(repeat / repeats)
    one, twelve = map(mean_of, times[:, -1].T)
    ratio = mean_of(times[:, -1, 1] / times[:, -1, 0])
    findings = [
        Finding(
            "with 50 robots, one filter needs no more than 0.23 s", f"{one} ms", one.high < 230
        ),
        Finding(
            "12 models need no more than 3.04 s, or 0.23 s on 12 cores",
            f"{twelve} ms on one core",
            twelve.high < 230,
        ),
        Finding(
            "on one core, 12 models take 13 times as long as one filter",
            f"{ratio} times, since filters run four to a vector instruction",
            ratio.low <= 3.04 / 0.23 <= ratio.high,
        ),
    ]
    curves = {name: list(map(mean_of, times[..., n].T)) for n, name in enumerate(learners)}
    setting = (
        f"{_TASKS} tasks, {_ROUNDS} rounds, one thread of this machine, {repeats} timings; "
        "one set of beliefs about the whole team, as one robot keeps"
    )
    return Outcome(setting, findings, [Panel("Time to negotiate", "robots", "ms", teams, curves)])


def models(bench: Bench) -> Outcome:
    """Reward against the number of models in the bank."""
    teams, counts = [20, 40, 60], [1, 2, 4, 6, 8, 12, 16, 24, 32]
    rewards = _rewards(bench, [MMAF(models=count) for count in counts], teams)
    gains = rewards - rewards[0]
    first, rest = (mean_of(g.mean(axis=0)) for g in (gains[2], gains[-1] - gains[2]))
    ours = f"4 models over 1: {first:+.3f} points of reward; 32 over 4: {rest:+.3f}"
    curves = {f"{n} robots": list(map(mean_of, gains[:, i])) for i, n in enumerate(teams)}
    panel = Panel("Gain over one model", "models", "points of reward", counts, curves)
    setting = f"mmaf on {_TASKS} tasks, 20, 40 and 60 robots, {_ROUNDS} rounds, {_RUNS} runs"
    return Outcome(setting, [Finding("how many models are best is left open", ours, None)], [panel])


EXPERIMENTS: dict[str, Experiment] = {"assignment": assignment, "timing": timing, "models": models}
