"""Running a planned game: the games that it poses are played with the scenario's learner."""

import functools
import time
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from typing import Any

import numpy as np

from nashfleet.core.limits import require_memory, spare_memory
from nashfleet.core.planning import Plan, Planned, Progress
from nashfleet.core.protocol import Game
from nashfleet.core.random import run_stream
from nashfleet.core.threads import Flag, spread, thread_count
from nashfleet.engine.result import Result
from nashfleet.engine.scenario import Scenario


def plan_runs(
    scenario: Scenario,
    simulate: Callable[[Scenario, int], Result],
    threads: int | None,
    progress: Progress | None,
) -> Result:
    """Plan every run of a scenario. `simulate` plays an ordinary one on some threads."""
    game, runs = scenario.game, scenario.runs
    assert isinstance(game, Planned)
    each = game.working_bytes()
    require_memory(each + runs * game.plan_bytes(), "these policies", "ask for fewer runs")
    threads = max(1, min(thread_count(threads), runs, spare_memory() // max(each, 1)))
    plans: dict[int, Plan] = {}
    done = np.zeros(runs)

    def solve(posed: Game, starts: int, seed: int) -> Mapping[str, Any]:
        return simulate(scenario.but(game=posed, runs=starts, seed=seed), 1).findings

    def report(run: int, stop: Flag, fraction: float) -> None:
        if stop[0]:
            raise CancelledError
        done[run] = max(done[run], min(fraction, 1))

    def work(thread: int, run: int, stop: Flag) -> None:
        random = run_stream(scenario.seed, run)
        plans[run] = game.plan(solve, random, functools.partial(report, run, stop))
        done[run] = 1

    def tick() -> None:
        if progress:
            progress(float(done.mean()))

    solve(game.rehearsal(), 1, 0)
    started = time.perf_counter()
    spread(work, range(runs), threads, tick)
    seconds = time.perf_counter() - started

    policies = [plans[run] for run in range(runs)]
    metrics = {"value": np.array([policy.value for policy in policies])}
    actions = np.array([policy.first_actions for policy in policies])
    details, scenes = np.zeros((runs, 0)), np.zeros((runs, 0, 0), np.int32)
    return Result(scenario, seconds, metrics, actions, None, details, scenes, threads, policies)
