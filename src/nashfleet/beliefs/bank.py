"""A bank of Kalman filters that differ in their noise, weighted by how well each has predicted.

A model's weight is the product of the chances that it gave to the actions seen, kept in logs.
The belief is the softmax of the weighted mean of the models' propensities.

This is exact until a teammate has been seen on more than `tracked` different actions. After
that, the least likely of them rejoins the unseen ones to make room, which bounds time and memory
however long the run.
"""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.beliefs import kalman
from nashfleet.core.arrays import Floats, Ints, blank, stack
from nashfleet.core.jit import kernel, row
from nashfleet.core.random import Random


class Track(NamedTuple):
    filters: kalman.Filter  # [model]
    process_noise: Floats  # [model]: ξ
    observation_noise: Floats  # [model]: z
    log_weight: Floats  # [model]: the largest is 0
    actions: Ints  # [coordinate]: the action that it stands for, from 1 on
    size: Ints  # [0]: coordinates in use
    missed: Ints  # [0]: rounds without news, whose drift is yet to be added


@kernel
class Bank(NamedTuple):
    """A `Belief`. If `drawn`, each model draws its two noises uniformly up to those given."""

    models: int
    drawn: bool
    process_noise: float
    observation_noise: float
    temperature: float
    tracked: int

    def layout(self, actions: int) -> tuple[Track, kalman.Work]:
        size = min(self.tracked, actions) + 1
        state, work = kalman.filter_layout(size)
        each, one = blank(self.models), blank(1, dtype=np.int64)
        coordinates = blank(size, dtype=np.int64)
        return Track(stack(state, self.models), each, each, each, coordinates, one, one), work

    def prime(self, track: Track, chances: Floats, random: Random) -> None:
        track.size[0], track.missed[0] = 1, 0
        for model in range(self.models):
            kalman.start(row(track.filters, model))
            track.log_weight[model] = 0.0
            track.process_noise[model] = self.process_noise
            track.observation_noise[model] = self.observation_noise
            if self.drawn:
                track.process_noise[model] *= 1.0 - random.uniform(2 * model)
                track.observation_noise[model] *= 1.0 - random.uniform(2 * model + 1)
        for action in range(len(chances)):
            chances[action] = 1.0 / len(chances)

    def miss(self, track: Track) -> None:
        track.missed[0] += 1

    def observe(self, track: Track, work: kalman.Work, chances: Floats, action: int) -> None:
        before, steps = track.size[0], track.missed[0] + 1
        seen = self.coordinate(track, chances, action)
        known = seen < before and track.actions[seen] == action
        size = max(before, seen + 1)
        unseen = len(chances) - (size - 1)
        track.actions[seen], track.size[0], track.missed[0] = action, size, 0

        for model in range(self.models):
            state = row(track.filters, model)
            kalman.predict(state, before, steps * track.process_noise[model])
            if not known:
                if size == before:
                    kalman.fold_back(state, size, seen, unseen + 1)
                kalman.split_off(state, size, seen, unseen + 1)
            track.log_weight[model] += kalman.correct(
                state, work, size, unseen, seen, self.temperature, track.observation_noise[model]
            )
        self.blend(track, work.chance, size, unseen)
        rest = work.chance[0]
        for other in range(len(chances)):
            chances[other] = rest
        for i in range(1, size):
            chances[track.actions[i]] = work.chance[i]

    def coordinate(self, track: Track, chances: Floats, action: int) -> int:
        """The action's coordinate, or else a free one, or else the least likely action's."""
        size, least = track.size[0], 1
        for i in range(1, size):
            if track.actions[i] == action:
                return i
            if chances[track.actions[i]] < chances[track.actions[least]]:
                least = i
        return size if size < len(track.actions) else least

    def blend(self, track: Track, out: Floats, size: int, unseen: int) -> None:
        """Write the bank's chances by coordinate."""
        top = -math.inf
        for model in range(self.models):
            top = max(top, track.log_weight[model])
        for i in range(size):
            out[i] = 0.0
        total = 0.0
        for model in range(self.models):
            track.log_weight[model] -= top
            weight = math.exp(track.log_weight[model])
            total += weight
            for i in range(size):
                out[i] += weight * track.filters.mean[model, i]
        kalman.softmax(out, size, unseen, self.temperature * total, out)
