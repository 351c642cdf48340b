import json
import re
from concurrent.futures import CancelledError, Future
from pathlib import Path

import numpy as np
import pytest

import nashfleet as nf
from benchmarks.plans_exhaustive import random_problem
from nashfleet.engine.simulate import simulate

HATCH = Path(nf.__file__).parent / "examples" / "hatch"
PROBLEM = random_problem(0, 3, (2, 3), (2, 2))


@pytest.fixture(scope="module")
def game():
    return nf.DecPOMDP(HATCH / "hatch.dpomdp", horizon=4, restarts=5)


@pytest.fixture(scope="module")
def policy(game):
    return nf.run(game).policy


def test_the_command_saves_and_shows_a_policy(nashfleet):
    run = ("run", HATCH / "scenario.toml", "--set", "game.restarts=3")
    result = json.loads(nashfleet(*run, "--policy", "p.json", "--json").stdout)
    saved = nf.read_policy("p.json")
    assert result["metrics"]["value"]["values"] == [saved.value]
    assert result["actions"] == [saved.first_actions]
    assert "robot carrier\n  1.0    charge   then -> 2.0\n" in str(saved)
    assert str(saved) in nashfleet(*run).stdout
    assert str(saved) in nashfleet("inspect", "p.json").stdout


def test_a_saved_policy_is_the_same_policy(game, policy, tmp_path):
    policy.save(tmp_path / "p.json")
    loaded = nf.read_policy(tmp_path / "p.json")
    assert loaded.to_json() == policy.to_json()
    assert game.evaluate(loaded) == policy.value


def test_controllers_earn_the_value_over_every_way_that_things_can_go(game, policy):
    model = game.model

    def earned(chances, history):
        robots = [nf.Controller(policy, name) for name in ("picker", "carrier")]
        for beam, glimpse in history:
            robots[0].step(["beam-clear", "beam-broken"][beam])
            robots[1].step(glimpse)
        if robots[0].finished:
            assert robots[1].action is robots[1].action_name is None
            return 0
        joint = 2 * model.actions[0].index(robots[0].action_name) + robots[1].action
        after = zip(
            chances @ model.moves[joint] * model.sights[joint].T, np.ndindex(2, 2), strict=True
        )
        return chances @ model.rewards[joint] + sum(earned(c, [*history, o]) for c, o in after)

    assert earned(model.start, []) == pytest.approx(policy.value)


def test_a_controller_refuses_what_it_cannot_follow(policy):
    with pytest.raises(nf.InputError, match="no robot 'carier'; did you mean 'carrier'"):
        nf.Controller(policy, "carier")
    robot = nf.Controller(policy, 1)
    for wrong in ("beam-clear", 2, -1, None, 0.5):
        with pytest.raises(nf.InputError, match="observation"):
            robot.step(wrong)
    assert [robot.step(0) is None for _ in range(4)] == [False, False, False, True]
    with pytest.raises(nf.InputError, match="the policy ended after step 4"):
        robot.step(0)


