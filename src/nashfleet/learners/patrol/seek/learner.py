"""The `seek` learner as users state it."""

import math
from typing import Any, ClassVar, Literal

import numpy as np

from nashfleet.core.parts import Chance
from nashfleet.core.protocol import Learner
from nashfleet.learners.patrol.seek.policy import Memory, Seeker, memory_layout
from nashfleet.learners.patrol.seek.reports import NOTE_BYTES, Reports, reports_layout
from nashfleet.world.regions import label_parts
from nashfleet.world.site import Readings

_NEAR = 20.0  # footprints that a robot surveys round itself
_NEAR_CELLS = 100, 1200


class Seek(Learner):
    """Charts the interest, and goes where it adds most to what the team sees. The default."""

    name: Literal["seek"] = "seek"
    plays: ClassVar[tuple[str, ...]] = ("patrol",)
    hears_alike: ClassVar[bool] = True

    sweep: Chance = 0.01
    """The share of the best pay-off that a robot gives up to look elsewhere: with 0 it searches
    only when it sees nothing of worth, and with 1 it never stops."""

    def policy(self, game: Any) -> Seeker:
        radius = max(footprint.radius for footprint in game.footprints) / game.terrain.cell
        sight = min(max(math.floor(radius + 1e-9), 1), max(game.free.shape))
        return Seeker(self.sweep, sight, label_parts(game.free).ravel())

    def memory(self, game: Any) -> Memory:
        near = np.clip(_NEAR * len(game.readings_layout().cells), *_NEAR_CELLS)
        return memory_layout(game.free.size, int(near))

    def heard(self, game: Any) -> Reports:
        return reports_layout(len(game.robot_names))

    def sensed(self, game: Any) -> Readings:
        layout: Readings = game.readings_layout()
        return layout

    def note_bytes(self, game: Any) -> int:
        return NOTE_BYTES
