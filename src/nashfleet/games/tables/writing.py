"""Tables as people write them: nested lists of numbers or fractions, with names."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, PlainValidator

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import SettingError, quote
from nashfleet.core.limits import MAX_PAYOFF
from nashfleet.core.parts import AS_JSON, Chance
from nashfleet.formats.numbers import parse_fraction
from nashfleet.formats.tables import numbered
from nashfleet.games.tables.form import Names, require_room

_PRIOR_SLACK = 1e-6


def _numbers(value: Any) -> Floats:
    try:
        array = np.array(value)
    except ValueError:
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        array = np.array(_read_nested(value, "")[0])
    array = array.astype(np.float64)
    if array.size == 0:
        raise ValueError("expected at least one number")
    for place in np.argwhere(~(abs(np.atleast_1d(array)) <= MAX_PAYOFF))[:1]:
        found, at = np.atleast_1d(array)[tuple(place)], "".join(f"[{n}]" for n in place)
        raise ValueError(f"{at}: expected a number within ±{MAX_PAYOFF:g}, found {found}")
    return array


def _read_nested(value: Any, at: str) -> tuple[Any, tuple[int, ...]]:
    """The numbers and their shape, by a slower way that can say where a fault is."""
    if not isinstance(value, list | tuple | np.ndarray):
        if np.isnan(number := parse_fraction(str(value))):
            problem = f'expected a number, or a fraction such as "1/3", found {quote(value)}'
            raise ValueError(f"{at}: {problem}" if at else problem)
        return number, ()
    if at.count("[") >= 63:
        raise ValueError("expected lists nested at most 63 deep")
    rows = [_read_nested(row, f"{at}[{n}]") for n, row in enumerate(value)]
    for n, (_, shape) in enumerate(rows):
        if shape != rows[0][1]:
            expected = f"{_size(rows[0][1])} as in {at}[0]"
            raise ValueError(f"{at}[{n}]: expected {expected}, found {_size(shape)}")
    return [row for row, _ in rows], (len(rows), *(rows[0][1] if rows else ()))


def _size(shape: Sequence[int]) -> str:
    count = " × ".join(map(str, shape))
    return f"{count} numbers" if shape and tuple(shape) != (1,) else "1 number"


def _names(value: Any) -> list[str]:
    if not (
        isinstance(value, list | tuple) and value and all(type(n) in (str, int) for n in value)
    ):
        raise ValueError(f"expected a list of names, found {quote(value)}")
    names: dict[str, None] = {}
    for name in map(str, value):
        if name in names:
            raise ValueError(f"{quote(name)} is given twice")
        names[name] = None
    return list(names)


def _action_names(value: Any) -> Any:
    nested = isinstance(value, list | tuple) and any(isinstance(v, list | tuple) for v in value)
    return [_names(names) for names in value] if nested else _names(value)


def _fraction(value: Any) -> Any:
    return _read_nested(value, "")[0] if isinstance(value, str) else value


Numbers = Annotated[Any, PlainValidator(_numbers), AS_JSON]
NameList = Annotated[Any, PlainValidator(_names)]
ActionNames = Annotated[Any, PlainValidator(_action_names)]
Share = Annotated[Chance, BeforeValidator(_fraction)]
Pays = Literal["each", "shared", "zero-sum"]


def for_each_player(
    payoffs: Floats, pays: Pays, players: int | None, key: tuple[str, ...], leading: int = 0
) -> Floats:
    """Pay-offs with a last axis for the player. `leading` axes come before the actions'."""
    shape = payoffs.shape[leading:]
    count = players or (2 if pays == "zero-sum" else len(shape) - (pays == "each"))
    if pays == "zero-sum" and count != 2:
        raise SettingError(("pays",), f"a zero-sum game has 2 players, and this has {count}")
    if count < 1 or shape[count:] != ((count,) if pays == "each" else ()) or len(shape) < count:
        cell = "a pay-off for each player" if pays == "each" else "one pay-off"
        other = '; for one number in a cell, set pays = "shared" or "zero-sum"' * (pays == "each")
        each = f"each of {players} players" if players else "each player"
        expected = f"a level of lists for the actions of {each}, and then {cell}"
        raise SettingError(key, f"expected {expected}, found {_size(shape)}{other}")
    require_room(shape[:count], int(np.prod(payoffs.shape[:leading])))
    if pays == "zero-sum":
        return np.stack([payoffs, -payoffs], axis=-1)
    return payoffs if pays == "each" else np.repeat(payoffs[..., None], count, axis=-1)


def name_players(names: Sequence[str] | None, count: int) -> Names:
    return tuple(names) if names else numbered("player", count)


def name_actions(
    names: Any, players: Names, counts: Sequence[int], key: tuple[str, ...] = ("actions",)
) -> tuple[Names, ...]:
    """Each player's actions, from a list for each, one list for all, or none."""
    if names is None:
        return tuple(numbered("action", count) for count in counts)
    each = [names] * len(players) if isinstance(names[0], str) else names
    if len(each) != len(players):
        raise SettingError(key, f"expected a list for each of {len(players)} players")
    for player, own, count in zip(players, each, counts, strict=True):
        if len(own) != count:
            problem = f"{quote(player)} has {len(own)} named here and {count} in the pay-offs"
            raise SettingError(key, problem)
    return tuple(map(tuple, each))


def checked_prior(chances: Sequence[float | None] | Floats, key: tuple[str, ...]) -> Floats:
    """Chances that sum to 1. If none is given, all are equal."""
    missing = [n for n, chance in enumerate(chances) if chance is None]
    if len(missing) == len(chances):
        return np.full(len(chances), 1 / len(chances))
    if missing:
        raise SettingError((*key, str(missing[0]), "prior"), "required, since others have one")
    prior = np.array(chances, np.float64)
    if prior.min() < 0:
        raise SettingError(key, f"expected chances from 0 to 1, found {prior.min():g}")
    if abs(prior.sum() - 1) > _PRIOR_SLACK:
        terms = " + ".join(f"{chance:g}" for chance in prior[:8]) + " + …" * (len(prior) > 8)
        problem = f"expected prior chances that sum to 1, found {terms} = {prior.sum():.7g}"
        raise SettingError(key, problem)
    return prior / float(prior.sum())
