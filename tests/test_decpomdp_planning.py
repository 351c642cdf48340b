import itertools

import numpy as np
import pytest

import nashfleet as nf
from benchmarks.plans import OPTIMA
from benchmarks.plans_exhaustive import optimum, random_problem
from nashfleet.formats.policies import Nodes
from nashfleet.games.decpomdp.lookahead import Lookahead
from nashfleet.games.decpomdp.merging import merge
from nashfleet.games.decpomdp.occupancy import expected_return
from nashfleet.games.decpomdp.responses import best_response


def small(seed=0, horizon=3, **settings):
    return nf.DecPOMDP(**random_problem(seed, 3, (2, 3), (3, 2)), horizon=horizon, **settings)


def tree(actions, observations, horizon):
    """The policy that takes one of `actions` after each history, breadth first."""
    rest, widths = iter(actions), [observations**step for step in range(horizon)]
    return [
        Nodes(
            np.fromiter(rest, np.int64, width), np.arange(width * observations).reshape(width, -1)
        )
        for width in widths
    ]


@pytest.mark.parametrize(
    ("actions", "observations", "horizon"),
    [((3, 3), (2, 2), 3), ((2, 3), (3, 2), 2), ((2, 2, 2), (2, 2, 2), 3), ((3,), (2,), 4)],
)
@pytest.mark.parametrize("seed", range(3))
def test_plans_are_as_good_as_the_best_of_all_policies(actions, observations, horizon, seed):
    problem, discount = random_problem(seed, 3, actions, observations), 1 - seed / 10
    result = nf.run(nf.DecPOMDP(**problem, horizon=horizon, discount=discount), seed=seed)
    assert result.metrics["value"] == pytest.approx([optimum(problem, horizon, discount)])


def test_restarts_leave_a_local_optimum():
    problem = random_problem(28, 3, (3, 3), (2, 2))
    once, again = (nf.run(nf.DecPOMDP(**problem, horizon=3, restarts=n)) for n in (0, None))
    assert once.policy.value < 0.99 * again.policy.value
    assert again.policy.value == pytest.approx(optimum(problem, 3))


@pytest.mark.parametrize(("name", "discount"), OPTIMA)
def test_public_optima(public, name, discount):
    horizon, best = max(pair for pair in OPTIMA[name, discount].items() if pair[0] <= 5)
    game = nf.DecPOMDP(public / "dpomdp" / f"{name}.dpomdp", horizon=horizon, discount=discount)
    policy = nf.run(game).policy
    assert policy.value == pytest.approx(best, abs=1e-5)
    returns = game.simulate(policy, 20_000)
    assert abs(returns.mean() - policy.value) < 4 * returns.std() / 20_000**0.5


def naive_q(model, chances, later, kind):
    """Straight from the definitions."""
    if later == 0:
        return model.rewards @ chances
    if kind == "mdp":
        worth = [naive_q(model, state, later - 1, kind).max() for state in np.eye(len(chances))]
        return model.rewards @ chances + model.discount * chances @ model.moves @ worth
    future = []
    for moves, sights in zip(model.moves, model.sights, strict=True):
        then = np.array([naive_q(model, chances @ moves * o, later - 1, kind) for o in sights.T])
        table = then.reshape(3, 2, 2, 3)
        rules = itertools.product(np.ndindex(2, 2, 2), np.ndindex(3, 3))
        earned = (sum(table[i, j, a[i], b[j]] for i, j in np.ndindex(3, 2)) for a, b in rules)
        future.append(max(earned) if kind == "bg" else then.max(axis=1).sum())
    return model.rewards @ chances + model.discount * np.array(future)


def test_lookaheads_follow_their_definitions_and_tighten_in_turn():
    model, bounds = small(discount=0.9).model, []
    rows = np.array([model.start, [0, 0, 0], 0.5 * model.start, [0.1, 0, 0.3]])
    for kind in ("bg", "pomdp", "mdp"):
        values = Lookahead(model, 3, kind, 10**7).values(rows, 2)
        assert values == pytest.approx(np.array([naive_q(model, row, 2, kind) for row in rows]))
        bounds.append(values[0].max())
    shallow = Lookahead(model, 3, "bg", 60_000).values(rows[:1], 2).max()
    assert bounds[0] < bounds[1] < bounds[2]
    assert bounds[0] < shallow < bounds[2]


