"""What the baselines tell each other: every robot's newest claim, passed on over any hops.

A claim is a robot's task and its chance there, and for some learners a wish: another task, the
chance there, and a bid. A note holds the sender's claim and, unless every robot hears every other,
all those that it knows. Notes are not held to 256 bytes, so bandwidth never handicaps a baseline.
"""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol

import numpy as np
from pydantic import Field

from nashfleet.core.arrays import Bytes, Floats, Ints, blank
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.core.limits import MAX_NOTE_BYTES, MAX_ROUNDS
from nashfleet.core.parts import Whole
from nashfleet.core.protocol import IDLE, Learner, Mail, Turn
from nashfleet.learners.allocation.private import Allocator, Private
from nashfleet.learners.bits import get, put
from nashfleet.world.crews import Terms

_CLAIM_BITS, _WISH_BITS = 104, 112
_DROPPED = 19  # of a number's bits, which leaves it good to one part in 10¹⁰


class Claim(NamedTuple):
    task: int
    chance: float
    wish: int
    wish_chance: float
    bid: float


@kernel
class Claims(NamedTuple):
    """Each robot's newest claim. Every array but the clock has an entry for each robot."""

    clock: Ints  # [0]
    made: Ints  # the round of the claim; 0 if there is none
    first_heard: Ints
    last_heard: Ints  # when a newer claim last came
    task: Ints
    chance: Floats
    wish: Ints
    wish_chance: Floats
    bid: Floats

    def of(self, robot: int) -> Claim:
        wish, wish_chance, bid = self.wish[robot], self.wish_chance[robot], self.bid[robot]
        return Claim(self.task[robot], self.chance[robot], wish, wish_chance, bid)

    def stalest(self) -> int:
        """The round of the oldest claim."""
        least = MAX_ROUNDS
        for robot in range(len(self.made)):
            least = min(least, self.made[robot])
        return least

    def stakes(self, terms: Terms, besides: int, out: Floats) -> None:
        """The value that the other robots' tasks leave undone."""
        for task in range(len(out)):
            out[task] = terms.values[task]
        for robot in range(len(self.task)):
            if self.task[robot] != IDLE and robot != besides:
                out[self.task[robot]] *= 1.0 - self.chance[robot]


class Own(NamedTuple):
    """One robot's `memory`."""

    tasks: Ints  # its task and its wish
    bid: Floats  # [0]
    stakes: Floats  # [task]: working room
    rivals: Ints  # [task]: working room


class Rule(Protocol):
    def choose(self, own: Own, claims: Claims, terms: Terms, chances: Floats, turn: Turn) -> int:
        """The next action. This writes the robot's next claim into `own`."""


