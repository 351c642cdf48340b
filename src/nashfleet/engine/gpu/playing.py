"""Running a scenario on a GPU: weighing it, and feeding it batches of runs."""

import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event
from typing import Any

from nashfleet.core.arrays import allocate, arrays_in, size_of
from nashfleet.core.errors import InputError, SettingError
from nashfleet.core.gpu.card import Card, Uncompilable, find_card
from nashfleet.core.jit import is_compilable
from nashfleet.core.limits import require_memory
from nashfleet.core.protocol import Stage
from nashfleet.core.threads import Flag, batches, spread, thread_count
from nashfleet.engine.gpu.job import Job, job_layout, stages_of
from nashfleet.engine.gpu.program import ANY_TIME, Program, calls_for
from nashfleet.engine.result import Result
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.simulate import outputs_layout, result_of

_MOST_RUNS = 2**18  # in a batch: even with one thread each, they fill the largest GPU
_MOST_DRAWN = 2**28  # bytes of instances in a batch, which the host holds twice
_DRAWN_AT_ONCE = 2**21  # bytes, by one of its threads
_TICK = 0.1  # seconds


def simulate_on_gpu(
    scenario: Scenario, threads: int | None, record: bool, progress: Callable[[float], None] | None
) -> Result:
    """As `simulate`. The host's `threads` draw a batch's instances while the last is played."""
    threads, runs = thread_count(threads), scenario.runs
    _require_playable(scenario)
    card = find_card()
    size = _batch_size(scenario, record, card)
    layout, outputs = job_layout(scenario, size, record), outputs_layout(scenario, record)
    on_host = 5 * size_of(outputs) + 2 * size_of(layout.instances)
    require_memory(on_host, "these results", "ask for fewer runs, or record fewer rounds")
    stages = stages_of(scenario, layout)
    kernels = _compile(scenario, card, layout, stages)

    started = reported = time.perf_counter()
    outputs = allocate(outputs)
    spans = [range(start, min(start + size, runs)) for start in range(0, runs, size)]
    with (
        closing(_drawn_ahead(scenario, layout.instances, spans, threads)) as drawn,
        card.holding((layout, tuple(stages))) as (job, stages),
    ):
        program = Program(card, kernels, job, stages)
        for span, instances in drawn:
            card.write(job.instances, instances)
            for round in program.play(scenario, span):
                if progress and time.perf_counter() > reported + _TICK:
                    progress((span.start + len(span) * round / scenario.rounds) / runs)
                    reported = time.perf_counter()
            for there, rows in zip(job.outputs, arrays_in(outputs), strict=True):
                card.read(there, rows[span.start : span.stop])
    if progress:
        progress(1.0)
    return result_of(scenario, outputs, bool(stages), time.perf_counter() - started, threads)


def _require_playable(scenario: Scenario) -> None:
    game, learner = scenario.game, scenario.learner
    if game.kind not in learner.plays_on_gpu:
        problem = f"{learner.name} does not play {game.kind} games on a GPU; use the device cpu"
        raise SettingError(("device",), problem)
    if not is_compilable((learner.policy(game), game.arena())):
        problem = f"{learner.name} or its game is plain Python, and a GPU runs only a `kernel`"
        raise SettingError(("device",), problem)


def _batch_size(scenario: Scenario, record: bool, card: Card) -> int:
    """As many runs as are worth having and fit, and such that all batches are about as large."""
    one, two = (job_layout(scenario, runs, record) for runs in (1, 2))
    each, spare = size_of(two) - size_of(one), card.spare_memory()
    if size_of(one) > spare:
        raise InputError(
            f"one run would need {size_of(one) / 1e9:,.1f} GB of memory on {card.name}, and "
            f"{spare / 1e9:,.1f} GB can be had; use fewer robots, a learner that keeps less, "
            "or a shorter recording"
        )
    drawable = max(_MOST_DRAWN // max(size_of(one.instances), 1), 1)
    most = min(1 + (spare - size_of(one)) // each, drawable, _MOST_RUNS)
    count = -(-scenario.runs // most)
    return -(-scenario.runs // count)


def _compile(scenario: Scenario, card: Card, job: Job, stages: Sequence[Stage]) -> list[Any]:
    try:
        return [card.compile(call.step, call.fixed, ANY_TIME) for call in calls_for(job, stages)]
    except Uncompilable as error:
        problem = f"{scenario.learner.name} or its game uses something that a GPU cannot do"
        raise SettingError(("device",), f"{problem}; use the device cpu") from error


def _drawn_ahead(
    scenario: Scenario, layout: Any, spans: Sequence[range], threads: int
) -> Generator[tuple[range, Any]]:
    """Each span with its instances, in arrays that are used again two spans later."""
    rooms, abandoned = (allocate(layout), allocate(layout)), Event()
    at_once = _DRAWN_AT_ONCE * len(spans[0]) // max(size_of(layout), 1)

    def draw(span: range, room: Any) -> Any:
        def work(thread: int, part: range, stop: Flag) -> None:
            stop[0] |= abandoned.is_set()
            drawn = scenario.game.instances(scenario.seed, span[part.start : part.stop])
            for rows, values in zip(arrays_in(room), arrays_in(drawn), strict=True):
                rows[part.start : part.stop] = values

        spread(work, batches(len(span), 1, at_once), threads)
        return room

    helper = ThreadPoolExecutor(1, "nashfleet")
    try:
        coming = helper.submit(draw, spans[0], rooms[0])
        for index, span in enumerate(spans, 1):
            instances = coming.result()
            if index < len(spans):
                coming = helper.submit(draw, spans[index], rooms[index % 2])
            yield span, instances
    finally:
        abandoned.set()
        helper.shutdown(wait=False)
