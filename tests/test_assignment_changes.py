"""Events, tasks that ask more of robots, and why tasks are left."""

import numpy as np
import pytest

import nashfleet as nf
from nashfleet.cli.summary import summarise
from nashfleet.scenarios.examples import example_scenario

# Each robot has a task of its own, and is nearly as good at the next.
SUCCESS = 0.9 * np.eye(4) + 0.8 * np.eye(4, k=-1)
VALUES = [10, 8, 6, 1]


def played(*events, **keys):
    game = nf.Assignment(SUCCESS, VALUES, events=list(events))
    result = nf.run(game, record=True, **keys)
    return result, [None, *result.recording["actions"][0].tolist()]


def test_a_failed_robot_is_replaced_within_two_rounds():
    result, plans = played({"round": 10, "fail": "r0"})
    assert plans[9] == [0, 1, 2, 3]
    assert plans[12] == plans[20] == [nf.IDLE, 0, 1, 2]
    assert result.metrics["switches"][0] - played(rounds=9)[0].metrics["switches"][0] == 3
    assert result.metrics["value"][0] == pytest.approx(0.8 * 24) == result.optimum().bound[0]


def test_a_robot_that_joins_is_absent_until_then():
    _, plans = played({"round": 10, "join": 0})
    assert plans[9] == [nf.IDLE, 0, 1, 2]
    assert plans[13] == [0, 1, 2, 3]


def test_a_robot_without_a_link_keeps_its_task_and_is_taken_back():
    _, plans = played({"round": 6, "disconnect": 1}, {"round": 14, "reconnect": 1})
    assert plans[13] == [0, 1, 1, 2], "the others cannot tell that it has not failed"
    assert {plan[1] for plan in plans[5:]} == {1}
    assert plans[20] == [0, 1, 2, 3]


def test_tasks_appear_finish_and_change_value():
    events = {"round": 6, "appear": 3}, {"round": 11, "finish": 1}
    result, plans = played(*events, {"round": 16, "values": {"t0": 100}})
    assert (plans[5][3], plans[7][3]) == (2, 3)
    assert plans[12] == [0, 0, 2, 3]
    assert result.metrics["value"][0] == pytest.approx(98 + 0.9 * 7)
    assert result.findings["left"] == [{}]


def test_reluctance_saves_switches_and_costs_little():
    game = nf.Assignment(robots=50, tasks=30, events=[nf.Event(round=21, finish=range(5))])
    before = nf.run(game, runs=3).metrics["switches"].mean()
    usual, eager = (
        nf.run(game, learner, runs=3, rounds=30).metrics
        for learner in (nf.Accord(), nf.Accord(reluctance=0))
    )
    assert usual["switches"].mean() - before < (eager["switches"].mean() - before) / 2
    assert usual["value"].mean() > 0.997 * eager["value"].mean()


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ([{"round": 3}], "expected at least one of fail"),
        ([{"round": 3, "fail": "r9"}], "there is no robot 'r9'"),
        ([{"round": 3, "finish": 4}], "expected a task from 0 to 3, found 4"),
        ([{"round": 3, "reconnect": 1}], "under no earlier `disconnect`"),
        ([{"round": 3, "fail": 1}, {"round": 5, "fail": 1}], "already under `fail` in round 3"),
        ([{"round": 3, "fial": 1}], "fail"),
    ],
)
def test_a_bad_event_is_one_message(events, message):
    with pytest.raises(nf.InputError, match=message):
        nf.Assignment(SUCCESS, VALUES, events=events)


def test_the_wildfire_example_says_which_tasks_were_left_and_why():
    form = nf.run(example_scenario("wildfire"), runs=1).to_json()
    assert form["left"][0] == {
        "spot fire": "robots add more elsewhere",
        "fallen mast": "too few robots can do it",
        "empty barn": "not worth its cost",
        "gas main": "no robot can do it",
        "far lookout": "no robot can do it",
    }
    assert form["optimum"]["gap"]["mean"] < 1e-6
    last = summarise(form).splitlines()[-1].split()
    assert " ".join(last) == "no robot can do it gas main, far lookout"


def test_a_plan_that_was_cut_short_is_told_apart_from_a_hard_task():
    game = nf.Assignment([[0.9, 0.8, 0, 0.5], [0.9, 0.8, 0, 0.5]], [10, 9, 1, 0])
    assert nf.run(game, rounds=1).findings["left"][0] == {
        "t1": "a robot would gain by taking it",
        "t2": "no robot can do it",
        "t3": "has no value",
    }
    pair = nf.Assignment([[0.9, 0.1], [0.1, 0.9]], [10, 10], needs=2)
    assert set(nf.run(pair, rounds=1).findings["left"][0].values()) == {"too few robots came"}


@pytest.mark.parametrize("tasks", [{"tasks": "tasks.csv"}, {"values": [2, 1]}])
def test_a_column_of_remarks_among_the_chances_is_passed_over(write, tasks):
    write("tasks.csv", "name,value\npier,2\ndock,1\n")
    write("success.csv", "robot,pier,notes,dock,to do\na,0.9,slow,0.2,\nb,0.1,,0.7,\n")
    game = nf.Assignment("success.csv", **tasks)
    assert game.task_names == ("pier", "dock")
    assert game.instances(0, range(1)).success[0].tolist() == [[0.9, 0.2], [0.1, 0.7]]


def test_a_column_of_numbers_that_names_no_task_is_refused(write):
    write("tasks.csv", "name,value\npier,2\ndock,1\n")
    write("success.csv", "robot,pier,dok\na,0.9,0.2\n")
    with pytest.raises(nf.InputError, match="the column 'dok' is no task; did you mean 'dock'"):
        nf.Assignment("success.csv", tasks="tasks.csv")


def test_a_robot_on_its_own_leaves_the_tasks_that_need_a_crew():
    alone = nf.Assignment([[0.8, 0.7]], [25, 16], needs=[2, 2], cost=1)
    assert nf.run(alone).actions.tolist() == [[nf.IDLE]]
    failure = [nf.Event(round=10, fail=1)]
    survivor = nf.Assignment([[0.8, 0.5]] * 2, [25, 6], needs=[2, 1], cost=1, events=failure)
    assert nf.run(survivor, rounds=30).metrics["value"].tolist() == [2]


def test_an_empty_cell_means_one_robot_and_no_cost(write):
    tasks = write("tasks.csv", "name,value,needs,cost\na,5,,2\nb,3,2,\n")
    terms = nf.Assignment([[0.5, 0.5]], tasks=tasks).terms
    assert (terms.needs.tolist(), terms.costs.tolist()) == ([1, 2], [2, 0])
