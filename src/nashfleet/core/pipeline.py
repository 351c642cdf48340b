"""Numba's compiler for the CPU, less the work that kernels have no use for.

Numba optimises each function and turns it into machine code, and does both again for each caller
up the chain. Here a callee is only translated, and all else is left to the entry point. Kernels
count no references, and hand nests of hundreds of arrays to each other, so the translation also
leaves out whatever would copy a nest word by word.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core import compiler, ir, lowering, typed_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import register_pass
from numba.core.registry import cpu_target
from numba.extending import models, register_model


def compile_callee(function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool) -> Any:
    """Numba's compile result for a function that only compiled code calls."""
    flags = _flags()
    flags.no_compile = flags.no_cpython_wrapper = True
    flags.forceinline = inline
    # In a user's code, a stray index would otherwise give a wrong result or a crash.
    flags.boundscheck = not function.__module__.startswith(("nashfleet.", "numba."))
    callee = _compile(function, kinds, flags, _Piece)
    if not inline:
        callee.library.get_function(callee.fndesc.llvm_func_name).add_function_attribute("noinline")
    return callee


def compile_entry(function: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
    """Likewise for one that Python calls, and that releases the GIL."""
    flags = _flags()
    flags.release_gil = True
    with global_compiler_lock, _remembering_signatures():
        return _compile(function, kinds, flags, _Whole)


def _flags() -> Any:
    flags = compiler.Flags()
    flags.nrt, flags.error_model, flags.no_cfunc_wrapper = False, "numpy", True
    return flags


def _compile(function: Callable[..., Any], kinds: tuple[Any, ...], flags: Any, holder: type) -> Any:
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = holder(target.codegen(), function.__qualname__)
    library.enable_object_caching()
    return compiler.compile_extra(
        typing, target, function, kinds, None, flags, {}, library, _Compiler
    )


@contextmanager
def _remembering_signatures() -> Iterator[None]:
    """Numba tries dozens of templates for each `array[index]`, each time that it meets one."""
    search = types.Function.get_call_type

    def recall(function: Any, context: Any, kinds: Any, keywords: Any) -> Any:
        if keywords:
            return search(function, context, kinds, keywords)
        key = function, context, tuple(kinds)
        if key not in _signatures:
            _signatures[key] = search(function, context, kinds, keywords)
        return _signatures[key]

    types.Function.get_call_type = recall
    try:
        yield
    finally:
        types.Function.get_call_type = search


_signatures: dict[tuple[Any, ...], Any] = {}


class _Packed(types.Type):  # type: ignore[misc]
    """An argument that is passed as one value, where Numba would pass each of its words."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(f"packed {kind}")

    @property
    def key(self) -> Any:
        return self.kind


register_model(_Packed)(
    lambda manager, packed: models.PrimitiveModel(
        manager, packed, manager[packed.kind].get_value_type()
    )
)


class _Lower(lowering.Lower):  # type: ignore[misc]
    def init(self) -> None:
        super().init()
        # What is set once, at the top, needs no place on the stack.
        targets = {
            label: [statement.target.name for statement in block.find_insts(ir.Assign)]
            for label, block in self.blocks.items()
        }
        times = Counter(name for names in targets.values() for name in names)
        self._singly_assigned_vars |= {name for name in targets[self.firstblk] if times[name] == 1}
        if self.fndesc.inline:  # from other functions LLVM drops the words that are not used
            self.fndesc.argtypes = tuple(
                _Packed(kind) if isinstance(kind, types.BaseTuple | types.Array) else kind
                for kind in self.fndesc.argtypes
            )


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.BaseNativeLowering):  # type: ignore[misc]
    _name = "nashfleet_lowering"
    lowering_class = _Lower


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        # These fuse expressions on whole arrays, end references, and write out the types.
        idle = (
            typed_passes.NopythonRewrites,
            typed_passes.IRLegalization,
            typed_passes.AnnotateTypes,
        )
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, description)
            for step, description in pipeline.passes
            if step not in idle
        ]
        pipeline.finalize()
        return [pipeline]


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class _Piece(_Library):
    """A callee's own code, without what it calls."""

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For an ordinary Numba function, which expects a callee to bring all that it calls."""
        module = self._final_module.clone()
        _link_callees(self, module)
        for function in module.functions:
            if not function.is_declaration:
                function.linkage = "linkonce_odr"
        return module


class _Whole(_Library):
    """An entry point."""

    def finalize(self) -> None:
        """Callees are made private, so that each is passed only what it uses.

        An "internal" one would keep its name, and later code could take it for the original.
        """
        module = self._final_module
        public = {function.name for function in module.functions if not function.is_declaration}
        _link_callees(self, module)
        for function in module.functions:
            if not function.is_declaration and function.name not in public:
                function.linkage = "private"
        self._linking_libraries.clear()
        super().finalize()


def _link_callees(library: Any, module: Any) -> None:
    """Each once. Numba's own come last, since of those only what is called by then is taken."""
    needed = dict.fromkeys(_needed_by(library))
    for other in sorted(needed, key=lambda other: not isinstance(other, _Piece)):
        code = other._final_module if isinstance(other, _Piece) else other._get_module_for_linking()
        module.link_in(code, preserve=True)


def _needed_by(library: Any) -> Iterator[Any]:
    for other in dict.fromkeys(library._linking_libraries):
        yield other
        if isinstance(other, _Piece):
            yield from _needed_by(other)
