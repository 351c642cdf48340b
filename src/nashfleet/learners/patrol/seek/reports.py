"""What robots tell each other: seven whole numbers of four bytes, whatever the team's size.

They are the speaker's state, its goal, its level, and its slope's height and rise. The goal of a
sweep, which the speaker will only glance at, is sent as −1 − goal. The last five are logarithms in
fixed point, so they hold interest of any scale.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Bytes, blank
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.core.protocol import Mail
from nashfleet.learners.bits import get_word, put_word
from nashfleet.learners.patrol.seek.slope import LARGEST, TINY, Slope
from nashfleet.world.grid import Place
from nashfleet.world.motion import keep
from nashfleet.world.site import Site

NOTE_BYTES = 28

_UNIT = 2**20

_REPORT = np.dtype(
    [
        ("round", np.int32),  # 0 if there is none
        ("state", np.int32),
        ("goal", np.int32),
        ("stays", np.int32),  # whether it means to hold its goal
        ("goal_place", np.int32, 3),
        ("logarithms", np.int32, 5),
    ]
)


@kernel
class Reports(NamedTuple):
    """Each robot's latest."""

    of: NDArray[np.void]  # [robot]

    def forget(self) -> None:
        for report in self.of:
            report["round"], report["goal"] = 0, -1

    def take_in(self, site: Site, inbox: Mail) -> None:
        for robot in range(len(self.of)):
            if inbox.sent[robot] > 0 and inbox.sizes[robot] == NOTE_BYTES:
                self.note_down(site, robot, inbox.sent[robot], inbox.notes[robot])

    def note_down(self, site: Site, robot: int, round: int, note: Bytes) -> None:
        report, state, signed = self.of[robot], get_word(note, 0), get_word(note, 1)
        goal = max(signed, -1 - signed)
        if not (site.allows(robot, state) and site.allows(robot, goal)):
            return
        if goal != report["goal"]:
            keep(report["goal_place"], site.grid.place(site.split(goal)[0]))
        report["round"], report["state"] = round, state
        report["goal"], report["stays"] = goal, signed >= 0
        for index in range(5):
            report["logarithms"][index] = get_word(note, 2 + index)

    def place(self, site: Site, robot: int) -> Place:
        return site.grid.place(site.split(widen(self.of[robot]["state"]))[0])

    def level(self, robot: int) -> float:
        return math.exp(min(self.logarithm(robot, 0), LARGEST))

    def slope(self, site: Site, robot: int) -> Slope:
        rise = self.logarithm(robot, 2), self.logarithm(robot, 3), self.logarithm(robot, 4)
        return Slope(self.place(site, robot), self.logarithm(robot, 1), rise, 1.0)

    def logarithm(self, robot: int, index: int) -> Any:
        return self.of[robot]["logarithms"][index] / _UNIT


def reports_layout(robots: int) -> Reports:
    return Reports(blank(robots, dtype=_REPORT))


@jitable
def write_report(
    note: Bytes, state: int, goal: int, stays: bool, level: float, slope: Slope
) -> None:
    put_word(note, 0, state)
    put_word(note, 1, goal if stays else -1 - goal)
    down, right, deeper = slope.rise
    for index, value in enumerate((math.log(max(level, TINY)), slope.height, down, right, deeper)):
        put_word(note, 2 + index, widen(min(max(value, -LARGEST), LARGEST) * _UNIT))
