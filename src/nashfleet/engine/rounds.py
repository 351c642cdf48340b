"""The compiled loop: every round of a batch of runs."""

from typing import Any, NamedTuple

from nashfleet.core.arrays import Actions, Bytes, Floats, Ints
from nashfleet.core.jit import jitable, row
from nashfleet.core.protocol import Arena, Mail
from nashfleet.core.random import run_stream
from nashfleet.core.threads import Flag
from nashfleet.engine.turns import act, listen, prime, sense, turn_of
from nashfleet.links.link import EVERYONE, Radio
from nashfleet.links.messages import HEADER_BYTES

FINE = -1


class Team(NamedTuple):
    """The robots, as one thread holds them."""

    memory: Any  # [robot]
    heard: Any  # [listener]
    sensed: Any  # by the robot whose turn it is
    actions: Actions  # [robot]
    note: Bytes  # the one being written
    rounds_played: Ints  # [0], over all runs: progress


class Network(NamedTuple):
    """What a team that talks needs besides."""

    radio: Radio
    listeners: int  # every robot, or 1 if all share what they have heard
    post: Mail
    inbox: Mail


class Outputs(NamedTuple):
    metrics: Floats  # [run, metric]: the game's, its details, and last the mean size of a message
    actions: Actions  # [run, robot]
    history: Actions  # [run, round, robot]: with no rounds unless recording
    scenes: Actions  # [run, round, item]


class Batch(NamedTuple):
    """Some runs in a row."""

    seed: int
    first_run: int
    rounds: int
    instances: Any  # [run]
    outputs: Outputs


def play(
    arena: Arena, policy: Any, team: Team, network: Network | None, batch: Batch, stop: Flag
) -> int:
    """Play a batch. Return `FINE`, or else the robot whose action or note broke the rules."""
    actions, robots, outputs = team.actions, len(team.actions), batch.outputs
    listeners = 0 if network is None else network.listeners
    for index in range(len(outputs.metrics)):
        stream, instance = (
            run_stream(batch.seed, batch.first_run + index),
            row(batch.instances, index),
        )
        view = arena.reveal(instance)
        arena.begin(instance, actions)
        for robot in range(robots):
            sense(arena, instance, robot, team.sensed)
            turn = turn_of(stream, robot, 0, actions[robot], arena.payoff(robot), team.sensed)
            policy.begin(row(team.memory, robot), view, turn)
        for listener in range(listeners):
            prime(policy, row(team.heard, listener), view, stream)
        record(arena, actions, outputs, index, 0)

        round, note_bytes, over = 0, 0, False
        while round < batch.rounds and not over:
            round += 1
            for robot in range(robots):
                if stop[0]:
                    return FINE
                heard = row(team.heard, robot if robot < listeners else 0)
                if network is not None:  # noqa: SIM102 - Numba drops only a test that stands alone
                    if robot < listeners:
                        receiver = robot if listeners == robots else EVERYONE
                        network.radio.deliver(
                            network.post, arena, instance, stream, round, receiver, network.inbox
                        )
                        listen(policy, heard, view, network.inbox)
                sense(arena, instance, robot, team.sensed)
                payoff = arena.payoff(robot)
                turn = turn_of(stream, robot, round, actions[robot], payoff, team.sensed)
                action, size = act(policy, row(team.memory, robot), heard, view, turn, team.note)
                actions[robot] = action
                if not (arena.allows(robot, action) and 0 <= size <= len(team.note)):
                    return robot
                if network is not None:
                    network.radio.send(network.post, round, robot, action, team.note[:size])
                    note_bytes += size
            over = bool(arena.advance(instance, round, actions))
            record(arena, actions, outputs, index, round)
            team.rounds_played[0] += 1

        team.rounds_played[0] += batch.rounds - round
        wind_up(arena, instance, actions, outputs, index, round, note_bytes)
    return FINE


@jitable
def record(arena: Arena, actions: Actions, outputs: Outputs, index: int, round: int) -> None:
    """Keep a round of the run at `index`, if there is a recording."""
    if round < outputs.history.shape[1]:
        arena.scene(outputs.scenes[index, round])
        for robot in range(len(actions)):
            outputs.history[index, round, robot] = actions[robot]


@jitable
def wind_up(
    arena: Arena,
    instance: Any,
    actions: Actions,
    outputs: Outputs,
    index: int,
    round: int,
    note_bytes: int,
) -> None:
    """Write the outputs of a run that ended with `round`, and sent `note_bytes` in all."""
    for later in range(round + 1, outputs.history.shape[1]):
        record(arena, actions, outputs, index, later)
    arena.score(instance, round, actions, outputs.metrics[index])
    outputs.metrics[index, -1] = HEADER_BYTES + note_bytes / (round * len(actions))
    for robot in range(len(actions)):
        outputs.actions[index, robot] = actions[robot]
