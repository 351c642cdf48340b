"""What the members of a fleet must agree on, and how to say where two do not."""

import hashlib
import json
import re
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import numpy as np

from nashfleet.core.arrays import arrays_in
from nashfleet.core.errors import quote
from nashfleet.core.jit import row
from nashfleet.engine.scenario import Scenario

Terms = dict[str, str]

_FILE_NAME = re.compile(r'"[^"]*\.[A-Za-z]{3,7}"')
_LONGEST_VALUE = 40
_MOST_SHOWN = 4


def terms_of(scenario: Scenario) -> Terms:
    """The version, each setting, and digests of the data. A file counts by what was read in it."""
    game, settings = scenario.game, scenario.settings()
    del settings["runs"]  # a robot plays only the first
    terms = {"nashfleet": version("nashfleet"), **dict(_flattened(settings))}
    terms["the robots' names"] = _short(json.dumps(game.robot_names))
    terms["the tasks' names"] = _short(json.dumps(getattr(game, "task_names", ())))
    instance = row(game.instances(scenario.seed, range(1)), 0)
    nests: Any = instance, game.arena()
    for nest in nests:
        for field, value in zip(nest._fields, nest, strict=True):
            if field != "state":  # room to work in, which may be large
                terms[f"the data ({field})"] = _checksum(*map(_portable, arrays_in(value)))
    return terms


def digest_of(terms: Terms) -> bytes:
    """What every packet carries."""
    return hashlib.sha256(json.dumps(terms, sort_keys=True).encode()).digest()[:8]


def differences(ours: Terms, theirs: Terms) -> str:
    """What differs, as the end of a message. Settings come first, since the data follow them."""
    keys = [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
    if "learner.name" in keys:
        keys = [key for key in keys if key == "learner.name" or not key.startswith("learner.")]
    keys = [key for key in keys if not key.startswith("the data")] or keys
    told = [
        f"{_printable(key)} is {_printable(ours.get(key))} here and "
        f"{_printable(theirs.get(key))} there"
        for key in keys[:_MOST_SHOWN]
    ]
    return "; ".join(told) + (f"; and {len(keys) - len(told)} more" if keys[len(told) :] else "")


def _flattened(settings: dict[str, Any], outer: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{outer}{key}.")
        else:
            yield outer + key, _short(_FILE_NAME.sub("a file", json.dumps(value)))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:24]}... {_checksum(text.encode())}"


def _checksum(*pieces: bytes) -> str:
    return "#" + hashlib.sha256(b"".join(pieces)).hexdigest()[:12]


def _portable(array: Any) -> bytes:
    """Processors differ in the last bit of exp and sin, which must not split a fleet."""
    if array.dtype.kind != "f":
        return bytes(array.tobytes())
    fractions, powers = np.frexp(array)
    return bytes(fractions.astype(np.float32).tobytes() + powers.tobytes())


def _printable(text: str | None) -> str:
    """A stranger's words must not reach the terminal as control codes."""
    if text is None:
        return "not set"
    return text if text.isprintable() and len(text) <= 60 else quote(text)
