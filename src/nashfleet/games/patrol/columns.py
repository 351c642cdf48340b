"""Tables in which cells may be left empty."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from nashfleet.core.arrays import Bools
from nashfleet.formats.tables import Table


def filled(table: Table, headings: Iterable[str]) -> Bools:
    """Whether each row has anything under any of these headings."""
    columns = [column for heading in headings if (column := table.find(heading)) is not None]
    return np.array([any(str(cells[n]).strip() for n in columns) for cells in table.rows])


def rows_of(table: Table, chosen: Bools) -> Table:
    """Some rows of a table, each still known by its line."""
    if chosen.all() or table.lines is None:
        return table
    rows = np.flatnonzero(chosen).tolist()
    return replace(table, rows=[table.rows[n] for n in rows], lines=[table.lines[n] for n in rows])


def numbers_under(
    table: Table, heading: str, expected: str = "a number", low: float = -1e30, high: float = 1e30
) -> dict[int, float]:
    """By row, the numbers in a column that a table need not have, nor have filled."""
    if not (given := filled(table, [heading])).any():
        return {}
    numbers = rows_of(table, given).numbers(table.require(heading), expected, low, high)
    return dict(zip(np.flatnonzero(given).tolist(), numbers.ravel().tolist(), strict=True))
