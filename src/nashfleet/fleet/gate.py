"""What every packet passes first: its size, its rate, its version and its terms."""

import json
import logging
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from nashfleet.core.errors import quote
from nashfleet.fleet.keys import OPERATOR
from nashfleet.fleet.terms import Terms, differences, digest_of
from nashfleet.fleet.wire import (
    MAX_PACKET_BYTES,
    PREFIX_BYTES,
    VERSION,
    Dropped,
    Kind,
    prefix,
    read_prefix,
)

log = logging.getLogger("nashfleet")

_REFILL_EVERY = 0.05  # seconds
_SPARE_PACKETS = 32
_ANSWER_EVERY = 0.5  # seconds
_MOST_STRANGERS = 300


class Stranger(NamedTuple):
    """A peer with other terms."""

    difference: str
    running: bool
    since: float


class _Statement(BaseModel):
    running: bool
    terms: Terms


class Gate:
    """Members are numbered as in `signs`: the robots, and then the operator."""

    def __init__(self, terms: Terms, signs: Sequence[str]) -> None:
        self.digest = digest_of(terms)
        self.dropped: Counter[str] = Counter()
        self.strangers: dict[str, Stranger] = {}

        self._terms = terms
        self._numbers = {sign: number for number, sign in enumerate(signs)}
        self._kinds = {prefix(kind, self.digest): kind for kind in Kind}
        self._credit: list[int] = []
        self._next_refill = self._next_answer = -math.inf
        self._must_answer = False

    def admit(self, sign: str, data: bytes, now: float) -> tuple[int, Kind]:
        """The member that sent a packet, and its kind. Anything else raises `Dropped`."""
        if now >= self._next_refill:
            self.refill(now)
        number = self._numbers.get(sign, -1)  # those that we do not know share one allowance
        self._credit[number] -= 1
        if len(data) > MAX_PACKET_BYTES:
            raise Dropped("oversized")
        if self._credit[number] < 0:
            raise Dropped("flood")
        kind = self._kinds.get(data[:PREFIX_BYTES])
        if kind is None or number < 0:
            self._meet(sign, data, now)
            raise Dropped("stranger")
        return number, kind

    def refill(self, now: float) -> None:
        """Allow each peer what it may need in one round: to pass on everyone's frame, twice."""
        self._credit = [2 * len(self._numbers) + _SPARE_PACKETS] * (len(self._numbers) + 1)
        self._next_refill = now + _REFILL_EVERY

    def answers(self, running: bool, now: float) -> list[bytes]:
        """Our terms in full, if a stranger has been heard of late."""
        if not self._must_answer or now < self._next_answer:
            return []
        self._must_answer, self._next_answer = False, now + _ANSWER_EVERY
        statement = json.dumps({"running": running, "terms": self._terms})
        return [prefix(Kind.TERMS, self.digest) + statement.encode()]

    def _meet(self, sign: str, data: bytes, now: float) -> None:
        version, kind, digest = read_prefix(data)
        if version != VERSION:
            difference, running = f"the wire format is {VERSION} here and {version} there", False
        elif digest == self.digest:
            raise Dropped("malformed")
        elif kind == Kind.TERMS:
            try:
                theirs = _Statement.model_validate_json(data[PREFIX_BYTES:])
            except ValidationError:
                raise Dropped("malformed") from None
            difference, running = differences(self._terms, theirs.terms), theirs.running
        else:
            self._must_answer = True
            return
        if sign in self.strangers:
            self.strangers[sign] = Stranger(difference, running, self.strangers[sign].since)
        elif sign != OPERATOR and len(self.strangers) < _MOST_STRANGERS:
            self.strangers[sign] = Stranger(difference, running, now)
            self._must_answer = True
            log.info("%s is not of this fleet: %s", quote(sign), difference)