@pytest.mark.parametrize("robot", range(3))
def test_a_response_is_the_best_of_all_a_robots_policies(robot):
    counts = [(3, 3)] * 3
    counts[robot] = (2, 2)
    problem = random_problem(robot, 3, *zip(*counts, strict=True))
    model, random = nf.DecPOMDP(**problem, horizon=3, discount=0.8).model, np.random.default_rng(1)
    graphs = [tree(random.integers(a, size=13), o, 3) for a, o in counts]

    def value(own):
        return expected_return(model, [*graphs[:robot], own, *graphs[robot + 1 :]])

    reply = best_response(model, graphs, robot, width=8, budget=10**6)
    assert reply.value == pytest.approx(max(value(tree(a, 2, 3)) for a in np.ndindex((2,) * 7)))
    assert reply.value == pytest.approx(value(reply.graph))
    starved = best_response(model, graphs, robot, width=8, budget=1)
    assert value(graphs[robot]) < starved.value <= reply.value + 1e-9


def test_histories_merge_only_if_they_tell_the_same_of_the_state_and_of_teammates():
    told = np.array([[0.1, 0.2], [0.3, 0.1]])  # [teammate's branch, state]
    branches = np.array([told, told[::-1], 0 * told, 2 * told])
    occupancy, (own, mates) = merge(branches, (4, 2), width=8)
    first, flipped, impossible, doubled = own[0]
    assert first == doubled == impossible != flipped
    assert occupancy[first][mates[0]] == pytest.approx(3 * told)


def test_past_the_width_the_most_alike_are_merged():
    branches = np.array([[0.9, 0.1], [0.1, 0.9], [0.8, 0.2], [0.2, 0.8]]) / 4
    occupancy, (edges,) = merge(branches, (4,), width=2)
    assert occupancy[edges[0]] == pytest.approx(np.array([[0.425, 0.075], [0.075, 0.425]] * 2))


def test_a_long_horizon_keeps_to_the_width_and_to_the_pace_of_a_short_one():
    short = nf.run(small(1, 3, restarts=5)).policy.value
    game = small(1, 60, width=3, restarts=1)
    policy = nf.run(game).policy
    assert max(len(nodes.actions) for graph in policy.graphs for nodes in graph) <= 3
    returns = game.simulate(policy, 4000)
    assert abs(returns.mean() - policy.value) < 4 * returns.std() / 4000**0.5
    assert policy.value / 60 > 0.8 * short / 3 > 0


def test_a_long_horizon_does_as_well_as_a_short_optimum_repeated(public):
    """Opening a door starts the problem afresh, so ten plans of three steps can follow in turn."""
    game = nf.DecPOMDP(public / "dpomdp" / "dectiger.dpomdp", horizon=30, restarts=0)
    assert nf.run(game).policy.value > 10 * OPTIMA["dectiger", 1][3] - 1e-4


def test_runs_depend_on_the_seed_and_not_on_threads():
    game = small(2, 6, restarts=1, starts=1)
    one, two, other = (
        nf.run(game, runs=4, seed=seed, threads=threads, rounds=3).to_json() | {"seconds": 0}
        for seed, threads in ((1, 1), (1, 2), (2, 2))
    )
    assert one == two
    assert one["metrics"] != other["metrics"]
    assert one["policy"]["value"] == max(one["metrics"]["value"]["values"])


def test_the_scenarios_learner_and_link_play_the_stage_games():
    """Every match is an equilibrium, so the policy is the one that the learner ended on."""
    rewards = np.zeros((4, 4, 1))
    rewards[..., 0] = np.diag([1, 2, 3, 4])
    sure = {"transitions": np.ones((4, 4, 1, 1)), "observations": np.ones((4, 4, 1, 1, 1))}
    game = nf.DecPOMDP(**sure, rewards=rewards, horizon=1, restarts=0, starts=1)
    deaf, hearing = (nf.run(game, link=nf.Link(loss=loss), runs=20, rounds=9) for loss in (1, 0))
    assert deaf.actions.tolist() != hearing.actions.tolist()
    assert nf.run(game.model_copy(update={"starts": 32})).actions.tolist() == [[3, 3]]


@pytest.mark.parametrize("scale", [0, 1e-12, 1e12])
def test_the_scale_of_rewards_does_not_matter(scale):
    problem = random_problem(5, 3, (2, 2), (2, 2))
    scaled = problem | {"rewards": scale * problem["rewards"]}
    value = nf.run(nf.DecPOMDP(**scaled, horizon=3, restarts=20)).policy.value
    assert value == pytest.approx(scale * optimum(problem, 3), rel=1e-9, abs=0)
