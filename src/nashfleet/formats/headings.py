"""What the text at the top of a column means, as in `Depth (m)`, `depth_m` or `Task name:`."""

import re

from nashfleet.formats.numbers import CURRENCIES

_WITH_UNIT = re.compile(r"(.+?) ?[(\[](.*)[)\]]|(.+) ([kcm]?m|ft|deg|rad)")
_AS_THEY_ARE = re.compile(rf"|m|met(re|er)s?|°|deg(rees?)?|[{CURRENCIES}]|usd|eur|gbp")
_LONGEST = 200  # characters: a longer cell is no heading, and would make the search slow


def word_and_unit(heading: str) -> tuple[str, str]:
    """In lower case. The unit is whatever stands in brackets, and may be empty."""
    text = " ".join(heading[:_LONGEST].casefold().replace("_", " ").split()).rstrip(" :")
    if match := _WITH_UNIT.fullmatch(text):
        return match[1] or match[3], (match[2] or match[4] or "").strip()
    return text, ""


def needs_no_converting(unit: str) -> bool:
    """Whether it is one that games use: metres, degrees or money."""
    return bool(_AS_THEY_ARE.fullmatch(unit))
