"""Numbers as spreadsheets write them: with a decimal point or comma, as money or as percentages."""

import math
import re
from collections.abc import Iterable

import numpy as np

from nashfleet.core.arrays import Floats

CURRENCIES = "$€£¥₹"
_PADDING = " \t\n\u00a0\u2009\u202f\u3000" + CURRENCIES
_DECIMAL = {mark: re.compile(rf"[+-]?\d*\{mark}\d+ ?%?") for mark in ".,"}
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_GROUPS_THEN_DECIMALS = re.compile(r"([+-]?\d{1,3}([.,' \u00a0\u202f])\d{3}(?:\2\d{3})*)([.,]\d+)?")


def bare(cells: Iterable[str], empty: str = "") -> list[str]:
    """The cells without the spaces and the sign of a currency round their numbers."""
    return [cell.strip(_PADDING) or empty for cell in cells]


def currencies_in(cells: Iterable[str]) -> list[str]:
    """The signs that the cells use."""
    text = "".join(cells)
    return [sign for sign in CURRENCIES if sign in text]


def parse_numbers(cells: list[str]) -> Floats:
    """Each cell's number, or NaN where it holds none."""
    try:
        return np.array([cell.replace(",", ".") for cell in cells], dtype=np.float64)
    except ValueError:
        return np.array([_parse(cell) for cell in cells])


def parse_fraction(text: str) -> float:
    """A number, or one such as `-2/3`, or else NaN."""
    above, slash, below = text.partition("/")
    try:
        return float(above) / float(below) if slash else float(above)
    except (ValueError, ZeroDivisionError):
        return math.nan


def shows_decimals_with(mark: str, cells: list[str]) -> bool:
    """Whether any cell is a number in which the mark cannot be grouping thousands."""
    return mark in "".join(cells) and any(
        _DECIMAL[mark].fullmatch(cell) and not _GROUPED[mark].fullmatch(cell)
        for cell in bare(cells)
    )


def first_ambiguous(cells: list[str], usual_mark: str | None) -> int | None:
    """The first cell like `1,234`, where nothing settles whether the mark groups thousands.

    It is a decimal mark if no cell uses the other one, and it is either the usual one for this
    file or is used by some cell in a way that cannot be grouping.
    """
    text = "".join(cells)
    used = [mark for mark in ".," if mark in text]
    for mark in used:
        if used == [usual_mark]:
            break
        marked = [n for n, cell in enumerate(cells) if mark in cell]
        doubtful = [n for n in marked if _GROUPED[mark].fullmatch(cells[n])]
        if doubtful and (len(used) == 2 or doubtful == marked):
            return doubtful[0]
    return None


def _parse(cell: str) -> float:
    text = cell.replace("−", "-").removesuffix("%").rstrip()
    grouped = _GROUPS_THEN_DECIMALS.fullmatch(text)
    if grouped and (grouped[3] or grouped[2] not in ".,") and (grouped[3] or "x")[0] != grouped[2]:
        text = text.replace(grouped[2], "")
    try:
        # An exponent, unlike a division, gives exactly the number that 0.85 would.
        return float(text.replace(",", ".") + ("e-2" if cell.endswith("%") else ""))
    except ValueError:
        return math.nan
