"""What robots tell each other: seven whole numbers of four bytes, whatever the team's size.

They are the speaker's state, the state that it means to hold, its level, and its slope's height
and rise. The last five are logarithms, in fixed point, so they hold interest of any scale.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Bytes, blank
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.core.protocol import Mail
from nashfleet.learners.patrol.seek.slope import TINY, Slope
from nashfleet.world.motion import keep, point_in
from nashfleet.world.site import Site

NOTE_BYTES = 28
NO_CLAIM = -1

_UNIT = 2**20
_LARGEST = 600.0  # of a logarithm; e to this power is finite

_REPORT = np.dtype(
    [
        ("round", np.int32),  # 0 if there is none
        ("state", np.int32),
        ("claim", np.int32),
        ("place", np.int32, 3),
        ("claimed_place", np.int32, 3),
        ("logarithms", np.int32, 5),
    ]
)


@kernel
class Reports(NamedTuple):
    """Each robot's latest."""

    of: NDArray[np.void]  # [robot]

    def forget(self) -> None:
        for report in self.of:
            report["round"] = 0

    def take_in(self, site: Site, inbox: Mail) -> None:
        for robot in range(len(self.of)):
            if inbox.sent[robot] > 0 and inbox.sizes[robot] == NOTE_BYTES:
                self.note_down(site, robot, inbox.sent[robot], inbox.notes[robot])

    def note_down(self, site: Site, robot: int, round: int, note: Bytes) -> None:
        report, state, claim = self.of[robot], _word(note, 0), _word(note, 1)
        if not (site.allows(robot, state) and (claim == NO_CLAIM or site.allows(robot, claim))):
            return
        report["round"], report["state"], report["claim"] = round, state, claim
        keep(report["place"], site.grid.place(site.split(state)[0]))
        keep(report["claimed_place"], site.grid.place(site.split(max(claim, 0))[0]))
        for index in range(5):
            report["logarithms"][index] = _word(note, 2 + index)

    def level(self, robot: int) -> float:
        return math.exp(min(self.logarithm(robot, 0), _LARGEST))

    def slope(self, robot: int) -> Slope:
        rise = self.logarithm(robot, 2), self.logarithm(robot, 3), self.logarithm(robot, 4)
        return Slope(point_in(self.of[robot]["place"]), self.logarithm(robot, 1), rise, 1.0)

    def logarithm(self, robot: int, index: int) -> Any:
        return self.of[robot]["logarithms"][index] / _UNIT


def reports_layout(robots: int) -> Reports:
    return Reports(blank(robots, dtype=_REPORT))


@jitable
def write_report(note: Bytes, state: int, claim: int, level: float, slope: Slope) -> int:
    """Fill a note, and return its size."""
    _put_word(note, 0, state)
    _put_word(note, 1, claim)
    down, right, deeper = slope.rise
    for index, value in enumerate((math.log(max(level, TINY)), slope.height, down, right, deeper)):
        _put_word(note, 2 + index, widen(min(max(value, -_LARGEST), _LARGEST) * _UNIT))
    return NOTE_BYTES


@jitable
def _put_word(note: Bytes, index: int, number: int) -> None:
    for byte in range(4):
        note[4 * index + byte] = number >> 8 * byte & 255


@jitable
def _word(note: Bytes, index: int) -> int:
    number = 0
    for byte in range(4):
        number |= widen(note[4 * index + byte]) << 8 * byte
    return number - (number >> 31 << 32)
