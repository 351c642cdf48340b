"""Whole numbers in a note, from its lowest bit on: of up to 56 bits, or signed words of 32."""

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


@jitable
def put_word(note: Bytes, index: int, number: int) -> None:
    """Write the word at `index`. Words fill whole bytes, which makes them quicker than `put`."""
    for byte in range(4):
        note[4 * index + byte] = number >> 8 * byte & 255


@jitable
def get_word(note: Bytes, index: int) -> int:
    """The word at `index`."""
    number = 0
    for byte in range(4):
        number |= widen(note[4 * index + byte]) << 8 * byte
    return number - (number >> 31 << 32)
