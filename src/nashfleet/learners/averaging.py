"""The learners whose beliefs are averages: `fp`, `gwfp`, `filtered` and `async-br`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from nashfleet.beliefs.averages import Counts, Fading
from nashfleet.core.parts import Chance, Number
from nashfleet.learners.choices import Choice, InTurn, Trembling
from nashfleet.learners.responder import Hesitant, Responder


class FP(Hesitant):
    """Fictitious play: believes that a teammate will act as it has on average."""

    name: Literal["fp"] = "fp"

    def belief(self) -> Counts:
        return Counts()


class GWFP(Hesitant):
    """Generalised weakened fictitious play: recent actions count for more, and slips die out."""

    name: Literal["gwfp"] = "gwfp"

    decay: Annotated[Number, Field(gt=0, le=1)] = 0.7
    """ρ: the t-th action seen moves a belief by (t + 1)^−ρ."""

    tremble: Chance = 0.1
    """In round t, a robot takes a random action with this chance over t."""

    def belief(self) -> Fading:
        return Fading(self.decay, self.assumed_error())

    def choice(self, game: Any) -> Choice:
        return Trembling(super().choice(game), self.tremble)


class Filtered(GWFP):
    """As `gwfp`, but on the posterior of the true action, given how often messages are wrong."""

    name: Literal["filtered"] = "filtered"  # type: ignore[assignment]

    error: Chance | None = None
    """The chance that a message names a wrong action. Left out: the link's."""

    def defaults(self, game: Any, link: Any) -> dict[str, Any]:
        return {"error": link.error}

    def assumed_error(self) -> float:
        return self.error or 0.0


class AsyncBR(Responder):
    """Robots take turns to respond best to the last actions that they saw."""

    name: Literal["async-br"] = "async-br"

    def belief(self) -> Fading:
        return Fading(0.0, 0.0)

    def choice(self, game: Any) -> InTurn:
        return InTurn(len(game.robot_names), 1 + self._delay)
