"""Rounds, deadlines and membership, with whole robots in memory."""

import numpy as np
import pytest

import nashfleet as nf
from nashfleet.fleet.lookout import Lookout
from nashfleet.fleet.player import Setup
from nashfleet.games.assignment.amending import Change
from tests.fleet_in_memory import Air

RECORD = Setup(records=True)


def tasks(robots=5, rounds=12, link=None, runs=1, **keys):
    game = nf.Assignment(robots=robots, tasks=6, **keys)
    return nf.Scenario(
        game=game, learner=nf.Accord(), link=link or nf.Link(), rounds=rounds, runs=runs, seed=3
    )


def patrol():
    game = nf.Patrol([9, 9], robots=4, interest={"sigma": 2, "jump_every": 30})
    return nf.Scenario(game=game, learner=nf.Seek(), rounds=80, seed=2)


def rivals():
    """Robot 0 is sure of the great task, so robot 1 does better on the small one."""
    game = nf.Assignment([[1.0, 0.0], [0.5, 0.9], [0.0, 0.01]], [10.0, 1.0])
    return nf.Scenario(game=game, learner=nf.Accord(), rounds=1000, seed=1)


def assert_as_simulated(result, scenario):
    simulated = nf.run(scenario, record=True)
    assert result.missed == 0
    np.testing.assert_equal(result.recording, simulated.recording)
    np.testing.assert_equal(dict(result.metrics), dict(simulated.metrics))
    assert result.findings == simulated.findings


@pytest.mark.parametrize("scenario", [tasks, patrol])
def test_a_lossless_fleet_is_the_simulation(scenario):
    assert_as_simulated(Air(scenario(), RECORD).result(), scenario())


def test_it_plays_the_scenarios_link_and_events_over_runs_that_stop_early():
    link = nf.Link(loss=0.2, error=0.05, delay=1, range=0.8)
    events = [
        {"round": 3, "fail": [1], "finish": [0], "disconnect": [2]},
        {"round": 6, "join": [4], "appear": [5], "reconnect": [2], "values": {"t1": 20}},
    ]
    richer = {"needs": [1, 2, 1, 1, 1, 1], "cost": 0.1, "events": events}
    scenario = tasks(rounds=40, link=link, runs=3, stop_when_settled=True, patience=2, **richer)
    air = Air(scenario, Setup(runs=3, simulates_link=True, records=True))
    air.delay = 0.001, 0.001
    assert_as_simulated(air.result(), scenario)
    assert (nf.run(scenario).metrics["settled_round"] < 39).any()


def test_rounds_do_not_wait_for_the_deadline_and_take_one_packet_each():
    air = Air(tasks())
    air.play(50)
    started, sent = air.now, len(air.sent)
    air.play(100)
    assert air.now - started <= 100 * max(air.delay)
    assert len(air.sent) - sent <= 5 * 101
    air.until(lambda: air.robots[0].exchange.round > air.robots[1].exchange.round)
    assert air.robots[0].awaited() > 1, "they are taken in together"


def test_loss_delay_repeats_and_reordering_do_no_harm():
    air = Air(tasks(), RECORD)
    air.loss, air.repeats, air.delay = 0.3, 0.3, (0.1, 0.3)
    assert_as_simulated(air.result(), tasks())


@pytest.mark.parametrize("one_way", [0.2, 1.0])
def test_the_deadline_follows_the_delay(one_way):
    air = Air(tasks())
    air.delay = one_way, one_way
    air.play(10)
    for robot in air.robots.values():
        assert robot.status().trip == pytest.approx(2 * one_way, abs=0.005)
        assert robot.exchange.neighbours.delay.deadline == pytest.approx(12 * one_way, rel=0.02)
        assert not robot.exchange.missing


@pytest.mark.parametrize("loss", [0.0, 0.1])
def test_robots_in_a_line_are_reached_through_others(tmp_path, loss):
    from nashfleet.fleet.keys import make_keys

    make_keys(tasks().game.robot_names, tmp_path)
    air = Air(tasks(), RECORD, keys=tmp_path)
    air.loss, air.reaches = loss, lambda sender, receiver: abs(sender - receiver) == 1
    assert_as_simulated(air.result(), tasks())


def test_two_robots_bridge_a_broken_link_and_the_rest_do_not():
    air = Air(tasks(), pace=0.1)
    air.reaches = lambda sender, receiver: {sender, receiver} != {0, 3}
    air.play(20)
    passed_on = {n: robot.exchange.neighbours.cut_off - {n} for n, robot in air.robots.items()}
    assert passed_on == {0: set(), 1: {0, 3}, 2: {0}, 3: set(), 4: {3}}
    assert not any(robot.exchange.missing for robot in air.robots.values())


