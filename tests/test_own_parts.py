"""Learners and games that users write, and the check that catches broken ones."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pytest

import nashfleet as nf
from nashfleet.core.jit import is_compilable

GAME = nf.Assignment(robots=5, tasks=4)


class Numbers(NamedTuple):
    values: np.ndarray


class Gossip(NamedTuple):
    """Passes on the largest robot number that it knows of, in a note, and acts on that."""

    def prime(self, heard, view, random):
        heard.values[0] = 0

    def listen(self, heard, view, inbox):
        for speaker in range(len(inbox.sent)):
            if inbox.sent[speaker] > 0:
                heard.values[0] = max(heard.values[0], inbox.notes[speaker, 0])

    def begin(self, memory, view, turn):
        memory.values[0] = 0

    def decide(self, memory, heard, view, turn):
        memory.values[0] += 1
        return (heard.values[0] + memory.values[0]) % len(view.values)

    def speak(self, memory, heard, view, turn, note):
        note[0] = max(heard.values[0], turn.robot)
        return 1


@nf.kernel
class CompiledGossip(Gossip):
    pass


class Gossiper(nf.Learner):
    name: str = "gossip"
    plays: ClassVar = ("assignment",)
    kernel: Any = Gossip

    def policy(self, game):
        return self.kernel()

    def note_bytes(self, game):
        return 1

    def memory(self, game):
        return Numbers(nf.blank(1, dtype=int))

    def heard(self, game):
        return Numbers(nf.blank(1, dtype=int))


def test_a_learner_in_plain_python_equals_the_same_one_compiled():
    link = nf.Link(loss=0.6, delay=1)
    plain = nf.run(GAME, Gossiper(), link=link, runs=3, record=True)
    fast = nf.run(GAME, Gossiper(kernel=CompiledGossip), link=link, runs=3, record=True)
    assert is_compilable(CompiledGossip()) and not is_compilable(Gossip())
    np.testing.assert_array_equal(plain.history, fast.history)
    assert plain.actions[:, :4].tolist() == [[(4 + 20) % 4] * 4] * 3
    assert set(fast.metrics["message_bytes"]) == {11}
    nf.check_learner(Gossiper(), GAME)


class Unclean(Gossip):
    def begin(self, memory, view, turn):
        memory.values[0] += 1


class Eavesdropper(Gossip):
    def listen(self, heard, view, inbox):
        heard.values[0] = inbox.actions.sum()


class Gambler(Gossip):
    generator = np.random.default_rng(0)

    def decide(self, memory, heard, view, turn):
        return self.generator.integers(4)


class Boaster(Gossiper):
    hears_alike: ClassVar = True


@pytest.mark.parametrize(
    "broken", [*(Gossiper(kernel=k) for k in (Unclean, Eavesdropper, Gambler)), Boaster()]
)
def test_the_conformance_check_catches_a_broken_learner(broken):
    with pytest.raises(nf.ProtocolError, match="on its own"):
        nf.check_learner(broken, GAME)


def test_an_action_that_the_game_lacks_is_an_error_and_not_a_crash():
    class Wild(Gossip):
        def decide(self, memory, heard, view, turn):
            return 10**6

    for call in (lambda w: nf.run(GAME, w), lambda w: nf.Robot(GAME, w, 0).step()):
        with pytest.raises(nf.ProtocolError, match="chose action 1000000"):
            call(Gossiper(kernel=Wild))


class Agreeing(NamedTuple):
    """An arena that is its own view: an action pays what teammates are believed to put on it."""

    def begin(self, instance, actions):
        actions[:] = nf.IDLE

    def reveal(self, instance):
        return self

    def digest(self, chances, out):
        pass

    def expected(self, robot, chances, digest, out):
        out[:] = np.delete(chances, robot, axis=0).sum(axis=0)

    def payoff(self, robot):
        return math.nan

    def choices(self, robot):
        return 2

    def allows(self, robot, action):
        return action in (0, 1)

    def advance(self, instance, round, actions):
        pass

    def score(self, instance, round, actions, out):
        out[0] = len(set(actions)) == 1


class Agreement(nf.Game):
    kind: str = "agreement"
    metrics: ClassVar = ("agreed",)
    default_rounds: ClassVar = 15
    robot_names: ClassVar = ("a", "b", "c")
    action_count: ClassVar = 2

    def digest_layout(self):
        return None

    def arena(self):
        return Agreeing()


def test_a_game_in_plain_python_can_use_a_built_in_learner():
    class Agreeable(nf.FP):
        plays: ClassVar = ("agreement",)

    result = nf.run(Agreement(), Agreeable(), runs=6)
    assert result.to_json()["metrics"]["agreed"]["mean"] == 1
