"""Each learner in a fleet of whole robots, in memory. The defaults have tests of their own."""

import numpy as np
import pytest

import nashfleet as nf
from nashfleet.fleet.player import Setup
from nashfleet.games.assignment.amending import Change
from nashfleet.scenarios.catalogue import DEFAULT_LEARNERS, LEARNERS
from tests.fleet_in_memory import Air
from tests.test_fleet_rounds import assert_as_simulated, patrol, rivals, tasks

pytestmark = pytest.mark.usefixtures("plain_python")  # compiling each twice would take minutes


def able_to_play(kind):
    able = (name for name, learner in LEARNERS.items() if kind in learner.plays)
    return [name for name in able if name != DEFAULT_LEARNERS[kind]]


@pytest.mark.parametrize("name", able_to_play("assignment"))
def test_an_allocation_learner_is_as_simulated_and_follows_changes(name):
    learner = nf.Particle(particles=3) if name == "particle" else LEARNERS[name]()
    scenario = tasks(robots=3, rounds=8).but(learner=learner)
    assert_as_simulated(Air(scenario, Setup(records=True)).result(), scenario)
    if name == "greedy":
        with pytest.raises(nf.InputError, match="greedy commits for good"):
            nf.Operator(scenario).finish_task("t0")
        return

    air = Air(rivals().but(learner=learner), pace=0.1)
    air.play(5)
    air.order(Change(task="fire", value=50, chances=(0, 0, 1)))
    air.play(15)
    assert air.actions()[2] == 2
    air.order(Change(task="fire", value=0))
    air.play(10)
    assert air.actions()[2] != 2
    del air.parties[0]
    air.play(15)
    assert air.actions()[1] == 0, "the great task is taken over"


@pytest.mark.parametrize("name", able_to_play("patrol"))
def test_a_patrol_learner_is_as_simulated_and_survives_a_restart(name):
    scenario = patrol().but(learner=LEARNERS[name](), rounds=25)
    assert_as_simulated(Air(scenario, Setup(records=True)).result(), scenario)

    air = Air(scenario, pace=0.1)
    air.play(5)
    del air.parties[0]
    air.play(6)
    air.start(0)
    air.play(12)
    assert not any(robot.exchange.missing for robot in air.robots.values())
    assert np.ptp([robot.player.robot.round for robot in air.robots.values()]) <= 1
