"""How wide and how long the planner may search, and the memory that this takes.

Work is counted in numbers handled rather than in seconds, so a seed gives the same policy however
busy the machine is.
"""

import math
from typing import NamedTuple

from nashfleet.formats.dpomdp_model import Model

PAIRS_PER_NUMBER = 16  # of a budget: products of matrices are that much cheaper
_WIDTH = 32
_JOINT_NODES = 4096
_STEP_NUMBERS = 2**22
SHORT = 8  # steps: a longer horizon shares out the budgets of this many
_NODE_BYTES = 600  # of a node in a result's JSON form
_STEP_BYTES = 4000  # of Python's objects, for one robot and step


class Budgets(NamedTuple):
    lookahead: int  # for one stage game
    response: int  # for one step of a best response
    total: int  # after which there is no further restart

    @classmethod
    def of(cls, horizon: int, effort: float) -> "Budgets":
        share = effort * min(1, SHORT / horizon)
        return cls(int(2**21 * share), int(2**20 * share), int(2**28 * effort))


def default_width(model: Model, horizon: int) -> int:
    """The most nodes for each robot and step that keep a sweep quick."""
    joint = min(_JOINT_NODES, _STEP_NUMBERS / _node_numbers(model)) * min(1, SHORT / horizon)
    robots = len(model.robots)
    return max(width for width in range(2, _WIDTH + 1) if width == 2 or width**robots <= joint)


def working_bytes(model: Model, horizon: int, width: int, effort: float) -> int:
    """About the most that one run holds."""
    budgets = Budgets.of(horizon, effort)
    widest = 8 * math.prod(_widths(model, horizon, width)) * _node_numbers(model)
    # A small problem cannot use up its budgets: no search is larger than the tree of histories.
    tree = model.sights[:, 0].size ** min(horizon - 1, 64) * _node_numbers(model)
    each_step = widest + model.rewards.nbytes + 8 * min(budgets.response, tree)
    passing = 16 * min(2 * budgets.lookahead + PAIRS_PER_NUMBER * budgets.response, 4 * tree)
    return int((horizon + 8) * each_step + passing + policy_bytes(model, horizon, width))


def policy_bytes(model: Model, horizon: int, width: int) -> int:
    """About the most that one policy takes."""
    return horizon * sum(_STEP_BYTES + _NODE_BYTES * n for n in _widths(model, horizon, width))


def _widths(model: Model, horizon: int, width: int) -> list[int]:
    """No robot has more nodes than histories."""
    steps = min(horizon - 1, width)
    return [min(width, count**steps) for count in model.observation_counts]


def _node_numbers(model: Model) -> int:
    """What one joint node takes: its branches, and its table in the stage game."""
    actions, states, observations = model.sights.shape
    return int(states * observations + actions * len(model.robots))
