"""The robots that are in direct reach, and what they need of this one."""

from nashfleet.fleet.timing import Delay, echo, stamp
from nashfleet.fleet.wire import NOBODY, Header, Rounds


class Neighbours:
    """What follows from the headers of packets."""

    def __init__(self, me: int, wire: Rounds, patience: float) -> None:
        self.delay = Delay(patience)
        self.cut_off: set[int] = set()
        """The robots that some neighbour does not hear directly: their frames are passed on."""

        self._me, self._wire = me, wire
        self._latest: dict[int, tuple[Header, float]] = {}
        self._requests: dict[int, Header] = {}
        self._near: list[int] = []
        self._hears = self._nobody = wire.bits(())
        self._turn = me

    def hear(self, neighbour: int, header: Header, now: float) -> None:
        """Take in the header of a neighbour's packet."""
        self._latest[neighbour] = header, now
        if not self._hears[neighbour >> 3] >> (neighbour & 7) & 1:
            self._near.append(neighbour)  # at once, or others would pass its frames on for nothing
            self._hears = self._wire.bits(self._near)
        if header.echo_to == self._me:
            self.delay.measure(neighbour, header.echo, now)
        if header.lacks != self._nobody:
            self._requests[neighbour] = header

    def review(self, now: float) -> None:
        """Work out who is in reach of whom."""
        recent = now - self.delay.deadline
        self._near = [robot for robot, (_, then) in self._latest.items() if then > recent]
        self._hears = self._wire.bits(self._near)
        self.delay.review(set(self._near))
        heard_by_all = -1
        for robot in self._near:
            heard_by_all &= int.from_bytes(self._latest[robot][0].hears, "little") | 1 << robot
        self.cut_off = {n for n in range(self._wire.robots) if not heard_by_all >> n & 1}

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
            theirs, then = self._latest[echo_to]
            echoed = echo(theirs.stamp, now - then)
        asked = self._wire.bits(lacks) if lacks else self._nobody
        return Header(round, stamp(now), echo_to, echoed, mark, self._hears, asked)
