"""The one door to input files: every reader opens `input_at(path)`, and never `path` itself.

Whoever stands at the door learns which files a scenario needs, those that other files name
included, and can hand out copies in their place. Messages still name the user's own file. In the
same way a study can have a table read with only some of its rows.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import MappingProxyType
from typing import TypeVar

Value = TypeVar("Value")

Keeper = Callable[[Path], Path]

_keeper: ContextVar[Keeper] = ContextVar("keeper", default=lambda path: path)
_rows: ContextVar[Mapping[str, Sequence[int]]] = ContextVar("rows", default=MappingProxyType({}))


def input_at(path: Path) -> Path:
    """Where the contents of the input file `path` are to be read."""
    return _keeper.get()(path)


def inputs_through(keeper: Keeper) -> AbstractContextManager[None]:
    """Within this block and thread, `keeper` says where each input file is to be read."""
    return _holding(_keeper, keeper)


def rows_in_use(title: str, rows: list[Value]) -> list[Value]:
    """Those that count, of the rows of the table for the key `title`."""
    chosen = _rows.get().get(title)
    return rows if chosen is None else [rows[index] for index in chosen]


def only_rows(title: str, chosen: Sequence[int]) -> AbstractContextManager[None]:
    """Within this block and thread, the table for the key `title` has only these rows."""
    return _holding(_rows, {title: chosen})


@contextmanager
def _holding(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
