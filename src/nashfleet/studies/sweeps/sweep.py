"""The one call that runs a sweep."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from nashfleet.core.errors import InputError, quote
from nashfleet.core.showing import Answer
from nashfleet.core.threads import thread_count
from nashfleet.engine.result import require_effort
from nashfleet.formats.files import make_folder, require_writable
from nashfleet.studies.recipes import COSTLY, Recipe, Setting, Written, effort_for
from nashfleet.studies.sweeps.grid import Grid, label
from nashfleet.studies.sweeps.guard import enrol, require_same_rows
from nashfleet.studies.sweeps.journal import FORMAT, Journal, open_journal
from nashfleet.studies.sweeps.pools import Pool, drain, thread_pool
from nashfleet.studies.sweeps.snapshot import Snapshot
from nashfleet.studies.sweeps.survey import Survey
from nashfleet.studies.sweeps.table import write_table
from nashfleet.studies.sweeps.work import Job, Runner

log = logging.getLogger("nashfleet")

MAX_WORKERS = 1024
_COMMIT_SECONDS = 0.25
_FAILURES_KEPT = 100


def sweep(
    scenario: Written,
    vary: Mapping[str, Iterable[Any]],
    out: str | Path,
    *,
    changes: Setting | None = None,
    metrics: Iterable[str] = (),
    effort: float = 1.0,
    threads: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> Answer:
    """Run every combination of the values in `vary` into `out/results.parquet`.

    Settings that `out` already holds are not run again. `metrics` adds `gap` or `regret` to the
    usual columns. The work is done by `threads` of this process; or by new `workers`, with that
    many threads each; or by the workers of a Dask `scheduler`. The answer says, in JSON values,
    what was run and what failed.
    """
    started = time.perf_counter()
    require_effort(effort)
    _require_one_pool(threads, workers, scheduler)
    recipe, grid, out = Recipe.of(scenario, changes), Grid.of(vary), Path(out)
    survey, metrics = Survey(recipe, grid), [metrics] if isinstance(metrics, str) else list(metrics)
    costly = tuple(name for name in COSTLY if name in metrics)
    job = Job(recipe, costly, effort_for(metrics, survey.metrics, effort))
    snapshot = Snapshot.of(survey.files, survey.origins)
    table, store = out / "results.parquet", out / "journal"

    with ExitStack() as stack:
        if workers or scheduler is not None:
            from nashfleet.studies.sweeps import cluster
        if scheduler is not None:
            client = stack.enter_context(cluster.own_cluster(scheduler))
        journal = stack.enter_context(open_journal(_prepare(table, store)))
        for draft in store.glob(".*.part"):  # of a sweep that was killed while it wrote
            draft.unlink()
        whole = enrol(journal, job, grid, snapshot, out)
        count = sum(setting not in journal for setting in grid)
        tally: dict[str, Any] = {"ran": 0, "failed": 0, "failures": [], "simulated": 0.0}
        if count:
            runner = Runner(job, snapshot.unpack(store))
            require_same_rows(journal, runner, out)
            if workers:
                client = stack.enter_context(
                    cluster.local_cluster(min(workers, count), threads or 1)
                )
            if workers or scheduler is not None:
                pool: Pool = cluster.Workers(client, job, snapshot)
            else:
                pool = stack.enter_context(thread_pool(runner, thread_count(threads), count))
            due = (setting for setting in grid if setting not in journal)
            _fill(journal, pool, due, count, tally, progress)
        written = write_table(store / table.name, journal, whole)
        (store / table.name).replace(table)
    form = {
        "format": FORMAT,
        "file": str(table),
        "vary": grid.axes,
        **written,
        "settings": grid.size,
        "reused": grid.size - count,
        **tally,
        "seconds": time.perf_counter() - started,
    }
    return Answer("sweep", form)


def _require_one_pool(threads: int | None, workers: int | None, scheduler: str | None) -> None:
    thread_count(threads)
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
        raise InputError(f"workers: expected 1 to {MAX_WORKERS:,}, found {quote(workers)}")
    if scheduler is not None and (workers or threads):
        raise InputError("a scheduler has its own workers and threads; leave out those options")


def _prepare(table: Path, store: Path) -> Path:
    """Make the folders, and say where the journal is."""
    path = store / "sweep.sqlite"
    if table.exists() and not path.exists():
        raise InputError(f"{table} has no journal, so it would be overwritten; use another folder")
    make_folder(store)
    require_writable(table)
    return path


def _fill(
    journal: Journal,
    pool: Pool,
    settings: Iterator[Setting],
    count: int,
    tally: dict[str, Any],
    progress: Callable[[float], None] | None,
) -> None:
    """Run settings into the journal. Failures are not stored, so a resume tries them again."""
    committed = time.monotonic()
    try:
        for outcomes in drain(pool, settings, count):
            journal.add(outcome for outcome in outcomes if outcome.error is None)
            for setting, _, seconds, error in outcomes:
                tally["ran" if error is None else "failed"] += 1
                tally["simulated"] += seconds
                if error is not None and tally["failed"] <= _FAILURES_KEPT:
                    log.warning("%s failed: %s", label(setting), error)
                    tally["failures"].append({"setting": setting, "error": error})
            if time.monotonic() > committed + _COMMIT_SECONDS:
                journal.commit()
                committed = time.monotonic()
            if progress:
                progress(min((tally["ran"] + tally["failed"] + pool.under_way()) / count, 1.0))
    finally:
        journal.commit()