@kernel
class Claiming(NamedTuple):
    """A `Negotiator` that follows a `Rule`."""

    rule: Rule
    bits: int  # of one claim
    relays: int  # how many claims of others a note has room for
    silence: int

    def prime(self, heard: Claims) -> None:
        heard.clock[0] = 0
        for robot in range(len(heard.made)):
            heard.made[robot] = heard.first_heard[robot] = heard.last_heard[robot] = 0

    def begin(self, own: Own) -> None:
        own.tasks[0] = own.tasks[1] = IDLE
        own.bid[0] = 0.0

    def listen(self, heard: Claims, terms: Terms, inbox: Mail) -> None:
        heard.clock[0] += 1
        stalest = 0
        for speaker in range(len(inbox.sent)):
            sent = widen(inbox.sent[speaker])
            count = 8 * inbox.sizes[speaker] // self.bits if sent > 0 else 0
            # What is passed on is a round old, so after a few notes only a sender's own is news.
            count = count if stalest < sent - 1 else min(count, 1)
            for at in range(0, count * self.bits, self.bits):
                self.read(inbox.notes[speaker], at, sent, heard, terms)
            stalest = heard.stalest() if count > 1 else stalest
        for robot in range(len(heard.made)):
            if heard.made[robot] == 0 or heard.clock[0] - heard.last_heard[robot] >= self.silence:
                heard.task[robot] = heard.wish[robot] = IDLE

    def decide(self, own: Own, heard: Claims, terms: Terms, chances: Floats, turn: Turn) -> int:
        return self.rule.choose(own, heard, terms, chances, turn)

    def speak(
        self, own: Own, heard: Claims, terms: Terms, chances: Floats, turn: Turn, note: Bytes
    ) -> int:
        task, wish, robots = own.tasks[0], own.tasks[1], len(heard.made)
        claim = Claim(task, chances[task], wish, chances[wish], own.bid[0])
        at, start = self.write(note, 0, turn.robot, 0, claim), turn.random.below(9, robots)
        for step in range(robots if self.relays else 0):
            robot = (start + step) % robots
            age, quiet = turn.round - heard.made[robot], heard.clock[0] - heard.last_heard[robot]
            is_news = heard.made[robot] > 0 and quiet < self.silence and 0 < age < 2**16
            if is_news and robot != turn.robot and at <= self.relays * self.bits:
                at = self.write(note, at, robot, age, heard.of(robot))
        return at // 8

    def write(self, note: Bytes, at: int, robot: int, age: int, claim: Claim) -> int:
        at = put(note, at, 32, robot | age << 16)
        at = put(note, put(note, at, 28, claim.task + 1), 44, _pack(claim.chance))
        if self.bits > _CLAIM_BITS:
            at = put(note, put(note, at, 24, claim.wish + 1), 44, _pack(claim.wish_chance))
            at = put(note, at, 44, _pack(claim.bid))
        return at

    def read(self, note: Bytes, at: int, sent: int, heard: Claims, terms: Terms) -> None:
        robot, made = get(note, at, 16), sent - get(note, at + 16, 16)
        if robot < len(heard.made) and made > heard.made[robot]:
            if heard.made[robot] == 0:
                heard.first_heard[robot] = heard.clock[0]
            heard.made[robot], heard.last_heard[robot] = made, heard.clock[0]
            choices, heard.wish[robot] = len(terms.values) + 1, IDLE
            heard.task[robot] = get(note, at + 32, 28) % choices - 1
            heard.chance[robot] = _unpack(get(note, at + 60, 44))
            if self.bits > _CLAIM_BITS:
                heard.wish[robot] = get(note, at + 104, 24) % choices - 1
                heard.wish_chance[robot] = _unpack(get(note, at + 128, 44))
                heard.bid[robot] = _unpack(get(note, at + 172, 44))


class Baseline(Allocator):
    """A learner made of claims and a `Rule`."""

    makes_wishes: ClassVar[bool] = False

    silence: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)] | None = None
    """After how many rounds with no news of a robot its claim lapses. Left out: 2 on a link that
    loses nothing, and otherwise 8."""

    _relays: bool = True
    _lag: int = 1

    @abstractmethod
    def rule(self) -> Rule:
        """The kernel that chooses."""

    def lapse(self) -> int:
        """For how many rounds a claim stands."""
        return self.silence or MAX_ROUNDS

    def suited_to(self, game: Any, link: Any) -> Learner:
        super().suited_to(game, link)
        suited = self.model_copy(update={"silence": self.silence or (8 if link.loss else 2)})
        suited._relays, suited._lag = link.loss > 0 or link.range is not None, link.delay + 1
        return suited

    def policy(self, game: Any) -> Private:
        bits = self._claim_bits()
        relays = 8 * self.note_bytes(game) // bits - 1
        return Private(Claiming(self.rule(), bits, relays, self.lapse()))

    def memory(self, game: Any) -> Own:
        tasks = game.action_count
        return Own(blank(2, dtype=np.int64), blank(1), blank(tasks), blank(tasks, dtype=np.int64))

    def heard(self, game: Any) -> Claims:
        robots = len(game.robot_names)
        whole, real = blank(robots, dtype=np.int64), blank(robots)
        return Claims(blank(1, dtype=np.int64), whole, whole, whole, whole, real, whole, real, real)

    def note_bytes(self, game: Any) -> int:
        size = self._claim_bits() // 8
        return size * min(len(game.robot_names) if self._relays else 1, MAX_NOTE_BYTES // size)

    def _claim_bits(self) -> int:
        return _CLAIM_BITS + _WISH_BITS * self.makes_wishes


@jitable
def outranks(theirs: float, other: int, mine: float, robot: int) -> bool:
    """Whether a number that was heard beats a robot's own, as others hear that; ties by order."""
    mine = as_heard(mine)
    return theirs > mine or (theirs == mine and other < robot)


@jitable
def as_heard(number: float) -> float:
    """What is left of a number after a journey in a note."""
    return _unpack(_pack(number))


@jitable
def _pack(number: float) -> int:
    return widen(np.float64(abs(number)).view(np.int64)) >> _DROPPED


@jitable
def _unpack(bits: int) -> float:
    return float(np.int64(bits << _DROPPED).view(np.float64))
