"""The Bayesian game of one step, and how the learner is set to play it.

A robot's types are its nodes. With P the chance of joint type θ and Q the look-ahead, strategies
β earn Σ_θ P(θ) · Q(θ, β(θ)), which all robots share.
"""

from typing import Any, NamedTuple

import numpy as np

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.planning import Solve
from nashfleet.core.random import Random
from nashfleet.games.tables.bayesian import Bayesian


class Stage(NamedTuple):
    prior: Floats  # [type₁, …, typeₙ]
    stakes: Floats  # P · Q: [type₁, …, typeₙ, action₁, …, actionₙ]

    def as_game(self) -> Bayesian:
        """A game in which all strategies earn the same as here, and no type is rare.

        A learner only learns about the types that are drawn, so the chances go into the pay-offs.
        """
        possible = self.prior > 0
        prior, payoffs = possible / possible.sum(), self.stakes * possible.sum()
        if prior.size == 1:
            # A type that never comes spares compiling a second loop, for games without types.
            prior, payoffs = np.concatenate([prior, 0 * prior]), np.concatenate([payoffs] * 2)
        settings: dict[str, Any] = {"prior": prior, "payoffs": payoffs, "pays": "shared"}
        return Bayesian(**settings)

    def play(self, solve: Solve, starts: int, random: Random) -> list[Ints]:
        """Each robot's action for each type, in the best of the learner's endings."""
        endings = solve(self.as_game(), starts, int(random.below(0, 2**53)))["strategies"]
        # A type that was never drawn has not acted, and takes the first action.
        strategies = [np.maximum(own, 0) for own in zip(*endings, strict=True)]  # [start, type]
        types = np.indices(self.prior.shape).reshape(self.prior.ndim, -1)
        actions = [own[:, type] for own, type in zip(strategies, types, strict=True)]
        best = self.stakes[*types, *actions].sum(axis=1).argmax()
        return [own[best, :count] for own, count in zip(strategies, self.prior.shape, strict=True)]

    def jolted(self, random: Random) -> "Stage":
        """This game with random bonuses, from a tenth to three times its spread of pay-offs.

        Half of the time a bonus belongs to a joint action, which moves the whole team at once.
        Otherwise it belongs to one type's action, which changes what the action tells the others.
        """
        robots, shape = self.prior.ndim, self.stakes.shape
        if random.uniform(0) < 0.5:
            varied = [range(robots, 2 * robots)]
        else:
            varied = [range(robot, 2 * robots, robots) for robot in range(robots)]
        bonus = np.zeros(shape)
        for label, axes in enumerate(varied, 2):
            sizes = [size if axis in axes else 1 for axis, size in enumerate(shape)]
            bonus += random.fork(label).normal(np.arange(np.prod(sizes))).reshape(sizes)
        spread = self.stakes.reshape(self.prior.size, -1).std(axis=1).sum()
        bonus *= spread * 10 ** (1.5 * random.uniform(1) - 1)
        return self._replace(stakes=self.stakes + (self.prior.T * bonus.T).T)
