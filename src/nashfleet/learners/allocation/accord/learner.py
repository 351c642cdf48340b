"""The settings of `accord`, and the room that a robot needs for it."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from nashfleet.core.arrays import blank
from nashfleet.core.parts import Number
from nashfleet.core.protocol import Learner
from nashfleet.learners.allocation.accord.offers import Offers, offers_layout, outlook_layout
from nashfleet.learners.allocation.accord.plan import plan_layout
from nashfleet.learners.allocation.accord.planning import Planner
from nashfleet.learners.allocation.accord.policy import Agreeing, Heard
from nashfleet.learners.allocation.accord.pulse import pulse_layout
from nashfleet.learners.allocation.accord.roster import roster_layout
from nashfleet.learners.allocation.accord.search import search_layout
from nashfleet.learners.allocation.accord.wire import NOTE_BYTES, Wire, wire_for
from nashfleet.learners.allocation.private import Allocator, Private
from nashfleet.world.crews import crews_layout

_CAUTION = 8.0


class Accord(Allocator):
    """Robots pool their best offers, improve a plan for the whole team, and adopt the best one."""

    name: Literal["accord"] = "accord"
    copes_with: ClassVar[tuple[str, ...]] = ("needs", "cost", "events")

    effort: Annotated[Number, Field(ge=0, le=1000)] = 1.0
    """How long a robot searches for a better plan each time, as a multiple of the usual."""

    reluctance: Annotated[Number, Field(ge=0, le=1)] = 0.03
    """After a change in mid-run, what a new plan must gain for each robot that it moves, as a share
    of what a robot adds on average. More gives fewer switches, and a slightly worse plan."""

    caution: Annotated[Number, Field(ge=0, le=100)] | None = None
    """How strongly robots keep to nearby tasks while some of the team have never been heard of.
    Left out: 8 on a link with a range, where those may be at work unheard, and otherwise 0."""

    def suited_to(self, game: Any, link: Any) -> Learner:
        super().suited_to(game, link)
        usual = 0.0 if link.range is None else _CAUTION
        return self.model_copy(update={"caution": usual}) if self.caution is None else self

    def shares_heard(self, link: Any) -> bool:
        # A robot counts its own last note at once, and with a delay that is not among the others.
        return super().shares_heard(link) and link.delay == 0

    def policy(self, game: Any) -> Private:
        planner = Planner(self.effort, self.reluctance)
        return Private(Agreeing(_wire(game), planner, self.caution or 0.0))

    def memory(self, game: Any) -> Offers:
        return offers_layout(_wire(game).offers, game.action_count)

    def heard(self, game: Any) -> Heard:
        wire = _wire(game)
        roster = roster_layout(wire.robots, wire.tasks)
        return Heard(
            pulse_layout(),
            blank(NOTE_BYTES, dtype=np.uint8),
            roster,
            plan_layout(wire.robots, wire.parts),
            crews_layout(wire.robots, game.terms),
            outlook_layout(wire.tasks),
            search_layout(roster.offered, wire.tasks),
        )

    def note_bytes(self, game: Any) -> int:
        return NOTE_BYTES


def _wire(game: Any) -> Wire:
    return wire_for(len(game.robot_names), game.action_count)
