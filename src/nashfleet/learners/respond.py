"""Fictitious play in general: keep a belief about each teammate, and respond to them all.

The game's view offers two methods. `digest(chances, out)` does whatever part of the work is the
same for all robots, and `expected(robot, chances, digest, out)` gives each action's expected
pay-off, −∞ where the robot cannot take it. Neither lets a robot's own row of `chances` affect
its own pay-offs, so these learners hear alike.
"""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from nashfleet.beliefs.protocol import Belief
from nashfleet.core.arrays import Bytes, Floats, blank, stack
from nashfleet.core.jit import kernel, row, widen
from nashfleet.core.parts import Chance, word_or
from nashfleet.core.protocol import IDLE, Learner, Mail, Turn
from nashfleet.core.random import Random
from nashfleet.learners.choices import Cautious, Choice, Inertial


class Heard(NamedTuple):
    tracks: Any  # [speaker]
    work: Any
    chances: Floats  # [speaker, action]
    digest: Floats


class Memory(NamedTuple):
    expected: Floats  # [action]


@kernel
class Responding(NamedTuple):
    """A `Talker` that announces its action and nothing else."""

    belief: Belief
    choice: Choice

    def prime(self, heard: Heard, view: Any, random: Random) -> None:
        for speaker in range(len(heard.chances)):
            track = row(heard.tracks, speaker)
            self.belief.prime(track, heard.chances[speaker], random.fork(speaker))

    def listen(self, heard: Heard, view: Any, inbox: Mail) -> None:
        for speaker in range(len(heard.chances)):
            track, action = row(heard.tracks, speaker), widen(inbox.actions[speaker])
            if inbox.sent[speaker] > 0 and action != IDLE:
                self.belief.observe(track, heard.work, heard.chances[speaker], action)
            else:
                self.belief.miss(track)
        view.digest(heard.chances, heard.digest)

    def begin(self, memory: Memory, view: Any, turn: Turn) -> None:
        pass

    def decide(self, memory: Memory, heard: Heard, view: Any, turn: Turn) -> int:
        view.expected(turn.robot, heard.chances, heard.digest, memory.expected)
        return self.choice.choose(memory.expected, turn.action, turn.random)

    def speak(self, memory: Memory, heard: Heard, view: Any, turn: Turn, note: Bytes) -> int:
        return 0


class Responder(Learner):
    """A learner made of a belief and a choice."""

    plays: ClassVar[tuple[str, ...]] = ("assignment",)
    hears_alike: ClassVar[bool] = True

    inertia: Annotated[Chance | Literal["auto"], word_or("auto", Chance)] = "auto"
    """The chance of keeping the last action rather than responding best; at 0, robots herd.

    With "auto" it depends on the gain, and robots spread over the actions that are nearly best.
    """

    @abstractmethod
    def belief(self) -> Belief:
        """The kernel that follows one teammate."""

    def policy(self, game: Any) -> Responding:
        choice = Cautious() if self.inertia == "auto" else Inertial(self.inertia)
        return Responding(self.belief(), choice)

    def memory(self, game: Any) -> Memory:
        return Memory(blank(game.action_count))

    def heard(self, game: Any) -> Heard:
        robots = len(game.robot_names)
        track, work = self.belief().layout(game.action_count)
        chances = blank(robots, game.action_count)
        return Heard(stack(track, robots), work, chances, game.digest_layout())
