"""Numba's CUDA simulator as a `Card`. It runs each GPU thread as plain Python, very slowly."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from nashfleet.core.arrays import Tree, arrays_in, each_array
from nashfleet.core.gpu.card import Launch
from nashfleet.core.gpu.placing import once_each
from nashfleet.core.lanes import one_lane
from nashfleet.core.limits import spare_memory

_BLOCK = 8  # threads


class Simulator:
    """A `Card` whose arrays are NumPy's."""

    name = "the CUDA simulator"

    def spare_memory(self) -> int:
        return spare_memory() // 2  # the other half is the host's

    def compile(self, step: Callable[..., None], fixed: Any, changing: Any) -> Any:
        def kernel(count: int, fixed: Any, changing: Any) -> None:
            # Backwards, so that threads that count on the CPU's order are found out.
            thread = count - 1 - cuda.grid(1)
            if thread >= 0:
                with one_lane():
                    step(thread, fixed, changing)

        return cuda.jit(kernel)

    @contextmanager
    def holding(self, nest: Tree) -> Iterator[Tree]:
        yield each_array(nest, once_each(lambda array: np.array(array, order="C")))

    def bind(self, kernel: Any, fixed: Any) -> Launch:
        return lambda count, changing: kernel[-(-count // _BLOCK), _BLOCK](count, fixed, changing)

    def write(self, there: Tree, nest: Tree) -> None:
        for target, array in zip(arrays_in(there), arrays_in(nest), strict=True):
            target[...] = array

    def read(self, there: Any, rows: NDArray[Any]) -> None:
        rows[...] = there[: len(rows)]
