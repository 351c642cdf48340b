"""The robots that are in direct reach, and what they need of this one."""

import functools
import operator
from array import array

from nashfleet.fleet.timing import Delay, echo, stamp
from nashfleet.fleet.wire import NOBODY, Header, Rounds

_RELAYS = 2  # more would crowd a lossy link, which carries little


class Neighbours:
    """What follows from the headers of packets."""

    def __init__(self, me: int, wire: Rounds, patience: float) -> None:
        self.delay = Delay(patience)
        self.cut_off: set[int] = set()
        """The robots whose frames we pass on, since some neighbour does not hear them directly."""

        self._me, self._wire = me, wire
        # Of each robot's last header. Whole ones would have left the cache when they are freed.
        self._stamps, self._came = array("L", [0] * wire.robots), array("d", [0] * wire.robots)
        self._heard_by: dict[int, bytes] = {}
        self._requests: dict[int, Header] = {}
        self._reach([])
        self._nobody = wire.bits(())
        self._turn = me

    def hear(self, neighbour: int, header: Header, now: float) -> None:
        """Take in the header of a neighbour's packet."""
        self._stamps[neighbour], self._came[neighbour] = header.stamp, now
        self._heard_by[neighbour] = header.hears
        if neighbour not in self.in_reach:
            self._reach([*self._near, neighbour])  # at once, or others would relay it for nothing
        if header.echo_to == self._me:
            self.delay.measure(neighbour, header.echo, now)
        if header.lacks != self._nobody:
            self._requests[neighbour] = header

    def review(self, now: float) -> None:
        """Work out who is in reach of whom."""
        recent = now - self.delay.deadline
        self._reach([robot for robot in self._heard_by if self._came[robot] > recent])
        self.delay.review(self.in_reach)
        hears = {n: int.from_bytes(self._heard_by[n], "little") | 1 << n for n in self._near}
        heard_by_all = functools.reduce(operator.and_, hears.values(), -1)
        unheard = (n for n in range(self._wire.robots) if not heard_by_all >> n & 1)
        self.cut_off = {robot for robot in unheard if self._falls_to_us(robot, hears)}

    def take_requests(self) -> set[tuple[int, int]]:
        """The round and the sender of each frame that has been asked for since the last call."""
        requests, self._requests = self._requests, {}
        asked = {(header.round, header.lacks) for header in requests.values()}
        return {(round, robot) for round, lacks in asked for robot in self._wire.members(lacks)}

    def header(self, round: int, mark: bytes, lacks: set[int] | None, now: float) -> Header:
        """The header of our next packet."""
        echo_to, echoed = NOBODY, 0
        if self._near:
            self._turn += 1
            echo_to = self._near[self._turn % len(self._near)]
            echoed = echo(self._stamps[echo_to], now - self._came[echo_to])
        asked = self._wire.bits(lacks) if lacks else self._nobody
        return Header(round, stamp(now), echo_to, echoed, mark, self._hears, asked)

    def _reach(self, near: list[int]) -> None:
        self._near, self.in_reach, self._hears = near, set(near), self._wire.bits(near)

    def _falls_to_us(self, robot: int, hears: dict[int, int]) -> bool:
        """Whether to pass a robot's frames on. Of those that can, the next few after it do."""
        team = self._wire.robots
        ours = (self._me - robot) % team if robot in hears else team
        able = (n for n, heard in hears.items() if heard >> robot & 1)
        before = sum(1 << n for n in able if 0 < (n - robot) % team < ours)
        deaf = (heard for heard in hears.values() if not heard >> robot & 1)
        return any((heard & before).bit_count() < _RELAYS for heard in deaf)
