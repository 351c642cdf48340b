"""Every combination of the values of some keys. The combinations are never all held at once."""

import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from nashfleet.core.errors import InputError, quote
from nashfleet.scenarios.loading import parse_change
from nashfleet.studies.recipes import Setting, plain

MAX_SETTINGS = 10**6

_NUMBER = r"\s*(-?\d{1,19}(?:\.\d{1,19})?)\s*"
_RANGE = re.compile(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?")
_TOKEN = re.compile(r"""(?<!\w)"(?:\\.|[^"\\])*"|(?<!\w)'[^']*'|.""", re.DOTALL)


@dataclass(frozen=True)
class Grid:
    """No key has the same value twice. The last key changes fastest."""

    axes: dict[str, list[Any]]

    @classmethod
    def of(cls, vary: Mapping[str, Iterable[Any]]) -> "Grid":
        """The grid that a user asks for."""
        if not (isinstance(vary, Mapping) and vary):
            raise InputError("expected a key to vary and its values, as in link.loss=0,0.3")
        axes, size = {}, 1
        for key, values in vary.items():
            axes[key] = _listed(key, values)
            size = _within_limit(size * len(axes[key]))
        for key, other in itertools.permutations(axes, 2):
            if other.startswith(f"{key}."):
                raise InputError(f"{other} is a part of {key}; vary one of the two")
        return cls({key: _distinct(plain(one, key) for one in own) for key, own in axes.items()})

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    def __iter__(self) -> Iterator[Setting]:
        for values in itertools.product(*self.axes.values()):
            yield dict(zip(self.axes, values, strict=True))

    def joined(self, other: "Grid") -> "Grid":
        """This grid, with the further values that `other` has for the same keys."""
        return Grid({key: _distinct(own + other.axes[key]) for key, own in self.axes.items()})


def identity(setting: Setting) -> str:
    """The same text for the same setting, whatever the order of its keys."""
    return json.dumps({key: _canonical(value) for key, value in setting.items()}, sort_keys=True)


def label(setting: Setting) -> str:
    """A setting as a message shows it."""
    return ", ".join(f"{key}={quote(value)}" for key, value in setting.items())


def parse_axes(texts: Iterable[str]) -> dict[str, list[Any]]:
    """Each `KEY=V1,V2,…`, where a value is TOML, a bare word, or the numbers `FROM:TO[:STEP]`."""
    axes: dict[str, list[Any]] = {}
    for text in texts:
        key, _, values = (piece.strip() for piece in text.partition("="))
        if not (key and all(pieces := _split(values))):
            raise InputError(f"--vary: expected KEY=V1,V2,…, found {quote(text)}")
        if key in axes:
            raise InputError(f"--vary: {key} is given twice; list all its values in one")
        axes[key] = [value for piece in pieces for value in _values(key, piece)]
        _within_limit(math.prod(map(len, axes.values())))
    return axes


def _split(text: str) -> list[str]:
    """The pieces between the commas that are outside any list, table or quotes."""
    pieces, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and depth == 0:
            pieces.append("")
        else:
            pieces[-1] += token
    return [piece.strip() for piece in pieces]


def _values(key: str, piece: str) -> list[Any]:
    if not (match := _RANGE.fullmatch(piece)):
        return [parse_change(f"{key}={piece}")[1]]
    # In decimals, so that 0:1:0.1 gives the same 0.3 as typing it would.
    first, last, step = (Decimal(number or 1) for number in match.groups())
    if not (step > 0 and 0 <= (last - first) / step < MAX_SETTINGS):
        expected = f"FROM:TO:STEP going up, in at most {MAX_SETTINGS:,} steps"
        raise InputError(f"--vary {key}: expected {expected}, found {quote(piece)}")
    if "." not in piece:
        return list(range(int(first), int(last) + 1, int(step)))
    return [float(first + index * step) for index in range(int((last - first) / step) + 1)]


def _listed(key: str, values: Any) -> list[Any]:
    many = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    listed = list(itertools.islice(values, MAX_SETTINGS + 1)) if many else []
    if not (isinstance(key, str) and 1 <= len(listed) <= MAX_SETTINGS):
        expected = f"a list of 1 to {MAX_SETTINGS:,} values"
        raise InputError(f"{key}: expected {expected}, found {quote(values)}")
    return listed


def _within_limit(size: int) -> int:
    if size > MAX_SETTINGS:
        raise InputError(f"{size:,} settings are past the limit of {MAX_SETTINGS:,}")
    return size


def _distinct(values: Iterable[Any]) -> list[Any]:
    firsts: dict[str, Any] = {}
    for value in values:
        firsts.setdefault(identity({"": value}), value)
    return list(firsts.values())


def _canonical(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
