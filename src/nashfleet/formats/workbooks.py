"""The cells of an `.xlsx` workbook, as text."""

import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from nashfleet.core.errors import InputError
from nashfleet.core.limits import MAX_FILE_BYTES, MAX_WORKBOOK_CELLS
from nashfleet.formats.inputs import input_at

Row = tuple[int, list[str]]
"""A row that is not empty, after its line number."""


class Workbook:
    """An open workbook, whose sheets are read only as far as they are asked for."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_FILE_BYTES:
            raise InputError(f"{path}: unpacks past the limit of {MAX_FILE_BYTES >> 20} MiB")
        self._file, self._path = file, path
        self._written = self._sheets(results=False)
        self.titles = list(self._written)

    def rows(self, title: str, last: int | None = None) -> list[Row]:
        """A sheet's rows up to line `last`, all of one length."""
        rows, width, results = [], 0, None
        for line, cells in enumerate(self._written[title].iter_rows(max_row=last), 1):
            width = max(width, len(cells))
            if line * max(width, 1) > MAX_WORKBOOK_CELLS:
                limit = f"{MAX_WORKBOOK_CELLS:,} cells"
                raise InputError(f"{self._path}: past the limit of {limit}; use CSV")
            if results is None and any(cell.data_type == "f" for cell in cells):
                results = self._results[title].iter_rows(min_row=line)
            shown = cells if results is None else map(_shown, cells, next(results))
            texts = ["" if cell.value is None else _text(cell.value) for cell in shown]
            if any(text.strip() for text in texts):
                rows.append((line, texts))
        return [(line, texts + [""] * (width - len(texts))) for line, texts in rows]

    @cached_property
    def _results(self) -> dict[str, Any]:
        """The library gives either formulas or their saved results, so these take a second pass."""
        return self._sheets(results=True)

    def _sheets(self, results: bool) -> dict[str, Any]:
        import openpyxl

        book = openpyxl.load_workbook(self._file, read_only=True, data_only=results)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # often saved wrongly
        return {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}


@contextmanager
def open_workbook(path: Path) -> Iterator[Workbook]:
    """Within this block, any damage that is met in the file becomes an `InputError`."""
    try:
        # The warnings are about styles.
        with input_at(path).open("rb") as file, warnings.catch_warnings(action="ignore"):
            yield Workbook(file, path)
    except InputError:
        raise
    except Exception as error:  # the library lets through whatever a damaged part causes
        cause = getattr(error, "strerror", None) or "expected a whole .xlsx workbook"
        raise InputError(f"{path}: cannot be read: {cause}") from None


def _shown(written: Any, result: Any) -> Any:
    """A formula that was never worked out stays a formula, so it is not taken for an empty cell."""
    return written if result.value is None and result.data_type == "n" else result


def _text(value: object) -> str:
    return unicodedata.normalize("NFC", str(value))
