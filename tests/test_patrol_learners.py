import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_patrol import SEEDS, footprints, listed, maps, neighbours, outcome, states_of

import nashfleet as nf
from benchmarks import tours_in_numba
from nashfleet.core.random import CHOICE, run_stream
from nashfleet.studies.patrol import paper_game
from nashfleet.studies.patrol_maps import convexity, paper_maps

ROOMS = np.ones((14, 17), bool)
ROOMS[2:, 8] = ROOMS[7, :5] = False
MIXED = nf.Patrol(
    ROOMS,
    robots=4,
    footprint=[nf.Disc(), nf.Camera(radius=4), nf.Disc(radius=1), nf.Camera(headings=3)],
    interest={"intruders": 2, "speed": 0.4, "visit": 20, "noise": 0.05},
)


def error(game, learner, **options):
    return nf.run(game, learner, **options).metrics["error_index"].mean()


@pytest.mark.parametrize(
    "learner",
    [
        nf.DISL(exploration="theory"),
        nf.TPIPIP(period=[1, 2, "auto", 5]),
        nf.RandomWalk(),
        nf.Lloyd(),
        nf.Idleness(),
    ],
)
def test_robots_on_their_own_repeat_the_simulation(learner):
    nf.check_learner(learner, MIXED, rounds=40)


@given(maps(), footprints(True), st.integers(1, 11), st.sampled_from([nf.TDHSL, nf.TDISL]), SEEDS)
def test_tours_are_closed_and_a_step_is_at_most_three_moves(free, sensor, period, kind, seed):
    game, learner = (
        nf.Patrol(free, robots=1, footprint=sensor),
        kind(period=period, exploration=0.5),
    )
    result = nf.run(game, learner, rounds=12 * period - 1, seed=seed, record=True)
    path = listed(result.recording["cells"][0, :, 0])
    for start in range(0, len(path), period):
        tour = path[start : start + period]
        assert all(b in neighbours(free, a) for a, b in itertools.pairwise([*tour, tour[0]]))
        within = {path[max(start - 1, 0)]}
        for _ in range(1 if period == 1 else 3):
            within = {b for a in within for b in neighbours(free, a)}
        assert tour[0] in within


@pytest.mark.parametrize(
    ("learner", "most"),
    [("phpip", 1), ("random", 1), ("lloyd", 1), ("idleness", 1), (nf.TPHPIP(period="auto"), 3)],
)
def test_no_step_exceeds_the_allowed_speed(learner, most):
    cells = nf.run(MIXED, learner, rounds=3000, record=True).recording["cells"][0]
    for before, after in set(zip(listed(cells[:-1, 1]), listed(cells[1:, 1]), strict=True)):
        within = {before}
        for _ in range(most):
            within = {b for a in within for b in neighbours(ROOMS, a)}
        assert after in within


@given(maps(2), footprints(True), st.sampled_from([None, 0.4]), SEEDS)
def test_the_rules_are_those_of_the_paper_and_tours_of_one_cell_are_the_same(
    free, sensor, kappa, seed
):
    game = nf.Patrol(free, robots=2, footprint=sensor, interest={"sigma": 2, "jump_every": 7})
    world, settings = nf.World(game, seed=seed), len(sensor.aims())
    path, older = [world.joint_action.tolist()], [(-math.inf, None)] * 2
    for round in range(1, 31):
        path.append([])
        for robot, here in enumerate(path[-2]):
            random = run_stream(seed, 0).fork(CHOICE).fork(robot).fork(round)
            loss = (older[robot][0] - world.payoff(robot)) / game.largest_payoffs[robot]
            best = older[robot][1] if loss > 0 else here
            avoided = {best}
            if kappa and loss > 0:
                avoided.add(here)
                best = here if random.fork(0).uniform(1) < kappa * 0.3**loss else best
            near = neighbours(free, tuple(game.decode(np.array(here)).tolist()))
            states = [game.encode(c, n * free.size) for n in range(settings) for c in near]
            others = [state for state in states if state not in avoided]
            explores = others and random.fork(0).uniform(0) < 0.3
            path[-1].append(others[random.below(1, len(others))] if explores else best)
            older[robot] = world.payoff(robot), here
        world.step([nf.Message(robot, round, state) for robot, state in enumerate(path[-1])])
    keys = {"exploration": 0.3} | ({"kappa": kappa} if kappa else {})
    plain, touring = (nf.PHPIP, nf.TPHPIP) if kappa else (nf.DHSL, nf.TDHSL)
    for learner in (plain(**keys), touring(period=1, **keys)):
        result = nf.run(game, learner, rounds=30, seed=seed, record=True)
        np.testing.assert_array_equal(result.history[0], path)


