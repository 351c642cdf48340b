"""The compile seam: how plain functions and `NamedTuple` methods reach compiled code.

Whatever is marked here stays callable as plain Python. Compiled, it takes positional arguments,
is inlined into its caller and has no reference counting, so it costs nothing to call and cannot
allocate an array. There is no fast-math: a robot and the simulator must agree to the last bit.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import types
from numba.core.typing.templates import AttributeTemplate, infer_global
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import infer_getattr

from nashfleet.core.inlining import Chooser, template

Function = TypeVar("Function", bound=Callable[..., Any])
Tree = TypeVar("Tree")

widen = cast(Callable[[Any], int], np.int64)
"""Any whole number as 64 bits. Compiled, `int` would leave a narrow one narrow."""

_kernels: dict[type, dict[str, type]] = {}  # for each class, a template for each method


def compiled_as(choose: Chooser, inline: bool = True) -> Callable[[Function], Function]:
    """Let compiled code call a function, by compiling `choose(*types)` in its place."""

    def register(function: Function) -> Function:
        infer_global(function, types.Function(template(function.__qualname__, choose, inline)))
        return function

    return register


def jitable(function: Function) -> Function:
    """Let compiled code call `function`."""
    return compiled_as(_always(function))(function)


def seldom(function: Function) -> Function:
    """Like `jitable`, for a long function that is seldom called: it stays out of the hot loop."""
    return compiled_as(_always(function), inline=False)(function)


def kernel(cls: type[Tree]) -> type[Tree]:
    """Let compiled code call the public methods of a `NamedTuple`."""
    _kernels[cls] = {name: template(name, _always(getattr(cls, name))) for name in _methods(cls)}
    return cls


def is_compilable(value: object) -> bool:
    """Whether `value` is free of plain Python: of methods that were not marked with `kernel`."""
    if isinstance(value, tuple):
        marked = type(value) in _kernels or not _known_methods(type(value))
        return marked and all(is_compilable(field) for field in value)
    return value is None or isinstance(value, np.ndarray | np.generic | int | float)


def _always(function: Callable[..., Any]) -> Chooser:
    return lambda *kinds: function


def _methods(cls: type) -> list[str]:
    members = (member for base in cls.__mro__ for member in vars(base).items())
    return [name for name, value in members if inspect.isfunction(value) and name[0] != "_"]


_known_methods: Callable[[type], list[str]] = functools.cache(_methods)  # asked in every simulation


@infer_getattr
class KernelMethods(AttributeTemplate):  # type: ignore[misc]
    """Tells a compiler of the methods that `kernel` has marked."""

    key = types.BaseNamedTuple

    def generic_resolve(self, kind: Any, name: str) -> Any:
        method = _kernels.get(kind.instance_class, {}).get(name)
        return method and types.BoundFunction(method, kind)


def spelled_out(leaf: Callable[[Any, str], str | None]) -> Chooser:
    """For a function of a nest and an `index`, that makes the same nest with other leaves.

    Numba cannot build a tuple in a loop, so the one expression is written for each type. From a
    type and the source of such a value, `leaf` gives the source of the new one, or None to go in.
    """

    def choose(nest: Any, index: Any) -> Any:
        classes: dict[str, type] = {}

        def spell(kind: Any, path: str) -> str:
            if isinstance(kind, types.NoneType):
                return "None"
            if source := leaf(kind, path):
                return source
            name = f"class{len(classes)}"
            classes[name] = kind.instance_class
            return f"{name}({', '.join(spell(f, f'{path}[{n}]') for n, f in enumerate(kind))})"

        source = f"lambda nest, index: {spell(nest, 'nest')}"
        return eval(source, {"__name__": __name__, **classes})

    return choose


def _spell_row(kind: Any, path: str) -> str | None:
    return f"{path}[index]" if isinstance(kind, types.Array) else None


@compiled_as(spelled_out(_spell_row))
def row(stacked: Tree, index: int) -> Tree:
    """Row `index` of every array in a nest of `NamedTuple`s, as views in the same nest."""
    nest: Any = stacked
    if nest is not None:
        nest = type(nest)(
            *(row(f, index) if isinstance(f, tuple | None) else f[index] for f in nest)
        )
    return cast(Tree, nest)


@compiled_as(_always(lambda left, right: left * right))
def wrapping_product(left: Any, right: Any) -> Any:
    """The product of two `uint64`s modulo 2⁶⁴. NumPy's `*` would warn of the overflow."""
    return np.multiply(left, right)


@compiled_as(_always(lambda bits: np.int64(trailing_zeros(bits))))
def lowest_bit(bits: Any) -> int:
    """The position of the lowest bit that is set."""
    return (int(bits) & -int(bits)).bit_length() - 1
