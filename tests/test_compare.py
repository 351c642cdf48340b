import json

import numpy as np
import pytest
from scipy import stats

import nashfleet as nf

GAME = nf.Assignment(robots=6, tasks=5)
SCENARIO = (
    '[game]\nkind = "assignment"\nrobots = 6\ntasks = 5\n[learner]\nname = "mmaf"\nmodels = 3\n'
)


def test_differences_are_paired_and_gaps_are_those_of_single_runs():
    same = {"link": nf.Link(loss=0.5), "runs": 12, "seed": 3}
    form = nf.compare(GAME, ["fp", nf.MMAF(models=2)], **same).to_json()
    one, other = (nf.run(GAME, learner, **same) for learner in ("fp", nf.MMAF(models=2)))
    second = form["learners"]["mmaf:models=2"]
    test = stats.ttest_rel(other.metrics["value"], one.metrics["value"])
    difference = second["differences"]["value"]
    np.testing.assert_allclose([difference["low"], difference["high"]], test.confidence_interval())
    assert second["metrics"]["gap"]["values"] == other.to_json()["optimum"]["gap"]["values"]


def test_only_the_scenarios_own_learner_keeps_its_settings(write, nashfleet):
    labels = "mmaf,mmaf:error=[0,0.5],fp:inertia=0.5"
    done = nashfleet("compare", write("s.toml", SCENARIO), "--learners", labels, "--json")
    form = json.loads(done.stdout)
    own, guessing, fp = (one["learner"] for one in form["learners"].values())
    assert (own["models"], guessing["models"], guessing["error"]) == (3, 3, [0, 0.5])
    assert (fp, form["scenario"]["runs"]) == ({"name": "fp", "inertia": 0.5}, 30)


@pytest.mark.parametrize(
    ("learners", "message"),
    [
        (["fp"], "at least two"),
        (["fp", "fp"], "given twice"),
        (["fp", "mmf"], "did you mean 'mmaf'"),
        (["fp", "dhsl"], "dhsl cannot play"),
        (["fp", "mmaf:model=2"], "'mmaf:model=2': model: unknown key"),
        (["fp", "mmaf:6"], "'mmaf:6': expected KEY=VALUE"),
    ],
)
def test_bad_learners(learners, message):
    with pytest.raises(nf.InputError, match=message):
        nf.compare(GAME, learners)
