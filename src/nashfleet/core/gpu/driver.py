"""A real GPU as a `Card`, through NVIDIA's driver.

Numba's own launcher takes no None, cannot turn off fused multiply-add, and converts a job's
hundreds of arguments anew for each launch. Here they are converted once.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from typing import Any

import numpy as np
from cuda.bindings import driver, nvjitlink
from numba import cuda
from numba.cuda.cudadrv import nvvm
from numba.cuda.cudadrv.error import NvvmSupportError
from numpy.typing import NDArray

from nashfleet.core.arrays import Tree, each_array
from nashfleet.core.cache import fingerprint, kept
from nashfleet.core.errors import InputError
from nashfleet.core.extras import how_to_install
from nashfleet.core.gpu.arguments import Remote, typical, words
from nashfleet.core.gpu.card import Launch, Uncompilable
from nashfleet.core.gpu.compiling import ENTRY, OLDEST, to_machine_code, to_modules, to_ptx
from nashfleet.core.gpu.placing import MAX_PRIVATE_BYTES, once_each

_BLOCK = 64  # threads

_kernels: dict[tuple[Any, ...], Any] = {}


class Hardware:
    """The GPU that Numba has chosen for this thread: the first, unless it was told otherwise."""

    def __init__(self) -> None:
        if not cuda.driver.driver.is_available or not cuda.gpus:
            raise InputError(
                "device: cuda found no NVIDIA GPU with a working driver; "
                "`nvidia-smi` should list one, or else use the device cpu"
            )
        try:
            nvvm.NVVM()
            major, minor = nvjitlink.version()
        except (NvvmSupportError, RuntimeError):
            problem = "device: cuda found no NVIDIA compiler"
            raise InputError(f"{problem}; {how_to_install('cuda')}") from None
        device = cuda.current_context().device
        self.name = str(device.name)
        self._context = int(_call(driver.cuCtxGetId, _call(driver.cuCtxGetCurrent)))
        self._resident = device.MULTIPROCESSOR_COUNT * device.MAX_THREADS_PER_MULTIPROCESSOR
        self._capability = 10 * device.compute_capability[0] + device.compute_capability[1]
        self._target = f"{version('numba-cuda')}.{major}.{minor}.sm_{self._capability}"
        if device.compute_capability < OLDEST or _call(driver.cuDriverGetVersion) < 1000 * major:
            raise InputError(
                f"device: {self.name} or its driver is too old; cuda needs compute capability "
                f"{OLDEST[0]}.{OLDEST[1]} and a driver for CUDA {major}"
            )

    def spare_memory(self) -> int:
        free, _ = _call(driver.cuMemGetInfo)
        return max(int(0.9 * free) - MAX_PRIVATE_BYTES * self._resident, 0)

    def compile(self, step: Callable[..., None], fixed: Any, changing: Any) -> Any:
        examples = typical(fixed), changing
        key = step, fingerprint(examples), self._context
        if key not in _kernels:
            code = kept(step, examples, self._target, lambda: self._build(step, examples))
            module = _call(driver.cuModuleLoadData, code)
            _kernels[key] = _call(driver.cuModuleGetFunction, module, ENTRY.encode())
        return _kernels[key], len(changing)

    def _build(self, step: Callable[..., None], examples: tuple[Any, Any]) -> bytes:
        try:
            ptx = to_ptx(to_modules(step, examples), self._capability)
            return to_machine_code(ptx, self._capability)
        except Exception as error:  # three compilers, whose errors have no class in common
            raise Uncompilable(step.__name__) from error

    @contextmanager
    def holding(self, nest: Tree) -> Iterator[Tree]:
        def place(array: NDArray[Any]) -> Remote:
            size = max(array.nbytes, 1)
            there = Remote(int(_call(driver.cuMemAlloc, size)), array.shape, array.itemsize)
            held.callback(driver.cuMemFree, there.address)
            once = array[tuple(slice(None if stride else 1) for stride in array.strides)]
            if np.frombuffer(once.tobytes(), np.uint8).any():
                self.write(there, array)
            else:
                _call(driver.cuMemsetD8, there.address, 0, size)
            return there

        with ExitStack() as held:
            yield each_array(nest, once_each(place))

    def bind(self, kernel: Any, fixed: Any) -> Launch:
        function, count = kernel
        numbers = np.zeros(count, np.int64)
        parameters = [*words((0, fixed)), *numbers[:, None]]  # which `launch` keeps alive
        addresses = np.array([parameter.ctypes.data for parameter in parameters], np.uint64)

        def launch(threads: int, changing: tuple[int, ...]) -> None:
            parameters[0][0], numbers[:] = threads, changing
            grid, block = (-(-threads // _BLOCK), 1, 1), (_BLOCK, 1, 1)
            _call(driver.cuLaunchKernel, function, *grid, *block, 0, 0, addresses.ctypes.data, 0)

        return launch

    def write(self, there: Any, nest: Any) -> None:
        if isinstance(nest, tuple):
            for target, field in zip(there, nest, strict=True):
                self.write(target, field)
        elif isinstance(nest, np.ndarray) and nest.nbytes:
            array = np.ascontiguousarray(nest)
            _call(driver.cuMemcpyHtoD, there.address, array.ctypes.data, array.nbytes)

    def read(self, there: Remote, rows: NDArray[Any]) -> None:
        if rows.nbytes:
            _call(driver.cuMemcpyDtoH, rows.ctypes.data, there.address, rows.nbytes)


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    status, *answers = function(*arguments)
    if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
        raise InputError("device: the GPU ran out of memory; is another program using it?")
    if status != driver.CUresult.CUDA_SUCCESS:
        raise RuntimeError(f"the GPU's driver answered {function.__name__} with {status.name}")
    return answers[0] if len(answers) == 1 else answers
