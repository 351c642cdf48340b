"""Games of tables in general: exact verdicts, odd pay-offs, settling, and every learner."""

import numpy as np
import pygambit
import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_answers import bayesian_gains, example, largest_regret, pure_equilibria, to_gambit

import nashfleet as nf

SEEDS = st.integers(0, 10**6)
COUNTS = st.lists(st.integers(1, 4), min_size=1, max_size=4)
PENNIES = np.array([[1, -1], [-1, 1]])


def check_verdicts(game, rival, rounds):
    result, pure = nf.run(game, rounds=rounds, runs=4, record=True), pure_equilibria(rival)
    for run, history in enumerate(result.recording["actions"]):
        shares = [own[run] for own in result.by_run["frequencies"]]
        for own, played in zip(shares, history.T, strict=True):
            np.testing.assert_allclose(own, np.bincount(played, minlength=len(own)) / rounds)
        assert result.metrics["exploitability"][run] == pytest.approx(
            largest_regret(rival, shares), abs=1e-9
        )
        assert result.metrics["equilibrium"][run] == (tuple(history[-1]) in pure)


@given(COUNTS, SEEDS, st.sampled_from([1, 3, 40]))
def test_verdicts_agree_with_gambit(counts, seed, rounds):
    payoffs = np.random.default_rng(seed).integers(-3, 4, (*counts, len(counts)))
    check_verdicts(nf.Table(payoffs), to_gambit(payoffs), rounds)


def test_public_games_agree_with_gambit(public):
    files = sorted(public.glob("nfg/*.nfg"))
    assert len(files) == 9
    for file in files:
        game, rival = nf.Table(file), pygambit.read_nfg(str(file))
        theirs = np.stack(rival.to_arrays(), axis=-1).astype(float)
        np.testing.assert_array_equal(game.form.stages[0].payoffs[0], theirs)
        check_verdicts(game, rival, 200)


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(1, 3)), min_size=1, max_size=3), SEEDS)
def test_bayesian_verdicts_agree_with_enumeration(sizes, seed):
    random, (types, counts) = np.random.default_rng(seed), zip(*sizes, strict=True)
    prior = random.integers(0, 3, types) + np.eye(1, np.prod(types)).reshape(types)
    prior, payoffs = prior / prior.sum(), random.normal(size=(*types, *counts, len(sizes)))
    result = nf.run(nf.Bayesian(prior=prior, payoffs=payoffs), rounds=300, seed=seed)
    shares = [own[0] for own in result.by_run["frequencies"]]
    gains = bayesian_gains(prior, payoffs, shares)
    assert result.metrics["exploitability"][0] == pytest.approx(max(gains), abs=1e-12)
    last = [np.eye(n)[own] for n, own in zip(counts, result.findings["strategies"][0], strict=True)]
    assert result.metrics["equilibrium"][0] == (max(bayesian_gains(prior, payoffs, last)) < 1e-12)


@pytest.mark.parametrize("learner", [nf.FP(), nf.GWFP(), nf.AsyncBR(), nf.EKF()])
@pytest.mark.parametrize("counts", [(5, 7), (3, 2, 4)])
def test_kept_pay_offs_equal_those_worked_out_afresh(learner, counts):
    payoffs = np.random.default_rng(2).uniform(-0.9, 0.9, (*counts, len(counts)))
    game = nf.Table(payoffs)
    world = nf.World(game, link=nf.Link(loss=0.3))
    robots = [nf.Robot(game, learner, n) for n in range(len(counts))]
    for _ in range(300):
        world.step([robot.step_in(world) for robot in robots])
    for n, robot in enumerate(robots):
        table = np.moveaxis(payoffs[..., n], n, -1)
        for chances in robot.beliefs()["chances"]:
            table = np.tensordot(chances[: len(table)], table, 1)
        np.testing.assert_allclose(robot.memory.expected[: len(table)], table, atol=1e-12)


def test_types_are_drawn_by_their_prior():
    prior = np.array([[0.5, 0.0], [0.1, 0.4]])
    game = nf.Bayesian(prior=prior, payoffs=np.zeros((2, 2, 1, 1)), pays="shared")
    types = nf.run(game, rounds=20_000, record=True).recording["types"][0]
    np.testing.assert_allclose(np.bincount(types @ (2, 1)) / 20_000, prior.ravel(), atol=0.015)


def test_a_role_above_255_is_heard():
    wanted = np.random.default_rng(0).integers(0, 2, 300)
    payoffs = np.eye(2)[wanted][:, None, :, None]
    game = nf.Bayesian(prior=np.full((300, 1), 1 / 300), payoffs=payoffs, pays="shared")
    chances = nf.run(game, rounds=6000).beliefs(1)["chances"][-1]
    np.testing.assert_array_equal(chances.argmax(axis=1), wanted)


def test_a_state_is_known_to_all_and_a_hidden_one_is_averaged():
    tables = {"wet": [[3, 0], [0, 0]], "dry": [[0, 0], [0, 1]]}
    cases = [{"state": state, "payoffs": table} for state, table in tables.items()]
    known = nf.run(nf.Bayesian(cases=cases, pays="shared")).findings
    assert (known["types"], known["strategies"]) == ([["wet", "dry"]] * 2, [[[0, 1], [0, 1]]])
    hidden = nf.Bayesian(cases=[{"payoffs": table} for table in tables.values()], pays="shared")
    assert hidden.form.stages[0].payoffs[..., 0].tolist() == [[[1.5, 0], [0, 0.5]]]


