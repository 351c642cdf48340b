"""The learners that respond to beliefs: `fp`, `ekf` and `mmaf`."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field

from nashfleet.beliefs.bank import Bank
from nashfleet.beliefs.counts import Counts
from nashfleet.core.parts import Number, Whole
from nashfleet.core.protocol import Learner
from nashfleet.learners.respond import Responder

Noise = Annotated[Number, Field(ge=1e-6, le=1e3)]

# A filter moves in proportion to chance/τ², so with more actions than this τ has to fall.
_FLAT_FROM = 50


class FP(Responder):
    """Fictitious play: believes that a teammate will act as it has on average."""

    name: Literal["fp"] = "fp"

    def belief(self) -> Counts:
        return Counts()


class _Filtering(Responder):
    temperature: Annotated[Number, Field(ge=0.01, le=100)] | None = None
    """τ: lower makes beliefs sharper. Left out: chosen to suit the number of actions."""

    tracked: Annotated[Whole, Field(ge=1, le=1000)] = 20
    """How many different actions of a teammate a filter follows exactly."""

    def suited_to(self, game: Any, link: Any) -> Learner:
        super().suited_to(game, link)
        if self.temperature is not None:
            return self
        return self.model_copy(
            update={"temperature": min(1.0, math.sqrt(_FLAT_FROM / game.action_count))}
        )

    def _bank(self, models: int, drawn: bool, process: float, observation: float) -> Bank:
        assert self.temperature is not None, "suited_to fills this in"
        return Bank(models, drawn, process, observation, self.temperature, self.tracked)


class EKF(_Filtering):
    """Follows each teammate's leanings with one extended Kalman filter."""

    name: Literal["ekf"] = "ekf"

    process_noise: Noise = 0.05
    """ξ: how fast a teammate's propensities are thought to drift."""

    observation_noise: Noise = 0.05
    """z: how little one announced action is thought to say about them."""

    def belief(self) -> Bank:
        return self._bank(1, False, self.process_noise, self.observation_noise)


class MMAF(_Filtering):
    """Follows each teammate with a bank of filters, so that no noise needs tuning."""

    name: Literal["mmaf"] = "mmaf"

    models: Annotated[Whole, Field(ge=1, le=10_000)] = 12
    """How many filters. Each draws its two noises uniformly from (0, 0.1]."""

    def belief(self) -> Bank:
        return self._bank(self.models, True, 0.1, 0.1)
