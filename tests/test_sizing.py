import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import nashfleet as nf
from nashfleet.scenarios.examples import copy_example
from nashfleet.studies.recipes import Recipe
from nashfleet.studies.sizing.crews import Roster
from nashfleet.studies.sizing.goals import Goal
from nashfleet.studies.sizing.search import smallest
from nashfleet.studies.sizing.trials import Trials

DRAWN = {
    "seed": 3,
    "game": {"kind": "assignment", "robots": 5, "tasks": 4},
    "learner": {"name": "fp"},
}


def one_task(*chances):
    """A team whose reward is exactly 1 − Π (1 − chance)."""
    game = {"kind": "assignment", "success": np.array(chances)[:, None], "values": [1]}
    return {"game": game, "learner": {"name": "fp"}}


def search(texts, noise=0.0, seed=0, most=100, **means):
    """Size a made-up team, whose metrics are normal about known functions of its size."""
    random, goals = np.random.default_rng(seed), [Goal.parse(text) for text in texts]

    def draw(crew, look, runs):
        return {name: random.normal(mean(len(crew)), noise, runs) for name, mean in means.items()}

    risk = 0.05 / most / len(goals)
    trials = Trials(goals, draw, lambda size: iter([range(size)]), lambda size: risk, 2048)
    return smallest(trials, range(1, most + 1))[0], trials


def test_every_threshold_is_found_with_few_sizes():
    for needed in range(1, 101):
        robots, trials = search([f"a>={needed}"], a=float)
        assert robots == needed and len(trials.tried) <= 14


def test_a_goal_that_a_larger_team_makes_harder_is_honoured():
    assert search(["b<=21", "a>=19"], a=float, b=float)[0] == 19
    assert search(["b<=18", "a>=19"], a=float, b=float)[0] is None


def test_a_metric_that_turns_is_followed_to_its_best():
    assert search(["a<=1"], a=lambda size: abs(size - 43))[0] == 42


def test_runs_go_only_where_the_answer_is_in_doubt():
    robots, trials = search(["a>=40.3"], noise=2.0, a=float)
    runs = {size: trials.weakest(size, trials.goals[0])[1].runs for size in trials.tried}
    assert robots == 41 and runs[40] >= 256 and runs[16] == runs[64] == 16
    assert trials.runs <= 100 * max(runs.values()) / 5


def test_a_team_that_just_misses_is_accepted_no_more_often_than_the_confidence_allows():
    answers = [search(["a>=0"], 1.0, seed, most=4, a=lambda size: -1e-6)[0] for seed in range(200)]
    assert sum(answer is not None for answer in answers) <= 10


def test_a_rare_bad_run_is_not_hidden_by_a_few_good_ones():
    def draw(crew, look, runs):
        return {"a": np.arange(runs) % 25 == 24.0}

    trials = Trials(
        [Goal.parse("a<=0.001")], draw, lambda size: iter([(0,)]), lambda size: 0.01, 2048
    )
    assert not trials.meets(1, trials.goals[0])


def test_intervals_agree_with_scipys():
    values = np.random.default_rng(0).random(40)
    mean = Goal.parse("reward>=0.1").read(values, 0.01)
    assert (mean.low, mean.high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval(0.98)
    )
    share = Goal.parse("reward ≥ 0.1 in 90% of runs").read(values, 0.01)
    exact = stats.binomtest(int((values >= 0.1).sum()), 40).proportion_ci(0.98)
    assert (share.low, share.high) == pytest.approx(exact)
    assert Goal.parse("equilibrium>=0.9").read(np.ones(16), 0.01).meets is None


def test_the_answer_is_that_of_a_full_scan():
    answer = nf.size(DRAWN, ["reward>=0.8", "equilibrium>=0.2"])
    scan = {
        robots: nf.run(nf.Assignment(robots=robots, tasks=4), "fp", runs=4000)
        .metrics["reward"]
        .mean()
        for robots in range(1, 12)
    }
    assert answer["robots"] == min(robots for robots, mean in scan.items() if mean >= 0.8)
    assert (answer["too_few"], answer["in_doubt"]) == (answer["robots"] - 1, [])
    for point in answer["curve"]:
        assert point["goals"][0]["low"] <= scan[point["robots"]] <= point["goals"][0]["high"]
    assert nf.size(DRAWN, "reward>=0.8", lose=2)["robots"] == answer["robots"] + 2


