"""One robot's learner, stepped by hand from the user's own loop."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from nashfleet.core.arrays import Bytes, allocate, arrays_in
from nashfleet.core.cache import compiled
from nashfleet.core.errors import InputError, ProtocolError, quote
from nashfleet.core.protocol import Game, Learner, Mail
from nashfleet.core.random import Random
from nashfleet.engine.turns import act, listen, prime, turn_of
from nashfleet.engine.world import World
from nashfleet.links.link import Link
from nashfleet.links.messages import Inbox, Message

_REMEMBERED_ACTIONS = 1024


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
        self.index, self.name = int(index), game.robot_names[index]
        self.learner = learner.suited_to(game, link or Link())
        self.round = 0
        """The round of its last step. Raise it to skip rounds that the team has already played."""

        self.ignored = 0
        """How many messages could not have come from this team."""

        self._seed, self._run = seed, run
        self._choices: list[int] = []
        self._action = int(self._enter(game).joint_action[index])

    def adopt(self, game: Game) -> None:
        """Play on in a changed game. The learner starts anew if there are more or fewer actions."""
        if game.robot_names != self.game.robot_names:
            raise InputError("game: expected one with the same robots")
        self._enter(game)

    def _enter(self, game: Game) -> World:
        # Of the world, a robot keeps where it starts and the view that all share. The rules come
        # from an arena that has not begun, which allows the actions of every stage.
        self.game, rules, robots = game, game.arena(), len(game.robot_names)
        world = World(game, seed=self._seed, run=self._run)
        if (choices := [rules.choices(robot) for robot in range(robots)]) != self._choices:
            self._choices, self._is_new = choices, True
            self.memory = allocate(self.learner.memory(game))
            self.heard = allocate(self.learner.heard(game))
            self.sensed = allocate(self.learner.sensed(game))
            """What it last sensed, if it senses. `step` may be given this, filled in anew."""

            self._note = np.zeros(self.learner.note_bytes(game), np.uint8)
            self._inbox = Inbox(self.index, choices, len(self._note))
        # In plain Python, a kernel's check of an action can cost as much as the whole step.
        allows = functools.partial(rules.allows, self.index)
        self._arena, self._allows = world.arena, functools.lru_cache(_REMEMBERED_ACTIONS)(allows)
        self._needs_payoff = not math.isnan(world.payoff(self.index))
        self.view = world.arena.reveal(world.instance)
        """What the game tells every robot. Its arrays may be changed between steps."""

        fixed = (
            self.learner.policy(game),
            self.memory,
            self.heard,
            self.sensed,
            self.view,
            self._inbox.mail,
            self._note,
            world.stream,
            self.index,
        )
        self._step = functools.partial(compiled(_step, *fixed, True, 0, 0, 0.0), *fixed)
        return world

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
            if not self._allows(reached):
                raise InputError(f"reached: robot {self.index} has no action {reached}")
            self._action = int(reached)
        measured = math.nan if payoff is None else float(payoff)
        if self._needs_payoff and not math.isfinite(measured):
            raise InputError(f"payoff: expected what the robot measures now, found {payoff}")
        if self.sensed is not None and sensed is not self.sensed:
            self._sense(sensed)
        if self.heard is not None:
            self.ignored += self._inbox.fill(inbox)
        round = self.round + 1
        self.game.unfold(self._arena, round)
        action, size = self._step(self._is_new, round, self._action, measured)
        if not (self._allows(action) and 0 <= size <= len(self._note)):
            raise ProtocolError.bad_move(self.learner.name, self.index, action)
        self.round, self._action, self._is_new = round, int(action), False
        return Message(self.index, self.round, self._action, self._note[:size].tobytes())

    def step_in(self, world: World) -> Message:
        """Take a step with what a simulated world has for this robot."""
        sensed = world.sensed(self.index, self.learner)
        payoff, reached = world.payoff(self.index), int(world.joint_action[self.index])
        moved = None if reached == self._action else reached
        return self.step(world.inbox(self.index), payoff=payoff, sensed=sensed, reached=moved)

    def _sense(self, sensed: Any) -> None:
        form = type(self.sensed)
        if not isinstance(sensed, form):
            raise InputError(f"sensed: expected a {form.__name__}, found {quote(sensed)}")
        for own, given in zip(arrays_in(self.sensed), arrays_in(sensed), strict=True):
            own[...] = given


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
    is_new: bool,
    round: int,
    action: int,
    payoff: float,
) -> tuple[int, int]:
    if is_new:
        policy.begin(memory, view, turn_of(stream, robot, 0, action, payoff, sensed))
        prime(policy, heard, view, stream)
    listen(policy, heard, view, inbox)
    turn = turn_of(stream, robot, round, action, payoff, sensed)
    return act(policy, memory, heard, view, turn, note)
