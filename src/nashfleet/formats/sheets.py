"""The rows of text in a spreadsheet: a CSV file as people save them, or an `.xlsx` workbook."""

import csv
import io
import itertools
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from nashfleet.core.errors import InputError, quote
from nashfleet.core.limits import MAX_FILE_BYTES, MAX_WORKBOOK_CELLS
from nashfleet.formats.files import read_text

Row = tuple[int, list[str]]
"""A row that is not empty, after its line number."""

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 50

# With a wrong separator, a whole line is one cell.
csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))


class Sheet(NamedTuple):
    rows: list[Row]  # from the header on; none if there is no header
    decimal_mark: str = "."


def read_sheet(path: Path, headings: Iterable[str], title: str = "") -> Sheet:
    """The rows from the one that has most of `headings`.

    Where several sheets of a workbook have such a row, the one meant must have this `title`.
    """
    wanted = {heading.casefold() for heading in headings}
    if path.suffix.lower() != ".xlsx":
        text = unicodedata.normalize("NFC", read_text(path))  # as names are compared across files
        fits = {mark: _header(_csv_rows(text, mark, path), wanted) for mark in _SEPARATORS}
        separator = max(fits, key=lambda mark: fits[mark][0])
        rows = _from_header(list(_csv_rows(text, separator, path)), wanted)
        return Sheet(rows, "," if separator == ";" else ".")
    sheets = {
        n: kept for n, rows in _workbook(path).items() if (kept := _from_header(rows, wanted))
    }
    meant = [name for name in sheets if name.casefold() == title] or list(sheets)
    if len(meant) > 1:
        remedy = f"name the one meant {title!r}, or save it" if title else "save the one meant"
        found = ", ".join(map(quote, meant))
        raise InputError(f"{path}: the sheets {found} could all be the table; {remedy} on its own")
    return Sheet(sheets[meant[0]] if meant else [])


def _header(rows: Iterable[Row], wanted: set[str]) -> tuple[int, int]:
    """The most headings that an early row has, and the line of the first with so many."""
    counts = (
        (len(wanted.intersection(cell.strip().casefold() for cell in cells)), line)
        for line, cells in itertools.islice(rows, _MOST_TITLE_ROWS)
    )
    return max(counts, key=lambda pair: pair[0], default=(0, 0))


def _from_header(rows: list[Row], wanted: set[str]) -> list[Row]:
    matches, start = _header(rows, wanted)
    return [row for row in rows if row[0] >= start] if matches else []


def _csv_rows(text: str, separator: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: not a CSV table: {error}") from None


def _workbook(path: Path) -> dict[str, list[Row]]:
    """Each visible sheet's rows, all of one length. A formula gives the value last saved for it."""
    import openpyxl

    sheets: dict[str, list[Row]] = {}
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_FILE_BYTES:
                raise InputError(f"{path}: unpacks past the limit of {MAX_FILE_BYTES >> 20} MiB")
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # often saved wrongly
                    sheets[sheet.title] = _sheet_rows(sheet.iter_rows(values_only=True), path)
    except InputError:
        raise
    except Exception as error:  # the library lets through whatever a damaged part causes
        cause = getattr(error, "strerror", None) or "expected a whole .xlsx workbook"
        raise InputError(f"{path}: cannot be read: {cause}") from None
    return sheets


def _sheet_rows(values: Iterable[tuple[object, ...]], path: Path) -> list[Row]:
    rows, width = [], 0
    for line, row in enumerate(values, 1):
        cells = ["" if value is None else unicodedata.normalize("NFC", str(value)) for value in row]
        width = max(width, len(cells))
        if line * max(width, 1) > MAX_WORKBOOK_CELLS:
            raise InputError(f"{path}: past the limit of {MAX_WORKBOOK_CELLS:,} cells; use CSV")
        if any(cell.strip() for cell in cells):
            rows.append((line, cells))
    return [(line, cells + [""] * (width - len(cells))) for line, cells in rows]
