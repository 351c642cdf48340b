"""The simulated world and link, stepped by hand: the other half of a loop of `Robot`s."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from nashfleet.core.arrays import Actions, Bytes, allocate
from nashfleet.core.cache import compiled, fingerprint
from nashfleet.core.errors import InputError
from nashfleet.core.jit import row, widen
from nashfleet.core.limits import MAX_RUNS
from nashfleet.core.protocol import Arena, Game, Learner, Mail, Sensing
from nashfleet.core.random import Random, run_stream
from nashfleet.engine.scenario import require_positions
from nashfleet.links.link import Link, Radio
from nashfleet.links.messages import Message, mail_layout

_NO_NOTE = np.zeros(0, np.uint8)
_SMALL_TEAM = 32  # for which starting a run in plain Python is quicker than compiling that


class World:
    """One run of a game, with the instance and the losses that it has in simulation."""

    def __init__(
        self, game: Game, *, link: Link | None = None, seed: int = 0, run: int = 0
    ) -> None:
        for key, value, bound in (("seed", seed, 2**63), ("run", run, MAX_RUNS)):
            if not (isinstance(value, int | np.integer) and 0 <= value < bound):
                raise InputError(f"{key}: expected a whole number below {bound:,}, found {value!r}")
        self.game, self.link = game, link or Link()
        require_positions(game, self.link)
        self.round = 0
        self.over = False
        """Whether the game has ended the run."""

        self.stream = run_stream(seed, run)
        self.instance = row(game.instances(seed, range(run, run + 1)), 0)
        self.arena = game.arena()
        self.joint_action = np.zeros(len(game.robot_names), np.int32)
        start = self.arena, self.instance, self.joint_action
        (_begin if len(self.joint_action) <= _SMALL_TEAM else compiled(_begin, *start))(*start)

        # Only actions go through the radio. Notes, whatever their size, are put back on arrival.
        mail = mail_layout(len(self.joint_action), 0)
        self._radio, self._inbox = self.link.radio(game.outages()), allocate(mail)
        self._post = allocate(self.link.post_layout(mail))
        self._notes: dict[int, tuple[int, Sequence[bytes | None]]] = {}  # a ring, as `_post` is
        self._entries: dict[Any, Any] = {}

    def payoff(self, robot: int) -> float:
        """What a robot measures now; NaN in a game that does not say."""
        return float(self.arena.payoff(robot))

    def sensed(self, robot: int, learner: Learner) -> Any:
        """What a robot with this learner senses now besides its pay-off, or None."""
        self._require_robot(robot)
        sensed = allocate(learner.sensed(self.game))
        if sensed is not None:
            self.sensor(robot, sensed)()
        return sensed

    def sensor(self, robot: int, sensed: Any) -> Callable[[], float]:
        """A function that writes the same into these arrays, and returns the robot's pay-off."""
        fixed = self.arena, self.instance, int(robot), sensed
        return functools.partial(self._entry(_sense, fixed, fingerprint(sensed)), *fixed)

    def inbox(self, robot: int) -> list[Message]:
        """What reaches a robot before its next step."""
        self._require_robot(robot)
        inbox, sent = self._inbox, self.round - self.link.delay
        fixed = self._radio, self._post, self.arena, self.instance, self.stream
        arguments = *fixed, self.round + 1, int(robot), inbox
        self._entry(_deliver, arguments)(*arguments)
        kept, notes = self._notes.get(sent % (self.link.delay + 1), (None, ()))
        if kept != sent:
            return []
        actions = inbox.actions.tolist()
        arrived = ((speaker, notes[speaker]) for speaker in np.flatnonzero(inbox.sent).tolist())
        return [Message(n, sent, actions[n], note) for n, note in arrived if note is not None]

    def step(self, messages: Sequence[Message]) -> None:
        """Carry out the actions in every robot's message, and send the messages on their way."""
        if [message.sender for message in messages] != list(range(len(self.joint_action))):
            raise InputError("messages: expected one from each robot, in order")
        for sender, _, action, _ in messages:
            if not self.arena.allows(sender, action):
                raise InputError(f"messages: robot {sender} has no action {action}")
        actions = np.array([message.action for message in messages], np.int32)
        self.carry_out(actions, [m.note for m in messages], self.round + 1)

    def carry_out(self, actions: Actions, notes: Sequence[bytes | None], round: int) -> None:
        """Go on to the end of `round`, with the same actions in any rounds before it.

        An action that the game does not allow is passed over. None for a note sends no message.
        """
        self._notes[round % (self.link.delay + 1)] = round, notes
        fixed = self.arena, self.instance, self._radio, self._post, _NO_NOTE, self.joint_action
        arguments = *fixed, actions, self.round + 1, round + 1
        self.round, self.over = self._entry(_advance, arguments)(*arguments)

    def metrics(self) -> dict[str, float]:
        """The game's metrics, as if the run ended now."""
        if self.round == 0:
            raise InputError("there are no metrics before the first step")
        out = np.zeros(len(self.game.metrics) + self.game.detail_size)
        self.arena.score(self.instance, self.round, self.joint_action, out)
        return dict(zip(self.game.metrics, out.tolist(), strict=False))

    def _require_robot(self, robot: int) -> None:
        if not 0 <= robot < len(self.joint_action):
            raise InputError(f"robot: expected 0 to {len(self.joint_action) - 1}, found {robot}")

    def _entry(self, function: Any, arguments: tuple[Any, ...], kind: Any = None) -> Any:
        """Checking every type would cost more than a step. `kind` stands for any that may vary."""
        if (key := (function, kind)) not in self._entries:
            self._entries[key] = compiled(function, *arguments)
        return self._entries[key]


def _begin(arena: Arena, instance: Any, actions: Actions) -> None:
    arena.begin(instance, actions)


def _advance(
    arena: Arena,
    instance: Any,
    radio: Radio,
    post: Mail,
    no_note: Bytes,
    actions: Actions,
    goals: Actions,
    first: int,
    stop: int,
) -> tuple[int, bool]:
    for round in range(first, stop):
        for robot in range(len(goals)):
            if arena.allows(robot, widen(goals[robot])):
                actions[robot] = goals[robot]
            radio.send(post, round, robot, actions[robot], no_note)
        if arena.advance(instance, round, actions):
            return round, True
    return stop - 1, False


def _sense(arena: Sensing, instance: Any, robot: int, sensed: Any) -> float:
    arena.sense(instance, robot, sensed)
    return arena.payoff(robot)


def _deliver(
    radio: Radio,
    post: Mail,
    arena: Arena,
    instance: Any,
    stream: Random,
    round: int,
    receiver: int,
    inbox: Mail,
) -> None:
    radio.deliver(post, arena, instance, stream, round, receiver, inbox)
