"""`greedy`, `cbba`, `dsa` and `mgm`, against what their papers guarantee."""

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

pytestmark = pytest.mark.usefixtures("plain_python")
BASELINES = [nf.Greedy(), nf.CBBA(), nf.DSA(), nf.MGM()]


@pytest.mark.parametrize("learner", ["greedy", "cbba"])
@pytest.mark.parametrize("seed", range(4))
def test_auctions_end_at_sequential_greedy_and_so_at_half_the_optimum(learner, seed):
    game = drawn(seed, robots=5, tasks=3)
    result = nf.run(nf.Assignment(*game), learner, rounds=12)
    assert result.actions[0].tolist() == sequential_greedy(*game)
    assert result.metrics["value"][0] >= best_value(*game) / 2


@pytest.mark.parametrize("seed", range(3))
def test_cbba_agrees_within_robots_times_diameter_rounds(seed):
    game, link = chain(seed)
    result = nf.run(game, "cbba", link=link, rounds=5 * 4)
    assert result.actions[0].tolist() == sequential_greedy(*instance(game))


def test_greedy_passes_its_bids_over_several_hops():
    game, link = chain(0)
    result = nf.run(game, "greedy", link=link, rounds=40)
    assert result.actions[0].tolist() == sequential_greedy(*instance(game))


@pytest.mark.parametrize("seed", range(4))
def test_mgm_never_gets_worse_and_ends_at_an_equilibrium(seed):
    game = drawn(seed, robots=7, tasks=4)
    result = nf.run(nf.Assignment(*game), "mgm", rounds=15, record=True)
    values = [value(*game, plan) for plan in result.recording["actions"][0]]
    assert np.diff(values).min() >= -1e-12
    assert result.metrics["equilibrium"][0] == 1


@pytest.mark.parametrize(
    "learner", [nf.DSA(activation=0.2), nf.MGM(hops=4)], ids=lambda one: one.name
)
def test_local_search_finds_an_equilibrium_over_several_hops(learner):
    game, link = chain(1)
    assert nf.run(game, learner, link=link, rounds=80).metrics["settled"][0] == 1


def test_dsa_moves_with_its_stated_chance():
    crowd = nf.Assignment(np.tile([0.9, 0.8], (40, 1)), [1, 1])
    moved = nf.run(crowd, nf.DSA(activation=0.3), rounds=2, runs=10).actions == 1
    assert moved.mean() == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize("learner", BASELINES, ids=lambda one: one.name)
def test_robots_by_hand_equal_the_simulator_and_survive_damaged_notes(learner):
    game = nf.Assignment(*drawn(0, robots=4, tasks=3))
    nf.check_learner(learner, game, rounds=6)
    assert {robot.round for robot in step_with_damaged_notes(learner, game, 15)} == {15}


@pytest.mark.parametrize("learner", BASELINES, ids=lambda one: one.name)
def test_a_robot_stays_idle_where_acting_costs_more_than_it_adds(learner):
    game = nf.Assignment([[0.9], [0.8]], [10], cost=2)
    assert sorted(nf.run(game, learner, rounds=30).actions[0]) == [nf.IDLE, 0]


@pytest.mark.parametrize(
    ("learner", "keys", "message"),
    [
        ("cbba", {"needs": 2}, "cbba cannot allow for tasks that need several robots; accord can"),
        ("mmaf", {"cost": 1}, "mmaf cannot allow for a cost of acting"),
        ("greedy", {"events": [{"round": 2, "fail": 0}]}, "greedy cannot allow for events"),
    ],
)
def test_a_learner_refuses_what_it_cannot_allow_for(learner, keys, message):
    with pytest.raises(nf.InputError, match=message):
        nf.run(nf.Assignment(robots=3, tasks=2, **keys), learner)
