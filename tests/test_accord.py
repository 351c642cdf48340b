"""The default learner for assignments."""

import numpy as np
import pytest

import nashfleet as nf
from tests.plain_assignment import (
    best_value,
    chain,
    drawn,
    instance,
    sequential_greedy,
    step_with_damaged_notes,
    value,
)


@pytest.mark.parametrize("loss", [0, 0.5])
@pytest.mark.parametrize(("robots", "tasks"), [(1, 3), (3, 5), (5, 3), (4, 1)])
def test_small_games_end_at_the_optimum(robots, tasks, loss):
    for seed in range(4):
        game = drawn(seed, robots, tasks)
        result = nf.run(nf.Assignment(*game), link=nf.Link(loss=loss), rounds=30)
        assert result.scenario.learner.name == "accord"
        assert result.metrics["value"][0] == pytest.approx(best_value(*game))


@pytest.mark.parametrize("seed", range(8))
def test_with_crews_and_costs_both_it_and_the_optimum_equal_brute_force(seed):
    random, game = np.random.default_rng(seed), drawn(seed, robots=5, tasks=3)
    terms = {"needs": random.integers(1, 4, 3), "cost": random.uniform(0, 1, 3)}
    result, best = nf.run(nf.Assignment(*game, **terms)), best_value(*game, **terms)
    assert result.metrics["value"][0] == pytest.approx(value(*game, result.actions[0], **terms))
    assert result.metrics["value"][0] == pytest.approx(best)
    assert result.optimum().bound[0] == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("loss", [0, 0.6])
@pytest.mark.parametrize(("robots", "tasks"), [(20, 40), (40, 20)])
def test_its_gap_is_a_quarter_of_greedys_with_messages_of_256_bytes(robots, tasks, loss):
    game = nf.Assignment(robots=robots, tasks=tasks)
    result = nf.run(game, link=nf.Link(loss=loss), runs=4, seed=77)
    tables = [instance(game, 77, run) for run in range(4)]
    greedy = np.mean([value(*table, sequential_greedy(*table)) for table in tables])
    bound = result.optimum().bound.mean()
    assert bound - result.metrics["value"].mean() <= (bound - greedy) / 4
    assert result.metrics["message_bytes"].max() <= 256


def test_a_plan_too_long_for_one_message_travels_in_parts():
    game = nf.Assignment(robots=230, tasks=260)
    result = nf.run(game, nf.Accord(effort=0), link=nf.Link(loss=0.3), rounds=14)
    success, values = instance(game)
    assert result.metrics["value"][0] > value(success, values, sequential_greedy(success, values))
    assert result.metrics["message_bytes"][0] <= 256


@pytest.mark.parametrize("seed", range(3))
def test_offers_and_plans_cross_several_hops(seed):
    game, link = chain(seed)
    result = nf.run(game, link=link, rounds=30)
    assert result.metrics["value"][0] == pytest.approx(best_value(*instance(game)))


def test_groups_out_of_each_others_range_keep_to_their_own_tasks():
    game = nf.Assignment(
        robots=[[0, 0], [10, 0]], tasks=[[0, 1], [10, 1]], values=[5, 10], reach=30
    )
    bold, cautious = (
        nf.run(game, learner, link=nf.Link(range=3)) for learner in (nf.Accord(caution=0), None)
    )
    assert cautious.actions[0].tolist() == [0, 1]
    assert cautious.metrics["value"][0] >= bold.metrics["value"][0]


def test_more_rounds_are_never_worse_on_a_perfect_link():
    game = nf.Assignment(robots=40, tasks=20)
    values = [nf.run(game, rounds=n, runs=5).metrics["value"] for n in (2, 3, 5, 10, 20)]
    assert np.diff(values, axis=0).min() > -1e-4  # chances are rounded on their way


def test_robots_by_hand_equal_the_simulator():
    events = [{"round": 4, "fail": 0, "disconnect": 1}, {"round": 8, "reconnect": 1, "appear": 2}]
    nf.check_learner(nf.Accord(), nf.Assignment(robots=6, tasks=5))
    changing = nf.Assignment(robots=6, tasks=5, needs=[2, 1, 1, 1, 2], cost=0.2, events=events)
    for link in (nf.Link(), nf.Link(loss=0.2, range=0.6)):
        nf.check_learner(nf.Accord(), changing, link=link, rounds=16)


def test_a_robot_reads_no_chances_but_its_own():
    game = nf.Assignment(*drawn(0, robots=6, tasks=5))
    robots, messages = [nf.Robot(game, nf.Accord(), index) for index in range(6)], []
    for robot in robots:
        robot.view.success[np.arange(6) != robot.index] = np.nan
    for _ in range(20):
        messages = [robot.step(messages) for robot in robots]
    assert [robot.action for robot in robots] == nf.run(game).actions[0].tolist()


def test_damaged_notes_never_take_an_index_out_of_bounds(plain_python):
    game = nf.Assignment(*drawn(0, robots=4, tasks=4), needs=[1, 2, 1, 1])
    robots = step_with_damaged_notes(nf.Accord(effort=0), game, 40)
    assert {robot.round for robot in robots} == {40}


@pytest.mark.parametrize("seed", range(4))
def test_a_team_recovers_from_damaged_notes(seed):
    game = drawn(seed, robots=5, tasks=3)
    robots = step_with_damaged_notes(nf.Accord(reluctance=0), nf.Assignment(*game), 20, seed)
    messages = []
    for _ in range(300):
        messages = [robot.step(messages) for robot in robots]
    assert value(*game, [robot.action for robot in robots]) > 0.97 * best_value(*game)


@pytest.mark.parametrize(
    ("name", "left_undone", "gap"), [("50x100", 1734.302278, 1e-3), ("150x100", 20.590, 2e-4)]
)
def test_it_nears_the_known_optima(public, name, left_undone, gap):
    folder = public / "assignment" / name
    game = nf.Assignment(folder / "success.csv", tasks=folder / "tasks.csv")
    best = game.describe()["total_value"] - left_undone
    assert nf.run(game).metrics["value"][0] >= (1 - gap) * best
