"""Everything that decides a result."""

from typing import Annotated, Any

from pydantic import Field, PrivateAttr, SerializeAsAny

from nashfleet.core.errors import SettingError
from nashfleet.core.limits import MAX_ROUNDS, MAX_RUNS
from nashfleet.core.parts import Part, Seed, Whole
from nashfleet.core.protocol import Game, Learner
from nashfleet.links.link import Link


class Scenario(Part):
    """A game, a learner and a link, and how long and how often to play."""

    seed: Seed = 0
    """The root of all that is random."""

    runs: Annotated[Whole, Field(ge=1, le=MAX_RUNS)] = 1
    """Independent repetitions."""

    rounds: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)]
    """Negotiation rounds, or patrol steps. Left out: a number that suits the kind of game."""

    game: SerializeAsAny[Game]
    learner: SerializeAsAny[Learner]
    link: Link = Field(default_factory=Link)

    _asked: dict[str, Any] = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        self._asked = {key: self.__dict__[key] for key in self.model_fields_set}
        self.__dict__["game"] = self.game.suited_to(self.rounds)
        self.__dict__["learner"] = self.learner.suited_to(self.game, self.link)
        require_positions(self.game, self.link)

    @property
    def given(self) -> dict[str, Any]:
        """The settings as they were given, without any default."""
        return dict(self._asked)

    def but(self, **changes: Any) -> "Scenario":
        """This scenario with other settings. Defaults that depend on them are chosen anew."""
        return Scenario(**self._asked | changes)


def require_positions(game: Game, link: Link) -> None:
    """Refuse a link with a range in a game with no distances."""
    if link.range is not None and not game.has_positions:
        raise SettingError(("link", "range"), "needs the robots' positions; this game has none")
