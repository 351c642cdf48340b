"""Print every figure beside its target, or only the groups named. Exit 1 if one is missed.

A group is a function that yields figures, and is listed in the `GROUPS` of its module.
"""

import os
import pkgutil
import sys
from importlib import import_module

import benchmarks

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads: every side gets one thread

GROUPS = {
    group.__name__: group
    for _, name, _ in pkgutil.iter_modules(benchmarks.__path__, "benchmarks.")
    if name != __spec__.name
    for group in getattr(import_module(name), "GROUPS", ())
}

if not set(sys.argv[1:]) <= GROUPS.keys():
    sys.exit(f"expected any of: {' '.join(GROUPS)}")
missed = False
for name in sys.argv[1:] or GROUPS:
    for figure in GROUPS[name]():
        print(figure, flush=True)
        missed |= figure.missed
sys.exit(missed)
