"""The order of a GPU's steps, and playing a batch of runs by it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from nashfleet.core.errors import ProtocolError
from nashfleet.core.gpu.card import Card, Launch
from nashfleet.core.protocol import Stage
from nashfleet.engine.gpu import steps
from nashfleet.engine.gpu.job import FAULTY, GOING, Job, Listening
from nashfleet.engine.scenario import Scenario

ANY_TIME: steps.Now = 0, 0, 0


class Call(NamedTuple):
    """What is launched."""

    step: Callable[..., None]
    threads: int  # for each run
    fixed: Job | Listening


def calls_for(job: Job, stages: Sequence[Stage]) -> list[Call]:
    """Two that begin a batch, those of each round, and one that ends it."""
    return [
        Call(steps.begin_run, 1, job),
        Call(steps.begin_robot, job.robots, job),
        *([Call(steps.deliver, job.listeners, job)] if stages else []),
        *(Call(steps.listen, job.listeners * s.pieces, Listening(job, s)) for s in stages),
        Call(steps.take_turn, job.robots, job),
        Call(steps.advance, 1, job),
        Call(steps.end_run, 1, job),
    ]


class Program:
    """Compiled calls, bound to a job that a card holds."""

    def __init__(
        self, card: Card, kernels: Sequence[Any], job: Job, stages: Sequence[Stage]
    ) -> None:
        self._card, self._job = card, job
        self._launches = [
            (card.bind(kernel, call.fixed), call.threads)
            for kernel, call in zip(kernels, calls_for(job, stages), strict=True)
        ]

    def play(self, scenario: Scenario, span: range) -> Iterator[int]:
        """Play the runs whose instances the job holds, and yield each round when it is over.

        The GPU is never more than a round ahead, so it stops as soon as its caller does.
        """

        def launch(launches: Sequence[tuple[Launch, int]], round: int) -> None:
            for start, threads in launches:
                start(threads * len(span), (span.start, len(span), round))

        status = np.zeros(2, np.int64)
        self._card.write(self._job.status, status)
        launch(self._launches[:2], 0)
        for round in range(1, scenario.rounds + 1):
            launch(self._launches[2:-1], round)
            self._card.read(self._job.status, status)
            if status[FAULTY]:
                raise self._fault(scenario, int(status[FAULTY]) - 1)
            yield round
            if status[GOING] < round:
                break
        launch(self._launches[-1:], round)

    def _fault(self, scenario: Scenario, seat: int) -> ProtocolError:
        run, robot = divmod(seat, self._job.robots)
        actions = np.zeros((run + 1, self._job.robots), np.int32)
        self._card.read(self._job.runs.actions.copies, actions)  # type: ignore[attr-defined]
        return ProtocolError.bad_move(scenario.learner.name, robot, actions[run, robot])
