"""The tables as kernels read them, and expected pay-offs.

A *trait* is one type of one player, numbered through all players. A *voice* is a player in one
role: a type where types are drawn, and a stage where they are fixed. `chances[voice, action]` are
beliefs, or frequencies.

A player's table is flat, with the other players' actions first, in order, and its own last.
Averaging over one other player then adds up whole slices, and shortens the table each time.
"""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.games.tables.form import Form


class Units(NamedTuple):
    """Each is `[stage, player]`. A true pay-off is `shift` + `unit` × the one in `Tables`."""

    shift: Floats
    unit: Floats
    span: Floats  # from the least to the most in `Tables`


@kernel
class Tables(NamedTuple):
    """The view: every robot knows every table, and the prior."""

    payoffs: Floats  # [stage, case, player, cell]
    counts: Ints  # [stage, player]: of actions
    cells: Ints  # [stage]: in a table
    prior: Floats  # [case]
    traits: Ints  # [case, player]
    first_trait: Ints  # [player], and one more
    first_voice: Ints  # likewise
    options: Ints  # [voice]: how many actions it has
    grouped: Ints  # the cases of trait 0, then those of trait 1, …
    group_starts: Ints  # [trait], and one more
    fixed: bool
    opened_size: int  # the most that `open` writes
    work_size: int  # the most that `expected` needs

    def role(self, stage: int, type: int) -> int:
        return stage if self.fixed else type

    def voice(self, stage: int, case: int, player: int) -> int:
        type = self.traits[case, player] - self.first_trait[player]
        return widen(self.first_voice[player] + self.role(stage, type))

    def group(self, trait: int) -> slice:
        """Where `grouped` has a trait's cases."""
        return slice(self.group_starts[trait], self.group_starts[trait + 1])

    def first_other(self, stage: int, case: int, player: int) -> int:
        """The voice that `open` averages over. A lone player has only its own."""
        return self.voice(stage, case, 1 if player == 0 and self.counts.shape[1] > 1 else 0)

    def open(self, stage: int, case: int, player: int, chances: Floats, out: Floats) -> None:
        """Average a player's table over the first other player."""
        table = self.payoffs[stage, case, player, : self.cells[stage]]
        if self.counts.shape[1] == 1:
            _mix(out, 0.0, table, 1.0)
        else:
            voice = self.first_other(stage, case, player)
            _average(table, chances[voice, : self.options[voice]], out)

    def reopen(
        self, stage: int, case: int, player: int, action: int, step: float, opened: Floats
    ) -> None:
        """Follow chances that have moved by `step` towards `action`."""
        if self.counts.shape[1] > 1:
            size = self.cells[stage] // self.options[self.first_other(stage, case, player)]
            table = self.payoffs[stage, case, player]
            _mix(opened, 1.0 - step, table[action * size : (action + 1) * size], step)

    def close(
        self,
        stage: int,
        case: int,
        player: int,
        chances: Floats,
        opened: Floats,
        work: Floats,
        weights: Floats,
        out: Floats,
    ) -> None:
        """Average over the remaining others, and add the result to `out` by the case's weight."""
        players, first = self.counts.shape[1], 1 if player == 0 else 0
        if players > 2:
            opened = opened[: self.cells[stage] // self.counts[stage, first]]
        for other in range(first + 1, players):
            if other != player:
                voice = self.voice(stage, case, other)
                size = _average(opened, chances[voice, : self.options[voice]], work)
                opened, work = work[:size], work[size:]
        _mix(out, 1.0, opened[: len(out)], weights[case])

    def expected(
        self,
        stage: int,
        player: int,
        trait: int,
        chances: Floats,
        weights: Floats,
        work: Floats,
        out: Floats,
    ) -> None:
        """What each action pays a trait, summed over its cases by their weights."""
        opened, rest = work[: self.opened_size], work[self.opened_size :]
        for action in range(len(out)):
            out[action] = 0.0
        for case in self.grouped[self.group(trait)]:
            if weights[case] > 0:
                self.open(stage, case, player, chances, opened)
                self.close(stage, case, player, chances, opened, rest, weights, out)


@jitable
def _mix(out: Floats, keep: float, more: Floats, share: float) -> None:
    for index in range(len(more)):
        out[index] = keep * out[index] + share * more[index]


@jitable
def _average(table: Floats, chances: Floats, out: Floats) -> int:
    """Average over a table's slowest axis, and return the size of what is left."""
    size = len(table) // len(chances)
    for index in range(size):
        out[index] = 0.0
    for action in range(len(chances)):
        if chances[action] != 0:
            _mix(out, 1.0, table[action * size : (action + 1) * size], chances[action])
    return size


def lay_out(form: Form) -> tuple[Tables, Units]:
    """A game's view."""
    counts = np.array([[len(names) for names in stage.actions] for stage in form.stages])
    cells, (stages, players) = counts.prod(axis=1), counts.shape
    payoffs = np.zeros((stages, len(form.prior), players, cells.max()))
    units = Units(*np.zeros((3, stages, players)))
    shrinking = []
    for stage, player in np.ndindex(stages, players):
        table = np.moveaxis(form.stages[stage].payoffs[..., player], 1 + player, -1)
        flat = payoffs[stage, :, player, : cells[stage]]
        flat[...] = table.reshape(flat.shape)
        for record, number in zip(units, _normalise(flat), strict=True):
            record[stage, player] = number
        others = np.delete(counts[stage], player)
        shrinking.append(cells[stage] // others.cumprod() if players > 1 else cells[[stage]])

    types = np.array([len(names) for names in form.types])
    first_trait = np.r_[0, types.cumsum()]
    traits = np.ascontiguousarray(form.cases + first_trait[:-1])
    opened_size = int(max(sizes[0] for sizes in shrinking))
    view = Tables(
        payoffs,
        counts,
        cells,
        np.array(form.prior),
        traits,
        first_trait,
        stages * np.arange(players + 1) if form.fixed else first_trait,
        counts.T.flatten() if form.fixed else counts[0].repeat(types),
        np.argsort(traits, axis=None, kind="stable") // players,
        np.r_[0, np.bincount(traits.ravel(), minlength=types.sum()).cumsum()],
        form.fixed,
        opened_size,
        opened_size + int(max(sizes[1:].sum() for sizes in shrinking)),
    )
    return view, units


def _normalise(payoffs: Floats) -> tuple[float, float, float]:
    """Bring pay-offs near 1, so that sums neither overflow nor drown in a large common part.

    The scale is a power of two, and there is a shift only if all have one sign, so that pay-offs
    which differ still do.
    """
    least, most = float(payoffs.min()), float(payoffs.max())
    shift = min(max(0.0, least), most)
    power = math.frexp(max(most - shift, shift - least))[1]
    np.ldexp(payoffs - shift, -power, out=payoffs)
    return shift, math.ldexp(1.0, power), math.ldexp(most - least, -power)
