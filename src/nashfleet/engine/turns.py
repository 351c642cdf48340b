"""One robot's part in a round. Every driver of a learner goes through these functions.

A learner that does not talk has None for `heard`, and the calls to its missing methods are then
compiled away. The same goes for `sensed`.
"""

from typing import Any

from nashfleet.core.arrays import Bytes
from nashfleet.core.jit import jitable, widen
from nashfleet.core.protocol import Mail, Turn
from nashfleet.core.random import CHOICE, PRIOR, Random


@jitable
def turn_of(
    stream: Random, robot: int, round: int, action: int, payoff: float, sensed: Any
) -> Turn:
    """A robot's turn, with the random numbers that are its own in that round."""
    random = stream.fork(CHOICE).fork(robot).fork(round)
    return Turn(robot, round, widen(action), payoff, random, sensed)


@jitable
def sense(arena: Any, instance: Any, robot: int, sensed: Any) -> None:
    if sensed is not None:
        arena.sense(instance, robot, sensed)


@jitable
def prime(policy: Any, heard: Any, view: Any, stream: Random) -> None:
    if heard is not None:
        policy.prime(heard, view, stream.fork(PRIOR))


@jitable
def listen(policy: Any, heard: Any, view: Any, inbox: Mail) -> None:
    if heard is not None:
        policy.listen(heard, view, inbox)


@jitable
def act(
    policy: Any, memory: Any, heard: Any, view: Any, turn: Turn, note: Bytes
) -> tuple[int, int]:
    """The robot's next action, and the size of the note that it wrote."""
    action, size = widen(policy.decide(memory, heard, view, turn)), 0
    if heard is not None:
        acting = Turn(turn.robot, turn.round, action, turn.payoff, turn.random, turn.sensed)
        size = policy.speak(memory, heard, view, acting, note)
    return action, size
