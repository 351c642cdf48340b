"""Whether and when play settles.

Play has settled from the round in which the robots last changed anything, if what they do is an
equilibrium and they have kept to it for `patience` rounds.
"""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, StrictBool

from nashfleet.core.arrays import Ints, allocate, blank
from nashfleet.core.jit import kernel
from nashfleet.core.limits import MAX_ROUNDS
from nashfleet.core.parts import Whole
from nashfleet.core.protocol import Game

SETTLING_METRICS = ("settled", "settled_round")


@kernel
class Rest(NamedTuple):
    """How long play has stood still."""

    patience: int
    stop: bool
    since: Ints  # [0]: the round of the last change

    def disturb(self, round: int) -> None:
        self.since[0] = round

    def has_lasted(self, round: int) -> bool:
        return bool(round - self.since[0] + 1 >= self.patience)

    def may_stop(self, round: int) -> bool:
        """Whether the run should end now if this is an equilibrium. A rest is asked only once."""
        return self.stop and bool(round - self.since[0] + 1 == self.patience)


class Settles(Game):
    """A game whose play can come to rest."""

    patience: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)] = 5
    """For how many rounds an equilibrium must hold to count as settled."""

    stop_when_settled: StrictBool = False
    """Whether a run ends as soon as play has settled."""

    def rest(self, pace: int = 1) -> Rest:
        """The kernel, for a game in which it takes `pace` rounds to see all that robots do."""
        since = allocate(blank(1, dtype=np.int64))
        return Rest(self.patience * pace, self.stop_when_settled, since)
