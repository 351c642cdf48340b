"""A real patrol robot's readings, from its detections and from where its teammates say they are.

    pay-off = Σ_{q in footprint} W(q) / n(q) − f

Here n counts only the robots that are present, and W follows from the detections.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from nashfleet.core.arrays import Ints, allocate
from nashfleet.games.patrol.game import Patrol
from nashfleet.world.interest import threat_layout
from nashfleet.world.site import Readings


class Lookout:
    """Fills in `readings` for one robot."""

    def __init__(self, game: Patrol, robot: int) -> None:
        self.readings: Readings = allocate(game.readings_layout())
        self._robot, self._site, self._watch = robot, game.site, game.arena()

    def detect(self, state: int, intruders: Iterable[Ints]) -> None:
        """Read the interest round a state, with intruders at these `[row, column(, layer)]`."""
        places, cells = list(intruders), self._in_view(self._robot, state)
        threat = allocate(threat_layout(len(places)))
        for intruder, place in zip(threat.intruders, places, strict=True):
            intruder["place"][: len(place)] = place
        used = self.readings.used[0] = len(cells)
        self.readings.cells[:used] = cells
        self.readings.interest[:used] = [
            self._watch.field.at(self._site.grid, threat, cell) for cell in cells.tolist()
        ]

    def share(self, teammates: Mapping[int, int]) -> float:
        """Count the watchers of the cells read, given each teammate's state. Return the pay-off."""
        _, cells, interest, watchers = (array[: self.readings.used[0]] for array in self.readings)
        watchers[:] = 1
        for robot, state in teammates.items():
            if robot != self._robot and self._site.allows(robot, state):
                watchers += np.isin(cells, self._in_view(robot, state))
        return float((interest / watchers).sum() - self._watch.costs[self._robot])

    def _in_view(self, robot: int, state: int) -> Ints:
        (here, setting), sight = self._site.split(state), self._site.sight
        entries = sight.entries(here, self._site.lens(robot, setting))
        return here + sight.offsets[entries.start : entries.stop].astype(np.int64)
