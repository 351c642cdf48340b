"""The planner: a Bayesian game for each step, best responses, and restarts.

A sweep builds a policy from the first step to the last (Emery-Montemerlo, Gordon, Schneider and
Thrun 2005). Robots then take turns to respond best to each other's whole policies (Nair, Tambe,
Yokoo, Pynadath and Marsella 2003).

A look-ahead is too hopeful, and best responses stall where only a joint change helps. So a
restart keeps the best policy up to a random step, and sweeps on with the next games jolted.
Over many steps a sweep's slips add up, so there a short plan, repeated, is a start as well.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.planning import Progress
from nashfleet.core.random import Random
from nashfleet.formats.dpomdp_model import Model
from nashfleet.formats.policies import Graph, Nodes
from nashfleet.games.decpomdp.budgets import SHORT, Budgets
from nashfleet.games.decpomdp.lookahead import Kind, Lookahead
from nashfleet.games.decpomdp.merging import merge
from nashfleet.games.decpomdp.occupancy import branch, expected_return, occupancies, opening
from nashfleet.games.decpomdp.responses import best_response
from nashfleet.games.decpomdp.stages import Stage

_USUAL_RESTARTS = 100
_STEP, _JOLTS, _JOLT, _PLAY, _LEADER, _PERIOD = range(6)
_MOST_JOLTS = 3
_NEGLIGIBLE = 1e-9  # of the largest reward
_STAGE_COST, _RESPONSE_COST = 200_000, 50_000  # Python's share of one step, in numbers handled
_PAYOFF_COST = 1000  # the learner's, for each pay-off that one type has to weigh


class Found(NamedTuple):
    graphs: Sequence[Graph]
    value: float


class _Frontier(NamedTuple):
    """A policy for the first steps, and the game of the next."""

    graphs: list[list[Nodes]]
    occupancy: Floats
    stage: Stage


@dataclass
class Search:
    """One run."""

    model: Model
    horizon: int
    width: int
    kind: Kind
    effort: float
    play: Callable[[Stage, Random], list[Ints]]
    progress: Progress

    def __post_init__(self) -> None:
        self.budgets = Budgets.of(self.horizon, self.effort)
        self.lookahead = Lookahead(self.model, self.horizon, self.kind, self.budgets.lookahead)
        self._handled, self._done = 0, 0.0
        self._trodden: set[bytes] = set()  # digests of where the search has been

    def run(self, restarts: int | None, random: Random) -> Found:
        """The best policy found. With `restarts` left out, the total budget may end them early."""
        start = self._frontier([[] for _ in self.model.robots], opening(self.model))
        best = self._descend(start, 0, random.fork(0))
        if self.horizon > SHORT:
            repeated = self._improve(self._repeated(random.fork(0).fork(_PERIOD)), 0)
            best = max(best, repeated, key=lambda found: found.value)
        cuts, bound = {0: start}, start.stage.stakes.max()  # no policy beats the look-ahead
        count = _USUAL_RESTARTS if restarts is None else restarts
        for attempt in range(1, count + 1):
            self._done = max(attempt / (count + 1), self._spent() if restarts is None else 0)
            if self._done >= 1 or best.value >= bound - self._tolerance():
                break
            stream = random.fork(attempt)
            step = int(stream.below(_STEP, self.horizon - 1))
            if step not in cuts:
                cuts[step] = self._cut(best.graphs, step)
            found = self._descend(cuts[step], 1 + int(stream.below(_JOLTS, _MOST_JOLTS)), stream)
            if found.value > best.value + self._tolerance():
                best, cuts = found, {0: start}
        return best

    def _repeated(self, random: Random) -> Sequence[Graph]:
        """The best of the policies that carry out one short plan again and again."""
        policies = []
        for period in range(1, SHORT + 1):
            plan = replace(self, horizon=period).run(0, random.fork(period))
            # Last nodes lead to node 0, which is where a plan begins.
            steps = [step % period for step in range(self.horizon)]
            policies.append([[graph[step] for step in steps] for graph in plan.graphs])
        return max(policies, key=lambda graphs: expected_return(self.model, graphs))

    def _cut(self, graphs: Sequence[Graph], step: int) -> _Frontier:
        """The frontier after a policy's first `step` steps."""
        kept = [list(graph[:step]) for graph in graphs]
        *_, occupancy = occupancies(self.model, kept)
        self._spend(step * (_RESPONSE_COST + occupancy.size))
        return self._advance(kept, occupancy)

    def _descend(self, frontier: _Frontier, jolts: int, random: Random) -> Found:
        """Sweep on, with the first few games jolted, and improve the policy if it is a new one."""
        first = len(frontier.graphs[0])
        for step in range(first, self.horizon):
            stage = frontier.stage
            if step < first + jolts:
                stage = stage.jolted(random.fork(_JOLT).fork(step))
            strategies = self.play(stage, random.fork(_PLAY).fork(step))
            weighed = sum(stage.stakes.size // types for types in stage.prior.shape)
            self._spend(_STAGE_COST + _PAYOFF_COST * weighed)
            each = zip(frontier.graphs, strategies, self.model.observation_counts, strict=True)
            graphs = [[*graph, Nodes.ending(actions, count)] for graph, actions, count in each]
            if step == first + jolts - 1 and not self._is_new(graphs):
                return Found(graphs, -math.inf)
            if step + 1 < self.horizon:
                frontier = self._advance(graphs, frontier.occupancy)
        return self._improve(graphs, int(random.below(_LEADER, len(graphs))))

    def _advance(self, graphs: list[list[Nodes]], occupancy: Floats) -> _Frontier:
        """Give the last nodes of `graphs`, whose occupancy this is, edges to merged histories."""
        branches = branch(self.model, occupancy, [graph[-1].actions for graph in graphs])
        occupancy, edges = merge(branches, self.model.observation_counts, self.width)
        for graph, following in zip(graphs, edges, strict=True):
            graph[-1] = graph[-1]._replace(following=following)
        self._spend(branches.size)
        return self._frontier(graphs, occupancy)

    def _frontier(self, graphs: list[list[Nodes]], occupancy: Floats) -> _Frontier:
        prior, later = occupancy.sum(axis=-1), self.horizon - 1 - len(graphs[0])
        stakes = self.lookahead.values(occupancy.reshape(prior.size, -1), later)
        stage = Stage(prior, stakes.reshape(prior.shape + self.model.action_counts))
        return _Frontier(graphs, occupancy, stage)

    def _improve(self, graphs: Sequence[Graph], robot: int) -> Found:
        """Take turns to respond, from `robot` on, until none gains or the path is a known one.

        Gains may trickle on at a long horizon, so after half a budget each has one more turn.
        """
        graphs, tolerance = list(graphs), self._tolerance()
        value, content, deadline = -math.inf, 0, self._spent() + 0.5
        while content < len(graphs) and self._is_new([*graphs[:robot], [], *graphs[robot + 1 :]]):
            if value == -math.inf:
                value = expected_return(self.model, graphs)
            reply = best_response(self.model, graphs, robot, self.width, self.budgets.response)
            self._spend(self.horizon * _RESPONSE_COST + reply.handled)
            gained = reply.value > value + tolerance and self._spent() < deadline
            content = 1 if gained else content + 1
            if reply.value >= value - tolerance:  # a tie is taken too: it has the fewest nodes
                graphs[robot], value = reply.graph, reply.value
            robot = (robot + 1) % len(graphs)
        return Found(graphs, value)

    def _is_new(self, graphs: Sequence[Graph]) -> bool:
        """Whether the search meets these policies for the first time."""
        form = [[(n.actions.tolist(), n.following.tolist()) for n in graph] for graph in graphs]
        known = len(self._trodden)
        self._trodden.add(hashlib.sha256(repr(form).encode()).digest())
        return len(self._trodden) > known

    def _tolerance(self) -> float:
        return _NEGLIGIBLE * float(np.abs(self.model.rewards).max())

    def _spend(self, numbers: int) -> None:
        self._handled += numbers
        # A long first sweep may outlast the budget, and should still be seen to move.
        self.progress(max(self._done, self._spent() / (1 + self._spent())))

    def _spent(self) -> float:
        """The share of the total budget that is gone."""
        return (self._handled + self.lookahead.handled) / self.budgets.total