@pytest.mark.parametrize(("plain", "touring"), [(nf.DISL, nf.TDISL), (nf.PIPIP, nf.TPIPIP)])
@pytest.mark.parametrize("exploration", [0.5, "theory"])
def test_with_a_falling_rate_too_tours_of_one_cell_are_the_same(plain, touring, exploration):
    learners = plain(exploration=exploration), touring(exploration=exploration, period=1)
    one, other = (nf.run(MIXED, learner, rounds=900, record=True) for learner in learners)
    np.testing.assert_array_equal(one.history, other.history)


def test_the_rate_of_the_theory_hardly_falls():
    rate = nf.TDISL(exploration="theory").rate(nf.Patrol([20, 20], robots=10))
    assert rate.at(20_000, 1) == pytest.approx(20_000 ** (-1 / (10 * (19 + 1))))
    assert rate.at(20_000, 4) == pytest.approx(0.95 / 4, abs=0.001)


@pytest.mark.parametrize("period", [2, 4, 7, 20])
def test_t_dhsl_equals_a_loop_written_for_the_open_grid(period):
    game = nf.Patrol([20, 20], robots=10, interest={"jump_every": 300})
    metrics = nf.run(game, nf.TDHSL(period=period), rounds=1000, seed=3).metrics
    expected = tours_in_numba.patrol(20, 10, period, 0.1, 5.0, 300, 1000, 3, 0)
    assert [values[0] for values in metrics.values()] == pytest.approx(expected)


def small_game(layer, robots, radius):
    """The game, and every joint action's pay-offs and potential."""
    interest = {"intruders": 0, "layers": np.array(layer, float)}
    game = nf.Patrol(
        np.shape(layer), robots=robots, footprint={"radius": radius}, interest=interest
    )
    joint = itertools.product(states_of(game, 0), repeat=robots)
    return game, {actions: outcome(game, actions) for actions in joint}


@pytest.mark.parametrize("learner", ["disl", "pipip", "t-disl", "t-pipip"])
def test_with_a_falling_rate_the_team_settles(learner):
    game = nf.Patrol([8, 8], robots=3, interest={"jump_every": 10**6})
    history = nf.run(game, learner, rounds=40_000, runs=5, record=True).history
    changes = history[:, 4:] != history[:, :-4]
    assert changes[:, -2000:].mean() < changes[:, :400].mean() / 5


def test_disl_ends_at_an_equilibrium():
    game, outcomes = small_game(np.random.default_rng(2).random((4, 5)) ** 3, 2, 1)

    def is_equilibrium(actions):
        for robot, cell in enumerate(listed(game.decode(np.array(actions)))):
            for other in map(game.encode, neighbours(game.free, cell)):
                changed = (*actions[:robot], other, *actions[robot + 1 :])
                if outcomes[changed][robot] > outcomes[actions][robot] + 1e-12:
                    return False
        return True

    assert np.mean(list(map(is_equilibrium, outcomes))) < 0.1
    ends = nf.run(game, "disl", rounds=50_000, runs=100).actions @ [5, 1]
    assert np.mean(list(map(is_equilibrium, listed(ends)))) > 0.95


def test_phpip_at_a_low_rate_is_mostly_at_a_maximum_of_the_potential():
    game, outcomes = small_game([[0.3, 0.1, 0.1, 0.1, 1], [0.3, 0.1, 0.1, 0.1, 0.9]], 2, 0.5)
    most = max(values[-1] for values in outcomes.values())
    at_most = {actions for actions, values in outcomes.items() if values[-1] == most}

    def share(learner):
        ends = nf.run(game, learner, rounds=100_000, runs=100).actions @ [5, 1]
        return np.mean([end in at_most for end in listed(ends)])

    assert share(nf.PHPIP(exploration=0.002)) > 0.7 > share(nf.DHSL(exploration=0.002))


@pytest.mark.parametrize(("jump_every", "best"), [(20, 4), (2000, 1)])
def test_auto_is_within_five_percent_of_the_best_fixed_period(jump_every, best):
    game, periods = paper_game(paper_maps()["channel"], 20, jump_every=jump_every), [1, 2, 4, 8, 16]
    auto, *fixed = (
        error(game, nf.TDHSL(period=period), rounds=20_000, runs=6, seed=77)
        for period in ("auto", *periods)
    )
    assert periods[np.argmin(fixed)] == best
    assert auto <= 1.05 * min(fixed)


