"""The published games: that each is written down rightly, and that play finds its answer."""

import numpy as np
import pytest
from table_answers import all_equilibria, example

import nashfleet as nf

SECURITY_TABLES = [
    [[[-1, 0.5], [-0.125, -0.125]], [[-0.375, 0.125], [-1, 0.5]]],
    [[[-1.2, 0.4], [-0.025, -0.025]], [[-0.275, 0.125], [-1.2, 0.4]]],
]
FIRST, SECOND = [1, 0], [0, 1]


def table_of(name, case=0):
    return example(name).form.stages[0].payoffs[case]


def two_tasks(chance, **settings):
    a, b = (case.model_dump() for case in example("two-tasks").cases)
    return example(
        "two-tasks", cases=[a | {"prior": chance}, b | {"prior": 1 - chance}], **settings
    )


@pytest.mark.parametrize(
    ("name", "case", "answers"),
    [
        ("two-tasks", 0, [(0, 0)]),
        ("two-tasks", 1, [(1, 1)]),
        ("remaining-task", 0, [(0, 0), (0, 1 / 4), (1, 1)]),  # and all between the first two
        ("remaining-task", 1, [(0, 0), (2 / 3, 1 / 3), (1, 1)]),
        ("uavs", 0, [(0, 1), (1 / 5, 1 / 5), (1, 0)]),
        ("security", 0, [(3 / 8, 7 / 12)]),
        ("security", 1, [(11 / 28, 47 / 84)]),
    ],
)
def test_each_table_has_its_equilibria_and_play_ends_at_one(name, case, answers):
    """An answer is each player's chance of its first action."""
    payoffs = table_of(name, case)
    np.testing.assert_allclose(np.array(all_equilibria(payoffs))[..., 0], answers, atol=1e-12)
    result = nf.run(nf.Table(payoffs), rounds=100_000, runs=6, seed=case)
    firsts = np.transpose([own[:, 0] for own in result.by_run["frequencies"]])
    assert abs(firsts[:, None] - np.array(answers)).max(axis=2).min(axis=1).max() < 0.01


def test_a_weak_equilibrium_counts():
    world = nf.World(nf.Table(table_of("remaining-task")))
    world.step([nf.Message(0, 1, 1), nf.Message(1, 1, 1)])
    assert world.metrics()["equilibrium"] == 1


@pytest.mark.parametrize(("chance", "row"), [(0.1, 0), (0.45, 0), (0.55, 1), (0.9, 1)])
def test_drawn_two_tasks(chance, row):
    game = two_tasks(chance)
    plan = game.as_table().form.stages[0]
    ((own, others),) = all_equilibria(plan.payoffs[0])
    assert own.index(1) == row
    assert plan.actions[1][others.index(1)] == "easy if A, difficult if B"
    result = nf.run(game, rounds=300, runs=20)
    assert result.findings["strategies"] == [[[row], [1, 0]]] * 20
    assert result.metrics["equilibrium"].all()
    strategic = nf.run(two_tasks(chance, strategic_form=True), runs=20)
    assert strategic.actions.tolist() == [[row, others.index(1)]] * 20


@pytest.mark.parametrize("learner", ["fp", "mmaf"])
def test_fixed_types_are_inferred_and_the_real_game_is_solved(learner):
    result = nf.run(two_tasks(0.1, types_are="fixed"), learner, rounds=50, runs=100)
    types = np.array(result.findings["drawn_types"])[:, 1]
    assert 0 < (types == 0).sum() < 25
    np.testing.assert_array_equal(result.actions, np.outer(types == 0, [1, 1]))
    beliefs = result.beliefs("row", int(types.argmin()))
    assert beliefs["types"] == ["column (A)", "column (B)"]
    np.testing.assert_allclose(beliefs["type_weights"][[0, -1]], [[0.1, 0.9], [1, 0]], atol=1e-6)


def test_types_are_inferred_through_a_link_that_is_nearly_always_wrong():
    game = two_tasks(0.5, types_are="fixed")
    result = nf.run(game, "mmaf", link=nf.Link(error=0.9), rounds=50, runs=200)
    assert result.metrics["equilibrium"].mean() > 0.97


def test_drawn_security():
    game = example("security")
    np.testing.assert_allclose(game.form.stages[0].payoffs, SECURITY_TABLES)
    ((plans, routes),) = all_equilibria(game.as_table().form.stages[0].payoffs[0])
    np.testing.assert_allclose([*plans, routes[0]], [0, 73 / 180, 0, 107 / 180, 7 / 12])
    intruder, patrol = nf.run(game, rounds=100_000, runs=10).by_run["frequencies"]
    firsts = np.hstack([intruder, patrol])[..., 0]
    assert abs(firsts - [73 / 180, 0, 7 / 12]).max() < 0.01


def test_a_larger_security_game_follows_its_rules():
    game = nf.Security(areas=list("abcd"), values=[4, 3, 2, 1], catch=[0.9, 0.5, 0.1], reward=2)
    (stage,) = game.form.stages
    assert len(stage.actions[1]) == 24
    cells = stage.payoffs[0, :, stage.actions[1].index("c-a-d")]
    np.testing.assert_allclose(cells, [[1.5, -1], [3, -3], [-0.7, 1.6], [0.8, -0.7]])


@pytest.mark.parametrize("error", [0, 0.1, 0.2, 0.3, 0.7, 0.8, 0.9, 1])
def test_uavs_find_an_equilibrium_through_wrong_messages(error):
    result = nf.run(example("uavs"), "mmaf", link=nf.Link(error=error), rounds=100, runs=500)
    assert result.metrics["equilibrium"].mean() >= 0.95


def test_what_a_sequence_learns_of_types_carries_over():
    """The second game hides the type, and only the right guess at it pays."""
    first = example("task-sequence").stages[0].model_dump() | {"next": None}
    guesses = [
        {"types": {"column": name}, "payoffs": [[[pay, 0]] for pay in pays]}
        for name, pays in (("B", SECOND), ("A", FIRST))
    ]
    game = nf.Sequence(players=["row", "column"], stages=[first, {"name": "x", "cases": guesses}])
    result = nf.run(game, rounds=40, runs=50, record=True)
    types = [drawn[1] for drawn in result.findings["drawn_types"]]
    assert result.findings["outcomes"] == [[[1 - t, 1 - t], [t, 0]] for t in types]
    assert result.recording["actions"][:, 20, 0].tolist() == types
    assert result.recording["stages"][0].tolist() == [0] * 20 + [1] * 20


def test_an_outcome_names_the_next_game():
    result = nf.run(example("task-sequence", stage_rounds=1), "fp", runs=200)
    outcomes = result.findings["outcomes"]
    assert {second is None for _, second in outcomes} == {True, False}
    assert all((second is None) == (first[0] != first[1]) for first, second in outcomes)
