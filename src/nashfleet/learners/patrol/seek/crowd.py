"""How likely a cell out of sight is to be watched already, as learnt from overlaps alone.

Teammates want the same cells, so the chance depends on a cell's interest: it is the recent share of
overlaps among cells of the same band. That holds near where the overlaps were, and fades as

    1 / (1 + (distance / span)⁴)

where the span grows with the room that the team would fill. So a second intruder looks unwatched.
"""

from typing import Any, NamedTuple

from nashfleet.core.arrays import Floats, blank
from nashfleet.core.jit import kernel, widen
from nashfleet.learners.patrol.seek.chart import Chart
from nashfleet.world.grid import Place
from nashfleet.world.site import Readings

_BANDS = 8
_LEARNING = 0.07  # the weight of one cell
_FOLLOWING = 0.05


@kernel
class Crowd(NamedTuple):
    taken: Floats  # [band]
    centre: Floats  # [axis]

    def forget(self, here: Place) -> None:
        for band in range(_BANDS):
            self.taken[band] = 0.5
        for axis in range(3):
            self.centre[axis] = here[axis]

    def learn(self, here: Place, readings: Readings, chart: Chart, round: int) -> None:
        """Count the cells that have just come into view, before the chart takes them in."""
        for entry in range(readings.used[0]):
            taken = readings.watchers[entry] > 1
            if chart.cells[readings.cells[entry]]["seen"] < round - 1:
                band = self.band(readings.interest[entry] / chart.gauge[0]["top"])
                self.taken[band] += _LEARNING * (taken - self.taken[band])
            for axis in range(3 if taken else 0):
                self.centre[axis] += _FOLLOWING * (here[axis] - self.centre[axis])

    def chance(self, place: Place, level: float, span_squared: float) -> Any:
        """That a cell is watched, given its interest as a share of the top."""
        square = 0.0
        for axis in range(3):
            square += (place[axis] - self.centre[axis]) ** 2
        return self.taken[self.band(level)] / (1 + (square / span_squared) ** 2)

    def band(self, level: float) -> int:
        return widen(min(max(level * _BANDS, 0.0), _BANDS - 1.0))


def crowd_layout() -> Crowd:
    return Crowd(blank(_BANDS), blank(3))
