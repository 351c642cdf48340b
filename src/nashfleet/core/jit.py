"""The compile seam: how plain functions and `NamedTuple` methods reach compiled code.

Whatever is marked here stays callable as plain Python. Compiled, it is inlined into its caller
and has no reference counting, so it costs nothing to call and cannot allocate an array.
"""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import infer_getattr, lower_builtin, overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
Tree = TypeVar("Tree")

# No fast-math: a robot and the simulator must agree to the last bit.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = {**OPTIONS, "forceinline": True}

widen: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Any whole number as 64 bits. Compiled, `int` would leave a narrow one narrow."""

_kernels: dict[type, dict[str, Any]] = {}  # for each class, a typing template for each method


def jitable(function: Function) -> Function:
    """Let compiled code call `function`."""
    register_jitable(**_INLINED)(function)
    return function


def kernel(cls: type[Tree]) -> type[Tree]:
    """Let compiled code call the public methods of a `NamedTuple`, with positional arguments."""
    _kernels[cls] = {name: _template(getattr(cls, name)) for name in _methods(cls)}
    return cls


def is_compilable(value: object) -> bool:
    """Whether `value` is free of plain Python: of methods that were not marked with `kernel`."""
    if isinstance(value, tuple):
        marked = type(value) in _kernels or not _methods(type(value))
        return marked and all(is_compilable(field) for field in value)
    return value is None or isinstance(value, np.ndarray | np.generic | int | float)


def _methods(cls: type) -> list[str]:
    members = inspect.getmembers_static(cls, inspect.isfunction)
    return [name for name, _ in members if not name.startswith("_")]


def _template(method: Callable[..., Any]) -> type:
    """Teach Numba that `value.method(...)` is `method(value, ...)`.

    `overload_method` would do, but that it ties all methods of one name to one signature.
    """
    jitable(method)

    def resolve(typing: Any, arguments: tuple[Any, ...]) -> tuple[Any, Any]:
        function = typing.resolve_value_type(method)
        return function, function.get_call_type(typing, arguments, {})

    class Method(AbstractTemplate):  # type: ignore[misc]
        key = ("nashfleet", method)

        def generic(self, arguments: tuple[Any, ...], keywords: Any) -> Any:
            return resolve(self.context, (self.this, *arguments))[1].as_method()

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not signature.args[0]:  # Numba leaves out a `self` that has no fields
            values = [context.make_tuple(builder, signature.args[0], ()), *values]
        call = context.get_function(*resolve(context.typing_context, signature.args))
        context.add_linking_libs(getattr(call, "libs", ()))
        return call(builder, values)

    lower_builtin(Method.key, types.BaseNamedTuple, types.VarArg(types.Any))(lower)
    return Method


@infer_getattr
class _KernelMethods(AttributeTemplate):  # type: ignore[misc]
    key = types.BaseNamedTuple

    def generic_resolve(self, kind: Any, name: str) -> Any:
        template = _kernels.get(kind.instance_class, {}).get(name)
        return template and types.BoundFunction(template, kind)


def row(stacked: Tree, index: int) -> Tree:
    """Row `index` of every array in a nest of `NamedTuple`s, as views in the same nest."""
    nest: Any = stacked
    if nest is not None:
        fields = (row(f, index) if isinstance(f, tuple | None) else f[index] for f in nest)
        nest = type(nest)(*fields)
    return nest  # type: ignore[no-any-return]


@overload(row, jit_options=_INLINED, strict=False)  # type: ignore[untyped-decorator]
def _compiled_row(stacked: Any, index: Any) -> Any:
    # Numba cannot build a tuple in a loop, so the one expression is spelled out for each type.
    classes: dict[str, type] = {}

    def spell(kind: Any, path: str) -> str:
        if isinstance(kind, types.NoneType):
            return "None"
        if isinstance(kind, types.Array):
            return f"{path}[index]"
        name = f"class{len(classes)}"
        classes[name] = kind.instance_class
        return f"{name}({', '.join(spell(f, f'{path}[{n}]') for n, f in enumerate(kind))})"

    source = f"lambda stacked, index: {spell(stacked, 'stacked')}"
    return eval(source, {"__name__": __name__, **classes})


def wrapping_product(left: Any, right: Any) -> Any:
    """The product of two `uint64`s modulo 2⁶⁴. NumPy's `*` would warn of the overflow."""
    return np.multiply(left, right)


@overload(wrapping_product, jit_options=_INLINED, strict=False)  # type: ignore[untyped-decorator]
def _compiled_product(left: Any, right: Any) -> Any:
    return lambda left, right: left * right


def lowest_bit(bits: Any) -> int:
    """The position of the lowest bit that is set."""
    return (int(bits) & -int(bits)).bit_length() - 1


@overload(lowest_bit, jit_options=_INLINED, strict=False)  # type: ignore[untyped-decorator]
def _compiled_lowest_bit(bits: Any) -> Any:
    return lambda bits: np.int64(trailing_zeros(bits))
