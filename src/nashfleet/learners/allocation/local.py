"""`dsa` and `mgm`: local search, in which one robot at a time changes any one task.

Both rest exactly where no robot gains by changing alone. They start with each robot at the task
where its chance is highest, which ended better than a random start or the best pay-off.
"""

from typing import Annotated, ClassVar, Literal, NamedTuple

from pydantic import Field

from nashfleet.core.arrays import Floats
from nashfleet.core.jit import jitable, kernel
from nashfleet.core.limits import MAX_ROBOTS
from nashfleet.core.parts import Number, Whole
from nashfleet.core.protocol import IDLE, Turn
from nashfleet.learners.allocation.claims import Baseline, Claims, Own, as_heard
from nashfleet.learners.allocation.private import best_task
from nashfleet.world.crews import NOBODY, Terms

_ROUNDING = 1e-13  # as a share of a pay-off


@kernel
class Stochastic(NamedTuple):
    """A `Rule`: with some chance, take the best response if it gains anything."""

    activation: float

    def choose(self, own: Own, claims: Claims, terms: Terms, chances: Floats, turn: Turn) -> int:
        task = turn.action
        if turn.round == 1:
            task = _likeliest(terms, chances)
        elif turn.random.uniform(0) < self.activation:
            claims.stakes(terms, turn.robot, own.stakes)
            task, _ = _respond(own.stakes, terms, chances, task)
        own.tasks[0] = task
        return task


@kernel
class MaximumGain(NamedTuple):
    """A `Rule`: wish for the best response, and take it if no larger gain touches the same tasks.

    Every robot can tell which wishes come true, so it makes its next wish in the round in which
    they do, and a cycle takes one exchange of messages where the paper's takes two.
    """

    lag: int  # rounds that an exchange takes

    def choose(self, own: Own, claims: Claims, terms: Terms, chances: Floats, turn: Turn) -> int:
        if turn.round == 1:
            own.tasks[0] = _likeliest(terms, chances)
        elif (turn.round - 1) % self.lag == 0:
            _find_winners(own, claims, turn.robot)
            if _wins(own, turn.robot, own.tasks[0], own.tasks[1]):
                own.tasks[0] = own.tasks[1]
            for task in range(len(chances)):
                own.stakes[task] = terms.values[task]
            for other in range(len(claims.task)):
                task, chance, wish, wish_chance, _ = claims.of(other)
                if _wins(own, other, task, wish):
                    task, chance = wish, wish_chance
                if task != IDLE and other != turn.robot:
                    own.stakes[task] *= 1.0 - chance
            own.tasks[1], own.bid[0] = _respond(own.stakes, terms, chances, own.tasks[0])
        return int(own.tasks[0])


@jitable
def _find_winners(own: Own, claims: Claims, robot: int) -> None:
    """For each task, the robot with the largest gain of those that wish to leave or join it."""
    for task in range(len(own.rivals)):
        own.rivals[task] = NOBODY
    for other in range(len(claims.task)):
        task, _, wish, _, gain = claims.of(other)
        if other == robot:
            task, wish, gain = own.tasks[0], own.tasks[1], as_heard(own.bid[0])
        for touched in (task, wish):
            is_contested = gain > 0 and touched != IDLE
            if is_contested and (own.rivals[touched] == NOBODY or gain > own.stakes[touched]):
                own.rivals[touched], own.stakes[touched] = other, gain


@jitable
def _wins(own: Own, robot: int, task: int, wish: int) -> bool:
    leaves = task == IDLE or own.rivals[task] == robot
    return bool(leaves and (wish == IDLE or own.rivals[wish] == robot))


@jitable
def _respond(stakes: Floats, terms: Terms, chances: Floats, task: int) -> tuple[int, float]:
    """The best response and its gain, or else `task` and 0."""
    best, most = best_task(stakes, terms, chances, IDLE)
    if task == IDLE:
        return best, most
    worth = stakes[task] * chances[task]
    gain = most - (worth - terms.costs[task])
    return (best, gain) if gain > _ROUNDING * worth else (task, 0.0)


@jitable
def _likeliest(terms: Terms, chances: Floats) -> int:
    best, most = IDLE, 0.0
    for task in range(len(chances)):
        if chances[task] > most and chances[task] * terms.values[task] > terms.costs[task]:
            best, most = task, chances[task]
    return best


class DSA(Baseline):
    """The distributed stochastic algorithm of Zhang, Wang, Xing and Wittenburg."""

    name: Literal["dsa"] = "dsa"

    activation: Annotated[Number, Field(gt=0, le=1)] = 0.3
    """The chance that a robot responds best in a round."""

    def rule(self) -> Stochastic:
        return Stochastic(self.activation)


class MGM(Baseline):
    """Maximum gain messages, of Maheswaran, Pearce and Tambe."""

    name: Literal["mgm"] = "mgm"
    makes_wishes: ClassVar[bool] = True

    hops: Annotated[Whole, Field(ge=1, le=MAX_ROBOTS)] = 1
    """How many hops a wish is given to cross the team before robots act on it. With fewer than the
    network needs, robots move sooner, but may clash."""

    def rule(self) -> MaximumGain:
        return MaximumGain(self.hops * self._lag)
