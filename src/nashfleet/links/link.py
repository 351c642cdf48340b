"""A broadcast link that loses, garbles and delays messages, and has a range."""

import math
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from nashfleet.core.arrays import Bytes, Ints, stack
from nashfleet.core.jit import kernel, row, widen
from nashfleet.core.limits import MAX_DELAY
from nashfleet.core.parts import Chance, Number, Part, Whole
from nashfleet.core.protocol import IDLE, Arena, Mail
from nashfleet.core.random import LINK, Random

EVERYONE = -1
"""In place of a receiver: what a perfect link delivers, each robot's own message included."""


@kernel
class Radio(NamedTuple):
    """The link's kernel. `post` is a stack of `Mail`, used as a ring with a place per round."""

    loss: float
    error: float
    delay: int
    range: float
    outages: Ints  # as `Game.outages`

    def send(self, post: Mail, round: int, speaker: int, action: int, note: Bytes) -> None:
        """Put a robot's message of `round` on its way."""
        place = round % len(post.sent)
        post.actions[place, speaker], post.sizes[place, speaker] = action, len(note)
        for byte in range(len(note)):
            post.notes[place, speaker, byte] = note[byte]

    def deliver(
        self,
        post: Mail,
        arena: Arena,
        instance: Any,
        stream: Random,
        round: int,
        receiver: int,
        inbox: Mail,
    ) -> None:
        """Fill `inbox` with what reaches a robot before it decides in `round`."""
        sent = round - 1 - self.delay
        outbox = row(post, max(sent, 0) % len(post.sent))
        random = stream.fork(LINK).fork(max(receiver, 0)).fork(round)
        for speaker in range(len(inbox.sent)):
            inbox.sent[speaker] = 0
            if sent < 1 or speaker == receiver:
                continue
            if self.loss > 0 and random.uniform(3 * speaker) < self.loss:
                continue
            if self.range < math.inf and arena.distance(instance, receiver, speaker) > self.range:
                continue
            action, others = widen(outbox.actions[speaker]), arena.choices(speaker) - 1
            garbled = self.error > 0 and random.uniform(3 * speaker + 1) < self.error
            if garbled and action != IDLE and others > 0:
                action = (action + 1 + random.below(3 * speaker + 2, others)) % (others + 1)
            inbox.sent[speaker] = sent
            inbox.actions[speaker] = action
            inbox.sizes[speaker] = outbox.sizes[speaker]
            for byte in range(outbox.sizes[speaker]):
                inbox.notes[speaker, byte] = outbox.notes[speaker, byte]
        for outage in self.outages:
            robot, off, back = outage[0], outage[1], outage[2]
            if off <= sent < back:
                inbox.sent[robot] = 0
            for speaker in range(
                len(inbox.sent) if robot == receiver and off <= round < back else 0
            ):
                inbox.sent[speaker] = 0


class Link(Part):
    """How messages travel. By default each reaches every robot, intact, by the next round."""

    loss: Chance = 0.0
    """The chance that a message does not arrive, for each receiver."""

    error: Chance = 0.0
    """The chance that it arrives as another action, each as likely as any other."""

    delay: Annotated[Whole, Field(ge=0, le=MAX_DELAY)] = 0
    """How many rounds late it arrives."""

    range: Annotated[Number, Field(ge=0)] | None = None
    """How far it carries, in a straight line. Left out: everyone hears everyone."""

    @property
    def same_for_all(self) -> bool:
        """Whether every robot receives the same."""
        return self.loss == 0 and self.error == 0 and self.range is None

    def radio(self, outages: Ints) -> Radio:
        """The kernel."""
        reach = math.inf if self.range is None else self.range
        return Radio(self.loss, self.error, self.delay, reach, outages)

    def post_layout(self, mail: Mail) -> Mail:
        """Room for the rounds under way, the one being read and the one being written."""
        return stack(mail, self.delay + 2)
