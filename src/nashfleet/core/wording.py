"""Numbers and lists as people read them."""

from collections.abc import Sequence


def figure(number: float, digits: int = 5) -> str:
    """A number as people read it."""
    return f"{number:,.0f}" if 10 ** (digits - 1) <= abs(number) < 1e15 else f"{number:,.{digits}g}"


def count(number: int, noun: str) -> str:
    """So many of a thing."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(items: Sequence[object], most: int = 8) -> str:
    """The start of a list."""
    more = f", and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more
