"""Teaching Numba to call a Python function by pasting it into the caller."""

import functools
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.typing.templates import AbstractTemplate, signature
from numba.extending import lower_builtin

from nashfleet.core.pipeline import compile_callee

Chooser = Callable[..., Callable[..., Any]]
"""From the Numba types of the arguments, the Python function to compile."""

Translator = Callable[[Callable[..., Any], tuple[Any, ...], bool], Any]
"""From a function, the types of its arguments and whether to inline it, Numba's compile result."""

TRANSLATORS: dict[Any, Translator] = {}
"""For the typing context of each target other than the CPU."""


def template(name: str, choose: Chooser, inline: bool = True) -> type:
    """A typing template for calls with positional arguments, to a function or a bound method."""

    @functools.cache
    def translated(typing: Any, kinds: tuple[Any, ...]) -> Any:
        return TRANSLATORS.get(typing, compile_callee)(choose(*kinds), kinds, inline)

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = (name, choose)

        def generic(self, kinds: tuple[Any, ...], keywords: Any) -> Any:
            if keywords:
                return None
            this = getattr(self, "this", None)
            kinds = tuple(types.unliteral(kind) for kind in kinds)
            callee = translated(self.context, kinds if this is None else (this, *kinds))
            return signature(callee.signature.return_type, *kinds, recvr=this)

    def lower(context: Any, builder: Any, called: Any, values: Any) -> Any:
        if len(values) < len(called.args):  # Numba leaves out a `self` that has no fields
            values = [context.make_tuple(builder, called.args[0], ()), *values]
        callee = translated(context.typing_context, called.args)
        context.add_linking_libs([callee.library])
        passed = signature(callee.signature.return_type, *callee.fndesc.argtypes)
        return context.call_internal(builder, callee.fndesc, passed, values)

    lower_builtin(Call.key, types.VarArg(types.Any))(lower)
    return Call
