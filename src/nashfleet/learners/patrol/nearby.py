"""What the baselines share that pick a nearby cell and walk to it."""

import math
from typing import Any, ClassVar

from nashfleet.core.jit import jitable, widen
from nashfleet.core.parts import Positive
from nashfleet.core.protocol import Learner
from nashfleet.world.search import FAR, Search, moves_away, spot_of, way_back
from nashfleet.world.site import Site
from nashfleet.world.steering import DETOUR


class Nearby(Learner):
    plays: ClassVar[tuple[str, ...]] = ("patrol",)
    beyond_sight: ClassVar[int]  # cells that `reach` adds to the radius, if it is left out

    reach: Positive | None = None
    """How far round itself a robot considers cells. Left out: a little beyond its sight."""

    def suited_to(self, game: Any, link: Any) -> Learner:
        super().suited_to(game, link)
        sight = max(footprint.radius for footprint in game.footprints)
        usual = sight + self.beyond_sight * game.terrain.cell
        return self.model_copy(update={"reach": self.reach or usual})

    def depth(self, game: Any) -> int:
        """`reach` in moves."""
        return max(math.ceil(min(self.reach / game.terrain.cell, game.free.size) - 1e-9), 1)


@jitable
def head_for(appraiser: Any, search: Search, site: Site, robot: int, target: int) -> int:
    """The action that brings a robot nearer to a cell, given a search from where it is.

    That is one move, or for a vehicle, which cannot turn at once, as far as it can find its way.
    """
    goal = target
    if moves_away(search, spot_of(site.grid, search, target)) < FAR:
        goal = way_back(site.grid, search, target, DETOUR if site.patience else 1)
    seen_from = widen(search.queue[0, 0]) if site.patience else goal
    return site.state(goal, _best_setting(appraiser, site, robot, seen_from))


@jitable
def _best_setting(appraiser: Any, site: Site, robot: int, cell: int) -> int:
    """The setting with which a robot at a cell sees the most by `appraiser.worth`."""
    best, most = 0, -1.0
    for setting in range(site.settings[robot] if site.settings[robot] > 1 else 0):
        worth = 0.0
        for entry in site.sight.entries(cell, site.lens(robot, setting)):
            worth += appraiser.worth(site.grid, widen(site.sight.cell(cell, entry)))
        if worth > most:
            best, most = setting, worth
    return best
