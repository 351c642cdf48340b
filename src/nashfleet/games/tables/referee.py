"""Judging play exactly: what each player could gain by changing alone.

A player's gain is summed over its types, by their weights. Exploitability is the largest gain of
any one player when all act by their frequencies; a type that never played counts as uniform.
"""

from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Floats, Ints, blank
from nashfleet.core.jit import kernel, seldom
from nashfleet.core.protocol import IDLE
from nashfleet.games.tables.view import Tables

_ROUNDING = 1e-12  # in a sum over cases; within one table, pay-offs compare exactly


@kernel
class Referee(NamedTuple):
    tallies: Floats  # [voice, action]
    last: Ints  # [voice]: its latest action
    weights: Floats  # [case]: the prior, or certainty of the case that was fixed
    chances: Floats  # [voice, action]: the strategies being judged
    gains: Floats  # [player]
    worth: Floats  # [player]: its expected pay-off
    expected: Floats
    work: Floats

    def begin(self, view: Tables, case: int) -> None:
        for voice in range(len(self.last)):
            self.last[voice] = IDLE
            for action in range(view.options[voice]):
                self.tallies[voice, action] = 0.0
        for other in range(len(self.weights)):
            certain = 1.0 if other == case else 0.0
            self.weights[other] = certain if view.fixed else view.prior[other]

    def note(self, voice: int, action: int) -> bool:
        """Note an action, and return whether it is a change."""
        before, self.last[voice] = self.last[voice], action
        self.tallies[voice, action] += 1.0
        return bool(before != action)

    def is_equilibrium(self, view: Tables, stage: int) -> bool:
        """Whether the latest actions are one."""
        _judge(self, view, stage, True)
        slack = 0.0 if view.fixed or len(view.prior) == 1 else _ROUNDING
        holds = True
        for gain in self.gains:
            holds &= gain <= slack
        return holds

    def judge_frequencies(self, view: Tables, stage: int) -> None:
        """Set `chances`, `gains` and `worth`."""
        _judge(self, view, stage, False)


@seldom
def _judge(referee: Referee, view: Tables, stage: int, latest: bool) -> None:
    for voice in range(len(referee.last)):
        total, options = 0.0, view.options[voice]
        for action in range(options):
            total += referee.tallies[voice, action]
        for action in range(options):
            sure = 1.0 if action == referee.last[voice] else 0.0
            share = sure if latest else referee.tallies[voice, action] / max(total, 1.0)
            referee.chances[voice, action] = share if total > 0 else 1.0 / options

    for player in range(len(referee.gains)):
        expected = referee.expected[: view.counts[stage, player]]
        referee.gains[player] = referee.worth[player] = 0.0
        first = view.first_trait[player]
        for trait in range(first, view.first_trait[player + 1]):
            view.expected(
                stage, player, trait, referee.chances, referee.weights, referee.work, expected
            )
            own = referee.chances[view.first_voice[player] + view.role(stage, trait - first)]
            best = expected[0]
            for payoff in expected:
                best = max(best, payoff)
            for action in range(len(expected)):
                referee.gains[player] += own[action] * (best - expected[action])
                referee.worth[player] += own[action] * expected[action]


def referee_layout(view: Tables) -> Referee:
    voices, actions, each = len(view.options), view.options.max(), blank(view.counts.shape[1])
    table, last = blank(voices, actions), blank(voices, dtype=np.int64)
    room = blank(actions), blank(view.work_size)
    return Referee(table, last, blank(len(view.prior)), table, each, each, *room)
