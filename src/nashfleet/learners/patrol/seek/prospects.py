"""The places that a robot considers: all round it, up its slope, by teammates, and long unseen."""

import math
from typing import NamedTuple

from nashfleet.core.arrays import Actions
from nashfleet.core.jit import jitable, seldom, widen
from nashfleet.core.random import Random
from nashfleet.learners.patrol.seek.appraisal import Appraiser, best_setting, gain
from nashfleet.learners.patrol.seek.routes import UNREACHED, Wave, apart
from nashfleet.learners.patrol.seek.slope import Slope, Vector
from nashfleet.world.grid import Grid, Place, extent, index_of, move_count

_LOOKUPS = 2000.0  # cells added up in one survey, which sets how many states it samples
_JITTER = 0.02  # of a score, so that robots in one spot part, and a packing can shift
_STRIDE = 1.0
_UNKNOWN = 0.6  # the doubt past which a cell counts as unexplored
_DETOUR = 1.3  # the likely length of a way that has not been searched, over the straight one
_STALE_TRIES = 16

NOWHERE = -1


class Prospect(NamedTuple):
    score: float
    state: int


@jitable
def better(one: Prospect, other: Prospect) -> Prospect:
    return other if other.score > one.score else one


@jitable
def round_about(appraiser: Appraiser, slope: Slope, near: Wave, random: Random) -> Prospect:
    """The best of the nearest states, and of a sample of the others that the wave reached."""
    site, count = appraiser.site, widen(near.reached[0])
    setting, gained = best_setting(appraiser, slope, widen(near.queue[0]))
    best = Prospect(gained, site.state(widen(near.queue[0]), setting))
    stride, entry = 1 + widen(count * appraiser.most_in_view / _LOOKUPS), 1
    while entry < count:
        cell = widen(near.queue[entry])
        setting = random.below(3 * entry, site.settings[appraiser.robot])
        score = gain(appraiser, slope, cell, setting) * appraiser.discount(near.moves_to(cell))
        score *= 1 + _JITTER * (random.uniform(3 * entry + 1) - 0.5)
        best = better(best, Prospect(score, site.state(cell, setting)))
        entry += 1 + (entry >= move_count(site.grid.shape)) * random.below(3 * entry + 2, 2 * stride - 1)
    return best


@seldom
def afar(appraiser: Appraiser, slope: Slope, near: Wave, cell: int) -> Prospect:
    """The best state at any one cell."""
    place, moves = appraiser.site.grid.place(cell), near.moves_to(cell)
    if moves == UNREACHED:
        appraiser.heed_claims(place, 0)
        moves = max(widen(_DETOUR * apart(place, appraiser.here)), radius_of(near))
    setting, gained = best_setting(appraiser, slope, cell)
    return Prospect(gained * appraiser.discount(moves), appraiser.site.state(cell, setting))


@jitable
def radius_of(near: Wave) -> int:
    return near.moves_to(widen(near.queue[near.reached[0] - 1]))


@jitable
def uphill(appraiser: Appraiser, slope: Slope, near: Wave, parts: Actions) -> Prospect:
    """The best on the line up the slope, from where that would reach the ceiling (Polyak's step).

    The line goes through walls. It ends at the first unexplored cell, or where interest falls.
    """
    chart, grid, best = appraiser.chart, appraiser.site.grid, Prospect(-math.inf, NOWHERE)
    steepness, widest = slope.steepness(), max(extent(grid.shape))
    if steepness == 0:
        return best
    climb = math.log(chart.ceiling(slope) + chart.gauge[0]["noise"]) - slope.height
    first, last = min(max(_STRIDE * climb / steepness, 1.0), widest / 2), NOWHERE
    for further in range(0, widest, appraiser.sight):
        cell = _cell_at(grid, slope.origin, slope.rise, (first + further) / steepness)
        if cell != last and parts[cell] == parts[near.queue[0]]:
            best, last = better(best, afar(appraiser, slope, near, cell)), cell
            falls = chart.cells[cell]["interest"] < chart.gauge[0]["level"]
            if falls or chart.doubt(cell) > _UNKNOWN:
                break
    return best


@jitable
def beside(appraiser: Appraiser, robot: int, near: Wave, parts: Actions, random: Random) -> Prospect:
    """A place drawn near a teammate, judged by that one's slope."""
    slope = appraiser.reports.slope(robot)
    cell = _cell_at(appraiser.site.grid, slope.origin, _offset(random), 3.0 * appraiser.sight)
    if parts[cell] != parts[near.queue[0]]:
        return Prospect(-math.inf, NOWHERE)
    return afar(appraiser, slope, near, cell)


@jitable
def long_unseen(appraiser: Appraiser, parts: Actions, here: int, random: Random) -> int:
    """A cell that is due for a look, or `NOWHERE`. Trips of every length are equally common."""
    grid, least = appraiser.site.grid, 2 * appraiser.sight
    reach = least * max(max(extent(grid.shape)) / least, 1.0) ** random.uniform(0)
    best, most = NOWHERE, 0.0
    for tried in range(1, _STALE_TRIES + 1):
        cell = _cell_at(grid, appraiser.here, _offset(random.fork(tried)), reach)
        age = appraiser.round - appraiser.chart.cells[cell]["seen"]
        due = age / (reach + apart(grid.place(cell), appraiser.here))
        if due > most and parts[cell] == parts[here]:
            best, most = cell, due
    return best


@jitable
def _offset(random: Random) -> Vector:
    return 2 * random.uniform(0) - 1, 2 * random.uniform(1) - 1, 2 * random.uniform(2) - 1


@jitable
def _cell_at(grid: Grid, origin: Place, way: Vector, times: float) -> int:
    """The cell of the map, free or not, that is nearest to origin + times · way."""
    rows, columns, layers = extent(grid.shape)
    row = _within(origin[0] + times * way[0], rows)
    column = _within(origin[1] + times * way[1], columns)
    return index_of(grid.shape, (row, column, _within(origin[2] + times * way[2], layers)))


@jitable
def _within(position: float, size: int) -> int:
    return widen(min(max(position + 0.5, 0.0), size - 1.0))
