"""Teaching Numba to call a Python function by pasting it into the caller.

Numba's `overload` optimises a function and turns it into machine code, and does both again for
each caller up the chain, so compiling takes time in proportion to how finely the code is split.
Here a function is only translated, and all optimising is left to the entry point.
"""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import binding as llvm
from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, signature
from numba.extending import lower_builtin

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
        return TRANSLATORS.get(typing, _translate)(choose(*kinds), kinds, inline)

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
        return context.call_internal(builder, callee.fndesc, callee.signature, values)

    lower_builtin(Call.key, types.VarArg(types.Any))(lower)
    return Call


def _translate(function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", inline
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _Unoptimised(target.codegen(), function.__qualname__)
    callee = compiler.compile_extra(typing, target, function, kinds, None, flags, {}, library)
    if not inline:
        library.get_function(callee.fndesc.llvm_func_name).add_function_attribute("noinline")
    return callee


class _Unoptimised(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Whole(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Callees are made private first, so that each is passed only what it uses."""
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = "internal"
        super()._optimize_final_module()


class EntryCompiler(compiler.Compiler):  # type: ignore[misc]
    """Numba's compiler, for an entry point."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _Whole(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
