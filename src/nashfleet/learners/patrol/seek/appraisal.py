"""What a robot expects to add to the team's view by holding a state.

    worth(q) = interest(q)/top · confidence(q) · vacancy(q)
    score(state) = mean over its footprint of worth(q) · H/(H + moves to get there)

A cell that a teammate sees adds nothing, so `vacancy` is the chance that none does. It is 0 where
one has said that it will look. For teammates that are not heard, it starts from the overlap that
the robot last saw there, and relaxes to a prior. H is how long the picture is expected to last.
"""

import math
from typing import Any, NamedTuple

from nashfleet.core.jit import jitable, kernel, seldom, widen
from nashfleet.learners.patrol.seek.chart import Chart
from nashfleet.learners.patrol.seek.reports import NO_CLAIM, Reports
from nashfleet.learners.patrol.seek.routes import apart
from nashfleet.learners.patrol.seek.slope import Slope
from nashfleet.world.grid import Place
from nashfleet.world.motion import point_in
from nashfleet.world.site import Site

_WARINESS = 0.5  # confidence is 1/(1 + this × doubt)
_VACANCY = 0.6  # the prior
_RECALL = 10.0  # rounds after which a remembered overlap counts half, just after an upset
_SETTLING = 1.0  # what each quiet round adds to that, as the team comes to rest
_HORIZON = 1.0  # H, as a share of the mean time in which the clock goes forward by 1
_LEAST_HORIZON = 20.0
_FRESH = 12  # rounds for which a report counts, besides the link's delay
_NOISE_MARGIN = 1.0  # standard errors, since the best of many noisy sums is too high


@kernel
class Appraiser(NamedTuple):
    """One robot's judgement in one round. Each cell's worth is worked out once in a round."""

    chart: Chart
    reports: Reports
    site: Site
    robot: int
    round: int
    here: Place
    sight: int  # the most cells that any robot sees along an axis
    most_in_view: int  # of this robot
    delay: int
    unheard: float  # the share of teammates whose claims are not known

    def hears(self, robot: int) -> bool:
        sent = self.reports.of[robot]["round"]
        return bool(robot != self.robot and sent > max(self.round - self.delay - _FRESH, 0))

    def believes(self, robot: int) -> bool:
        """Whether a teammate's report is of the world as it is now."""
        sent, upset = self.reports.of[robot]["round"], self.chart.gauge[0]["upset"]
        return self.hears(robot) and sent >= upset

    def heed_claims(self, around: Place, within: int) -> None:
        """Write off what teammates mean to watch near a place, unless this robot is there first."""
        for robot in range(len(self.reports.of)):
            report = self.reports.of[robot]
            claimed = point_in(report["claimed_place"])
            if apart(claimed, around) > within + 2 * self.sight or report["claim"] == NO_CLAIM:
                continue
            lag = apart(point_in(report["place"]), claimed) - apart(self.here, claimed)
            if self.hears(robot) and lag <= self.sight:
                cell, setting = self.site.split(widen(report["claim"]))
                for entry in self.site.sight.entries(cell, self.site.lens(robot, setting)):
                    seen = self.chart.cells[self.site.sight.cell(cell, entry)]
                    seen["priced"], seen["worth"] = self.round, 0.0

    def learn_from(self, robot: int) -> None:
        """Take a teammate's word for what is in its footprint."""
        report, site, gauge = self.reports.of[robot], self.site, self.chart.gauge[0]
        gauge["top"] = max(gauge["top"], self.reports.level(robot))
        (cell, setting), slope = site.split(widen(report["state"])), self.reports.slope(robot)
        for entry in site.sight.entries(cell, site.lens(robot, setting)):
            index = site.sight.cell(cell, entry)
            self.chart.guess(index, site.grid.place(widen(index)), slope)
            seen = self.chart.cells[index]
            if seen["seen"] < report["round"]:
                seen["seen"], seen["taken"] = report["round"], 0.0

    def price(self, index: Any, slope: Slope) -> None:
        chart, cell, gauge = self.chart, self.chart.cells[index], self.chart.gauge[0]
        chart.guess(index, self.site.grid.place(widen(index)), slope)
        vacancy = _VACANCY
        if cell["seen"] >= max(gauge["upset"], 1):
            recall = _RECALL + _SETTLING * (self.round - gauge["upset"])
            vacancy += (1 - cell["taken"] - vacancy) * recall / (recall + self.round - cell["seen"])
        vacancy = 1 - self.unheard * (1 - vacancy)
        cell["priced"] = self.round
        cell["worth"] = cell["interest"] * vacancy / (gauge["top"] * (1 + _WARINESS * chart.doubt(index)))

    def discount(self, moves: int) -> float:
        lasts = _HORIZON * (self.round + 100) / (self.chart.gauge[0]["clock"] + 1)
        return float(1 / (1 + moves / max(lasts, _LEAST_HORIZON)))

    def margin(self) -> float:
        """How much of the best score may be mere noise."""
        gauge = self.chart.gauge[0]
        return float(_NOISE_MARGIN * gauge["noise"] / gauge["top"] / math.sqrt(self.most_in_view))


@seldom
def gain(appraiser: Appraiser, slope: Slope, cell: int, setting: int) -> float:
    """The score of a state before its discount, guessing by `slope` where nothing is known."""
    site, total = appraiser.site, 0.0
    for entry in site.sight.entries(cell, site.lens(appraiser.robot, setting)):
        index = site.sight.cell(cell, entry)
        if appraiser.chart.cells[index]["priced"] != appraiser.round:
            appraiser.price(index, slope)
        total += appraiser.chart.cells[index]["worth"]
    return total / appraiser.most_in_view


@jitable
def best_setting(appraiser: Appraiser, slope: Slope, cell: int) -> tuple[int, float]:
    """The setting that gains the most at a cell, and its gain."""
    best, most = 0, -math.inf
    for setting in range(appraiser.site.settings[appraiser.robot]):
        gained = gain(appraiser, slope, cell, setting)
        if gained > most:
            best, most = setting, gained
    return best, most
