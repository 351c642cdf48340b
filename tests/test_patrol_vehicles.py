import itertools

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from plain_patrol import SEEDS, maps, plain_metrics, touches

import nashfleet as nf

SPEEDS = st.sampled_from([0.3, 1, 2.5])
EAGER = nf.TDHSL(period=3, exploration=0.7)


def drive(free, vehicle, seed, rounds=120):
    """Check what holds for every vehicle, and return the steps as `[round, robot, axis]`."""
    game = nf.Patrol(free, robots=2, vehicle=vehicle, interest={"jump_every": 1000})
    result = nf.run(game, EAGER, rounds=rounds, seed=seed, record=True)
    places, cells = result.recording["places"][0], result.recording["cells"][0]
    np.testing.assert_array_equal(np.rint(places), cells)
    np.testing.assert_array_equal(result.actions[0], cells[-1])
    expected = plain_metrics(game, result.recording, 0, ())
    assert [values[0] for values in result.metrics.values()] == pytest.approx(expected)

    walls = np.argwhere(np.pad(~free, 1, constant_values=True)) - 1
    for a, b in zip(
        *(ends.reshape(-1, free.ndim) for ends in (places[:-1], places[1:])), strict=True
    ):
        near = (walls >= np.minimum(a, b) - 0.5) & (walls <= np.maximum(a, b) + 0.5)
        assert not any(touches(a, b, wall) for wall in walls[near.all(axis=1)].tolist())
    return np.diff(places, axis=0)


def turns(steps):
    """In degrees, from each step to the next."""
    courses = steps[..., 0] + 1j * steps[..., 1]
    return np.abs(np.angle(courses[1:] * courses[:-1].conj(), deg=True))


@settings(max_examples=30)
@given(maps(2), SPEEDS, st.sampled_from([20, 90, 180]), SEEDS)
def test_a_unicycle_keeps_to_its_speed_its_turn_and_the_free_cells(free, speed, turn, seed):
    steps = drive(free, nf.Unicycle(speed=speed, turn=turn), seed)
    lengths = np.linalg.norm(steps, axis=-1)
    assert lengths.max() <= speed
    assert (turns(steps)[(lengths[1:] > 0.1) & (lengths[:-1] > 0.1)] < turn + 0.5).all()


@settings(max_examples=30)
@given(maps(2), SPEEDS, st.sampled_from([0.4, 1, 2]), SEEDS)
def test_a_dubins_vehicle_never_stops_turns_too_tightly_or_hits_a_wall(free, speed, radius, seed):
    free = np.kron(free[:5, :5], np.ones((3, 3))) > 0
    assume(free.any())
    try:
        steps = drive(free, nf.Dubins(speed=speed, turning_radius=radius), seed, rounds=60)
    except nf.InputError as error:
        assume("no room" not in str(error))
        raise
    np.testing.assert_allclose(np.linalg.norm(steps, axis=-1), speed, rtol=2e-3)
    assert np.sin(np.radians(turns(steps)) / 2).max() <= speed / (2 * radius) + 2e-3


@settings(max_examples=30)
@given(maps(3), SPEEDS, st.sampled_from([0, 0.2, -1.5]), SEEDS)
def test_an_underwater_vehicle_keeps_to_its_rates_through_the_water(free, speed, current, seed):
    steps = drive(free, nf.Underwater(speed=speed, depth_rate=0.25, current=[current, 0]), seed)
    level = steps[steps[..., :2].any(axis=-1)][:, :2]  # the others were stopped by an obstacle
    assert (np.linalg.norm(level - [0, current], axis=-1) <= speed + 1e-3).all()
    assert np.abs(steps[..., 2]).max() <= 0.25


def cells_on_the_way(game, goal, rounds):
    world = nf.World(game)
    for round in range(1, rounds + 1):
        world.step([nf.Message(0, round, game.encode(goal))])
        yield game.decode(world.joint_action)[0].tolist()


def test_a_unicycle_finds_its_way_round_a_wall_and_stays_at_its_goal():
    free = np.ones((7, 7), bool)
    free[:5, 3] = False
    game = nf.Patrol(free, robots=[[1, 2]], vehicle="unicycle")
    assert list(cells_on_the_way(game, [1, 4], 30))[20:] == [[1, 4]] * 10


def test_a_dubins_vehicle_gets_to_goals_inside_its_circle_in_the_time_allowed():
    game = nf.Patrol([21, 21], robots=[[10, 10]], vehicle=nf.Dubins(turning_radius=2))
    for goal in itertools.product(range(8, 13), repeat=2):
        assert list(goal) in cells_on_the_way(game, goal, game.site.patience)


@pytest.mark.parametrize(("current", "swept"), [(0.5, False), (1.5, True)])
def test_an_underwater_vehicle_holds_its_place_unless_the_current_is_too_strong(current, swept):
    game = nf.Patrol([3, 9, 3], robots=[[1, 4, 0]], vehicle=nf.Underwater(current=[current, 0]))
    *_, last = cells_on_the_way(game, [1, 4, 2], 40)
    assert (last[1] > 6, last[2]) == (True, 2) if swept else last == [1, 4, 2]


@pytest.mark.parametrize("vehicle", ["unicycle", "dubins"])
def test_robots_on_vehicles_learn_and_repeat_the_simulation(vehicle):
    game = nf.Patrol([30, 30], robots=4, vehicle=vehicle, interest={"jump_every": 10**6})
    learning, fixed = (
        nf.run(game, nf.DHSL(exploration=rate), rounds=6000, runs=10).metrics["error_index"].mean()
        for rate in (0.2, 0)
    )
    assert learning < fixed - 0.15
    nf.check_learner(EAGER, game, link=nf.Link(), rounds=40)
