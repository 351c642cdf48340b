"""`greedy` and `cbba`: two ways for a team to arrive at the plan of sequential greedy.

Sequential greedy takes, again and again, the free robot and the task where it would add most. With
no costs, that earns at least half of the optimum (Fisher, Nemhauser and Wolsey 1978).
"""

from typing import ClassVar, Literal, NamedTuple

from nashfleet.core.arrays import Floats
from nashfleet.core.jit import jitable, kernel
from nashfleet.core.limits import MAX_ROUNDS
from nashfleet.core.protocol import IDLE, Turn
from nashfleet.learners.allocation.claims import Baseline, Claims, Own, outranks
from nashfleet.learners.allocation.private import best_task
from nashfleet.world.crews import Terms

_UNCHANGED = 1 - 1e-8  # of a bid, for what a note loses of it


@kernel
class Auctioning(NamedTuple):
    """A `Rule`. A robot works on the task that it bids for, and commits once it is sure to win.

    Bids only fall, so an old bid bounds the present one. A robot is sure once every higher bid is
    still good and is for a task of its own, since then they all win and none lowers another.
    """

    wait: int  # rounds with no new voice, after which robots never heard of are taken to be absent

    def choose(self, own: Own, claims: Claims, terms: Terms, chances: Floats, turn: Turn) -> int:
        if own.tasks[0] != IDLE:
            return int(own.tasks[0])
        claims.stakes(terms, turn.robot, own.stakes)
        task, own.bid[0] = best_task(own.stakes, terms, chances, IDLE)
        own.tasks[1] = task
        if (
            task != IDLE
            and self.knows_all(claims, turn.robot)
            and _is_sure(own, claims, terms, turn)
        ):
            own.tasks[0], own.tasks[1] = task, IDLE
        return task

    def knows_all(self, claims: Claims, robot: int) -> bool:
        everyone, newest = True, 1
        for other in range(len(claims.made)):
            if other != robot:
                everyone &= claims.made[other] > 0
                newest = max(newest, claims.first_heard[other])
        return everyone or bool(claims.clock[0] - newest >= self.wait)


@jitable
def _is_sure(own: Own, claims: Claims, terms: Terms, turn: Turn) -> bool:
    for task in range(len(own.rivals)):
        own.rivals[task] = task == own.tasks[1]
    for other in range(len(claims.wish)):
        wish, bid = claims.wish[other], claims.bid[other]
        if wish != IDLE and other != turn.robot and outranks(bid, other, own.bid[0], turn.robot):
            worth = own.stakes[wish] * claims.wish_chance[other]
            if own.rivals[wish] or worth < (bid + terms.costs[wish]) * _UNCHANGED:
                return False
            own.rivals[wish] = True
    return True


@kernel
class Outbidding(NamedTuple):
    """A `Rule`. A robot's bid for a task is what it adds after those that bid more for it.

    On one task the likelier robot always bids more, so a claim's chance stands for its bid.
    """

    def choose(self, own: Own, claims: Claims, terms: Terms, chances: Floats, turn: Turn) -> int:
        for task in range(len(chances)):
            own.stakes[task] = terms.values[task]
        for other in range(len(claims.task)):
            task, chance = claims.task[other], claims.chance[other]
            is_rival = task != IDLE and other != turn.robot
            if is_rival and outranks(chance, other, chances[task], turn.robot):
                own.stakes[task] *= 1.0 - chance
        own.tasks[0], _ = best_task(own.stakes, terms, chances, IDLE)
        return int(own.tasks[0])


class Greedy(Baseline):
    """Sequential greedy by auction: the highest bids commit for good, and the rest bid again."""

    name: Literal["greedy"] = "greedy"
    copes_with: ClassVar[tuple[str, ...]] = ("cost",)
    makes_wishes: ClassVar[bool] = True

    def rule(self) -> Auctioning:
        return Auctioning((self.silence or 1) * self._lag)

    def lapse(self) -> int:
        return MAX_ROUNDS  # a commitment is for good, and so is a bid until a newer one comes


class CBBA(Baseline):
    """The consensus-based auction of Choi, Brunet and How, with bids that let tasks be shared."""

    name: Literal["cbba"] = "cbba"

    def rule(self) -> Outbidding:
        return Outbidding()
