"""The protocol between learners, games and whatever drives them.

A learner is written once, for one robot, without I/O. Each round, the driver (the simulator, a
`Robot`, a GPU kernel) calls for each robot

    listen(heard, view, inbox)                 if the learner talks
    decide(memory, heard, view, turn)          → the action
    speak(memory, heard, view, turn, note)     if the learner talks

`view` is what the game tells every robot. `heard` is what follows from messages alone, and
`memory` is all else that the robot keeps. Both are nests of arrays that the driver owns.

Each side has two halves. A `Part` (`Learner`, `Game`) holds the user's settings and does the
checking and allocating. A kernel (`Policy`, `Arena`) is a `NamedTuple` whose methods only compute.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Bytes, Floats, Ints
from nashfleet.core.errors import Mismatch, ProtocolError
from nashfleet.core.parts import Part
from nashfleet.core.random import Random

IDLE = -1
"""The action of a robot that does nothing."""


class Turn(NamedTuple):
    """What one robot knows of its own situation in one round."""

    robot: int
    round: int  # 0 is the start; the first decision is in round 1
    action: int  # what it is doing now
    payoff: float  # what it measured that action to pay; NaN in a game that does not say
    random: Random  # this robot's own, for this round alone
    sensed: Any  # what else it alone senses, laid out by the learner's `sensed`; or None


class Mail(NamedTuple):
    """At most one message from each robot. Every array has a row per speaker."""

    sent: Actions  # the round in which it was sent; 0 where there is no message
    actions: Actions
    sizes: Actions  # how many bytes of the note are in use
    notes: Bytes


class Policy(Protocol):
    """One robot's way of choosing."""

    def begin(self, memory: Any, view: Any, turn: Turn) -> None:
        """Set up `memory`, which may hold an earlier run's, in round 0."""

    def decide(self, memory: Any, heard: Any, view: Any, turn: Turn) -> int:
        """The next action. This may change `memory`, but only reads `heard`."""


class Talker(Policy, Protocol):
    """A policy that also sends and receives a message each round."""

    def prime(self, heard: Any, view: Any, random: Random) -> None:
        """Set `heard` to what is believed before any message. All robots get the same `random`."""

    def listen(self, heard: Any, view: Any, inbox: Mail) -> None:
        """Take in what has arrived since the last round, which may be nothing."""

    def speak(self, memory: Any, heard: Any, view: Any, turn: Turn, note: Bytes) -> int:
        """Write what goes out with the new action into `note`, and return its size."""


class Stage(Protocol):
    """A kernel for one part of `Talker.listen`, in pieces that a GPU can do all at once."""

    @property
    def pieces(self) -> int:
        """How many there are."""

    def listen(self, heard: Any, view: Any, inbox: Mail, piece: int) -> None:
        """Do one piece, changing nothing that another reads or writes."""


class Arena(Protocol):
    """The true state of a game. `instance` holds what was drawn for the run in play."""

    def begin(self, instance: Any, actions: Actions) -> None:
        """Start a run, and write each robot's action of round 0."""

    def reveal(self, instance: Any) -> Any:
        """The `view`: what every robot may know."""

    def payoff(self, robot: int) -> float:
        """What the robot measures its present action to pay, or NaN."""

    def choices(self, robot: int) -> int:
        """How many actions there are for the robot to name; before `begin`, at any time."""

    def allows(self, robot: int, action: int) -> bool:
        """Whether `advance` can take this action; before `begin`, whether it ever can."""

    def distance(self, instance: Any, robot: int, other: int) -> float:
        """How far apart two robots are now, for the link's range."""

    def advance(self, instance: Any, round: int, actions: Actions) -> bool | None:
        """Carry out a round's joint action. Returning True ends the run.

        Where a robot falls short of its action, as a vehicle may, write what it reached instead.
        """

    def scene(self, out: Actions) -> None:
        """Write what a recording keeps of this round, besides the actions."""

    def score(self, instance: Any, round: int, actions: Actions, out: Floats) -> None:
        """Write the metrics of a run whose last round is `round`, and then its details."""


class Sensing(Arena, Protocol):
    """An arena in which a robot can sense more than its pay-off."""

    def sense(self, instance: Any, robot: int, sensed: Any) -> None:
        """Write what the robot alone senses now."""


def _require_tuples(part: type, *keys: str) -> None:
    """A word in brackets with no comma would be read letter by letter."""
    for key in keys:
        if isinstance(word := getattr(part, key), str):
            raise ProtocolError(f'{part.__name__}.{key}: expected a tuple, as in ("{word}",)')


