"""A bank of Kalman filters. The belief is the softmax of their weighted mean propensities.

This is exact until a teammate has been seen on more than `tracked` different actions. After
that, the least likely of them rejoins the unseen ones to make room, which bounds time and memory
however long the run.
"""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.beliefs import kalman
from nashfleet.beliefs.models import Models, Recipe, blend, credit
from nashfleet.core.arrays import Floats, Ints, blank, stack
from nashfleet.core.jit import kernel, row
from nashfleet.core.lanes import lanes
from nashfleet.core.random import Random


class Track(NamedTuple):
    models: Models
    filters: kalman.Filter  # [block]
    actions: Ints  # [coordinate]: the action that it stands for, from 1 on
    size: Ints  # [0]: coordinates in use
    missed: Ints  # [0]: rounds without news, whose drift is yet to be added


class News(NamedTuple):
    """An action, and what it does to a track's coordinates."""

    action: int
    seen: int  # its coordinate
    known: bool  # whether it had that one already
    size: int  # coordinates in use from now on
    unseen: int  # actions that have none


@kernel
class Bank(NamedTuple):
    """A `Belief`."""

    recipe: Recipe
    temperature: float
    tracked: int

    def layout(self, actions: int) -> tuple[Track, kalman.Work]:
        size = min(self.tracked, actions) + 1
        state, work = kalman.filter_layout(size)
        models, one = self.recipe.layout(), blank(1, dtype=np.int64)
        filters = stack(state, len(models.log_weight))
        return Track(models, filters, blank(size, dtype=np.int64), one, one), work

    def prime(self, track: Track, chances: Floats, random: Random) -> None:
        track.size[0], track.missed[0] = 1, 0
        self.recipe.draw(track.models, random)
        for block in range(len(track.models.log_weight)):
            kalman.start(row(track.filters, block))
        for action in range(len(chances)):
            chances[action] = 1.0 / len(chances)

    def miss(self, track: Track) -> None:
        track.missed[0] += 1

    def observe(self, track: Track, work: kalman.Work, chances: Floats, action: int) -> float:
        news = self.locate(track, chances, action)
        for block in range(len(track.models.log_weight)):
            self.update(track, work, news, block)
        self.conclude(track, work, chances, news)
        return math.nan

    def locate(self, track: Track, chances: Floats, action: int) -> News:
        before, seen = track.size[0], self.coordinate(track, chances, action)
        known = seen < before and track.actions[seen] == action
        size = max(before, seen + 1)
        return News(action, seen, known, size, len(chances) - (size - 1))

    def update(self, track: Track, work: kalman.Work, news: News, block: int) -> None:
        """Step one block of filters. This changes nothing that `locate` or another block reads."""
        _, seen, known, size, unseen = news
        before, steps = track.size[0], track.missed[0] + 1
        scale, models, state = 1.0 / self.temperature, track.models, row(track.filters, block)
        kalman.predict(state, before, float(steps) * lanes(models.process_noise)[block])
        if not known:
            if size == before:
                kalman.fold_back(state, size, seen, unseen + 1)
            kalman.split_off(state, size, seen, unseen + 1)
        noise, error = lanes(models.observation_noise)[block], lanes(models.error)[block]
        chance = kalman.correct(state, work, size, unseen, seen, scale, noise, error)
        credit(models, block, chance)

    def conclude(self, track: Track, work: kalman.Work, chances: Floats, news: News) -> None:
        """Make one belief of all the filters, once each is updated."""
        action, seen, _, size, unseen = news
        track.actions[seen], track.size[0], track.missed[0] = action, size, 0
        mean = lanes(work.chance)
        blend(track.models, track.filters.mean, size, mean)
        kalman.chances_of(mean, size, unseen, 1.0 / self.temperature, mean)
        rest = work.chance[0, 0]
        for other in range(len(chances)):
            chances[other] = rest
        for i in range(1, size):
            chances[track.actions[i]] = work.chance[i, 0]

    def coordinate(self, track: Track, chances: Floats, action: int) -> int:
        """The action's coordinate, or else a free one, or else the least likely action's."""
        size, least = track.size[0], 1
        for i in range(1, size):
            if track.actions[i] == action:
                return i
            if chances[track.actions[i]] < chances[track.actions[least]]:
                least = i
        return size if size < len(track.actions) else least
