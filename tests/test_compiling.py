"""The compile seam, and the machine code that it keeps on disk."""

import os
from typing import Any, NamedTuple

import numba
import numpy as np
import pytest

from nashfleet.core import cache
from nashfleet.core.cache import compiled, kept
from nashfleet.core.jit import jitable, kernel, seldom
from nashfleet.engine.rounds import play


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    return tmp_path / "nashfleet"


def test_machine_code_is_kept_unless_it_is_damaged(home):
    assert kept(play, (1,), "card", lambda: b"first\n") == b"first\n"
    assert kept(play, (2,), "card", lambda: b"second") == b"first\n"
    (file,) = home.rglob("*.card")
    file.write_bytes(file.read_bytes()[:-1])
    assert kept(play, (1,), "card", lambda: b"third") == b"third"
    assert kept(play, (1.0,), "card", lambda: b"fourth") == b"fourth"


def test_only_builds_that_are_long_unused_are_cleared_out(home):
    old, recent, foreign = home / ("a" * 16), home / ("b" * 16), home / "notes"
    for folder in old, recent, foreign:
        (folder / "inside").mkdir(parents=True)
    for folder in old, foreign:
        os.utime(folder, (0, 0))
    kept(play, (1,), "card", lambda: b"code")
    assert set(home.iterdir()) == {recent, foreign, home / cache.source_digest()}


@kernel
class Pair(NamedTuple):
    left: Any
    right: Any

    def swapped(self):
        return Pair(self.right, self.left)


@seldom
def first_of(pair):
    if pair.left[0] < 0:
        raise ValueError("negative")
    return pair.left[0]


@jitable
def shuffle(pair, times):
    before = pair
    for _ in range(times):
        pair = pair.swapped()
        pair.left[0] += before.left[0]
    return first_of(pair) + 100 * first_of(before)


def shuffled(pair, times):
    return shuffle(pair, times)


def test_nests_that_are_passed_on_and_replaced_behave_as_in_python():
    def pair(first=1):
        return Pair(np.array([first]), np.array([2]))

    entry = compiled(shuffled, pair(), 0)
    assert [entry(pair(), n) for n in range(5)] == [shuffled(pair(), n) for n in range(5)]
    with pytest.raises(ValueError, match="negative"):
        entry(pair(-1), 0)
    with pytest.raises(IndexError):
        entry(Pair(np.zeros(0, int), np.array([2])), 0)


def test_an_ordinary_numba_function_can_call_a_marked_one():
    pairs = [Pair(np.array([1]), np.array([2])) for _ in range(2)]
    assert numba.njit(shuffled)(pairs[0], 3) == shuffled(pairs[1], 3)
