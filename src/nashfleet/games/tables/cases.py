"""The cases of a Bayesian game, as people write them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import Field

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.errors import SettingError, quote, suggest
from nashfleet.core.parts import Part
from nashfleet.games.tables import writing
from nashfleet.games.tables.form import Names

Label = tuple[str, ...]
"""What each player knows in a case: the state of the world, and its own type."""


class Case(Part):
    """One way that things may be, and its table."""

    types: dict[str, str] = Field(default_factory=dict)
    """The type of each player that has types, by the player's name. Only that player knows it."""

    state: str | None = None
    """The state of the world, which all players know."""

    prior: writing.Share | None = None
    """The chance of this case. Left out everywhere: all are equally likely."""

    payoffs: writing.Numbers
    """As in a `table` game."""


class Cases(NamedTuple):
    players: Names
    labels: list[Label]  # [case]
    prior: Floats  # [case]
    payoffs: Floats  # [case, action of each player…, player]


def read_cases(
    cases: Sequence[Case], players: Sequence[str] | None, pays: writing.Pays, key: tuple[str, ...]
) -> Cases:
    """Check the cases. Those that no player can tell apart become one, with their mean table."""
    if not cases:
        raise SettingError(key, "expected at least one case")
    count = len(players) if players else None
    tables = [
        writing.for_each_player(case.payoffs, pays, count, (*key, str(n), "payoffs"))
        for n, case in enumerate(cases)
    ]
    names = writing.name_players(players, tables[0].ndim - 1)
    typed = {player for case in cases for player in case.types}
    for n, (case, table) in enumerate(zip(cases, tables, strict=True)):
        at = (*key, str(n))
        if table.shape != tables[0].shape:
            sizes = [" × ".join(map(str, t.shape[:-1])) for t in (tables[0], table)]
            raise SettingError((*at, "payoffs"), "expected {} actions, found {}".format(*sizes))
        for unknown in case.types.keys() - set(names):
            problem = f"there is no player {quote(unknown)}; {suggest(unknown, names)}"
            raise SettingError((*at, "types"), problem)
        for lacking in sorted(typed.intersection(names) - case.types.keys()):
            raise SettingError((*at, "types"), f"expected a type for {quote(lacking)}")
        if (case.state is None) != (cases[0].state is None):
            raise SettingError((*at, "state"), "expected a state in every case, or in none")

    alike: dict[Label, list[int]] = {}
    for n, case in enumerate(cases):
        known = ([part for part in (case.state, case.types.get(name)) if part] for name in names)
        alike.setdefault(tuple(": ".join(parts) or "any" for parts in known), []).append(n)
    prior = writing.checked_prior([case.prior for case in cases], key)
    means = [
        np.average([tables[n] for n in same], 0, prior[same] if prior[same].any() else None)
        if len(same) > 1
        else tables[same[0]]
        for same in alike.values()
    ]
    chances = np.array([prior[same].sum() for same in alike.values()])
    return Cases(names, list(alike), chances, np.array(means))


def number_types(labels: Sequence[Label]) -> tuple[tuple[Names, ...], Ints]:
    """Each player's types in the order in which they first appear, and `[case, player]`."""
    numbers = [
        {name: n for n, name in enumerate(dict.fromkeys(own))} for own in zip(*labels, strict=True)
    ]
    cases = [[own[name] for own, name in zip(numbers, label, strict=True)] for label in labels]
    return tuple(map(tuple, numbers)), np.array(cases)
