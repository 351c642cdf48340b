"""One robot's learner, stepped by hand from the user's own loop."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from nashfleet.core.arrays import Bytes, allocate, arrays_in
from nashfleet.core.cache import compiled
from nashfleet.core.errors import InputError, ProtocolError, quote
from nashfleet.core.protocol import IDLE, Game, Learner, Mail
from nashfleet.core.random import Random
from nashfleet.engine.turns import act, listen, prime, turn_of
from nashfleet.engine.world import World
from nashfleet.links.link import Link
from nashfleet.links.messages import Message, mail_layout, put


class Robot:
    """Robot `index` of a game, with the memory and the random numbers that it has in simulation.

    Robots with the same `seed` and `run` agree on what the game draws at random. `link` is what
    the robot is told of its radio, for learners that allow for wrong messages.
    """

    def __init__(
        self,
        game: Game,
        learner: Learner,
        index: int,
        *,
        link: Link | None = None,
        seed: int = 0,
        run: int = 0,
    ) -> None:
        robots = len(game.robot_names)
        if not 0 <= index < robots:
            raise InputError(f"index: expected 0 to {robots - 1}, found {index}")
        self.game, self.index = game, int(index)
        self.learner = learner.suited_to(game, link or Link())
        self.name = game.robot_names[index]
        self.round = 0
        """How many steps it has taken."""

        self.ignored = 0
        """How many messages could not have come from this team."""

        self.memory = allocate(self.learner.memory(game))
        self.heard = allocate(self.learner.heard(game))
        self._sensed = allocate(self.learner.sensed(game))
        self._note = np.zeros(self.learner.note_bytes(game), np.uint8)
        self._inbox = allocate(mail_layout(robots, len(self._note)))
        self._newest = [0] * robots

        # Of the world, a robot keeps where it starts, the view that all share, and the rules.
        world = World(game, seed=seed, run=run)
        self._action = int(world.joint_action[index])
        rules = game.arena()
        self._choices = [rules.choices(robot) for robot in range(robots)]
        self._allows = rules.allows
        self._needs_payoff = not math.isnan(world.payoff(index))
        self._arena = world.arena
        self.view = world.arena.reveal(world.instance)
        """What the game tells every robot. Its arrays may be changed between steps."""

        self._fixed = (
            self.learner.policy(game),
            self.memory,
            self.heard,
            self._sensed,
            self.view,
            self._inbox,
            self._note,
            world.stream,
            self.index,
        )
        self._step = compiled(_step, *self._fixed, 0, 0, 0.0)

    @property
    def action(self) -> Any:
        """What to do now: a task's index, −1 for none, or in a patrol `[row, column]`."""
        return self.game.decode(np.array(self._action)).tolist()

    def beliefs(self) -> dict[str, Any]:
        """What it believed when it last chose.

        `chances[row, action]` has a row for each entry of `about`. Filters add
        `model_weights[row, model]`, and fixed types add `type_weights`, one for each of `types`.
        """
        return self.learner.beliefs(self.game, self.index, self.memory, self.heard)

    def step(
        self,
        inbox: Iterable[Message] = (),
        *,
        payoff: float | None = None,
        sensed: Any = None,
        reached: int | None = None,
    ) -> Message:
        """Take in what has arrived, choose the next action, and return the message to send.

        Only each teammate's newest message counts, once; the robot's own are passed over. In a
        patrol, `payoff` is what the robot measures where it is now. `sensed` is what else it
        alone senses, such as its type, in the form that `World.sensed` gives. `reached` is the
        action that it has really carried out, if its vehicle has not got to the last one.
        """
        if reached is not None:
            if not self._allows(self.index, reached):
                raise InputError(f"reached: robot {self.index} has no action {reached}")
            self._action = int(reached)
        measured = math.nan if payoff is None else float(payoff)
        if self._needs_payoff and not math.isfinite(measured):
            raise InputError(f"payoff: expected what the robot measures now, found {payoff}")
        if self._sensed is not None:
            self._sense(sensed)
        if self.heard is not None:
            self._receive(inbox)
        self.game.unfold(self._arena, self.round + 1)
        action, size = self._step(*self._fixed, self.round + 1, self._action, measured)
        if not (self._allows(self.index, action) and 0 <= size <= len(self._note)):
            raise ProtocolError.bad_move(self.learner.name, self.index, action)
        self.round, self._action = self.round + 1, int(action)
        return Message(self.index, self.round, self._action, self._note[:size].tobytes())

    def step_in(self, world: World) -> Message:
        """Take a step with what a simulated world has for this robot."""
        sensed = world.sensed(self.index, self.learner)
        payoff, reached = world.payoff(self.index), int(world.joint_action[self.index])
        moved = None if reached == self._action else reached
        return self.step(world.inbox(self.index), payoff=payoff, sensed=sensed, reached=moved)

    def _sense(self, sensed: Any) -> None:
        form = type(self._sensed)
        if not isinstance(sensed, form):
            raise InputError(f"sensed: expected a {form.__name__}, found {quote(sensed)}")
        for own, given in zip(arrays_in(self._sensed), arrays_in(sensed), strict=True):
            own[...] = given

    def _receive(self, inbox: Iterable[Message]) -> None:
        self._inbox.sent[:] = 0
        for message in inbox:
            sender, sent, action, note = message
            if not (
                0 <= sender < len(self._newest)
                and 0 < sent < 2**31
                and IDLE <= action < self._choices[sender]
                and len(note) <= len(self._note)
            ):
                self.ignored += 1
            elif sender != self.index and sent > self._newest[sender]:
                self._newest[sender] = sent
                put(self._inbox, message)


def _step(
    policy: Any,
    memory: Any,
    heard: Any,
    sensed: Any,
    view: Any,
    inbox: Mail,
    note: Bytes,
    stream: Random,
    robot: int,
    round: int,
    action: int,
    payoff: float,
) -> tuple[int, int]:
    if round == 1:
        policy.begin(memory, view, turn_of(stream, robot, 0, action, payoff, sensed))
        prime(policy, heard, view, stream)
    listen(policy, heard, view, inbox)
    turn = turn_of(stream, robot, round, action, payoff, sensed)
    return act(policy, memory, heard, view, turn, note)
