import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linear_sum_assignment

import nashfleet as nf
from nashfleet.core.random import run_stream
from nashfleet.games.assignment.arena import Tasks
from nashfleet.learners.choices import Cautious, Inertial

CHANCES = st.sampled_from([0.0, 1.0]) | st.floats(0.01, 0.99)


@st.composite
def small_games(draw):
    robots, tasks = draw(st.integers(1, 5)), draw(st.integers(1, 4))
    success = draw(arrays(float, (robots, tasks), elements=CHANCES))
    return success, draw(arrays(float, tasks, elements=st.floats(0.1, 10)))


def value(success, values, plan):
    undone = np.ones(len(values))
    for robot, task in enumerate(plan):
        if task != nf.IDLE:
            undone[task] *= 1 - success[robot, task]
    return values @ (1 - undone)


def plans(success):
    return itertools.product(range(success.shape[1]), repeat=len(success))


@given(small_games(), st.data())
def test_expected_payoffs_equal_enumeration(game, data):
    success, values = game
    robots, tasks = success.shape
    chances = data.draw(
        arrays(float, success.shape, elements=CHANCES).filter(lambda c: c.any(1).all())
    )
    chances = chances / chances.sum(axis=1, keepdims=True)
    view = Tasks(success, values, np.zeros(tasks), np.ones(tasks, int), np.ones(robots, bool))
    digest, out = np.zeros((robots + 1, tasks)), np.zeros(tasks)
    view.digest(chances, digest)
    for robot in range(robots):
        added = np.zeros(tasks)
        for plan in plans(success):
            chance = math.prod(chances[j, plan[j]] for j in range(robots) if j != robot)
            without = [nf.IDLE if j == robot else task for j, task in enumerate(plan)]
            added[plan[robot]] += chance * (value(*game, plan) - value(*game, without))
        view.expected(robot, chances, digest, out)
        np.testing.assert_allclose(out, np.where(success[robot] > 0, added, -np.inf), atol=1e-12)


@given(small_games(), st.integers(1, 6))
def test_metrics_follow_from_the_last_joint_action(game, rounds):
    result = nf.run(nf.Assignment(*game), nf.FP(), rounds=rounds, runs=3)
    for run, plan in enumerate(result.actions.tolist()):
        reached = value(*game, plan)
        changes = itertools.product(range(len(plan)), range(len(game[1])))
        best = max(value(*game, [*plan[:i], task, *plan[i + 1 :]]) for i, task in changes)
        assert result.metrics["value"][run] == pytest.approx(reached)
        assert result.metrics["reward"][run] == pytest.approx(reached / game[1].sum())
        if not 1e-13 < best - reached < 1e-10:
            assert result.metrics["equilibrium"][run] == (best - reached <= 1e-13)


@given(small_games())
def test_the_optimum_equals_brute_force(game):
    best = max(value(*game, plan) for plan in plans(game[0]))
    optimum = nf.run(nf.Assignment(*game), rounds=1).optimum()
    assert optimum.found[0] == optimum.bound[0] == pytest.approx(best, abs=1e-7)
    assert value(*game, optimum.actions[0]) == pytest.approx(best, abs=1e-7)


def test_a_search_that_is_cut_short_gives_a_true_bound_and_says_so():
    game = nf.Assignment(robots=7, tasks=4)
    result = nf.run(game, runs=40, rounds=1)
    drawn = zip(*game.instances(0, range(40))[:2], strict=True)
    every = np.array(list(itertools.product(range(4), repeat=7)))[..., None] == np.arange(4)
    best = np.array([((1 - np.where(every, 1 - p, 1).prod(axis=1)) @ v).max() for p, v in drawn])
    hasty = result.optimum(effort=1e-9)
    assert (hasty.found <= best + 1e-7).all()
    assert (hasty.bound >= best - 1e-7).all()
    assert result.to_json(effort=1e-9)["optimum"]["kind"] == "bound"
    assert result.to_json()["optimum"]["kind"] == "exact"
    np.testing.assert_allclose(result.optimum().bound, best, atol=1e-7)


def test_the_optimum_equals_the_hungarian_method_where_sharing_cannot_pay():
    random = np.random.default_rng(3)
    success, values = random.uniform(0.8, 1, (25, 40)), random.uniform(4, 10, 40)
    worth = success * values
    optimum = nf.run(nf.Assignment(success, values), rounds=1).optimum()
    assert optimum.bound[0] == pytest.approx(worth[linear_sum_assignment(-worth)].sum())


