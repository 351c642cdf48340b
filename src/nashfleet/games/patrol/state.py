"""All that changes in a run of a patrol."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Ints, blank
from nashfleet.world.grid import Shape
from nashfleet.world.interest import Threat, threat_layout
from nashfleet.world.steering import Fleet, fleet_layout

RECENT = 20
"""`covered` counts the cells seen in this many last rounds."""

TICK = 2**16
"""How far the clock goes in a round: more than there are robots, or lenses.

A cell's mark is the clock when it was last seen, plus n(q) as it was then. So one comparison both
restarts the count and raises it.
"""

_TALLY = np.dtype(
    [
        ("origin", np.int64),  # the clock in round 0
        ("clock", np.int64),
        ("moved", np.int64),  # the clock when W last changed
        ("until", np.int64),  # the last round before any intruder moves
        ("interest", np.float64),  # Σ W now
        ("appearances", np.int64),
        ("unseen_rounds", np.int64),
        ("rounds_with_interest", np.int64),
        ("error", np.float64),
        ("potential", np.float64),
        ("ages", np.int64),  # Σ over reachable cells of the rounds since each was seen
        ("idleness", np.float64),
    ]
)
_CELL = np.dtype([("mark", np.int64), ("interest", np.float64)])
_ROBOT = np.dtype(
    [
        ("cell", np.int64),
        ("lens", np.int64),
        ("payoff", np.float64),
        ("absent", np.int64),  # whether it has dropped out of a fleet, and so sees nothing
    ]
)


class Instance(NamedTuple):
    starts: Actions  # [robot]
    keys: NDArray[np.uint64]  # of two streams: the intruders', and the noise's


class State(NamedTuple):
    tally: NDArray[np.void]  # [0]
    cells: NDArray[np.void]  # [cell]
    refreshed: Ints  # [cell]: `moved` plus the lens, when the cells in view from it last took W
    robots: NDArray[np.void]  # [robot]
    trail: Actions  # [round % RECENT, robot]: its state, or IDLE if it was absent
    threat: Threat
    fleet: Fleet | None


def state_layout(shape: Shape, robots: int, intruders: int, has_vehicles: bool) -> State:
    cells = math.prod(shape)
    return State(
        blank(1, dtype=_TALLY),
        blank(cells, dtype=_CELL),
        blank(cells, dtype=np.int64),
        blank(robots, dtype=_ROBOT),
        blank(RECENT, robots, dtype=np.int32),
        threat_layout(intruders),
        fleet_layout(robots, shape) if has_vehicles else None,
    )
