"""Whole numbers of up to 56 bits, packed into a note from its lowest bit on."""

from nashfleet.core.arrays import Bytes
from nashfleet.core.jit import jitable, widen


@jitable
def put(note: Bytes, at: int, bits: int, value: int) -> int:
    """Write `value` at bit `at`, just after what was written last, and return where it ends."""
    first, shift = at >> 3, at & 7
    word = (value & ((1 << bits) - 1)) << shift | widen(note[first]) & ((1 << shift) - 1)
    for byte in range((shift + bits + 7) >> 3):
        note[first + byte] = word >> 8 * byte & 255
    return at + bits


@jitable
def get(note: Bytes, at: int, bits: int) -> int:
    """The number at bit `at`."""
    first, shift, word = at >> 3, at & 7, 0
    for byte in range((shift + bits + 7) >> 3):
        word |= widen(note[first + byte]) << 8 * byte
    return word >> shift & ((1 << bits) - 1)
