"""Distances along free cells."""

import math

import numpy as np
from scipy import sparse

from nashfleet.core.arrays import Bools, Floats, Ints
from nashfleet.world.grid import MOVES, heading, make_grid


class Paths:
    """Shortest paths on a map, where a straight move has length 1 and a diagonal one √2."""

    def __init__(self, free: Bools) -> None:
        grid = make_grid(free)
        edges = []
        for move in range(MOVES // 2):  # the other half are these, backwards
            starts = np.flatnonzero(grid.exits >> move & 1)
            lengths = np.full(len(starts), math.hypot(*heading(move)))
            edges.append((lengths, starts, starts + grid.after(0, move)))
        lengths, starts, ends = map(np.concatenate, zip(*edges, strict=True))
        one_way = sparse.csr_matrix((lengths, (starts, ends)), shape=(free.size, free.size))
        self._graph = one_way + one_way.T

    def between(self, starts: Ints, ends: Ints) -> Floats:
        """The distances `[start, end]`, infinite where there is no way."""
        if len(ends) < len(starts):
            return self.between(ends, starts).T
        search = sparse.csgraph.dijkstra
        return np.array([search(self._graph, indices=start)[ends] for start in starts])
