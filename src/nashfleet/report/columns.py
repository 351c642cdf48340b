"""The numbers behind a report, and their CSV file."""

import codecs
import csv
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from nashfleet.formats.tracks import as_text

Columns = Mapping[str, Sequence[Any] | NDArray[Any]]

_ROWS_AT_ONCE = 10_000


def write_csv(columns: Columns, file: BinaryIO) -> None:
    """Write a table in which no text can be taken for a formula, and NaN is left empty."""
    writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"), lineterminator="\n")
    writer.writerow(map(_entry, columns))
    for start in range(0, max(map(len, columns.values())), _ROWS_AT_ONCE):
        pieces = (np.array(own[start : start + _ROWS_AT_ONCE], object) for own in columns.values())
        writer.writerows(zip(*(map(_entry, piece) for piece in pieces), strict=True))


def _entry(value: Any) -> Any:
    return as_text(value) if isinstance(value, str) else value if value == value else None