def test_each_robot_keeps_its_own_period(write):
    table = write("robots.csv", "name,period\na,3\nb,\nc,1\n")
    learner = nf.TDHSL(period=7, exploration=0)
    history = nf.run(nf.Patrol([30, 30], robots=table), learner, rounds=50, record=True).history[0]
    repeats = [next(n for n in range(1, 9) if (own[n:] == own[:-n]).all()) for own in history.T]
    assert repeats == [3, 7, 1]


@pytest.mark.parametrize(
    ("psi", "cost"),
    [
        ("crowding", lambda apart: 1 / max(*abs(apart), 0.5)),
        ("none", lambda apart: 0),
        ([5, 3, 1], lambda apart: [5, 3, 1, 1][max(abs(apart))]),
        (lambda offsets: offsets[:, 0] ** 2, lambda apart: apart[0] ** 2),
    ],
)
def test_psi_can_be_replaced(psi, cost):
    game, learner = nf.Patrol([15, 15], robots=1), nf.TDHSL(period=6, psi=psi)
    robot = nf.Robot(game, learner, 0)
    tour = [robot.action]
    for _ in range(5):
        robot.step(payoff=0)
        tour.append(robot.action)
    expected = sum(cost(np.subtract(b, a)) for a, b in itertools.combinations(tour, 2)) * 2 / 6
    assert robot.memory.lap[0]["psi"] == pytest.approx(expected)
    if callable(psi):
        assert len({row for row, _ in tour}) == 1


def test_a_lone_robot_climbs_to_a_distant_peak():
    game = nf.Patrol([60, 60], robots=[[0, 0]], interest={"sigma": 3, "track": [[0, 50, 40]]})
    ends = nf.run(game, nf.DHSL(), rounds=5000, runs=10).actions[:, 0]
    assert abs(ends - [50, 40]).max() <= 2


def test_each_baseline_is_best_at_its_own_job():
    game = nf.Patrol(ROOMS, robots=4, interest={"sigma": 3})
    lloyd, idleness, random = (
        nf.run(game, name, runs=6).metrics for name in ("lloyd", "idleness", "random")
    )
    assert lloyd["error_index"].mean() < random["error_index"].mean() - 0.2
    assert idleness["idleness"].mean() < random["idleness"].mean() / 5
    deaf = error(game, "lloyd", runs=6, link=nf.Link(loss=1))
    assert deaf != lloyd["error_index"].mean()
    assert deaf < random["error_index"].mean() - 0.2


def test_lloyd_ignores_a_note_that_no_teammate_could_have_sent():
    world = nf.World(MIXED)
    careful, fooled = (nf.Robot(MIXED, nf.Lloyd(), 0) for _ in range(2))
    keys = {"payoff": world.payoff(0), "sensed": world.sensed(0, nf.Lloyd())}
    junk = [nf.Message(1, 1, 0, b"\xff" * 8), nf.Message(2, 1, 0, b"\0\0\0\0" + b"\xff" * 4)]
    assert fooled.step(junk, **keys) == careful.step(**keys)
    np.testing.assert_array_equal(fooled.heard.rounds, careful.heard.rounds)


def test_lloyd_follows_readings_that_are_given_by_hand():
    game = nf.Patrol([9, 9], robots=[[4, 4]])
    readings = game.readings([[4, 3], [4, 4], [4, 5]], [0, 0, 1])
    robot = nf.Robot(game, nf.Lloyd(), 0)
    robot.step(payoff=1, sensed=readings)
    assert robot.action[1] == 5
    for cells, interest in (([[4, 9]], [1]), ([[4, 4]], [np.nan]), ([[4, 4]] * 14, 1)):
        with pytest.raises(nf.InputError, match="expected"):
            game.readings(cells, interest)


def test_the_papers_maps_have_its_size_and_convexities():
    drawn = paper_maps().values()
    assert [nf.Map(free).describe()["largest_component"] for free in drawn] == [400] * 3
    assert [round(convexity(free), 2) for free in drawn] == [1, 0.75, 0.43]
    assert convexity(np.array([[1, 0], [1, 1]], bool)) == pytest.approx(7 / 8)
