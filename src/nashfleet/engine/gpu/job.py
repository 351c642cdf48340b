"""All that a GPU holds for a batch of runs, found through the protocol alone.

Robot r of run n has seat n × robots + r, and listener l of that run has ear n × listeners + l.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Bytes, Ints, arrays_in, blank, each_array
from nashfleet.core.gpu.placing import apart, once_each, woven
from nashfleet.core.jit import kernel, row
from nashfleet.core.lanes import one_lane
from nashfleet.core.protocol import Game, Mail, Stage
from nashfleet.engine.rounds import Outputs
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.simulate import outputs_layout, team_layout
from nashfleet.links.link import Radio

GOING, FAULTY = range(2)
"""In `Job.status`: the last round that left some run going, and 1 + a seat that broke the rules."""


class Run(NamedTuple):
    arena: Any
    actions: Actions  # [robot]
    post: Mail | None


class Seat(NamedTuple):
    memory: Any
    sensed: Any
    note: Bytes


class Ear(NamedTuple):
    heard: Any
    inbox: Mail | None


class Job(NamedTuple):
    """`pick` takes one run, seat or ear out of its nest."""

    seed: int
    robots: int
    listeners: int  # 0 if the learner does not talk
    policy: Any
    radio: Radio | None
    instances: Any  # [run]
    runs: Run
    seats: Seat
    ears: Ear
    ended: Ints  # [run]: its last round, or 0 while it goes on
    note_bytes: Ints  # [seat]: sent so far
    status: Ints
    outputs: Outputs


class Listening(NamedTuple):
    """A job, for one of the stages of listening."""

    job: Job
    stage: Stage


@kernel
class Whole(NamedTuple):
    """The one `Stage` of a learner that names none."""

    pieces: int
    policy: Any

    def listen(self, heard: Any, view: Any, inbox: Mail, piece: int) -> None:
        self.policy.listen(heard, view, inbox)


def job_layout(scenario: Scenario, runs: int, record: bool) -> Job:
    """The description of a job with room for so many runs."""
    game, robots = scenario.game, len(scenario.game.robot_names)
    with one_lane():
        (team, network), policy = team_layout(scenario), scenario.learner.policy(game)
    radio, listeners, post, inbox = network or (None, 0, None, None)

    def for_each_run(like: NDArray[Any]) -> NDArray[Any]:
        return blank(runs, *like.shape[1:], dtype=like.dtype)

    return Job(
        scenario.seed,
        robots,
        listeners,
        policy,
        radio,
        each_array(game.instances(scenario.seed, range(1)), for_each_run),
        Run(_arenas(game, runs), apart(team.actions, runs), apart(post, runs)),
        apart(Seat(row(team.memory, 0), team.sensed, team.note), runs * robots),
        woven(Ear(row(team.heard, 0), inbox), runs * listeners),
        blank(runs, dtype=np.int64),
        blank(runs * robots, dtype=np.int64),
        blank(2, dtype=np.int64),
        each_array(outputs_layout(scenario, record), for_each_run),
    )


def stages_of(scenario: Scenario, job: Job) -> Sequence[Stage]:
    """What it takes to listen: nothing, if the learner does not talk."""
    if not job.listeners:
        return ()
    with one_lane():
        return scenario.learner.stages(scenario.game) or [Whole(1, job.policy)]


def _arenas(game: Game, runs: int) -> Any:
    """What two of a game's arenas share, all runs can. Of the rest, each run needs its own."""
    other = game.arena()
    twins = arrays_in(other)
    own = once_each(lambda array: apart(array, runs))
    return each_array(
        game.arena(), lambda array: array if np.may_share_memory(array, next(twins)) else own(array)
    )
