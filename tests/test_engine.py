"""However a scenario is run, the result is the same."""

import copy

import numpy as np
import pytest

import nashfleet as nf

TASKS = nf.Assignment(robots=7, tasks=5)
AREA = nf.Patrol(np.random.default_rng(1).random((12, 15)) > 0.2, robots=4)
PAIRS = [
    (TASKS, nf.FP()),
    (TASKS, nf.EKF()),
    (TASKS, nf.MMAF()),
    (TASKS, nf.MMAF(inertia=0, tracked=2)),
    (AREA, nf.DHSL()),
    (AREA, nf.TDHSL(period=3, exploration=0.4)),
]
BAD_LINK = nf.Link(loss=0.3, error=0.1, delay=2, range=0.6)


@pytest.mark.parametrize(("game", "learner"), PAIRS)
def test_robots_wired_together_repeat_the_simulation(game, learner):
    recording = nf.run(game, learner, rounds=30, runs=2, seed=8, record=True).recording
    expected = recording["cells"][1, 1:] if game is AREA else recording["actions"][1]
    robots = [nf.Robot(game, learner, i, seed=8, run=1) for i in range(len(game.robot_names))]
    world, messages = nf.World(game, seed=8, run=1), []
    for joint_action in expected.tolist():
        inbox = [nf.Message.from_bytes(message.to_bytes()) for message in messages]
        messages = [robot.step(inbox, payoff=world.payoff(robot.index)) for robot in robots]
        world.step(messages)
        assert [robot.action for robot in robots] == joint_action


@pytest.mark.parametrize("link", [None, nf.Link(delay=2), BAD_LINK])
@pytest.mark.parametrize(("game", "learner"), PAIRS)
def test_every_learner_conforms_on_every_link(game, learner, link):
    assert nf.check_learner(learner, game, link=link, rounds=25) is None


@pytest.mark.parametrize(("game", "learner"), PAIRS)
def test_threads_and_the_number_of_runs_change_nothing(game, learner):
    def outcome(runs, threads):
        result = nf.run(
            game, learner, link=BAD_LINK, rounds=30, runs=runs, threads=threads, record=True
        )
        return [array[:9].tobytes() for array in (result.history, *result.metrics.values())]

    assert outcome(9, 1) == outcome(9, 2) == outcome(23, 5)


def test_threads_do_not_change_the_optimum():
    one, three = (nf.run(TASKS, runs=12, threads=n).to_json()["optimum"] for n in (1, 3))
    assert one == three


@pytest.mark.parametrize("delay", [0, 2])
@pytest.mark.parametrize("learner", [nf.FP(), nf.EKF(), nf.MMAF()])
def test_sharing_beliefs_on_a_perfect_link_changes_nothing(learner, delay):
    shared, apart = nf.Link(delay=delay), nf.Link(delay=delay, range=100)
    assert shared.same_for_all and not apart.same_for_all
    game = nf.Assignment(robots=25, tasks=10)
    one, other = (nf.run(game, learner, link=link, runs=5, record=True) for link in (shared, apart))
    np.testing.assert_array_equal(one.history, other.history)


def test_seeds_matter_and_learners_meet_the_same_intruders():
    plain, touring, other = (
        nf.run(AREA, learner, seed=seed, record=True).recording
        for learner, seed in (("dhsl", 1), ("t-dhsl", 1), ("dhsl", 2))
    )
    np.testing.assert_array_equal(plain["peaks"], touring["peaks"])
    np.testing.assert_array_equal(plain["cells"][:, 0], touring["cells"][:, 0])
    assert (plain["peaks"] != other["peaks"]).any()


def test_a_deep_copy_of_a_robot_goes_on_as_the_robot_would(plain_python):
    robot = nf.Robot(nf.Assignment(robots=2, tasks=4), nf.FP(), 0)
    robot.step([])
    twin, inboxes = copy.deepcopy(robot), [[nf.Message(1, n, n % 4)] for n in range(1, 9)]
    assert [twin.step(inbox) for inbox in inboxes] == [robot.step(inbox) for inbox in inboxes]
    np.testing.assert_array_equal(twin.beliefs()["chances"], robot.beliefs()["chances"])


def test_late_repeated_and_impossible_messages_do_no_harm():
    careful, careless = (nf.Robot(TASKS, nf.MMAF(), 0) for _ in range(2))
    news = [nf.Message(1, 2, 3), nf.Message(2, 2, 0)]
    junk = [
        nf.Message(7, 1, 0),
        nf.Message(-1, 1, 0),
        nf.Message(3, 1, 5),
        nf.Message(3, 1, 0, b"?"),
    ]
    careful.step(news)
    careful.step()
    careless.step([*news, nf.Message(1, 1, 4), nf.Message(0, 1, 2), *junk])
    careless.step(news)
    np.testing.assert_array_equal(careful.heard.chances, careless.heard.chances)
    assert careful.heard.chances[1].argmax() == 3
    assert (careful.ignored, careless.ignored) == (0, 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nf.Robot(TASKS, nf.FP(), 7), "expected 0 to 6"),
        (lambda: nf.Robot(AREA, nf.FP(), 0), "fp cannot play patrol"),
        (lambda: nf.Robot(AREA, nf.DHSL(), 0).step(), "payoff"),
        (lambda: nf.World(TASKS).step([nf.Message(i, 1, 9) for i in range(7)]), "no action 9"),
        (lambda: nf.run(TASKS, threads=0), "threads"),
        (lambda: nf.run(TASKS).save("x.npz"), "record=True"),
        (lambda: nf.run(nf.Assignment([[1]], [1]), link=nf.Link(range=1)), "link.range"),
        (lambda: nf.Assignment([[0.5, np.nan]], [1, 1]), r"success\[0, 1\]: expected a chance"),
        (lambda: nf.Assignment([[0.5, 0.5]], [1]), "expected 1 tasks, found 2"),
        (lambda: nf.MMAF(model=3), "did you mean 'models'"),
    ],
)
def test_misuse_is_refused(call, message):
    with pytest.raises(nf.InputError, match=message):
        call()
