"""A robot's message, as a value and as bytes."""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import allocate, blank
from nashfleet.core.errors import InputError
from nashfleet.core.protocol import IDLE, Mail

_HEADER = struct.Struct("<HIi")  # sender, round, action
HEADER_BYTES = _HEADER.size


class Message(NamedTuple):
    """What a robot announces in one round: its action, and any note from its learner."""

    sender: int
    round: int
    action: int
    note: bytes = b""

    def to_bytes(self) -> bytes:
        """The message for any transport. `message_bytes` is the mean length of this."""
        return _HEADER.pack(self.sender, self.round, self.action) + self.note

    @classmethod
    def from_bytes(cls, data: bytes) -> "Message":
        """The inverse of `to_bytes`."""
        if len(data) < HEADER_BYTES:
            raise InputError(f"expected a message of at least {HEADER_BYTES} bytes")
        sender, round, action = _HEADER.unpack_from(data)
        return cls(sender, round, action, bytes(data[HEADER_BYTES:]))


def mail_layout(robots: int, note_bytes: int) -> Mail:
    """Room for one message from each robot."""
    numbers = blank(robots, dtype=np.int32)
    return Mail(numbers, numbers, numbers, blank(robots, note_bytes, dtype=np.uint8))


class Inbox:
    """One robot's `mail`, filled from plain Python. `choices` is each robot's number of actions."""

    def __init__(self, receiver: int, choices: Sequence[int], note_bytes: int) -> None:
        self.mail = allocate(mail_layout(len(choices), note_bytes))
        self._receiver, self._choices, self._width = receiver, choices, note_bytes
        self._newest = [0] * len(choices)

    def fill(self, messages: Iterable[Message]) -> int:
        """Hold only what is new from each teammate. Return how many cannot be the team's."""
        newest, choices, width, ignored = self._newest, self._choices, self._width, 0
        self.mail.sent.fill(0)
        # Memory views take single numbers and bytes several times faster than arrays do.
        rounds, actions, sizes, notes = (array.ravel().data for array in self.mail)
        for sender, round, action, note in messages:
            if not (
                0 <= sender < len(newest)
                and 0 < round < 2**31
                and IDLE <= action < choices[sender]
                and (size := len(note)) <= width
            ):
                ignored += 1
            elif round > newest[sender] and sender != self._receiver:
                rounds[sender] = newest[sender] = round
                actions[sender], sizes[sender] = action, size
                notes[sender * width : sender * width + size] = note
        return ignored
