"""Gambit's `.nfg` files of games in strategic form.

    NFG 1 R "title" { "player"… } strategies ["comment"] body

`strategies` is `{ count… }` or `{ { "name"… }… }`. The body lists the joint actions with the first
player's changing fastest: either every player's pay-off for each, or a list of outcomes
`{ { "name" pay-off… }… }` and then an outcome's number for each, where 0 pays nothing.
"""

import math
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote
from nashfleet.core.limits import MAX_PAYOFF, MAX_PLAYERS, require_memory
from nashfleet.formats.files import read_text
from nashfleet.formats.numbers import parse_fraction

Item = TypeVar("Item")
Check = Callable[[Any], Any]  # of one number, or of each in an array

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}"]|[^\s,{}"]+', re.DOTALL)


class StrategicGame(NamedTuple):
    players: tuple[str, ...]
    actions: tuple[tuple[str, ...], ...]  # [player]
    payoffs: Floats  # [action of each player…, player]


class _Tokens:
    """The text, a token at a time. `word` is the next one, and empty at the end."""

    def __init__(self, path: Path) -> None:
        self.path, self.text = path, read_text(path)
        self._matches = _TOKEN.finditer(self.text)
        self.word, self.at = "", 0
        self.take()

    def take(self) -> str:
        word, match = self.word, next(self._matches, None)
        self.word, self.at = (match[0], match.start()) if match else ("", len(self.text.rstrip()))
        return word

    def refuse(self, expected: str) -> NoReturn:
        line = self.text.count("\n", 0, self.at) + 1
        found = quote(self.word) if self.word else "the end of the file"
        raise InputError(f"{self.path}, line {line}: expected {expected}, found {found}")

    def expect(self, *words: str, what: str = "") -> None:
        if self.word.upper() not in words:
            self.refuse(what or " or ".join(words))
        self.take()

    def has_name(self) -> bool:
        return len(self.word) > 1 and self.word[0] == '"'

    def name(self, what: str) -> str:
        if not self.has_name():
            self.refuse(f"{what} between quotes")
        return self.take()[1:-1]

    def number(self, what: str, fits: Check) -> float:
        if not fits(number := parse_fraction(self.word)):
            self.refuse(what)
        self.take()
        return number

    def listed(self, item: Callable[[], Item]) -> list[Item]:
        """One or more items between braces."""
        self.expect("{")
        items = [item()]
        while self.word != "}":
            items.append(item())
        self.take()
        return items

    def rest(self, count: int, what: str, fits: Check) -> Floats:
        """The `count` numbers that end the file, read at once since there may be millions."""
        words = self.text[self.at :].replace(",", " ").split() if self.word else []
        try:
            numbers = np.array(words[:count], np.float64)
        except ValueError:
            numbers = np.array([parse_fraction(word) for word in words[:count]])
        good = int(np.argmin(np.append(np.asarray(fits(numbers)), False)))
        if not good == count == len(words):
            for _ in range(good):
                self.take()
            end = f"the end of the file after {count:,} numbers"
            self.refuse(f"{what} ({good + 1:,} of {count:,})" if good < count else end)
        return numbers


def read_nfg(path: Path) -> StrategicGame:
    """The game in a file. A player or a strategy with no name of its own gets its number."""
    tokens = _Tokens(path)
    tokens.expect("NFG", what="a Gambit game, which starts with NFG")
    tokens.expect("1", what="version 1")
    tokens.expect("R", "D")
    tokens.name("a title")
    players = tokens.listed(lambda: tokens.name("a player's name"))
    if len(players) > MAX_PLAYERS:
        raise InputError(f"{path}: {len(players):,} players are past the limit of {MAX_PLAYERS}")

    tokens.expect("{")
    named = tokens.word == "{"
    if named:
        names = [tokens.listed(lambda: tokens.name("a strategy's name")) for _ in players]
        counts = [len(own) for own in names]
    else:
        what = "a number of strategies"
        counts = [int(tokens.number(what, _whole(1, math.inf))) for _ in players]
    tokens.expect("}", what=f"}} after the strategies of {len(players)} players")
    cells = math.prod(counts)
    require_memory(32 * cells * len(players), f"{path}: this game", "use a smaller one")
    if tokens.has_name():
        tokens.take()

    if tokens.word == "{":
        outcomes = _outcomes(tokens, len(players))
        what = f"an outcome's number, from 0 to {len(outcomes) - 1}"
        flat = outcomes[tokens.rest(cells, what, _whole(0, len(outcomes) - 1)).astype(np.int64)]
    else:
        flat = tokens.rest(cells * len(players), "a pay-off", _payable)
    payoffs = flat.reshape(*counts[::-1], -1).transpose(*range(len(counts))[::-1], -1)
    actions = names if named else [[""] * count for count in counts]
    return StrategicGame(_labels(players, "player "), tuple(map(_labels, actions)), payoffs)


def _outcomes(tokens: _Tokens, players: int) -> Floats:
    """`[outcome, player]`, with outcome 0."""
    outcomes = [[0.0] * players]
    what, end = f"a pay-off for each of {players} players", f"}} after {players} pay-offs"
    tokens.expect("{")
    while tokens.word != "}":
        tokens.expect("{", what="{ to start an outcome, or } to end them")
        tokens.name("an outcome's name")
        outcomes.append([tokens.number(what, _payable) for _ in range(players)])
        tokens.expect("}", what=end)
    tokens.take()
    return np.array(outcomes)


def _payable(numbers: Any) -> Any:
    return abs(numbers) <= MAX_PAYOFF


def _whole(least: float, most: float) -> Check:
    return lambda n: (least <= n) & (n <= min(most, MAX_PAYOFF)) & (n == np.floor(n))


def _labels(written: list[str], prefix: str = "") -> tuple[str, ...]:
    """Names that all differ, as the file's need not."""
    plain = (" ".join(re.sub(r'\\(["\\])', r"\1", name).split()) for name in written)
    names = [name or f"{prefix}{n}" for n, name in enumerate(plain, 1)]
    while (uses := Counter(names)).most_common(1)[0][1] > 1:
        names = [f"{name}_{n}" if uses[name] > 1 else name for n, name in enumerate(names, 1)]
    return tuple(names)
