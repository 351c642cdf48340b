"""Inferring fixed types from actions.

Each type of each teammate is a model of it: a robot that responds to what has been announced, by
that type's pay-offs. With r an action's regret as a share of the largest, the model gives it a
chance in proportion to 0.02 + exp(−4r), mixed with inertia and with wrong observations. A type's
weight is the prior times the product of these chances, and carries over from stage to stage.

To know what its teammates respond to, a robot follows its own announcements as they do. All its
beliefs are therefore in `memory`, and `heard` only holds the latest messages.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nashfleet.beliefs.confusion import confusion
from nashfleet.core.arrays import Bytes, Floats, Ints, blank
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.core.protocol import IDLE, Mail, Turn
from nashfleet.core.random import Random
from nashfleet.learners import by_type

_SHARPNESS, _SLIP = 4.0, 0.02
_MOST_DOUBT = 20.0  # in logs: a type that was wrongly ruled out can come back in a few rounds


class Latest(NamedTuple):
    voice: Ints  # [speaker]: −1 where nothing came
    action: Ints  # [speaker]
    key: Any  # [0]: of the random numbers for first beliefs, which all robots share


class Memory(NamedTuple):
    own: by_type.Memory
    heard: by_type.Heard
    evidence: Floats  # [trait]: in logs; a robot's likeliest type has 0
    weights: Floats  # [case]: the posterior from what was announced, up to a factor
    trait: Ints  # [0]: its own


@kernel
class Inferring(NamedTuple):
    """A `Talker`."""

    inner: by_type.ByType
    error: float

    def layouts(self, game: Any) -> tuple[Memory, Latest]:
        """A blank `memory` and `heard`."""
        view, each = game.tables, blank(len(game.robot_names), dtype=np.int64)
        weights = blank(view.first_trait[-1]), blank(len(view.prior))
        memory = Memory(*self.inner.layouts(game), *weights, blank(1, dtype=np.int64))
        return memory, Latest(each, each, blank(1, dtype=np.uint64))

    def type_weights(self, memory: Memory, view: Any) -> Floats:
        """The chance that the robot gives to each type of each robot, knowing its own."""
        cases = view.grouped[view.group(memory.trait[0])]
        weights = np.zeros(len(memory.evidence))
        np.add.at(weights, view.traits[cases], memory.weights[cases, None])
        return weights / max(memory.weights[cases].sum(), np.finfo(float).tiny)

    def prime(self, heard: Latest, view: Any, random: Random) -> None:
        heard.key[0] = random.key

    def listen(self, heard: Latest, view: Any, inbox: Mail) -> None:
        for speaker in range(len(inbox.sent)):
            heard.voice[speaker] = by_type.voice_in(inbox, view, speaker)
            heard.action[speaker] = inbox.actions[speaker]

    def begin(self, memory: Memory, view: Any, turn: Turn) -> None:
        self.inner.begin(memory.own, view, turn)
        memory.trait[0] = view.first_trait[turn.robot] + by_type.situation_in(turn.sensed)[1]
        for trait in range(len(memory.evidence)):
            memory.evidence[trait] = 0.0
        _posterior(memory, view)

    def decide(self, memory: Memory, heard: Latest, view: Any, turn: Turn) -> int:
        if turn.round == 1:
            self.inner.prime(memory.heard, view, Random(heard.key[0]))
        # Each action answered the beliefs of before any of them, so all are weighed first.
        for speaker in range(len(heard.voice)):
            voice, action = self.announced(memory, heard, view, turn, speaker)
            if voice >= 0 and view.first_trait[speaker + 1] - view.first_trait[speaker] > 1:
                self.weigh(memory, view, speaker, voice, action)
        _posterior(memory, view)
        for speaker in range(len(heard.voice)):
            voice, action = self.announced(memory, heard, view, turn, speaker)
            self.inner.hear(memory.heard, view, speaker, voice, action)
        return self.inner.respond(memory.own, memory.heard, view, memory.weights, turn)

    def speak(self, memory: Memory, heard: Latest, view: Any, turn: Turn, note: Bytes) -> int:
        return self.inner.speak(memory.own, memory.heard, view, turn, note)

    def announced(
        self, memory: Memory, heard: Latest, view: Any, turn: Turn, speaker: int
    ) -> tuple[int, int]:
        """A speaker's voice and action. The robot's own is garbled as its teammates' would be."""
        if speaker != turn.robot:
            return heard.voice[speaker], heard.action[speaker]
        if turn.action == IDLE:
            return -1, IDLE
        voice = widen(view.first_voice[speaker] + memory.own.stage[0])
        action, options = turn.action, view.options[voice]
        if turn.random.uniform(3) < self.error:
            action = (action + 1 + turn.random.below(4, options - 1)) % options
        return voice, action

    def weigh(self, memory: Memory, view: Any, speaker: int, voice: int, action: int) -> None:
        """Credit each type of a speaker with the chance that it gives to an action."""
        heard, stage = memory.heard, voice - view.first_voice[speaker]
        expected = memory.own.expected[: view.options[voice]]
        slope, floor = confusion(self.error, len(expected))
        sticks = self.inner.choice.stickiness() if heard.updates[voice] > 0 else 0.0
        kept = sticks if action == heard.action[voice] else 0.0
        first, end, top = view.first_trait[speaker], view.first_trait[speaker + 1], -math.inf
        for trait in range(first, end):
            view.expected(
                stage, speaker, trait, heard.chances, memory.weights, memory.own.work, expected
            )
            chance = kept + (1.0 - sticks) * _chance_of(action, expected)
            memory.evidence[trait] += math.log(max(slope * chance + floor, 1e-300))
            top = max(top, memory.evidence[trait])
        for trait in range(first, end):
            memory.evidence[trait] = max(memory.evidence[trait] - top, -_MOST_DOUBT)


@jitable
def _posterior(memory: Memory, view: Any) -> None:
    for case in range(len(view.prior)):
        evidence = 0.0
        for trait in view.traits[case]:
            evidence += memory.evidence[trait]
        memory.weights[case] = view.prior[case] * math.exp(evidence)


@jitable
def _chance_of(action: int, expected: Floats) -> float:
    """The chance that a robot which expects these pay-offs responds with `action`."""
    best, worst = -math.inf, math.inf
    for payoff in expected:
        best, worst = max(best, payoff), min(worst, payoff)
    span, total = best - worst if best > worst else 1.0, 0.0
    for payoff in expected:
        total += _SLIP + math.exp(_SHARPNESS * (payoff - best) / span)
    return (_SLIP + math.exp(_SHARPNESS * (expected[action] - best) / span)) / total
