"""The most moves that lie between any two cells of a connected part of a map.

A search from a cell v finds its eccentricity e(v), and bounds every other: e(w) ≤ e(v) + d(v, w).
Searching in turn from central cells and from those with the highest bound soon makes the highest
bound meet an eccentricity.
"""

import numpy as np

from nashfleet.core.arrays import Ints
from nashfleet.world.grid import Grid, move_count

_WORK = 2**22  # cells, over all searches
_MOST_SEARCHES = 200


def diameter(grid: Grid, start: int) -> int:
    """The diameter of the part that holds `start`, or on a large map a bound just above it."""
    distances = _distances(grid, start)
    cells = np.flatnonzero(distances >= 0)
    distances, widest = distances[cells], 0
    least, most = np.zeros(len(cells), np.int64), np.full(len(cells), len(cells))
    for search in range(min(max(_WORK // len(cells), 5), _MOST_SEARCHES)):
        reach = int(distances.max())
        widest = max(widest, reach)
        least = np.maximum(least, np.maximum(distances, reach - distances))
        most = np.minimum(most, reach + distances)
        if most.max() == widest:
            break
        central = np.where(least < most, least, len(cells)).argmin()
        distances = _distances(grid, cells[central if search % 2 else most.argmax()])[cells]
    return int(most.max())


def _distances(grid: Grid, start: int) -> Ints:
    """The moves from `start` to each cell, or −1 where there is no way."""
    moves = np.arange(move_count(grid.shape))
    steps = np.array([grid.after(0, move) for move in moves.tolist()])
    distances = np.full(len(grid.exits), -1)
    edge, distance = np.array([start]), 0
    while len(edge):
        distances[edge] = distance
        beyond = (edge[:, None] + steps)[grid.exits[edge, None] >> moves & 1 == 1]
        edge, distance = np.unique(beyond[distances[beyond] < 0]), distance + 1
    return distances
