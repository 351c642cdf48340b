"""A map at another size of cell.

A new cell is free only if all that it covers is free. Two free cells side by side are then joined
in the original too, and since no move cuts a corner, no wall can be crossed, however thin it is
and whichever way it runs. The price is that a narrow door can close.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Floats, Ints
from nashfleet.world.frame import Map, require_room

_SLIVER = 1e-3  # of a cell: an overlap this small comes from rounding, as 0.1 / 0.05000000075 does
FEWEST_LAYERS = 4


def resample(original: Map, cell: float, layer: float | None = None) -> Map:
    """The map with cells of side `cell`, from the same corner. What is left over is dropped."""
    layer = layer or _usual_layer(original, cell)
    frame = replace(original.frame, cell=cell, layer=layer, submerged=original.bottom is not None)
    lengths = np.multiply(original.free.shape, original.spacing)
    if original.bottom is not None:
        lengths = np.append(lengths, original.bottom.max())
    spacing = frame.spacing(len(lengths))
    shape = tuple(_fit(length, step) for length, step in zip(lengths, spacing, strict=True))
    require_room(shape, f"{original.source}, with cells of {cell:g} {frame.units}")
    if 0 in shape:
        return Map(np.zeros(shape, np.bool_), frame, original.source, resampled_from=original)

    axes = original.free.ndim
    ratios = spacing[:axes] / original.spacing
    if original.outline is None:
        free = least(original.free, ratios, shape[:axes])
    else:
        from nashfleet.world.shapes import cells_within

        free = cells_within(original.outline, frame, shape[:2])
    if original.bottom is not None:
        layers = least(original.bottom, ratios, shape[:2]) / layer + _SLIVER
        free = free[..., None] & (np.arange(1, shape[2] + 1) <= layers[..., None])
    return Map(np.ascontiguousarray(free), frame, original.source, resampled_from=original)


def least(values: NDArray[Any], ratios: Floats, shape: Sequence[int]) -> NDArray[Any]:
    """The least value under each new cell, which is `ratios` old ones long."""
    for axis, old, _, starts in _pieces(values.shape, ratios, shape):
        values = np.minimum.reduceat(values.take(old, axis), starts, axis)
    return values


def mean(values: Floats, ratios: Floats, shape: Sequence[int]) -> Floats:
    """The mean under each new cell, which is `ratios` old ones long."""
    for axis, old, shares, starts in _pieces(values.shape, ratios, shape):
        weights = shares.reshape(-1, *[1] * (values.ndim - 1 - axis))
        values = np.add.reduceat(values.take(old, axis) * weights, starts, axis)
    return values


def round_down(length: float) -> float:
    """The nearest round length that is no longer, such as 0.25, 4 or 150."""
    power = math.floor(math.log10(length))
    steps = (0.8, 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
    return max(size for step in steps if (size := float(f"{step}e{power}")) <= length * (1 + 1e-9))


def _pieces(
    before: Sequence[int], ratios: Floats, after: Sequence[int]
) -> Iterator[tuple[int, Ints, Floats, Ints]]:
    """Cut each axis at the edges of both grids.

    Gives the axis, each piece's old cell and share of its new one, and each new cell's first piece.
    """
    for axis in reversed(range(len(after))):  # the last is the quickest, and shrinks the rest
        edges = np.arange(after[axis] + 1) * ratios[axis]
        close = abs(edges - edges.round()) < _SLIVER * min(ratios[axis], 1)
        edges = np.where(close, edges.round(), edges)
        cuts = np.union1d(edges, np.arange(math.ceil(edges[-1])))
        old = np.minimum(cuts[:-1].astype(np.int64), before[axis] - 1)
        yield axis, old, np.diff(cuts) / ratios[axis], np.searchsorted(cuts, edges[:-1])


def _fit(length: float, step: float) -> int:
    """How many whole steps go into a length."""
    return int(min(float(length) / float(step) + _SLIVER, 1e15))


def _usual_layer(original: Map, cell: float) -> float:
    """Cells are cubes, unless the water is on average too shallow for a few layers of those."""
    if original.bottom is None:
        return cell
    return min(cell, round_down(float(original.bottom[original.free].mean()) / FEWEST_LAYERS))
