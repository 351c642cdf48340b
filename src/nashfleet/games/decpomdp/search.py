"""The planner: a Bayesian game for each step, best responses, and restarts.

A sweep builds a policy from the first step to the last (Emery-Montemerlo, Gordon, Schneider and
Thrun 2005). Robots then take turns to respond best to each other's whole policies (Nair, Tambe,
Yokoo, Pynadath and Marsella 2003).

A look-ahead is too hopeful, and best responses stall where only a joint change helps. So a
restart keeps the best policy up to a random step, jolts that step's game, and sweeps on from it.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.planning import Progress
from nashfleet.core.random import Random
from nashfleet.formats.dpomdp_model import Model
from nashfleet.formats.policies import Graph, Nodes
from nashfleet.games.decpomdp.budgets import Budgets
from nashfleet.games.decpomdp.lookahead import Lookahead
from nashfleet.games.decpomdp.merging import merge
from nashfleet.games.decpomdp.occupancy import branch, expected_return, occupancies, opening
from nashfleet.games.decpomdp.responses import best_response
from nashfleet.games.decpomdp.stages import Stage

USUAL_RESTARTS = 200

_STEP, _JOLT, _PLAY, _LEADER = range(4)
_NEGLIGIBLE = 1e-9  # of the range of rewards
_STAGE_COST, _RESPONSE_COST = 200_000, 50_000  # Python's share of one step, in numbers handled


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
    budgets: Budgets
    lookahead: Lookahead
    play: Callable[[Stage, Random], list[Ints]]
    progress: Progress

    _handled: int = 0
    _done: float = 0.0
    _answered: set[bytes] = field(default_factory=set)  # policies that have had a best response

    def run(self, restarts: int | None, random: Random) -> Found:
        """The best policy found. With `restarts` left out, the total budget may end them early."""
        start = self._frontier([[] for _ in self.model.robots], opening(self.model))
        best = self._improve(self._sweep(start, random.fork(0)), 0)
        cuts = {0: start}
        count = USUAL_RESTARTS if restarts is None else restarts
        for attempt in range(1, count + 1):
            self._done = max(attempt / (count + 1), self._spent() if restarts is None else 0)
            if self._done >= 1:
                break
            stream = random.fork(attempt)
            step = int(stream.below(_STEP, self.horizon))
            if step not in cuts:
                cuts[step] = self._cut(best.graphs, step)
            jolted = cuts[step]._replace(stage=cuts[step].stage.jolted(stream.fork(_JOLT)))
            leader = int(stream.below(_LEADER, len(best.graphs)))
            found = self._improve(self._sweep(jolted, stream), leader)
            if found.value > best.value + self._tolerance():
                best, cuts = found, {0: start}
        return best

    def _cut(self, graphs: Sequence[Graph], step: int) -> _Frontier:
        """The frontier after a policy's first `step` steps."""
        kept = [list(graph[:step]) for graph in graphs]
        *_, occupancy = occupancies(self.model, kept)
        self._spend(step * (_RESPONSE_COST + occupancy.size))
        return self._advance(kept, occupancy)

    def _sweep(self, frontier: _Frontier, random: Random) -> Sequence[Graph]:
        """Play the game of every step from a frontier on."""
        while True:
            step = len(frontier.graphs[0])
            strategies = self.play(frontier.stage, random.fork(_PLAY).fork(step))
            self._spend(_STAGE_COST + 16 * frontier.stage.stakes.size)
            each = zip(frontier.graphs, strategies, self.model.observation_counts, strict=True)
            graphs = [[*graph, Nodes.ending(actions, count)] for graph, actions, count in each]
            if step + 1 == self.horizon:
                return graphs
            frontier = self._advance(graphs, frontier.occupancy)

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
        """Take turns to respond, from `robot` on, until none gains or the path is a known one."""
        graphs, tolerance = list(graphs), self._tolerance()
        value, content, deadline = -math.inf, 0, self._spent() + 0.5
        while content < len(graphs) and (key := _situation(graphs, robot)) not in self._answered:
            self._answered.add(key)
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

    def _tolerance(self) -> float:
        return _NEGLIGIBLE * float(np.abs(self.model.rewards).max())

    def _spend(self, numbers: int) -> None:
        self._handled += numbers
        self.progress(self._done)

    def _spent(self) -> float:
        """The share of the total budget that is gone."""
        return (self._handled + self.lookahead.handled) / self.budgets.total


def _situation(graphs: Sequence[Graph], robot: int) -> bytes:
    """A digest of what a robot has to respond to."""
    digest = hashlib.sha256(bytes([robot]))
    for graph in (*graphs[:robot], *graphs[robot + 1 :]):
        for nodes in graph:
            digest.update(nodes.actions.tobytes() + nodes.following.tobytes())
    return digest.digest()
