"""Packets as bytes. `docs/fleet.md` gives the layout, field by field.

Whatever bytes are read, the answer is plain values within their bounds, or `Dropped`.
The first three bytes of a packet mean the same in every version.
"""

import struct
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

MAGIC, VERSION = b"NF", 2
MAX_PACKET_BYTES = 32_768
DATAGRAM_BYTES = 1100
"""What fits in one QUIC datagram. A longer packet is lost if any of its pieces is."""

NOBODY = 0xFFFF

_PREFIX = struct.Struct("<2sBB8s")  # magic, version, kind, the digest of the terms
_FRAME = struct.Struct("<HIIiHH")  # sender, life, round, action, layout, the note's size
_SIZE = struct.Struct("<H")
PREFIX_BYTES = _PREFIX.size
MARK_BYTES = 6


class Kind(IntEnum):
    ROUND = 1  # a header and frames
    TERMS = 2  # the answer to a stranger
    ORDERS = 3  # changes to the tasks
    ASK = 4  # the operator's question
    STATUS = 5  # the answer to that


class Dropped(Exception):
    """A packet that cannot be used. The one argument is the word under which it is counted."""


class Frame(NamedTuple):
    """One robot's message of one round, which others may pass on."""

    sender: int
    life: int  # drawn when its process started; never 0
    round: int
    action: int
    layout: int  # which tasks have been added, and so what the action's number means
    note: bytes
    data: bytes  # all this on the wire, with the sender's signature


class Header(NamedTuple):
    """What the robot that sends a packet tells its neighbours. Sets have a bit per robot."""

    round: int
    stamp: int  # its own clock, in milliseconds
    echo_to: int
    echo: int  # that robot's last stamp, plus the time since it came
    mark: bytes  # of the orders that it holds
    hears: bytes  # the robots that reach it directly
    lacks: bytes  # the robots whose frame of this round it asks for


def prefix(kind: Kind, terms: bytes) -> bytes:
    """The start of every packet."""
    return _PREFIX.pack(MAGIC, VERSION, kind, terms)


def read_prefix(data: bytes) -> tuple[int, int, bytes]:
    """A packet's version, kind and digest of the terms."""
    if len(data) < PREFIX_BYTES or not data.startswith(MAGIC):
        raise Dropped("malformed")
    return _PREFIX.unpack_from(data)[1:]


def unsigned_frame(
    sender: int, life: int, round: int, action: int, layout: int, note: bytes
) -> bytes:
    """The part of a frame that its sender signs."""
    return _FRAME.pack(sender, life, round, action, layout, len(note)) + note


class Rounds:
    """Writes and reads the packets of kind `ROUND` for one team."""

    def __init__(self, terms: bytes, robots: int, note_bytes: int, signature_bytes: int) -> None:
        self.robots, self._note_bytes, self._signature_bytes = robots, note_bytes, signature_bytes
        self._prefix, self._width = prefix(Kind.ROUND, terms), -(-robots // 8)
        self._header = struct.Struct(f"<IIHI{MARK_BYTES}s{self._width}s{self._width}s")
        self._start = PREFIX_BYTES + self._header.size

    def bits(self, robots: Iterable[int]) -> bytes:
        """A set of robots, for a header."""
        return sum(1 << robot for robot in robots).to_bytes(self._width, "little")

    def members(self, bits: bytes) -> set[int]:
        """The inverse of `bits`."""
        number = int.from_bytes(bits, "little")
        return {robot for robot in range(self.robots) if number >> robot & 1}

    def write(self, header: Header, frames: Iterable[Frame]) -> Iterator[bytes]:
        """As few packets as hold the frames."""
        packet = start = self._prefix + self._header.pack(*header)
        for frame in frames:
            if packet is not start and len(packet) + len(frame.data) > DATAGRAM_BYTES:
                yield packet
                packet = start
            packet += frame.data
        yield packet

    def read(self, data: bytes) -> tuple[Header, list[Frame]]:
        """The inverse of `write`, for one packet."""
        frames, at, size = [], self._start, len(data)
        try:
            # This runs for every teammate in every round, and `Header(...)` takes twice as long.
            header = tuple.__new__(Header, self._header.unpack_from(data, PREFIX_BYTES))
            while at < size:
                sender, life, round, action, layout, length = _FRAME.unpack_from(data, at)
                first = at + _FRAME.size
                end = first + length + self._signature_bytes
                if end > size or sender >= self.robots or length > self._note_bytes:
                    raise Dropped("malformed")
                note = data[first : first + length]
                fields = sender, life, round, action, layout, note, data[at:end]
                frames.append(tuple.__new__(Frame, fields))
                at = end
        except struct.error:
            raise Dropped("malformed") from None
        return header, frames


def write_pieces(pieces: Iterable[bytes]) -> bytes:
    """The first of these pieces that fit in a datagram, or else just one, each after its size."""
    body = b""
    for piece in pieces:
        if body and PREFIX_BYTES + len(body) + _SIZE.size + len(piece) > DATAGRAM_BYTES:
            break
        body += _SIZE.pack(len(piece)) + piece
    return body


def read_pieces(body: bytes) -> Iterator[bytes]:
    """The inverse of `write_pieces`."""
    while body:
        end = _SIZE.size + int.from_bytes(body[: _SIZE.size], "little")
        if end > len(body):
            raise Dropped("malformed")
        yield body[_SIZE.size : end]
        body = body[end:]
