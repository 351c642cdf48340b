"""The places that a robot considers: round it, by teammates, and up its slope.

`near` is a search from the robot, which gives true distances to the cells round it. Others are
judged by the straight line, since a way to them is worth finding only for the one that is chosen.
"""

import math
from typing import NamedTuple

from nashfleet.core.jit import jitable, seldom, widen
from nashfleet.core.random import Random
from nashfleet.learners.patrol.seek.appraisal import Appraiser, best_setting, gain, heed_claims
from nashfleet.learners.patrol.seek.routes import UNREACHED, Wave
from nashfleet.learners.patrol.seek.slope import Slope, length
from nashfleet.world.grid import Grid, Place, apart, extent, move_count

NOWHERE = -1

_TEAMMATES = 12  # whose findings are studied in one survey, so that its cost has a bound
_TIPS = 4  # of those, how many are looked round
_TIP_RANGE = 3.0  # how far round, in sights
_LOOKUPS = 2000.0  # cells added up in one survey, which sets how many states it samples
_UNEXPLORED = 0.6  # the doubt past which a cell counts as that
_WINDING = 1.3  # the likely length of a way, over the straight line
_JITTER = 0.1  # of a score, so that robots side by side choose differently


class Prospect(NamedTuple):
    score: float
    state: int


@jitable
def better(one: Prospect, other: Prospect) -> Prospect:
    """The one with the higher score, or the first."""
    return other if other.score > one.score else one


@seldom
def survey(appraiser: Appraiser, slope: Slope, near: Wave, home: int, random: Random) -> Prospect:
    """The best place to stay that the robot can think of."""
    heed_claims(appraiser, appraiser.place, near.radius())
    far = _by_teammates(appraiser, near, random.fork(0))
    best = _round_about(appraiser, slope, near, random.fork(1))
    far = better(far, _at(appraiser, slope, near, home))
    return better(best, better(far, _uphill(appraiser, slope, near)))


@jitable
def _round_about(appraiser: Appraiser, slope: Slope, near: Wave, random: Random) -> Prospect:
    """The best of the states one move away, and of a sample of the others that are near."""
    site, count = appraiser.site, widen(near.reached[0])
    best, entry = _at(appraiser, slope, near, appraiser.cell), 1
    gaps = 1 + 2 * widen(count * appraiser.chart.gauge[0]["most"] / _LOOKUPS)
    while entry < count:
        cell = widen(near.queue[entry])
        setting = random.below(3 * entry, site.settings[appraiser.robot])
        score = gain(appraiser, slope, cell, setting) * appraiser.discount(near.moves_to(cell))
        score *= 1 + _JITTER * (random.uniform(3 * entry + 1) - 0.5)
        best = better(best, Prospect(score, site.state(cell, setting)))
        entry += 1 if entry < move_count(site.grid.shape) else 1 + random.below(3 * entry + 2, gaps)
    return best


@jitable
def _by_teammates(appraiser: Appraiser, near: Wave, random: Random) -> Prospect:
    """Learn from some teammates, and appraise places near a few of them by their own slopes."""
    robots, best = len(appraiser.reports.of), Prospect(-math.inf, NOWHERE)
    first, reach = random.below(0, robots), widen(_TIP_RANGE * appraiser.sight)
    for rank in range(min(robots, _TEAMMATES) - 1, -1, -1):
        robot = (first + rank) % robots
        if not appraiser.believes(robot):
            continue
        appraiser.learn_from(robot)
        if rank < _TIPS:
            slope = appraiser.reports.slope(appraiser.site, robot)
            cell = drawn_near(appraiser.site.grid, slope.origin, reach, random.fork(1 + rank))
            if appraiser.can_reach(cell):
                best = better(best, _at(appraiser, slope, near, cell))
    return best


@jitable
def _uphill(appraiser: Appraiser, slope: Slope, near: Wave) -> Prospect:
    """The best on the line up the slope, from where that would reach the ceiling (Polyak's step).

    The line goes through walls. It ends at the first unexplored cell, or where interest falls.
    """
    chart, grid, best = appraiser.chart, appraiser.site.grid, Prospect(-math.inf, NOWHERE)
    steepness, widest = length(slope.rise), max(extent(grid.shape))
    if steepness == 0:
        return best
    climb = math.log(chart.ceiling(slope) + chart.gauge[0]["noise"]) - slope.height
    first, last = min(max(climb / steepness, 1.0), widest / 2), NOWHERE
    for further in range(0, widest, appraiser.sight):
        cell = _along(grid, slope, (first + further) / steepness)
        if cell != last and appraiser.can_reach(cell):
            best, last = better(best, _at(appraiser, slope, near, cell)), cell
            falls = chart.cells[cell]["interest"] < chart.gauge[0]["level"]
            if falls or chart.doubt(cell) > _UNEXPLORED:
                break
    return best


@seldom
def _at(appraiser: Appraiser, slope: Slope, near: Wave, cell: int) -> Prospect:
    """The best state at one cell."""
    place, moves = appraiser.site.grid.place(cell), near.moves_to(cell)
    if moves == UNREACHED:
        heed_claims(appraiser, place, 0)
        moves = max(widen(_WINDING * apart(place, appraiser.place)), near.radius())
    setting, gained = best_setting(appraiser, slope, cell)
    return Prospect(gained * appraiser.discount(moves), appraiser.site.state(cell, setting))


@jitable
def _along(grid: Grid, slope: Slope, times: float) -> int:
    """The cell of the map, free or not, that is nearest to origin + times · rise."""
    cell, sizes = 0, extent(grid.shape)
    for axis in range(3):
        position = slope.origin[axis] + times * slope.rise[axis] + 0.5
        cell = cell * sizes[axis] + widen(min(max(position, 0.0), sizes[axis] - 1.0))
    return cell


@jitable
def drawn_near(grid: Grid, place: Place, reach: int, random: Random) -> int:
    """Any cell of the map, free or not, within `reach` of a place along each axis."""
    cell, sizes = 0, extent(grid.shape)
    for axis in range(3):
        first, last = max(place[axis] - reach, 0), min(place[axis] + reach, sizes[axis] - 1)
        cell = cell * sizes[axis] + first + random.below(axis, last - first + 1)
    return cell