class Game(Part):
    """A problem for a team."""

    kind: str

    metrics: ClassVar[tuple[str, ...]] = ()
    default_rounds: ClassVar[int] = 100
    scene_size: ClassVar[int] = 0

    played_by: ClassVar[tuple[str, ...]] = ()
    """Learners that can play it, though they do not name its kind. The first is its default."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        _require_tuples(cls, "metrics", "played_by")

    @property
    @abstractmethod
    def robot_names(self) -> tuple[str, ...]:
        """A name for each robot, in the order of every array."""

    @property
    def has_positions(self) -> bool:
        """Whether `Arena.distance` means anything."""
        return True

    @property
    def voices(self) -> list["Voice"]:
        """What each row of a robot's beliefs is about."""
        choices, names = self.arena().choices, enumerate(self.robot_names)
        return [Voice(n, name, tuple(map(str, range(choices(n))))) for n, name in names]

    @property
    def detail_size(self) -> int:
        """How many numbers `Arena.score` writes after the metrics."""
        return 0

    def suited_to(self, rounds: int) -> "Game":
        """This game, with the settings that depend on the length of a run filled in."""
        return self

    def outages(self) -> Ints:
        """Rows of a robot, the first round in which it is off the air, and the first back on it."""
        return np.zeros((0, 3), np.int64)

    def unfold(self, arena: Any, round: int) -> None:
        """Bring the view of an arena that nobody advances, a `Robot`'s, to this round."""

    def working_bytes(self) -> int:
        """About how much memory one arena and the drawing of one instance take."""
        return 0

    def instances(self, seed: int, runs: range) -> Any:
        """A `NamedTuple` of what is drawn for these runs, with a row per run in each array."""
        return None

    @abstractmethod
    def arena(self) -> Arena:
        """A new arena, for one thread."""

    def describe(self) -> dict[str, Any]:
        """What the game was read as, in JSON values."""
        return {"players": len(self.robot_names), "robots": list(self.robot_names)}

    def decode(self, actions: NDArray[Any]) -> NDArray[Any]:
        """Actions in the form that users see."""
        return actions

    def recording(self, actions: Actions, scenes: Actions) -> Mapping[str, NDArray[Any]]:
        """The arrays of a recording, from `actions[run, round, robot]` with its round 0."""
        return {"actions": actions[:, 1:]}

    def findings(self, seed: int, details: Floats) -> dict[str, Any]:
        """More keys for a result, in JSON values, from `details[run, number]`."""
        return {}

    def by_run(self, details: Floats) -> dict[str, Any]:
        """What Python users may want of `details`, as arrays with a row per run."""
        return {}

    def optimum(self, seed: int, runs: int, threads: int, effort: float) -> "Optimum | None":
        """The best that a central planner could do in each run, where the game can say."""
        return None

    def floor(
        self, seed: int, runs: int, rounds: int, threads: int, effort: float
    ) -> "Floor | None":
        """The least that an error could have been in each run, where the game can say."""
        return None


class Floor(NamedTuple):
    """Per run, the least possible `metric`; NaN where there is none, or it was not worked out."""

    metric: str
    kind: str  # what `values` are: "exact", "best found" (so never too low) or "bound"
    values: Floats
    bound: Floats  # never too high
    sampled: bool  # whether some rounds stood for the rest, which makes both estimates


class Voice(NamedTuple):
    """What one belief is about: a robot, perhaps as one type or in one stage."""

    robot: int
    name: str
    actions: tuple[str, ...]


class Optimum(NamedTuple):
    """Per run, `found` ≤ the largest possible `metric` ≤ `bound`. They meet where it is exact."""

    metric: str
    found: Floats
    bound: Floats
    actions: Actions  # a joint action that earns `found`


class Learner(Part):
    """A way for each robot to learn."""

    name: str

    plays: ClassVar[tuple[str, ...]] = ()
    """The kinds of game that it can play."""

    plays_on_gpu: ClassVar[tuple[str, ...]] = ()
    """Those of them in which it is known to run on a GPU, where all robots decide at once."""

    hears_alike: ClassVar[bool] = False
    """Promises that a robot acts the same whether or not its own messages come back to it.

    On a perfect link the simulator then keeps one `heard` for the whole team.
    """

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        _require_tuples(cls, "plays")

    def shares_heard(self, link: Any) -> bool:
        """Whether one `heard` will do for the whole team on this link."""
        return bool(self.hears_alike and link.same_for_all)

    def can_play(self, game: Game) -> bool:
        """Whether it names the game's kind, or the game names it."""
        return game.kind in self.plays or self.name in game.played_by

    def suited_to(self, game: Any, link: Any) -> "Learner":
        """This learner, with the settings that depend on the game and the link filled in."""
        if not self.can_play(game):
            raise Mismatch(self.name, game.kind)
        return self

    @abstractmethod
    def policy(self, game: Any) -> Policy:
        """The kernel."""

    def memory(self, game: Any) -> Any:
        """One robot's `memory`, as a `NamedTuple` of `blank` arrays, or None."""
        return None

    def heard(self, game: Any) -> Any:
        """One robot's `heard`, likewise. A learner talks if this is not None."""
        return None

    def stages(self, game: Any) -> Sequence[Stage]:
        """Stages that together do what `listen` does; or none, and a GPU calls that whole."""
        return ()

    def sensed(self, game: Any) -> Any:
        """Room for `Sensing.sense` to write in, likewise, or None if the pay-off is enough."""
        return None

    def note_bytes(self, game: Any) -> int:
        """The longest note that it sends with an action."""
        return 0

    def beliefs(self, game: Any, robot: int, memory: Any, heard: Any) -> dict[str, Any]:
        """What a robot believes now: new arrays, and lists that label them and never change."""
        return {}
