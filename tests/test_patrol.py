"""The game: what robots see, what it pays, and the metrics."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_patrol import (
    SEEDS,
    cells_of,
    in_view,
    listed,
    maps,
    neighbours,
    outcome,
    plain_metrics,
    states_of,
    teams,
)
from scipy import ndimage, sparse

import nashfleet as nf
from nashfleet.world.diameter import diameter
from nashfleet.world.grid import make_grid


def metrics_of(result, run=0):
    return [values[run] for values in result.metrics.values()]


@given(maps(), teams(2), st.sampled_from([1, 0.5]), st.data())
def test_footprints_equal_exact_geometry(free, team, layer, data):
    units = {"resolution": 1, "cell": 1, "layer": layer} if free.ndim == 3 else {}
    game = nf.Patrol(free, robots=len(team), footprint=team, **units)
    site = game.site
    for robot, sensor in enumerate(team):
        for state in data.draw(st.lists(st.sampled_from(states_of(game, robot)), max_size=6)):
            (here, setting), place = site.split(state), tuple(game.decode(np.array(state)).tolist())
            entries = site.sight.entries(here, site.lens(robot, setting))
            seen = game.decode(np.array([site.sight.cell(here, n) for n in entries], int))
            expected = in_view(
                game.free, sensor, place, *game.aim(robot, state), game.terrain.spacing
            )
            assert sorted(listed(seen)) == sorted(expected)


def test_a_camera_points_clockwise_from_the_top_and_farther_is_narrower():
    def seen(zoom):
        camera = nf.Camera(radius=4, angle=90, zooms=3, heading=90, zoom=zoom)
        game = nf.Patrol([9, 9], robots=[[4, 4]], footprint=camera)
        readings = nf.World(game).sensed(0, nf.Lloyd())
        return set(listed(game.decode(readings.cells[: readings.used[0]]) - 4))

    assert seen(0) == {(0, 0), (0, 1), (0, 2), (-1, 1), (1, 1)}
    assert seen(2) == {(0, column) for column in range(5)}


@given(maps())
def test_moves_cut_no_corner_and_are_reversible(free):
    grid, number = make_grid(free), lambda cell: int(np.ravel_multi_index(cell, free.shape))
    for cell in cells_of(free):
        here, moves = number(cell), grid.moves(number(cell))
        ends = [grid.after(here, move) for move in range(3**free.ndim) if moves >> move & 1]
        assert ends == list(map(number, neighbours(free, cell)))
        assert all(grid.after(end, grid.move_to(end, here)) == here for end in ends)


@given(maps())
def test_the_diameter_is_the_longest_of_the_shortest_paths(free):
    cells = cells_of(free)
    beside = [neighbours(free, cell) for cell in cells]
    joined = sparse.csr_matrix([[cell in near for cell in cells] for near in beside])
    distances = sparse.csgraph.shortest_path(joined, unweighted=True)
    part = np.isfinite(distances[0])
    assert diameter(make_grid(free), free.argmax()) == distances[part][:, part].max()


INTERESTS = st.fixed_dictionaries(
    {"sigma": st.just(1.5), "jump_every": st.integers(1, 30), "intruders": st.integers(1, 3)},
    optional={"speed": st.sampled_from([0.3, 2]), "visit": st.sampled_from([1, 8])},
)


@given(maps(), teams(4), INTERESTS, st.booleans(), st.integers(1, 40), SEEDS)
def test_metrics_recomputed_from_a_recording_are_the_same(free, team, keys, rich, rounds, seed):
    if rich:
        layer = np.random.default_rng(seed).random(free.shape)
        guard = {"at": [side // 2 for side in free.shape], "radius": 1.5}
        keys |= {"layers": layer, "guard": guard, "noise": 0.3}
    cost = 0.25 * rich
    game = nf.Patrol(free, robots=len(team), footprint=team, interest=keys, cost=cost)
    learner = nf.TDHSL(exploration=0.5)
    result = nf.run(game, learner, rounds=rounds, runs=2, seed=seed, threads=1, record=True)
    jumps = range(1, rounds + 1, keys["jump_every"])
    expected = plain_metrics(game, result.recording, 1, jumps, cost * len(team))
    assert metrics_of(result, 1) == pytest.approx(expected, abs=1e-9, nan_ok=True)

    peaks = result.recording["peaks"][1].reshape(-1, free.ndim)
    drawn = np.vstack([result.recording["cells"][1, 0], peaks[peaks[:, 0] >= 0]])
    parts = ndimage.label(free)[0]
    sizes = np.bincount(parts.ravel())
    assert free[tuple(drawn.T)].all()
    assert set(sizes[parts[tuple(drawn.T)]]) == {sizes[1:].max()}


@given(maps(), teams(4), st.integers(1, 3), st.data())
def test_a_lone_change_of_state_or_tour_changes_payoff_and_potential_equally(
    free, team, period, data
):
    costs = [0.1 * robot + 0.2 for robot in range(len(team))]
    game = nf.Patrol(free, robots=len(team), footprint=team, cost=costs, interest={"intruders": 2})
    states = [st.sampled_from(states_of(game, robot)) for robot in range(len(team))]
    steps = [data.draw(st.tuples(*states)) for _ in range(period)]
    changed = [(data.draw(states[0]), *step[1:]) for step in steps]
    before, after = (sum(outcome(game, step) for step in tours) for tours in (steps, changed))
    assert after[0] - before[0] == pytest.approx(after[-1] - before[-1], abs=1e-9)


def test_a_robot_that_stands_still_has_metrics_in_closed_form():
    interest = nf.Interest(sigma=1, track=[[0, 0, 4]])
    game = nf.Patrol([1, 5], robots=[[0, 0]], footprint=nf.Disc(radius=1), interest=interest)
    worth = np.exp(-0.5 * np.arange(5) ** 2)
    expected = [worth[:3].sum() / worth.sum(), worth[3:].sum(), 2, 3 / 5 * 5.5, 10]
    assert metrics_of(nf.run(game, nf.DHSL(exploration=0), rounds=10)) == pytest.approx(expected)


def test_a_guard_zone_and_layers_add_up_with_no_intruder():
    guard, layer = nf.Guard(at=[0, 3], radius=1, weight=2), np.array([[1.0, 0, 0, 0, 4]])
    interest = nf.Interest(intruders=0, guard=guard, layers=[nf.Layer(values=layer, weight=0.5)])
    game = nf.Patrol([1, 5], robots=[[0, 1]], footprint=nf.Disc(radius=1), interest=interest)
    result = nf.run(game, nf.DHSL(exploration=0), rounds=3, record=True)
    assert result.recording["fixed_interest"].tolist() == [[0.5, 0, 2, 2, 4]]
    assert metrics_of(result) == pytest.approx([6 / 8.5, 2.5, 3, 0.8, np.nan], nan_ok=True)


def test_a_track_may_start_late_and_a_walking_intruder_is_one_intruder():
    free = np.ones((9, 12), bool)
    free[:, 8] = False
    track = [[5, 0, 0], [12, 1, 1], [13, 1, 2], [30, 8, 11], [20, 4, 4]]
    game = nf.Patrol(free, robots=[[4, 3], [0, 10]], interest=nf.Interest(sigma=2, track=track))
    result = nf.run(game, nf.TDHSL(), rounds=45, record=True)
    assert listed(result.recording["cells"][0, 0]) == [(4, 3), (0, 10)]
    peaks = listed(result.recording["peaks"][0, [4, 5, 11, 12, 29, 45], 0])
    assert peaks == [(-1, -1), (0, 0), (0, 0), (1, 1), (4, 4), (8, 11)]
    assert metrics_of(result) == pytest.approx(plain_metrics(game, result.recording, 0, {20, 30}))
    early = nf.run(game, "dhsl", rounds=4).to_json()
    assert early["metrics"]["error_index"]["values"] == early["floor"]["values"] == [None]


def test_tracks_of_several_intruders_that_glide_leave_and_return(write):
    rows = "a,0,0,0\nb,2,5,5\na,8,0,4\nb,4,,\na,9,,\nb,7,5,1\nb,9,1,1\n"
    interest = {"track": write("t.csv", "name,round,row,column\n" + rows), "interpolate": True}
    game = nf.Patrol([6, 6], robots=2, interest=interest)
    result = nf.run(game, "dhsl", rounds=10, record=True)
    peaks = result.recording["peaks"][0]
    assert result.recording["intruders"].tolist() == ["a", "b"]
    assert peaks[:, 0, 1].tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, -1, -1]
    assert peaks[:, 1, 0].tolist() == [-1, -1, 5, 5, -1, -1, -1, 5, 3, 1, 1]
    assert metrics_of(result) == pytest.approx(plain_metrics(game, result.recording, 0, ()))


def test_a_gliding_intruder_keeps_its_speed_and_never_crosses_a_wall():
    free = np.ones((300, 300), bool)
    free[:, 100] = False
    game = nf.Patrol(free, robots=1, interest={"speed": 0.5})
    peaks = nf.run(game, "dhsl", rounds=4000, runs=3, record=True).recording["peaks"][:, :, 0]
    assert peaks[..., 1].min() == 101
    assert np.abs(np.diff(peaks, axis=1)).max() == 1
    gone = np.linalg.norm(np.diff(peaks[:, ::40], axis=1), axis=-1)
    assert np.median(gone) == pytest.approx(20, abs=0.7)


def test_visits_and_absences_have_their_mean_lengths():
    game = nf.Patrol([5, 5], robots=1, interest={"intruders": 50, "visit": 10, "absence": 30})
    present = nf.run(game, "dhsl", rounds=5000, record=True).recording["peaks"][0, :, :, 0] >= 0
    assert present.mean() == pytest.approx(0.25, abs=0.01)
    assert present.sum() / (present[1:] > present[:-1]).sum() == pytest.approx(10, rel=0.05)


def test_noise_is_in_the_readings_and_the_payoff_is_what_they_come_to():
    def watch(noise):
        game = nf.Patrol([9, 9], robots=[[4, 4], [4, 5]], interest={"noise": noise}, cost=1)
        world, readings = nf.World(game), []
        for round in range(1, 201):
            world.step([nf.Message(0, round, 40), nf.Message(1, round, 41)])
            sensed = world.sensed(0, nf.Lloyd())
            assert world.payoff(0) == pytest.approx((sensed.interest / sensed.watchers).sum() - 1)
            readings.append(sensed.interest)
        return np.array(readings), world.metrics()

    (true, metrics), (read, noisy_metrics) = watch(0), watch(0.2)
    assert noisy_metrics == metrics
    assert (read - true).mean() == pytest.approx(0, abs=0.015)
    assert (read - true).std(axis=0).mean() == pytest.approx(0.2, rel=0.05)
    assert (read - true).std(axis=1, ddof=1).mean() == pytest.approx(0.2, rel=0.06)
