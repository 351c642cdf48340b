"""What a robot is about, and when it gives that up. It is always doing one of three things.

    holding    its goal is near, and is appraised anew each time that it thinks
    heading    its goal is far, and keeps the score that it had when the robot set out
    sweeping   its goal is a cell that is long unseen, and it has given up a score to go there

Sweeping is paid for. A robot saves `sweep` in each round, sets out when it has saved enough, and
spends what it would have gained by staying. So robots that add little do most of the searching.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import blank
from nashfleet.core.jit import jitable, kernel
from nashfleet.learners.patrol.seek.appraisal import Appraiser
from nashfleet.learners.patrol.seek.chart import Chart
from nashfleet.learners.patrol.seek.routes import UNREACHED, Wave, spread, wave_layout
from nashfleet.world.site import Site
from nashfleet.world.steering import DETOUR

HOLDING, HEADING, SWEEPING = range(3)

_RESOLVE = 1.3  # how many times better than a far goal another must be
_FARE = 20.0  # rounds of its present score that a robot saves before it sweeps
_CREDIT = 20.0  # rounds of the best pay-off that it may spend beyond its savings
_FUTILE = 0.02  # a score that is not worth staying for
_RISEN = 0.5  # the gain in height that makes a slope a better guide than the one that it went by
_SEARCH_RATE = 300  # cells that the search for a way may reach, for each round that it is kept

_PLAN = np.dtype(
    [
        ("doing", np.int64),
        ("goal", np.int64),  # a state
        ("score", np.float64),  # of the goal, or what was given up to sweep
        ("since", np.int64),  # the round in which it set out
        ("height", np.float64),  # of its slope then
        ("deadline", np.int64),  # by when a vehicle should have seen the goal
        ("home", np.int64),  # the cell that it last held
        ("savings", np.float64),
    ]
)


@kernel
class Plan(NamedTuple):
    now: NDArray[np.void]  # [0]
    way: Wave  # from the goal

    def begin(self, site: Site, state: int) -> None:
        now, cell = self.now[0], site.split(state)[0]
        now["doing"], now["goal"], now["home"] = HOLDING, state, cell
        now["since"], now["deadline"], now["savings"] = 0, 1, 0.0
        spread(site.grid, self.way, cell, cell)

    def keep_accounts(self, chart: Chart, sweep: float) -> None:
        now = self.now[0]
        now["savings"] += sweep
        if now["doing"] == SWEEPING:
            lost = max(now["score"] - chart.share(chart.gauge[0]["alone"]), 0.0)
            now["savings"] -= 2 * (1 - sweep) * lost  # the way back costs as much

    def is_over(self, appraiser: Appraiser) -> bool:
        """Whether a far goal has been seen. Any that a vehicle cannot get to is written off."""
        now, site, round = self.now[0], appraiser.site, appraiser.round
        cell, setting = site.split(now["goal"])
        if appraiser.chart.cells[cell]["seen"] == round:
            now["deadline"] = round + 2 * site.patience
            return bool(now["doing"] != HOLDING)
        if site.patience == 0 or round <= now["deadline"]:
            return False
        for entry in site.sight.entries(cell, site.lens(appraiser.robot, setting)):
            appraiser.chart.write_off(site.sight.cell(cell, entry), round)
        return True

    def stands(self, appraiser: Appraiser, height: float, score: float, sweep: float) -> bool:
        """Whether to keep to a far goal, when the best other has this score."""
        now = self.now[0]
        if now["doing"] == HOLDING or self.is_void(appraiser):
            return False
        if now["doing"] == SWEEPING:
            return not (self.is_tempted(score, sweep) or self.is_overdrawn(score))
        risen = self.has_rested(appraiser.round) and height > now["height"] + _RISEN
        return not risen and score <= _RESOLVE * now["score"]

    def sweeps(self, appraiser: Appraiser, score: float, sweep: float) -> bool:
        """Whether to look at what is long unseen, rather than take this score."""
        now = self.now[0]
        if is_futile(score):
            return True
        if now["doing"] == SWEEPING:
            return now["savings"] > 0 and not (
                self.is_void(appraiser) or self.is_tempted(score, sweep)
            )
        return bool(now["doing"] == HOLDING and now["savings"] > _FARE * (1 - sweep) * score)

    def is_tempted(self, score: float, sweep: float) -> bool:
        return bool(score > _RESOLVE * self.now[0]["score"] + sweep + _FUTILE)

    def is_overdrawn(self, score: float) -> bool:
        """Whether a sweep has cost too much to finish, as where a way is longer than it looked."""
        return bool(self.now[0]["savings"] < -_CREDIT and not is_futile(score))

    def is_void(self, appraiser: Appraiser) -> bool:
        upset = appraiser.chart.gauge[0]["upset"] > self.now[0]["since"]
        return bool(upset) and self.has_rested(appraiser.round)

    def has_rested(self, round: int) -> bool:
        """Whether the last search has been kept for long enough to afford another."""
        return bool((round - self.now[0]["since"]) * _SEARCH_RATE >= self.way.reached[0])

    def set_out(
        self, appraiser: Appraiser, doing: int, goal: int, score: float, height: float
    ) -> None:
        now, site = self.now[0], appraiser.site
        if now["doing"] == HOLDING:
            now["home"] = self.way.start()
        if now["doing"] == SWEEPING and doing != SWEEPING:
            now["savings"] = min(now["savings"], 0.0)  # or it would leave its find at once
        if now["doing"] != SWEEPING or doing != SWEEPING or is_futile(score):
            now["score"] = min(max(score, 0.0), 1.0) if doing == SWEEPING else score
        now["doing"], now["goal"] = doing, goal
        now["since"], now["height"] = appraiser.round, height
        if site.split(goal)[0] != self.way.start():
            spread(site.grid, self.way, site.split(goal)[0], appraiser.cell)
            now["deadline"] = (
                appraiser.round + (2 + self.way.moves_to(appraiser.cell)) * site.patience
            )

    def ahead(self, site: Site, here: int) -> int:
        """One move on; or for a vehicle, which cannot turn at once, as far as it finds its way."""
        if self.way.moves_to(here) == UNREACHED:  # the vehicle has strayed
            spread(site.grid, self.way, self.way.start(), here)
        return self.way.towards_start(site.grid, here, DETOUR if site.patience else 1)


@jitable
def is_futile(score: float) -> bool:
    return score < _FUTILE


def plan_layout(cells: int) -> Plan:
    return Plan(blank(1, dtype=_PLAN), wave_layout(cells, cells))
