"""How the threads of a GPU share a nest of arrays.

An array in a nest is read by all, unless it is marked as having a copy for each of many owners.
`pick` gives one owner the nest as it would have it on a CPU, so kernels see no difference.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numba import types
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from nashfleet.core.arrays import Tree, each_array, remade
from nashfleet.core.jit import compiled_as, spelled_out

MAX_PRIVATE_BYTES = 2**14
"""The most that `private` should be asked for: a GPU sets it aside for all threads at once."""


class Apart(NamedTuple):
    """Each copy in one piece: for owners that go to different places in theirs."""

    copies: NDArray[Any]  # [owner, ...]


class Woven(NamedTuple):
    """Like elements side by side: owners that go through theirs in step fetch them together."""

    copies: NDArray[Any]  # [..., owner]


def apart(nest: Tree, owners: int) -> Tree:
    """The description of so many copies of each array, with its contents."""
    return each_array(nest, lambda array: Apart(np.broadcast_to(array, (owners, *array.shape))))


def woven(nest: Tree, owners: int) -> Tree:
    """Likewise."""
    return each_array(
        nest, lambda array: Woven(np.broadcast_to(array[..., None], (*array.shape, owners)))
    )


def once_each(change: Callable[[NDArray[Any]], Any]) -> Callable[[NDArray[Any]], Any]:
    """For `each_array`: what is one array in two places of a nest is still one afterwards."""
    done: dict[int, Any] = {}

    def changed(array: NDArray[Any]) -> Any:
        if id(array) not in done:
            done[id(array)] = change(array)
        return done[id(array)]

    return changed


def _spell_pick(kind: Any, path: str) -> str | None:
    if not _has_copies(kind):
        return path
    forms = {Apart: f"{path}[0][index]", Woven: f"{path}[0][..., index]"}
    return forms.get(kind.instance_class)


def _has_copies(kind: Any) -> bool:
    if not isinstance(kind, types.BaseNamedTuple):
        return False
    return kind.instance_class in (Apart, Woven) or any(map(_has_copies, kind))


@compiled_as(spelled_out(_spell_pick))
def pick(nest: Tree, owner: int) -> Tree:
    """The nest with this owner's copy in place of each `Apart` and `Woven`."""
    if isinstance(nest, Apart | Woven):
        return cast(
            Tree, nest.copies[owner] if isinstance(nest, Apart) else nest.copies[..., owner]
        )
    if isinstance(nest, tuple):
        return remade(nest, (pick(field, owner) for field in nest))
    return nest


def room_for(layout: Any) -> NDArray[np.void]:
    """What `private` needs to know of a `NamedTuple` of blank arrays: their shapes, as a type."""
    fields = [(name, array.dtype, array.shape) for name, array in layout._asdict().items()]
    return np.empty(0, np.dtype(fields, align=True))


def private(room: NDArray[np.void]) -> Any:
    """Working arrays on this thread's stack, full of rubbish, which last until the caller returns.

    A GPU keeps those in its nearest cache, and needs them only for the threads now running.
    """
    return np.full(room.itemsize, 0xFF, np.uint8).view(room.dtype, np.recarray)[0]


@type_callable(private)  # type: ignore[untyped-decorator]
def _type_private(context: Any) -> Any:
    return lambda room: room.dtype


@lower_builtin(private, types.Array)  # type: ignore[untyped-decorator]
def _lower_private(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    # Numba's own local arrays are filled with zeros, which would cost more than using them.
    with builder.goto_entry_block():
        record = builder.alloca(context.get_data_type(signature.return_type))
    record.align = 16
    return record
