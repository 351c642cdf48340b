"""What a robot expects to add to the team's view by holding a state.

    worth(q) = interest(q) · vacancy(q) / (1 + wariness · doubt(q))
    gain     = Σ_{q in footprint} worth(q), as a share of a whole footprint at the top level
    score    = gain · H / (H + moves to get there)

A cell that a teammate sees adds nothing, so `vacancy` is the chance that none does. It is 0 where
one has said that it will stay. For teammates that are not heard, it starts from the overlap that
the robot last saw there, and relaxes to what the crowd is like. H is how long a picture lasts.
"""

import math
from typing import Any, NamedTuple

from nashfleet.core.arrays import Actions
from nashfleet.core.jit import jitable, kernel, seldom, widen
from nashfleet.learners.patrol.seek.chart import Chart
from nashfleet.learners.patrol.seek.crowd import Crowd
from nashfleet.learners.patrol.seek.reports import Reports
from nashfleet.learners.patrol.seek.slope import Slope
from nashfleet.world.grid import Place, apart
from nashfleet.world.motion import point_in
from nashfleet.world.site import Site

_WARINESS = 1.5
_RECALL = 3.0  # rounds after which a remembered overlap counts half, just after an upset
_SETTLING = 0.5  # what each quiet round adds to that, as the team comes to rest
_SPAN = 8.0  # of a crowd, squared, for each robot and squared cell of sight
_HORIZON = 0.6  # H, as a share of the mean time in which the clock goes forward by 1
_LEAST_HORIZON = 10.0
_NOISE_MARGIN = 2.5  # standard errors, since the best of many noisy sums is too high
_CLAIM_LASTS = 16  # rounds
_FINDING_LASTS = 64


@kernel
class Appraiser(NamedTuple):
    """One robot's judgement in one round. A cell's worth is worked out at most once in it."""

    chart: Chart
    crowd: Crowd
    reports: Reports
    site: Site
    parts: Actions  # [cell]: the connected part of the map that it is in
    sight: int  # the most cells that any robot sees along an axis
    robot: int
    round: int
    cell: int  # where the robot is
    place: Place
    unheard: float  # the share of teammates whose claims are not known

    def can_reach(self, cell: int) -> bool:
        return bool(self.parts[cell] == self.parts[self.cell])

    def believes(self, robot: int) -> bool:
        """Whether a teammate's findings are of the world as it is now."""
        oldest = max(self.chart.gauge[0]["upset"], self.round - _FINDING_LASTS, 1)
        return bool(robot != self.robot and self.reports.of[robot]["round"] >= oldest)

    def learn_from(self, robot: int) -> None:
        """Take a teammate's word for what is in its footprint, and for what it is going to see."""
        report, site, chart = self.reports.of[robot], self.site, self.chart
        chart.gauge[0]["top"] = max(chart.gauge[0]["top"], self.reports.level(robot))
        (cell, setting), slope = site.split(widen(report["state"])), self.reports.slope(site, robot)
        for entry in site.sight.entries(cell, site.lens(robot, setting)):
            index = site.sight.cell(cell, entry)
            chart.guess(index, site.grid.place(widen(index)), slope)
            chart.cells[index]["tended"] = max(chart.cells[index]["tended"], report["round"])
        cell, setting = site.split(widen(report["goal"]))
        for entry in site.sight.entries(cell, site.lens(robot, setting)):
            due = chart.cells[site.sight.cell(cell, entry)]
            due["tended"] = max(due["tended"], report["round"])

    def discount(self, moves: int) -> Any:
        lasts = _HORIZON * (self.round + 100) / (self.chart.gauge[0]["clock"] + 1)
        return 1 / (1 + moves / max(lasts, _LEAST_HORIZON))

    def margin(self) -> Any:
        """How much of the best score may be mere noise."""
        gauge = self.chart.gauge[0]
        return self.chart.share(_NOISE_MARGIN * gauge["noise"] * math.sqrt(gauge["most"]))

    def price(self, index: Any, slope: Slope) -> None:
        chart, cell = self.chart, self.chart.cells[index]
        place = self.site.grid.place(widen(index))
        chart.guess(index, place, slope)
        taken = self.unheard * self.overlap(cell, place) if self.unheard > 0 else 0.0
        cell["worth"] = cell["interest"] * (1 - taken) / (1 + _WARINESS * chart.doubt(index))
        cell["priced"] = self.round

    def overlap(self, cell: Any, place: Place) -> Any:
        """The chance that a cell is watched, going by the robot's own senses."""
        gauge, span_squared = self.chart.gauge[0], _SPAN * self.sight**2 * len(self.reports.of)
        usual = self.crowd.chance(place, cell["interest"] / gauge["top"], span_squared)
        if cell["seen"] < max(gauge["upset"], 1):
            return usual
        recall = _RECALL + _SETTLING * (self.round - gauge["upset"])
        return usual + (cell["taken"] - usual) * recall / (recall + self.round - cell["seen"])


@jitable
def has_claim(reports: Reports, robot: int, round: int) -> bool:
    """Whether a robot's goal is known."""
    return bool(reports.of[robot]["round"] > max(round - _CLAIM_LASTS, 0))


@seldom
def heed_claims(appraiser: Appraiser, around: Place, within: int) -> None:
    """Write off what teammates mean to watch near a place, unless this robot is there first."""
    reports, site, sight = appraiser.reports, appraiser.site, appraiser.sight
    for robot in range(len(reports.of)):
        report = reports.of[robot]
        goal = point_in(report["goal_place"])
        if apart(goal, around) > within + 2 * sight or robot == appraiser.robot:
            continue
        if not (report["stays"] and has_claim(reports, robot, appraiser.round)):
            continue
        if apart(reports.place(site, robot), goal) <= apart(appraiser.place, goal) + sight:
            cell, setting = site.split(widen(report["goal"]))
            for entry in site.sight.entries(cell, site.lens(robot, setting)):
                claimed = appraiser.chart.cells[site.sight.cell(cell, entry)]
                claimed["priced"], claimed["worth"] = appraiser.round, 0.0


@seldom
def gain(appraiser: Appraiser, slope: Slope, cell: int, setting: int) -> float:
    """Of a state, guessing by `slope` where nothing surer is known."""
    site, cells, total = appraiser.site, appraiser.chart.cells, 0.0
    for entry in site.sight.entries(cell, site.lens(appraiser.robot, setting)):
        index = site.sight.cell(cell, entry)
        if cells[index]["priced"] != appraiser.round:
            appraiser.price(index, slope)
        total += cells[index]["worth"]
    return float(appraiser.chart.share(total))


@jitable
def best_setting(appraiser: Appraiser, slope: Slope, cell: int) -> tuple[int, float]:
    """The setting that gains the most at a cell, and its gain."""
    best, most = 0, -math.inf
    for setting in range(appraiser.site.settings[appraiser.robot]):
        gained = gain(appraiser, slope, cell, setting)
        if gained > most:
            best, most = setting, gained
    return best, most
