"""Recordings: `.npz` files of plain arrays, with no pickles."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.errors import InputError
from nashfleet.core.limits import MAX_FILE_BYTES, require_memory
from nashfleet.formats.files import require_writable, written_whole

FORMAT = 1
"""The version of recordings and of results in JSON."""

# What zipfile, NumPy and json raise. A damaged header can declare any size, or any compression.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
    *(KeyError, TypeError, ValueError, MemoryError),
)


def require_recordable(path: Path) -> None:
    """Refuse a place where a recording cannot go, or where it would replace some other file."""
    if path.suffix.lower() != ".npz":
        raise InputError(f"{path}: expected the name of a recording, which ends in .npz")
    require_writable(path)


def write_recording(
    path: Path, scenario: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Write `format`, `scenario` as JSON text, and the arrays."""
    require_recordable(path)
    contents: dict[str, Any] = {"format": FORMAT, "scenario": json.dumps(scenario), **arrays}
    with written_whole(path) as file:
        np.savez(file, **contents)


def read_recording(path: str | Path) -> dict[str, Any]:
    """A recording's arrays by name, with `format` as a number and `scenario` as a dictionary."""
    try:
        with Path(path).open("rb") as file:
            _require_room(Path(path), zipfile.ZipFile(file))
            contents = dict(np.lib.npyio.NpzFile(file))
        version, scenario = int(contents["format"]), json.loads(str(contents["scenario"]))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except _DAMAGE:
        raise InputError(f"{path}: expected a whole nashfleet recording") from None
    if version > FORMAT:
        raise InputError(f"{path}: has format {version}, which needs a newer nashfleet")
    return {**contents, "format": version, "scenario": scenario}


def _require_room(path: Path, archive: zipfile.ZipFile) -> None:
    """Recordings are written unpacked, so only one that was packed since can grow on reading."""
    size = sum(member.file_size for member in archive.infolist())
    if size > max(path.stat().st_size, MAX_FILE_BYTES):
        raise InputError(f"{path}: unpacks to more than the limit of {MAX_FILE_BYTES >> 20} MiB")
    require_memory(size, str(path), "record fewer runs or rounds")
