"""The patrol game's kernel.

With W the interest, n(q) the number of robots that see cell q, and f a robot's cost of energy,

    u_i = Σ_{q in footprint} W(q)/n(q) − f_i       φ = Σ_q W(q) · (1 + ½ + … + 1/n(q)) − Σ_i f_i

A round touches only the cells that some robot sees. Each cell holds the time when it was last
seen, on a clock that runs on from one run to the next, and takes its W afresh when a robot
comes near after an intruder has moved. So the map is never swept or cleared.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, Bools, Floats
from nashfleet.core.jit import kernel, widen
from nashfleet.core.protocol import IDLE
from nashfleet.core.random import Random
from nashfleet.games.patrol.state import RECENT, TICK, Instance, State
from nashfleet.games.patrol.tally import count_round, detect, restart, summarise
from nashfleet.games.patrol.travel import carry_out, offset, set_out
from nashfleet.world.grid import minus
from nashfleet.world.interest import Field
from nashfleet.world.motion import UNIT, keep
from nashfleet.world.site import Readings, Site
from nashfleet.world.steering import Helm


@kernel
class Watch(NamedTuple):
    """The `Arena`."""

    site: Site
    field: Field
    helm: Helm | None
    spacing: tuple[float, float, float]  # the length of a step along each axis
    noise: float
    costs: Floats  # [robot]
    reachable: Bools  # [cell]
    reachable_count: int
    sees_only_reachable: bool
    share: Floats  # [n]: 1/n
    harmonic_share: Floats  # [n]: (1 + ½ + … + 1/n)/n
    state: State

    def begin(self, instance: Instance, actions: Actions) -> None:
        tally = self.state.tally[0]
        tally["origin"] = tally["clock"] = tally["moved"] = tally["clock"] + TICK
        tally["until"], tally["interest"] = -1, self.field.fixed_total
        self.field.begin(self.state.threat)
        for robot in range(len(actions)):
            actions[robot] = instance.starts[robot]
        set_out(self.helm, self.site, self.state.fleet, actions)
        self.observe(instance, 0, actions)
        restart(self.state)  # the start has pay-offs, but counts in no metric

    def reveal(self, instance: Instance) -> Site:
        return self.site

    def payoff(self, robot: int) -> Any:
        return self.state.robots[robot]["payoff"]

    def choices(self, robot: int) -> int:
        return self.site.choices(robot)

    def allows(self, robot: int, action: int) -> bool:
        return self.site.allows(robot, action)

    def distance(self, instance: Instance, robot: int, other: int) -> float:
        grid, robots, fleet = self.site.grid, self.state.robots, self.state.fleet
        cells = minus(grid.place(robots[robot]["cell"]), grid.place(robots[other]["cell"]))
        parts, square = minus(offset(fleet, robot), offset(fleet, other)), 0.0
        for axis in range(3):
            square += ((cells[axis] + parts[axis] / UNIT) * self.spacing[axis]) ** 2
        return math.sqrt(square)

    def sense(self, instance: Instance, robot: int, sensed: Readings) -> None:
        own, sight, count = self.state.robots[robot], self.site.sight, 0
        for entry in sight.entries(own["cell"], own["lens"]):
            index = sight.cell(own["cell"], entry)
            sensed.cells[count] = index
            sensed.interest[count] = self.state.cells[index]["interest"]
            sensed.watchers[count] = self.state.cells[index]["mark"] & (TICK - 1)
            if self.noise > 0:
                sensed.interest[count] += self.misreading(instance, robot, index)
            count += 1
        sensed.used[0] = count

    def scene(self, out: Actions) -> None:
        """Each intruder's cell, and then where each vehicle is within its own."""
        intruders = self.state.threat.intruders
        for index in range(len(intruders)):
            out[index] = intruders[index]["cell"]
        self.write_offsets(out[len(intruders) :])

    def write_offsets(self, out: Any) -> None:
        for robot in range(min(len(out) // 3, len(self.costs))):
            keep(out[3 * robot :], offset(self.state.fleet, robot))

    def advance(self, instance: Instance, round: int, actions: Actions) -> None:
        carry_out(self.helm, self.site, self.state.fleet, actions)
        shed, earned, potential = self.observe(instance, round, actions)
        count_round(self.state, self.reachable_count - shed, earned, potential)
        detect(self.state)

    def observe(self, instance: Instance, round: int, states: Actions) -> tuple[int, float, float]:
        """Bring the world to a round. Return the age that cells shed, Σ u_i and φ."""
        state, grid = self.state, self.site.grid
        tally, trail = state.tally[0], state.trail[round % RECENT]
        tally["clock"] = tally["origin"] + round * TICK
        if round > tally["until"]:
            random = Random(instance.keys[0])
            changed, tally["until"] = self.field.advance(grid, state.threat, round, random)
            if changed:
                tally["moved"] = tally["clock"]
                tally["interest"] = self.field.total(grid, state.threat)
        for robot in range(len(states)):
            trail[robot] = IDLE if state.robots[robot]["absent"] else states[robot]
        shed = self.look(states)
        earned, potential = self.share_out()
        if self.noise > 0:
            self.add_noise(instance)
        return shed, earned, potential

    def look(self, states: Actions) -> int:
        """Count each cell's watchers. Return the age that reachable cells shed."""
        state, sight, shed = self.state, self.site.sight, 0
        clock, moved = state.tally[0]["clock"], state.tally[0]["moved"]
        for robot in range(len(states)):
            here, setting = self.site.split(widen(states[robot]))
            own, lens = state.robots[robot], self.site.lens(robot, setting)
            own["cell"], own["lens"] = here, lens
            if own["absent"]:
                continue
            if state.refreshed[np.uint64(here)] != moved + lens:
                state.refreshed[np.uint64(here)] = moved + lens
                self.refresh(here, lens)
            for entry in sight.entries(here, lens):
                index = sight.cell(here, entry)
                cell = state.cells[index]
                if self.sees_only_reachable or self.reachable[index]:
                    shed += clock - (cell["mark"] & -TICK)
                cell["mark"] = max(cell["mark"], clock) + 1
        return shed // TICK

    def refresh(self, here: int, lens: int) -> None:
        """Bring the cells in view up to date with this run and these places of the intruders."""
        state, sight = self.state, self.site.sight
        for entry in sight.entries(here, lens):
            index = sight.cell(here, entry)
            cell = state.cells[index]
            cell["interest"] = self.field.at(self.site.grid, state.threat, widen(index))
            cell["mark"] = max(cell["mark"], state.tally[0]["origin"])

    def share_out(self) -> tuple[float, float]:
        """Work out each pay-off. Return their sum, and φ."""
        sight, earned, potential = self.site.sight, 0.0, 0.0
        for robot in range(len(self.costs)):
            own = self.state.robots[robot]
            if own["absent"]:
                continue
            here, payoff, own_potential = own["cell"], -self.costs[robot], -self.costs[robot]
            for entry in sight.entries(here, own["lens"]):
                cell = self.state.cells[sight.cell(here, entry)]
                watchers = cell["mark"] & (TICK - 1)
                payoff += cell["interest"] * self.share[watchers]
                own_potential += cell["interest"] * self.harmonic_share[watchers]
            own["payoff"] = payoff
            earned, potential = earned + payoff, potential + own_potential
        return earned, potential

    def add_noise(self, instance: Instance) -> None:
        """Make each pay-off what the robot's own readings come to."""
        sight = self.site.sight
        for robot in range(len(self.costs)):
            own = self.state.robots[robot]
            if own["absent"]:
                continue
            for entry in sight.entries(own["cell"], own["lens"]):
                index = sight.cell(own["cell"], entry)
                share = self.share[self.state.cells[index]["mark"] & (TICK - 1)]
                own["payoff"] += self.misreading(instance, robot, index) * share

    def misreading(self, instance: Instance, robot: int, cell: Any) -> Any:
        tally = self.state.tally[0]
        round = (tally["clock"] - tally["origin"]) // TICK
        return self.noise * Random(instance.keys[1]).fork(round).fork(robot).normal(cell)

    def score(self, instance: Instance, round: int, actions: Actions, out: Floats) -> None:
        """The metrics; then each robot's state, and where each vehicle is within its cell."""
        details = out[summarise(self.site, self.state, round, self.reachable_count, out) :]
        for robot in range(len(actions)):
            details[robot] = actions[robot]
        self.write_offsets(details[len(actions) :])
