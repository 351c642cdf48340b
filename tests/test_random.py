import numpy as np
from scipy import stats

from nashfleet.core.cache import compiled
from nashfleet.core.random import run_stream


def draw(seed, run, label):
    return run_stream(seed, run).fork(2).uniform(label), run_stream(seed, run).below(label, 7)


def test_compiled_plain_and_array_draws_are_the_same():
    seed, labels = 2**63 - 1, np.arange(50)
    entry = compiled(draw, seed, 3, 0)
    assert entry is not draw
    assert [entry(seed, 3, n) for n in range(50)] == [draw(seed, 3, n) for n in range(50)]
    assert draw(seed, 3, labels)[0].tolist() == [draw(seed, 3, n)[0] for n in range(50)]


def test_draws_are_uniform_and_independent_along_every_part_of_the_address():
    many = np.arange(20_000)
    for numbers in (draw(many, 0, 0)[0], draw(0, many, 0)[0], draw(0, 0, many)[0]):
        assert stats.kstest(numbers, "uniform").pvalue > 1e-3
        pairs = np.histogram2d(numbers[::2], numbers[1::2], bins=10)[0]
        assert stats.chisquare(pairs.ravel()).pvalue > 1e-3
    assert set(draw(0, 0, many)[1]) == set(range(7))


def test_seeds_and_runs_never_share_a_stream():
    keys = run_stream(np.arange(300)[:, None], np.arange(300)).key
    assert len(np.unique(keys)) == keys.size


def test_normal_draws_follow_the_bell():
    assert stats.kstest(run_stream(3, 0).normal(np.arange(20_000)), "norm").pvalue > 0.01
