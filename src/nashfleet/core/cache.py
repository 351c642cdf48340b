"""Compiling an entry point for the parts at hand, and keeping the machine code on disk.

Numba's own cache misses an edit in a callee's file, so the folder is named after the whole of the
package's source. Each combination of types has files of its own: two first runs at once then
cannot mix up an index that they share.
"""

import contextlib
import functools
import gc
import hashlib
import logging
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import event

from nashfleet.core.inlining import EntryCompiler
from nashfleet.core.jit import is_compilable
from nashfleet.core.threads import in_background

log = logging.getLogger("nashfleet")

_NOTICE = "compiling for this game and learner; later runs start at once"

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
        # LLVM does not answer Ctrl-C, but a thread that waits for it does.
        _entries[key] = in_background(lambda: _build(function, examples))
    return _entries[key]


def fingerprint(value: Any) -> Any:
    """All that decides a value's Numba type; a hundred times quicker to find than the type."""
    if isinstance(value, tuple):
        return (type(value), *map(fingerprint, value))
    if isinstance(value, np.ndarray):
        flags = value.flags
        return (value.dtype, value.ndim, flags.c_contiguous or -flags.f_contiguous, flags.writeable)
    return type(value)


def _build(function: Callable[..., Any], examples: tuple[Any, ...]) -> Callable[..., Any]:
    signature = tuple(numba.typeof(example) for example in examples)
    twin = FunctionType(function.__code__, function.__globals__)
    twin.__qualname__ = _name(function, examples)
    options = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = numba.njit(twin, pipeline_class=EntryCompiler, **options)
    with _lock, _not_collecting():
        if _is_ours(examples):
            _keep_on_disk(dispatcher)
        with event.install_listener("numba:compile", _Announcer(dispatcher)):
            entry: Callable[..., Any] = dispatcher.compile(signature)
    _dispatchers.append(dispatcher)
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


_dispatchers: list[Any] = []  # an entry point lives only as long as its dispatcher


def kept(
    function: Callable[..., Any], examples: tuple[Any, ...], target: str, build: Callable[[], bytes]
) -> bytes:
    """What `build` compiles of `function` for another target, from disk if it was done before."""
    with _lock:
        path = _folder() / f"{_name(function, examples)}.{target}"
    with contextlib.suppress(OSError):
        digest, _, code = path.read_bytes().partition(b"\n")
        if digest.decode("latin-1") == _digest(code):  # or else it was not written whole
            return code
    log.info(_NOTICE)
    code = in_background(build)
    if _is_ours(examples):
        with contextlib.suppress(OSError):  # nowhere to write: compile on every start
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(f"{_digest(code)}\n".encode() + code)
    return code


def _name(function: Callable[..., Any], examples: tuple[Any, ...]) -> str:
    signature = tuple(numba.typeof(example) for example in examples)
    classes = [f"{cls.__module__}.{cls.__qualname__}" for cls in _classes(examples)]
    return f"{function.__name__}_{_digest(f'{signature}{classes}'.encode())}"


def _is_ours(examples: tuple[Any, ...]) -> bool:
    """A user's own part can change with no change to our source, so it is never kept."""
    return all(cls.__module__.startswith("nashfleet.") for cls in _classes(examples))


def _classes(value: Any) -> Iterator[type]:
    if isinstance(value, tuple):
        if type(value) is not tuple:
            yield type(value)
        for field in value:
            yield from _classes(field)


def _keep_on_disk(dispatcher: Any) -> None:
    chosen = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_folder())
    dispatcher.py_func.__qualname__ += f"_{source_digest()}"  # in case Numba picks another folder
    with contextlib.suppress(RuntimeError):  # nowhere to write: compile on every start
        dispatcher.enable_caching()
    numba.config.CACHE_DIR = chosen


def _folder() -> Path:
    chosen = numba.config.CACHE_DIR
    return (Path(chosen) if chosen else platformdirs.user_cache_path("nashfleet")) / source_digest()


@functools.cache
def source_digest() -> str:
    """A name for this very build of the package."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return _digest(b"\0".join(file.read_bytes() for file in files))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says so when an entry point is really compiled, and not just loaded."""

    def __init__(self, dispatcher: Any) -> None:
        self.dispatcher = dispatcher

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] is self.dispatcher:
            log.info(_NOTICE)

    def on_end(self, ended: Any) -> None:
        pass
