"""Distances along free cells, in 2D or 3D."""

import itertools

import numpy as np
from scipy import sparse

from nashfleet.core.arrays import Bools, Floats, Ints
from nashfleet.core.limits import require_memory
from nashfleet.world.regions import can_move

_BYTES_PER_EDGE = 48  # while the graph is built


class Paths:
    """Shortest paths by moves to neighbouring cells, which never cut a blocked corner.

    `spacing` is the length of a step along each axis. Cells are indices in the flattened map.
    """

    def __init__(self, free: Bools, spacing: Floats) -> None:
        moves = list(itertools.product((-1, 0, 1), repeat=free.ndim))
        moves = moves[: len(moves) // 2]  # the other half are these, backwards
        size = int(free.sum()) * len(moves) * _BYTES_PER_EDGE
        require_memory(size, f"paths between {free.sum():,} cells", "use a larger `cell`")
        strides = np.cumprod((1, *free.shape[:0:-1]))[::-1]
        edges = []
        for move in moves:
            starts = np.flatnonzero(can_move(free, move)).astype(np.int32)
            lengths = np.full(len(starts), np.linalg.norm(spacing * move))
            edges.append((lengths, starts, starts + int(strides @ move)))
        lengths, starts, ends = map(np.concatenate, zip(*edges, strict=True))
        one_way = sparse.csr_matrix((lengths, (starts, ends)), shape=(free.size, free.size))
        self._graph = one_way + one_way.T

    def between(self, starts: Ints, ends: Ints) -> Floats:
        """The distances `[start, end]`, infinite where there is no way."""
        if len(ends) < len(starts):
            return self.between(ends, starts).T
        search = sparse.csgraph.dijkstra
        return np.array([search(self._graph, indices=start)[ends] for start in starts])
