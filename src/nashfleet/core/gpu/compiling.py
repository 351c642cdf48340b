"""Compiling for a GPU whatever `jit` has marked. This needs `numba-cuda`, but no GPU.

As on the CPU, each function is only translated, and all are inlined into one kernel. Multiplying
and adding are never fused, so arithmetic rounds as it does on the CPU.
"""

import functools
import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numba
import numpy as np
from cuda.bindings import nvjitlink
from numba import cuda, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing.templates import AbstractTemplate, signature
from numba.cuda import dispatcher
from numba.cuda.compiler import compile_cuda, kernel_fixup
from numba.cuda.cudadrv import nvvm
from numba.cuda.descriptor import cuda_target

from nashfleet.core import lanes
from nashfleet.core.gpu import loops
from nashfleet.core.inlining import TRANSLATORS, template
from nashfleet.core.jit import KernelMethods, lowest_bit

Step = Callable[..., None]
"""A `jitable` function of a thread's number and two more arguments."""

ENTRY = "step"
"""The name of each kernel in its own module."""

OLDEST = (7, 5)  # the first compute capability that CUDA 13 knows

_STAND_INS: dict[Callable[..., Any], Callable[..., Any]] = {
    lanes.width: lambda: 1,
    lanes.spread: lambda number: number,
    lanes.larger: lambda left, right: left if left > right else right,
    lanes.exp: lambda value: math.exp(value),
    lanes.log: lambda value: math.log(value),
    lanes.sqrt: lambda value: math.sqrt(value),
    np.sqrt: lambda value: math.sqrt(value),
    lowest_bit: lambda bits: numba.int64(cuda.ffs(bits)) - 1,
}


def to_modules(step: Step, examples: tuple[Any, Any]) -> list[str]:
    """A kernel of a count and arguments like `examples`, with so many threads taking `step`."""

    def kernel(count: int, fixed: Any, changing: Any) -> None:
        thread = cuda.grid(1)
        if thread < count:
            step(thread, fixed, changing)

    # Numba asks the GPU for its capability when it meets a builtin such as `min`, to no effect.
    imagined = SimpleNamespace(compute_capability=OLDEST)
    with global_compiler_lock, patch.object(dispatcher, "get_current_device", lambda: imagined):
        _teach_compiler()
        entry = _translate(kernel, (types.int64, *map(numba.typeof, examples)), inline=False)
        name = entry.fndesc.llvm_func_name
        kernel_fixup(entry.library.get_function(name), debug=False)
        # A callee is listed once for each way in which it is reached.
        modules = [str(module) for module in dict.fromkeys(entry.library.modules)]
    return [modules[0].replace(name, ENTRY), *modules[1:]]


def to_ptx(modules: list[str], capability: int) -> bytes:
    """Those modules of LLVM's language, optimised into one of NVIDIA's."""
    ptx: bytes = nvvm.compile_ir(modules, arch=f"compute_{capability}", opt=3, fma=False)
    return ptx


def to_machine_code(ptx: bytes, capability: int) -> bytes:
    """The driver could do this too, but only if it were as new as the compiler."""
    linker = nvjitlink.create(1, [f"-arch=sm_{capability}"])
    try:
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, ptx, len(ptx), ENTRY)
        nvjitlink.complete(linker)
        code = bytearray(nvjitlink.get_linked_cubin_size(linker))
        nvjitlink.get_linked_cubin(linker, code)
    finally:
        nvjitlink.destroy(linker)
    return bytes(code)


def _translate(function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool) -> Any:
    translated = compile_cuda(function, None, kinds, forceinline=inline, cc=OLDEST)
    loops.keep_rolled(translated.library.modules[0])
    return translated


class _OneLane(AbstractTemplate):  # type: ignore[misc]
    key = lanes.lanes

    def generic(self, kinds: tuple[Any, ...], keywords: Any) -> Any:
        (array,) = kinds
        return signature(types.Array(array.dtype, array.ndim - 1, array.layout), array)


@functools.cache
def _teach_compiler() -> None:
    """It finds `jitable` functions by itself, but not methods, and must forget the CPU's lanes."""
    typing = cuda_target.typing_context
    # numba-cuda 0.30 names this function as it loads, and NumPy 2.5 has dropped it.
    with patch.object(np, "row_stack", lambda arrays: None, create=True):
        cuda_target.target_context.refresh()
    cuda_target.target_context.install_registry(loops.COUNTING)
    typing.refresh()
    TRANSLATORS[typing] = lambda function, kinds, inline: _translate(function, kinds, True)
    typing.insert_attributes(KernelMethods(typing))
    templates = {
        function: template(function.__name__, lambda *kinds, chosen=stand_in: chosen)
        for function, stand_in in _STAND_INS.items()
    }
    for function, replacement in {**templates, lanes.lanes: _OneLane}.items():
        typing._remove_global(function)
        typing.insert_global(function, types.Function(replacement))
