"""A nest of arrays and numbers as a kernel takes it: a flat list of words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Tree, each_array


@dataclass(frozen=True)
class Remote:
    """An array on a card, in C order."""

    address: int
    shape: tuple[int, ...]
    itemsize: int


def typical(nest: Tree) -> Tree:
    """A nest with the types that this one has on a card, for compiling."""
    return each_array(nest, lambda array: np.empty((1,) * array.ndim, _aligned(array.dtype)))


def words(value: Any) -> Iterator[NDArray[Any]]:
    """Each parameter that a value becomes, in the order of Numba's data model."""
    if isinstance(value, tuple):
        for field in value:
            yield from words(field)
    elif isinstance(value, Remote):
        sizes = np.cumprod((1, *value.shape[::-1]))
        strides = value.itemsize * sizes[-2::-1]
        owners = 0, 0  # nothing counts references on a card
        yield from words(
            (*owners, sizes[-1], value.itemsize, value.address, *value.shape, *strides)
        )
    else:
        yield np.array([0 if value is None else value])


def _aligned(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Unless a record is declared to be aligned, a GPU reads it a byte at a time."""
    if dtype.fields is None:
        return dtype
    padded = np.dtype([(name, field[0]) for name, field in dtype.fields.items()], align=True)
    return padded if padded == dtype else dtype
