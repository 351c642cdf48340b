"""The table that users read: Parquet, with a row per setting and run, in the order of the grid."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from nashfleet.core.arrays import Floats
from nashfleet.formats.files import written_whole
from nashfleet.studies.recipes import Setting
from nashfleet.studies.sweeps.grid import Grid
from nashfleet.studies.sweeps.journal import FORMAT, Journal

# What is held in memory at once.
_GROUP_ROWS = 2**16
_GROUP_SETTINGS = 2**11

Group = list[tuple[Setting, dict[str, Floats]]]


def write_table(path: Path, journal: Journal, grid: Grid) -> dict[str, Any]:
    """Write all of the grid that the journal holds. Return its `metrics` and count of `rows`."""
    lists = sorted(journal.metric_lists(), key=lambda names: (-len(names), names))
    metrics = list(dict.fromkeys(name for names in lists for name in names))
    forms = {key: _form(values) for key, values in grid.axes.items()}
    facts = journal.facts()
    about = {"format": FORMAT, "vary": grid.axes, "metrics": metrics}
    about |= {"scenario": facts["scenario"], "changes": facts["changes"], "files": facts["files"]}
    fields = [(key, kind) for key, (kind, _) in forms.items()]
    fields += [("run", pa.int64()), *((name, pa.float64()) for name in metrics)]
    schema, rows = pa.schema(fields, {"nashfleet": json.dumps(about)}), 0
    with written_whole(path) as file, parquet.ParquetWriter(file, schema) as writer:
        for group in _groups(journal, grid):
            runs = [_runs(columns) for _, columns in group]
            owners = np.repeat(np.arange(len(group)), runs)
            arrays = [
                pa.array([convert(setting[key]) for setting, _ in group], kind).take(owners)
                for key, (kind, convert) in forms.items()
            ]
            arrays.append(pa.array(np.concatenate([np.arange(count) for count in runs])))
            arrays += [_metric(name, group) for name in metrics]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))
            rows += len(owners)
    return {"metrics": metrics, "rows": rows}


def _groups(journal: Journal, grid: Grid) -> Iterator[Group]:
    group: Group = []
    rows = 0
    for setting in grid:
        if (columns := journal.columns(setting)) is not None:
            group.append((setting, columns))
            rows += _runs(columns)
        if rows >= _GROUP_ROWS or len(group) >= _GROUP_SETTINGS:
            yield group
            group, rows = [], 0
    if group:
        yield group


def _runs(columns: dict[str, Floats]) -> int:
    return len(next(iter(columns.values())))


def _metric(name: str, group: Group) -> Any:
    """Null where a setting has no such metric, or a run does not define it."""
    pieces = [own[name] if name in own else np.full(_runs(own), np.nan) for _, own in group]
    values = np.concatenate(pieces)
    return pa.array(values, mask=np.isnan(values))


def _form(values: Sequence[Any]) -> tuple[Any, Callable[[Any], Any]]:
    """The type of a key's column, and how a value is put in it."""
    kinds = set(map(type, values))
    if kinds == {bool}:
        return pa.bool_(), bool
    if kinds == {int} and max(map(abs, values)) < 2**63:
        return pa.int64(), int
    if kinds <= {int, float}:
        return pa.float64(), float
    return pa.string(), lambda value: value if isinstance(value, str) else json.dumps(value)
