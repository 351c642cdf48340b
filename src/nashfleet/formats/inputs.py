"""The one door to input files: every reader opens `input_at(path)`, and never `path` itself.

Whoever stands at the door learns which files a scenario needs, those that other files name
included, and can hand out copies in their place. Messages still name the user's own file.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

Keeper = Callable[[Path], Path]

_keeper: ContextVar[Keeper] = ContextVar("keeper", default=lambda path: path)


def input_at(path: Path) -> Path:
    """Where the contents of the input file `path` are to be read."""
    return _keeper.get()(path)


@contextmanager
def inputs_through(keeper: Keeper) -> Iterator[None]:
    """Within this block and thread, `keeper` says where each input file is to be read."""
    token = _keeper.set(keeper)
    try:
        yield
    finally:
        _keeper.reset(token)
