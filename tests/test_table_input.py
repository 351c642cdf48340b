"""Games of tables as they are written down, rightly and wrongly."""

import re

import numpy as np
import pytest
from table_answers import example

import nashfleet as nf

HEAD = 'NFG 1 R "a \\"title\\"" { "Ann" "" }\n'
CELLS = [[[1, 2], [-0.5, 0], [5, 6]], [[3, 4], [0, 0], [1, 2]]]


@pytest.mark.parametrize(
    "body",
    [
        "{ 2 3 } 1 2 3 4 -1/2 0 0 0 5 6 1 2",
        '{2 3} "a comment\non { two } lines" 1 2 3.0 4 -.5 0 0 0 5e0 6 2/2 2\n\n',
        '{{"u" "d"}{"l" "m" "r"}} "" {{"a" 1, 2}{"" 3 4}{"c" -1/2,0}{"}" 5 6}} 1 2 3 0 4 1',
    ],
)
def test_every_form_of_nfg(write, body):
    game = nf.Table(write("g.nfg", HEAD + body))
    assert game.form.stages[0].payoffs[0].tolist() == CELLS
    assert game.robot_names == ("Ann", "player 2")
    assert nf.inspect("g.nfg")["actions"] == [2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: expected a Gambit game"),
        ('EFG 2 R ""', "found 'EFG'"),
        (HEAD + "{ 2 }", "line 2: expected a number of strategies, found '}'"),
        (HEAD + "{ 2 0 }", "expected a number of strategies"),
        (HEAD + "{ 1 2 }\n1 2\n3 x", "line 4: expected a pay-off (4 of 4), found 'x'"),
        (HEAD + "{ 1 2 }\n1 2\n3 1/0", "line 4: expected a pay-off"),
        (HEAD + "{ 1 2 }\n1 2\n3 nan", "line 4: expected a pay-off"),
        (HEAD + "{ 1 2 }\n1 2\n3\n\n", "line 4: expected a pay-off (4 of 4), found the end"),
        (HEAD + "{ 1 1 }\n1 2\n3", "line 4: expected the end of the file after 2 numbers"),
        (HEAD + '{ 1 1 }\n{ { "" 1 } }\n1', "line 3: expected a pay-off for each of 2 players"),
        (HEAD + '{ 1 1 }\n{ { "" 1 2 } }\n2', "line 4: expected an outcome's number, from 0 to 1"),
        (HEAD + '{ 1 1 } "open\n1 2', "line 2: expected a pay-off (1 of 2), found '\"'"),
        (HEAD + "{ 1000000 1000000 } 1", "would need 64,000.0 GB"),
        (HEAD + "{ 1e300 1e300 } 1", "would need 6.4e+592 GB"),
    ],
)
def test_bad_nfg(write, text, message):
    with pytest.raises(nf.InputError, match=f"g.nfg.*{re.escape(message)}"):
        nf.Table(write("g.nfg", text))


def test_names_that_a_file_repeats_are_told_apart(write):
    text = 'NFG 1 R "" { "a\u00a0b" "a b" } { { "x" "x" "x_1" } { "\\"y\\"" } } 1 2 3 4 5 6'
    facts = nf.inspect(write("g.nfg", text))
    assert facts["robots"] == ["a b_1", "a b_2"]
    assert facts["action_names"] == [["x_1_1", "x_2", "x_1_3"], ['"y"']]


def test_every_way_to_give_a_table():
    first = np.array([[1, -0.5], [0, 2]])
    games = (
        nf.Table(first, -first),
        nf.Table(np.stack([first, -first], axis=-1)),
        nf.Table([[1, "-1/2"], [0, 2]], pays="zero-sum"),
    )
    for game in games:
        assert game.form.stages[0].payoffs[0].tolist() == [
            [[1, -1], [-0.5, 0.5]],
            [[0, 0], [2, -2]],
        ]


@pytest.mark.parametrize("name", ["uavs", "two-tasks", "security", "task-sequence"])
def test_the_settings_in_a_result_repeat_it(write, name):
    first = nf.run(example(name), rounds=30).to_json()
    again = nf.run(nf.load(write("empty.toml", ""), first["scenario"])).to_json()
    assert again | {"seconds": 0} == first | {"seconds": 0}


