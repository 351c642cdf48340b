"""Keeping a patrol's metrics, over rounds 1 to the last."""

import math

from nashfleet.core.arrays import Floats
from nashfleet.core.jit import jitable, widen
from nashfleet.core.protocol import IDLE
from nashfleet.games.patrol.state import RECENT, TICK, State
from nashfleet.world.intruders import NOWHERE
from nashfleet.world.site import Site

METRICS = ("error_index", "potential", "covered", "idleness", "detection_time")


@jitable
def restart(state: State) -> None:
    tally = state.tally[0]
    tally["appearances"] = tally["unseen_rounds"] = tally["rounds_with_interest"] = 0
    tally["error"] = tally["potential"] = tally["idleness"] = 0.0
    tally["ages"] = 0


@jitable
def count_round(state: State, aged: int, earned: float, potential: float) -> None:
    """Add a round in which the cells' ages rose by `aged` in all, and the team `earned` Σ u_i."""
    tally = state.tally[0]
    tally["potential"] += potential
    tally["ages"] += aged
    tally["idleness"] += tally["ages"]
    if tally["interest"] > 0:
        tally["rounds_with_interest"] += 1
        tally["error"] += 1.0 - earned / tally["interest"]


@jitable
def detect(state: State) -> None:
    """Add a round for each intruder that has not been seen since it appeared or jumped."""
    tally = state.tally[0]
    for intruder in state.threat.intruders:
        if intruder["cell"] != NOWHERE:
            if intruder["jumped"]:
                tally["appearances"] += 1
                intruder["jumped"], intruder["unseen"] = 0, 1
            if state.cells[intruder["cell"]]["mark"] > tally["clock"]:
                intruder["unseen"] = 0
            tally["unseen_rounds"] += intruder["unseen"]


@jitable
def summarise(site: Site, state: State, round: int, reachable: int, out: Floats) -> int:
    """Write the metrics of a run that ends with `round`, and return how many there are."""
    tally = state.tally[0]
    out[0] = _mean(tally["error"], tally["rounds_with_interest"])
    out[1] = tally["potential"] / round
    out[2] = _covered(site, state, round)
    out[3] = tally["idleness"] / round / reachable
    out[4] = _mean(tally["unseen_rounds"], tally["appearances"])
    return len(METRICS)


@jitable
def _mean(total: float, count: int) -> float:
    return total / count if count else math.nan


@jitable
def _covered(site: Site, state: State, round: int) -> float:
    """Each recent cell is counted in the round that last saw it, split among its watchers."""
    total = 0.0
    for recent in range(max(round - RECENT, 0) + 1, round + 1):
        clock = state.tally[0]["origin"] + recent * TICK
        for robot in range(len(state.robots)):
            was = widen(state.trail[recent % RECENT, robot])
            if was == IDLE:
                continue
            here, setting = site.split(was)
            for entry in site.sight.entries(here, site.lens(robot, setting)):
                watchers = state.cells[site.sight.cell(here, entry)]["mark"] - clock
                total += 1 / watchers if watchers < TICK else 0.0
    return math.floor(total + 0.5)
