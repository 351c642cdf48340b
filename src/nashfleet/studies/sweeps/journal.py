"""What a sweep has done so far, in SQLite.

A setting's rows are one record, under the setting's identity. A transaction is all or nothing
through a kill or a full disk, so no row is lost or doubled; and the lock keeps out a second sweep.
The file's `user_version` is the format: later releases must go on reading every earlier one.

    facts(name, json)                                what the rows were made from
    settings(identity, seconds, metrics, numbers)    `metrics` is a JSON list of names, and
                                                     `numbers` little-endian doubles [metric, run]
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError
from nashfleet.studies.recipes import Setting
from nashfleet.studies.sweeps.grid import identity
from nashfleet.studies.sweeps.work import Outcome

FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE settings (identity TEXT PRIMARY KEY, seconds REAL, metrics TEXT, numbers BLOB);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Journal:
    """Nothing that is added lasts until `commit`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def facts(self) -> dict[str, Any]:
        records = self._database.execute("SELECT name, json FROM facts")
        return {name: json.loads(text) for name, text in records}

    def note(self, facts: Mapping[str, Any]) -> None:
        records = [(name, json.dumps(value)) for name, value in facts.items()]
        self._database.executemany("REPLACE INTO facts VALUES (?, ?)", records)

    def add(self, outcomes: Iterable[Outcome]) -> None:
        for setting, columns, seconds, _ in outcomes:
            numbers = np.array(list(columns.values()), "<f8").tobytes()
            record = identity(setting), seconds, json.dumps(list(columns)), numbers
            self._database.execute("INSERT INTO settings VALUES (?, ?, ?, ?)", record)

    def commit(self) -> None:
        self._database.commit()

    def __contains__(self, setting: Setting) -> bool:
        return self._one("1 FROM settings WHERE identity = ?", identity(setting)) is not None

    def columns(self, setting: Setting) -> dict[str, Floats] | None:
        """A setting's metrics, each with a row per run, if it has been run."""
        record = self._one("metrics, numbers FROM settings WHERE identity = ?", identity(setting))
        if record is None:
            return None
        names = json.loads(record[0])
        return dict(
            zip(names, np.frombuffer(record[1], "<f8").reshape(len(names), -1), strict=True)
        )

    def metric_lists(self) -> list[list[str]]:
        """Each list of metrics that some setting has."""
        records = self._database.execute("SELECT DISTINCT metrics FROM settings")
        return [json.loads(text) for (text,) in records]

    def quickest(self) -> Setting | None:
        """The setting that took least time, if any has been run."""
        record = self._one("identity FROM settings ORDER BY seconds LIMIT 1")
        return None if record is None else dict(json.loads(record[0]))

    def _one(self, query: str, *values: Any) -> Any:
        return self._database.execute(f"SELECT {query}", values).fetchone()


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """The journal at `path`, or a new one, for this sweep alone."""
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise InputError(f"{path}: has format {found}, which needs a later nashfleet")
            if not found:
                database.executescript(_SCHEMA)
            yield Journal(database)
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: {_explain(error)}") from None


def _explain(error: sqlite3.DatabaseError) -> str:
    kind = error.sqlite_errorcode & 0xFF
    if kind == sqlite3.SQLITE_BUSY:
        return "another sweep is writing here; wait for it, or use another folder"
    if kind in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return f"cannot be written: {error}; make room, and the same command goes on from here"
    return f"expected a sweep's journal that can be written: {error}"
