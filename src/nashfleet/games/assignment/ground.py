"""Where robots and tasks stand: on a plane or on a map. A position is `[x, y]`."""

import math
from typing import Protocol

import numpy as np

from nashfleet.core.arrays import Bools, Floats
from nashfleet.core.random import Random
from nashfleet.world.regions import label_parts, largest_part


class Ground(Protocol):
    diagonal: float

    def draw(self, random: Random, count: int) -> Floats:
        """Random positions `[run, index, axis]`, from a stream with a row per run."""

    def distances(self, robots: Floats, tasks: Floats) -> Floats:
        """Distances `[run, robot, task]`."""


class Plane:
    """The box round the positions that are given, or the unit square if none are."""

    def __init__(self, given: list[Floats]) -> None:
        points = np.concatenate(given) if given else np.eye(2)
        self._corner, self._sides = points.min(axis=0), np.ptp(points, axis=0)
        self.diagonal = math.hypot(*self._sides)

    def draw(self, random: Random, count: int) -> Floats:
        unit = random.uniform(np.arange(2 * count)).reshape(-1, count, 2)
        return np.asarray(self._corner + self._sides * unit)

    def distances(self, robots: Floats, tasks: Floats) -> Floats:
        across, down = (robots[:, :, None, axis] - tasks[:, None, :, axis] for axis in (0, 1))
        across *= across
        down *= down
        across += down
        return np.sqrt(across, out=across)


class Terrain:
    """A map, where x is the column, y is the row, and distance is along free cells."""

    def __init__(self, free: Bools) -> None:
        from nashfleet.world.paths import Paths

        self._paths, self._columns = Paths(free), free.shape[1]
        self._cells = largest_part(label_parts(free))
        self.diagonal = math.hypot(*free.shape)

    def draw(self, random: Random, count: int) -> Floats:
        cells = self._cells[random.below(np.arange(count), len(self._cells))]
        return np.stack(np.divmod(cells, self._columns)[::-1], axis=-1, dtype=np.float64)

    def distances(self, robots: Floats, tasks: Floats) -> Floats:
        starts, ends = ((at @ (1, self._columns)).astype(np.int64) for at in (robots, tasks))
        return np.array(list(map(self._paths.between, starts, ends)))
