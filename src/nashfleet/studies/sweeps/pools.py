"""Keeping a pool busy with batches of settings, of which only a few are under way at a time."""

import itertools
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Protocol

from nashfleet.studies.recipes import Setting
from nashfleet.studies.sweeps.work import Outcome, Runner

_LARGEST_BATCH = 128

Batch = Sequence[Setting]
Promise = Future[list[Outcome]]


class Pool(Protocol):
    """Somewhere to run `Runner.run_some`."""

    def slots(self) -> int:
        """How many batches it can run at once now."""

    def submit(self, batch: Batch) -> Promise:
        """Start a batch."""

    def collect(self, promise: Promise) -> list[Outcome]:
        """The outcomes of a batch that has ended; none if the workers that had it kept dying."""

    def under_way(self) -> float:
        """The fractions done of the settings now running, summed, as far as they are known."""


def drain(pool: Pool, settings: Iterator[Setting], count: int) -> Iterator[list[Outcome]]:
    """The outcomes of `count` settings, as they come. Ten times a second there may be none.

    Dask blames a worker's death on all that was waiting for it. So a batch that is blamed is tried
    one setting at a time, and a setting that is blamed is tried with nothing else under way.
    """
    running: dict[Promise, Batch] = {}
    returned: deque[Setting] = deque()
    suspects: deque[Setting] = deque()
    accused: deque[Setting] = deque()
    trial: Promise | None = None
    unsent = count
    while unsent or running:
        slots = max(pool.slots(), 1)
        if accused and not running:
            batch: Batch = _take(accused, 1)
            trial = pool.submit(batch)
            running[trial], unsent = batch, unsent - 1
        room = 0 if accused or trial in running else 2 * slots  # one waits behind each slot
        while unsent and len(running) < room:
            # Batches shrink, so that all slots end together.
            size = max(1, min(_LARGEST_BATCH, unsent // (4 * slots)))
            batch = _take(suspects, 1) or _take(returned, size)
            batch = batch or list(itertools.islice(settings, size))
            running[pool.submit(batch)] = batch
            unsent -= len(batch)
        ended, _ = wait(running, 0.1, FIRST_COMPLETED)
        for promise in ended:
            batch = running.pop(promise)
            outcomes = pool.collect(promise)
            if promise is trial and not outcomes:
                outcomes = [Outcome(batch[0], {}, error="every worker that ran it died")]
            blamed = suspects if len(batch) > 1 else accused
            (returned if outcomes else blamed).extend(batch[len(outcomes) :])
            unsent += len(batch) - len(outcomes)
            yield outcomes
        yield []


def _take(queue: deque[Setting], most: int) -> list[Setting]:
    return [queue.popleft() for _ in range(min(most, len(queue)))]


class _Threads:
    def __init__(self, runner: Runner, slots: int, threads_each: int) -> None:
        self._runner, self._slots, self._threads_each = runner, slots, threads_each
        self._executor = ThreadPoolExecutor(slots, "nashfleet-sweep")
        self._fractions: dict[int, float] = {}
        self._closed = False

    def slots(self) -> int:
        return self._slots

    def submit(self, batch: Batch) -> Promise:
        return self._executor.submit(self._run, batch)

    def collect(self, promise: Promise) -> list[Outcome]:
        return promise.result()

    def under_way(self) -> float:
        return sum(list(self._fractions.values()))

    def close(self) -> None:
        self._closed = True
        self._executor.shutdown(wait=False, cancel_futures=True)

    def _run(self, batch: Batch) -> list[Outcome]:
        outcomes = self._runner.run_some(batch, self._threads_each, self._watch)
        self._watch(0.0)
        return outcomes

    def _watch(self, fraction: float) -> None:
        if self._closed:
            raise KeyboardInterrupt  # which stops the simulation that reported
        self._fractions[threading.get_ident()] = fraction


@contextmanager
def thread_pool(runner: Runner, threads: int, count: int) -> Iterator[Pool]:
    """Threads of this process. With fewer settings than threads, each spreads its own runs."""
    slots = min(threads, count)
    pool = _Threads(runner, slots, -(-threads // slots))
    try:
        yield pool
    finally:
        pool.close()
