"""A proven floor under the value that any plan leaves undone.

Give each robot a price λ ≥ 0, and let every task hire whichever robots it likes. With
q = 1 − p, no plan leaves less undone than

    floor(λ) = Σ_m min_S [ V[m] · Π_{i in S} q[m, i] + Σ_{i in S} λ_i ] − Σ_i λ_i

since a plan is one way of hiring, which pays each price at most once. Prices rise for robots
that are hired twice and fall for those not hired, by Polyak's step towards the best plan known.
A task's cost is added to each price that it pays, and counts as value undone.
"""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Floats, Ints, blank
from nashfleet.core.jit import jitable

_MOST_NODES = 300  # in one task's search; past that, its fractional bound stands in


class Hiring(NamedTuple):
    """Room for one task's search. Candidates are in order of price per unit of −log q."""

    robots: Ints  # [candidate]
    rates: Floats  # [candidate]
    path: Ints  # [depth]: the candidate hired there
    undone: Floats  # [depth]
    paid: Floats  # [depth]
    hired: Ints  # the best set of robots found
    wages: Floats  # [robot]: its price, and the task's cost
    tallies: Floats  # [depth, successes]: only for `teams`


def hiring_layout(robots: int, needs: int) -> Hiring:
    whole, real = blank(robots + 1, dtype=np.int64), blank(robots + 1)
    return Hiring(whole, real, whole, real, real, whole, blank(robots), blank(robots + 2, needs))


@jitable
def hire(
    value: float, fails: Floats, strength: Floats, prices: Floats, room: Hiring
) -> tuple[float, int, int]:
    """One task's term of the floor, the number in `room.hired`, and the work that it took.

    `strength` is −log q, and 0 for a robot that may not be hired.
    """
    count = _shortlist(value, fails, strength, prices, room)
    best, size, depth, next_up, nodes = value, 0, 0, 0, 0
    room.undone[0], room.paid[0] = value, 0.0
    root = value
    while nodes < _MOST_NODES + count:
        nodes += 1
        least = room.paid[depth] + _fractional(
            room.undone[depth], next_up, count, fails, prices, room
        )
        if nodes == 1:
            root = least
        if next_up < count and least < best:
            robot = room.robots[next_up]
            undone = room.undone[depth] * fails[robot]
            if room.undone[depth] - undone > prices[robot]:
                room.path[depth] = next_up
                depth += 1
                room.undone[depth], room.paid[depth] = undone, room.paid[depth - 1] + prices[robot]
                if undone + room.paid[depth] < best:
                    best, size = undone + room.paid[depth], depth
                    for n in range(depth):
                        room.hired[n] = room.robots[room.path[n]]
            next_up += 1
        elif depth == 0:
            return best, size, len(prices) + 8 * (count + nodes)
        else:
            depth -= 1
            next_up = room.path[depth] + 1
    return root, size, len(prices) + 8 * (count + nodes)


@jitable
def insert(room: Hiring, count: int, robot: int, rate: float) -> None:
    """Add a candidate to the `count` that are there, keeping them in order of `rate`."""
    place = count
    while place > 0 and room.rates[place - 1] > rate:
        room.rates[place], room.robots[place] = room.rates[place - 1], room.robots[place - 1]
        place -= 1
    room.rates[place], room.robots[place] = rate, robot


@jitable
def _shortlist(value: float, fails: Floats, strength: Floats, prices: Floats, room: Hiring) -> int:
    """List the robots that would be worth their price working alone."""
    count = 0
    for robot in range(len(prices)):
        if value * (1.0 - fails[robot]) > prices[robot] and strength[robot] > 0:
            insert(room, count, robot, prices[robot] / strength[robot])
            count += 1
    return count


@jitable
def _fractional(
    undone: float, first: int, count: int, fails: Floats, prices: Floats, room: Hiring
) -> float:
    """The least cost from candidate `first` on, if part of a robot could be hired."""
    paid = 0.0
    for candidate in range(first, count):
        robot, rate = room.robots[candidate], room.rates[candidate]
        if undone * fails[robot] < rate:
            return paid + (rate * (1.0 + math.log(undone / rate)) if undone > rate else undone)
        undone, paid = undone * fails[robot], paid + prices[robot]
    return paid + undone
