"""One robot's round: read, now and then think again, and take a step towards the goal."""

from typing import NamedTuple

from nashfleet.core.arrays import Actions, Bytes, blank
from nashfleet.core.jit import jitable, kernel
from nashfleet.core.protocol import Mail, Turn
from nashfleet.core.random import Random
from nashfleet.learners.patrol.seek.appraisal import Appraiser, best_setting, gain, has_claim
from nashfleet.learners.patrol.seek.chart import Chart, chart_layout
from nashfleet.learners.patrol.seek.crowd import Crowd, crowd_layout
from nashfleet.learners.patrol.seek.plan import (
    HEADING,
    HOLDING,
    SWEEPING,
    Plan,
    is_futile,
    plan_layout,
)
from nashfleet.learners.patrol.seek.prospects import NOWHERE, Prospect, better, survey
from nashfleet.learners.patrol.seek.reports import NOTE_BYTES, Reports, write_report
from nashfleet.learners.patrol.seek.routes import UNREACHED, Wave, spread, wave_layout
from nashfleet.learners.patrol.seek.search import Trail, long_unseen, trail_layout
from nashfleet.learners.patrol.seek.slope import Fit, Slope, fit_layout
from nashfleet.world.site import Site

# The chance of thinking in a round. If all thought at once, all would make for the same gap.
_THINKING = 0.5
_THINKING_FAR = 0.25  # on the way to a far goal


class Memory(NamedTuple):
    chart: Chart
    crowd: Crowd
    fit: Fit
    trail: Trail
    plan: Plan
    near: Wave  # from the robot, when it last thought
    note: Bytes  # what it has to say in this round


def memory_layout(cells: int, near: int) -> Memory:
    """For a map of so many cells, of which a robot surveys the nearest `near`."""
    beliefs = chart_layout(cells), crowd_layout(), fit_layout(), trail_layout()
    note = blank(NOTE_BYTES, dtype="u1")
    return Memory(*beliefs, plan_layout(cells), wave_layout(cells, min(near, cells)), note)


@kernel
class Seeker(NamedTuple):
    """A `Talker`."""

    sweep: float
    sight: int
    parts: Actions

    def prime(self, heard: Reports, view: Site, random: Random) -> None:
        heard.forget()

    def listen(self, heard: Reports, view: Site, inbox: Mail) -> None:
        heard.take_in(view, inbox)

    def speak(self, memory: Memory, heard: Reports, view: Site, turn: Turn, note: Bytes) -> int:
        for byte in range(NOTE_BYTES):
            note[byte] = memory.note[byte]
        return NOTE_BYTES

    def begin(self, memory: Memory, view: Site, turn: Turn) -> None:
        here = view.grid.place(view.split(turn.action)[0])
        memory.chart.forget()
        memory.crowd.forget(here)
        memory.trail.forget(here)
        memory.fit.fade(0.0)
        memory.plan.begin(view, turn.action)

    def decide(self, memory: Memory, heard: Reports, view: Site, turn: Turn) -> int:
        appraiser = self.appraiser(memory, heard, view, turn)
        slope, plan, gauge = _read(memory, appraiser, turn), memory.plan, memory.chart.gauge[0]
        plan.keep_accounts(memory.chart, self.sweep)
        over, now = plan.is_over(appraiser), plan.now[0]
        chance = _THINKING if now["doing"] == HOLDING else _THINKING_FAR
        if over or turn.random.uniform(0) < chance:
            self.think(memory, appraiser, slope, over, turn.random.fork(1))
        stays = now["doing"] != SWEEPING
        write_report(memory.note, turn.action, now["goal"], stays, gauge["level"], slope)
        return _step(plan, appraiser, slope)

    def appraiser(self, memory: Memory, heard: Reports, site: Site, turn: Turn) -> Appraiser:
        robots, unheard, cell = len(heard.of), 0, site.split(turn.action)[0]
        for robot in range(robots):
            unheard += robot != turn.robot and not has_claim(heard, robot, turn.round)
        return Appraiser(
            memory.chart,
            memory.crowd,
            heard,
            site,
            self.parts,
            self.sight,
            turn.robot,
            turn.round,
            cell,
            site.grid.place(cell),
            unheard / max(robots - 1, 1),
        )

    def think(
        self, memory: Memory, appraiser: Appraiser, slope: Slope, over: bool, random: Random
    ) -> None:
        """Choose between the present goal, the best other place to stay, and a sweep."""
        plan, now, near, site = memory.plan, memory.plan.now[0], memory.near, appraiser.site
        spread(site.grid, near, appraiser.cell, UNREACHED)
        best = survey(appraiser, slope, near, now["home"], random.fork(0))
        cell, setting = site.split(now["goal"])
        close = now["doing"] != SWEEPING and near.moves_to(cell) != UNREACHED
        if close:
            kept = gain(appraiser, slope, cell, setting) * appraiser.discount(near.moves_to(cell))
            best = better(Prospect(kept, now["goal"]), best)
        score, goal = best.score - appraiser.margin(), NOWHERE
        if not (over or close) and plan.stands(appraiser, slope.height, score, self.sweep):
            return
        if plan.sweeps(appraiser, score, self.sweep):
            goal = long_unseen(appraiser, memory.trail, is_futile(score), random.fork(1))
        doing = SWEEPING
        if goal == NOWHERE:
            far = near.moves_to(site.split(best.state)[0]) == UNREACHED
            doing, goal = HEADING if far else HOLDING, best.state
        plan.set_out(appraiser, doing, goal, score, slope.height)


@jitable
def _read(memory: Memory, appraiser: Appraiser, turn: Turn) -> Slope:
    """Take in this round's readings, and return the slope that they give."""
    chart, fit = memory.chart, memory.fit
    memory.crowd.learn(appraiser.place, turn.sensed, chart, turn.round)
    memory.trail.mark(appraiser.place, turn.round)
    chart.read(turn.sensed, turn.round)
    if chart.gauge[0]["upset"] == turn.round:
        fit.fade(0.0)
    fit.add(appraiser.site.grid, turn.sensed, chart.gauge[0]["noise"])
    return fit.slope(appraiser.place)


@jitable
def _step(plan: Plan, appraiser: Appraiser, slope: Slope) -> int:
    """The next action. On the way, a camera looks at whatever is worth most."""
    site = appraiser.site
    (goal, setting), ahead = site.split(plan.now[0]["goal"]), plan.ahead(site, appraiser.cell)
    seen_from = appraiser.cell if site.patience else ahead
    if seen_from != goal and site.settings[appraiser.robot] > 1:
        setting = best_setting(appraiser, slope, seen_from)[0]
    return site.state(ahead, setting)
