"""What one robot believes of every cell, and how far it doubts that.

Beliefs age by change and not by time. The robot's *clock* goes forward when cells that it sees in
two rounds running differ by more than its noise explains, by about 1 for a wholly new picture.

    doubt(q) = clock − stamp(q)

A reading is stamped with the clock, and a guess from δ cells away is backdated by δ/(δ + δ₀). Each
cell keeps whatever is least in doubt, so a guess replaces a reading only once the world has changed.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import blank
from nashfleet.core.jit import kernel
from nashfleet.learners.patrol.seek.slope import TINY, Slope, dot
from nashfleet.world.grid import Place, minus
from nashfleet.world.site import Readings

_HALF_DOUBT = 6.0  # δ₀
_STARTLE = 3.0  # how far the clock goes for each unit of relative change
_UPSET = 0.15  # the relative change past which plans and teammates' reports are void
_DRIFT = 0.0002  # how far the clock goes in any round, since the unseen can change as well
_NOISE_BAND = 3.5  # standard errors
_SMOOTHING = 0.25  # the weight of a new noisy reading
_PASSING = 0.5  # the weight of a new overlap, which may be a teammate on its way elsewhere

_CELL = np.dtype(
    [
        ("interest", np.float64),
        ("stamp", np.float64),
        ("seen", np.int32),  # the last round in which it or, by report, a teammate saw the cell
        ("taken", np.float32),  # whether a teammate saw the cell too, lately: from 0 to 1
        ("priced", np.int32),  # the round in which `worth` was worked out
        ("worth", np.float32),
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
    ]
)


@kernel
class Chart(NamedTuple):
    cells: NDArray[np.void]  # [cell]
    gauge: NDArray[np.void]  # [0]

    def forget(self) -> None:
        for cell in self.cells:
            cell["interest"], cell["stamp"], cell["taken"] = 0.0, -2.0, 0.0
            cell["seen"] = cell["priced"] = 0
        gauge = self.gauge[0]
        gauge["clock"] = gauge["flicker"] = gauge["noise"] = 0.0
        gauge["upset"], gauge["top"] = 0, TINY

    def doubt(self, cell: Any) -> Any:
        return self.gauge[0]["clock"] - self.cells[cell]["stamp"]

    def read(self, readings: Readings, round: int) -> None:
        """Take in the robot's own readings."""
        gauge, change = self.gauge[0], self.change(readings)
        gauge["clock"] += _DRIFT + _STARTLE * change
        if change > _UPSET:
            gauge["upset"] = round
        gauge["level"] = gauge["alone"] = 0.0
        for entry in range(readings.used[0]):
            cell, interest = self.cells[readings.cells[entry]], readings.interest[entry]
            taken = readings.watchers[entry] > 1
            gauge["level"] += interest / readings.used[0]
            gauge["alone"] += 0.0 if taken else interest
            if gauge["noise"] > 0:
                trust = max(1 - _SMOOTHING - 4 * self.doubt(readings.cells[entry]), 0.0)
                interest += trust * (cell["interest"] - interest)
            cell["taken"] += (taken - cell["taken"]) * (_PASSING if cell["seen"] == round - 1 else 1)
            cell["interest"], cell["stamp"], cell["seen"] = interest, gauge["clock"], round
        gauge["top"] = max(gauge["top"] * (1 - _DRIFT), gauge["level"], gauge["noise"], TINY)

    def change(self, readings: Readings) -> float:
        """How much of the last round's picture has changed, from 0 to 1. Learn the noise too."""
        gauge, count, moved, size = self.gauge[0], 0, 0.0, TINY
        for entry in range(readings.used[0]):
            if self.doubt(readings.cells[entry]) == 0:
                old, new = self.cells[readings.cells[entry]]["interest"], readings.interest[entry]
                count, moved, size = count + 1, moved + abs(new - old), size + max(abs(new), abs(old))
        if count == 0:
            return 0.0
        # Noise shows in every round, and a jump in only one.
        lasting, noise = min(moved / count, gauge["flicker"]), gauge["noise"]
        gauge["flicker"] = moved / count
        gauge["noise"] = lasting if min(lasting, noise) == 0 else noise + (lasting - noise) / 16
        return float(max(moved - gauge["noise"] * (count + _NOISE_BAND * math.sqrt(count)), 0) / size)

    def guess(self, index: Any, place: Place, slope: Slope) -> None:
        """Believe what a slope predicts of a cell, unless something surer is known."""
        gauge, cell, away = self.gauge[0], self.cells[index], minus(place, slope.origin)
        distance = math.sqrt(dot(away, away)) + 0.5
        stamp = gauge["clock"] - distance / (distance + _HALF_DOUBT)
        if stamp >= cell["stamp"]:
            predicted = math.exp(min(max(slope.at(place), -600.0), 600.0)) - gauge["noise"]
            cell["interest"], cell["stamp"] = min(predicted, self.ceiling(slope)), stamp

    def ceiling(self, slope: Slope) -> float:
        """The most interest that a slope is believed to lead to."""
        return float(max(self.gauge[0]["top"], self.gauge[0]["level"] * slope.hope))


def chart_layout(cells: int) -> Chart:
    return Chart(blank(cells, dtype=_CELL), blank(1, dtype=_GAUGE))