def test_the_bound_holds_where_many_weak_robots_share_a_task():
    optimum = nf.run(nf.Assignment(np.full((90, 2), 0.03), [1, 3]), rounds=1).optimum(0.05)
    best = max(1 - 0.97**n + 3 * (1 - 0.97 ** (90 - n)) for n in range(91))
    assert optimum.found[0] == pytest.approx(best)
    assert best - 1e-8 <= optimum.bound[0] < 1.01 * best


@pytest.mark.parametrize("robots", [20, 40, 60])
def test_mmaf_ends_within_five_percent_of_the_optimum(robots):
    result = nf.run(nf.Assignment(robots=robots, tasks=20), nf.MMAF(), runs=60, seed=99)
    assert result.metrics["value"].mean() >= 0.95 * result.optimum().bound.mean()


def test_with_no_inertia_robots_herd():
    game = nf.Assignment(robots=40, tasks=20)
    literal, default = (
        nf.run(game, learner, runs=20) for learner in (nf.MMAF(inertia=0), nf.MMAF())
    )
    assert literal.metrics["reward"].mean() < default.metrics["reward"].mean() - 0.1


def test_choices_have_their_stated_chances():
    def shares(choice, payoffs, current):
        turns = (nf.Turn(0, 1, current, math.nan, run_stream(1, n), None) for n in range(1500))
        picks = [choice.choose(np.array(payoffs), current, turn) for turn in turns]
        return pytest.approx(np.bincount(picks, minlength=len(payoffs)) / 1500, abs=0.04)

    assert shares(Inertial(0.0), [2.0, -np.inf, 2.0, 1.0], 3) == [0.5, 0, 0.5, 0]
    assert shares(Inertial(0.3), [2.0, 1.0], 1) == [0.7, 0.3]
    assert shares(Cautious(0.9), [1.0, 0.9, 0.5], 1) == [0.27, 0.73, 0]
    assert shares(Cautious(0.9), [1.0, 2**-0.125, 0.0], 2) == [0.6, 0.3, 0.1]
    assert shares(Cautious(0.9), [1.0, 1.0], 1) == [0, 1]


def test_random_instances_are_as_stated():
    success, values, positions = nf.Assignment(robots=30, tasks=20).instances(0, range(300))
    assert 0 < values.min() < values.max() <= 10
    assert values.mean() == pytest.approx(5, abs=0.15)
    assert positions.mean() == pytest.approx(0.5, abs=0.01)
    mean_distance = (2 + math.sqrt(2) + 5 * math.asinh(1)) / 15
    assert success.mean() == pytest.approx(1 - mean_distance / math.sqrt(2), abs=0.005)


def test_chances_fall_with_distance_up_to_the_reach():
    places = {"robots": [[0, 0]], "tasks": [[0, 1], [3, 4]], "values": [1, 1]}
    assert nf.Assignment(**places).reach == 5
    for reach, chances in ((None, [0.8, 0]), (2, [0.5, 0]), (10, [0.9, 0.5])):
        success = nf.Assignment(**places, reach=reach).instances(0, range(1)).success
        np.testing.assert_allclose(success[0, 0], chances)


def test_on_a_map_distance_goes_round_walls_and_a_sealed_task_is_reported():
    free = [[1, 0, 1, 0, 1], [1, 1, 1, 0, 1], [1, 1, 1, 0, 1]]
    tasks, values = [[2, 0], [4, 1], [1, 2]], [1, 100, 1]
    game = nf.Assignment(robots=[[0, 0]] * 3, tasks=tasks, values=values, map=free, reach=10)
    np.testing.assert_allclose(
        game.instances(0, range(1)).success[0, 0], [0.6, 0, 0.9 - 2**0.5 / 10]
    )
    for learner in ("fp", "ekf", "mmaf"):
        result = nf.run(game, learner, runs=20, record=True)
        assert 1 not in result.recording["actions"]
    assert result.to_json()["unreachable"] == ["t1"]
    drawn = nf.Assignment(robots=4, tasks=tasks, values=values, map=free)
    assert nf.run(drawn, runs=5).to_json()["unreachable"] == ["t1"]


def test_a_robot_with_no_chance_anywhere_stays_idle():
    result = nf.run(nf.Assignment([[0, 0], [0.5, 0.9]], [1, 1]), nf.MMAF())
    assert result.actions.tolist() == result.optimum().actions.tolist() == [[nf.IDLE, 1]]
