"""Fictitious play in games whose expected pay-offs have a formula, such as an assignment.

The game's view offers two methods. `digest(chances, out)` does whatever part of the work is the
same for all robots, and `expected(robot, chances, digest, out)` gives each action's expected
pay-off, −∞ where the robot cannot take it. Neither lets a robot's own row of `chances` affect
its own pay-offs, so these learners hear alike.
"""

import math
from typing import Any, NamedTuple

from nashfleet.beliefs.protocol import Belief
from nashfleet.core.arrays import Bytes, Floats, blank, stack
from nashfleet.core.jit import jitable, kernel, row, widen
from nashfleet.core.protocol import IDLE, Mail, Turn
from nashfleet.core.random import Random
from nashfleet.learners.choices import Choice


class Heard(NamedTuple):
    tracks: Any  # [speaker]
    work: Any
    chances: Floats  # [speaker, action]
    digest: Floats


class Memory(NamedTuple):
    expected: Floats  # [action]


@jitable
def announced(inbox: Mail, speaker: int) -> int:
    """The action that a teammate was heard to take, or `IDLE` if there is no news of one."""
    return widen(inbox.actions[speaker]) if inbox.sent[speaker] > 0 else IDLE


@kernel
class Responding(NamedTuple):
    """A `Talker` that announces its action and nothing else."""

    belief: Belief
    choice: Choice

    def layouts(self, game: Any) -> tuple[Memory, Heard]:
        """A blank `memory` and `heard`."""
        robots, actions = len(game.robot_names), game.action_count
        track, work = self.belief.layout(actions)
        heard = Heard(stack(track, robots), work, blank(robots, actions), game.digest_layout())
        return Memory(blank(actions)), heard

    def prime(self, heard: Heard, view: Any, random: Random) -> None:
        for speaker in range(len(heard.chances)):
            track = row(heard.tracks, speaker)
            self.belief.prime(track, heard.chances[speaker], random.fork(speaker))

    def listen(self, heard: Heard, view: Any, inbox: Mail) -> None:
        for speaker in range(len(heard.chances)):
            track, action = row(heard.tracks, speaker), announced(inbox, speaker)
            if action != IDLE:
                self.belief.observe(track, heard.work, heard.chances[speaker], action)
            else:
                self.belief.miss(track)
        view.digest(heard.chances, heard.digest)

    def begin(self, memory: Memory, view: Any, turn: Turn) -> None:
        pass

    def decide(self, memory: Memory, heard: Heard, view: Any, turn: Turn) -> int:
        view.expected(turn.robot, heard.chances, heard.digest, memory.expected)
        is_lost = turn.action != IDLE and memory.expected[turn.action] == -math.inf
        return self.choice.choose(memory.expected, IDLE if is_lost else turn.action, turn)

    def speak(self, memory: Memory, heard: Heard, view: Any, turn: Turn, note: Bytes) -> int:
        return 0