@pytest.mark.parametrize("in_a_file", [False, True])
def test_a_listed_team_must_bear_its_worst_loss(write, in_a_file):
    chances = 0.1, 0.9, 0.5, 0.5, 0.5, 0.5
    team = one_task(*chances)
    if in_a_file:
        rows = "".join(f"r{row},{chance}\n" for row, chance in enumerate(chances))
        team["game"]["success"] = write("success.csv", f"robot,task\n{rows}")
    assert nf.size(team, "reward>=0.85")["team"] == ["r0", "r1"]
    answer = nf.size(team, "reward>=0.85", lose=1)
    (point,) = (point for point in answer["curve"] if point["robots"] == answer["robots"])
    assert (answer["robots"], point["goals"][0]["lost"]) == (5, ["r1"])
    assert point["goals"][0]["mean"] == pytest.approx(1 - 0.9 * 0.5**3)


@pytest.mark.parametrize("failing", ["r2", 2])
@pytest.mark.parametrize("robots", [4, [[0, 0], [1, 0], [2, 0], [3, 0]]])
def test_events_follow_their_robots_into_any_crew(robots, failing):
    events = [{"round": 3, "fail": failing}, {"round": 5, "finish": 0}]
    game = {"kind": "assignment", "robots": robots, "tasks": [[1, 1], [2, 0]], "events": events}
    roster = Roster(Recipe.of({"game": game}, None))
    assert (0, 2) in roster.crews(3, lose=1)
    with_it, without = (roster.scenario(crew).game for crew in ((0, 2), (0, 1, 3)))
    assert with_it.outages()[:, :2].tolist() == [[1, 3]]
    assert [(event.round, event.finish) for event in without.events] == [(5, [0])]


def test_a_crew_from_a_table_faces_the_same_problem(write):
    write("robots.csv", 'Our fleet\n\nname;x;y;notes\na;0;0;"two\nlines"\nb;1,5;0;\nc;90;90;far\n')
    game = {"kind": "assignment", "robots": "robots.csv", "tasks": [[1, 1], [2, 0]]}
    roster = Roster(Recipe.of({"game": game}, None))
    whole, crew = roster.whole.game, roster.scenario([1]).game
    assert crew.robot_names == ("b",)
    chances = [one.instances(0, range(1)).success[0] for one in (whole, crew)]
    assert chances[1].tolist() == chances[0][1:2].tolist()


def test_a_patrol_is_sized_and_regret_can_be_a_goal():
    game = {"kind": "patrol", "map": [8, 8], "robots": 2}
    scenario = {"rounds": 200, "game": game, "learner": {"name": "t-dhsl"}}
    answer = nf.size(scenario, ["error_index<=0.5", "regret<=0.9"], effort=0.001, max_robots=16)
    below, enough = (
        nf.run(nf.Patrol([8, 8], robots=robots), "t-dhsl", rounds=200, runs=1000, seed=9)
        for robots in (answer["too_few"], answer["robots"])
    )
    assert below.metrics["error_index"].mean() > 0.5 > enough.metrics["error_index"].mean()


def test_the_command_shows_the_curve_and_says_when_no_team_will_do(nashfleet):
    copy_example("rescue", Path())
    asked = "size", "scenario.toml", "--set=learner.name=fp", "--goal"
    answer = json.loads(nashfleet(*asked, "reward>=0.5", "--json").stdout)
    assert answer["robots"] == len(answer["team"]) == answer["too_few"] + 1
    done = nashfleet(*asked, "reward>=0.999")
    assert done.returncode == 0 and "no team of 1 to 8 robots meets reward>=0.999" in done.stdout
    assert done.stdout.count("misses") >= 4


@pytest.mark.parametrize(
    ("goal", "keys", "message"),
    [
        ("rewards>=0.5", {}, "did you mean 'reward'"),
        ("regret<=0.5", {}, "no metric 'regret'"),
        ("reward=0.5", {}, "expected METRIC<=NUMBER"),
        ("reward>=0.5 in 100%", {}, "below 100%"),
        ("equilibrium>=1", {}, "runs without a miss cannot show this"),
        ("gap<=0.1", {"effort": 0}, "effort: expected more than 0"),
        ("reward>=0.5", {"confidence": 95}, "confidence: expected 0.5 to"),
        ("reward>=0.5", {"lose": 3, "max_robots": 3}, "max_robots: expected a whole number from 4"),
        (
            "reward>=0.5",
            {"changes": {"game.robots": [[0, 0], [1, 1]]}},
            "would shrink with the team",
        ),
    ],
)
def test_bad_input_is_refused(goal, keys, message):
    with pytest.raises(nf.InputError, match=message):
        nf.size(DRAWN, goal, **keys)


def test_too_many_ways_to_lose_robots_are_refused():
    with pytest.raises(nf.InputError, match="more ways than the limit"):
        nf.size(one_task(*[0.5] * 40), "reward>=0.5", lose=4)
