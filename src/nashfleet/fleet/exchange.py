"""Rounds over a network that loses, delays, repeats and reorders. There is no I/O here.

A robot says its frame of a round, and waits for the frames of the others that are present.

- A frame counts once. One that is more than a round old only shows that its sender is alive.
- While a robot waits, it repeats its frame and asks for what it lacks. Any holder answers.
- The wait ends when nothing is lacking, or at the deadline.
- A robot that is silent for one and a half deadlines is missing, until it is heard again.
- Robots that wait for each other are never two rounds apart. So one that hears of such a round
  has been left behind, by a restart, a stall or a split, and goes straight to it.
- Round 0 is the gathering. It ends when all are there, or any has begun.
"""

import math
import random
import secrets

from nashfleet.fleet.keys import Seal
from nashfleet.fleet.neighbours import Neighbours
from nashfleet.fleet.timing import Timing
from nashfleet.fleet.wire import Dropped, Frame, Header, Rounds, unsigned_frame

_SILENT_DEADLINES = 1.5  # over 1: a robot that waits out a deadline has no new frame to relay
_IDLE_REPEATS = 3  # with nothing to ask or answer, only one repeat in so many is sent
_ROUNDS_HELD = 4


class Exchange:
    """One robot's side of the rounds. Times are seconds on its own clock."""

    def __init__(self, me: int, wire: Rounds, seal: Seal, timing: Timing) -> None:
        self.round = 0
        self.missing: frozenset[int] = frozenset()
        self.life = 1 + secrets.randbelow(2**32 - 1)
        """What tells this robot from its own earlier and later starts."""

        self.neighbours = Neighbours(me, wire, timing.patience)

        self._me, self._wire, self._seal, self._timing = me, wire, seal, timing
        self._team = set(range(wire.robots))
        self._frames: dict[int, dict[int, Frame]] = {}  # by round and sender
        self._lead = 0  # the latest round that any robot is known to be in
        self._lacking: set[int] = set()
        self._heard = [0.0] * wire.robots
        self._outgoing: list[Frame] = []
        self._quiet = 0
        self._asked_in = 0  # the last round in which we had to ask for frames, or to answer
        self._random = random.Random(me)
        self._said = self._next_repeat = self._next_review = -math.inf  # until the first review
        self.say(0, 0, 0, b"", self._said)

    @property
    def absent(self) -> frozenset[int]:
        """The missing; or while gathering, those that have not come yet."""
        return self.missing if self.round else frozenset(self._lacking)

    @property
    def has_begun(self) -> bool:
        """Whether any robot is known to be past the gathering."""
        return self._lead > 0

    def begin(self, now: float) -> None:
        """End the gathering. Another that has ended it may have heard robots that we have not."""
        self.missing = frozenset(() if self.has_begun else self._lacking)
        self._heard = [now] * self._wire.robots

    def say(self, round: int, action: int, layout: int, note: bytes, now: float) -> None:
        """Go on to a round, with this robot's frame for it."""
        fields = self._me, self.life, round, action, layout, note
        own = Frame(*fields, self._seal.signed(unsigned_frame(*fields)))
        if round == self.round + 1:
            self._frames.pop(round - 2, None)
        else:
            self._frames = {r: held for r, held in self._frames.items() if r >= round - 1}
        held = self._frames.setdefault(round, {})
        held[self._me] = own
        self._outgoing.append(own)
        self._lacking = self._team.difference(self.missing, held)
        self.round, self._lead, self._said = round, max(self._lead, round), now
        self._next_repeat = now + self.neighbours.delay.repeat

    def hear(self, carrier: int, header: Header, frames: list[Frame], now: float) -> None:
        """Take in a neighbour's packet."""
        self.neighbours.hear(carrier, header, now)
        self._heard[carrier] = now
        if carrier in self.missing:
            self._welcome(carrier)
        for frame in frames:
            sender, round = frame.sender, frame.round
            held = self._frames.get(round)
            if sender == self._me or (sender in held if held else round < self._lead - 1):
                continue
            if sender != carrier:  # the link itself vouches for the carrier
                if self._seal.opened(sender, frame.data) is None:
                    raise Dropped("forged")
                self._heard[sender] = now
                if sender in self.missing:
                    self._welcome(sender)
            if held is None:
                held = self._open(round)
            held[sender] = frame
            if round == self.round:
                self._lacking.discard(sender)
            if sender in self.neighbours.cut_off:
                self._outgoing.append(frame)

    def awaited(self) -> int:
        """How many packets will end the wait; or one, where a packet may bring several frames."""
        neighbours, lacking = self.neighbours, self._lacking
        is_calm = self.round > self._asked_in + 1 and not neighbours.cut_off
        return len(lacking) if is_calm and lacking and lacking <= neighbours.in_reach else 1

    def due(self, now: float) -> int | None:
        """The round to play now, if the wait is over."""
        if now >= self._next_review:
            self._review(now)
        if self._is_behind():
            return self._lead
        return self.round + 1 if now >= self._end_of_wait() else None

    def frames_before(self, round: int) -> dict[int, Frame]:
        """Each robot's newest frame from the two rounds before this one."""
        last = self._frames.get(round - 1, {})
        return last if len(last) == len(self._team) else self._frames.get(round - 2, {}) | last

    def packets(self, mark: bytes, now: float) -> list[bytes]:
        """What to send now."""
        packets: list[bytes] = []
        if self._outgoing:
            header = self.neighbours.header(self.round, mark, None, now)
            packets += self._wire.write(header, self._outgoing)
            self._outgoing = []
        if now >= self._next_repeat:
            self._next_repeat = now + self.neighbours.delay.repeat
            owed = self._owed()
            if owed or self._lacking:
                self._quiet, self._asked_in = 0, self.round
            else:
                self._quiet = (self._quiet + 1) % _IDLE_REPEATS
            if self._quiet == 0:
                header = self.neighbours.header(self.round, mark, self._lacking, now)
                frames = dict.fromkeys([self._frames[self.round][self._me], *owed])
                # One packet only: a link that loses much also carries little.
                packets.append(next(self._wire.write(header, frames)))
        return packets

    def wake_at(self) -> float:
        """When there will be something to do, if nothing arrives."""
        return min(self._next_repeat, self._next_review, self._end_of_wait())

    def _is_behind(self) -> bool:
        return self._lead > (self.round + 1 if self.round else 0)

    def _end_of_wait(self) -> float:
        if self.round == 0:
            return self._said + self._timing.gather * bool(self._lacking)
        return self._said + self._timing.pace + self.neighbours.delay.deadline * bool(self._lacking)

    def _open(self, round: int) -> dict[int, Frame]:
        """Make room for a round, and let go of those that it shows to be over."""
        self._lead = max(self._lead, round)
        if len(self._frames) >= _ROUNDS_HELD:
            kept = self._frames.items()
            self._frames = {r: held for r, held in kept if r <= self.round or r >= self._lead - 2}
        return self._frames.setdefault(round, {})

    def _welcome(self, robot: int) -> None:
        self.missing -= {robot}
        if robot not in self._frames[self.round]:
            self._lacking.add(robot)

    def _owed(self) -> list[Frame]:
        """The frames that neighbours ask for, shuffled so that holders send different ones."""
        asked = sorted(self.neighbours.take_requests())
        owed = [self._frames[r][robot] for r, robot in asked if robot in self._frames.get(r, ())]
        self._random.shuffle(owed)
        return owed

    def _review(self, now: float) -> None:
        delay = self.neighbours.delay
        if now - self._next_review > delay.deadline / 2:  # it is we who were not listening
            self._heard = [now] * self._wire.robots
            self._said = now
        else:
            self.neighbours.review(now)
        self._next_review = now + delay.repeat
        long_ago = now - self._timing.pace - _SILENT_DEADLINES * delay.deadline
        if self.round and (silent := {r for r in self._lacking if self._heard[r] < long_ago}):
            self.missing |= silent
            self._lacking -= silent
