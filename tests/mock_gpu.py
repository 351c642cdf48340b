"""A mock of NVIDIA's driver that runs a GPU's kernels on the CPU, one thread after another.

The simulator runs Python. This runs the very modules that NVIDIA's compiler would be given, with
the very arguments that the driver would be, so it also tests our translation and our launcher.
"""

import ctypes
import re
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import llvmlite.binding as llvm
import numpy as np
from cuda.bindings.driver import CUresult

from nashfleet.core.gpu import driver

FINE = CUresult.CUDA_SUCCESS

# Each thread is a block of its own.
_LAUNCHER = """
@thread = global i32 0
define i32 @sreg.ctaid.x() {{
  %n = load i32, ptr @thread
  ret i32 %n
}}
define i32 @sreg.ntid.x() {{ ret i32 1 }}
define i32 @sreg.tid.x() {{ ret i32 0 }}
declare void @step({kinds})
define void @launch(ptr %parameters, i32 %thread) {{
  store i32 %thread, ptr @thread
  {loads}
  call void @step({values})
  ret void
}}
"""
_LOAD = """%at{0} = getelementptr ptr, ptr %parameters, i64 {0}
  %address{0} = load ptr, ptr %at{0}
  %value{0} = load {1}, ptr %address{0}
"""


class Driver:
    CUresult = CUresult

    def __init__(self):
        self.memory = {}
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()

    def cuDriverGetVersion(self):
        return FINE, 99_000

    def cuCtxGetCurrent(self):
        return FINE, None

    def cuCtxGetId(self, context):
        return FINE, -1

    def cuMemGetInfo(self):
        return FINE, 2**30, 2**30

    def cuMemAlloc(self, size):
        rubbish = np.full(size, 0xA5, np.uint8)
        self.memory[rubbish.ctypes.data] = rubbish
        return FINE, rubbish.ctypes.data

    def cuMemFree(self, address):
        del self.memory[address]
        return (FINE,)

    def cuMemsetD8(self, address, byte, size):
        self.memory[address][:size] = byte
        return (FINE,)

    def cuMemcpyHtoD(self, there, here, size):
        assert size <= len(self.memory[there])
        ctypes.memmove(there, here, size)
        return (FINE,)

    def cuMemcpyDtoH(self, here, there, size):
        assert size <= len(self.memory[there])
        ctypes.memmove(here, there, size)
        return (FINE,)

    def cuModuleLoadData(self, modules):
        first, *rest = map(_for_this_machine, modules)
        kinds = [str(argument.type) for argument in first.get_function("step").arguments]
        launcher = _LAUNCHER.format(
            kinds=", ".join(kinds),
            loads="".join(_LOAD.format(n, kind) for n, kind in enumerate(kinds)),
            values=", ".join(f"{kind} %value{n}" for n, kind in enumerate(kinds)),
        )
        for module in [*rest, llvm.parse_assembly(launcher)]:
            first.link_in(module)
        machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
        return FINE, llvm.create_mcjit_compiler(first, machine)

    def cuModuleGetFunction(self, module, name):
        module.finalize_object()
        return FINE, module

    def cuLaunchKernel(self, module, blocks, _y, _z, each, *rest):
        kind = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int32)
        launch = kind(module.get_function_address("launch"))
        for thread in reversed(range(blocks * each)):
            launch(rest[-2], thread)
        return (FINE,)


def _for_this_machine(module):
    """With the C library's mathematics in place of NVIDIA's."""
    module = re.sub(r"(?m)^target .*$|llvm\.nvvm\.read\.ptx\.|__nv_", "", module)
    return llvm.parse_assembly(module)


@contextmanager
def installed():
    """Within this block, the device cuda is the mock."""
    device = SimpleNamespace(
        name="a mock",
        compute_capability=(9, 0),
        MULTIPROCESSOR_COUNT=1,
        MAX_THREADS_PER_MULTIPROCESSOR=1,
    )
    numbas = SimpleNamespace(
        driver=SimpleNamespace(driver=SimpleNamespace(is_available=True)),
        gpus=[device],
        current_context=lambda: SimpleNamespace(device=device),
    )
    with patch.multiple(
        driver,
        cuda=numbas,
        driver=(mock := Driver()),
        kept=lambda step, examples, target, build: build(),
        to_ptx=lambda modules, capability: modules,
        to_machine_code=lambda modules, capability: modules,
    ):
        yield mock
