"""What a file was read as."""

from pathlib import Path
from typing import Any

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError
from nashfleet.formats import dpomdp
from nashfleet.formats.maps import READERS, read_original
from nashfleet.formats.nfg import read_nfg
from nashfleet.formats.numbers import bare, parse_numbers
from nashfleet.formats.policies import is_policy, read_policy
from nashfleet.formats.positions import POSITION_HEADINGS
from nashfleet.formats.recordings import read_recording
from nashfleet.formats.sheets import WORKBOOK_ENDINGS
from nashfleet.formats.tables import Table, read_table
from nashfleet.games.patrol.columns import rows_of

_TABLES = (".csv", ".tsv", ".txt", *WORKBOOK_ENDINGS)
_HEADINGS = [
    "name",
    "value",
    "robot",
    "round",
    "task",
    "robot id",
    "robot name",
    *POSITION_HEADINGS,
]


def inspect(path: str | Path, changes: dict[str, Any] | None = None) -> dict[str, Any]:
    """Facts about a scenario, map, table or recording, as JSON values."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix == ".toml":
        from nashfleet.scenarios.loading import load  # only a scenario needs Numba

        scenario = load(path, changes)
        return {"type": "scenario", **scenario.game.describe(), "scenario": scenario.settings()}
    if changes:
        raise InputError(f"{path}: only a scenario has keys to set")
    if suffix == ".nfg":
        players, actions, _ = read_nfg(path)
        counts = {"players": len(players), "actions": list(map(len, actions))}
        names = {"robots": list(players), "action_names": list(map(list, actions))}
        return {"type": "game", **counts, **names}
    if path.name.lower().endswith(dpomdp.ENDINGS):
        return {"type": "decpomdp", **dpomdp.read_dpomdp(path).describe()}
    if is_policy(path):
        return {"type": "policy", **read_policy(path).describe()}
    if suffix in READERS:
        return {"type": "map", **read_original(path).describe()}
    if suffix in _TABLES:
        return {"type": "table", **_describe_table(path)}
    if suffix == ".npz":
        contents = read_recording(path)
        shapes = {k: list(v.shape) for k, v in contents.items() if isinstance(v, np.ndarray)}
        return {"type": "recording", **contents, **shapes}
    endings = ", ".join([".toml", ".nfg", *dpomdp.ENDINGS, *READERS, *_TABLES, ".npz"])
    raise InputError(f"{path}: expected a file that ends in one of {endings}")


def _describe_table(path: Path) -> dict[str, Any]:
    table = read_table(path, _HEADINGS)
    names = table.name_column("robot", "task")
    numeric = [
        column
        for column in range(len(table.header))
        if column != names
        and not np.isnan(parse_numbers(bare(cells[column] for cells in table.rows))).all()
    ]
    facts: dict[str, Any] = {"rows": len(table), "columns": list(table.header)}
    has_robots = table.find("robot", "robot id", "robot name") is not None
    if numeric and has_robots and table.find(*POSITION_HEADINGS) is None:
        table.numbers(numeric, "a chance from 0 to 1", 0, 1)
        return facts | {"players": len(table), "actions": [len(numeric)] * len(table)}
    ranges = [(column, _numbers_given(table, column)) for column in numeric]
    return facts | {"ranges": {table.header[n]: [cells.min(), cells.max()] for n, cells in ranges}}


def _numbers_given(table: Table, column: int) -> Floats:
    """Tasks must have every number, but a robot may leave one to the game."""
    unset = () if table.find("value") is not None else ("", "auto")
    given = np.array([cells[column].strip().lower() not in unset for cells in table.rows])
    return rows_of(table, given).numbers([column])
