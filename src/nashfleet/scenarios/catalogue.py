"""Every game and learner that a scenario can name. A new one needs one line here."""

from typing import Any, TypeVar

from nashfleet.core.errors import Mismatch, SettingError, quote, suggest
from nashfleet.core.protocol import Game, Learner
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.decpomdp.game import DecPOMDP
from nashfleet.games.patrol.game import Patrol
from nashfleet.games.tables.bayesian import Bayesian
from nashfleet.games.tables.security import Security
from nashfleet.games.tables.sequence import Sequence
from nashfleet.games.tables.table import Table
from nashfleet.learners.allocation.accord.learner import Accord
from nashfleet.learners.allocation.auctions import CBBA, Greedy
from nashfleet.learners.allocation.local import DSA, MGM
from nashfleet.learners.averaging import FP, GWFP, AsyncBR, Filtered
from nashfleet.learners.filtering import EKF, MMAF, Particle
from nashfleet.learners.patrol import payoff_learners
from nashfleet.learners.patrol.idleness import Idleness
from nashfleet.learners.patrol.lloyd import Lloyd
from nashfleet.learners.patrol.seek.learner import Seek

Entry = TypeVar("Entry")

GAMES: dict[str, type[Game]] = {
    "assignment": Assignment,
    "table": Table,
    "bayesian": Bayesian,
    "security": Security,
    "sequence": Sequence,
    "decpomdp": DecPOMDP,
    "patrol": Patrol,
}

LEARNERS: dict[str, type[Learner]] = {
    "accord": Accord,
    "greedy": Greedy,
    "cbba": CBBA,
    "dsa": DSA,
    "mgm": MGM,
    "fp": FP,
    "gwfp": GWFP,
    "filtered": Filtered,
    "async-br": AsyncBR,
    "particle": Particle,
    "ekf": EKF,
    "mmaf": MMAF,
    "seek": Seek,
    "disl": payoff_learners.DISL,
    "dhsl": payoff_learners.DHSL,
    "pipip": payoff_learners.PIPIP,
    "phpip": payoff_learners.PHPIP,
    "t-disl": payoff_learners.TDISL,
    "t-dhsl": payoff_learners.TDHSL,
    "t-pipip": payoff_learners.TPIPIP,
    "t-phpip": payoff_learners.TPHPIP,
    "lloyd": Lloyd,
    "idleness": Idleness,
    "random": payoff_learners.RandomWalk,
}

NO_DEFAULT = ""

DEFAULT_LEARNERS = {
    "assignment": "accord",
    "table": "fp",
    "bayesian": "fp",
    "security": "fp",
    "sequence": "fp",
    "decpomdp": "async-br",
    "patrol": "seek",
}


def require_match(game: Game, learner: Learner) -> None:
    """Refuse a learner that cannot play a game, and say which can."""
    if not learner.can_play(game):
        able = (name for name, other in LEARNERS.items() if game.kind in other.plays)
        raise Mismatch(learner.name, game.kind, [*game.played_by, *able])


def look_up(entries: dict[str, Entry], name: Any, key: tuple[str, ...]) -> Entry:
    """The entry of that name, in any letter case."""
    if isinstance(name, type):
        raise SettingError(key, f"expected {name.__name__}(), found the class itself")
    if not isinstance(name, str):
        raise SettingError(key, f"expected one of {', '.join(entries)}")
    if name == NO_DEFAULT and entries is LEARNERS:
        raise SettingError(key, "expected a learner, since this game has no default")
    if name.lower() not in entries:
        advice = suggest(name, entries)
        if (entries is GAMES or entries is LEARNERS) and not advice.endswith("?"):
            advice += "; one of your own needs @nf.register, and `nashfleet --parts FILE.py …`"
        raise SettingError(key, f"{quote(name)} is unknown; {advice}")
    return entries[name.lower()]
