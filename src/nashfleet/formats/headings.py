"""What the text at the top of a column means, as in `Depth (m)`, `depth_m` or `Task name:`."""

import re
from difflib import SequenceMatcher

from nashfleet.formats.numbers import CURRENCIES

_METRES, _CELLS = r"m|met(re|er)s?", r"cells?"
_DEGREES = r"(decimal )?(°|deg(rees?)?) ?[en]?|wgs ?84"
_LENGTHS = ("x", "y", "z", "depth", "radius")
_UNITS = {  # in which games take each quantity
    **dict.fromkeys(_LENGTHS, _METRES),
    **dict.fromkeys(("row", "column", "layer"), _CELLS),
    **dict.fromkeys(("longitude", "lon", "lng", "long", "latitude", "lat"), _DEGREES),
    **dict.fromkeys(("angle", "heading"), _DEGREES),
    **dict.fromkeys(("value", "cost"), rf"[{CURRENCIES}]|usd|eur|gbp"),
    **dict.fromkeys(("round", "period"), "rounds?"),
    "needs": "robots?",
}
_IN_CELLS = dict.fromkeys(_LENGTHS, _CELLS)  # on a map with no units

_WITH_UNIT = re.compile(r"(.+?) ?[(\[](.*)[)\]]|(.+) ([kcm]?m|ft|deg|rad)")
_LONG_WORD = 6  # letters
_LONGEST = 200  # characters: a longer cell is no heading, and would make the search slow


def word_and_unit(heading: str) -> tuple[str, str]:
    """In lower case. The unit is whatever stands in brackets, and may be empty."""
    text = " ".join(heading[:_LONGEST].casefold().replace("_", " ").split()).rstrip(" :")
    if match := _WITH_UNIT.fullmatch(text):
        return match[1] or match[3], (match[2] or match[4] or "").strip()
    return text, ""


def needs_no_converting(heading: str, metric: bool = True) -> bool:
    """Whether a game can take a column as it is. Unless it is `metric`, lengths are in cells."""
    word, unit = word_and_unit(heading)
    pattern = (_UNITS if metric else _UNITS | _IN_CELLS).get(word, "")
    return not unit or bool(re.fullmatch(pattern, unit))


def name_headings(*nouns: str) -> list[str]:
    """What may head the names of such things, the likeliest first."""
    return ["name", *nouns, "id", *(f"{n} {word}" for word in ("id", "name") for n in nouns)]


def is_slip(word: str, meant: str) -> bool:
    """Whether a word looks like another, mistyped. Short words have too many real neighbours."""
    if len(meant) >= _LONG_WORD:
        return SequenceMatcher(None, word, meant).ratio() >= 0.8
    return sorted(word.removesuffix("s")) == sorted(meant.removesuffix("s"))