ONE = [[[1, 1]]]


def typed(*priors, **more):
    return [
        {"types": {"p1": str(n)}, "prior": p, "payoffs": ONE} | more for n, p in enumerate(priors)
    ]


def stages(first=(), second=()):
    return [
        {"name": "a", "cases": typed(0.5, 0.5), **dict(first)},
        {"name": "b", "payoffs": ONE, **dict(second)},
    ]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda: nf.Table([[[1, 2], [3, 4]], [[5, 6], [7]]]),
            "[1][1]: expected 2 numbers as in [1][0], found 1",
        ),
        (lambda: nf.Table([[[1, "two"]]]), "payoffs: [0][0][1]: expected a number"),
        (lambda: nf.Table([[[1, np.inf]]]), "payoffs: [0][0][1]: expected a number within"),
        (lambda: nf.Table([[1, 2], [3, 4]]), 'set pays = "shared" or "zero-sum"'),
        (lambda: nf.Table(ONE, players=["a", "b", "c"]), "each of 3 players"),
        (lambda: nf.Table(ONE, players=["a", "a"]), "players: 'a' is given twice"),
        (lambda: nf.Table(ONE, actions=["x", "y"]), "actions: 'p0' has 2 named here and 1 in"),
        (lambda: nf.Table(np.eye(2), np.eye(3)), "2 arrays of one shape"),
        (lambda: nf.Table(), "either `payoffs`"),
        (
            lambda: nf.Bayesian(cases=typed(0.5, 0.4)),
            "cases: expected prior chances that sum to 1, found 0.5 + 0.4",
        ),
        (lambda: nf.Bayesian(cases=typed(0.5, None)), "cases.1.prior: required"),
        (lambda: nf.Bayesian(cases=typed(1.5)), "cases.0.prior: expected a number less than"),
        (lambda: nf.Bayesian(cases=typed(1, types={"p11": "x"})), "did you mean 'p1'?"),
        (lambda: nf.Bayesian(cases=typed(1, prio=1)), "cases.0.prio: unknown key"),
        (
            lambda: nf.Bayesian(cases=[*typed(None), {"payoffs": ONE}]),
            "cases.1.types: expected a type for 'p1'",
        ),
        (
            lambda: nf.Bayesian(cases=typed(*[None] * 60, payoffs=[[[0, 0]] * 2])).as_table(),
            "would need",
        ),
        (lambda: nf.Security(values=[1, 2], catch=[1, 1, 1]), "route_length: expected at most 2"),
        (
            lambda: nf.Security(values=[1, 2], catch=[1], route_length=2),
            "catch: expected a chance for each",
        ),
        (lambda: nf.Security(values=[1] * 40, catch=[1] * 12), "would need"),
        (
            lambda: nf.Security(values=[1], catch=[1], intruders=[{"values": [1, 2]}]),
            "intruders.0.values",
        ),
        (
            lambda: nf.Sequence(stages=stages(second={"next": "a"})),
            "stages.1.next: 'a' is not a later stage",
        ),
        (lambda: nf.Sequence(stages=stages({"next": ["b", "b"]})), "a table of 1 × 1 names"),
        (lambda: nf.Sequence(stages=stages(second={"name": "a"})), "'a' is taken"),
        (
            lambda: nf.Sequence(stages=stages(second={"payoffs": None, "cases": typed(1)})),
            "the same types",
        ),
        (
            lambda: nf.run(nf.Sequence(stages=stages(), stage_rounds=9), rounds=10),
            "rounds: expected at least 18",
        ),
        (
            lambda: nf.run(nf.Table(ONE), "dhsl"),
            "dhsl cannot play table games; these can: fp, gwfp",
        ),
        (lambda: nf.run(nf.Table(ONE)).beliefs("p7"), "there is no robot 'p7'"),
    ],
)
def test_bad_games(make, message):
    with pytest.raises(nf.InputError, match=re.escape(message)):
        make()
