import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import nashfleet as nf

LOSSY = nf.Link(loss=0.3)
STAY = 4


def assignment(**keys):
    return nf.parallel_env(nf.Assignment(robots=4, tasks=3), "fp", rounds=8, seed=5, **keys)


def patrol(**keys):
    return nf.parallel_env(nf.Patrol([7, 9], robots=3), "t-dhsl", rounds=30, seed=5, **keys)


@pytest.mark.parametrize("agents", [None, ["r1"]])
@pytest.mark.parametrize("make", [assignment, patrol])
def test_pettingzoos_own_tests_pass(make, agents):
    with warnings.catch_warnings(action="error", category=UserWarning):
        parallel_api_test(make(agents=agents, link=LOSSY), num_cycles=20)
        parallel_seed_test(lambda: make(agents=agents, link=LOSSY), num_cycles=20)


@pytest.mark.parametrize("make", [assignment, patrol])
def test_an_agent_that_copies_a_learner_replays_the_simulated_run(make):
    env = make(agents=[1], link=LOSSY)
    expected = nf.run(env.scenario, runs=2, record=True)
    for run in range(2):
        env.reset()
        earned = 0
        for was, now in zip(
            expected.history[run, :-1, 1], expected.history[run, 1:, 1], strict=True
        ):
            if make is patrol:
                down, right = np.subtract(*env.scenario.game.decode(np.array([now, was])))
                choice = STAY + 3 * down + right
            else:
                choice = now % 4
            seen, rewards, ended, truncated, infos = env.step({"r1": choice})
            assert seen["r1"] in env.observation_space("r1")
            earned += rewards["r1"]
        assert (env.agents, ended, truncated) == ([], {"r1": False}, {"r1": True})
        for name, value in infos["r1"]["metrics"].items():
            np.testing.assert_equal(np.array(value, float), expected.metrics[name][run], name)
        if make is assignment:
            assert earned == pytest.approx(expected.metrics["reward"][run])


@pytest.mark.parametrize(("loss", "tasks"), [(0.0, [0, 1, 2, 3]), (1.0, [0, 3, 3, 3])])
def test_an_agent_knows_only_what_reached_it(loss, tasks):
    env = assignment(link=nf.Link(loss=loss))
    env.reset()
    seen = env.step({"r0": 0, "r1": 1, "r2": 2, "r3": 3})[0]["r0"]["observation"]
    assert seen["tasks"].tolist() == tasks
    assert seen["heard_in"].tolist() == [1, *[1 - loss] * 3]


def test_a_patrolling_agent_sees_its_footprint_and_cannot_leave_the_map():
    game = nf.Patrol([7, 9], robots=[[0, 0], [0, 1]], footprint=nf.Disc(radius=1))
    env = nf.parallel_env(game)
    first = env.reset()[0]["r0"]
    assert first["action_mask"].tolist() == [0, 0, 0, 0, 1, 1, 0, 1, 1]
    assert first["observation"]["cells"].tolist() == [[0, 0], [-1, -1]]
    seen, rewards, *_ = env.step({"r0": 0, "r1": STAY})
    own = seen["r0"]["observation"]
    assert own["cells"].tolist() == [[0, 0], [0, 1]]
    assert own["free"].tolist() == [[0, 0, 0], [0, 1, 1], [0, 1, 1]]
    assert own["watchers"].tolist() == [[0, 0, 0], [0, 2, 2], [0, 1, 0]]
    shares = own["interest"] / np.maximum(own["watchers"], 1)
    assert rewards["r0"] == pytest.approx(shares.sum(), rel=1e-5) and rewards["r0"] > 0


def test_teammates_make_way_for_an_agent_by_default(plain_python):
    game = nf.Assignment([[1.0, 0.0], [1.0, 1.0]], values=[10, 6])
    env = nf.parallel_env(game, agents=[0], rounds=10)
    env.reset()
    while env.agents:
        infos = env.step({"r0": 0})[-1]
    assert infos["r0"]["metrics"]["value"] == 16


def test_a_task_is_masked_while_it_is_closed():
    env = nf.parallel_env(nf.Assignment(robots=1, tasks=2, events=[nf.Event(round=2, finish=[0])]))
    assert env.reset()[0]["r0"]["action_mask"].tolist() == [1, 1, 1]
    assert env.step({"r0": 0})[0]["r0"]["action_mask"].tolist() == [0, 1, 1]


@pytest.mark.parametrize("make", [assignment, patrol])
def test_an_environment_that_has_been_used_can_be_pickled(make):
    env = make(agents=[1])
    first = env.reset()
    np.testing.assert_equal(pickle.loads(pickle.dumps(env)).reset(), first)


def test_bad_input_is_refused():
    with pytest.raises(nf.InputError, match="no robot is 'r9'"):
        assignment(agents=["r9"])
    env = assignment(agents=["r0"])
    with pytest.raises(nf.InputError, match=r"call reset\(\)"):
        env.step({"r0": 0})
    env.reset()
    for actions in ({"r0": 4}, {"r0": -1}, {"r0": 0.5}, {}):
        with pytest.raises(nf.InputError, match="r0: expected an action from 0 to 3"):
            env.step(actions)


def test_a_missing_extra_is_named():
    script = "import sys, nashfleet; sys.modules['gymnasium'] = None; nashfleet.parallel_env('a')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'nashfleet[pettingzoo]'" in done.stderr
