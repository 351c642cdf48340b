"""What it costs the command to refuse input that is past a limit."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import Figure
from tests.oversized import FILES, TASKS, write_oversized

_WEIGH = """import resource, subprocess, sys
assert subprocess.run(sys.argv[1:]).returncode == 2
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def _cost(*arguments):
    command = [sys.executable, "-c", _WEIGH, sys.executable, "-m", "nashfleet", *arguments]
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=True)
    size = int(done.stdout) / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, size


def refusals():
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        costs = {name: _cost("inspect", write_oversized(folder, name)) for name in FILES}
        (scenario := folder / "tasks.toml").write_text(TASKS)
        grid = "--vary=seed=1:999999", "--vary=rounds=1:999999"
        costs["a vast sweep"] = _cost("sweep", scenario, *grid, "--out", folder / "out")
    for index, (unit, target) in enumerate((("s", "≤ 2"), ("MB", "≤ 500"))):
        worst = max(costs, key=lambda name: costs[name][index])
        yield Figure(f"worst of {len(costs)} refusals, {unit}", costs[worst][index], target, worst)


GROUPS = (refusals,)