@pytest.mark.parametrize("seed", range(3))
def test_the_default_solves_zero_sum_and_two_by_two_games(seed):
    random = np.random.default_rng(seed)
    sizes = (2, 2), (3, 3), (10, 4), (30, 30), (100, 100)
    games = [nf.Table(random.random(size), pays="zero-sum") for size in sizes]
    games += [nf.Table(random.integers(0, most, (2, 2, 2))) for most in [3, 100] * 10]
    for game in games:
        span = np.ptp(game.form.stages[0].payoffs[0], axis=(0, 1)).max()
        assert nf.run(game, rounds=100_000, seed=seed).metrics["exploitability"][0] <= 0.01 * span


@pytest.mark.parametrize(("scale", "shift"), [(2.0**-1000, 0), (2.0**990, 0), (1, 2.0**50)])
def test_the_scale_of_pay_offs_changes_nothing(scale, shift):
    payoffs = np.random.default_rng(4).integers(0, 9, (4, 5, 2))
    payoffs[0, 0] = 0
    plain, odd = (
        nf.run(nf.Table(p), runs=3, record=True) for p in (payoffs, payoffs * scale + shift)
    )
    np.testing.assert_array_equal(plain.history, odd.history)
    gains = [result.to_json()["metrics"]["exploitability"] for result in (plain, odd)]
    assert [gains[0][key] * scale for key in ("mean", "stderr")] == [
        gains[1]["mean"],
        gains[1]["stderr"],
    ]


def test_constant_pay_offs_tie_everywhere():
    result = nf.run(nf.Table(np.full((3, 1, 2), 7.5)), rounds=9000)
    assert [result.metrics[name][0] for name in ("equilibrium", "exploitability")] == [1, 0]
    np.testing.assert_allclose(result.findings["frequencies"][0], 1 / 3, atol=0.03)
    assert result.findings["payoffs"] == [7.5, 7.5]


@pytest.mark.parametrize("game", [example("uavs"), nf.Assignment(robots=6, tasks=4)])
def test_play_settles_when_it_last_changes_and_can_stop_there(game):
    game = type(game)(
        **game.settings() | {"tolerance": 0} if game.kind == "table" else game.settings()
    )
    result = nf.run(game, "fp", rounds=60, runs=40, record=True)
    changed = (np.diff(result.history, axis=1) != 0).any(axis=2)
    since = 60 - changed[:, ::-1].argmax(axis=1)
    settled = (result.metrics["equilibrium"] == 1) & (since <= 56)
    assert settled.sum() > 20
    np.testing.assert_array_equal(result.metrics["settled"], settled)
    np.testing.assert_array_equal(result.metrics["settled_round"], np.where(settled, since, np.nan))
    stopping = type(game)(**game.settings() | {"stop_when_settled": True})
    world = nf.World(stopping, run=int(settled.argmax()))
    robots = [
        nf.Robot(stopping, nf.FP(), n, run=int(settled.argmax()))
        for n in range(len(game.robot_names))
    ]
    while not world.over:
        world.step([robot.step_in(world) for robot in robots])
    assert world.metrics()["settled_round"] == world.round - 4 <= since[settled.argmax()]


def test_frequencies_settle_and_a_cycle_does_not():
    pennies = nf.Table(PENNIES, pays="zero-sum", stop_when_settled=True)
    mixed = nf.run(pennies, rounds=10**9).metrics
    assert (mixed["settled"][0], mixed["equilibrium"][0]) == (1, 0)
    assert mixed["exploitability"][0] <= 0.02
    shapley = nf.Table(np.eye(3), np.roll(np.eye(3), 1, axis=1))
    cycling = nf.run(shapley, nf.FP(inertia=0), rounds=100_000).metrics
    assert cycling["settled"][0] == 0
    assert np.isnan(cycling["settled_round"][0])


def test_async_br_moves_one_robot_at_a_time_and_climbs_a_shared_pay_off():
    shared = np.random.default_rng(0).random((4, 4, 4))
    result = nf.run(nf.Table(shared, pays="shared"), "async-br", rounds=40, runs=30, record=True)
    actions = result.recording["actions"]
    assert (np.diff(actions, axis=1) != 0).sum(axis=2).max() == 1
    assert (np.diff(shared[tuple(actions.T)], axis=0) >= 0).all()
    assert result.metrics["equilibrium"].all()


GAMES = [nf.Assignment(robots=4, tasks=3), example("security"), example("task-sequence")]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.kind)
@pytest.mark.parametrize("learner", [nf.Filtered(), nf.Particle(particles=20, models=5)], ids=type)
def test_learners_conform(game, learner):
    assert nf.check_learner(learner, game, rounds=20) is None


def test_beliefs_over_time():
    result = nf.run(example("uavs"), nf.MMAF(models=3, error=[0, 0.4]), rounds=30, runs=2)
    beliefs = result.beliefs("second", run=1)
    assert (beliefs["about"], beliefs["rounds"].tolist()) == (["first"], list(range(1, 31)))
    assert beliefs["chances"][0].tolist() == [[0.5, 0.5]]
    assert beliefs["chances"][-1, 0].argmax() == result.actions[1, 0]
    np.testing.assert_allclose(beliefs["model_weights"][0], 1 / 6)
    errors = np.array(beliefs["models"])[0, :, 2]
    assert beliefs["model_weights"][-1, 0, errors == 0].sum() > 0.99


def test_a_new_link_brings_a_new_default_error():
    first = nf.run(example("uavs"), "mmaf", link=nf.Link(error=0.2), rounds=1).scenario
    second = nf.run(first, link=nf.Link(error=0.9)).scenario
    assert (first.learner.error, second.learner.error) == (0.2, 0.9)
