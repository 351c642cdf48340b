"""Print every figure beside its target, or only the groups named. Exit 1 if one is missed."""

import os
import sys

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads: every side gets one thread

from benchmarks import (
    command,
    patrol_default,
    patrol_published,
    patrol_scale,
    plans,
    quality,
    speed,
    tables,
    tours_speed,
)

GROUPS = {
    group.__name__: group
    for group in (
        speed.filters,
        *tables.GROUPS,
        *tours_speed.GROUPS,
        *patrol_scale.GROUPS,
        *patrol_published.GROUPS,
        *patrol_default.GROUPS,
        speed.threads,
        speed.by_hand,
        command.start,
        command.memory,
        quality.gaps,
        plans.plans,
        plans.random_plans,
        plans.long_plans,
    )
}

if not set(sys.argv[1:]) <= GROUPS.keys():
    sys.exit(f"expected any of: {' '.join(GROUPS)}")
missed = False
for name in sys.argv[1:] or GROUPS:
    for figure in GROUPS[name]():
        print(figure, flush=True)
        missed |= figure.missed
sys.exit(missed)
