"""One robot of a fleet, whole: packets in, packets out, and no I/O.

On the wire, rounds run on from one run to the next. After the last comes one more, with no
decision in it, so that a robot stays to answer those that still lack its last frame.
"""

from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.core.limits import MAX_ROUNDS
from nashfleet.engine.scenario import Scenario
from nashfleet.fleet.exchange import Exchange
from nashfleet.fleet.gate import Gate
from nashfleet.fleet.keys import Seal
from nashfleet.fleet.network import Station
from nashfleet.fleet.orders import FIRST_ROUND, Ledger
from nashfleet.fleet.player import Player, Setup
from nashfleet.fleet.results import Report, Status
from nashfleet.fleet.terms import terms_of
from nashfleet.fleet.timing import Timing
from nashfleet.fleet.wire import PREFIX_BYTES, Dropped, Frame, Kind, Rounds, prefix
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.patrol.game import Patrol

_GRACE = 2.0  # seconds in which a robot that has met strangers may still find its own fleet
_ROUND = Kind.ROUND  # looked up for every packet, and an enum's attributes are slow


def robot_number(scenario: Scenario, name: str) -> int:
    """The index of a robot of a scenario that a fleet can play."""
    names = require_playable(scenario).robot_names
    if name not in names:
        raise InputError(f"there is no robot {quote(name)}; {suggest(name, names)}")
    return names.index(name)


def require_playable(scenario: Scenario) -> Assignment | Patrol:
    """Refuse a game that no fleet plays."""
    if not isinstance(game := scenario.game, Assignment | Patrol):
        raise InputError(f"a fleet plays an assignment or a patrol; this game is {game.kind!r}")
    return game


class Member:
    """A `Party`. It starts to gather when it is first polled or receives a packet."""

    def __init__(self, scenario: Scenario, station: Station, timing: Timing, setup: Setup) -> None:
        robots = len(require_playable(scenario).robot_names)
        if setup.runs * scenario.rounds > MAX_ROUNDS:
            raise InputError(f"a fleet plays at most {MAX_ROUNDS:,} rounds, over all its runs")
        self.player = Player(scenario, station.number, 0, setup)
        self.reports: list[Report] = []
        """One for each run that has ended. Whoever reads them may take them away."""

        self.finished = False
        self.gate = Gate(terms_of(scenario), station.signs)
        seal = Seal(self.gate.digest, station.signs, station.keys)
        self.ledger = Ledger(self.gate.digest, seal, robots)
        note_bytes = scenario.learner.note_bytes(scenario.game)
        self._wire = Rounds(self.gate.digest, robots, note_bytes, seal.size)
        self.exchange = Exchange(station.number, self._wire, seal, timing)

        self._scenario, self._setup, self._me = scenario, setup, station.number
        self._rounds = MAX_ROUNDS if setup.forever else scenario.rounds
        self._farewell = setup.runs * self._rounds + 1
        self._amended_for = self.exchange.missing, self.ledger.mark
        self._asked = False
        self._founders: dict[int, Frame] = {}  # the first frames of those that started with it

    def receive(self, sign: str, data: bytes, now: float) -> None:
        try:
            carrier, kind = self.gate.admit(sign, data, now)
            is_robot = carrier < self._wire.robots
            if kind is _ROUND and is_robot:
                header, frames = self._wire.read(data)
                if header.mark != self.ledger.mark:
                    self.ledger.compare(header.mark)
                self.exchange.hear(carrier, header, frames, now)
            elif kind is Kind.ORDERS and self._setup.runs == 1:
                if self.exchange.round >= FIRST_ROUND:  # or else they will be offered again
                    self.ledger.hear(data[PREFIX_BYTES:])
            elif kind is Kind.ASK and not is_robot:
                self._asked = True
                if (mark := data[PREFIX_BYTES:]) != self.ledger.mark:
                    self.ledger.compare(mark)
            elif kind not in (Kind.STATUS, Kind.TERMS):  # those are meant for others
                raise Dropped("malformed")
        except Dropped as dropped:
            self.gate.dropped[dropped.args[0]] += 1

    def awaited(self) -> int:
        return self.exchange.awaited()

    def poll(self, now: float) -> list[bytes]:
        exchange = self.exchange
        round = exchange.due(now)
        if exchange.round == 0 and self.gate.strangers:
            self._require_own_fleet(round is not None, now)
        if round is not None and exchange.round == self._farewell:
            self.finished = True
        elif round is not None:
            self._play(round, now)
            self.gate.refill(now)
        packets = exchange.packets(self.ledger.mark, now)
        packets += self.ledger.offers(now, exchange.neighbours.delay.repeat)
        packets += self.gate.answers(exchange.round > 0, now)
        if self._asked:
            self._asked = False
            answer = self.status().model_dump_json().encode()
            packets.append(prefix(Kind.STATUS, self.gate.digest) + answer)
        return packets

    def wake_at(self) -> float:
        return self.exchange.wake_at()

    def status(self) -> Status:
        """What this robot knows of the fleet now."""
        strangers = list(self.gate.strangers.items())[:8]
        frames = self._founders | self.exchange.frames_before(self.exchange.round + 1)
        return Status(
            run=self.player.run,
            runs=self._setup.runs,
            round=self.player.robot.round,
            actions=self.player.actions,
            lives=[frames[n].life if n in frames else 0 for n in range(self._wire.robots)],
            missing=sorted(self.exchange.absent),
            mark=self.ledger.mark.hex(),
            trip=self.exchange.neighbours.delay.trip,
            dropped=self.gate.dropped,
            refused={quote(sign): stranger.difference for sign, stranger in strangers},
        )

    def _play(self, round: int, now: float) -> None:
        exchange, first = self.exchange, self.player.run * self._rounds
        if exchange.round == 0:
            exchange.begin(now)
        elif round == FIRST_ROUND:
            self._founders = dict(exchange.frames_before(round))
            if len(self._founders) == self._wire.robots:
                self.ledger.founder = self._me, exchange.life
        self._amend()
        if (ended := min(round - 1 - first, self._rounds)) > 0:
            self.player.settle(ended, exchange.frames_before(first + ended + 1), first)
        if self.player.world.round == self._rounds or self.player.world.over:
            self.reports.append(self.player.report())
            run = max(self.player.run + 1, (round - 1) // self._rounds)
            if run >= self._setup.runs:
                exchange.say(self._farewell, 0, 0, b"", now)
                return
            self.player = Player(self._scenario, self._me, run, self._setup)
            self._amended_for = frozenset(), self.ledger.mark
            self._play(max(round, run * self._rounds + 1), now)
            return
        message = self.player.decide()
        exchange.say(round, message.action, self.player.layout, message.note, now)

    def _amend(self) -> None:
        if (state := (self.exchange.missing, self.ledger.mark)) != self._amended_for:
            self._amended_for = state
            self.player.amend(self.exchange.missing, self.ledger.changes)

    def _require_own_fleet(self, is_starting: bool, now: float) -> None:
        """Leave if the strangers are the fleet: they have begun, or there are more of them."""
        strangers, ours = self.gate.strangers, self._wire.robots - len(self.exchange.absent)
        sign, first = next(iter(strangers.items()))
        if self.exchange.has_begun:
            return
        outnumbered = len(strangers) > ours or any(one.running for one in strangers.values())
        if (outnumbered and now > first.since + _GRACE) or (is_starting and len(strangers) >= ours):
            raise InputError(f"refused by {quote(sign)}: {first.difference}")
