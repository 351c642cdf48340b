"""The models of a bank: rival accounts of a teammate, weighted by how well each has predicted.

A model's weight is the product of the chances that it gave to the actions seen, kept in logs.
Model n is in lane n % width() of block n // width(). Spare lanes run too, with no weight.
"""

import math
from typing import Any, NamedTuple

from nashfleet.core.arrays import Floats, blank
from nashfleet.core.jit import jitable, kernel
from nashfleet.core.lanes import Lanes, exp, lanes, larger, log, spread, width
from nashfleet.core.random import Random

_LEAST_CHANCE = 1e-300  # the log of 0 could rule out every model at once


class Models(NamedTuple):
    """Each array is `[block, lane]`."""

    process_noise: Floats  # ξ
    observation_noise: Floats  # z
    error: Floats  # the chance of a wrong observation
    log_weight: Floats  # the largest is 0


@kernel
class Recipe(NamedTuple):
    """For each error rate, `each` models. If `drawn`, noises are uniform up to those given."""

    each: int
    drawn: bool
    process_noise: float
    observation_noise: float
    errors: Floats

    def size(self) -> int:
        return self.each * len(self.errors)

    def layout(self) -> Models:
        return Models._make(4 * [blank(-(-self.size() // width()), width())])

    def draw(self, models: Models, random: Random) -> None:
        for block in range(len(models.log_weight)):
            for lane in range(width()):
                rate, n = divmod(block * width() + lane, self.each)
                process = 1.0 - random.uniform(2 * n) if self.drawn else 1.0
                observation = 1.0 - random.uniform(2 * n + 1) if self.drawn else 1.0
                spare = rate >= len(self.errors)
                models.process_noise[block, lane] = self.process_noise * process
                models.observation_noise[block, lane] = self.observation_noise * observation
                models.error[block, lane] = 0.0 if spare else self.errors[rate]
                models.log_weight[block, lane] = -math.inf if spare else 0.0


@jitable
def credit(models: Models, block: int, chance: Lanes) -> None:
    """Weigh a block of models by the chance that each gave to what was then seen."""
    lanes(models.log_weight)[block] += log(larger(chance, _LEAST_CHANCE))


@jitable
def blend(models: Models, means: Floats, size: int, out: Any) -> None:
    """Write the weighted mean of `means[block, coordinate, lane]` into every lane of `out`."""
    top, total = -math.inf, 0.0
    for block in range(len(models.log_weight)):
        for lane in range(width()):
            top = max(top, models.log_weight[block, lane])
    for i in range(size):
        out[i] = spread(0.0)
    for block in range(len(models.log_weight)):
        for lane in range(width()):
            models.log_weight[block, lane] -= top
            weight = math.exp(models.log_weight[block, lane])
            total += weight
            for i in range(size):
                out[i] += weight * means[block, i, lane]
    for i in range(size):
        out[i] *= 1.0 / total


@jitable
def softmax(x: Any, size: int, scale: float, out: Any) -> None:
    """The chances for propensities `x`, where 1/τ = `scale`. `out` may be `x`."""
    top, total = spread(-math.inf), spread(0.0)
    for i in range(size):
        top = larger(top, x[i])
    for i in range(size):
        out[i] = exp((x[i] - top) * scale)
        total = total + out[i]
    share = 1.0 / total
    for i in range(size):
        out[i] *= share
