"""Whether a team meets a goal, from as few runs as will settle it.

A crew's runs double from one look to the next, until its interval lies on one side of the goal or
the runs are spent. The risk is split evenly over every interval that the search could ever look
at: sizes × goals × crews × looks. By Bonferroni's inequality all verdicts then hold together, no
matter which sizes were tried, or why the runs stopped.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote
from nashfleet.studies.sizing.crews import Crew
from nashfleet.studies.sizing.goals import Goal, Reading

FIRST_LOOK = 16
_ALIKE = 256  # runs that must all agree to meet a goal: fewer could be hiding a rare bad one

Draw = Callable[[Crew, int, int], Mapping[str, Floats]]
"""`draw(crew, look, runs)`: the metrics of new runs, which depend on nothing else."""


@dataclass
class Trials:
    goals: Sequence[Goal]
    draw: Draw
    crews: Callable[[int], Iterator[Crew]]
    risk: Callable[[int], float]
    """For a size: what one of its crews may risk on one goal, over all its looks."""

    most_runs: int
    tried: set[int] = field(default_factory=set)
    _samples: dict[Crew, list[Mapping[str, Floats]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        doublings = math.ceil(math.log2(self.most_runs / FIRST_LOOK))
        totals = [0, *(FIRST_LOOK << look for look in range(doublings)), self.most_runs]
        self._steps: list[int] = np.diff(totals).tolist()

    @property
    def runs(self) -> int:
        """How many have been made."""
        return sum(sum(self._steps[: len(looks)]) for looks in self._samples.values())

    def require_enough_runs(self, size: int) -> None:
        """Refuse a goal that no team of this size could be shown to meet."""
        for goal in self.goals:
            if not goal.can_be_shown(self.most_runs, self.risk(size) / len(self._steps)):
                raise InputError(
                    f"goal {quote(goal.text)}: even {self.most_runs:,} runs without a miss cannot "
                    "show this; expected a chance further from 0 and 1, or a larger max_runs"
                )

    def meets(self, size: int, goal: Goal) -> bool:
        """Whether every crew of this team can be shown to meet a goal."""
        self.tried.add(size)
        doubtful = list(self.crews(size))
        for look, runs in enumerate(self._steps):
            crews, doubtful = doubtful, []
            for crew in crews:
                if len(looks := self._samples.setdefault(crew, [])) == look:
                    looks.append(self.draw(crew, look, runs))
                reading = self._read(size, crew, goal)
                if reading.meets is False or reading.mean is None:
                    return False
                if reading.meets is None:
                    doubtful.append(crew)
        return not doubtful

    def weakest(self, size: int, goal: Goal) -> tuple[Crew, Reading]:
        """Of the crews that have been run, the one that does worst, with the team's verdict."""
        crews = list(self.crews(size))
        readings = [(c, self._read(size, c, goal)) for c in crews if c in self._samples]
        ranks = {False: 0, None: 1, True: 2}
        crew, reading = min(readings, key=lambda one: (ranks[one[1].meets], goal.margin(one[1])))
        unseen = reading.meets and len(readings) < len(crews)
        return crew, reading._replace(meets=None) if unseen else reading

    def margin(self, size: int, goal: Goal) -> float:
        """By how much a team that has been tried seems to be on the good side of a goal."""
        return goal.margin(self.weakest(size, goal)[1])

    def _read(self, size: int, crew: Crew, goal: Goal) -> Reading:
        """The first look that settles the matter, or else the last."""
        looks, risk = self._samples[crew], self.risk(size) / len(self._steps)
        values = np.zeros(0)
        for look in looks:
            values = np.concatenate([values, look[goal.metric]])
            reading = goal.read(values, risk)
            if reading.low == reading.high and len(values) < min(_ALIKE, self.most_runs):
                reading = reading._replace(meets=None) if reading.meets else reading
            if reading.meets is not None:
                break
        return reading
