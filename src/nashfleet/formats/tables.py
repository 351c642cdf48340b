"""Tables with a header row, from spreadsheets or from arrays."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote
from nashfleet.core.parts import locate
from nashfleet.formats.headings import is_slip, name_headings, needs_no_converting, word_and_unit
from nashfleet.formats.inputs import rows_in_use
from nashfleet.formats.numbers import bare, currencies_in, first_ambiguous, parse_numbers
from nashfleet.formats.sheets import read_sheet
from nashfleet.formats.workbooks import Row

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")  # would upset a terminal
_TOTAL = re.compile(  # as spreadsheets label it in several languages
    r"\s*((grand )?tota(ls?|le|al)|sum(a|ma|me)?|somme|gesamt\w*|ergebnis|итого|合計|合计):?\s*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Table:
    """Rows under headings. Whatever is wrong with a cell is reported with its place."""

    source: str
    header: Sequence[str]
    rows: Any  # lists of text from a file, or a 2D array
    lines: Sequence[int] | None = None  # where each row is in the file
    decimal_mark: str | None = "."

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

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        """The columns under each word, whatever their units."""
        columns: dict[str, list[int]] = {}
        for column, heading in enumerate(self.header):
            columns.setdefault(word_and_unit(heading)[0], []).append(column)
        return columns

    def find(self, *headings: str) -> int | None:
        """The column under the first of these headings that there is, with any unit after it."""
        for heading in headings:
            columns = self._columns.get(word_and_unit(heading)[0], [])
            usable = [column for column in columns if needs_no_converting(self.header[column])]
            if len(usable or columns) > 1:
                raise InputError(f"{self.source}: two columns are headed {heading!r}")
            if columns:
                return (usable or columns)[0]
        return None

    def require_units(self, columns: Sequence[int], metric: bool = True) -> None:
        """Refuse a column that is headed with a unit other than the game's."""
        for heading in (self.header[column] for column in columns):
            if not needs_no_converting(heading, metric):
                word, _ = word_and_unit(heading)
                raise InputError(
                    f"{self.source}: the column {quote(heading)} may be in another unit, and none "
                    f"is converted; head it {word!r} if it can be used as it is"
                )

    def refuse_slips(self, headings: Sequence[str]) -> None:
        """Other columns are the user's own, unless one looks like a slip for one of these."""
        for word, (column, *_) in self._columns.items():
            for meant in () if word in headings else headings:
                if is_slip(word, meant) and self.find(meant) is None:
                    raise InputError(
                        f"{self.source}: there is no setting {quote(self.header[column])}; did you "
                        f"mean {meant!r}? If the column is your own, give it another name"
                    )

    def require(self, *headings: str) -> list[int]:
        """The columns under all of these headings."""
        columns = [self.find(heading) for heading in headings]
        if None in columns:
            raise InputError(
                f"{self.source}: expected a column {headings[columns.index(None)]!r}, "
                f"found {quote(', '.join(self.header))}"
            )
        return [column for column in columns if column is not None]

    def name_column(self, *nouns: str) -> int | None:
        """The column that names the rows: `name`, `robot`, `id`, `robot id` or `robot name`."""
        columns = [n for n in map(self.find, name_headings(*nouns)) if n is not None]
        return min(columns, key=lambda n: bool(word_and_unit(self.header[n])[1]), default=None)

    def names(self, noun: str) -> tuple[str, ...] | None:
        """Each row's name, if a column has them."""
        column = self.name_column(noun)
        return None if column is None else self.names_in(column)

    def names_in(self, column: int) -> tuple[str, ...]:
        """The text of a column in which every row must differ."""
        seen: dict[str, None] = {}
        for row, cells in enumerate(self.rows):
            name = " ".join(cells[column].split())
            if not name or _CONTROL.search(name):
                self.refuse(row, f"expected a name, found {quote(name)}", column)
            if name in seen:
                self.refuse(row, f"the name {quote(name)} is used twice", column)
            seen[name] = None
        return tuple(seen)

    def quantities(self, *headings: str, **rules: Any) -> Floats:
        """The `numbers` under these headings, which must be there, and in the game's units."""
        columns = self.require(*headings)
        self.require_units(columns)
        return self.numbers(columns, **rules)

    def numbers(
        self,
        columns: Sequence[int],
        expected: str = "a number",
        low: float = -1e100,
        high: float = 1e100,
        whole: bool = False,
        empty: str = "",
    ) -> Floats:
        """The numbers in these columns, as `[row, column]`. An empty cell reads as `empty`."""
        if self.lines is None:
            numbers = self.rows[:, columns].astype(np.float64, order="C")
        else:
            cells = [cells[column] for cells in self.rows for column in columns]
            if len(signs := currencies_in(cells)) > 1:
                found = " and ".join(signs)
                raise InputError(f"{self.source}: expected one currency, found {found}")
            # Money is often written with a mark for thousands, whatever the file's habit.
            cells, usual = bare(cells, empty), None if signs else self.decimal_mark
            if (doubt := first_ambiguous(cells, usual)) is not None:
                problem = (
                    f"{quote(cells[doubt])} is ambiguous: its mark could be for decimals or for "
                    "thousands; write thousands with no mark, and all decimals with "
                    + (repr(usual) if usual else "one mark, as in 1.5000")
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
        return read_table(locate(source), [*headings, *also], key)
    if source.ndim != 2 or source.shape[1] != len(headings):
        raise InputError(f"{key}: expected rows of [{', '.join(headings)}]")
    return Table(key, headings, source)


def read_table(path: Path, headings: Sequence[str], title: str = "") -> Table:
    """Read the table in a file that best fits `headings`, without any last row of totals."""
    rows, decimal_mark = read_sheet(path, headings, title)
    if not rows:
        raise InputError(f"{path}: expected a header row with {quote(', '.join(headings[:4]))}")
    (header_line, first), *body = rows
    if not body:
        raise InputError(f"{path}: expected rows below the header on line {header_line}")

    header = [" ".join(cell.split()) for cell in first]
    width = max(column for column, heading in enumerate(header) if heading) + 1
    for line, cells in body:
        if len(cells) < width or any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{path}, line {line}: expected {width} cells like the header, found {len(cells)}"
            )
    lines, texts = zip(*rows_in_use(title, _without_totals(body, width, path)), strict=True)
    return Table(str(path), header[:width], texts, lines, decimal_mark)


def _without_totals(body: list[Row], width: int, path: Path) -> list[Row]:
    line, last = body[-1]
    label = next(cell for cell in last if cell.strip())
    if len(body) == 1 or not _TOTAL.fullmatch(label):
        return body
    numbers = parse_numbers(bare(cell for _, cells in body for cell in cells[:width]))
    *above, totals = numbers.reshape(-1, width)
    if not (np.isclose(totals, np.sum(above, axis=0), rtol=0.01) & (totals != 0)).any():
        raise InputError(
            f"{path}, line {line}: {quote(label)} looks like a row of totals, but no column adds "
            "up to it; remove the row, or give it another name"
        )
    return body[:-1]
