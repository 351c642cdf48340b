"""The one form that every game of tables takes, however it was written down.

Nature picks a *case*, which gives each player a type. Each *stage* has a table for each case. A
plain table is one case and one stage.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.errors import InputError
from nashfleet.core.limits import MAX_PLAYERS, require_memory

END = -1
Names = tuple[str, ...]


class Stage(NamedTuple):
    actions: tuple[Names, ...]  # [player]
    payoffs: Floats  # [case, action of each player…, player]
    name: str = ""
    following: Ints | int = END  # [action of each player…]: the next stage


class Form(NamedTuple):
    players: Names
    types: tuple[Names, ...]  # [player]
    cases: Ints  # [case, player]: its type
    prior: Floats  # [case]
    stages: tuple[Stage, ...]
    fixed: bool = False  # whether one case is drawn for the whole run, or one for each round


def plain_form(players: Names, actions: tuple[Names, ...], payoffs: Floats) -> Form:
    """A game with no types, from `payoffs[action of each player…, player]`."""
    cases = np.zeros((1, len(players)), np.int64)
    stage = Stage(actions, payoffs[None])
    return Form(players, (("any",),) * len(players), cases, np.ones(1), (stage,))


def possible(form: Form) -> Form:
    """The game without the cases that have no chance."""
    kept = form.prior > 0
    stages = tuple(stage._replace(payoffs=stage.payoffs[kept]) for stage in form.stages)
    return form._replace(cases=form.cases[kept], prior=form.prior[kept], stages=stages)


def require_room(counts: Sequence[int], tables: int = 1) -> None:
    """Refuse a game with these numbers of actions, before any table of it is made."""
    if len(counts) > MAX_PLAYERS:
        raise InputError(f"{len(counts):,} players are past the limit of {MAX_PLAYERS}")
    size = tables * math.prod(counts) * len(counts)
    require_memory(4 * 8 * size, "the tables of this game", "use fewer players, actions or types")


def strategic_form(form: Form) -> Form:
    """The plain game in which an action says what to do as each type."""
    (stage,), players = form.stages, range(len(form.players))
    shapes = [(len(stage.actions[i]),) * len(form.types[i]) for i in players]
    require_room([math.prod(shape) for shape in shapes], tables=2)
    plans = [np.indices(shape).reshape(len(shape), -1) for shape in shapes]  # [type, plan]
    payoffs = sum(
        chance * table[np.ix_(*(plans[i][case[i]] for i in players))]
        for chance, case, table in zip(form.prior, form.cases, stage.payoffs, strict=True)
    )

    def spell(types: Names, actions: Names, plan: Ints) -> str:
        words = [f"{actions[action]} if {name}" for name, action in zip(types, plan, strict=True)]
        return ", ".join(words) if len(types) > 1 else str(actions[plan[0]])

    names = (tuple(spell(form.types[i], stage.actions[i], p) for p in plans[i].T) for i in players)
    return plain_form(form.players, tuple(names), np.asarray(payoffs))
