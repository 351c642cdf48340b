import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_patrol import SEEDS, in_view, maps, states_of, teams, worth_of_cells
from scipy import ndimage

import nashfleet as nf


def floor_by_enumeration(game, result, cost):
    recording, parts = result.recording, ndimage.label(game.free)[0]
    choices = []
    for robot, start in enumerate(recording["cells"][0, 0].tolist()):
        poses = [(tuple(game.decode(np.array(s)).tolist()), s) for s in states_of(game, robot)]
        choices.append(
            {
                frozenset(in_view(game.free, game.footprints[robot], cell, *game.aim(robot, state)))
                for cell, state in poses
                if parts[cell] == parts[tuple(start)]
            }
        )
    unions, errors = {frozenset().union(*views) for views in itertools.product(*choices)}, []
    for round in range(1, result.scenario.rounds + 1):
        worth = worth_of_cells(game, recording, 0, round)
        if total := sum(worth.values()):
            errors.append(1 - (max(sum(map(worth.get, seen)) for seen in unions) - cost) / total)
    return np.mean(errors) if errors else np.nan


@settings(max_examples=25)
@given(maps(), teams(2), st.sampled_from([None, 3]), SEEDS)
def test_the_floor_of_a_small_game_is_exact(free, team, visit, seed):
    free = free[:5, :5]
    interest = {"sigma": 1.5, "intruders": 2, "jump_every": 2, "visit": visit}
    starts = np.random.default_rng(seed).choice(np.argwhere(free), len(team))
    game = nf.Patrol(free, robots=starts, footprint=team, interest=interest, cost=0.01)
    result = nf.run(game, "dhsl", rounds=5, seed=seed, record=True)
    floor, expected = result.floor(effort=100), floor_by_enumeration(game, result, 0.01 * len(team))
    assert (floor.kind, floor.sampled) == ("exact", False)
    assert floor.values[0] == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_a_search_says_that_it_is_one_and_brackets_the_exact_floor():
    game = nf.Patrol([13, 13], robots=4, interest={"sigma": 3, "track": [[0, 5, 6]]})
    result = nf.run(game, "dhsl")
    quick, exact = result.floor(), result.floor(effort=2)
    assert (quick.kind, exact.kind) == ("best found", "exact")
    assert quick.bound[0] < exact.values[0]
    assert -1e-9 < quick.values[0] - exact.values[0] < 0.005
    form = result.to_json()
    assert form["regret"]["mean"] == pytest.approx(result.metrics["error_index"] - quick.values)
    assert "floor" not in result.to_json(effort=0)


def test_cutting_a_large_map_down_changes_nothing():
    def floor(side):
        track = [[0, side // 2, side // 2]]
        game = nf.Patrol([side, side], robots=1, interest={"sigma": 2, "track": track})
        return nf.run(game, "dhsl", rounds=1).floor()

    seen = 1 + 4 * np.exp(-np.array([1, 2, 4]) / 8).sum()
    for small_or_large in (floor(41), floor(500)):
        assert small_or_large.kind == "exact"
        assert small_or_large.values[0] == pytest.approx(1 - seen / (8 * np.pi))


def test_a_sample_of_rounds_says_that_it_is_one_and_comes_close():
    game = nf.Patrol([20, 20], robots=3, interest={"speed": 0.5})
    result = nf.run(game, "dhsl", rounds=5000, runs=4)
    whole, sample = result.floor(effort=2), result.floor(effort=0.2)
    assert (whole.sampled, sample.sampled) == (False, True)
    assert sample.values.mean() == pytest.approx(whole.values.mean(), abs=0.02)


def test_a_team_too_large_to_search_gets_a_bound():
    interest = {"intruders": 0, "layers": np.ones((400, 400))}
    game = nf.Patrol([400, 400], robots=200, footprint={"radius": 10}, interest=interest)
    floor = nf.run(game, "dhsl", rounds=1).floor()
    assert (floor.kind, floor.values[0]) == ("bound", pytest.approx(1 - 200 * 317 / 400**2))
