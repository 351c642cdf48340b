"""One robot's best response to its teammates' whole policies.

With those fixed, the robot faces a POMDP whose hidden state is the teammates' joint node and the
world's state. Three passes solve it:

1. forwards, list the beliefs that the robot can reach by any actions;
2. backwards, find the best plan from each, as a vector of values over the hidden states;
3. forwards, follow the best plans, with as few nodes as serve.

The response is exact if every belief fits the budget and every plan the width. Otherwise the
beliefs kept are those of the robot's present nodes and the likeliest of the rest.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nashfleet.core.arrays import Floats, Ints
from nashfleet.formats.dpomdp_model import Model
from nashfleet.formats.policies import Graph, Nodes
from nashfleet.games.decpomdp.budgets import PAIRS_PER_NUMBER
from nashfleet.games.decpomdp.merging import add_up, alike, cover, edges
from nashfleet.games.decpomdp.occupancy import joint_indices


class Response(NamedTuple):
    graph: Graph
    value: float
    handled: int  # about how many numbers it took


class _Step:
    """One step as one robot meets it. Beliefs and plans have a column for each hidden state."""

    def __init__(self, model: Model, graphs: Sequence[Graph], robot: int, step: int) -> None:
        self.model = model
        self.actions = model.action_counts[robot]
        self.observations = model.observation_counts[robot]
        choices = [graph[step].actions for graph in graphs]
        choices[robot] = np.arange(self.actions)
        joint = np.moveaxis(joint_indices(choices, model.action_counts), robot, 0)
        self.joint = joint.reshape(self.actions, -1)  # [own action, teammates' node]
        self.rewards = model.rewards[self.joint].reshape(self.actions, -1)
        # Nodes in which the teammates act alike share their tables of moves.
        self.groups = [np.flatnonzero(self.joint[0] == one) for one in set(self.joint[0].tolist())]
        self.handled = 0
        if step + 1 < len(graphs[robot]):
            self.sights = self._sights(graphs, robot, step)

    def _sights(self, graphs: Sequence[Graph], robot: int, step: int) -> sparse.csc_array:
        """From (action, teammates' node, end state) to (action, observation, hidden state)."""
        model, states = self.model, len(self.model.states)
        mates = [mate for mate in range(len(graphs)) if mate != robot]
        chances = model.sights[self.joint]
        action, node, state, sight = np.nonzero(chances)
        seen = np.unravel_index(sight, model.observation_counts)
        target, size = action * self.observations + seen[robot], self.actions * self.observations
        counts = [len(graphs[mate][step].actions) for mate in mates]
        for place, mate in enumerate(mates):
            own = node // math.prod(counts[place + 1 :]) % counts[place]
            later = len(graphs[mate][step + 1].actions)
            target = target * later + graphs[mate][step].following[own, seen[mate]]
            size *= later
        starts = np.concatenate([[0], np.count_nonzero(chances, axis=-1).cumsum()])
        cells = chances[action, node, state, sight], target * states + state, starts
        return sparse.csc_array(cells, shape=(size * states, self.joint.size * states))

    def push(self, beliefs: Floats) -> Floats:
        """The chances after acting and observing, `[belief, action, observation, hidden]`."""
        count = len(beliefs)
        before = beliefs.T.reshape(self.joint.shape[1], -1, count)
        moved = np.empty((self.actions, *before.shape))
        for nodes in self.groups:
            moved[:, nodes] = self._moves(nodes).swapaxes(2, 3) @ before[nodes]
        seen = self.sights @ moved.reshape(-1, count)
        self.handled += moved.size + seen.size
        return np.asarray(seen.T.reshape(count, self.actions, self.observations, -1))

    def pull(self, actions: Ints, then: Floats) -> Floats:
        """The plans that take `actions` and go on with `then[plan, observation, hidden]`."""
        count = len(actions)
        placed = np.zeros((self.actions, then[0].size, count))
        placed[actions, :, np.arange(count)] = then.reshape(count, -1)
        unseen = (self.sights.T @ placed.reshape(-1, count)).reshape(*self.joint.shape, -1, count)
        later = np.empty(unseen.shape[1:])
        for nodes in self.groups:
            later[nodes] = (self._moves(nodes) @ unseen[:, nodes]).sum(axis=0)
        return np.asarray(self.rewards[actions] + self.model.discount * later.reshape(-1, count).T)

    def _moves(self, group: Ints) -> Floats:
        return self.model.moves[self.joint[:, group[:1]]]


def best_response(
    model: Model, graphs: Sequence[Graph], robot: int, width: int, budget: int
) -> Response:
    """A robot's best policy given the others'. `budget` is in numbers for each step."""
    steps = [_Step(model, graphs, robot, step) for step in range(len(graphs[robot]))]
    beliefs = _reachable(steps, graphs[robot], model.start, budget)
    graph, value = _follow(steps, _best_plans(steps, beliefs), model, width)
    return Response(graph, value, sum(step.handled for step in steps))


def _reachable(steps: list[_Step], present: Graph, start: Floats, budget: int) -> list[Floats]:
    """Beliefs for each step but the last, those of the `present` nodes first."""
    beliefs = [start[None]]
    for now, step in enumerate(steps[:-2]):
        nodes, pushed = present[now], step.push(beliefs[-1])
        own = np.arange(len(nodes.actions)), nodes.actions
        hidden, count = pushed.shape[-1], len(present[now + 1].actions)
        kept = add_up(pushed[own].reshape(-1, hidden), nodes.following.ravel(), count)

        weights = np.full((len(pushed), step.actions, 1), 1 / step.actions)
        weights[own] = 1  # to stray from the present policy makes a belief less likely to matter
        rows, masses = pushed.reshape(-1, hidden), pushed.sum(axis=-1)
        firsts, labels = alike(rows)
        chances = np.bincount(labels, (weights * masses).ravel())
        # Each belief is pushed on, and then meets about as many plans as there are beliefs.
        pairs = PAIRS_PER_NUMBER * budget // (step.actions * step.observations)
        room = min(budget // max(steps[now + 1].sights.shape), math.isqrt(pairs))
        likeliest = np.argsort(-chances, kind="stable")[:room]
        scales = chances[likeliest] / masses.ravel()[firsts[likeliest]]
        beliefs.append(np.concatenate([kept, rows[firsts[likeliest]] * scales[:, None]]))
    return beliefs[: len(steps) - 1]


def _best_plans(steps: list[_Step], beliefs: list[Floats]) -> list[tuple[Ints, Floats]]:
    """For each step, the first actions and the values of plans that are best at some belief."""
    plans = [(np.arange(steps[-1].actions), steps[-1].rewards)]
    for step, rows in zip(steps[-2::-1], beliefs[::-1], strict=True):
        later, pushed = plans[-1][1], step.push(rows)
        gains = (pushed.reshape(-1, pushed.shape[-1]) @ later.T).reshape(*pushed.shape[:-1], -1)
        step.handled += gains.size
        worth = rows @ step.rewards.T + step.model.discount * gains.max(axis=-1).sum(axis=-1)
        actions = worth.argmax(axis=1)
        then = gains[np.arange(len(rows)), actions].argmax(axis=-1)
        distinct = np.array(sorted(set(map(tuple, np.column_stack([actions, then]).tolist()))))
        plans.append((distinct[:, 0], step.pull(distinct[:, 0], later[distinct[:, 1:]])))
    return plans[::-1]


def _follow(
    steps: list[_Step], plans: list[tuple[Ints, Floats]], model: Model, width: int
) -> tuple[Graph, float]:
    """The nodes that the best plans lead through, and their exact value."""
    graph: list[Nodes] = []
    branches, total = model.start[None], 0.0
    for now, (step, (first_actions, values)) in enumerate(zip(steps, plans, strict=True)):
        taken, labels = cover(branches @ values.T, width)
        actions, beliefs = first_actions[taken], add_up(branches, labels, len(taken))
        if graph:
            graph[-1].following[:] = edges(labels, branches.sum(axis=1), step.observations)
        graph.append(Nodes.ending(actions, step.observations))
        total += model.discount**now * float((beliefs * step.rewards[actions]).sum())
        if step is not steps[-1]:
            pushed = step.push(beliefs)[np.arange(len(actions)), actions]
            branches = pushed.reshape(-1, pushed.shape[-1])
    return graph, total
