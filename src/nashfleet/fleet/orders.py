"""The operator's changes to the tasks, and how they spread.

Every member keeps all the orders that it has heard of, and passes them to any neighbour whose
mark differs. They apply in the order of their serial numbers, with their bytes to break ties. So
members that hold the same orders agree on the tasks, however the orders reached them.

An order names the life of each robot for which it was given, or 0 where that was not known. A
robot that saw the whole team start with it knows that nobody holds orders from before, so it
refuses one that names another life of its own. A robot that joins later has to take them all.
"""

import hashlib
import math
import random
import struct
from collections.abc import Iterator, Sequence

from pydantic import ValidationError

from nashfleet.core.errors import InputError
from nashfleet.fleet.keys import Seal
from nashfleet.fleet.wire import MARK_BYTES, Dropped, Kind, prefix, read_pieces, write_pieces
from nashfleet.games.assignment.amending import Change

MAX_ORDERS = 10_000
_LABEL = b"order"  # signed with each, so that no order can pass for a frame
FIRST_ROUND = 2
"""Orders are given and taken from this round on, when a robot knows who started with it."""


class Ledger:
    """The orders that one member holds."""

    def __init__(self, terms: bytes, seal: Seal, robots: int) -> None:
        self.mark = bytes(MARK_BYTES)
        """How many there are, and a digest of them."""

        self.founder: tuple[int, int] | None = None
        """This robot's number and life, if it saw the whole team start."""

        self._prefix, self._seal, self._robots = prefix(Kind.ORDERS, terms), seal, robots
        self._orders: dict[bytes, tuple[int, Change]] = {}  # by their signed bytes
        self._lives = struct.Struct(f"<{robots}I")
        self._fewest: int | None = None  # the count of the poorest neighbour that differs
        self._next_offer = -math.inf
        self._random = random.Random(0)

    @property
    def changes(self) -> list[Change]:
        """What the orders say, in the order in which they apply."""
        return [change for _, change in self._orders.values()]

    def __contains__(self, order: bytes) -> bool:
        return order in self._orders

    def issue(self, change: Change, lives: Sequence[int]) -> bytes:
        """As the operator, add an order that comes after all that are held, and return it."""
        if len(self._orders) >= MAX_ORDERS:
            raise InputError(f"the fleet has had its limit of {MAX_ORDERS:,} changes to the tasks")
        serial = 1 + max((serial for serial, _ in self._orders.values()), default=0)
        data = _LABEL + serial.to_bytes(4, "little") + change.model_dump_json().encode()
        order = self._seal.signed(data + self._lives.pack(*lives))
        self._keep({order: (serial, change)})
        return order

    def narrow_to(self, robot: int, life: int) -> None:
        """Forget the orders that were not given for this life of a robot."""
        held, self._orders = self._orders.items(), {}
        self._keep({order: kept for order, kept in held if self._life(order, robot) == life})

    def hear(self, body: bytes) -> None:
        """Take in a packet of orders."""
        new = [piece for piece in read_pieces(body) if piece not in self._orders]
        if len(self._orders) + len(new) > MAX_ORDERS:
            raise Dropped("flood")
        read = {order: self._read(order) for order in new}
        if fresh := {order: said for order, said in read.items() if not self._is_stale(order)}:
            self._keep(fresh)
        if len(fresh) < len(read):
            raise Dropped("stale")

    def compare(self, mark: bytes) -> None:
        """Take note of a neighbour's mark that is not ours."""
        count = int.from_bytes(mark[:2], "little")
        if count <= len(self._orders):
            self._fewest = count if self._fewest is None else min(count, self._fewest)

    def offers(self, now: float, pause: float) -> list[bytes]:
        """A packet for the neighbours that differ, at most once in each `pause`."""
        if self._fewest is None or now < self._next_offer:
            return []
        fewest, self._fewest, self._next_offer = self._fewest, None, now + pause
        return [self._prefix + write_pieces(self._likely_lacked(fewest))] if self._orders else []

    def _likely_lacked(self, count: int) -> Iterator[bytes]:
        """A neighbour mostly lacks the last orders; after a split, it may lack any."""
        orders = list(self._orders)
        if count < len(orders) and self._random.random() < 0.75:
            yield from orders[count:]
        yield from self._random.sample(orders, len(orders))

    def _life(self, order: bytes, robot: int) -> int:
        at = len(order) - self._seal.size - self._lives.size
        return int(self._lives.unpack_from(order, at)[robot])

    def _is_stale(self, order: bytes) -> bool:
        if self.founder is None:
            return False
        robot, life = self.founder
        return self._life(order, robot) not in (0, life)

    def _read(self, piece: bytes) -> tuple[int, Change]:
        if (data := self._seal.opened(self._robots, piece)) is None:
            raise Dropped("forged")
        body = data.removeprefix(_LABEL)
        serial = int.from_bytes(body[:4], "little")
        try:
            change = Change.model_validate_json(body[4 : -self._lives.size])
        except ValidationError:
            raise Dropped("malformed") from None
        if body == data or serial > MAX_ORDERS or len(change.chances) not in (0, self._robots):
            raise Dropped("malformed")
        return serial, change

    def _keep(self, new: dict[bytes, tuple[int, Change]]) -> None:
        held = (self._orders | new).items()
        self._orders = dict(sorted(held, key=lambda pair: (pair[1][0], pair[0])))
        digest = hashlib.sha256(b"".join(self._orders)).digest() if held else bytes(MARK_BYTES)
        self.mark = (len(self._orders).to_bytes(2, "little") + digest)[:MARK_BYTES]
