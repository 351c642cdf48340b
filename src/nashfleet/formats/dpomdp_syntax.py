"""The words of a `.dpomdp` file: statements, numbers, and things named or numbered."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.formats.dpomdp_model import Names, numbered

HEADERS = ("agents", "discount", "values", "states", "start", "actions", "observations")
TABLES = ("T", "O", "R")
_KEYS = (*HEADERS, "start include", "start exclude", *TABLES)

_COMMENT_OR_TEXT = re.compile(r"#.*|([^\s#][^#\n]*)")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_WHOLE = re.compile(r"\d{1,12}", re.ASCII)

Index = tuple[int | slice, ...]


class Fault(InputError):
    """A mistake on one line. The reader adds the file's name."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


class Line(NamedTuple):
    number: int
    words: list[str]


class Statement(NamedTuple):
    """`key: field : field : body`, where the body may run on over lines that have no colon."""

    line: int
    key: str
    fields: list[str]
    body: list[Line]

    @property
    def words(self) -> list[str]:
        return [word for line in self.body for word in line.words]

    def numbers(self, what: str, low: float, high: float) -> list[float]:
        """The body as numbers."""
        for line, words in self.body:
            for word in words:
                if not (_NUMBER.fullmatch(word) and low <= float(word) <= high):
                    raise Fault(line, f"expected {what}, found {quote(word)}")
        return [float(word) for word in self.words]


def statements(text: str) -> Iterator[Statement]:
    """The statements of a file, without its comments and empty lines."""
    current, number, counted = None, 1, 0
    for match in _COMMENT_OR_TEXT.finditer(text):
        if match[1] is None:
            continue
        number, counted = number + text.count("\n", counted, match.start()), match.start()
        *fields, rest = match[1].replace('"', " ").split(":")
        if fields:
            if current:
                yield current
            key = " ".join(fields[0].split())
            if key not in _KEYS:
                raise Fault(number, f"{quote(key)} begins no statement; {suggest(key, _KEYS)}")
            current = Statement(number, key, fields[1:], [])
        if current is None:
            raise Fault(number, f"expected 'agents:', found {quote(rest.strip())}")
        if words := rest.split():
            current.body.append(Line(number, words))
    if current:
        yield current


class Declared:
    """A list of names, or only a count, which is not spelled out until it is known to fit."""

    def __init__(self, line: int, words: list[str], noun: str) -> None:
        self.noun = noun
        self._places: dict[str, int] = {}
        words = " ".join(words).replace(",", " ").split()
        if len(words) == 1 and _WHOLE.fullmatch(words[0]):
            self.count, words = int(words[0]), []
        else:
            self.count = len(words)
        if not self.count:
            raise Fault(line, f"expected at least one {noun}")
        for place, word in enumerate(words):
            if word == "*" or _NUMBER.fullmatch(word):
                raise Fault(line, f"expected one count or a list of names, found {quote(word)}")
            if self._places.setdefault(word, place) != place:
                raise Fault(line, f"the name {quote(word)} is given twice")

    @property
    def names(self) -> Names:
        return tuple(self._places) or numbered(self.count)

    def find(self, line: int, word: str) -> int | slice:
        """What a name, an index or `*` stands for."""
        if word == "*":
            return slice(None)
        if word in self._places:
            return self._places[word]
        if _WHOLE.fullmatch(word) and int(word) < self.count:
            return int(word)
        by_name = self._places and not _NUMBER.fullmatch(word)
        hint = (
            suggest(word, self._places)
            if by_name and self.count <= 20
            else f"expected {'a name or ' if by_name else ''}0 to {self.count - 1}"
        )
        raise Fault(line, f"{quote(word)} is no {self.noun}; {hint}")


class Axis:
    """What one field of a statement ranges over: the states, or a choice for each agent."""

    def __init__(self, noun: str, parts: Sequence[Declared]) -> None:
        self.noun, self.parts = noun, parts
        self.shape = tuple(part.count for part in parts)
        self.size = math.prod(self.shape)
        self.whole: Index = (slice(None),) * len(parts)
        self._known: dict[str, Index] = {}  # a long file repeats a few fields many times

    def find(self, line: int, field: str) -> Index:
        """An index for each part."""
        if field not in self._known:
            self._known[field] = self._read(line, field.split())
        return self._known[field]

    def name(self, index: int) -> str:
        """The words for a joint index."""
        places = np.unravel_index(index, self.shape)
        return " ".join(part.names[place] for part, place in zip(self.parts, places, strict=True))

    def _read(self, line: int, words: list[str]) -> Index:
        if len(words) == len(self.parts):
            return tuple(part.find(line, w) for part, w in zip(self.parts, words, strict=True))
        if words == ["*"]:
            return self.whole
        if len(words) == 1 and _WHOLE.fullmatch(words[0]) and int(words[0]) < self.size:
            return tuple(map(int, np.unravel_index(int(words[0]), self.shape)))
        forms = f"a word for each of the {len(self.parts)} agents" if self.parts[1:] else "a name"
        raise Fault(
            line,
            f"expected {self.noun} ({forms}, an index from 0 to {self.size - 1}, or *), "
            f"found {quote(' '.join(words))}",
        )
