"""Where robots and tasks stand: on a plane or on a map. Each stands at a point `[x, y(, z)]`."""

import math
from typing import Protocol

import numpy as np

from nashfleet.core.arrays import Bools, Floats, Ints
from nashfleet.core.random import Random
from nashfleet.world.frame import Map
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
    """A map, where distance is along free cells, in its unit of length."""

    def __init__(self, map: Map) -> None:
        from nashfleet.world.paths import Paths

        self._map, self._paths = map, Paths(map.free, map.spacing)
        self._cells = largest_part(label_parts(map.free))
        self.diagonal = math.hypot(*map.free.shape * map.spacing)

    def draw(self, random: Random, count: int) -> Floats:
        cells = self._cells[random.below(np.arange(count), len(self._cells))]
        return self._map.frame.to_points(
            np.stack(np.unravel_index(cells, self._map.free.shape), -1)
        )

    def distances(self, robots: Floats, tasks: Floats) -> Floats:
        (starts, _), (ends, free) = self._numbered(robots), self._numbered(tasks)
        # What stands still from run to run is searched from once.
        if (ends == ends[0]).all():
            lengths = self._paths.between(starts.ravel(), ends[0]).reshape(*starts.shape, -1)
        elif (starts == starts[0]).all():
            lengths = np.stack(np.hsplit(self._paths.between(starts[0], ends.ravel()), len(ends)))
        else:
            lengths = np.array(list(map(self._paths.between, starts, ends)))
        return np.where(free[:, None], lengths, np.inf)

    def _numbered(self, points: Floats) -> tuple[Ints, Bools]:
        """The cells at points as `Paths` numbers them, and whether they are free."""
        cells = self._map.frame.whole(self._map.frame.from_points(points))
        numbers = np.ravel_multi_index(np.moveaxis(cells, -1, 0), self._map.free.shape, "clip")
        return np.asarray(numbers), self._map.is_free(cells)
