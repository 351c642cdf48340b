"""Running a scenario: weighing it, and spreading batches of its runs over threads."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from nashfleet.core.arrays import allocate, blank, size_of, stack
from nashfleet.core.cache import compiled
from nashfleet.core.errors import InputError, ProtocolError
from nashfleet.core.limits import require_memory, spare_memory
from nashfleet.core.planning import Planned
from nashfleet.core.threads import Flag, batches, spread, thread_count
from nashfleet.engine.planning import plan_runs
from nashfleet.engine.result import Result
from nashfleet.engine.rounds import FINE, Batch, Network, Outputs, Team, play
from nashfleet.engine.scenario import Scenario
from nashfleet.links.messages import mail_layout

_BATCH_BYTES = 2**21  # of instances: they should still be in the cache when they are played


def simulate(
    scenario: Scenario,
    threads: int | None = None,
    record: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Result:
    """Play every run of a scenario. `progress` is told the fraction done, ten times a second."""
    game, learner, runs = scenario.game, scenario.learner, scenario.runs
    if isinstance(game, Planned):
        if record:
            raise InputError(f"a {game.kind} game has no rounds to record; save its policy instead")
        return plan_runs(scenario, simulate, threads, progress)
    (team, network), outputs = team_layout(scenario), outputs_layout(scenario, record)
    threads = _affordable_threads(
        min(thread_count(threads), runs),
        each=game.working_bytes() + size_of((team, network)),
        shared=5 * size_of(outputs),  # they are copied on their way to the user
    )
    outputs, policy = allocate(outputs), learner.policy(game)
    benches = [(game.arena(), allocate(team), _switched_on(network)) for _ in range(threads)]

    def arguments(thread: int, span: range, stop: Flag) -> tuple[Any, ...]:
        arena, team, network = benches[thread]
        instances = game.instances(scenario.seed, span)
        rows = Outputs._make(output[span.start : span.stop] for output in outputs)
        batch = Batch(scenario.seed, span.start, scenario.rounds, instances, rows)
        return arena, policy, team, network, batch, stop

    example = arguments(0, range(1), np.zeros(1, np.bool_))
    loop = compiled(play, *example)
    most = _BATCH_BYTES // max(size_of(example[-2].instances), 1)
    del example

    def work(thread: int, span: range, stop: Flag) -> None:
        if (robot := loop(*arguments(thread, span, stop))) != FINE:
            raise ProtocolError.bad_move(learner.name, robot, benches[thread][1].actions[robot])

    def tick() -> None:
        if progress:
            played = sum(int(team.rounds_played[0]) for _, team, _ in benches)
            progress(played / (runs * scenario.rounds))

    started = time.perf_counter()
    spread(work, batches(runs, threads, most), threads, tick)
    return result_of(scenario, outputs, bool(network), time.perf_counter() - started, threads)


def result_of(
    scenario: Scenario, outputs: Outputs, talks: bool, seconds: float, threads: int
) -> Result:
    """The outputs of all runs, in the form that users see."""
    game, record = scenario.game, outputs.history.shape[1] > 0
    metrics = {name: outputs.metrics[:, n].copy() for n, name in enumerate(game.metrics)}
    if talks:
        metrics["message_bytes"] = outputs.metrics[:, -1].copy()
    details = outputs.metrics[:, len(game.metrics) : -1]
    actions, history = game.decode(outputs.actions), outputs.history if record else None
    return Result(scenario, seconds, metrics, actions, history, details, outputs.scenes, threads)


def outputs_layout(scenario: Scenario, record: bool) -> Outputs:
    """What all runs write."""
    game, runs, robots = scenario.game, scenario.runs, len(scenario.game.robot_names)
    frames = scenario.rounds + 1 if record else 0
    return Outputs(
        blank(runs, len(game.metrics) + game.detail_size + 1),
        blank(runs, robots, dtype=np.int32),
        blank(runs, frames, robots, dtype=np.int32),
        blank(runs, frames, game.scene_size, dtype=np.int32),
    )


def team_layout(scenario: Scenario) -> tuple[Team, Network | None]:
    """What one thread holds."""
    game, learner, link = scenario.game, scenario.learner, scenario.link
    robots, heard = len(game.robot_names), learner.heard(game)
    outages = game.outages()
    listeners = 1 if learner.shares_heard(link) and not len(outages) else robots
    team = Team(
        stack(learner.memory(game), robots),
        stack(heard, listeners),
        learner.sensed(game),
        blank(robots, dtype=np.int32),
        blank(learner.note_bytes(game), dtype=np.uint8),
        blank(1, dtype=np.int64),
    )
    mail = mail_layout(robots, len(team.note))
    return team, None if heard is None else Network(
        link.radio(outages), listeners, link.post_layout(mail), mail
    )


def _switched_on(network: Network | None) -> Network | None:
    """Room for the messages. The radio is kept as it is, since it holds the outages."""
    return network and allocate(network)._replace(radio=network.radio)


def _affordable_threads(wanted: int, each: int, shared: int) -> int:
    """As many of the wanted threads as fit in memory."""
    if shared > each:
        require_memory(each + shared, "these results", "ask for fewer runs, or record fewer rounds")
    else:
        remedy = "use fewer robots, a link that loses nothing, or a learner that keeps less"
        require_memory(each + shared, "this team", remedy)
    if wanted * each < 2**24:
        return wanted
    return max(1, min(wanted, (spare_memory() - shared) // each))
