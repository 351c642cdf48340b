import numpy as np
import pytest

import nashfleet as nf

ROBOTS, TASKS = 12, 4


def deliveries(link, rounds=150, game=None):
    """Rows of round, receiver, sender, round sent and action, when all announce action 1."""
    world = nf.World(game or nf.Assignment(robots=ROBOTS, tasks=TASKS), link=link, seed=2)
    team, rows = range(len(world.game.robot_names)), []
    for round in range(1, rounds + 1):
        rows += [(round, i, *message[:3]) for i in team for message in world.inbox(i)]
        world.step([nf.Message(i, round, 1) for i in team])
    return np.array(rows).reshape(-1, 5)


def test_a_perfect_link_brings_every_other_robots_last_message():
    rows = deliveries(nf.Link(), rounds=3).tolist()
    pairs = [(i, j) for i in range(ROBOTS) for j in range(ROBOTS) if i != j]
    assert rows == [[round, i, j, round - 1, 1] for round in (2, 3) for i, j in pairs]


def test_each_receiver_loses_messages_on_its_own():
    rows = deliveries(nf.Link(loss=0.3))
    assert len(rows) / (149 * ROBOTS * (ROBOTS - 1)) == pytest.approx(0.7, abs=0.01)
    hearers = np.unique(rows[:, 2:4], axis=0, return_counts=True)[1]
    assert hearers.var() == pytest.approx((ROBOTS - 1) * 0.3 * 0.7, rel=0.15)
    assert len(deliveries(nf.Link(loss=1))) == 0


@pytest.mark.parametrize("error", [0.3, 1.0])
def test_an_error_gives_any_other_action_alike(error):
    actions = deliveries(nf.Link(error=error))[:, 4]
    expected = [error / 3, 1 - error, error / 3, error / 3]
    assert np.bincount(actions) / len(actions) == pytest.approx(expected, abs=0.012)


def test_a_delay_holds_messages_back():
    rows = deliveries(nf.Link(delay=3), rounds=12)
    assert rows[:, 0].min() == 5
    assert set(rows[:, 0] - rows[:, 3]) == {4}


def test_only_robots_in_range_hear_each_other():
    game = nf.Assignment(robots=[[0, 0], [3, 4], [3, 9.1]], tasks=2)
    assert deliveries(nf.Link(range=5), 2, game)[:, 1:3].tolist() == [[0, 1], [1, 0]]


def test_range_in_a_patrol_follows_the_robots():
    world = nf.World(nf.Patrol([1, 9], robots=2), link=nf.Link(range=2))
    for round, (cell, heard) in enumerate([(2, 1), (3, 0), (1, 1)], 1):
        world.step([nf.Message(0, round, 0), nf.Message(1, round, cell)])
        assert len(world.inbox(0)) == heard


def test_a_message_survives_as_bytes_and_that_is_the_size_reported():
    message = nf.Message(59_999, 10**9, nf.IDLE, b"\0note")
    assert nf.Message.from_bytes(message.to_bytes()) == message
    with pytest.raises(nf.InputError, match="at least 10 bytes"):
        nf.Message.from_bytes(b"short")
    reported = nf.run(nf.Assignment(robots=3, tasks=2), "fp").metrics["message_bytes"]
    assert reported.tolist() == [len(nf.Message(0, 1, 1).to_bytes())]
