"""Fictitious play in general: keep a belief about each teammate, and respond best to them all.

The game's view offers two methods. `digest(chances, out)` does whatever part of the work is the
same for all robots, and `expected(robot, chances, digest, out)` gives each action's expected
pay-off, −∞ where the robot cannot take it. Neither lets a robot's own row of `chances` affect
its own pay-offs, so these learners hear alike.
"""

import math
from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple

from nashfleet.beliefs.protocol import Belief
from nashfleet.core.arrays import Bytes, Floats, blank, stack
from nashfleet.core.jit import jitable, kernel, row, widen
from nashfleet.core.parts import Chance
from nashfleet.core.protocol import IDLE, Learner, Mail, Turn
from nashfleet.core.random import Random


class Heard(NamedTuple):
    tracks: Any  # [speaker]
    work: Any
    chances: Floats  # [speaker, action]
    digest: Floats


class Memory(NamedTuple):
    expected: Floats  # [action]


@jitable
def best_action(payoffs: Floats, random: Random, label: int) -> int:
    """An action that pays most, ties broken at random; `IDLE` if none can be taken."""
    best, ties = -math.inf, 0
    for action in range(len(payoffs)):
        if payoffs[action] >= best:
            ties = ties + 1 if payoffs[action] == best else 1
            best = payoffs[action]
    skip = random.below(label, ties)
    for action in range(len(payoffs) if best > -math.inf else 0):
        if payoffs[action] == best:
            if skip == 0:
                return action
            skip -= 1
    return IDLE


@kernel
class BestResponse(NamedTuple):
    """A `Talker` that announces its action and nothing else."""

    belief: Belief
    inertia: float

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
        if turn.action != IDLE and turn.random.uniform(0) < self.inertia:
            return turn.action
        view.expected(turn.robot, heard.chances, heard.digest, memory.expected)
        return best_action(memory.expected, turn.random, 1)

    def speak(self, memory: Memory, heard: Heard, view: Any, turn: Turn, note: Bytes) -> int:
        return 0


class Responder(Learner):
    """A learner made of a belief and the best response to it."""

    plays: ClassVar[tuple[str, ...]] = ("assignment",)
    hears_alike: ClassVar[bool] = True

    inertia: Chance = 0.4
    """The chance of keeping the last action. At 0, robots all switch at once, and herd."""

    @abstractmethod
    def belief(self) -> Belief:
        """The kernel that follows one teammate."""

    def policy(self, game: Any) -> BestResponse:
        return BestResponse(self.belief(), self.inertia)

    def memory(self, game: Any) -> Memory:
        return Memory(blank(game.action_count))

    def heard(self, game: Any) -> Heard:
        robots = len(game.robot_names)
        track, work = self.belief().layout(game.action_count)
        chances = blank(robots, game.action_count)
        return Heard(stack(track, robots), work, chances, game.digest_layout())
