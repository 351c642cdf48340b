"""Which way the interest rises round a robot: a plane through the logarithms of its readings.

    log(W(q) + noise) ≈ height + rise · (q − origin)

The fit is by least squares, with each round weighing less than the next. Logarithms make it the
same at any scale, so a faint trace shows the way as well as a strong one. A plane is only a hint:
what it explains no better than chance is taken off its rise, and any reading overrules it.
"""

import math
from typing import Any, NamedTuple

from nashfleet.core.arrays import Floats, blank
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.world.grid import Grid, Place, dot, minus
from nashfleet.world.site import Readings

TINY = 1e-250
"""Less interest than this is none."""

LARGEST = 600.0
"""No logarithm is larger, so that its power is finite."""

_KEEP = 0.3  # of the weight of earlier rounds, in each round
_KEEP_NOISY = 0.87
_CHANCE = 6.0  # residual variances that a plane must explain before it counts
_RIDGE = 1e-3  # leaves the rise at 0 along an axis on which the readings have no spread
_PASSES = 6
_AHEAD = 4.0  # cells for which a steady rise is expected to go on past the best level known
_MOST_HOPE = 3.0  # the logarithm of the most that this can promise

_HEIGHT, _ONE = 3, 4  # the terms that follow the three axes

Vector = tuple[float, float, float]


@kernel
class Slope(NamedTuple):
    origin: Place
    height: float
    rise: Vector
    hope: float  # how many times the level at the origin it promises, whatever was seen before

    def at(self, place: Place) -> float:
        """The interest that it predicts, with the noise added."""
        height = self.height + dot(self.rise, minus(place, self.origin))
        return math.exp(min(max(height, -LARGEST), LARGEST))


@kernel
class Fit(NamedTuple):
    sums: Floats  # [term, term]: weighted sums of products, on and below the diagonal
    covariances: Floats  # [term, term]
    rise: Floats  # [axis]

    def fade(self, keep: float) -> None:
        for one in range(_ONE + 1):
            for other in range(one + 1):
                self.sums[one, other] *= keep

    def add(self, grid: Grid, readings: Readings, noise: float) -> None:
        self.fade(_KEEP_NOISY if noise > 0 else _KEEP)
        for entry in range(readings.used[0]):
            row, column, layer = grid.place(widen(readings.cells[entry]))
            height = math.log(max(readings.interest[entry], 0.0) + noise + TINY)
            terms = float(row), float(column), float(layer), height, 1.0
            for one in range(_ONE + 1):
                for other in range(one + 1):
                    self.sums[one, other] += terms[one] * terms[other]

    def slope(self, origin: Place) -> Slope:
        """The plane that fits best, as seen from a place."""
        weight, rise = self.sums[_ONE, _ONE], self.rise
        if weight < TINY:
            return Slope(origin, -LARGEST, (0.0, 0.0, 0.0), 1.0)
        share, height = self.solve(), self.mean(_HEIGHT)
        trust = max(1 - _CHANCE * (1 - share) / (weight * share), 0.0)
        for axis in range(3):
            rise[axis] *= trust
            height += rise[axis] * (origin[axis] - self.mean(axis))
        vector = rise[0], rise[1], rise[2]
        # A cliff is steep too, but promises nothing beyond its edge, and a plane fits it badly.
        hope = min(_AHEAD * length(vector), _MOST_HOPE) * share**8
        return Slope(origin, height, vector, math.exp(hope))

    def solve(self) -> float:
        """Find the rise by Gauss and Seidel's method. Return the share of variance explained."""
        covariances, rise = self.covariances, self.rise
        for one in range(_ONE):
            for other in range(one + 1):
                product = self.sums[one, other] / self.sums[_ONE, _ONE]
                covariance = product - self.mean(one) * self.mean(other)
                covariances[one, other] = covariances[other, one] = covariance
        rise[0] = rise[1] = rise[2] = 0.0
        for _ in range(_PASSES):
            for axis in range(3):
                left = covariances[axis, _HEIGHT] - self.predicted(axis) - _RIDGE * rise[axis]
                rise[axis] += left / (covariances[axis, axis] + _RIDGE)
        # The second term is more than rounding leaves of level ground.
        variance = covariances[_HEIGHT, _HEIGHT] + 1e-10 * (self.mean(_HEIGHT) ** 2 + 1)
        return float(min(max(self.predicted(_HEIGHT) / variance, 1e-9), 1.0))

    def predicted(self, term: int) -> float:
        """The covariance of a term with the plane."""
        row, rise = self.covariances[term], self.rise
        return float(dot((row[0], row[1], row[2]), (rise[0], rise[1], rise[2])))

    def mean(self, term: int) -> Any:
        return self.sums[_ONE, term] / self.sums[_ONE, _ONE]


def fit_layout() -> Fit:
    return Fit(blank(_ONE + 1, _ONE + 1), blank(_ONE, _ONE), blank(3))


@jitable
def length(vector: Vector) -> float:
    return math.sqrt(dot(vector, vector))
