"""A Dec-POMDP as checked arrays, whether it came from a file or from Python.

Joint actions and joint observations are numbered with the last robot's changing fastest.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError
from nashfleet.core.limits import require_memory

MAX_AGENTS = 20  # each takes two axes of an array
MAX_REWARD = 1e100  # sums of them must stay finite
_ROUNDING = 5e-4  # lets 0.3333 stand for a third

Names = tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What a team can do, see and earn."""

    robots: Names
    states: Names
    actions: tuple[Names, ...]
    observations: tuple[Names, ...]
    discount: float
    start: Floats  # [state]
    moves: Floats  # [joint action, state, end state]
    sights: Floats  # [joint action, end state, joint observation]
    payments: Floats  # [joint action, state, end state or 1, joint observation or 1]

    @cached_property
    def action_counts(self) -> tuple[int, ...]:
        return tuple(map(len, self.actions))

    @cached_property
    def observation_counts(self) -> tuple[int, ...]:
        return tuple(map(len, self.observations))

    @cached_property
    def rewards(self) -> Floats:
        """The expected payment, `[joint action, state]`."""
        on_arrival = np.einsum("aeo,aseo->ase", self.sights, self.payments)
        return np.asarray(np.einsum("ase,ase->as", self.moves, on_arrival))

    def describe(self) -> dict[str, Any]:
        """What the problem was read as, in JSON values."""
        ends = self.rewards.min(), self.rewards.max()
        return {
            "players": len(self.robots),
            "actions": list(self.action_counts),
            "states": len(self.states),
            "observations": list(self.observation_counts),
            "discount": self.discount,
            "robots": list(self.robots),
            "reward_range": [float(f"{end:.12g}") for end in ends],
        }


def numbered(count: int) -> Names:
    """Names for things that have none."""
    return tuple(map(str, range(count)))


def require_room(states: int, actions: Sequence[int], observations: Sequence[int]) -> None:
    """Refuse a model whose tables would not fit."""
    joint_actions, joint_observations = math.prod(actions), math.prod(observations)
    tables = 8 * joint_actions * states * (states + joint_observations + 3)
    names = 200 * (states + sum(actions) + sum(observations))
    require_memory(
        2 * tables + names,
        f"{states:,} states, {joint_actions:,} joint actions and "
        f"{joint_observations:,} joint observations",
        "use a smaller model",
    )


def as_chances(rows: Floats, name_row: Callable[..., str]) -> Floats:
    """`rows` with rounding taken out, if each sums to 1. `name_row(*index)` says where one is."""
    sums = rows.sum(axis=-1)
    wrong = np.argwhere(~(np.abs(sums - 1) <= _ROUNDING))
    if len(wrong):
        index = tuple(wrong[0].tolist())
        raise InputError(f"{name_row(*index)}: the chances sum to {sums[index]:.6g}, expected 1")
    return np.asarray(rows / sums[..., None])
