import gc
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

# Most of the suite's time is Numba's compiler, which these spare a tenth of its work.
gc.set_threshold(200_000)
os.environ["NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING"] = "1"

# A job in the background ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def public():
    """Public files with known answers, which their licences keep out of this repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test files are not here")
    return folder


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Work in an empty folder, and write files there: `write("a.csv", text)`."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return write


@pytest.fixture
def nashfleet(write):
    def call(*arguments):
        command = [sys.executable, "-m", "nashfleet", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True)

    return call


@pytest.fixture
def own_catalogue(monkeypatch, tmp_path):
    """Forget the parts that a test registers, and the folders that it imports them from."""
    from nashfleet.scenarios.own_parts import DEFAULT_LEARNERS, GAMES, LEARNERS, ORIGINS

    monkeypatch.setattr(sys, "path", list(sys.path))
    with ExitStack() as stack:
        for entries in (DEFAULT_LEARNERS, GAMES, LEARNERS, ORIGINS):
            stack.enter_context(mock.patch.dict(entries))
        yield
    for file in tmp_path.glob("*.py"):
        if str(file) == getattr(sys.modules.get(file.stem), "__file__", None):
            del sys.modules[file.stem]


@pytest.fixture
def plain_python(monkeypatch):
    """Run kernels without compiling them: quicker on a small game, and every index is checked."""
    monkeypatch.setattr("nashfleet.core.cache.is_compilable", lambda _: False)
