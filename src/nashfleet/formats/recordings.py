"""Recordings: `.npz` files of plain arrays, with no pickles."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.errors import InputError
from nashfleet.formats.files import require_writable, written_whole

FORMAT = 1
"""The version of recordings and of results in JSON."""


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
            contents = dict(np.lib.npyio.NpzFile(file))
        version, scenario = int(contents["format"]), json.loads(str(contents["scenario"]))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError, EOFError):
        raise InputError(f"{path}: expected a whole nashfleet recording") from None
    if version > FORMAT:
        raise InputError(f"{path}: has format {version}, which needs a newer nashfleet")
    return {**contents, "format": version, "scenario": scenario}
