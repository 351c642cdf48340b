"""What the engine asks of a GPU, and finding one."""

import importlib.util
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from numpy.typing import NDArray

from nashfleet.core.arrays import Tree
from nashfleet.core.errors import InputError
from nashfleet.core.extras import how_to_install

Launch = Callable[[int, tuple[int, ...]], None]
"""Start so many threads of a kernel with these changing numbers, after all started before."""


class Uncompilable(Exception):
    """A step uses something that a GPU cannot do. The cause is the compiler's own error."""


class Card(Protocol):
    """A GPU. Its arrays are opaque: only kernels, `write` and `read` can use them."""

    name: str

    def spare_memory(self) -> int:
        """Bytes that a job may take there."""

    def compile(self, step: Callable[..., None], fixed: Any, changing: Any) -> Any:
        """A kernel whose threads call `step(thread, fixed, changing)`, for arguments like these."""

    def holding(self, nest: Tree) -> AbstractContextManager[Tree]:
        """A copy of a nest of arrays on the card, for the length of a block."""

    def bind(self, kernel: Any, fixed: Any) -> Launch:
        """The way to launch a kernel on a nest that the card holds."""

    def write(self, there: Tree, nest: Tree) -> None:
        """Copy a nest of arrays into one of the same shapes on the card."""

    def read(self, there: Any, rows: NDArray[Any]) -> None:
        """Wait for all kernels, and fill `rows` from the start of an array on the card."""


def find_card() -> Card:
    """This machine's GPU, or Numba's simulator of one where `NUMBA_ENABLE_CUDASIM` asks for it."""
    if importlib.util.find_spec("numba_cuda") is None:
        raise InputError(
            f"device: cuda needs numba-cuda, on Linux or Windows; {how_to_install('cuda')}"
        )
    from numba import cuda

    if cuda.config.ENABLE_CUDASIM:
        from nashfleet.core.gpu.simulator import Simulator

        return Simulator()
    from nashfleet.core.gpu.driver import Hardware

    return Hardware()
