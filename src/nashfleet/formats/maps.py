"""Maps from any source, and the cells that tables name on them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from nashfleet.core.arrays import Bools, Ints
from nashfleet.core.errors import InputError
from nashfleet.core.limits import MAX_MAP_CELLS, require_memory
from nashfleet.core.parts import locate
from nashfleet.formats.movingai import read_movingai
from nashfleet.formats.tables import Table

READERS: dict[str, Callable[[Path], Bools]] = {".map": read_movingai}


def read_map(path: str | Path) -> Bools:
    """The free cells of a map file, as `[row, column]` with row 0 the top line."""
    path = Path(path)
    if (reader := READERS.get(path.suffix.lower())) is None:
        raise InputError(f"{path}: expected a map, a file that ends in {' or '.join(READERS)}")
    return reader(path)


def open_map(source: Any) -> Bools:
    """The map that a part gives: a file, the shape of an open grid, or an array of free cells."""
    if isinstance(source, str):
        free = read_map(locate(source))
    elif source.shape == (2,) and source.dtype.kind in "iu" and source.min() >= 1:
        free = np.broadcast_to(True, _checked_shape(*source.tolist()))
    elif source.ndim == 2 and np.isin(source, (0, 1)).all():
        free = source.astype(np.bool_)
    else:
        raise InputError(
            "map: expected a file, a shape such as [20, 20], or rows of true (free) and false"
        )
    _checked_shape(*free.shape)
    if not free.any():
        raise InputError(f"{source if isinstance(source, str) else 'map'}: no cell is free")
    return np.ascontiguousarray(free)


def _checked_shape(rows: int, columns: int) -> tuple[int, int]:
    what = f"a map of {rows:,} × {columns:,} cells"
    if rows * columns > MAX_MAP_CELLS:
        raise InputError(f"{what} is past the limit of {MAX_MAP_CELLS:,} cells")
    require_memory(40 * rows * columns, what, "use a coarser map")
    return rows, columns


def cells_in(table: Table, free: Bools, noun: str, may_be_blocked: bool = False) -> Ints:
    """The `[row, column]` that each of a table's rows names; `y` and `x` say the same."""
    headings = ("row", "column") if table.find("row") is not None else ("y", "x")
    if table.find(headings[0]) is None:
        headings = ("row", "column")
    columns = table.require(*headings)
    cells = table.numbers(columns, "a whole number", -1e9, 1e9, whole=True).astype(np.int64)
    inside = np.asarray(((cells >= 0) & (cells < free.shape)).all(axis=1))
    usable = inside & (may_be_blocked | free[tuple((cells * inside[:, None]).T)])
    if not usable.all():
        index = int(usable.argmin())
        where = f"row {cells[index, 0]}, column {cells[index, 1]}"
        size = f"{free.shape[0]} rows and {free.shape[1]} columns, counted from 0"
        fault = "is inside a wall" if inside[index] else f"is off the map, which has {size}"
        table.refuse(index, f"the {noun} at {where} {fault}; expected a free cell")
    return cells
