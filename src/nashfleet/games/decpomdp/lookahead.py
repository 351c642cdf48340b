"""What a joint action is worth at a joint belief b, if the team later knew more than it will.

    Q(b, a) = b · R(a) + γ · best Σ_o P(o | b, a) · Q(b after a and o, next joint action)

For Q-POMDP the next joint action may depend on the whole joint observation o. For Q-BG each
robot's part depends on its own part of o, as if messages came a step late. For Q-MDP the team
will see the state. Each is an upper bound: Q-BG ≤ Q-POMDP ≤ Q-MDP (Oliehoek, Spaan and Vlassis
2008). The tree of beliefs is followed as deep as a budget allows, and Q-MDP values its leaves.
"""

import math
from typing import Literal

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.formats.dpomdp_model import Model
from nashfleet.games.decpomdp.merging import alike

Kind = Literal["mdp", "pomdp", "bg"]

_LEVEL_COST = 50_000  # Python's share of one level of the tree, in numbers handled


def _belief_cost(model: Model, kind: Kind) -> int:
    """About how many numbers it takes to look one step past one belief."""
    actions, states, observations = model.sights.shape
    cost = observations * (states + actions)
    if kind == "bg":
        *others, last = zip(model.action_counts, model.observation_counts, strict=True)
        cost += math.prod(count ** min(sights, 64) for count, sights in others) * math.prod(last)
    return int(actions * cost)


def affordable_kind(model: Model) -> Kind:
    """The tightest look-ahead that is not much dearer than the next."""
    cheap = max(_LEVEL_COST, 4 * _belief_cost(model, "pomdp"))
    return "bg" if _belief_cost(model, "bg") <= cheap else "pomdp"


class Lookahead:
    """Q-values of one kind, at the cost of about `budget` numbers for each call."""

    def __init__(self, model: Model, horizon: int, kind: Kind, budget: int) -> None:
        self.model, self.kind = model, kind
        self.budget = 0 if kind == "mdp" else budget
        self.handled = 0  # numbers, in all calls so far
        self._seeing = [model.rewards]  # Q-MDP, [steps that follow][joint action, state]
        for _ in range(horizon - 1):
            later = self._seeing[-1].max(axis=0)
            self._seeing.append(model.rewards + model.discount * model.moves @ later)

    def values(self, chances: Floats, later: int, spent: int = 0) -> Floats:
        """Q times each row's sum, `[row, joint action]`, with `later` steps after this one."""
        model = self.model
        if later == 0 or spent >= self.budget:
            return chances @ self._seeing[later].T
        kept, labels = alike(chances)
        cost = _LEVEL_COST + len(kept) * _belief_cost(model, self.kind)
        if spent + cost > self.budget:
            return chances @ self._seeing[later].T
        self.handled += cost
        masses = chances.sum(axis=1, keepdims=True)
        beliefs = chances[kept] / masses[kept]
        actions, states, observations = model.sights.shape
        seen = (beliefs @ model.moves)[:, :, None, :] * model.sights.transpose(0, 2, 1)[:, None]
        then = self.values(seen.reshape(-1, states), later - 1, spent + cost)
        future = self._best(then.reshape(-1, observations, actions)).reshape(actions, -1)
        return np.asarray(masses * (beliefs @ model.rewards.T + model.discount * future.T)[labels])

    def _best(self, games: Floats) -> Floats:
        """The value of each of `games[game, joint observation, joint action]`."""
        if self.kind == "pomdp":
            return np.asarray(games.max(axis=2).sum(axis=1))
        actions, observations = self.model.action_counts, self.model.observation_counts
        robots, count = len(actions), len(games)
        paired = [axis for robot in range(robots) for axis in (1 + robot, 1 + robots + robot)]
        sums = games.reshape(count, *observations, *actions).transpose(*paired, 0)[None]
        # Try every rule, from observation to action, of all robots but the last, who responds.
        for choices, sights in zip(actions[:-1], observations[:-1], strict=True):
            sums = _rules(choices, sights) @ sums.reshape(len(sums), sights * choices, -1)
            sums = sums.reshape(-1, sums.shape[-1])
        sums = sums.reshape(-1, observations[-1], actions[-1], count)
        return np.asarray(sums.max(axis=2).sum(axis=1).max(axis=0))


def _rules(actions: int, observations: int) -> Floats:
    """A row for each rule, with a 1 for each observation and the action that it takes then."""
    chosen = np.arange(actions**observations)[:, None] // actions ** np.arange(observations)
    return np.eye(actions)[chosen % actions].reshape(len(chosen), -1)
