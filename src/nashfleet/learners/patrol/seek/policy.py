"""One robot's round: read, now and then think again, and take a step towards the goal.

A robot is always doing one of three things.

    holding    its goal is near, and is appraised anew each time that it thinks
    heading    its goal is far, and keeps the score that it had when the robot set out
    sweeping   its goal is a cell that is long unseen, and it has given up a score to go there

Sweeping is paid for. A robot saves `sweep` in each round, sets out when it has saved enough, and
spends what it would have gained by staying. So robots that add little do most of the searching.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Bytes, Ints, blank
from nashfleet.core.jit import kernel, widen
from nashfleet.core.protocol import Mail, Turn
from nashfleet.core.random import Random
from nashfleet.learners.patrol.seek.appraisal import Appraiser, best_setting, gain
from nashfleet.learners.patrol.seek.chart import Chart, chart_layout
from nashfleet.learners.patrol.seek.prospects import (
    NOWHERE,
    Prospect,
    afar,
    beside,
    better,
    long_unseen,
    radius_of,
    round_about,
    uphill,
)
from nashfleet.learners.patrol.seek.reports import NO_CLAIM, Reports, write_report
from nashfleet.learners.patrol.seek.routes import UNREACHED, Wave, spread, wave_layout
from nashfleet.learners.patrol.seek.slope import Fit, Slope, fit_layout
from nashfleet.world.site import Site
from nashfleet.world.steering import DETOUR

_HOLDING, _HEADING, _SWEEPING = range(3)

_THINKING = 0.3  # the chance in a round; if all thought at once, all would take the same gap
_LOYALTY = 1.0  # how many times better than a near goal another must be
_RESOLVE = 1.3  # likewise, for a far one
_BOLDNESS = 1.0
_FARE = 20.0  # rounds of its present score that a robot saves before it sweeps
_FUTILE = 0.03  # a score that is not worth staying for
_SEARCH_RATE = 300  # cells that the search for a way may reach, for each round that it is kept
_TEAMMATES = 12  # whose reports are studied each time
_TIPS = 4

_PLAN = np.dtype(
    [
        ("doing", np.int64),
        ("goal", np.int64),  # a state
        ("score", np.float64),  # of a far goal, or what was given up to sweep
        ("since", np.int64),  # the round in which it set out
        ("height", np.float64),  # of its slope then
        ("deadline", np.int64),  # by when a vehicle should have seen the goal
        ("home", np.int64),  # the cell that it last held
        ("savings", np.float64),
        ("state", np.int64),  # in which it took its last readings
    ]
)


class Memory(NamedTuple):
    chart: Chart
    fit: Fit
    near: Wave  # from the robot
    way: Wave  # from the goal
    plan: NDArray[np.void]  # [0]


def memory_layout(cells: int, near: int) -> Memory:
    waves = wave_layout(cells, min(near, cells)), wave_layout(cells, cells)
    return Memory(chart_layout(cells), fit_layout(), *waves, blank(1, dtype=_PLAN))


@kernel
class Seeker(NamedTuple):
    """A `Talker`."""

    sweep: float
    sight: int
    delay: int
    most_in_view: Ints  # [robot]
    parts: Actions  # [cell]: the connected part of the map that it is in

    def prime(self, heard: Reports, view: Site, random: Random) -> None:
        heard.forget()

    def listen(self, heard: Reports, view: Site, inbox: Mail) -> None:
        heard.take_in(view, inbox)

    def speak(self, memory: Memory, heard: Reports, view: Site, turn: Turn, note: Bytes) -> int:
        plan = memory.plan[0]
        claim = NO_CLAIM if plan["doing"] == _SWEEPING else plan["goal"]
        slope = memory.fit.slope(view.grid.place(view.split(plan["state"])[0]))
        return write_report(note, plan["state"], claim, memory.chart.gauge[0]["level"], slope)

    def begin(self, memory: Memory, view: Site, turn: Turn) -> None:
        memory.chart.forget()
        memory.fit.forget()
        plan, here = memory.plan[0], view.split(turn.action)[0]
        plan["doing"], plan["home"], plan["savings"] = _HOLDING, here, 0.0
        plan["goal"], plan["since"], plan["deadline"] = turn.action, 0, 0
        spread(view.grid, memory.way, here, here)

    def decide(self, memory: Memory, heard: Reports, view: Site, turn: Turn) -> int:
        plan, gauge, here = memory.plan[0], memory.chart.gauge[0], view.split(turn.action)[0]
        plan["state"] = turn.action
        memory.chart.read(turn.sensed, turn.round)
        if gauge["upset"] == turn.round:
            memory.fit.forget()
        memory.fit.add(view.grid, turn.sensed, gauge["noise"])
        appraiser = self.appraiser(memory, heard, view, turn)
        slope = memory.fit.slope(appraiser.here)
        self.keep_accounts(memory, appraiser)
        due = self.is_spent(memory, appraiser) or gauge["upset"] == turn.round - 1
        if due or turn.random.uniform(0) < _THINKING:
            spread(view.grid, memory.near, here, UNREACHED)
            self.think(memory, appraiser, slope, turn.random.fork(1))
        return self.step(memory, appraiser, slope, here)

    def appraiser(self, memory: Memory, heard: Reports, site: Site, turn: Turn) -> Appraiser:
        here, size = site.grid.place(site.split(turn.action)[0]), self.most_in_view[turn.robot]
        own = Appraiser(memory.chart, heard, site, turn.robot, turn.round, here, self.sight, size, self.delay, 1.0)
        count = 0
        for robot in range(len(heard.of)):
            count += own.hears(robot)
        unheard = (len(heard.of) - 1 - count) / max(len(heard.of) - 1, 1)
        return Appraiser(memory.chart, heard, site, turn.robot, turn.round, here, self.sight, size, self.delay, unheard)

    def keep_accounts(self, memory: Memory, appraiser: Appraiser) -> None:
        plan, gauge = memory.plan[0], memory.chart.gauge[0]
        plan["savings"] += self.sweep
        if plan["doing"] == _SWEEPING:
            lost = plan["score"] - gauge["alone"] / gauge["top"] / appraiser.most_in_view
            plan["savings"] -= 2 * (1 - self.sweep) * max(lost, 0.0)  # the way back costs as much

    def is_spent(self, memory: Memory, appraiser: Appraiser) -> bool:
        """Whether a far goal has been seen. One that a vehicle cannot get to is written off."""
        plan, site, round = memory.plan[0], appraiser.site, appraiser.round
        cell, setting = site.split(plan["goal"])
        if memory.chart.cells[cell]["seen"] > plan["since"] and plan["doing"] == _SWEEPING:
            return True
        if memory.chart.cells[cell]["seen"] == round:
            plan["deadline"] = round + 2 * site.patience
            return bool(plan["doing"] == _HEADING)
        if site.patience == 0 or round <= plan["deadline"]:
            return False
        for entry in site.sight.entries(cell, site.lens(appraiser.robot, setting)):
            seen = memory.chart.cells[site.sight.cell(cell, entry)]
            seen["interest"], seen["seen"] = 0.0, round
            seen["stamp"] = memory.chart.gauge[0]["clock"] - 1e-6
        return True

    def think(self, memory: Memory, appraiser: Appraiser, slope: Slope, random: Random) -> None:
        plan, near, site = memory.plan[0], memory.near, appraiser.site
        goal, setting = site.split(plan["goal"])
        here = widen(near.queue[0])
        best = self.survey(memory, appraiser, slope, random.fork(0))
        arrived = memory.chart.cells[goal]["seen"] > plan["since"]
        rested = (appraiser.round - plan["since"]) * _SEARCH_RATE >= memory.way.reached[0]
        void = rested and memory.chart.gauge[0]["upset"] > plan["since"]
        if plan["doing"] == _HEADING:
            risen = rested and slope.height > plan["height"] + 0.5
            close = near.moves_to(goal) != UNREACHED
            if not (void or risen or close) and best.score <= _RESOLVE * plan["score"] and appraiser.round <= plan["deadline"]:
                return
        if plan["doing"] != _SWEEPING:
            moves = near.moves_to(goal)
            if moves != UNREACHED:
                kept = gain(appraiser, slope, goal, setting) * appraiser.discount(moves)
                best = better(Prospect(_LOYALTY * kept, plan["goal"]), best)
        sure = max(best.score - appraiser.margin(), 0.0)
        if plan["doing"] == _SWEEPING and not void:
            sweeps = sure <= _RESOLVE * plan["score"] + self.sweep + _FUTILE
            if sweeps and not arrived:
                return
            sweeps = sweeps and plan["savings"] > 0
            if sure < _FUTILE:
                sweeps, plan["score"] = True, sure
        else:
            sweeps = sure < _FUTILE or plan["savings"] > _FARE * (1 - self.sweep) * sure and plan["doing"] != _HEADING
            plan["score"] = min(sure, 1.0)
        if plan["doing"] == _HOLDING:
            plan["home"] = goal
        stale = long_unseen(appraiser, self.parts, here, random.fork(1)) if sweeps else NOWHERE
        if stale != NOWHERE:
            self.set_out(memory, appraiser, slope, _SWEEPING, stale)
            return
        if plan["doing"] == _SWEEPING and not sweeps:
            plan["savings"] = min(plan["savings"], 0.0)
        far = near.moves_to(site.split(best.state)[0]) == UNREACHED
        plan["score"] = best.score
        self.set_out(memory, appraiser, slope, _HEADING if far else _HOLDING, best.state)

    def survey(self, memory: Memory, appraiser: Appraiser, slope: Slope, random: Random) -> Prospect:
        near, robots = memory.near, len(appraiser.reports.of)
        first = random.below(0, robots)
        for rank in range(min(robots, _TEAMMATES)):
            if appraiser.believes((first + rank) % robots):
                appraiser.learn_from((first + rank) % robots)
        appraiser.heed_claims(appraiser.here, radius_of(near))
        best = round_about(appraiser, slope, near, random.fork(1))
        far = afar(appraiser, slope, near, memory.plan[0]["home"])
        for rank in range(min(robots, _TIPS)):
            robot = (first + rank) % robots
            if appraiser.believes(robot):
                far = better(far, beside(appraiser, robot, near, self.parts, random.fork(2 + rank)))
        far = better(far, uphill(appraiser, slope, near, self.parts))
        return better(best, Prospect(_BOLDNESS * far.score, far.state))

    def set_out(self, memory: Memory, appraiser: Appraiser, slope: Slope, doing: int, goal: int) -> None:
        plan, site, here = memory.plan[0], appraiser.site, widen(memory.near.queue[0])
        cell = site.split(goal)[0]
        plan["doing"], plan["goal"] = doing, goal
        plan["since"], plan["height"] = appraiser.round, slope.height
        if cell != memory.way.queue[0]:
            spread(site.grid, memory.way, cell, here)
            plan["deadline"] = appraiser.round + (2 + memory.way.moves_to(here)) * max(site.patience, 1)

    def step(self, memory: Memory, appraiser: Appraiser, slope: Slope, here: int) -> int:
        """One move; or for a vehicle, which cannot turn at once, as far as it can find its way."""
        site, way = appraiser.site, memory.way
        goal, setting = site.split(memory.plan[0]["goal"])
        if way.moves_to(here) == UNREACHED:  # the vehicle has strayed
            spread(site.grid, way, goal, here)
        ahead = way.towards_start(site.grid, here, DETOUR if site.patience else 1)
        seen_from = here if site.patience else ahead
        if seen_from != goal and site.settings[appraiser.robot] > 1:
            setting = best_setting(appraiser, slope, seen_from)[0]
        return site.state(ahead, setting)
