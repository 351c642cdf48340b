"""Tables with a header row, from CSV files as people save them, or from arrays."""

import csv
import io
import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote
from nashfleet.core.limits import MAX_FILE_BYTES
from nashfleet.core.parts import locate
from nashfleet.formats.files import read_text
from nashfleet.formats.numbers import first_ambiguous, parse_numbers

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 50

csv.field_size_limit(
    max(csv.field_size_limit(), MAX_FILE_BYTES)
)  # a wrong separator: one long cell


@dataclass(frozen=True)
class Table:
    """Rows under headings. Whatever is wrong with a cell is reported with its place."""

    source: str
    header: Sequence[str]
    rows: Any  # lists of text from a file, or a 2D array
    lines: Sequence[int] | None = None  # where each row is in the file
    decimal_mark: str = "."

    def __len__(self) -> int:
        return len(self.rows)

    def refuse(self, row: int, problem: str, column: int | None = None) -> NoReturn:
        """Raise an `InputError` about a row or a cell."""
        if self.lines is None:
            place = f"{self.source}[{row}]" if column is None else f"{self.source}[{row}, {column}]"
        else:
            place = f"{self.source}, line {self.lines[row]}"
            place += "" if column is None else f", column {quote(self.header[column])}"
        raise InputError(f"{place}: {problem}")

    def find(self, *headings: str) -> int | None:
        """The column under the first of these headings that there is, in any letter case."""
        folded = [heading.casefold() for heading in self.header]
        for heading in headings:
            if folded.count(heading) > 1:
                raise InputError(f"{self.source}: two columns are headed {heading!r}")
            if heading in folded:
                return folded.index(heading)
        return None

    def require(self, *headings: str) -> list[int]:
        """The columns under all of these headings."""
        columns = [self.find(heading) for heading in headings]
        if None in columns:
            raise InputError(
                f"{self.source}: expected a column {headings[columns.index(None)]!r}, "
                f"found {quote(', '.join(self.header))}"
            )
        return [column for column in columns if column is not None]

    def names(self, noun: str) -> tuple[str, ...] | None:
        """Each row's name, if there is a column headed `noun`, `name` or `id`."""
        column = self.find("name", noun, "id")
        return None if column is None else self.names_in(column)

    def names_in(self, column: int) -> tuple[str, ...]:
        """The text of a column in which every row must differ."""
        seen: dict[str, None] = {}
        for row, cells in enumerate(self.rows):
            name = " ".join(cells[column].split())
            if not name or not name.isprintable():
                self.refuse(row, f"expected a name, found {quote(name)}", column)
            if name in seen:
                self.refuse(row, f"the name {quote(name)} is used twice", column)
            seen[name] = None
        return tuple(seen)

    def numbers(
        self,
        columns: Sequence[int],
        expected: str = "a number",
        low: float = -1e100,
        high: float = 1e100,
        whole: bool = False,
    ) -> Floats:
        """The numbers in these columns, as `[row, column]`."""
        if self.lines is None:
            numbers = self.rows[:, columns].astype(np.float64, order="C")
        else:
            cells = [cells[column].strip() for cells in self.rows for column in columns]
            if (doubt := first_ambiguous(cells, self.decimal_mark)) is not None:
                problem = (
                    f"{quote(cells[doubt])} is ambiguous: its mark could be for decimals or for "
                    "thousands; write thousands with no mark, and decimals with "
                    f"{self.decimal_mark!r}"
                )
                self.refuse(doubt // len(columns), problem, columns[doubt % len(columns)])
            numbers = parse_numbers(cells).reshape(len(self), len(columns))
        good = (numbers >= low) & (numbers <= high)
        if whole:
            good &= numbers == np.floor(numbers)
        if not good.all():
            row, place = divmod(int(good.argmin()), len(columns))
            found = str(self.rows[row][columns[place]]).strip()
            problem = f"expected {expected}, found {quote(found) if found else 'an empty cell'}"
            self.refuse(row, problem, columns[place])
        return np.asarray(numbers)


def numbered(noun: str, count: int) -> tuple[str, ...]:
    """Names for things that were given none."""
    return tuple(f"{noun[0]}{index}" for index in range(count))


def open_table(source: Any, key: str, headings: Sequence[str], also: Collection[str] = ()) -> Table:
    """The table that a part's `key` gives: an array whose columns are `headings`, or a file.

    A file's header may hold the headings in `also` instead.
    """
    if isinstance(source, str):
        return read_table(locate(source), [*headings, *also])
    if source.ndim != 2 or source.shape[1] != len(headings):
        raise InputError(f"{key}: expected rows of [{', '.join(headings)}]")
    return Table(key, headings, source)


def read_table(path: Path, headings: Sequence[str]) -> Table:
    """Read a CSV file, with the header row and the separator that best fit `headings`."""
    text = read_text(path)
    wanted = {heading.casefold() for heading in headings}
    best, separator, header_line = 0, ",", math.inf
    for candidate in _SEPARATORS:
        for line, cells in itertools.islice(_rows(text, candidate, path), _MOST_TITLE_ROWS):
            matches = len(wanted.intersection(cell.strip().casefold() for cell in cells))
            if matches > best:
                best, separator, header_line = matches, candidate, line
    numbered = [(n, cells) for n, cells in _rows(text, separator, path) if n >= header_line]
    if not numbered:
        raise InputError(f"{path}: expected a header row with {quote(', '.join(headings[:4]))}")
    if len(numbered) == 1:
        raise InputError(f"{path}: expected rows below the header on line {header_line}")

    header = [" ".join(cell.split()) for cell in numbered[0][1]]
    width = max(column for column, heading in enumerate(header) if heading) + 1
    for line, cells in numbered[1:]:
        if len(cells) < width or any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{path}, line {line}: expected {width} cells like the header, found {len(cells)}"
            )
    lines, rows = zip(*numbered[1:], strict=True)
    return Table(str(path), header[:width], rows, lines, "," if separator == ";" else ".")


def _rows(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with its line."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: not a CSV table: {error}") from None
