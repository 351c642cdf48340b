"""What it costs the command to refuse input that is past a limit."""

import tempfile
from pathlib import Path

from benchmarks.command import weigh
from benchmarks.measuring import Figure
from tests.oversized import FILES, TASKS, write_oversized


def refusals():
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        costs = {name: weigh("inspect", write_oversized(folder, name), status=2) for name in FILES}
        (scenario := folder / "tasks.toml").write_text(TASKS)
        grid = "--vary=seed=1:999999", "--vary=rounds=1:999999"
        costs["a vast sweep"] = weigh("sweep", scenario, *grid, "--out", folder / "out", status=2)
    for index, (unit, target) in enumerate((("s", "≤ 2"), ("MB", "≤ 500"))):
        worst = max(costs, key=lambda name: costs[name][index])
        yield Figure(f"worst of {len(costs)} refusals, {unit}", costs[worst][index], target, worst)


GROUPS = (refusals,)
