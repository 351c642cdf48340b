"""A bank of particle filters over a teammate's propensities (Smyrnakis and Leslie 2010).

The state model is that of `kalman`, without its linearising: a particle x takes a step of
covariance ξI, and is weighted by exp(−|y − C·softmax(x/τ)|² / 2z). Systematic resampling follows.
Models run side by side in `Lanes`, and take the same steps, each scaled by its own √ξ.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nashfleet.beliefs.confusion import confusion
from nashfleet.beliefs.models import Models, Recipe, blend, credit, softmax
from nashfleet.core.arrays import Floats, Ints, blank
from nashfleet.core.jit import jitable, kernel
from nashfleet.core.lanes import Lanes, exp, lanes, larger, spread, sqrt, width
from nashfleet.core.random import Random


class Track(NamedTuple):
    models: Models
    particles: Floats  # [block, particle, action, lane]
    key: Any  # [0]: of the random numbers for the next observation
    missed: Ints  # [0]: rounds without news, whose drift is yet to be added


class Work(NamedTuple):
    moved: Floats  # [particle, action, lane]
    weight: Floats  # [particle, lane]
    chance: Floats  # [action, lane]
    means: Floats  # [block, action, lane]


@kernel
class Swarm(NamedTuple):
    """A `Belief`: the softmax of the weighted mean of all the propensities."""

    recipe: Recipe
    temperature: float
    particles: int

    def layout(self, actions: int) -> tuple[Track, Work]:
        models, cloud = self.recipe.layout(), blank(self.particles, actions, width())
        blocks = len(models.log_weight)
        key, missed = blank(1, dtype=np.uint64), blank(1, dtype=np.int64)
        room = (
            blank(self.particles, width()),
            blank(actions, width()),
            blank(blocks, actions, width()),
        )
        return Track(models, blank(blocks, *cloud.shape), key, missed), Work(cloud, *room)

    def prime(self, track: Track, chances: Floats, random: Random) -> None:
        self.recipe.draw(track.models, random.fork(0))
        track.key[0], track.missed[0] = random.fork(1).key, 0
        start, actions = random.fork(2), len(chances)
        for action in range(actions):
            chances[action] = 1.0 / actions
            for block in range(len(track.particles)):
                for n in range(self.particles):
                    x = _unit_step(start, n * actions + action)
                    lanes(track.particles)[block, n, action] = spread(x)

    def miss(self, track: Track) -> None:
        track.missed[0] += 1

    def observe(self, track: Track, work: Work, chances: Floats, action: int) -> float:
        random, actions = Random(track.key[0]), len(chances)
        for block in range(len(track.particles)):
            chance = self.move_and_weigh(track, work, block, actions, action, random.fork(0))
            credit(track.models, block, chance)
            for lane in range(min(width(), self.recipe.size() - block * width())):
                self.resample(track, work, block, lane, actions, random.uniform(1))
        track.key[0], track.missed[0] = random.fork(2).key, 0

        blend(track.models, work.means, actions, lanes(work.chance))
        softmax(lanes(work.chance), actions, 1.0 / self.temperature, lanes(work.chance))
        for other in range(actions):
            chances[other] = work.chance[other, 0]
        return math.nan

    def move_and_weigh(
        self, track: Track, work: Work, block: int, actions: int, seen: int, random: Random
    ) -> Lanes:
        """Fill `work.moved` and `work.weight`; return the chance that `seen` was given."""
        moved, weight, s = lanes(work.moved), lanes(work.weight), lanes(work.chance)
        stride = sqrt(lanes(track.models.process_noise)[block] * (track.missed[0] + 1.0))
        sharpness = -0.5 / lanes(track.models.observation_noise)[block]
        slope, floor = confusion(lanes(track.models.error)[block], actions)
        chance, top = spread(0.0), spread(-math.inf)
        for n in range(self.particles):
            for i in range(actions):
                step = _unit_step(random, n * actions + i)
                moved[n, i] = lanes(track.particles)[block, n, i] + stride * step
            softmax(moved[n], actions, 1.0 / self.temperature, s)
            misfit = spread(0.0)
            for i in range(actions):
                surprise = (1.0 if i == seen else 0.0) - (slope * s[i] + floor)
                misfit = misfit + surprise * surprise
            weight[n] = sharpness * misfit
            chance, top = chance + s[seen], larger(top, weight[n])
        for n in range(self.particles):
            weight[n] = exp(weight[n] - top)
        return slope * chance / float(self.particles) + floor

    def resample(
        self, track: Track, work: Work, block: int, lane: int, actions: int, offset: float
    ) -> None:
        total = 0.0
        for n in range(self.particles):
            total += work.weight[n, lane]
        for i in range(actions):
            work.means[block, i, lane] = 0.0
        parent, below = 0, work.weight[0, lane]
        for n in range(self.particles):
            while below * self.particles < (n + offset) * total and parent < self.particles - 1:
                parent += 1
                below += work.weight[parent, lane]
            for i in range(actions):
                track.particles[block, n, i, lane] = work.moved[parent, i, lane]
                work.means[block, i, lane] += work.moved[parent, i, lane] / self.particles


@jitable
def _unit_step(random: Random, n: int) -> float:
    """Mean 0, variance 1 and nearly normal, at a tenth of the cost of a normal draw."""
    total = random.uniform(3 * n) + random.uniform(3 * n + 1) + random.uniform(3 * n + 2)
    return float(2.0 * total - 3.0)
