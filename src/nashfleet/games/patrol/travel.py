"""From the learners' goals to where the robots really are.

Ideal robots have None for a helm and a fleet, and all of this is then compiled away.
"""

from typing import Any

from nashfleet.core.arrays import Actions
from nashfleet.core.jit import jitable, widen
from nashfleet.world.motion import UNIT, Point, point_in
from nashfleet.world.site import Site
from nashfleet.world.steering import Fleet, Helm, drive, launch


@jitable
def set_out(helm: Helm | None, site: Site, fleet: Any, states: Actions) -> None:
    if helm is not None:
        for robot in range(len(states)):
            launch(helm, site.grid, fleet, robot, site.split(widen(states[robot]))[0])


@jitable
def carry_out(helm: Helm | None, site: Site, fleet: Any, actions: Actions) -> None:
    """Replace each goal by the state that a round's travel leads to. Sensors turn at once."""
    if helm is not None:
        for robot in range(len(actions)):
            goal, setting = site.split(widen(actions[robot]))
            actions[robot] = site.state(drive(helm, site.grid, fleet, robot, goal), setting)


@jitable
def offset(fleet: Fleet | None, robot: int) -> Point:
    """How far a robot is from the centre of its cell."""
    if fleet is None:
        return 0, 0, 0
    down, right, deeper = point_in(fleet.points[robot])
    return down % UNIT - UNIT // 2, right % UNIT - UNIT // 2, deeper % UNIT - UNIT // 2
