"""The guard on a resume: rows in one journal all come from one scenario, and its files and code."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from nashfleet.core.cache import source_digest
from nashfleet.core.errors import InputError
from nashfleet.studies.sweeps.grid import Grid, label
from nashfleet.studies.sweeps.journal import Journal
from nashfleet.studies.sweeps.snapshot import Snapshot
from nashfleet.studies.sweeps.work import Job, Runner


def enrol(journal: Journal, job: Job, grid: Grid, snapshot: Snapshot, out: Path) -> Grid:
    """Refuse a sweep that is not the journal's. Return the grid of all values asked for so far."""
    recipe = job.recipe
    facts: dict[str, Any] = {
        "scenario": recipe.tables,
        "changes": recipe.changes,
        "costly": {"metrics": sorted(job.costly), "effort": job.effort},
        # Relative to the scenario, so that it may be moved with its files, or run from elsewhere.
        "files": {os.path.relpath(p, recipe.folder): d for p, d in snapshot.digests.items()},
        "parts": {title: origin.digest for title, origin in snapshot.origins.items()},
        "build": source_digest(),
    }
    if journal.quickest() is not None:
        before = journal.facts()
        if before["axes"].keys() != grid.axes.keys():
            _refuse(out, f"it varies {', '.join(before['axes'])}, and no other keys")
        for fact in ("scenario", "changes"):
            for key in _differences(before[fact], facts[fact]):
                _refuse(out, f"{key} has changed in the scenario")
        if before["costly"] != facts["costly"]:
            had = " and ".join(before["costly"]["metrics"]) or "no gap or regret"
            _refuse(out, f"it has {had}, with an effort of {before['costly']['effort']:g}")
        for name, digest in before["files"].items():
            path = recipe.folder / name
            now = facts["files"].get(name) or Snapshot.of([path], {}).digests.get(str(path))
            if now != digest:
                _refuse(out, f"{path} has changed")
        parts = before.get("parts", {})
        for title in parts.keys() & facts["parts"].keys():
            if parts[title] != facts["parts"][title]:
                _refuse(out, f"the code of {title} has changed")
        grid = grid.joined(Grid(before["axes"]))
        facts |= {"files": before["files"] | facts["files"], "build": before["build"]}
        facts["parts"] |= parts
    journal.note(facts | {"axes": grid.axes})
    journal.commit()
    return grid


def require_same_rows(journal: Journal, runner: Runner, out: Path) -> None:
    """Before another build of the package adds rows, it must reproduce some of the old ones."""
    if journal.facts()["build"] == source_digest() or (setting := journal.quickest()) is None:
        return
    (again,) = runner.run_some([setting])
    for name, values in (journal.columns(setting) or {}).items():
        if not np.array_equal(values, again.columns.get(name, ()), equal_nan=True):
            _refuse(out, f"this build of nashfleet gives another {name} for {label(setting)}")
    journal.note({"build": source_digest()})


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    """The dotted keys whose values differ."""
    for key in {**old, **new}:
        was, now = old.get(key), new.get(key)
        if isinstance(was, dict) and isinstance(now, dict):
            yield from (f"{key}.{inner}" for inner in _differences(was, now))
        elif was != now:
            yield key


def _refuse(out: Path, reason: str) -> NoReturn:
    raise InputError(f"{out} holds the results of another sweep: {reason}; use another folder")
