"""Fictitious play in games that are given by tables, where robots may have types and stages.

A robot senses its *situation*: the stage of the game, and its own type. It keeps a belief about
each *voice*, which is a teammate in one *role*. Where types are drawn anew each round, the role is
the type, and it is announced with the action once it no longer matters. Where types are fixed they
stay private, and the role is the stage.

A table is averaged over one teammate at a time, and the first is by far the dearest. So that
average is kept, and follows a belief that has moved by one plain step in a pass over one slice.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nashfleet.beliefs.protocol import Belief
from nashfleet.core.arrays import Bytes, Floats, Ints, blank, stack
from nashfleet.core.jit import jitable, kernel, row, widen
from nashfleet.core.protocol import IDLE, Mail, Turn
from nashfleet.core.random import Random
from nashfleet.learners.choices import Choice

ROLE_BYTES = 2


class Situation(NamedTuple):
    """What a robot senses. Each is one whole number, counted from 0."""

    stage: Ints
    type: Ints


class Heard(NamedTuple):
    """All but `work` have a row per voice."""

    tracks: Any
    work: Any
    chances: Floats
    updates: Ints  # how many there have been
    action: Ints  # seen in the last one
    step: Floats  # α of the last one, or NaN


class Memory(NamedTuple):
    expected: Floats  # [action]
    work: Floats
    opened: Floats  # [case]: its table, averaged over the first teammate
    opened_at: Ints  # [case]: that teammate's `updates` by then
    last: Ints  # [type]: what it last did as that type, in this stage
    stage: Ints  # [0]


def situation_layout() -> Situation:
    return Situation(blank(1, dtype=np.int64), blank(1, dtype=np.int64))


@kernel
class ByType(NamedTuple):
    """A `Talker` that announces its action and its role."""

    belief: Belief
    choice: Choice

    def layouts(self, game: Any) -> tuple[Memory, Heard]:
        """A blank `memory` and `heard`."""
        view, actions = game.tables, game.action_count
        voices, cases, whole = len(view.options), len(view.prior), np.int64
        track, work = self.belief.layout(actions)
        each = blank(voices, dtype=whole)
        heard = Heard(stack(track, voices), work, blank(voices, actions), each, each, blank(voices))
        opened = blank(cases, view.opened_size), blank(cases, dtype=whole)
        last = blank(np.diff(view.first_trait).max(), dtype=whole)
        room = blank(actions), blank(view.work_size)
        return Memory(*room, *opened, last, blank(1, dtype=whole)), heard

    def prime(self, heard: Heard, view: Any, random: Random) -> None:
        for voice in range(len(heard.chances)):
            chances = heard.chances[voice, : view.options[voice]]
            self.belief.prime(row(heard.tracks, voice), chances, random.fork(voice))
            heard.updates[voice] = 0

    def listen(self, heard: Heard, view: Any, inbox: Mail) -> None:
        for speaker in range(len(inbox.sent)):
            self.hear(heard, view, speaker, voice_in(inbox, view, speaker), inbox.actions[speaker])

    def hear(self, heard: Heard, view: Any, speaker: int, voice: int, action: int) -> None:
        """A round with news of a speaker, or with none if `voice` is negative."""
        if voice < 0:
            for silent in range(view.first_voice[speaker], view.first_voice[speaker + 1]):
                self.belief.miss(row(heard.tracks, silent))
            return
        track, chances = row(heard.tracks, voice), heard.chances[voice, : view.options[voice]]
        heard.step[voice] = self.belief.observe(track, heard.work, chances, widen(action))
        heard.action[voice] = action
        heard.updates[voice] += 1

    def begin(self, memory: Memory, view: Any, turn: Turn) -> None:
        memory.stage[0] = -1

    def decide(self, memory: Memory, heard: Heard, view: Any, turn: Turn) -> int:
        return self.respond(memory, heard, view, view.prior, turn)

    def respond(self, memory: Memory, heard: Heard, view: Any, weights: Floats, turn: Turn) -> int:
        """Choose, where the cases that fit the robot's type are as likely as their `weights`."""
        robot, (stage, type) = turn.robot, situation_in(turn.sensed)
        if memory.stage[0] != stage:
            memory.stage[0] = stage
            for case in range(len(memory.opened_at)):
                memory.opened_at[case] = -2
            for other in range(len(memory.last)):
                memory.last[other] = IDLE

        expected = memory.expected[: view.counts[stage, robot]]
        for action in range(len(expected)):
            expected[action] = 0.0
        for case in range(len(view.prior) if _keeps_up(view, robot) else 0):
            _follow(memory, heard, view, stage, case, robot)
        for case in view.grouped[view.group(view.first_trait[robot] + type)]:
            opened, updates = memory.opened[case], _follow(memory, heard, view, stage, case, robot)
            if memory.opened_at[case] < updates:
                view.open(stage, case, robot, heard.chances, opened)
                memory.opened_at[case] = updates
            view.close(stage, case, robot, heard.chances, opened, memory.work, weights, expected)
        memory.last[type] = self.choice.choose(expected, memory.last[type], turn)
        return widen(memory.last[type])

    def speak(self, memory: Any, heard: Any, view: Any, turn: Turn, note: Bytes) -> int:
        """The role goes low byte first, in as few bytes as it takes."""
        stage, type = situation_in(turn.sensed)
        role, size = view.role(stage, type), 0
        while role > 0:
            note[size] = role & 255
            role, size = role >> 8, size + 1
        return size


@jitable
def _follow(memory: Memory, heard: Heard, view: Any, stage: int, case: int, robot: int) -> int:
    """Move a kept average on, if it is one plain step behind. Return the teammate's `updates`."""
    voice = view.first_other(stage, case, robot)
    updates, step = widen(heard.updates[voice]), heard.step[voice]
    if updates - memory.opened_at[case] == 1 and not math.isnan(step):
        view.reopen(stage, case, robot, heard.action[voice], step, memory.opened[case])
        memory.opened_at[case] = updates
    return updates


@jitable
def _keeps_up(view: Any, robot: int) -> bool:
    """Whether a slice for each type that the robot may have next is less than one whole table."""
    types = view.first_trait[robot + 1] - view.first_trait[robot]
    return bool(not view.fixed and 1 < types < view.options[view.first_other(0, 0, robot)])


@jitable
def situation_in(sensed: Situation | None) -> tuple[int, int]:
    """The stage and the type. In a game with one of each, robots need sense nothing."""
    if sensed is None:
        return 0, 0
    return sensed.stage[0], sensed.type[0]


@jitable
def voice_in(inbox: Mail, view: Any, speaker: int) -> int:
    """The voice that a speaker's message is in, or −1 if there is no message that makes sense."""
    voice = widen(view.first_voice[speaker])
    for byte in range(inbox.sizes[speaker]):
        voice += widen(inbox.notes[speaker, byte]) << 8 * byte
    if inbox.sent[speaker] == 0 or voice >= view.first_voice[speaker + 1]:
        return -1
    return voice if 0 <= inbox.actions[speaker] < view.options[voice] else -1
