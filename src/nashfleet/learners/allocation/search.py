"""Making a plan better, with the offers that are known."""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Bools, Floats, Ints, blank
from nashfleet.core.jit import jitable, seldom, widen
from nashfleet.core.protocol import IDLE
from nashfleet.core.random import Random
from nashfleet.learners.allocation.matching import Matching, match, matching_layout
from nashfleet.learners.allocation.roster import Roster
from nashfleet.world.crews import Crews, Terms

_ROUNDING = 1e-12
_MOST_SWEEPS = 10


class Search(NamedTuple):
    """Room to work in."""

    movable: Bools  # [robot]
    usable: Bools  # [task]
    home: Ints  # [robot]: its task before the search
    task: Ints  # [robot]: in the best plan so far
    chance: Floats  # [robot]: likewise
    loss: Floats  # [task]: likewise
    group: Ints  # [task]
    gain: Floats  # [task]
    free: Ints  # [place]
    matching: Matching


def search_layout(roster: Roster, tasks: int) -> Search:
    robot, task = roster.seen, blank(tasks, dtype=np.int64)
    usable, real, matching = (
        blank(tasks, dtype=np.bool_),
        blank(tasks),
        matching_layout(roster, tasks),
    )
    return Search(
        roster.live, usable, robot, robot, roster.relayed, real, task, real, robot, matching
    )


@seldom
def improve(
    roster: Roster,
    terms: Terms,
    crews: Crews,
    room: Search,
    effort: int,
    random: Random,
    tune: Floats,
    etoll: float,
) -> None:
    robots, typical, count = len(crews.task), 0.0, 0
    for robot in range(robots):
        room.home[robot] = crews.task[robot]
    work, trial, toll = 0, 0, 0.0
    toll = etoll * _typical(terms, crews)
    while trial == 0 or work < effort:
        _keep(crews, room)
        draws = random.fork(trial)
        if trial > 0:
            if tune[2] > 0:
                heat = typical * tune[2] * math.exp(tune[3] * (draws.uniform(0) - 0.5))
                work += _anneal(
                    roster, terms, crews, room, heat, widen(tune[4] * robots), draws.fork(1)
                )
        for step in range(widen(tune[5])):
            noise = tune[6] * draws.uniform(9) if trial > 0 and step == 0 else 0.0
            work += _rematch(roster, terms, crews, room, toll, noise, draws.fork(10 + step))
        work += _settle(roster, terms, crews, room)
        typical = _typical(terms, crews)
        toll = max(tune[7], etoll) * typical
        _merge(terms, crews, room, toll)
        trial += 1
    _settle(roster, terms, crews, room)


@jitable
def _typical(terms: Terms, crews: Crews) -> float:
    total, count = 0.0, 0
    for robot in range(len(crews.task)):
        total += max(crews.adds(terms, robot), 0.0)
        count += crews.task[robot] != IDLE
    return total / max(count, 1)


@jitable
def _keep(crews: Crews, room: Search) -> None:
    for robot in range(len(crews.task)):
        room.task[robot], room.chance[robot] = crews.task[robot], crews.chance[robot]
    for task in range(len(crews.loss)):
        room.loss[task] = crews.loss[task]


@seldom
def _anneal(
    roster: Roster,
    terms: Terms,
    crews: Crews,
    room: Search,
    heat: float,
    steps: int,
    random: Random,
) -> int:
    robots, slots = roster.tasks.shape
    work = 0
    for step in range(steps):
        bits = widen(random.uniform(step) * 2.0**53)
        robot = step % robots
        slot = ((bits & 1023) * (bits >> 10 & 1023) * slots) >> 20
        task, chance, old = (
            widen(roster.tasks[robot, slot]),
            roster.chances[robot, slot],
            crews.task[robot],
        )
        if task == IDLE or task == old or not (room.movable[robot] and room.usable[task]):
            continue
        allowed = heat * (1.0 - step / steps) * math.log(((bits >> 33) + 1) * 2.0**-20)
        adds = crews.adds(terms, robot)
        if crews.would_add(terms, task, chance) - adds > allowed:
            crews.move(terms, robot, task, chance)
        elif crews.size[task] > 0:
            other = crews.first[task]
            for _ in range(((bits >> 20 & 1023) * crews.size[task]) >> 10):
                other = crews.mate[other]
            best, best_chance, most = IDLE, 0.0, 0.0
            work += slots
            for second in range(slots):
                to, odds = widen(roster.tasks[other, second]), roster.chances[other, second]
                if to != IDLE and to != task and room.usable[to]:
                    gain = (
                        crews.stake[robot] if to == old else crews.vacant[to]
                    ) * odds - terms.costs[to]
                    if gain > most:
                        best, best_chance, most = to, odds, gain
            if crews.stake[other] * (chance - crews.chance[other]) - adds + most > allowed:
                crews.enlist(other, best, best_chance)
                crews.move(terms, robot, task, chance)
                crews.weigh(terms, best)
                work += 30
    return work + 10 * steps


