"""A robot's message, as a value and as bytes."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import blank
from nashfleet.core.errors import InputError
from nashfleet.core.protocol import Mail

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


def fill(mail: Mail, messages: Iterable[Message]) -> None:
    """Make `mail` hold these messages alone, each in its sender's row."""
    mail.sent.fill(0)
    # Memory views take single numbers and bytes several times faster than arrays do.
    rounds, actions, sizes = mail.sent.data, mail.actions.data, mail.sizes.data
    notes, width = mail.notes.reshape(-1).data, mail.notes.shape[1]
    for sender, round, action, note in messages:
        rounds[sender], actions[sender], sizes[sender] = round, action, len(note)
        notes[sender * width : sender * width + len(note)] = note
