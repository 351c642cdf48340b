"""Work in threads, while the calling thread stays free to show progress and answer Ctrl-C."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from queue import SimpleQueue
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.errors import InputError

Job = TypeVar("Job")
Answer = TypeVar("Answer")

Flag = NDArray[np.bool_]
"""One boolean that compiled code can watch."""


def thread_count(asked: int | None) -> int:
    """The number of threads to use: as asked, or else one for each core that we may use."""
    if asked is None:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not 1 <= asked <= 1024:
        raise InputError(f"threads: expected 1 to 1,024, found {asked}")
    return asked


def spread(
    work: Callable[[int, Job, Flag], None],
    jobs: Sequence[Job],
    threads: int,
    tick: Callable[[], None] = lambda: None,
) -> None:
    """Call `work(thread, job, stop)` for every job, and `tick()` ten times a second meanwhile.

    On an error or Ctrl-C, `stop[0]` is set and the error is raised without waiting.
    """
    stop = np.zeros(1, np.bool_)
    queue: SimpleQueue[Job | None] = SimpleQueue()
    for job in [*jobs, *[None] * threads]:
        queue.put(job)

    def drain(thread: int) -> None:
        while not stop[0] and (job := queue.get()) is not None:
            work(thread, job, stop)

    try:
        with _pool(threads) as pool:
            running = {pool.submit(drain, thread) for thread in range(threads)}
            while running:
                finished, running = wait(running, 0.1, FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                tick()
    finally:
        stop[0] = True


def in_background(work: Callable[[], Answer]) -> Answer:
    """`work()`, done in another thread so that Ctrl-C need not wait for it."""
    with _pool(1) as pool:
        return pool.submit(work).result()


@contextmanager
def _pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(threads, "nashfleet")
    try:
        yield pool
    finally:
        pool.shutdown(wait=False)


def batches(count: int, threads: int, most: int) -> list[range]:
    """Cut `range(count)` into jobs of at most `most`. They shrink, so threads end together."""
    spans, start = [], 0
    while start < count:
        fair = count - start if threads == 1 else (count - start) // (2 * threads)
        spans.append(range(start, start + max(1, min(most, fair))))
        start = spans[-1].stop
    return spans