@seldom
def _rematch(
    roster: Roster,
    terms: Terms,
    crews: Crews,
    room: Search,
    toll: float,
    noise: float,
    random: Random,
) -> int:
    for task in range(len(crews.first)):
        room.gain[task] = 1.0 + noise * (2 * random.uniform(-2 - task) - 1) if noise > 0 else 1.0
        if room.usable[task] and crews.size[task] > 0:
            robot = crews.first[task]
            for _ in range(random.below(task, crews.size[task])):
                robot = crews.mate[robot]
            crews.enlist(robot, IDLE, 0.0)
    crews.weigh_all(terms)
    count = 0
    for robot in range(len(crews.task)):
        if room.movable[robot] and crews.task[robot] == IDLE:
            room.free[count], count = robot, count + 1
            for slot in range(roster.tasks.shape[1]):
                task, gain = widen(roster.tasks[robot, slot]), 0.0
                if task != IDLE and room.usable[task]:
                    gain = (
                        crews.would_add(terms, task, roster.chances[robot, slot]) * room.gain[task]
                    )
                    gain += toll if task == room.home[robot] and gain > 0 else 0.0
                room.matching.gains[robot, slot] = gain
    work = match(room.free[:count], roster, crews, room.matching)
    crews.weigh_all(terms)
    return work + count * roster.tasks.shape[1] + 10 * (len(crews.task) + len(crews.first))


@seldom
def _settle(roster: Roster, terms: Terms, crews: Crews, room: Search) -> int:
    """Move one robot at a time, until none would gain."""
    sweeps, changed = 0, True
    while changed and sweeps < _MOST_SWEEPS:
        sweeps, changed = sweeps + 1, False
        for robot in range(len(crews.task)):
            if room.movable[robot]:
                old, adds = crews.task[robot], crews.adds(terms, robot)
                best, most = (old, adds * (1 + _ROUNDING)) if adds > 0 else (IDLE, 0.0)
                best_chance = 0.0
                for slot in range(roster.tasks.shape[1]):
                    task, chance = widen(roster.tasks[robot, slot]), roster.chances[robot, slot]
                    if task != IDLE and task != old and room.usable[task]:
                        gain = crews.would_add(terms, task, chance)
                        if gain > most:
                            best, best_chance, most = task, chance, gain
                if best != old:
                    crews.move(terms, robot, best, best_chance)
                    changed = True
    return int(sweeps * roster.tasks.size)


@seldom
def _merge(terms: Terms, crews: Crews, room: Search, toll: float) -> None:
    """Undo each group of moves that does not pay. Groups share no task, so each stands alone."""
    for task in range(len(room.group)):
        room.group[task], room.gain[task] = task, 0.0
    for robot in range(len(room.task)):
        old, new = room.task[robot], crews.task[robot]
        if old != IDLE and new != IDLE:
            room.group[_leader(room.group, old)] = _leader(room.group, new)
    for task in range(len(room.group)):
        room.gain[_leader(room.group, task)] += room.loss[task] - crews.loss[task]
    for robot in range(len(room.task)):
        old, new, home = room.task[robot], crews.task[robot], room.home[robot]
        if old != new:
            group = _leader(room.group, max(old, new))
            room.gain[group] += toll if new == home else -toll if old == home else 0.0
    for robot in range(len(room.task)):
        old, new = room.task[robot], crews.task[robot]
        if old != new and not room.gain[_leader(room.group, max(old, new))] > 0:
            crews.enlist(robot, old, room.chance[robot])
    crews.weigh_all(terms)


@jitable
def _leader(group: Ints, task: int) -> int:
    while group[task] != task:
        group[task] = group[group[task]]
        task = group[task]
    return task
