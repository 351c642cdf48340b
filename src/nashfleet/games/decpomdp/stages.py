"""The Bayesian game of one step, and how the learner is set to play it.

A robot's types are its nodes. With P the chance of joint type θ and Q the look-ahead, strategies
β earn Σ_θ P(θ) · Q(θ, β(θ)), which all robots share.
"""

from typing import NamedTuple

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
        return Bayesian(prior=prior, payoffs=payoffs, pays="shared")

    def earned(self, strategies: list[Ints]) -> float:
        """What it pays if each robot takes `strategies[robot][type]`."""
        return float(
            self.stakes[*np.ix_(*map(range, self.prior.shape)), *np.ix_(*strategies)].sum()
        )

    def play(self, solve: Solve, starts: int, random: Random) -> list[Ints]:
        """The best strategies that the learner ends with, from several starts."""
        endings = solve(self.as_game(), starts, int(random.below(0, 2**53)))["strategies"]
        # A type that was never drawn has not acted, and takes the first action.
        strategies = (
            [np.maximum(own[:types], 0) for own, types in zip(end, self.prior.shape, strict=True)]
            for end in endings
        )
        return max(strategies, key=self.earned)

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
