"""Learners and games that users write, and the check that catches broken ones."""

import math
import runpy
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pytest
from sweeping import OWN_LEARNER, ROBOTS, SCENARIO, table

import nashfleet as nf
from nashfleet.core.jit import is_compilable
from nashfleet.scenarios.own_parts import import_parts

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


class Mute(Gossip):
    def speak(self, memory, note):
        return 0


class Vague(Gossip):
    def decide(self, memory, heard, view, turn):
        return 1.5


@nf.kernel
class Overreaching(Gossip):
    def begin(self, memory, view, turn):
        memory.values[1] = 0


@nf.kernel
class Lavish(Gossip):
    def begin(self, memory, view, turn):
        memory.values[0] = np.zeros(3).sum()


class Preset(Gossiper):
    def memory(self, game):
        return Numbers(np.ones(1))


@pytest.mark.parametrize(
    ("broken", "error", "words"),
    [
        (Gossiper(kernel=Mute), nf.ProtocolError, r"speak\(self, memory, heard, view, turn, note"),
        (Gossiper(kernel=Vague), nf.ProtocolError, "a whole number, found 1.5"),
        (Gossiper(kernel=Overreaching), IndexError, "index 1 is out of bounds"),
        (
            Gossiper(kernel=Lavish),
            nf.ProtocolError,
            r"parts.py, line \d+: cannot .*\n.*zeros.*\n.*$",
        ),
        (Preset(), nf.ProtocolError, "expected `memory` to return None or"),
    ],
)
def test_the_conformance_check_names_a_beginners_mistake(broken, error, words):
    with pytest.raises(error, match=words):
        nf.check_learner(broken, GAME)


def test_a_word_in_brackets_is_not_taken_for_a_tuple():
    with pytest.raises(nf.ProtocolError, match=r'metrics: expected a tuple, as in \("agreed",\)'):

        class Commaless(nf.Game):
            metrics: ClassVar = "agreed"


def test_an_action_that_the_game_lacks_is_an_error_and_not_a_crash():
    class Wild(Gossip):
        def decide(self, memory, heard, view, turn):
            return 10**6

    for call in (lambda w: nf.run(GAME, w), lambda w: nf.Robot(GAME, w, 0).step()):
        with pytest.raises(nf.ProtocolError, match="chose action 1000000"):
            call(Gossiper(kernel=Wild))


class Agreeing(NamedTuple):
    """An arena that is its own view: an action costs less, the more teammates put on it."""

    def begin(self, instance, actions):
        actions[:] = nf.IDLE

    def reveal(self, instance):
        return self

    def digest(self, chances, out):
        pass

    def expected(self, robot, chances, digest, out):
        out[:] = np.delete(chances, robot, axis=0).sum(axis=0) - 5

    def payoff(self, robot):
        return math.nan

    def choices(self, robot):
        return 2

    def allows(self, robot, action):
        return action in (0, 1)

    def advance(self, instance, round, actions):
        pass

    def distance(self, instance, robot, other):
        return 0.0

    def scene(self, out):
        pass

    def score(self, instance, round, actions, out):
        out[0] = len(set(actions)) == 1


class Agreement(nf.Game):
    kind: str = "agreement"
    metrics: ClassVar = ("agreed",)
    default_rounds: ClassVar = 15
    robot_names: ClassVar = ("a", "b", "c")
    action_count: ClassVar = 2
    played_by: ClassVar = ("fp", "async-br")

    def digest_layout(self):
        return None

    def arena(self):
        return Agreeing()


def test_a_game_in_plain_python_can_use_built_in_learners():
    compared = nf.compare(Agreement(), ["fp", nf.AsyncBR()], runs=6)
    assert [one.metrics["agreed"].mean() for one in compared.results.values()] == [1, 1]
    assert compared.results["fp"].beliefs("a")["about"] == ["b", "c"]
    with pytest.raises(nf.InputError, match="these can: fp, async-br"):
        nf.run(Agreement(), "accord")
    with pytest.raises(nf.InputError, match="this game has no default"):
        nf.run(Agreement())


def test_the_conformance_check_catches_instances_that_depend_on_the_batch():
    class Drawn(Agreement):
        def instances(self, seed, runs):
            return Numbers(np.random.default_rng(seed).random((len(runs), 2)))

    nf.check_learner(nf.FP(), Agreement())
    with pytest.raises(nf.ProtocolError, match="from the seed and its number alone"):
        nf.check_learner(nf.FP(), Drawn())


def test_a_scenario_names_a_game_once_it_is_registered(write, own_catalogue):
    write("s.toml", '[game]\nkind = "agreement"')
    with pytest.raises(nf.InputError, match=r"needs @nf\.register"):
        nf.load("s.toml", {"game.kind": "mine"})
    nf.register(Agreement)
    assert nf.load("s.toml").learner.name == "fp"


def test_a_part_cannot_take_a_built_in_name_or_a_file_a_modules(write, own_catalogue):
    class Tweaked(nf.FP):
        pass

    with pytest.raises(nf.InputError, match="a name that no built-in learner has"):
        nf.register(Tweaked)
    with pytest.raises(nf.InputError, match="another module is called random"):
        import_parts(Path(write("random.py", OWN_LEARNER)))


def test_a_sweep_does_not_mix_rows_from_two_versions_of_a_learner(write, own_catalogue):
    write("robots.csv", ROBOTS)
    write("s.toml", SCENARIO.replace("fp", "stubborn"))
    import_parts(Path(write("stubborn.py", OWN_LEARNER)))
    nf.sweep("s.toml", {"seed": [1]}, "out")
    assert nf.sweep("s.toml", {"seed": [1, 2]}, "out")["reused"] == 1
    assert table("out")["value"][:3] == nf.run("s.toml", seed=1).metrics["value"].tolist()
    runpy.run_path(write("stubborn.py", OWN_LEARNER.replace("Fixed(0)", "Fixed(1)")))
    with pytest.raises(nf.InputError, match="the code of the learner stubborn has changed"):
        nf.sweep("s.toml", {"seed": [1, 2]}, "out")
