"""Learners made of a belief and a choice, and how the two are fitted to each kind of game."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal

from nashfleet.beliefs.protocol import Belief
from nashfleet.core.parts import Chance, word_or
from nashfleet.core.protocol import Learner
from nashfleet.learners.allocation.private import require_coping
from nashfleet.learners.by_type import ROLE_BYTES, ByType, situation_layout
from nashfleet.learners.choices import Cautious, Choice, Inertial
from nashfleet.learners.inferring import Inferring
from nashfleet.learners.respond import Responding

_TABLE_KINDS = ("table", "bayesian", "security", "sequence")
_EAGERNESS = 0.9
_RESTRAINT = 7  # per round of delay: a team that cannot yet see who has moved overshoots


class Responder(Learner):
    """Keeps a belief about each teammate, and responds to them all."""

    plays: ClassVar[tuple[str, ...]] = ("assignment", *_TABLE_KINDS, "decpomdp")
    plays_on_gpu: ClassVar[tuple[str, ...]] = ("assignment",)
    hears_alike: ClassVar[bool] = True

    _delay: int = 0

    @abstractmethod
    def belief(self) -> Belief:
        """The kernel that follows one teammate."""

    @abstractmethod
    def choice(self, game: Any) -> Choice:
        """The kernel that picks an action."""

    def defaults(self, game: Any, link: Any) -> dict[str, Any]:
        """Values for the settings that may be left out."""
        return {}

    def assumed_error(self) -> float:
        """How often it takes a message to be wrong."""
        return 0.0

    def of_tracks(self, tracks: Any, rows: list[int]) -> dict[str, Any]:
        """What there is to see in some of its tracks, besides the chances."""
        return {}

    def suited_to(self, game: Any, link: Any) -> Learner:
        super().suited_to(game, link)
        if game.kind == "assignment":
            require_coping(self.name, game, ("events",))
        defaults = self.defaults(game, link).items()
        suited = self.model_copy(update={k: v for k, v in defaults if getattr(self, k) is None})
        suited._delay = link.delay
        return suited

    def policy(self, game: Any) -> Responding | ByType | Inferring:
        if game.kind not in _TABLE_KINDS:
            return Responding(self.belief(), self.choice(game))
        by_type = ByType(self.belief(), self.choice(game))
        return Inferring(by_type, self.assumed_error()) if game.tables.fixed else by_type

    def memory(self, game: Any) -> Any:
        return self.policy(game).layouts(game)[0]

    def heard(self, game: Any) -> Any:
        return self.policy(game).layouts(game)[1]

    def sensed(self, game: Any) -> Any:
        return situation_layout() if game.kind in _TABLE_KINDS and game.has_situations else None

    def note_bytes(self, game: Any) -> int:
        return ROLE_BYTES if self.sensed(game) else 0

    def beliefs(self, game: Any, robot: int, memory: Any, heard: Any) -> dict[str, Any]:
        types = {}
        if isinstance(policy := self.policy(game), Inferring):
            weights = policy.type_weights(memory, game.tables)
            doubts = {name: n for n, (of, name) in enumerate(game.traits) if of != robot and name}
            heard = memory.heard
            types = {"types": list(doubts), "type_weights": weights[list(doubts.values())]}
        voices = game.voices
        rows = [row for row, voice in enumerate(voices) if voice.robot != robot]
        return {
            "about": [voices[row].name for row in rows],
            "actions": [voices[row].actions for row in rows],
            "chances": heard.chances[rows],
            **self.of_tracks(heard.tracks, rows),
            **types,
        }


class Hesitant(Responder):
    """A `Responder` in a team whose robots may all move at once."""

    inertia: Annotated[Chance | Literal["auto"], word_or("auto", Chance)] = "auto"
    """The chance of keeping the last action rather than responding best; at 0, robots herd.

    With "auto" it grows with the link's delay. In an assignment it also falls with the gain, and
    robots spread over the tasks that are nearly best.
    """

    def choice(self, game: Any) -> Choice:
        if self.inertia != "auto":
            return Inertial(self.inertia)
        if game.kind != "assignment":  # whose pay-offs alone are never negative
            return Inertial(1 - _EAGERNESS / (1 + self._delay))
        return Cautious(_EAGERNESS / (1 + _RESTRAINT * self._delay))
