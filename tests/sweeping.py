"""What the tests of sweeps share."""

import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from pyarrow import parquet

SCENARIO = """seed = 2
runs = 3
[game]
kind = "assignment"
robots = "robots.csv"
tasks = 4
[learner]
name = "fp"
"""
ROBOTS = "name,x,y\na,0,0\nb,4,1\nc,2,5\n"
OWN_LEARNER = """import typing, nashfleet as nf
class Fixed(typing.NamedTuple):
    task: int
    def begin(self, memory, view, turn): pass
    def decide(self, memory, heard, view, turn): return self.task
@nf.register
class Stubborn(nf.Learner):
    name: str = "stubborn"
    plays: typing.ClassVar = ("assignment",)
    def policy(self, game): return Fixed(0)
"""
PATIENCE = 600  # seconds: only a broken test waits so long


def table(folder):
    return parquet.read_table(Path(folder) / "results.parquet").to_pydict()


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return answer


@contextmanager
def started(*arguments, **keys):
    """A Python process, which is killed with all its children at the end of the block."""
    process = psutil.Popen([sys.executable, *map(str, arguments)], text=True, **keys)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for one in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    one.kill()
        process.communicate()


def python(script, **keys):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **keys)
