"""Robots' tracks in the map's own frame, as GeoJSON or CSV."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError
from nashfleet.formats.files import require_writable, written_whole
from nashfleet.formats.positions import CELL_HEADINGS
from nashfleet.world.frame import Frame

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_DECIMALS = 8  # of a degree, a millimetre


def require_exportable(path: Path) -> None:
    """Refuse a place where tracks cannot go, before the work is done."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: expected a name for tracks that ends in {' or '.join(_WRITERS)}")
    require_writable(path)


def write_tracks(path: str | Path, cells: NDArray[Any], names: Sequence[str], frame: Frame) -> None:
    """Write `cells[run, round, robot, axis]`, whole numbers or not, as the name's ending asks."""
    path, cells = Path(path), np.asarray(cells)
    require_exportable(path)
    if cells.ndim != 4 or cells.shape[2] != len(names) or cells.shape[3] not in (2, 3):
        raise InputError(
            f"cells: expected [run, round, robot, axis] with {len(names)} robots and 2 or 3 axes, "
            f"found the shape {list(cells.shape)}"
        )
    with written_whole(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        _WRITERS[path.suffix.lower()](text, cells, names, frame)
        text.detach()  # flushes, and leaves the file open to be made safe on the disk


def as_text(name: str) -> str:
    """After an apostrophe, a spreadsheet shows a name such as =1+1 instead of working it out."""
    return f"'{name}" if name.startswith(_FORMULA_STARTS) else name


def _write_csv(file: TextIO, cells: NDArray[Any], names: Sequence[str], frame: Frame) -> None:
    """A row for each run, round and robot."""
    axes = cells.shape[3]
    names = [as_text(name) for name in names]
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["run", "round", "robot", *frame.headings(axes), *CELL_HEADINGS[:axes]])
    for run, tracks in enumerate(cells):
        for round, (positions, at) in enumerate(
            zip(_positions(tracks, frame), tracks, strict=True)
        ):
            rows = zip(names, positions.tolist(), at.tolist(), strict=True)
            writer.writerows([run, round, name, *position, *cell] for name, position, cell in rows)


def _write_geojson(file: TextIO, cells: NDArray[Any], names: Sequence[str], frame: Frame) -> None:
    """A line for each run and robot, with a position for each round."""
    file.write('{"type": "FeatureCollection", "features": [')
    separator = "\n"
    for run, tracks in enumerate(cells):
        positions = _positions(tracks, frame)
        if frame.submerged:
            positions[..., 2:] *= -1  # GeoJSON's third number is a height
        for robot, name in enumerate(names):
            feature = {
                "type": "Feature",
                "properties": {"robot": name, "run": run},
                "geometry": _line(positions[:, robot], frame),
            }
            file.write(separator + json.dumps(feature, ensure_ascii=False))
            separator = ",\n"
    file.write("\n]}\n")


def _line(positions: Floats, frame: Frame) -> dict[str, Any]:
    if len(positions) == 1:
        return {"type": "Point", "coordinates": positions[0].tolist()}
    if frame.centre is not None:  # past 180° a line goes on, rather than back round the world
        positions[:, 0] = np.unwrap(positions[:, 0], period=360).round(_DECIMALS)
    return {"type": "LineString", "coordinates": positions.tolist()}


def _positions(cells: NDArray[Any], frame: Frame) -> Floats:
    return frame.to_positions(cells).round(_DECIMALS) + 0.0  # adding 0 turns −0 into 0


_WRITERS = {".geojson": _write_geojson, ".csv": _write_csv}
