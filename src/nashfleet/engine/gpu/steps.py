"""The loop of `rounds.play`, turned inside out: what one GPU thread does between two waits.

Each step is a kernel with a thread for each run, seat or ear, and starts when the one before has
finished for all. So no thread waits for another, and none touches what another one writes.
`now` is the number of the batch's first run, how many runs it has, and the round.
"""

from typing import Any

from nashfleet.core.gpu.placing import pick
from nashfleet.core.jit import jitable, row
from nashfleet.core.random import run_stream
from nashfleet.engine.gpu.job import FAULTY, GOING, Job, Listening
from nashfleet.engine.rounds import record, wind_up
from nashfleet.engine.turns import act, prime, sense, turn_of
from nashfleet.links.link import EVERYONE

Now = tuple[int, int, int]


@jitable
def begin_run(run: int, job: Job, now: Now) -> None:
    arena, actions, _ = pick(job.runs, run)
    arena.begin(row(job.instances, run), actions)
    record(arena, actions, job.outputs, run, 0)
    job.ended[run] = 0


@jitable
def begin_robot(seat: int, job: Job, now: Now) -> None:
    run, robot = divmod(seat, job.robots)
    (arena, actions, _), (memory, sensed, _) = pick(job.runs, run), pick(job.seats, seat)
    stream, instance = run_stream(job.seed, now[0] + run), row(job.instances, run)
    view = arena.reveal(instance)
    sense(arena, instance, robot, sensed)
    turn = turn_of(stream, robot, 0, actions[robot], arena.payoff(robot), sensed)
    job.policy.begin(memory, view, turn)
    if robot < job.listeners:
        prime(job.policy, pick(job.ears, run * job.listeners + robot).heard, view, stream)
    job.note_bytes[seat] = 0


@jitable
def deliver(ear: int, job: Any, now: Now) -> None:
    (run, listener), (first_run, _, round) = divmod(ear, job.listeners), now
    if not job.ended[run]:
        (arena, _, post), inbox = pick(job.runs, run), pick(job.ears, ear).inbox
        stream, instance = run_stream(job.seed, first_run + run), row(job.instances, run)
        receiver = listener if job.listeners == job.robots else EVERYONE
        job.radio.deliver(post, arena, instance, stream, round, receiver, inbox)


@jitable
def listen(thread: int, listening: Listening, now: Now) -> None:
    """Neighbouring threads do the same piece for neighbouring ears, whose arrays are woven."""
    job: Any = listening.job
    piece, ear = divmod(thread, now[1] * job.listeners)
    run = ear // job.listeners
    if not job.ended[run]:
        heard, inbox = pick(job.ears, ear)
        view = pick(job.runs, run).arena.reveal(row(job.instances, run))
        listening.stage.listen(heard, view, inbox, piece)


@jitable
def take_turn(seat: int, job: Job, now: Now) -> None:
    (run, robot), (first_run, _, round) = divmod(seat, job.robots), now
    if job.ended[run]:
        return
    (arena, actions, post), (memory, sensed, note) = pick(job.runs, run), pick(job.seats, seat)
    stream, instance = run_stream(job.seed, first_run + run), row(job.instances, run)
    heard = pick(job.ears, run * job.listeners + (robot if robot < job.listeners else 0)).heard
    sense(arena, instance, robot, sensed)
    turn = turn_of(stream, robot, round, actions[robot], arena.payoff(robot), sensed)
    action, size = act(job.policy, memory, heard, arena.reveal(instance), turn, note)
    actions[robot] = action
    if not (arena.allows(robot, action) and 0 <= size <= len(note)):
        job.status[FAULTY] = 1 + seat
        return
    _send(job.radio, post, round, robot, action, note[:size])
    if size:
        job.note_bytes[seat] += size


@jitable
def _send(radio: Any, post: Any, round: int, robot: int, action: int, note: Any) -> None:
    if radio is not None:
        radio.send(post, round, robot, action, note)


@jitable
def advance(run: int, job: Job, now: Now) -> None:
    if job.ended[run] or job.status[FAULTY]:
        return
    (arena, actions, _), round = pick(job.runs, run), now[2]
    if bool(arena.advance(row(job.instances, run), round, actions)):
        job.ended[run] = round
    else:
        job.status[GOING] = round
    record(arena, actions, job.outputs, run, round)


@jitable
def end_run(run: int, job: Job, now: Now) -> None:
    (arena, actions, _), note_bytes = pick(job.runs, run), 0
    for robot in range(job.robots):
        note_bytes += job.note_bytes[run * job.robots + robot]
    round = job.ended[run] if job.ended[run] else now[2]
    wind_up(arena, row(job.instances, run), actions, job.outputs, run, round, note_bytes)
