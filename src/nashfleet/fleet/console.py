"""The operator's side of the protocol, without I/O: it asks, and it gives orders."""

import math

from pydantic import ValidationError

from nashfleet.engine.scenario import Scenario
from nashfleet.fleet.gate import Gate
from nashfleet.fleet.keys import Seal
from nashfleet.fleet.network import Station
from nashfleet.fleet.orders import FIRST_ROUND, Ledger
from nashfleet.fleet.results import Status
from nashfleet.fleet.terms import terms_of
from nashfleet.fleet.wire import PREFIX_BYTES, Dropped, Kind, prefix
from nashfleet.games.assignment.amending import Change

_ASK_EVERY = 0.25  # seconds


class Console:
    """A `Party` that no robot waits for."""

    def __init__(self, scenario: Scenario, station: Station) -> None:
        self._robots = len(scenario.game.robot_names)
        self.gate = Gate(terms_of(scenario), station.signs)
        seal = Seal(self.gate.digest, station.signs, station.keys)
        self.ledger = Ledger(self.gate.digest, seal, self._robots)
        self.statuses: dict[int, Status] = {}
        """The last answer of each robot. Clear it for new ones."""

        self._lives: dict[int, int] = {}  # as each robot has given its own
        self._next_question = -math.inf

    @property
    def in_step(self) -> set[int]:
        """The robots that have answered, and hold the same orders as we do."""
        return {n for n, status in self.statuses.items() if status.mark == self.ledger.mark.hex()}

    @property
    def present(self) -> set[int]:
        """The robots that have answered, or that one of those hears."""
        everyone = set(range(self._robots))
        heard = (everyone.difference(s.missing) for s in self.statuses.values())
        return set(self.statuses).union(*heard)

    @property
    def may_order(self) -> bool:
        """Whether the fleet is far enough under way to take orders."""
        return any(status.round >= FIRST_ROUND for status in self.statuses.values())

    def order(self, change: Change) -> bytes:
        """Issue a change for the robots as they are now. Each has the last word on its own life."""
        statuses = self.statuses
        heard = map(max, zip(*(status.lives for status in statuses.values()), strict=True))
        lives = [statuses[n].lives[n] if n in statuses else life for n, life in enumerate(heard)]
        return self.ledger.issue(change, lives)

    def receive(self, sign: str, data: bytes, now: float) -> None:
        try:
            robot, kind = self.gate.admit(sign, data, now)
            if kind is Kind.ORDERS:
                self.ledger.hear(data[PREFIX_BYTES:])
            elif kind is Kind.STATUS and robot < self._robots:
                self._hear(robot, data[PREFIX_BYTES:])
        except Dropped as dropped:
            self.gate.dropped[dropped.args[0]] += 1

    def awaited(self) -> int:
        return 1

    def poll(self, now: float) -> list[bytes]:
        packets = self.ledger.offers(now, _ASK_EVERY / 2) + self.gate.answers(False, now)
        if now >= self._next_question:
            self._next_question = now + _ASK_EVERY
            packets.append(prefix(Kind.ASK, self.gate.digest) + self.ledger.mark)
        return packets

    def wake_at(self) -> float:
        return self._next_question

    def _hear(self, robot: int, body: bytes) -> None:
        try:
            status = Status.model_validate_json(body)
        except ValidationError:
            raise Dropped("malformed") from None
        if not len(status.actions) == len(status.lives) == self._robots:
            raise Dropped("malformed")
        if self._lives.get(robot) != (life := status.lives[robot]):
            # The fleet may have started anew. If it has not, it gives the orders back.
            self._lives[robot] = life
            self.ledger.narrow_to(robot, life)
        # A new dictionary, since another thread may be reading the old one.
        self.statuses = self.statuses | {robot: status}
        if (mark := bytes.fromhex(status.mark)) != self.ledger.mark:
            self.ledger.compare(mark)
