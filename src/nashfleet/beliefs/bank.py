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
from nashfleet.core.lanes import WIDTH, lanes, spread
from nashfleet.core.random import Random


class Track(NamedTuple):
    """Model n is in lane n % WIDTH of block n // WIDTH. Spare lanes run too, with no weight."""

    filters: kalman.Filter  # [block]
    process_noise: Floats  # [block, lane]: ξ
    observation_noise: Floats  # [block, lane]: z
    log_weight: Floats  # [block, lane]: the largest is 0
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
        blocks = -(-self.models // WIDTH)
        each, one = blank(blocks, WIDTH), blank(1, dtype=np.int64)
        coordinates = blank(size, dtype=np.int64)
        return Track(stack(state, blocks), each, each, each, coordinates, one, one), work

    def prime(self, track: Track, chances: Floats, random: Random) -> None:
        track.size[0], track.missed[0] = 1, 0
        for block in range(len(track.log_weight)):
            kalman.start(row(track.filters, block))
            for lane in range(WIDTH):
                model = block * WIDTH + lane
                process = 1.0 - random.uniform(2 * model) if self.drawn else 1.0
                observation = 1.0 - random.uniform(2 * model + 1) if self.drawn else 1.0
                track.process_noise[block, lane] = self.process_noise * process
                track.observation_noise[block, lane] = self.observation_noise * observation
                track.log_weight[block, lane] = 0.0 if model < self.models else -math.inf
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

        scale = 1.0 / self.temperature
        for block in range(len(track.log_weight)):
            state, noise = row(track.filters, block), lanes(track.observation_noise)[block]
            kalman.predict(state, before, float(steps) * lanes(track.process_noise)[block])
            if not known:
                if size == before:
                    kalman.fold_back(state, size, seen, unseen + 1)
                kalman.split_off(state, size, seen, unseen + 1)
            log_chance = kalman.correct(state, work, size, unseen, seen, scale, noise)
            lanes(track.log_weight)[block] += log_chance

        self.blend(track, work.chance, size, unseen)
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

    def blend(self, track: Track, out: Floats, size: int, unseen: int) -> None:
        """Write the bank's chances by coordinate, in every lane."""
        top, total = -math.inf, 0.0
        for block in range(len(track.log_weight)):
            for lane in range(WIDTH):
                top = max(top, track.log_weight[block, lane])
        mean = lanes(out)
        for i in range(size):
            mean[i] = spread(0.0)
        for block in range(len(track.log_weight)):
            for lane in range(WIDTH):
                track.log_weight[block, lane] -= top
                weight = math.exp(track.log_weight[block, lane])
                total += weight
                for i in range(size):
                    mean[i] += weight * track.filters.mean[block, i, lane]
        kalman.softmax(mean, size, unseen, 1.0 / (self.temperature * total), mean)
