"""Compiling an entry point for the parts at hand, and keeping the machine code on disk.

Numba's own cache misses an edit in a callee's file, and loads the whole compiler before it looks.
Here a folder is named after the whole of the package's source, and holds a file for each
combination of types and each kind of processor.
"""

import contextlib
import functools
import gc
import hashlib
import logging
import pickle
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from nashfleet.core.jit import is_compilable
from nashfleet.core.pipeline import compile_entry
from nashfleet.core.refusals import refusals_explained
from nashfleet.core.threads import in_background

log = logging.getLogger("nashfleet")

_KEPT_FOR = 30 * 24 * 3600  # seconds

_entries: dict[tuple[Any, ...], Callable[..., Any]] = {}
_lock = threading.Lock()


def compiled(function: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """`function` as machine code that releases the GIL, for arguments like `examples`.

    Later arguments must have the same types, which is not checked again. If one of the
    examples is plain Python, so is the answer.
    """
    if not is_compilable(examples):
        return function
    key = (function, fingerprint(examples))
    if key not in _entries:
        with _lock:
            _entries[key] = _entries.get(key) or _entry(function, examples)
    return _entries[key]


def fingerprint(value: Any) -> Any:
    """All that decides a value's Numba type; a hundred times quicker to find than the type."""
    if isinstance(value, tuple):
        return (type(value), *map(fingerprint, value))
    if isinstance(value, np.ndarray):
        flags = value.flags
        return (value.dtype, value.ndim, flags.c_contiguous or -flags.f_contiguous, flags.writeable)
    return type(value)


def _entry(function: Callable[..., Any], examples: tuple[Any, ...]) -> Callable[..., Any]:
    twin = FunctionType(function.__code__, function.__globals__)
    twin.__qualname__ = _name(function, examples)  # all machine code shares one table of symbols
    context, built = cpu_target.target_context, []

    def build() -> bytes:
        built.append(compile_entry(twin, tuple(map(numba.typeof, examples))))
        return pickle.dumps(built[0]._reduce()) if _is_ours(examples) else b""

    machine = context.codegen().magic_tuple(), sys.version, numba.__version__, numba.config.OPT
    code = kept(function, examples, _digest(repr(machine).encode()), build)
    with global_compiler_lock:
        rtsys.initialize(context)  # Numba's own functions may call on its runtime
        result = built[0] if built else CompileResult._rebuild(context, *pickle.loads(code))
    entry: Callable[..., Any] = result.entry_point
    return entry


@contextlib.contextmanager
def _not_collecting() -> Iterator[None]:
    """The compiler makes millions of objects that last, and searching them for garbage is slow."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def kept(
    function: Callable[..., Any], examples: tuple[Any, ...], target: str, build: Callable[[], bytes]
) -> bytes:
    """What `build` compiles of `function` for a target, from disk if it was done before."""
    path = _folder() / f"{_name(function, examples)}.{target}"
    with contextlib.suppress(OSError):
        digest, _, code = path.read_bytes().partition(b"\n")
        if digest.decode("latin-1") == _digest(code):  # or else it was not written whole
            return code
    promise = "; later runs start at once" if _is_ours(examples) else ""
    log.info("compiling for this game and learner%s", promise)
    with _not_collecting(), refusals_explained():
        code = in_background(build)  # LLVM does not answer Ctrl-C, but a thread that waits does
    if _is_ours(examples):
        with contextlib.suppress(OSError):  # nowhere to write: compile on every start
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(f"{_digest(code)}\n".encode() + code)
            _clear_out(path.parents[1])
    return code


def _name(function: Callable[..., Any], examples: tuple[Any, ...]) -> str:
    whole = f"{function.__module__}.{function.__qualname__}{fingerprint(examples)}"
    return f"{function.__name__}_{_digest(whole.encode())}"


def _is_ours(examples: tuple[Any, ...]) -> bool:
    """A user's own part can change with no change to our source, so it is never kept."""
    return all(cls.__module__.startswith("nashfleet.") for cls in _classes(examples))


def _classes(value: Any) -> Iterator[type]:
    if isinstance(value, tuple):
        if type(value) is not tuple:
            yield type(value)
        for field in value:
            yield from _classes(field)


def _folder() -> Path:
    chosen = numba.config.CACHE_DIR
    home = Path(chosen, "nashfleet") if chosen else platformdirs.user_cache_path("nashfleet")
    return home / source_digest()


def _clear_out(home: Path) -> None:
    """Remove the folders of builds that have long compiled nothing, as after an upgrade."""
    for build in home.glob("[0-9a-f]" * len(source_digest())):
        if time.time() - build.stat().st_mtime > _KEPT_FOR:
            shutil.rmtree(build)


@functools.cache
def source_digest() -> str:
    """A name for this very build of the package."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return _digest(b"\0".join(file.read_bytes() for file in files))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
