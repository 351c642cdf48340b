"""The best exchange that moves at most one robot out of each task, and at most one into it.

With one robot taken off each task, what a free robot would add at a task does not depend on where
the others go, as long as no two go to the same one. That is a linear assignment, which shortest
augmenting paths solve exactly (Jonker and Volgenant 1987), here over the offers alone. It finds
chains and cycles of any length, where single moves and swaps stall.
"""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Actions, Bools, Floats, Ints, blank
from nashfleet.core.jit import jitable, seldom, widen
from nashfleet.core.protocol import IDLE
from nashfleet.core.random import Random
from nashfleet.learners.allocation.accord.roster import Offered
from nashfleet.world.crews import NOBODY, Crews, Terms


class Matching(NamedTuple):
    """Room to work in."""

    free: Ints  # [place]: the robots that are matched
    gains: Floats  # [robot, slot]
    slot: Ints  # [robot]: the offer that it is matched by, or `IDLE`
    owner: Ints  # [task]
    price: Floats  # [task]
    detour: Floats  # [task]: the least that it costs to reach it, or ∞
    via: Ints  # [task]: the robot that would move there
    via_slot: Ints  # [task]
    reached: Ints  # [place]: tasks, those whose detour is final first


def matching_layout(offered: Offered, tasks: int) -> Matching:
    """Room for a matching."""
    robot = blank(len(offered.tasks), dtype=np.int64)
    whole, real = blank(tasks, dtype=np.int64), blank(tasks)
    return Matching(robot, offered.chances, robot, whole, real, real, whole, whole, whole)


@seldom
def rematch(
    offered: Offered,
    terms: Terms,
    crews: Crews,
    movable: Bools,
    usable: Bools,
    home: Ints,
    toll: float,
    room: Matching,
    random: Random,
) -> int:
    """Free a robot of each task by lot, place all free robots anew, and return the work.

    A robot that goes back `home` saves the `toll`.
    """
    tasks, slots, count = len(usable), offered.tasks.shape[1], 0
    for task in range(tasks):
        room.owner[task], room.price[task], room.detour[task] = NOBODY, 0.0, math.inf
        if usable[task] and crews.size[task] > 0:
            crews.enlist(crews.member(task, random.below(task, crews.size[task])), IDLE, 0.0)
    crews.weigh_all(terms)
    work = 10 * (len(movable) + tasks)
    for robot in range(len(movable)):
        if movable[robot] and crews.task[robot] == IDLE:
            room.free[count], room.slot[robot], count = robot, IDLE, count + 1
            for slot in range(slots):
                task, gain = widen(offered.tasks[robot, slot]), 0.0
                if task != IDLE and usable[task]:
                    gain = crews.would_add(terms, task, offered.chances[robot, slot])
                    gain += toll if task == home[robot] and gain > 0 else 0.0
                room.gains[robot, slot] = gain
            work += slots + _augment(robot, offered.tasks, room)
    for place in range(count):
        robot = room.free[place]
        slot = room.slot[robot]
        if slot != IDLE:
            crews.enlist(robot, widen(offered.tasks[robot, slot]), offered.chances[robot, slot])
    crews.weigh_all(terms)
    return work


@jitable
def _augment(root: int, offers: Actions, room: Matching) -> int:
    """Fit one more robot in, by Dijkstra's search for the chain that costs the others least.

    A chain ends at a task with no owner, or with a robot that goes idle.
    """
    least, last_robot, last_slot = math.inf, root, IDLE
    robot, spent, final, count, work = root, 0.0, 0, 0, 0
    while True:
        if spent < least:
            least, last_robot, last_slot = spent, robot, IDLE
        for slot in range(offers.shape[1]):
            if room.gains[robot, slot] > 0:
                task = offers[robot, slot]
                detour = spent - room.gains[robot, slot] + room.price[task]
                if detour < least and detour < room.detour[task]:
                    if room.owner[task] == NOBODY:
                        least, last_robot, last_slot = detour, robot, slot
                    else:
                        if room.detour[task] == math.inf:
                            room.reached[count] = task
                            count += 1
                        room.detour[task], room.via[task], room.via_slot[task] = detour, robot, slot
        nearest, nearest_detour = NOBODY, least
        for place in range(final, count):
            if room.detour[room.reached[place]] < nearest_detour:
                nearest, nearest_detour = place, room.detour[room.reached[place]]
        work += offers.shape[1] + (count - final) // 2
        if nearest == NOBODY:
            break
        task = room.reached[nearest]
        room.reached[nearest], room.reached[final] = room.reached[final], task
        final, robot = final + 1, room.owner[task]
        spent = nearest_detour + room.gains[robot, room.slot[robot]] - room.price[task]
        # Until the end, the price holds what it will be, less `least`; no later path may enter.
        room.price[task] -= nearest_detour
        room.detour[task] = -math.inf

    for place in range(count):
        room.detour[room.reached[place]] = math.inf
        if place < final:
            room.price[room.reached[place]] += least
    robot, slot = last_robot, last_slot
    while True:
        old, room.slot[robot] = room.slot[robot], slot
        if slot != IDLE:
            room.owner[offers[robot, slot]] = robot
        if robot == root:
            return int(work)
        task = offers[robot, old]
        robot, slot = room.via[task], room.via_slot[task]
