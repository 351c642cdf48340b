import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import nashfleet as nf
from benchmarks import patrol_numba
from nashfleet.core.random import CHOICE, run_stream

SEEDS = st.integers(0, 2**32)
DISCS = st.builds(
    nf.Disc, radius=st.sampled_from([0, 1, 1.5, 2, 3, 5.2]), line_of_sight=st.booleans()
)


@st.composite
def maps(draw):
    shape, walls = (draw(st.integers(1, 9)), draw(st.integers(1, 9))), draw(st.floats(0, 0.45))
    free = np.random.default_rng(draw(SEEDS)).random(shape) >= walls
    free[shape[0] // 2, shape[1] // 2] = True
    return free


def cells_of(free):
    return [tuple(cell) for cell in np.argwhere(free).tolist()]


def touches(a, b, wall):
    """Whether the segment from a to b meets the closed square of a cell, by clipping it."""
    first, last = Fraction(0), Fraction(1)
    for start, end, middle in zip(a, b, wall, strict=True):
        if start == end:
            if start != middle:
                return False
        else:
            ends = [Fraction(2 * (middle - start) + side, 2 * (end - start)) for side in (-1, 1)]
            first, last = max(first, min(ends)), min(last, max(ends))
    return first <= last


def footprint(free, disc, here):
    walls = cells_of(~free) if disc.line_of_sight else []
    near = [cell for cell in cells_of(free) if math.dist(here, cell) <= disc.radius]
    return {cell for cell in near if not any(touches(here, cell, wall) for wall in walls)}


def neighbours(free, cell):
    """In reading order, and with the cell itself."""
    open_cells, (row, column) = set(cells_of(free)), cell
    block = itertools.product(range(row - 1, row + 2), range(column - 1, column + 2))
    return [(r, c) for r, c in block if {(r, c), (row, c), (r, column)} <= open_cells]


def interest(cell, peak, sigma):
    return math.exp(-(math.dist(cell, peak) ** 2) / (2 * sigma**2))


def plain_metrics(game, cells, peaks, appearances):
    free, sigma = game.free, game.interest.sigma
    views = {
        c: footprint(free, game.footprint, c)
        for c in set(map(tuple, cells.reshape(-1, 2).tolist()))
    }
    parts = ndimage.label(free)[0]
    last_seen = dict.fromkeys(cells_of(np.isin(parts, parts[tuple(cells[0].T)])), 0)
    errors, potentials, ages, waits, recent = [], [], [], [], set()
    for round in range(1, len(cells)):
        peak = tuple(peaks[round])
        watchers = Counter(q for cell in cells[round].tolist() for q in views[tuple(cell)])
        last_seen.update({q: round for q in watchers if q in last_seen})
        ages.append(np.mean([round - last for last in last_seen.values()]))
        if round > len(cells) - 1 - 20:
            recent |= watchers.keys()
        if round in appearances:
            waits.append(0)
            found = False
        if not waits:
            potentials.append(0)
            continue
        worth = {q: interest(q, peak, sigma) for q in cells_of(free)}
        errors.append(1 - sum(worth[q] for q in watchers) / sum(worth.values()))
        potentials.append(sum(worth[q] / k for q, n in watchers.items() for k in range(1, n + 1)))
        found |= peak in watchers
        waits[-1] += not found
    return [np.mean(errors), np.mean(potentials), len(recent), np.mean(ages), np.mean(waits)]


@given(maps(), DISCS)
def test_footprints_equal_exact_geometry(free, disc):
    sight, columns = disc.sight(free), free.shape[1]
    for row, column in cells_of(free)[::3]:
        here = row * columns + column
        seen = [divmod(int(sight.cell(here, entry)), columns) for entry in sight.entries(here)]
        assert sorted(seen) == sorted(footprint(free, disc, (row, column)))


@given(maps(), DISCS, st.integers(1, 5), st.integers(1, 50), st.integers(1, 30), SEEDS)
def test_metrics_recomputed_from_a_recording_are_the_same(free, disc, robots, rounds, every, seed):
    game = nf.Patrol(
        free, robots=robots, footprint=disc, interest=nf.Interest(sigma=1.5, jump_every=every)
    )
    result = nf.run(
        game, nf.TDHSL(exploration=0.5), rounds=rounds, runs=2, seed=seed, threads=1, record=True
    )
    cells, peaks = result.recording["cells"][1], result.recording["peaks"][1]
    expected = plain_metrics(game, cells, peaks, range(1, rounds + 1, every))
    assert [values[1] for values in result.metrics.values()] == pytest.approx(expected, abs=1e-9)
    parts = ndimage.label(free)[0]
    sizes = np.bincount(parts.ravel())
    assert set(sizes[parts[tuple(np.vstack([cells[0], peaks]).T)]]) == {sizes[1:].max()}


def test_a_track_may_start_late_and_a_walking_intruder_is_one_intruder():
    free = np.ones((9, 12), bool)
    free[:, 8] = False
    track = [[5, 0, 0], [12, 1, 1], [13, 1, 2], [30, 8, 11], [20, 4, 4]]
    game = nf.Patrol(free, robots=[[4, 3], [0, 10]], interest=nf.Interest(sigma=2, track=track))
    result = nf.run(game, nf.TDHSL(), rounds=45, record=True)
    cells, peaks = result.recording["cells"][0], result.recording["peaks"][0]
    assert cells[0].tolist() == [[4, 3], [0, 10]]
    assert peaks[[4, 5, 11, 12, 29, 45]].tolist() == [
        [-1, -1],
        [0, 0],
        [0, 0],
        [1, 1],
        [4, 4],
        [8, 11],
    ]
    expected = plain_metrics(game, cells, peaks, {5, 20, 30})
    assert [values[0] for values in result.metrics.values()] == pytest.approx(expected)
    assert nf.run(game, rounds=4).to_json()["metrics"]["error_index"]["values"] == [None]


def test_a_robot_that_stands_still_has_metrics_in_closed_form():
    peak = nf.Interest(sigma=1, track=[[0, 0, 4]])
    game = nf.Patrol([1, 5], robots=[[0, 0]], footprint=nf.Disc(radius=1), interest=peak)
    metrics = nf.run(game, nf.DHSL(exploration=0), rounds=10).metrics
    worth = np.exp(-0.5 * np.arange(5) ** 2)
    expected = [worth[:3].sum() / worth.sum(), worth[3:].sum(), 2, 3 / 5 * 5.5, 10]
    assert [values[0] for values in metrics.values()] == pytest.approx(expected)


@given(maps(), DISCS, st.data())
def test_a_lone_move_changes_payoff_and_potential_equally(free, disc, data):
    somewhere = st.sampled_from(cells_of(free))
    team, peak = data.draw(st.lists(somewhere, min_size=1, max_size=5)), data.draw(somewhere)
    game = nf.Patrol(free, robots=team, footprint=disc, interest=nf.Interest(track=[[0, *peak]]))

    def payoff_and_potential(places):
        world = nf.World(game)
        world.step([nf.Message(i, 1, r * free.shape[1] + c) for i, (r, c) in enumerate(places)])
        return np.array([world.payoff(0), world.metrics()["potential"]])

    change = payoff_and_potential([data.draw(somewhere), *team[1:]]) - payoff_and_potential(team)
    assert change[0] == pytest.approx(change[1], abs=1e-9)


@given(maps(), st.integers(1, 11), SEEDS)
def test_tours_are_closed_and_a_step_is_at_most_three_moves(free, period, seed):
    learner = nf.TDHSL(period=period, exploration=0.5)
    result = nf.run(
        nf.Patrol(free, robots=1), learner, rounds=12 * period - 1, seed=seed, record=True
    )
    path = [tuple(cell) for cell in result.recording["cells"][0, :, 0].tolist()]
    for start in range(0, len(path), period):
        tour = path[start : start + period]
        assert all(b in neighbours(free, a) for a, b in itertools.pairwise([*tour, tour[0]]))
        within = {path[max(start - 1, 0)]}
        for _ in range(1 if period == 1 else 3):
            within = {b for a in within for b in neighbours(free, a)}
        assert tour[0] in within


@given(maps(), SEEDS)
def test_dhsl_follows_its_rule_and_is_t_dhsl_with_period_one(free, seed):
    game = nf.Patrol(free, robots=3, interest=nf.Interest(sigma=2, jump_every=7))
    world, columns = nf.World(game, seed=seed), free.shape[1]
    path = [[divmod(int(cell), columns) for cell in world.joint_action]]
    older = [(-math.inf, None)] * 3
    for round in range(1, 31):
        path.append([])
        for robot, here in enumerate(path[-2]):
            random = run_stream(seed, 0).fork(CHOICE).fork(robot).fork(round)
            best = here if world.payoff(robot) >= older[robot][0] else older[robot][1]
            others = [cell for cell in neighbours(free, here) if cell != best]
            explores = others and random.fork(0).uniform(0) < 0.3
            path[-1].append(others[random.below(1, len(others))] if explores else best)
            older[robot] = world.payoff(robot), here
        world.step([nf.Message(i, round, r * columns + c) for i, (r, c) in enumerate(path[-1])])
    for learner in (nf.DHSL(exploration=0.3), nf.TDHSL(exploration=0.3, period=1)):
        result = nf.run(game, learner, rounds=30, seed=seed, record=True)
        np.testing.assert_array_equal(result.recording["cells"][0], path)


@pytest.mark.parametrize("period", [2, 4, 7, 20])
def test_t_dhsl_equals_a_loop_written_for_the_open_grid(period):
    game = nf.Patrol([20, 20], robots=10, interest=nf.Interest(jump_every=300))
    metrics = nf.run(game, nf.TDHSL(period=period), rounds=1000, seed=3).metrics
    expected = patrol_numba.patrol(20, 10, period, 0.1, 5.0, 300, 1000, 3, 0)
    assert [values[0] for values in metrics.values()] == pytest.approx(expected)


def test_a_lone_robot_climbs_to_a_distant_peak():
    game = nf.Patrol([60, 60], robots=[[0, 0]], interest=nf.Interest(sigma=3, track=[[0, 50, 40]]))
    ends = nf.run(game, nf.DHSL(), rounds=5000, runs=10).actions[:, 0]
    assert abs(ends - [50, 40]).max() <= 2
