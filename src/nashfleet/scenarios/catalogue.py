"""Every game and learner that a scenario can name. A new one needs one line here."""

from typing import Any, TypeVar

from nashfleet.core.errors import SettingError, quote, suggest
from nashfleet.core.protocol import Game, Learner
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.patrol.game import Patrol
from nashfleet.learners.dhsl import DHSL, TDHSL
from nashfleet.learners.fictitious import EKF, FP, MMAF

Entry = TypeVar("Entry")

GAMES: dict[str, type[Game]] = {"assignment": Assignment, "patrol": Patrol}

LEARNERS: dict[str, type[Learner]] = {
    "fp": FP,
    "ekf": EKF,
    "mmaf": MMAF,
    "dhsl": DHSL,
    "t-dhsl": TDHSL,
}

DEFAULT_LEARNERS = {"assignment": "fp", "patrol": "dhsl"}


def look_up(entries: dict[str, Entry], name: Any, key: tuple[str, ...]) -> Entry:
    """The entry of that name, in any letter case."""
    if not isinstance(name, str):
        raise SettingError(key, f"expected one of {', '.join(entries)}")
    if name.lower() not in entries:
        raise SettingError(key, f"{quote(name)} is unknown; {suggest(name, entries)}")
    return entries[name.lower()]
