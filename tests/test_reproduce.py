import json

import numpy as np
import pytest
from PIL import Image
from scipy import stats

from nashfleet.studies.claims import mean_of, share_of


def test_intervals_agree_with_scipy():
    samples = np.random.default_rng(0).normal(size=9)
    theirs = stats.ttest_1samp(samples, 0).confidence_interval()
    assert mean_of(samples)[1:] == pytest.approx(tuple(theirs))
    for hits in (0, 7, 20):
        theirs = stats.binomtest(hits, 20).proportion_ci(method="wilson")
        assert share_of(np.arange(20) < hits)[1:] == pytest.approx(tuple(theirs))


def test_an_experiment_gives_verdicts_and_a_figure(nashfleet):
    done = nashfleet("reproduce", "two-tasks", "--json", "--into", "out")
    report = json.loads(done.stdout)["experiments"]["two-tasks"]
    assert [finding["agrees"] for finding in report["findings"]] == [True, True]
    assert Image.open(report["figure"]).width > 500
    first, *_, last = report["panels"][0]["curves"]["both on one task"]
    assert first["high"] < 0.6 < last["low"]


def test_an_unknown_experiment_is_refused(nashfleet):
    done = nashfleet("reproduce", "nois")
    assert (done.returncode, done.stderr) == (
        2,
        "nashfleet: 'nois' is unknown; did you mean 'noise'?\n",
    )
