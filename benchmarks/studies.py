"""Sweeps and team sizing: what they cost beyond the simulations themselves."""

import json
import tempfile
import time

import nashfleet as nf
from benchmarks.command import EXAMPLES, _call, weigh
from benchmarks.measuring import Figure, one_core

TASKS = EXAMPLES / "random-tasks" / "scenario.toml"
WATER = EXAMPLES / "open-water" / "scenario.toml"
SMALL = {"runs": 20, "game.robots": 20, "game.tasks": 10}
TINY = {"runs": 10, "game.robots": 3, "game.tasks": 2, "rounds": 2}


def _answered(*arguments):
    """The command's wall time, and what it printed."""
    seconds, done = _call(*arguments)
    return seconds, json.loads(done.stdout)


def _sweep(settings, *options, changes=SMALL, scenario=TASKS, call=_answered):
    """What `call` gives for the command."""
    sets = [f"--set={key}={value}" for key, value in changes.items()]
    with tempfile.TemporaryDirectory() as out:
        grid = f"--vary=seed=1:{settings}", f"--out={out}", "--json"
        return call("sweep", scenario, *grid, *sets, *options)


def sweep_overhead():
    """On one thread, so that a second core cannot hide anything; then as a user runs it."""
    patrol = {"runs": 10, "rounds": 2000}
    for name, keys in (("assignments", {}), ("patrols", {"scenario": WATER, "changes": patrol})):
        _sweep(1, **keys)
        start = min(_sweep(1, **keys)[0] for _ in range(3))
        with one_core():
            seconds, answer = _sweep(1000, "--threads=1", **keys)
        alone = answer["simulated"]
        detail = f"{alone:.1f} ms each; {start:.1f} s to start"
        yield Figure(
            f"1,000 {name} on one core ÷ their simulation",
            (seconds - start) / alone,
            "≤ 1.2",
            detail,
        )
        seconds = _sweep(1000, **keys)[0]
        yield Figure(f"1,000 {name} on all cores ÷ the same", (seconds - start) / alone, "≤ 1.2")
    answer = _sweep(5000, "--threads=1", changes=TINY)[1]
    yield Figure(
        "a tiny setting, beyond its simulation, ms", (answer["seconds"] - answer["simulated"]) / 5
    )


def sweep_workers():
    _sweep(1)
    one, two = (_sweep(600, f"--workers={count}")[0] for count in (1, 2))
    yield Figure("two workers against one, start-up included", one / two, "≥ 1.7", f"{two:.1f} s")


def sweep_memory():
    _sweep(1, changes=TINY)
    few, many = (_sweep(count, changes=TINY, call=weigh)[1] for count in (4000, 40_000))
    yield Figure("sweep, memory for 10 times the settings", many / few, "≤ 1.1", f"{many:.0f} MB")


def size_runs():
    """A full scan gives every size the runs that the most doubtful size turned out to need."""
    for scenario, goal, changes in (
        (TASKS, "reward>=0.9", {}),
        (TASKS, "reward>=0.99", {}),
        (WATER, "error_index<=0.4", {"rounds": 2000}),
    ):
        started = time.perf_counter()
        answer = nf.size(scenario, goal, changes=changes, max_robots=64)
        scan = 64 * max(point["goals"][0]["runs"] for point in answer["curve"])
        detail = f"{answer['robots']} robots, {answer['runs']:,} runs, "
        detail += f"{time.perf_counter() - started:.1f} s"
        yield Figure(f"size {goal}, share of a scan of 64", answer["runs"] / scan, "≤ 0.2", detail)


GROUPS = (sweep_overhead, sweep_workers, sweep_memory, size_runs)
