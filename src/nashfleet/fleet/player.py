"""One robot's run: its learner, and its own copy of the world.

With no coordinator, each robot moves its copy by the actions that it hears. The copy gives a
simulated patrol its readings, plays the scenario's link if asked to, and keeps the score. While
every frame arrives, all copies are the simulator's world, bit for bit.
"""

import struct
import zlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from nashfleet.core.limits import require_memory
from nashfleet.core.protocol import IDLE
from nashfleet.engine.robot import Robot
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.world import World
from nashfleet.fleet.lookout import Lookout
from nashfleet.fleet.results import Report
from nashfleet.fleet.wire import Frame
from nashfleet.games.assignment.amending import Change, added_tasks, amended
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.patrol.game import Patrol
from nashfleet.links.messages import HEADER_BYTES, Message
from nashfleet.world.site import Readings

_ROOM = 32  # tasks are made room for so many at a time, since more room takes a new learner


class Body(Protocol):
    """A real vehicle and its sensors, in a patrol."""

    def sense(self, lookout: Lookout, goal: int) -> int:
        """Fill in the lookout's readings, and return the state that the vehicle has reached."""


class Setup(NamedTuple):
    """How a robot plays a scenario."""

    runs: int = 1
    forever: bool = False
    simulates_link: bool = False  # whether to lose, garble and delay as the scenario's link does
    records: bool = False
    body: Body | None = None


class Player:
    """Robot `index` in one run. Rounds count from the start of that run."""

    def __init__(self, scenario: Scenario, index: int, run: int, setup: Setup) -> None:
        self.scenario, self.index, self.run, self._body = scenario, index, run, setup.body
        game, link, seed = scenario.game, scenario.link, scenario.seed
        self.robot = Robot(game, scenario.learner, index, link=link, seed=seed, run=run)
        self.world = World(game, link=link if setup.simulates_link else None, seed=seed, run=run)
        self.actions = self.world.joint_action.tolist()
        """The last that was heard of each robot."""

        self.layout = 0
        self._goals = self.world.joint_action.copy()
        # Several times quicker than NumPy, in a process that has just woken.
        self._set_goals = partial(
            struct.Struct(f"{len(self._goals)}i").pack_into, self._goals.data, 0
        )
        played = self.world.link
        is_perfect = played.same_for_all and not played.delay and not len(game.outages())
        self._is_lossy = self.robot.heard is not None and not is_perfect
        self._is_patrol = isinstance(game, Patrol)
        self._lookout = Lookout(game, index) if isinstance(game, Patrol) and setup.body else None
        sensed = self.robot.sensed
        self._sensor = None if sensed is None else self.world.sensor(index, sensed)
        self._missing: frozenset[int] = frozenset()
        self._changes: Sequence[Change] = []
        self._inbox: list[Any] = []
        self._note_bytes = self._notes = 0
        frames = scenario.rounds + 1 if setup.records else 0
        size = 50 * frames * (len(self.actions) + game.scene_size) * len(self.actions)
        require_memory(size, "this recording", "record fewer rounds")
        self._history = np.zeros((frames, len(self.actions)), np.int32)
        self._scenes = np.zeros((frames, game.scene_size), np.int32)
        if setup.records:
            self._record(0)

    def amend(self, missing: frozenset[int], changes: Sequence[Change]) -> None:
        """Go on without these robots, and with these changes to the tasks."""
        self._missing, self._changes = missing, changes
        if isinstance(game := self.scenario.game, Assignment):
            added = added_tasks(game, changes)
            self.layout = zlib.crc32("\n".join(added).encode()) & 0xFFFF
            self._move_to(-len(added) % _ROOM)
            self.robot.adopt(self.world.game)
        elif isinstance(game, Patrol):
            game.withdraw(self.world.arena, missing)

    def settle(self, round: int, frames: Mapping[int, Frame], first: int) -> None:
        """Bring the world to the end of `round`. Frames count rounds from `first` + 1."""
        world, actions, robots = self.world, self.actions, len(self.actions)
        notes: list[bytes | None] = [None] * robots
        inbox = self._inbox = []
        for sender, _, sent, action, layout, note, _ in frames.values():
            if sent > first and layout == self.layout:
                actions[sender] = action
                inbox.append((sender, sent - first, action, note))
                if sent - first == round:
                    notes[sender] = note
                    self._note_bytes += len(note)
        for robot in self._missing:
            actions[robot] = world.joint_action.item(robot) if self._is_patrol else IDLE
        self._notes += robots - notes.count(None)
        since = world.round + 1
        self._set_goals(*actions)
        world.carry_out(self._goals, notes, round)
        if since < len(self._history):
            self._record(since)

    def decide(self) -> Message:
        """The learner's next step."""
        world, robot = self.world, self.robot
        inbox = world.inbox(self.index) if self._is_lossy else self._inbox
        self._inbox = []
        robot.round = world.round
        if self._is_patrol:
            goal = self.actions[self.index]
            reached, payoff, sensed = self._sense(goal)
            moved = None if reached == goal else reached
            message = robot.step(inbox, payoff=payoff, sensed=sensed, reached=moved)
        else:
            message = robot.step(inbox)
        self.actions[self.index] = message.action
        return message

    def report(self) -> Report:
        """The run as this robot saw it, as if it ended now."""
        if self.world.game is not self.scenario.game:
            self._move_to(spare=0)
        world, game = self.world, self.world.game
        scores = np.zeros(len(game.metrics) + game.detail_size + 1)
        world.arena.score(world.instance, world.round, world.joint_action, scores)
        scores[-1] = HEADER_BYTES + self._note_bytes / max(self._notes, 1)
        return Report(
            run=self.run,
            missed=world.round * len(self.actions) - self._notes,
            missing=sorted(self._missing),
            changes=list(self._changes),
            scores=scores.tolist(),
            actions=world.joint_action.tolist(),
            history=self._history.tolist(),
            scenes=self._scenes.tolist(),
        )

    def _sense(self, goal: int) -> tuple[int, float, Readings | None]:
        """The state that the robot has reached, its pay-off there, and its readings."""
        if self._body and self._lookout:
            reached = self._body.sense(self._lookout, goal)
            present = {r: state for r, state in enumerate(self.actions) if r not in self._missing}
            return reached, self._lookout.share(present), self._lookout.readings
        payoff = self._sensor() if self._sensor else self.world.payoff(self.index)
        return self.world.joint_action.item(self.index), payoff, self.robot.sensed

    def _move_to(self, spare: int) -> None:
        """Carry the world over into the game as it is now."""
        game, seed = self.scenario.game, self.scenario.seed
        assert isinstance(game, Assignment)
        now = amended(game, seed, self.run, self._changes, self._missing, spare)
        old, fresh = self.world, World(now, seed=seed, run=self.run)
        kept: Any = old.arena
        old.arena = fresh.arena._replace(last=kept.last, switches=kept.switches, rest=kept.rest)  # type: ignore[attr-defined]
        old.game, old.instance = now, fresh.instance
        now.unfold(old.arena, old.round + 1)

    def _record(self, since: int) -> None:
        # To the end if the run is over, for it may stop at any round.
        stop = len(self._history) if self.world.over else self.world.round + 1
        self._history[since:stop] = self.world.joint_action
        self.world.arena.scene(self._scenes[since])
        self._scenes[since:stop] = self._scenes[since]
