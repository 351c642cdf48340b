"""The default patrol learner. Each kind of game is a compile, so most cases share a few."""

import numpy as np
import pytest

import nashfleet as nf
from nashfleet.core.arrays import allocate, size_of
from nashfleet.learners.patrol.seek.search import trail_layout
from nashfleet.links.messages import HEADER_BYTES
from nashfleet.studies.patrol import paper_game
from nashfleet.studies.patrol_maps import paper_maps

SILENCE = nf.Link(loss=1)


def play(game, learner="seek", link=SILENCE, rounds=2000, runs=2):
    return nf.run(game, learner, link=link, rounds=rounds, runs=runs, seed=3, record=True)


def mean(result, metric="error_index"):
    return result.metrics[metric].mean()


def still(values, free=None, **settings):
    """A patrol whose interest is a raster and nothing else."""
    interest = {"intruders": 0, "layers": values, "noise": settings.pop("noise", 0)}
    return nf.Patrol(values.shape if free is None else free, interest=interest, **settings)


def serpentine(side):
    """One corridor, four cells wide, that winds over the whole square."""
    free = np.ones((side, side), bool)
    for turn, row in enumerate(range(4, side - 1, 5)):
        free[row] = False
        free[row, slice(-4, None) if turn % 2 == 0 else slice(4)] = True
    return free


def test_it_is_the_default():
    assert nf.run(nf.Patrol([8, 8], robots=2), rounds=1).scenario.learner == nf.Seek()


@pytest.mark.parametrize(("intruders", "noise"), [(1, 0), (3, 0), (1, 0.1)])
def test_it_halves_the_regret_of_tuned_tours_and_a_link_helps(intruders, noise):
    game = paper_game(paper_maps()["bay"], 10, jump_every=300, intruders=intruders, noise=noise)
    tours = [nf.TDHSL(period=t, exploration=rate) for t in (1, 2, 4) for rate in (0.1, 0.3, 0.5)]
    silent, linked = play(game), play(game, link=nf.Link())
    floor = silent.floor(effort=0.2).values.mean()
    assert mean(silent) - floor < (min(mean(play(game, tour)) for tour in tours) - floor) / 2
    assert mean(linked) < mean(silent)


@pytest.mark.parametrize("sigma", [5, 0.1], ids=["with a trace", "with none"])
def test_it_finds_an_intruder_across_a_maze_and_stays(sigma):
    free = serpentine(39)
    rows, columns = np.indices(free.shape)
    bell = np.exp(-((rows - 37) ** 2 + (columns - 20) ** 2) / (2 * sigma**2))
    game = still(bell * (bell > 1e-100), free, robots=[[0, 0], [1, 1], [2, 2]])
    cells = play(game, rounds=3000, runs=5).recording["cells"]
    in_view = (np.linalg.norm(cells - [37, 20], axis=-1) <= 2).any(axis=-1)
    assert in_view[:, 2000:].mean(axis=1).min() > 0.8


def test_a_search_keeps_clear_of_the_recent_trail():
    trail = allocate(trail_layout())
    trail.forget((0, 0, 0))
    for round in range(1, 41):
        trail.mark((0, round, 0), round)
    assert [trail.clearance(place, 20) for place in ((7, 23, 0), (1, 52, 0), (50, 0, 0))] == [
        7,
        12,
        20,
    ]
    for round in range(41, 1000):
        trail.mark((30, 30, 0), round)
    assert trail.clearance((0, 0, 0), 100) == 30


def test_it_makes_only_moves_that_the_map_allows():
    free = np.random.default_rng(1).random((30, 30)) > 0.25
    game = nf.Patrol(free, robots=8, interest={"jump_every": 40})
    cells = play(game, link=nf.Link(loss=0.3, delay=2)).recording["cells"]
    before, after = cells[:, :-1], cells[:, 1:]
    assert np.abs(after - before).max() == 1
    assert free[before[..., 0], after[..., 1]].all()
    assert free[after[..., 0], before[..., 1]].all()


