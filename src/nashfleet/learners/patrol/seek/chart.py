"""What one robot believes of every cell's interest, and how far it doubts that.

Beliefs age by change and not by time. The robot's *clock* goes forward when cells that it sees in
two rounds running differ by more than its noise explains, by more than 1 for a wholly new picture.

    doubt(q) = clock − stamp(q)

A reading is stamped with the clock, and a guess from δ cells away is backdated by δ/(δ + δ₀). Each
cell keeps what is least in doubt, so a guess replaces a reading only once the world has changed.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import blank
from nashfleet.core.jit import kernel
from nashfleet.learners.patrol.seek.slope import TINY, Slope, length
from nashfleet.world.grid import Place, minus
from nashfleet.world.site import Readings

_HALF_DOUBT = 12.0  # δ₀
_STARTLE = 3.0  # how far the clock goes for each unit of relative change
_POWER = 1.5
_UPSET = 0.15  # the relative change past which plans and teammates' reports are void
_DRIFT = 0.0002  # how far the clock goes in any round, since the unseen can change as well
_NOISE_BAND = 3.5  # standard errors by which a change must exceed the noise
_NOISE_ROUNDS = 16  # over which the noise is averaged
_SMOOTHING = 0.25  # the weight of a noisy reading against a belief that is not in doubt

_CELL = np.dtype(
    [
        ("interest", np.float64),
        ("stamp", np.float64),
        ("seen", np.int32),  # the last round in which it saw the cell; 0 if it never has
        ("taken", np.int32),  # whether a teammate saw the cell then too
        ("tended", np.int32),  # the last round in which any robot saw it, or set out to
        ("priced", np.int32),  # the round in which `worth` was worked out
        ("worth", np.float64),
    ]
)
_GAUGE = np.dtype(
    [
        ("clock", np.float64),
        ("upset", np.int64),  # the last round with a large change
        ("flicker", np.float64),  # the mean change of a reading in the last round
        ("noise", np.float64),  # the usual flicker
        ("level", np.float64),  # the mean reading now
        ("top", np.float64),  # the highest level that it knows of, fading
        ("alone", np.float64),  # the sum of the readings now that no teammate shares
        ("most", np.int64),  # the most cells that it has seen at once
    ]
)


@kernel
class Chart(NamedTuple):
    cells: NDArray[np.void]  # [cell]
    gauge: NDArray[np.void]  # [0]

    def forget(self) -> None:
        for cell in self.cells:
            cell["interest"], cell["stamp"] = 0.0, -2.0
            cell["seen"] = cell["tended"] = cell["priced"] = 0
        gauge = self.gauge[0]
        gauge["clock"] = gauge["flicker"] = gauge["noise"] = 0.0
        gauge["upset"], gauge["top"], gauge["most"] = 0, TINY, 1

    def doubt(self, index: Any) -> Any:
        return self.gauge[0]["clock"] - self.cells[index]["stamp"]

    def read(self, readings: Readings, round: int) -> None:
        """Take in the robot's own readings."""
        gauge, change = self.gauge[0], self.change(readings)
        gauge["clock"] += _DRIFT + _STARTLE * change**_POWER
        if change > _UPSET:
            gauge["upset"] = round
        gauge["level"] = gauge["alone"] = 0.0
        for entry in range(readings.used[0]):
            cell, interest = self.cells[readings.cells[entry]], readings.interest[entry]
            cell["taken"] = readings.watchers[entry] > 1
            gauge["level"] += interest / readings.used[0]
            gauge["alone"] += 0.0 if cell["taken"] else interest
            if gauge["noise"] > 0:
                trust = max(1 - _SMOOTHING - 4 * self.doubt(readings.cells[entry]), 0.0)
                interest += trust * (cell["interest"] - interest)
            cell["interest"], cell["stamp"] = interest, gauge["clock"]
            cell["seen"] = cell["tended"] = round
        gauge["top"] = max(gauge["top"] * (1 - _DRIFT), gauge["level"], gauge["noise"], TINY)
        gauge["most"] = max(gauge["most"], readings.used[0])

    def change(self, readings: Readings) -> float:
        """How much of the last round's picture has changed, from 0 to 1. Learn the noise too."""
        gauge, count, moved, size = self.gauge[0], 0, 0.0, TINY
        for entry in range(readings.used[0]):
            if self.doubt(readings.cells[entry]) == 0:
                old, new = self.cells[readings.cells[entry]]["interest"], readings.interest[entry]
                count, moved = count + 1, moved + abs(new - old)
                size += max(abs(new), abs(old))
        if count == 0:
            return 0.0
        # Noise shows in every round, and a jump in only one.
        lasting, usual = min(moved / count, gauge["flicker"]), gauge["noise"]
        noise = lasting if min(lasting, usual) == 0 else usual + (lasting - usual) / _NOISE_ROUNDS
        gauge["flicker"], gauge["noise"] = moved / count, noise
        return float(max(moved - noise * (count + _NOISE_BAND * math.sqrt(count)), 0.0) / size)

    def guess(self, index: Any, place: Place, slope: Slope) -> None:
        """Believe what a slope predicts of a cell, unless something surer is known."""
        gauge, cell = self.gauge[0], self.cells[index]
        distance = length(minus(place, slope.origin)) + 0.5  # even on the spot it is no reading
        stamp = gauge["clock"] - distance / (distance + _HALF_DOUBT)
        if stamp > cell["stamp"]:
            cell["interest"] = min(slope.at(place) - gauge["noise"], self.ceiling(slope))
            cell["stamp"] = stamp

    def write_off(self, index: Any, round: int) -> None:
        """Believe, nearly as surely as a reading, that a cell is not worth going to."""
        cell = self.cells[index]
        cell["interest"], cell["stamp"] = 0.0, self.gauge[0]["clock"] - _DRIFT
        cell["tended"] = round

    def ceiling(self, slope: Slope) -> Any:
        """The most interest that a slope is believed to lead to."""
        return max(self.gauge[0]["top"], self.gauge[0]["level"] * slope.hope)

    def share(self, interest: float) -> Any:
        """A sum of interest, as a share of a whole footprint at the top level."""
        return interest / self.gauge[0]["top"] / self.gauge[0]["most"]


def chart_layout(cells: int) -> Chart:
    return Chart(blank(cells, dtype=_CELL), blank(1, dtype=_GAUGE))
