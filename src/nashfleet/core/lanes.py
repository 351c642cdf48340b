"""Numbers that come `width()` at a time, so that one pass through scalar code does many jobs.

In plain Python a value is a small NumPy array. Compiled, it is a vector register. This pays where
loops are too short for the compiler to vectorise, but are run for many independent cases.

In plain Python `lanes(array)[i]` is a view, so write `a = a + b` for a value and never `a += b`.

A GPU has a thread for each job instead. There `width()` is 1, and a value is a plain number.
"""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, Signature, infer_global
from numba.extending import lower_builtin, models, register_model, type_callable
from numba.np.arrayobj import populate_array

from nashfleet.core.arrays import Floats
from nashfleet.core.jit import compiled_as

WIDTH = 4
Lanes = Any

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))

_width = ContextVar("width", default=WIDTH)


@compiled_as(lambda: lambda: WIDTH)
def width() -> int:
    """How many lanes there are."""
    return _width.get()


@contextmanager
def one_lane() -> Iterator[None]:
    """Within this block, plain Python lays out arrays and computes as a GPU does."""
    token = _width.set(1)
    try:
        yield
    finally:
        _width.reset(token)


def lanes(array: Floats) -> Any:
    """A contiguous array whose last axis has length `width()`, as an array of `Lanes`."""
    return array


def exp(value: Lanes) -> Lanes:
    return np.exp(value)


def log(value: Lanes) -> Lanes:
    return np.log(value)


def sqrt(value: Lanes) -> Lanes:
    return np.sqrt(value)


def larger(left: Lanes, right: Lanes) -> Lanes:
    return np.maximum(left, right)


def spread(number: float) -> Lanes:
    """The same number in every lane."""
    return np.full(width(), number)


@type_callable(lanes)  # type: ignore[untyped-decorator]
def _type_lanes(context: Any) -> Any:
    return lambda array: types.Array(_LANES, array.ndim - 1, "C", aligned=False)


@lower_builtin(lanes, types.Array)  # type: ignore[untyped-decorator]
def _lower_lanes(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    old = context.make_array(signature.args[0])(context, builder, values[0])
    new = context.make_array(signature.return_type)(context, builder)
    shape, strides = (cgutils.unpack_tuple(builder, axes)[:-1] for axes in (old.shape, old.strides))
    size = context.get_abi_sizeof(context.get_data_type(signature.return_type.dtype))
    populate_array(new, builder.bitcast(old.data, new.data.type), shape, strides, size, None)
    return new._getvalue()


def _define(function: Any, generate: Callable[..., Any], *forms: tuple[Any, ...]) -> None:
    """Compile `function` for each form of arguments, spreading any that is a plain number."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return generate(builder, *(_as_vector(builder, value) for value in values))

    cases = [Signature(_LANES, form, None) for form in forms]
    infer_global(function)(type("OnLanes", (ConcreteTemplate,), {"cases": cases}))
    for form in forms:
        lower_builtin(function, *form)(lower)


def _as_vector(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    vector = ir.Constant(_VECTOR, None)
    for lane in range(WIDTH):
        vector = builder.insert_element(vector, value, cgutils.int32_t(lane))
    return vector


def _llvm(name: str) -> Callable[..., Any]:
    def generate(builder: Any, value: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        callee = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
        return builder.call(callee, [value])

    return generate


_PAIRS = (_LANES, _LANES), (_LANES, types.float64), (types.float64, _LANES)
for _name, _generate in {
    "add": ir.IRBuilder.fadd,
    "sub": ir.IRBuilder.fsub,
    "mul": ir.IRBuilder.fmul,
    "truediv": ir.IRBuilder.fdiv,
}.items():
    _define(getattr(operator, _name), _generate, *_PAIRS)
    _define(getattr(operator, f"i{_name}"), _generate, *_PAIRS[:2])
_define(
    larger, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b), *_PAIRS
)
_define(exp, _llvm("exp"), (_LANES,))
_define(log, _llvm("log"), (_LANES,))
_define(sqrt, _llvm("sqrt"), (_LANES,))
_define(spread, lambda builder, vector: vector, (types.float64,))