def test_interest_that_no_robot_sees_changes_nothing():
    values = np.random.default_rng(2).random((40, 40))
    first = play(still(values, robots=3), link=nf.Link(), rounds=60, runs=1).recording["cells"]
    places = np.indices(values.shape).reshape(2, -1).T
    nearest = np.linalg.norm(places[:, None] - first.reshape(-1, 2), axis=-1).min(axis=1)
    unseen = (nearest > 2).reshape(values.shape)
    assert 0.3 < unseen.mean() < 0.99
    for hidden, same in ((unseen, True), (~unseen, False)):
        game = still(np.where(hidden, 1000 * values**4, values), robots=3)
        second = play(game, link=nf.Link(), rounds=60, runs=1).recording["cells"]
        assert np.array_equal(first, second) == same


@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
@pytest.mark.parametrize("shape", ["plateau", "ring", "cone"])
def test_it_needs_no_bell_and_no_scale(shape, scale):
    rows, columns = np.indices((32, 32))
    away = np.hypot(rows - 20, columns - 11)
    values = {"plateau": away < 6, "ring": abs(away - 8) < 2, "cone": np.maximum(10 - away, 0)}
    result = play(still(scale * values[shape], robots=5))
    assert 1 - mean(result) > 0.8 * (1 - result.floor(effort=0.2).values.mean())


def test_sweep_trades_error_for_idleness():
    game = paper_game(paper_maps()["open"], 10)
    results = [play(game, nf.Seek(sweep=sweep)) for sweep in (0, 0.05, 0.2, 1)]
    assert (np.diff([mean(result) for result in results]) > 0).all()
    assert (np.diff([mean(result, "idleness") for result in results]) < 0).all()
    tours = play(game, nf.TDHSL(period=20))
    for metric, share in (("error_index", 1), ("idleness", 1), ("detection_time", 0.5)):
        assert mean(results[2], metric) < share * mean(tours, metric)


def test_robots_on_their_own_do_as_in_the_simulator():
    cameras = [nf.Camera(radius=4), nf.Disc(radius=1), nf.Disc(radius=3)]
    interest = {"jump_every": 15, "noise": 0.05}
    game = nf.Patrol(paper_maps()["channel"], robots=3, footprint=cameras, interest=interest)
    nf.check_learner(nf.Seek(sweep=0.2), game, rounds=40)


def test_cameras_are_aimed():
    values = np.zeros((15, 15))
    values[6:9, 12:] = 1
    free = np.ones((15, 15), bool)
    free[:, 9] = False  # so that only the longest zoom, pointed east, reaches the interest
    camera = nf.Camera(radius=6, line_of_sight=False)
    result = play(still(values, free, robots=[[1, 1]], footprint=camera), rounds=3000)
    assert mean(result) < 0.5


def test_underwater_vehicles_follow_an_intruder_in_three_dimensions():
    game = nf.Patrol([14, 14, 8], robots=4, vehicle="underwater", interest={"sigma": 2.5})
    result = play(game, link=nf.Link())
    assert 1 - mean(result) > 0.75 * (1 - result.floor(effort=0.1).values.mean())


@pytest.mark.parametrize("shape", [[1, 1], [1, 9], [2, 2]])
def test_the_smallest_maps_are_wholly_watched(shape):
    game = nf.Patrol(shape, robots=3, footprint={"radius": 4}, interest={"jump_every": 7})
    assert mean(play(game, link=nf.Link(), rounds=300)) < 0.05


def test_a_note_of_any_bytes_leaves_its_moves_legal():
    game, random = nf.Patrol([12, 12], robots=3), np.random.default_rng(4)
    world, robot = nf.World(game), nf.Robot(game, nf.Seek(), 0)
    sensed = world.sensed(0, robot.learner)
    for round in range(1, 300):
        cells = random.integers(-150, 150, 2).astype("<i4").tobytes()
        before, inbox = robot.action, [nf.Message(1, round, 0, cells + random.bytes(20))]
        robot.step(inbox, payoff=0, sensed=sensed)
        assert np.abs(np.subtract(robot.action, before)).max() <= 1


def test_messages_are_small_and_memory_is_linear():
    result = play(nf.Patrol([20, 20], robots=150), rounds=2)
    assert mean(result, "message_bytes") == HEADER_BYTES + 28
    assert 200 * size_of(nf.Seek().memory(nf.Patrol([256, 256], robots=1))) < 0.75e9


def test_sweep_is_a_share():
    with pytest.raises(nf.InputError, match="sweep"):
        nf.Seek(sweep=1.5)
