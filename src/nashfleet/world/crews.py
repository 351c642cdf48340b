"""Who is on which task, and what each robot adds there.

A task pays its value V if at least k of its crew succeed, each with its own chance p, and every
member costs c. What a task loses, against being done for nothing, is

    loss = V · P(fewer than k succeed) + c · crew

A robot decides the outcome only if exactly k − 1 of the others succeed. So it adds `stake`·p − c,
where the stake is V times the chance of that. Stakes are made of a product from each end of the
crew, with no division, so a chance of exactly 1 is no special case.
"""

from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Floats, Ints, blank
from nashfleet.core.jit import jitable, kernel, seldom
from nashfleet.core.protocol import IDLE

NOBODY = -1


class Terms(NamedTuple):
    """What every robot knows of each task."""

    values: Floats  # V; 0 while the task is not open
    costs: Floats  # c
    needs: Ints  # k


@kernel
class Crews(NamedTuple):
    """A joint action. After `enlist`, the sums are out of date until the task is weighed."""

    task: Ints  # [robot]
    chance: Floats  # [robot]: at that task
    stake: Floats  # [robot]: likewise
    mate: Ints  # [robot]: the next member of its crew, or `NOBODY`
    first: Ints  # [task]: a member, or `NOBODY`
    size: Ints  # [task]
    vacant: Floats  # [task]: the stake of a robot that would join
    loss: Floats  # [task]
    line: Ints  # [place]: working room
    tallies: Floats  # [place, successes]: working room

    def clear(self) -> None:
        for robot in range(len(self.task)):
            self.task[robot] = IDLE
            self.chance[robot] = self.stake[robot] = 0.0
        for task in range(len(self.first)):
            self.first[task], self.size[task] = NOBODY, 0

    def enlist(self, robot: int, task: int, chance: float) -> None:
        """Take a robot off its task, and put it on another, which may be `IDLE`."""
        old = self.task[robot]
        if old != IDLE:
            self.size[old] -= 1
            before = self.first[old]
            if before == robot:
                self.first[old] = self.mate[robot]
            else:
                while self.mate[before] != robot:
                    before = self.mate[before]
                self.mate[before] = self.mate[robot]
        self.task[robot], self.chance[robot], self.stake[robot] = task, chance, 0.0
        if task != IDLE:
            self.mate[robot], self.first[task] = self.first[task], robot
            self.size[task] += 1

    def weigh(self, terms: Terms, task: int) -> None:
        """Bring a task's loss and stakes up to date."""
        if task != IDLE:
            value, needs = terms.values[task], terms.needs[task]
            if needs == 1:
                undone = _weigh_simple(self, task, value)
            else:
                undone = _weigh_joint(self, task, value, needs)
            self.loss[task] = undone + terms.costs[task] * self.size[task]

    def weigh_all(self, terms: Terms) -> float:
        """Weigh every task, and return the total loss."""
        total = 0.0
        for task in range(len(self.first)):
            self.weigh(terms, task)
            total += self.loss[task]
        return total

    def move(self, terms: Terms, robot: int, task: int, chance: float) -> None:
        """`enlist`, and weigh both tasks."""
        old = self.task[robot]
        self.enlist(robot, task, chance)
        for changed in (old, task):
            self.weigh(terms, changed)

    def member(self, task: int, place: int) -> int:
        """The robot at this place in a task's crew, counted from the last to have joined."""
        robot = self.first[task]
        for _ in range(place):
            robot = self.mate[robot]
        return int(robot)

    def adds(self, terms: Terms, robot: int) -> float:
        """What a robot adds where it is."""
        task = self.task[robot]
        return 0.0 if task == IDLE else self.stake[robot] * self.chance[robot] - terms.costs[task]

    def would_add(self, terms: Terms, task: int, chance: float) -> float:
        """What a robot with this chance would add by joining a task."""
        return float(self.vacant[task] * chance - terms.costs[task])


def crews_layout(robots: int, terms: Terms) -> Crews:
    """Room for a team."""
    robot, task = blank(robots, dtype=np.int64), blank(len(terms.needs), dtype=np.int64)
    each, every = blank(robots), blank(len(task))
    tallies = blank(robots + 1, int(terms.needs.max()))
    return Crews(robot, each, each, robot, task, task, every, every, robot, tallies)


@jitable
def count_in(tally: Floats, chance: float, out: Floats) -> None:
    """From the chances of 0, 1, … successes, those with one more robot. `out` may be `tally`."""
    for successes in range(len(tally) - 1, 0, -1):
        out[successes] = tally[successes] * (1.0 - chance) + tally[successes - 1] * chance
    out[0] = tally[0] * (1.0 - chance)


@jitable
def _weigh_simple(crews: Crews, task: int, value: float) -> float:
    """`_weigh_joint` for k = 1, where a tally is one number."""
    undone, robot = value, crews.first[task]
    for place in range(crews.size[task]):
        crews.line[place], crews.stake[robot] = robot, undone
        undone *= 1.0 - crews.chance[robot]
        robot = crews.mate[robot]
    later = 1.0
    for place in range(crews.size[task] - 1, -1, -1):
        robot = crews.line[place]
        crews.stake[robot] *= later
        later *= 1.0 - crews.chance[robot]
    crews.vacant[task] = undone
    return undone


@seldom
def _weigh_joint(crews: Crews, task: int, value: float, needs: int) -> float:
    """Write a task's stakes, and return the value that is expected to stay undone."""
    tallies, size, robot = crews.tallies, crews.size[task], crews.first[task]
    for successes in range(needs):
        tallies[0, successes] = 0.0 if successes else value
    for place in range(size):
        crews.line[place] = robot
        count_in(tallies[place, :needs], crews.chance[robot], tallies[place + 1])
        robot = crews.mate[robot]
    undone, later = 0.0, tallies[size, :needs]
    crews.vacant[task] = later[needs - 1]
    for successes in range(needs):
        undone += later[successes]
        later[successes] = 0.0 if successes else 1.0
    for place in range(size - 1, -1, -1):
        robot, stake = crews.line[place], 0.0
        for successes in range(needs):
            stake += tallies[place, successes] * later[needs - 1 - successes]
        crews.stake[robot] = stake
        count_in(later, crews.chance[robot], later)
    return undone
