"""State as a nest of `NamedTuple`s of arrays, which can be weighed before it is allocated.

A part describes its state with `blank` arrays. These have a shape and a type but no storage, so
the engine can refuse a job that would not fit, and can choose where the real arrays live.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Actions = NDArray[np.int32]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

Tree = TypeVar("Tree")

_LINE = 128  # bytes: processors fetch cache lines in pairs


def blank(*shape: int, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """The description of an array."""
    return np.ndarray(shape, dtype, bytes(np.dtype(dtype).itemsize), strides=[0] * len(shape))


def stack(layout: Tree, count: int) -> Tree:
    """The description of `count` copies of `layout`: `jit.row` picks one of them out again."""
    return each_array(layout, lambda array: blank(count, *array.shape, dtype=array.dtype))


def allocate(layout: Tree) -> Tree:
    """Real arrays, full of zeros, for a description."""
    return each_array(layout, _zeros_apart)


def arrays_in(nest: Any) -> Iterator[NDArray[Any]]:
    """Every array of a nest."""
    if isinstance(nest, np.ndarray):
        yield nest
    elif isinstance(nest, tuple):
        for field in nest:
            yield from arrays_in(field)


def size_of(layout: Any) -> int:
    """The bytes that `allocate` would take."""
    return sum(array.nbytes for array in arrays_in(layout))


def each_array(nest: Tree, change: Callable[[Any], Any]) -> Tree:
    """The same nest, with what `change` makes of each array."""
    if isinstance(nest, tuple):
        return remade(nest, (each_array(field, change) for field in nest))
    return cast(Tree, change(nest)) if isinstance(nest, np.ndarray) else nest


def remade(like: Tree, fields: Iterable[Any]) -> Tree:
    """A tuple of the same class, named or not, with other fields."""
    return cast(Tree, getattr(like, "_make", tuple)(fields))


def _zeros_apart(like: NDArray[Any]) -> NDArray[Any]:
    # Cache lines of its own keep threads from slowing each other, and suit vector loads.
    store = np.zeros(like.nbytes + 2 * _LINE, np.uint8)
    return np.ndarray(like.shape, like.dtype, store, -store.ctypes.data % _LINE)
