"""What is in view from each cell.

A lens is a set of offsets from the robot: a footprint in one of its settings. A cell is in view if
it is free, the lens holds its offset and, with line of sight, the straight line between the two
centres touches no blocked cell, not even at a corner. So sight is mutual, and never slips through
a diagonal wall.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Bools, Ints
from nashfleet.core.jit import kernel, widen
from nashfleet.core.limits import require_memory

Bits = NDArray[np.uint64]


@kernel
class Sight(NamedTuple):
    """Lists of the cells in view, as offsets. Cells with the same walls round them share lists."""

    pattern: NDArray[np.uint32]  # [cell]
    patterns: int
    starts: NDArray[np.uint64]  # [lens × patterns + pattern]: where a list begins, the last ends
    offsets: NDArray[np.int32]  # [entry]

    def entries(self, here: int, lens: int) -> range:
        """One entry for each cell in view. Unsigned indices spare a test for negative ones."""
        view = np.uint64(lens * self.patterns + widen(self.pattern[np.uint64(here)]))
        return range(self.starts[view], self.starts[view + np.uint64(1)])

    def cell(self, here: int, entry: int) -> Any:
        """The cell that an entry stands for."""
        return np.uint64(here + widen(self.offsets[entry]))


def make_sight(free: Bools, offsets: Ints, lenses: Bools, line_of_sight: bool) -> Sight:
    """The sight of `lenses[lens, offset]` on a map, where `offsets` is `[offset, axis]`."""
    visible = _visible(free, offsets, line_of_sight)
    whole = _pack(np.ones(len(offsets), np.bool_))
    partial = free.ravel() & (visible != whole).any(axis=1)
    views, which = np.unique(visible[partial].view(f"V{whole.nbytes}"), return_inverse=True)
    views = np.vstack([0 * whole, whole, views.view(np.uint64).reshape(-1, len(whole))])
    pattern = free.ravel().astype(np.uint32)
    pattern[partial] = which.ravel() + 2

    sizes = [np.bitwise_count(views & lens).sum(axis=1, dtype=np.int64) for lens in _pack(lenses)]
    starts = np.r_[0, np.cumsum(sizes)]
    require_memory(8 * starts[-1] + 16 * views.nbytes, "this footprint", "use a coarser map")
    seen = np.unpackbits(views.view(np.uint8), axis=1, count=len(offsets), bitorder="little")
    steps = np.broadcast_to((offsets @ strides(free.shape)).astype(np.int32), seen.shape)
    lists = np.concatenate([steps[seen.view(np.bool_) & lens] for lens in lenses])
    return Sight(pattern, len(views), starts.astype(np.uint64), lists)


def strides(shape: tuple[int, ...]) -> Ints:
    """How much a cell's number grows with a step along each axis."""
    return np.cumprod((1, *shape[:0:-1]))[::-1]


def _visible(free: Bools, offsets: Ints, line_of_sight: bool) -> Bits:
    """For each cell, a bit for each offset that is on the map and not hidden."""
    words = -(-len(offsets) // 64)
    require_memory(
        32 * free.size * words + len(offsets) ** 2 // 4, "this footprint", "use a coarser map"
    )
    visible: Bits = np.full(words, ~np.uint64(0))
    for size, along in zip(free.shape, offsets.T, strict=True):
        moved = np.arange(size)[:, None] + along
        visible = visible[..., None, :] & _pack((moved >= 0) & (moved < size))

    # A line meets the face of a wall before its inside, so only faces cast shadows. Those who
    # would see a wall from off the map are in a margin, so that no index needs a test.
    margin = np.abs(offsets).max(axis=0)
    casters = np.pad(_faces(free) if line_of_sight else ~free, np.c_[margin, margin])
    walls, steps = np.flatnonzero(casters), offsets @ strides(casters.shape)
    inner = tuple(map(slice, margin, margin + free.shape))
    shadows = [
        _pack(_passes(offsets, wall) if line_of_sight else (offsets == wall).all(axis=1))
        for wall in (offsets if len(walls) else ())
    ]
    for word, shadow in enumerate(np.transpose(shadows)):
        hidden = np.zeros(casters.size, np.uint64)
        for offset in np.flatnonzero(shadow):
            np.bitwise_or.at(hidden, walls - steps[offset], shadow[offset])
        visible[..., word] &= ~hidden.reshape(casters.shape)[inner]
    return visible.reshape(free.size, words)


def _passes(ends: Ints, wall: Ints) -> Bools:
    """Which of the lines from the origin to `ends` touch the box of one cell.

    A line misses a box only if it does so along an axis, or as seen along one.
    """
    touches = (wall * (ends - wall) >= 0).all(axis=1)
    for (one, at), (other, by) in itertools.combinations(zip(ends.T, wall, strict=True), 2):
        touches &= 2 * abs(one * by - other * at) <= abs(one) + abs(other)
    return np.asarray(touches)


def _faces(free: Bools) -> Bools:
    """The blocked cells that share a side with a free one."""
    beside_free = np.zeros_like(free)
    for axis in range(free.ndim):
        near, open_cells = np.moveaxis(beside_free, axis, 0), np.moveaxis(free, axis, 0)
        near[1:] |= open_cells[:-1]
        near[:-1] |= open_cells[1:]
    return beside_free & ~free


def _pack(flags: Bools) -> Bits:
    """The last axis as bits, 64 to a word."""
    padded = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64) * 64), np.bool_)
    padded[..., : flags.shape[-1]] = flags
    return np.packbits(padded, axis=-1, bitorder="little").view(np.uint64)