def test_simulation_draws_rewards_that_depend_on_what_happened():
    rewards = np.random.default_rng(0).normal(size=(2, 3, 3, 3, 2, 2))
    game = nf.DecPOMDP(**PROBLEM | {"rewards": rewards}, horizon=2, discount=0.5)
    policy = nf.run(game).policy
    returns = game.simulate(policy, 400_000, seed=3)
    assert abs(returns.mean() - policy.value) < 4 * returns.std() / 400_000**0.5
    assert game.simulate(policy, 10, seed=3).tolist() == returns[:10].tolist()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("}", "", "expected a policy in JSON"),
        ("nashfleet policy", "Feature", "expected a policy, which has"),
        ('"format": 1', '"format": 2', "has format 2, which needs a newer nashfleet"),
        ('"do": "load"', '"do": "lode"', "picker, node 1.0: 'lode' is no action; did you mean"),
        ('"do": "load"', '"does": "load"', "robots.0.steps.0.0.does: unknown key"),
        ('"beam-clear": 0', '"beam-clear": 9', "node 1.0: expected 'then' to give nodes from 0"),
        ('"beam-clear": 0, ', "", "expected 'then' to give a node for each of beam-clear"),
        ('"steps": [', '"steps": [[{"do": "wait"}, {"do": "wait"}], ', "the first with one node"),
    ],
)
def test_bad_policy_files(policy, write, old, new, message):
    write("p.json", json.dumps(policy.to_json()).replace(old, new, 1))
    with pytest.raises(nf.InputError, match=r"^p\.json: .*" + re.escape(message)):
        nf.read_policy("p.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"horizon": 0}, "horizon: expected a number greater than or equal to 1"),
        ({"horizon": 10**9}, "1,000,000,000 steps for 2 robots at width 2 would need"),
        ({"horizon": 10_001}, "GB) are past the limit of 10,000"),
        ({"lookahead": "qmdp"}, "lookahead: expected 'mdp', 'pomdp' or 'bg'"),
        ({"file": "p.dpomdp"}, "file: expected either a file's name, or `transitions`"),
        ({"rewards": None}, "rewards: expected an array of numbers"),
        ({"rewards": np.zeros((3, 2, 3))}, "rewards: expected the shape (2, 3, 3) or"),
        ({"rewards": np.full((2, 3, 3), np.nan)}, "rewards[0, 0, 0]: expected a reward"),
        ({"observations": np.ones((2, 3, 3, 4))}, "observations: expected the shape (2, 3, 3) and"),
        ({"transitions": np.ones((2, 3, 3, 3))}, "transitions[0, 0, 0]: the chances sum to 3"),
        ({"start": [1.5, -0.5, 0]}, "start[1]: expected a chance from 0 to 1, found -0.5"),
    ],
)
def test_bad_games(change, message):
    with pytest.raises(nf.InputError, match=re.escape(message)):
        nf.DecPOMDP(**PROBLEM | {"horizon": 2} | change)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda game, _: nf.Robot(game, nf.FP(), 0), "give each robot a Controller"),
        (lambda game, _: nf.World(game), "give each robot a Controller"),
        (lambda game, _: nf.run(game, record=True), "no rounds to record; save its policy"),
        (lambda game, _: nf.run(game, "dhsl"), "dhsl cannot play decpomdp games; these can: fp"),
        (lambda game, _: game.evaluate("p.json"), "read_policy reads a file"),
        (lambda game, policy: game.simulate(policy, 0), "episodes: expected a number greater"),
        (lambda _, policy: nf.DecPOMDP(**PROBLEM, horizon=4).evaluate(policy), "policy's actions"),
        (lambda _, policy: policy.save("p.dpomdp"), "which ends in .json"),
    ],
)
def test_misuse_is_explained(game, policy, misuse, message):
    with pytest.raises(nf.InputError, match=message):
        misuse(game, policy)


def test_the_settings_in_a_result_repeat_it(write):
    first = nf.run(nf.DecPOMDP(**PROBLEM, horizon=3, restarts=2), seed=5).to_json()
    again = nf.run(nf.load(write("empty.toml", ""), first["scenario"])).to_json()
    assert again | {"seconds": 0} == first | {"seconds": 0}


def test_an_interrupt_stops_the_planner_too(monkeypatch):
    scenario = nf.load(HATCH / "scenario.toml", {"game.restarts": 10**6})
    plan, ended = nf.DecPOMDP.plan, Future()

    def watched(*arguments):
        try:
            return plan(*arguments)
        except CancelledError:
            ended.set_result(True)
            raise

    def interrupt(done):
        raise KeyboardInterrupt

    monkeypatch.setattr(nf.DecPOMDP, "plan", watched)
    with pytest.raises(KeyboardInterrupt):
        simulate(scenario, progress=interrupt)
    assert ended.result(timeout=60)
