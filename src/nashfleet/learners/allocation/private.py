"""The narrow view of a robot that knows the tasks, but no chances except its own."""

from collections.abc import Collection
from typing import Any, ClassVar, NamedTuple, Protocol

from nashfleet.core.arrays import Bytes, Floats
from nashfleet.core.errors import SettingError
from nashfleet.core.jit import jitable, kernel
from nashfleet.core.protocol import IDLE, Learner, Mail, Turn
from nashfleet.core.random import Random
from nashfleet.world.crews import Terms

_DEMANDS = {
    "needs": ("tasks that need several robots", "accord can"),
    "cost": ("a cost of acting", "accord, cbba, dsa, greedy and mgm can"),
    "events": ("events", "accord, cbba, dsa, mgm and mmaf can"),
}


class Negotiator(Protocol):
    """As a `Talker`, but in place of the view it gets the `terms` and its own `chances`."""

    def prime(self, heard: Any) -> None: ...

    def listen(self, heard: Any, terms: Terms, inbox: Mail) -> None: ...

    def decide(self, own: Any, heard: Any, terms: Terms, chances: Floats, turn: Turn) -> int: ...

    def speak(
        self, own: Any, heard: Any, terms: Terms, chances: Floats, turn: Turn, note: Bytes
    ) -> int: ...

    def begin(self, own: Any) -> None: ...


@kernel
class Private(NamedTuple):
    """A `Talker` that keeps the teammates' chances from a `Negotiator`, so it cannot use them."""

    inner: Negotiator

    def prime(self, heard: Any, view: Any, random: Random) -> None:
        self.inner.prime(heard)

    def begin(self, memory: Any, view: Any, turn: Turn) -> None:
        self.inner.begin(memory)

    def listen(self, heard: Any, view: Any, inbox: Mail) -> None:
        self.inner.listen(heard, _terms(view), inbox)

    def decide(self, memory: Any, heard: Any, view: Any, turn: Turn) -> int:
        if not view.working[turn.robot]:
            return IDLE
        return self.inner.decide(memory, heard, _terms(view), view.success[turn.robot], turn)

    def speak(self, memory: Any, heard: Any, view: Any, turn: Turn, note: Bytes) -> int:
        if not view.working[turn.robot]:
            return 0
        return self.inner.speak(memory, heard, _terms(view), view.success[turn.robot], turn, note)


class Allocator(Learner):
    """A learner whose policy is `Private`."""

    plays: ClassVar[tuple[str, ...]] = ("assignment",)
    hears_alike: ClassVar[bool] = True
    copes_with: ClassVar[tuple[str, ...]] = ("cost", "events")

    def suited_to(self, game: Any, link: Any) -> Learner:
        super().suited_to(game, link)
        require_coping(self.name, game, self.copes_with)
        return self


def require_coping(learner: str, game: Any, copes_with: Collection[str]) -> None:
    """Refuse an assignment that asks more of a learner than it can do, and say which can."""
    for demand, (what, advice) in _DEMANDS.items():
        if demand in game.demands and demand not in copes_with:
            raise SettingError(("learner", "name"), f"{learner} cannot allow for {what}; {advice}")


@jitable
def best_task(stakes: Floats, terms: Terms, chances: Floats, besides: int) -> tuple[int, float]:
    """The task at which a robot adds most, the first of equals, and what it adds; or `IDLE`."""
    best, most = IDLE, 0.0
    for task in range(len(stakes)):
        adds = stakes[task] * chances[task] - terms.costs[task]
        if adds > most and task != besides:
            best, most = task, adds
    return best, most


@jitable
def _terms(view: Any) -> Terms:
    return Terms(view.values, view.costs, view.needs)
