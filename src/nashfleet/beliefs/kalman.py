"""One extended Kalman filter over a teammate's propensities, in reduced coordinates.

Propensities x follow a random walk with covariance ξI. An action, as a one-hot vector y, is
softmax(x/τ) plus noise of covariance zI. One step of the dense filter is

    P ← P + ξI      s = softmax(x/τ)      H = (diag(s) − ssᵀ)/τ
    S = HPHᵀ + zI   K = PHᵀS⁻¹            x ← x + K(y − s)      P ← P − KSKᵀ

The m actions never yet seen stay interchangeable, so the same filter needs only coordinate 0 for
their normalised sum, a coordinate for each action seen, and one variance q for the m − 1 other
directions among them. Each unseen action has propensity x₀/√m and chance d₀. With d the chances
by coordinate, s₀ = √m·d₀, the other s = d, and H = (diag(d) − ssᵀ)/τ.

Where observations can be wrong, C·s and C·H take the place of s and H (see `confusion`). H's
columns sum to 0, so C·H is a multiple of H, and the reduction stays exact.

`size` is the number of coordinates in use. P is kept as its lower triangle, row after row, so
the part in use is compact whatever the room for more. Filters that see the same actions run side
by side in `Lanes`, which is the last axis of every array here.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nashfleet.beliefs.confusion import confusion
from nashfleet.beliefs.models import softmax
from nashfleet.core.arrays import Floats, blank
from nashfleet.core.jit import jitable
from nashfleet.core.lanes import Lanes, lanes, larger, spread, width


class Filter(NamedTuple):
    mean: Floats  # x
    covariance: Floats  # P
    rest: Floats  # [0]: q


class Work(NamedTuple):
    """Room for one step's intermediate results."""

    chance: Floats  # d
    expected: Floats  # s
    surprise: Floats  # y − s
    pull: Floats  # Ps
    cross: Floats  # HP
    innovation: Floats  # S


def filter_layout(size: int) -> tuple[Filter, Work]:
    """A blank filter with room for `size` coordinates, and its working room."""
    vector, matrix = blank(size, width()), blank(size, size, width())
    state = Filter(vector, blank(size * (size + 1) // 2, width()), blank(1, width()))
    return state, Work(vector, vector, vector, vector, matrix, matrix)


@jitable
def _at(i: int, j: int) -> Any:
    """Where P[i, j] is kept. It is unsigned, which spares a test for negative indices."""
    return np.uint64((i * (i + 1) >> 1) + j if j <= i else (j * (j + 1) >> 1) + i)


@jitable
def start(state: Filter) -> None:
    """x = 0 and P = I, with every action unseen."""
    lanes(state.mean)[0] = spread(0.0)
    lanes(state.covariance)[0] = lanes(state.rest)[0] = spread(1.0)


@jitable
def predict(state: Filter, size: int, drift: Lanes) -> None:
    """P ← P + drift·I."""
    lanes(state.rest)[0] += drift
    for i in range(size):
        lanes(state.covariance)[_at(i, i)] += drift


@jitable
def split_off(state: Filter, size: int, new: int, unseen: int) -> None:
    """Give one of `unseen` actions the coordinate `new`, whatever that held."""
    p = lanes(state.covariance)
    lanes(state.mean)[new] = spread(0.0)
    for i in range(size):
        p[_at(i, new)] = spread(0.0)
    p[_at(new, new)] = lanes(state.rest)[0]
    _rotate(state, size, new, math.sqrt((unseen - 1) / unseen), math.sqrt(1 / unseen))


@jitable
def fold_back(state: Filter, size: int, old: int, unseen: int) -> None:
    """Make the action at `old` one of `unseen` again. What set it apart is left in `old`."""
    _rotate(state, size, old, math.sqrt((unseen - 1) / unseen), -math.sqrt(1 / unseen))


@jitable
def _rotate(state: Filter, size: int, n: int, c: float, e: float) -> None:
    """x₀, xₙ ← c·x₀ − e·xₙ, e·x₀ + c·xₙ, and the same for P."""
    x, p = lanes(state.mean), lanes(state.covariance)
    x[0], x[n] = c * x[0] - e * x[n], e * x[0] + c * x[n]
    for i in range(1, size):
        if i != n:
            a, b = _at(i, 0), _at(i, n)
            p[a], p[b] = c * p[a] - e * p[b], e * p[a] + c * p[b]
    first, shared, last = p[0], p[_at(n, 0)], p[_at(n, n)]
    p[0], p[_at(n, 0)], p[_at(n, n)] = (
        c * c * first - 2 * c * e * shared + e * e * last,
        c * e * (first - last) + (c * c - e * e) * shared,
        e * e * first + 2 * c * e * shared + c * c * last,
    )


@jitable
def chances_of(x: Any, size: int, unseen: int, scale: float, d: Any) -> None:
    """Write d for 1/τ = `scale`. `d` may be `x`."""
    # Coordinate 0 competes as one action with the weight of all the unseen ones.
    each = 1.0 / unseen if unseen > 0 else 0.0
    d[0] = x[0] * math.sqrt(each) + math.log(unseen) / scale if unseen > 0 else spread(-math.inf)
    for i in range(1, size):
        d[i] = x[i]
    softmax(d, size, scale, d)
    d[0] *= each


@jitable
def correct(
    state: Filter,
    work: Work,
    size: int,
    unseen: int,
    seen: int,
    scale: float,
    noise: Lanes,
    error: Lanes,
) -> Lanes:
    """Take in the action at coordinate `seen`, and return the chance that it was given."""
    x, p, q = lanes(state.mean), lanes(state.covariance), lanes(state.rest)
    d, s, surprise = lanes(work.chance), lanes(work.expected), lanes(work.surprise)
    pull, cross, innovation = lanes(work.pull), lanes(work.cross), lanes(work.innovation)
    slope, floor = confusion(error, unseen + size - 1)
    chances_of(x, size, unseen, scale, d)
    for i in range(size):
        breadth = math.sqrt(unseen) if i == 0 else 1.0
        s[i] = d[i] * breadth
        surprise[i] = (1.0 if i == seen else 0.0) - (slope * s[i] + floor * breadth)
    steep = slope * scale
    q[0] *= noise / (d[0] * d[0] * (steep * steep) * q[0] + noise)

    # H is a diagonal less a matrix of rank one, so HP and S take size² steps.
    for i in range(size):
        total = spread(0.0)
        for j in range(size):
            cross[i, j] = p[_at(i, j)]
            total = total + cross[i, j] * s[j]
        pull[i] = total
    for i in range(size):
        total = spread(0.0)
        for j in range(size):
            cross[i, j] = (d[i] * cross[i, j] - s[i] * pull[j]) * steep
            total = total + cross[i, j] * s[j]
        for j in range(i + 1):
            innovation[i, j] = (cross[i, j] * d[j] - total * s[j]) * steep
        innovation[i, i] += noise

    # Eliminating S a pivot at a time turns the update into `size` independent scalar ones.
    for k in range(size):
        inverse = 1.0 / larger(innovation[k, k], noise)  # only rounding takes a pivot below z
        for i in range(size):
            gain = cross[k, i] * inverse
            x[i] += gain * surprise[k]
            for j in range(i + 1):
                p[_at(i, j)] -= gain * cross[k, j]
        for i in range(k + 1, size):
            factor = innovation[i, k] * inverse
            surprise[i] -= factor * surprise[k]
            for j in range(size):
                cross[i, j] -= factor * cross[k, j]
            for j in range(k + 1, i + 1):
                innovation[i, j] -= factor * innovation[j, k]
    return slope * d[seen] + floor
