"""The command as a user meets it: time to an answer, and peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import nashfleet
from benchmarks.measuring import Figure

EXAMPLES = Path(nashfleet.__file__).parent / "examples"

# A child's peak memory counts its parent's at the fork, so a small process stands between.
_WEIGH = """import resource, subprocess, sys
assert subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL).returncode == int(sys.argv[1])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def _call(*arguments, through=(), **environment):
    command = [*through, sys.executable, "-m", "nashfleet", *map(str, arguments)]
    started = time.perf_counter()
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return time.perf_counter() - started, done


def weigh(*arguments, status=0):
    """The command's wall time, and its peak memory in MB. It must end with that `status`."""
    seconds, done = _call(*arguments, through=(sys.executable, "-c", _WEIGH, str(status)))
    return seconds, int(done.stdout) / (2**20 if sys.platform == "darwin" else 2**10)


def megabytes(example, **changes):
    sets = [f"--set={key.replace('__', '.')}={value}" for key, value in changes.items()]
    arguments = "run", EXAMPLES / example / "scenario.toml", *sets
    _call(*arguments)  # the compiler's memory is not the run's
    seconds, size = weigh(*arguments)
    return size, seconds


def start():
    yield Figure("--help, s", min(_call("--help")[0] for _ in range(5)), "≤ 0.3")
    for example in ("rescue", "warehouse"):
        with tempfile.TemporaryDirectory() as cache:
            arguments = "run", EXAMPLES / example / "scenario.toml"
            first, done = _call(*arguments, NUMBA_CACHE_DIR=cache)
            assert b"compiling" in done.stderr
            later = min(_call(*arguments, NUMBA_CACHE_DIR=cache)[0] for _ in range(5))
        yield Figure(f"run {example}, first time, s", first, "≤ 25")
        yield Figure(f"run {example}, once compiled, s", later, "≤ 2")


def memory():
    large = {"game__robots": 1000, "game__tasks": 1000, "learner__name": "mmaf"}
    size, seconds = megabytes("random-tasks", **large, runs=2)
    yield Figure("mmaf, 1,000 robots on 1,000 tasks, MB", size, "≤ 1000", f"{seconds:.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "city.map"
        blocks = np.random.default_rng(0).random((32, 32)) < 0.27
        rows = ["".join(row) for row in np.where(np.kron(blocks, np.ones((8, 8))), "@", ".")]
        path.write_text("\n".join(["type octile", "height 256", "width 256", "map", *rows]))
        size, seconds = megabytes("open-water", game__map=path, game__robots=200, runs=2)
    yield Figure("t-dhsl, 200 robots in a 256 × 256 city, MB", size, "≤ 1000", f"{seconds:.1f} s")
    for example, rounds in (("random-tasks", 20), ("open-water", 20_000)):
        short, long = (megabytes(example, runs=2, rounds=n * rounds)[0] for n in (1, 100))
        yield Figure(f"{example}, memory for 100 times the rounds", long / short, "≤ 1.05")


GROUPS = start, memory
