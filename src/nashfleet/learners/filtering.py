"""The learners that follow a teammate's propensities with filters: `ekf`, `mmaf`, `particle`."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from nashfleet.beliefs.bank import Bank
from nashfleet.beliefs.models import Recipe
from nashfleet.beliefs.particles import Swarm
from nashfleet.core.parts import Chance, Number, Whole, one_or_more
from nashfleet.core.protocol import Stage
from nashfleet.learners.bank_stages import bank_stages
from nashfleet.learners.responder import Hesitant

Noise = Annotated[Number, Field(ge=1e-6, le=1e3)]
ModelCount = Annotated[Whole, Field(ge=1, le=10_000)]

_FLAT_FROM = 50  # a filter moves in proportion to chance/τ², so with more actions τ has to fall
_USUAL_NOISE = 0.05


class _Filtering(Hesitant):
    temperature: Annotated[Number, Field(ge=0.01, le=100)] | None = None
    """τ: lower makes beliefs sharper. Left out: chosen to suit the number of actions."""

    error: Annotated[Any, one_or_more(Chance, 100)] | None = None
    """The chance that a message names a wrong action, or a list of rival guesses at it.

    Left out: the link's, except for `ekf`, which takes messages at their word.
    """

    @abstractmethod
    def recipe(self) -> Recipe:
        """The models of one track."""

    def defaults(self, game: Any, link: Any) -> dict[str, Any]:
        sharp = min(1.0, math.sqrt(_FLAT_FROM / game.action_count))
        return {"temperature": sharp, "error": link.error}

    def assumed_error(self) -> float:
        return float(self._errors().mean())

    def _errors(self) -> NDArray[np.float64]:
        return np.array(self.error or 0.0, np.float64, ndmin=1)

    def _drawn(self, models: int) -> Recipe:
        return Recipe(models, True, 2 * _USUAL_NOISE, 2 * _USUAL_NOISE, self._errors())

    def of_tracks(self, tracks: Any, rows: list[int]) -> dict[str, Any]:
        size = self.recipe().size()
        *settings, logs = (array.reshape(len(array), -1)[rows, :size] for array in tracks.models)
        weights = np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True)
        return {"model_weights": weights, "models": np.stack(settings, axis=-1).tolist()}


class _Kalman(_Filtering):
    tracked: Annotated[Whole, Field(ge=1, le=1000)] = 20
    """How many different actions of a teammate a filter follows exactly."""

    def belief(self) -> Bank:
        return Bank(self.recipe(), self.temperature or 1.0, self.tracked)

    def stages(self, game: Any) -> Sequence[Stage]:
        return bank_stages(self.belief(), len(game.robot_names), game.action_count)


class EKF(_Kalman):
    """Follows each teammate's leanings with one extended Kalman filter."""

    name: Literal["ekf"] = "ekf"

    process_noise: Noise = _USUAL_NOISE
    """ξ: how fast a teammate's propensities are thought to drift."""

    observation_noise: Noise = _USUAL_NOISE
    """z: how little one announced action is thought to say about them."""

    def defaults(self, game: Any, link: Any) -> dict[str, Any]:
        return super().defaults(game, link) | {"error": 0.0}

    def recipe(self) -> Recipe:
        return Recipe(1, False, self.process_noise, self.observation_noise, self._errors())


class MMAF(_Kalman):
    """Follows each teammate with a bank of filters, so that no noise needs tuning."""

    name: Literal["mmaf"] = "mmaf"

    models: ModelCount = 12
    """How many filters, for each guess at `error`. Each draws its noises from (0, 0.1]."""

    def recipe(self) -> Recipe:
        return self._drawn(self.models)


class Particle(_Filtering):
    """Follows each teammate with a particle filter, or a bank of them."""

    name: Literal["particle"] = "particle"

    particles: Annotated[Whole, Field(ge=1, le=10**6)] = 100
    """How many particles in each filter."""

    models: ModelCount = 1
    """How many filters. One has the noises of `ekf`; several draw theirs as in `mmaf`."""

    def recipe(self) -> Recipe:
        usual = Recipe(1, False, _USUAL_NOISE, _USUAL_NOISE, self._errors())
        return usual if self.models == 1 else self._drawn(self.models)

    def belief(self) -> Swarm:
        return Swarm(self.recipe(), self.temperature or 1.0, self.particles)
