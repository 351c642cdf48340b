"""Where a robot looks next, when it sweeps or sees nothing of worth.

It draws a few cells, and takes the one that is most overdue for the length of the trip. Interest
may show from farther off than a footprint reaches, so a robot that is searching also keeps clear
of its own recent trail. It then covers the map coarsely first, and finely later.
"""

from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, blank
from nashfleet.core.jit import kernel, seldom, widen
from nashfleet.core.random import Random
from nashfleet.learners.patrol.seek.appraisal import Appraiser
from nashfleet.learners.patrol.seek.prospects import NOWHERE, drawn_near
from nashfleet.world.grid import Place, apart, extent
from nashfleet.world.motion import keep, point_in

_MARKS = 48
_MARK_EVERY = 8  # rounds
_TRIES = 16
_LONG = 0.5  # the lower, the more of its trips are long


@kernel
class Trail(NamedTuple):
    """Where the robot has lately been."""

    marks: Actions  # [mark, axis]

    def forget(self, here: Place) -> None:
        for mark in range(_MARKS):
            keep(self.marks[mark], here)

    def mark(self, here: Place, round: int) -> None:
        keep(self.marks[round // _MARK_EVERY % _MARKS], here)

    def clearance(self, place: Place, most: int) -> int:
        """How far a place is from the trail, up to `most`."""
        for mark in range(_MARKS):
            most = min(most, apart(place, point_in(self.marks[mark])))
        return most


def trail_layout() -> Trail:
    return Trail(blank(_MARKS, 3, dtype=np.int32))


@seldom
def long_unseen(appraiser: Appraiser, trail: Trail, searching: bool, random: Random) -> int:
    """A cell that is due for a look, or `NOWHERE`. Trips come in every length."""
    grid, here, least = appraiser.site.grid, appraiser.place, 2 * appraiser.sight
    reach = least * max(max(extent(grid.shape)) / least, 1.0) ** (random.uniform(0) ** _LONG)
    best, most, cells = NOWHERE, 0.0, widen(reach)
    for tried in range(1, _TRIES + 1):
        cell = drawn_near(grid, here, cells, random.fork(tried))
        if not appraiser.can_reach(cell):
            continue
        place, age = grid.place(cell), appraiser.round - appraiser.chart.cells[cell]["tended"]
        due = age / (reach + apart(place, here))
        if searching:
            midway = (place[0] + here[0]) // 2, (place[1] + here[1]) // 2, (place[2] + here[2]) // 2
            due *= least + trail.clearance(place, cells) + trail.clearance(midway, cells)
        if due > most:
            best, most = cell, due
    return best