def test_a_dead_robots_work_is_taken_over_and_given_back():
    air = Air(rivals())
    air.play(20)
    assert air.actions()[:2].tolist() == [0, 1]
    del air.parties[0]
    air.play(10)
    assert air.actions()[1] == 0
    assert air.robots[1].status().missing == [0]
    started = air.now
    air.play(20)
    assert air.now - started < 0.1, "the dead are not waited for"
    air.start(0)
    air.play(200)
    assert air.actions()[:2].tolist() == [0, 1]
    assert {robot.exchange.round for robot in air.robots.values()} <= {air.round, air.round - 1}


def test_a_frozen_robot_is_left_behind_and_catches_up_without_missing_anyone():
    air = Air(tasks(), pace=0.1)
    air.play(5)
    air.frozen = {2}
    air.wait(5)
    assert air.round > 30 and air.robots[0].status().missing == [2]
    air.frozen = set()
    air.until(lambda: air.robots[2].exchange.round > 30 or air.robots[2].exchange.missing)
    assert not air.robots[2].exchange.missing
    air.play(3)
    assert not air.robots[0].exchange.missing


def test_a_fleet_starts_without_a_late_robot_which_then_joins():
    air = Air(patrol(), pace=0.1, absent=[3], gather=2.0)
    air.play(10)
    assert air.now > 2 and air.robots[0].status().missing == [3]
    air.start(3)
    air.play(5)
    assert air.robots[3].player.robot.round >= air.round - 1
    assert not air.robots[0].exchange.missing


def test_a_missing_patrol_robot_sees_and_costs_nothing():
    def scenario(robots):
        game = nf.Patrol([9, 19], robots=robots, interest={"track": [[0, 4, 17]]}, cost=0.5)
        return patrol().but(game=game, rounds=30)

    result = Air(scenario([[4, 1], [4, 17]]), RECORD, absent=[1], gather=0.1).result()
    alone = nf.World(scenario([[4, 1]]).game, seed=2)
    for round, (action, _) in enumerate(result.history[0, 1:].tolist(), 1):
        alone.step([nf.Message(0, round, action)])
    assert result.missing == ("r1",)
    np.testing.assert_equal(
        {key: result.metrics[key][0] for key in alone.metrics()}, alone.metrics()
    )


def test_changes_outlive_a_restart_of_each_robot_in_turn():
    air = Air(rivals(), pace=0.1)
    air.order(change := Change(task="t0", value=0))
    air.play(5)
    del air.parties[3]
    for robot in range(3):
        air.start(robot)
        air.play(10)
    assert [robot.ledger.changes for robot in air.robots.values()] == [[change]] * 3


def test_after_a_split_heals_no_task_is_held_twice_for_nothing():
    air = Air(rivals(), pace=0.1)
    air.play(20)
    air.reaches = lambda sender, receiver: (sender == 0) == (receiver == 0)
    air.play(20)
    assert air.actions()[:2].tolist() == [0, 0]
    air.reaches = lambda sender, receiver: True
    air.play(15)
    assert air.actions()[:2].tolist() == [0, 1]


def test_tasks_change_in_mid_run_and_reach_robots_that_the_operator_cannot():
    air = Air(rivals(), Setup(), pace=0.1)
    air.loss, air.reaches = 0.2, lambda sender, receiver: abs(sender - receiver) == 1
    air.play(10)
    air.order(Change(task="fire", value=50, chances=(0, 1, 0)))
    air.play(30)
    assert air.actions()[:2].tolist() == [0, 2]
    air.order(Change(task="t0", value=0))
    air.play(30)
    assert air.actions()[0] == -1
    del air.parties[3]
    air.start(1)  # it has forgotten the orders, and the operator has gone
    air.loss = 0
    result = air.result().to_json()
    assert result["tasks"] == ["t0", "t1", "fire"] and result["actions"] == [[-1, 2, 1]]
    assert result["metrics"]["value"]["mean"] == pytest.approx(50.01)
    assert result["optimum"]["mean"] == pytest.approx(50.01)


def test_orders_given_on_both_sides_of_a_split_are_merged():
    air = Air(rivals(), pace=0.1)
    for side, name in enumerate(["north", "south"]):
        air.reaches = lambda sender, receiver, side=side: {sender, receiver} == {side, 3}
        air.operator()
        air.order(Change(task=name, value=1, chances=(1, 1, 1)))
        air.wait(2)
    del air.parties[3]
    air.reaches = lambda sender, receiver: True
    air.wait(5)
    for robot in air.robots.values():
        assert robot.player.world.game.task_names[:4] == ("t0", "t1", "north", "south")


def test_a_lookout_reads_what_the_simulator_does_and_leaves_out_the_missing():
    game = nf.Patrol([9, 9], robots=[[4, 4], [4, 5]], interest={"track": [[0, 3, 6]]}, cost=0.5)
    world, lookout = nf.World(game), Lookout(game, 0)
    states = world.joint_action.tolist()
    lookout.detect(states[0], [np.array([3, 6])])
    assert lookout.share(dict(enumerate(states))) == pytest.approx(world.payoff(0))
    assert lookout.share({}) == pytest.approx(lookout.readings.interest.sum() - 0.5)
    assert lookout.share({}) > world.payoff(0) + 1
