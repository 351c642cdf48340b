"""Timing rivals fairly, and printing figures beside their targets."""

import operator
import os
import time
from contextlib import contextmanager
from typing import NamedTuple

_TESTS = {"≥": operator.ge, "≤": operator.le}


class Figure(NamedTuple):
    what: str
    value: float
    target: str = ""  # such as "≥ 30"
    detail: str = ""

    @property
    def missed(self):
        if not self.target:
            return False
        sign, bound = self.target.split()
        return not _TESTS[sign](self.value, float(bound))

    def __str__(self):
        verdict = "MISSED" if self.missed else "met" if self.target else ""
        return f"{self.what:<52}{self.value:>8.3g}  {self.target:<7}{verdict:<8}{self.detail}"


def race(*rivals, repeats=7):
    """Each rival's best time and its answer. They take turns, after a first call to warm up."""
    answers = [rival() for rival in rivals]
    times = [[] for _ in rivals]
    for _ in range(repeats):
        for rival, taken in zip(rivals, times, strict=True):
            started = time.perf_counter()
            rival()
            taken.append(time.perf_counter() - started)
    return [min(taken) for taken in times], answers


@contextmanager
def one_core():
    """Hold this thread, and any that it starts, to one core, where the system can."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
