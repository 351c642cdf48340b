"""The rows of a table in a spreadsheet: a CSV file as people save them, or a workbook."""

import csv
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from nashfleet.core.errors import InputError, quote
from nashfleet.core.limits import MAX_FILE_BYTES
from nashfleet.formats.files import read_text
from nashfleet.formats.headings import word_and_unit
from nashfleet.formats.numbers import shows_decimals_with
from nashfleet.formats.workbooks import Row, open_workbook

WORKBOOK_ENDINGS = (".xlsx", ".xlsm")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 50

Fit = tuple[int, int]
"""How many of the wanted headings a row has, and how many of those with no unit or colon."""

_NOTHING, _LABEL, _HEADING = (0, 0), (1, 0), (1, 1)

# With a wrong separator, a whole line is one cell.
csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))


class Sheet(NamedTuple):
    rows: list[Row]  # from the header on; none if there is no header
    decimal_mark: str | None = "."  # the one to assume, unless the file speaks against it


def read_sheet(path: Path, headings: Iterable[str], title: str = "") -> Sheet:
    """The rows from the one that has most of `headings`.

    Where several sheets of a workbook have such a row, the one meant must have this `title`.
    """
    wanted = {heading.casefold() for heading in headings}
    if path.suffix.lower() in _OTHER_WORKBOOKS:
        raise InputError(f"{path}: this kind of workbook is not read; save it as .xlsx or CSV")
    if path.suffix.lower() in WORKBOOK_ENDINGS:
        return _from_workbook(path, wanted, title)
    return _from_csv(path, wanted)


def _from_workbook(path: Path, wanted: set[str], title: str) -> Sheet:
    with open_workbook(path) as book:
        fits = {n: _header(book.rows(n, _MOST_TITLE_ROWS), wanted)[0] for n in book.titles}
        # A label such as `Name:` on a cover sheet counts only where no sheet has more.
        least = _HEADING if any(fit >= _HEADING for fit in fits.values()) else _LABEL
        fit = [name for name in fits if fits[name] >= least]
        meant = [name for name in fit if name.strip().casefold() == title] or fit
        if len(meant) > 1:
            remedy = f"name the one meant {title!r}, or save it" if title else "save the one meant"
            found = ", ".join(map(quote, meant))
            raise InputError(
                f"{path}: the sheets {found} could all be the table; {remedy} on its own"
            )
        rows = book.rows(meant[0]) if meant else []
    return Sheet(_from_header(rows, wanted))


def _from_csv(path: Path, wanted: set[str]) -> Sheet:
    text = unicodedata.normalize("NFC", read_text(path))  # as names are compared across files
    lines = [line + "\n" for line in text.split("\n")] + ["\n"]  # which an open quote runs into
    fits = {mark: _header(_csv_rows(lines, mark), wanted)[0] for mark in _SEPARATORS}
    separator = max(fits, key=fits.__getitem__)
    rows = list(_csv_rows(lines, separator))
    for line, cells in rows if '"' in text else ():
        if span := "".join(cells).count("\n"):
            _require_closed(lines[line - 1 : line + span], separator, f"{path}, line {line}")
    rows = _from_header(rows, wanted)
    usual, other = ",." if separator == ";" else ".,"
    in_doubt = any(shows_decimals_with(other, cells) for _, cells in rows[1:])
    return Sheet(rows, None if in_doubt else usual)


def _csv_rows(lines: list[str], separator: str) -> Iterator[Row]:
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield line, cells
        line = reader.line_num + 1


def _require_closed(lines: list[str], separator: str, place: str) -> None:
    """A row may span lines, but a stray quote must not swallow the rows below it."""
    lines = [re.sub(rf'" +(?=[{separator}\r\n])', '"', line) for line in lines]
    try:
        next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(f'{place}: a cell begins with a quote (") that is not closed') from None


def _header(rows: Iterable[Row], wanted: set[str]) -> tuple[Fit, int]:
    """The best fit of an early row, and the line of the first that fits so well."""
    words = {word_and_unit(heading)[0] for heading in wanted}

    def fit(cells: list[str]) -> Fit:
        loosely = words.intersection(word_and_unit(cell)[0] for cell in cells)
        return len(loosely), len(wanted.intersection(cell.strip().casefold() for cell in cells))

    fits = ((fit(cells), line) for line, cells in itertools.islice(rows, _MOST_TITLE_ROWS))
    return max(fits, key=lambda pair: pair[0], default=(_NOTHING, 0))


def _from_header(rows: list[Row], wanted: set[str]) -> list[Row]:
    fit, start = _header(rows, wanted)
    return [row for row in rows if row[0] >= start] if fit > _NOTHING else []
