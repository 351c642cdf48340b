"""How vehicles follow their goals.

In each round a vehicle turns, and then goes straight. It makes no step that `is_clear` does not
pass, so it never crosses a blocked cell. Lengths are in the units of a `Point`.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from nashfleet.core.arrays import Bools, Floats, Ints, blank
from nashfleet.core.jit import jitable, kernel, seldom, widen
from nashfleet.world.grid import Grid, Shape, minus, plus
from nashfleet.world.motion import Point, cell_under, centre, is_clear, keep, point_in
from nashfleet.world.search import FAR, Search, flood, moves_away, search_layout, spot_of, way_back

DETOUR = 12
"""A vehicle finds its way round obstacles to a goal that is at most this many moves off."""


class Fleet(NamedTuple):
    """Where the vehicles are."""

    points: Ints  # [robot, axis]
    headings: Floats  # [robot], in whatever unit the helm uses
    search: Search


def fleet_layout(robots: int, shape: Shape) -> Fleet:
    return Fleet(blank(robots, 3, dtype=np.int64), blank(robots), search_layout(shape, DETOUR))


class Helm(Protocol):
    """One kind of vehicle."""

    def first_heading(self, grid: Grid, point: Point) -> float:
        """The heading with which to start at a point; negative if it cannot start there."""

    def steer(self, grid: Grid, point: Point, heading: float, aim: Point) -> tuple[float, Point]:
        """The next heading, and the step, for a vehicle that wants to be at `aim`."""

    def stride(self) -> float:
        """The longest step that it makes under its own power."""


@jitable
def launch(helm: Helm, grid: Grid, fleet: Fleet, robot: int, cell: int) -> None:
    """Put a vehicle at the centre of a cell."""
    keep(fleet.points[robot], centre(grid, cell))
    fleet.headings[robot] = helm.first_heading(grid, centre(grid, cell))


@jitable
def drive(helm: Helm, grid: Grid, fleet: Fleet, robot: int, goal: int) -> int:
    """Move a vehicle for one round towards a cell, and return the cell that it is then in."""
    point, aim = point_in(fleet.points[robot]), centre(grid, goal)
    way = minus(aim, point)
    part = min(helm.stride() / max(math.hypot(way[0], way[1]), 1.0), 1.0)
    first = widen(way[0] * part), widen(way[1] * part), widen(way[2] * part)
    if not (is_clear(grid, point, way) and is_clear(grid, point, first)):
        aim = centre(grid, _next_cell(grid, fleet.search, cell_under(grid, point), goal))
    fleet.headings[robot], step = helm.steer(grid, point, fleet.headings[robot], aim)
    keep(fleet.points[robot], plus(point, step))
    return cell_under(grid, plus(point, step))


@seldom
def _next_cell(grid: Grid, search: Search, here: int, goal: int) -> int:
    for depth in (DETOUR // 4, DETOUR):  # most goals are near, and a short search is cheap
        flood(grid, here, depth, search)
        if moves_away(search, spot_of(grid, search, goal)) < FAR:
            return way_back(grid, search, goal, 1)
    return goal


@kernel
class Pivoting(NamedTuple):
    """A `Helm` that can stop and turn on the spot. Its heading is in radians."""

    speed: float
    turn: float
    depth_rate: int
    current: Point

    def first_heading(self, grid: Grid, point: Point) -> float:
        return 0.0

    def stride(self) -> float:
        return self.speed

    def steer(self, grid: Grid, point: Point, heading: float, aim: Point) -> tuple[float, Point]:
        down, right, deeper = minus(minus(aim, point), self.current)  # through the water
        distance, forward = math.hypot(down, right), 0.0
        if distance > 2:  # less is left by rounding
            error = _turn_to(down, right, heading)
            turn = min(max(error, -self.turn), self.turn)
            heading = (heading + turn) % (2 * math.pi)
            forward = min(distance, self.speed) * max(math.cos(error - turn), 0.0)
        dive = min(max(deeper, -self.depth_rate), self.depth_rate)
        own = widen(forward * math.cos(heading)), widen(forward * math.sin(heading)), dive
        down, right, deeper = plus(own, self.current)
        # An obstacle stops the level part of a step, or the vertical part, or both.
        for step in ((down, right, deeper), (0, 0, deeper), (down, right, 0)):
            if (step[0] | step[1] | step[2]) and is_clear(grid, point, step):
                return heading, step
        return heading, (0, 0, 0)


@kernel
class Circling(NamedTuple):
    """A `Helm` that cannot stop. Its heading is an index into `steps`.

    It goes only where it could then circle for ever. That circle is still clear one step further
    round, so it always has a way on.
    """

    steps: Ints  # [heading, axis]: opposite ones cancel exactly, so a circle closes
    turn: int  # the most that the heading changes in a round
    radius: float  # of the tightest circle

    def first_heading(self, grid: Grid, point: Point) -> float:
        for heading in range(len(self.steps)):
            if self.can_circle(grid, point, heading, self.turn):
                return float(heading)
        return -1.0

    def stride(self) -> float:
        return math.hypot(self.steps[0, 0], self.steps[0, 1])

    def steer(self, grid: Grid, point: Point, heading: float, aim: Point) -> tuple[float, Point]:
        down, right, _ = minus(aim, point)
        notch = 2 * math.pi / len(self.steps)
        error = _turn_to(down, right, heading * notch)
        # To turn towards a point inside the tightest circle is to orbit it, so first get clear.
        inside = math.hypot(down, right) + self.stride() / 2 < 2 * self.radius * abs(
            math.sin(error)
        )
        wanted = 0 if inside else min(max(round(error / notch), -self.turn), self.turn)
        for tried in range(4 * self.turn + 1):
            turn = wanted + (tried + 1) // 2 * (1 if tried % 2 else -1)
            ahead = (widen(heading) + turn) % len(self.steps)
            step = point_in(self.steps[ahead])
            if abs(turn) <= self.turn and is_clear(grid, point, step):
                for side in (self.turn, -self.turn):
                    if self.can_circle(grid, plus(point, step), ahead, side):
                        return float(ahead), step
        return heading, (0, 0, 0)  # not reached from a pose in which it can circle

    def can_circle(self, grid: Grid, point: Point, heading: int, turn: int) -> bool:
        for _ in range(len(self.steps) // self.turn):
            heading = (heading + turn) % len(self.steps)
            if not is_clear(grid, point, point_in(self.steps[heading])):
                return False
            point = plus(point, point_in(self.steps[heading]))
        return True


def mark_room(helm: Helm, grid: Grid, cells: Ints, roomy: Bools) -> None:
    """Mark those of `cells` in which the vehicle can start."""
    for index in range(len(cells)):
        roomy[index] = helm.first_heading(grid, centre(grid, cells[index])) >= 0


@jitable
def _turn_to(down: int, right: int, heading: float) -> float:
    """The smaller angle from a heading to a direction."""
    return (math.atan2(right, down) - heading + math.pi) % (2 * math.pi) - math.pi
