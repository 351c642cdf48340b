"""Where a joint policy takes the team, and what it earns.

The occupancy of a step is the chance of each joint node and state, `[node₁, …, nodeₙ, state]`.
With a the joint action of joint node q, a step takes it to

    P(q, o, e) = Σ_s P(q, s) · T(e | s, a) · O(o | e, a)

and a robot's node and observation together, its branch, then lead to its next node.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from nashfleet.core.arrays import Floats, Ints
from nashfleet.formats.dpomdp_model import Model
from nashfleet.formats.policies import Graph
from nashfleet.games.decpomdp.merging import add_up


def opening(model: Model) -> Floats:
    """The occupancy of the first step."""
    return model.start.reshape(*[1] * len(model.robots), -1)


def joint_indices(choices: Sequence[Ints], counts: Sequence[int]) -> Ints:
    """The joint index of every way to take one of each robot's `choices`, an axis per robot."""
    return np.asarray(np.ravel_multi_index(np.ix_(*choices), counts))


def branch(model: Model, occupancy: Floats, actions: Sequence[Ints]) -> Floats:
    """The chances after each node has acted and observed, `[branch₁, …, branchₙ, end state]`."""
    joint = joint_indices(actions, model.action_counts)
    *nodes, states = occupancy.shape
    seen = np.empty((*nodes, model.sights.shape[2], states))
    for action in np.unique(joint):
        moved = occupancy[joint == action] @ model.moves[action]
        seen[joint == action] = moved[:, None, :] * model.sights[action].T
    robots = len(nodes)
    paired = [axis for robot in range(robots) for axis in (robot, robots + robot)]
    seen = seen.reshape(*nodes, *model.observation_counts, states).transpose(*paired, -1)
    return seen.reshape(*np.multiply(nodes, model.observation_counts), states)


def occupancies(model: Model, graphs: Sequence[Graph]) -> Iterator[Floats]:
    """The occupancy of each step of a joint policy."""
    occupancy = opening(model)
    yield occupancy
    for step in range(len(graphs[0]) - 1):
        occupancy = branch(model, occupancy, [graph[step].actions for graph in graphs])
        for robot, graph in enumerate(graphs):
            following, count = graph[step].following.ravel(), len(graph[step + 1].actions)
            occupancy = add_up(occupancy, following, count, robot)
        yield occupancy


def expected_return(model: Model, graphs: Sequence[Graph]) -> float:
    """The exact value of a joint policy."""
    total = 0.0
    for step, occupancy in enumerate(occupancies(model, graphs)):
        joint = joint_indices([graph[step].actions for graph in graphs], model.action_counts)
        total += model.discount**step * float((occupancy * model.rewards[joint]).sum())
    return total
