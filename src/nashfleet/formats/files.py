"""Reading text, and writing a file whole or not at all."""

import gzip
import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nashfleet.core.errors import InputError
from nashfleet.core.limits import MAX_FILE_BYTES, require_memory
from nashfleet.formats.inputs import input_at

_GROWTH = 20  # from bytes of text to the Python objects of a table, or of pay-offs


def read_text(path: Path, most: int | None = None) -> str:
    """The text of a UTF-8 file, or of a `.gz` of one, with every line ending as a newline."""
    most = most or MAX_FILE_BYTES
    try:
        source = input_at(path)
        if path.suffix.lower() == ".gz":
            with gzip.open(source) as packed:  # seeking unpacks it without keeping it
                size = packed.seek(most + 1)
                packed.rewind()
                data = packed.read(size * (size <= most))
        else:
            with source.open("rb") as file:
                size = len(data := file.read(most + 1))
        if size > most:
            limit = f"{most >> 20} MiB" if most >> 20 else f"{most >> 10} KiB"
            raise InputError(f"{path}: larger than the limit of {limit}")
        require_memory(_GROWTH * size, f"{path}: reading it", "use a smaller file")
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path}: expected a whole gzip file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: expected UTF-8 text; save it as UTF-8") from None


def require_writable(path: Path) -> None:
    """Refuse a place for output before the work is done, rather than after."""
    if path.is_dir():
        raise InputError(f"{path}: cannot be written: it is a folder")
    if not path.parent.is_dir():
        raise InputError(f"{path}: cannot be written: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: cannot be written: no permission to write in {path.parent}")


def make_folder(path: Path) -> None:
    """See that there is a folder."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be made a folder: {error.strerror}") from None


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once the block has finished."""
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
