"""How a map hangs together, in 2D or 3D: the moves that it allows, and its connected parts.

A diagonal move may not cut a blocked corner, so it joins no cells that straight moves do not.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Bools, Ints


def can_move(free: Bools, move: tuple[int, ...]) -> Bools:
    """The cells from which a move can be made: the whole box that it spans is free."""
    clear = np.pad(free, 1)
    for axis, step in enumerate(move):
        clear &= np.roll(clear, -step, axis)
    return clear[(slice(1, -1),) * free.ndim]


def label_parts(free: Bools) -> NDArray[np.int32]:
    """For each cell the number of its part, from 1, or 0 if it is blocked."""
    from scipy import ndimage

    return np.asarray(ndimage.label(free)[0])


def in_largest_part(labels: NDArray[np.int32]) -> Bools:
    """Whether each cell is in the largest part."""
    return np.asarray(labels == np.bincount(labels.ravel())[1:].argmax() + 1)


def largest_part(labels: NDArray[np.int32]) -> Ints:
    """The cells of the largest part, each as its index in the flattened map."""
    return np.flatnonzero(in_largest_part(labels))


def describe_map(free: Bools) -> dict[str, Any]:
    """A map's size and how it hangs together."""
    sizes = np.bincount(label_parts(free).ravel())[1:]
    return {
        "shape": list(free.shape),
        "free": int(sizes.sum()),
        "components": len(sizes),
        "largest_component": int(sizes.max(initial=0)),
    }
