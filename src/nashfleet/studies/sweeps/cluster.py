"""Dask as a pool: a cluster on this machine, or the user's own.

Input files and the user's own parts travel with the job, so workers need share no disk. They must
run this very build of the package, or the rows would depend on who made them.
"""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from nashfleet.core.cache import source_digest
from nashfleet.core.errors import InputError, quote
from nashfleet.core.extras import from_extra
from nashfleet.scenarios.own_parts import ORIGINS, files_of
from nashfleet.studies.sweeps.pools import Batch, Promise
from nashfleet.studies.sweeps.snapshot import Snapshot
from nashfleet.studies.sweeps.work import Job, Outcome, Runner

with from_extra("cluster"):
    import cryptography  # noqa: F401 - Dask needs it for a local cluster's keys
    import dask
    import distributed

log = logging.getLogger("nashfleet")

_CONNECT_SECONDS = 5
_LOOPBACK = "127.0.0.1"
_CHATTY = ("distributed", "distributed.client", "distributed.gc", "tornado.application")

_LOCAL = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Nobody reads Dask's measurements of itself, and they take cores from the workers.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
}


@contextmanager
def local_cluster(workers: int, threads: int) -> Iterator[Any]:
    """A client of new processes on this machine.

    Whoever can talk to a scheduler can run code as its owner, so it listens on loopback alone and
    asks for a key that is made for the occasion. With its host given, Dask does not go looking
    for this machine's outside address.
    """
    with (
        _quietly(),
        dask.config.set(_LOCAL),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=threads,
            host=_LOOPBACK,
            security=True,
            # There is always a web server. This one has no pages, and leaves port 8787 alone.
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,  # the engine weighs each setting itself
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def own_cluster(address: str) -> Iterator[Any]:
    """A client of the user's scheduler."""
    with ExitStack() as stack:
        stack.enter_context(_quietly())
        try:
            client = _Impatient(address)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            expected = "a running Dask scheduler, as in tcp://HOST:8786"
            cause = str(error) or "it does not answer"
            raise InputError(f"scheduler {quote(address)}: expected {expected}: {cause}") from None
        yield stack.enter_context(client)


class _Impatient(distributed.Client):  # type: ignore[misc]
    """Dask's own timeout ends once a port is open, even if what listens there never speaks."""

    def __init__(self, address: str) -> None:
        if not address.strip():  # Dask would start a cluster of its own
            raise ValueError("there is no address")
        super().__init__(address, timeout=_CONNECT_SECONDS, set_as_default=False)

    def start(self, **options: Any) -> None:
        super().start(callback_timeout=_CONNECT_SECONDS + 2, **options)


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask logs every connection, and a fault with its traceback. Faults get one message here."""
    with ExitStack() as stack:
        for logger in map(logging.getLogger, _CHATTY):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            yield


class Workers:
    """The `Pool` of a client's workers, whichever they are from moment to moment."""

    def __init__(self, client: Any, job: Job, snapshot: Snapshot) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._address = client.scheduler.address
        files = files_of(snapshot.origins)
        with self._blaming_the_cluster():
            for file in files:
                client.register_plugin(distributed.UploadFile(file), name=f"nashfleet-{file.name}")
            # As a task and not as scattered data, so that it outlives the workers that hold it.
            self._parcel = client.submit(_Parcel, job, snapshot, pure=False)
        self._slots, self._counted = 1, -1e9

    def slots(self) -> int:
        if time.monotonic() > self._counted + 1:
            with self._blaming_the_cluster():
                slots = sum(self._client.nthreads().values())
            if self._slots and not slots:
                log.info("the scheduler at %s has no workers; waiting for some", self._address)
            self._slots, self._counted = slots, time.monotonic()
        return self._slots

    def submit(self, batch: Batch) -> Promise:
        with self._blaming_the_cluster():
            promise: Promise = self._executor.submit(_run, self._parcel, batch, source_digest())
        return promise

    def collect(self, promise: Promise) -> list[Outcome]:
        with self._blaming_the_cluster():
            try:
                return promise.result()
            except distributed.KilledWorker:
                return []

    def under_way(self) -> float:
        return 0.0

    @contextmanager
    def _blaming_the_cluster(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            lost = isinstance(error, CancelledError | OSError) or self._client.status != "running"
            raise InputError(
                f"the cluster at {self._address}: {'the connection was lost' if lost else error}; "
                "what has finished is kept, and the same command goes on from there"
            ) from None


class _Parcel:
    """A job as a worker holds it, with a runner that keeps games from one batch to the next."""

    def __init__(self, job: Job, snapshot: Snapshot) -> None:
        self.job, self.snapshot = job, snapshot

    @cached_property
    def runner(self) -> Runner:
        folder = Path(distributed.get_worker().local_directory) / "nashfleet"
        return Runner(self.job, self.snapshot.unpack(folder))

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers pass it to each other, but a runner reads its own worker's disk."""
        return _Parcel, (self.job, self.snapshot)


def _run(parcel: _Parcel, batch: Batch, build: str) -> list[Outcome]:
    worker = distributed.get_worker().address
    if build != source_digest():
        raise InputError(f"{worker} runs another build of nashfleet; install this one")
    for title, origin in parcel.snapshot.origins.items():
        import_module(origin.module)
        if title not in ORIGINS or ORIGINS[title].digest != origin.digest:
            raise InputError(f"{worker} has another version of {title} than the one imported here")
    return parcel.runner.run_some(batch)
