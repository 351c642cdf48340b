"""Which way the interest rises round a robot: a plane through the logarithms of its readings.

    log(W(q) + noise) ≈ height + rise · (q − origin)

The fit is by least squares, with each round weighing less than the next. Logarithms make it the
same at any scale, so a faint trace shows the way as well as a strong one. A plane is only a hint:
what it explains no better than chance is taken off its rise, and any reading overrules it.
"""

import math
from typing import NamedTuple

from nashfleet.core.arrays import Floats, blank
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.world.grid import Grid, Place, minus
from nashfleet.world.site import Readings

TINY = 1e-250
"""Less interest than this is none."""

_KEEP = 0.3  # of the weight of earlier rounds
_KEEP_NOISY = 0.8
_CHANCE = 6.0  # residual variances that a plane must explain before it counts
_RIDGE = 1e-3  # leaves the rise at 0 along an axis on which the readings have no spread
_PASSES = 8
_AHEAD = 4.0  # cells for which a steady rise is expected to go on past the best level known
_MOST_HOPE = 3.0  # the logarithm of the most that this can promise

Vector = tuple[float, float, float]


@kernel
class Slope(NamedTuple):
    origin: Place
    height: float
    rise: Vector
    hope: float  # how many times the level at the origin it promises, whatever was seen before

    def at(self, place: Place) -> float:
        """The logarithm of the interest that it predicts."""
        return self.height + dot(self.rise, minus(place, self.origin))

    def steepness(self) -> float:
        return math.sqrt(dot(self.rise, self.rise))


@kernel
class Fit(NamedTuple):
    """Weighted sums of the products of row, column, layer, logarithm and 1."""

    sums: Floats  # [5, 5], below the diagonal
    rise: Floats  # [axis]

    def forget(self) -> None:
        self.fade(0.0)

    def fade(self, keep: float) -> None:
        for one in range(5):
            for other in range(one + 1):
                self.sums[one, other] *= keep

    def add(self, grid: Grid, readings: Readings, noise: float) -> None:
        self.fade(_KEEP_NOISY if noise > 0 else _KEEP)
        for entry in range(readings.used[0]):
            row, column, layer = grid.place(widen(readings.cells[entry]))
            height = math.log(max(readings.interest[entry], 0.0) + noise + TINY)
            terms = float(row), float(column), float(layer), height, 1.0
            for one in range(5):
                for other in range(one + 1):
                    self.sums[one, other] += terms[one] * terms[other]

    def slope(self, origin: Place) -> Slope:
        """The plane that fits best, as seen from a place."""
        weight, rise = self.sums[4, 4], self.rise
        if weight < TINY:
            return Slope(origin, math.log(TINY), (0.0, 0.0, 0.0), 1.0)
        self.solve()
        # The second term is more than rounding leaves of level ground.
        spread = self.covariance(3, 3) + 1e-10 * (self.sums[3, 3] / weight + 1)
        explained = TINY
        for axis in range(3):
            explained += rise[axis] * self.covariance(3, axis)
        share = min(max(explained / spread, TINY), 1.0)
        trust = max(1 - _CHANCE * (1 - share) / (weight * share), 0.0)
        height = self.mean(3)
        for axis in range(3):
            rise[axis] *= trust
            height += rise[axis] * (origin[axis] - self.mean(axis))
        vector = rise[0], rise[1], rise[2]
        gain = min(_AHEAD * math.sqrt(dot(vector, vector)), _MOST_HOPE)
        return Slope(origin, height, vector, math.exp(gain * share**8))

    def solve(self) -> None:
        """The normal equations, by Gauss and Seidel's method."""
        for axis in range(3):
            self.rise[axis] = 0.0
        for _ in range(_PASSES):
            for axis in range(3):
                left = self.covariance(3, axis) - _RIDGE * self.rise[axis]
                for other in range(3):
                    left -= self.covariance(axis, other) * self.rise[other]
                self.rise[axis] += left / (self.covariance(axis, axis) + _RIDGE)

    def mean(self, term: int) -> float:
        return float(self.sums[4, term] / self.sums[4, 4])

    def covariance(self, one: int, other: int) -> float:
        product = self.sums[max(one, other), min(one, other)] / self.sums[4, 4]
        return float(product - self.mean(one) * self.mean(other))


def fit_layout() -> Fit:
    return Fit(blank(5, 5), blank(3))


@jitable
def dot(one: Vector, other: Vector) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]
