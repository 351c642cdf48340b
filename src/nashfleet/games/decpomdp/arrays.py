"""A Dec-POMDP from NumPy arrays, which have an axis for each robot's action and observation."""

import math
from typing import Any

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import SettingError
from nashfleet.formats.dpomdp_model import MAX_AGENTS, MAX_REWARD, Model, as_chances, numbered


def from_arrays(transitions: Any, observations: Any, rewards: Any, start: Any) -> Model:
    """The undiscounted model, with everything named by its index."""
    moves, sights = _numbers("transitions", transitions), _numbers("observations", observations)
    robots = moves.ndim - 2
    if not (1 <= robots <= MAX_AGENTS and moves.shape[-1] == moves.shape[-2]):
        raise _misshapen(
            "transitions", f"[action of 1 to {MAX_AGENTS} robots, state, state]", moves
        )
    *actions, states = rows = moves.shape[:-1]
    if sights.shape[: robots + 1] != rows or sights.ndim != 2 * robots + 1:
        raise _misshapen("observations", f"{rows} and then an axis for each robot", sights)
    seen = sights.shape[robots + 1 :]
    payments = _numbers("rewards", rewards, -MAX_REWARD, MAX_REWARD)
    if payments.shape not in (shapes := (rows, moves.shape, moves.shape + seen)):
        raise _misshapen("rewards", " or ".join(map(str, shapes)), payments)
    first = np.full(states, 1 / states) if start is None else _numbers("start", start)
    if first.shape != (states,):
        raise _misshapen("start", str((states,)), first)

    joint = math.prod(actions)
    moves = as_chances(moves, lambda *row: f"transitions{list(row)}")
    sights = as_chances(sights.reshape(*rows, -1), lambda *row: f"observations{list(row)}")
    return Model(
        robots=numbered(robots),
        states=numbered(states),
        actions=tuple(map(numbered, actions)),
        observations=tuple(map(numbered, seen)),
        discount=1.0,
        start=as_chances(first, lambda: "start"),
        moves=moves.reshape(joint, states, states),
        sights=sights.reshape(joint, states, -1),
        payments=payments.reshape(joint, states, 1 if payments.shape == rows else states, -1),
    )


def _numbers(key: str, array: Any, low: float = 0.0, high: float = math.inf) -> Floats:
    if not isinstance(array, np.ndarray):
        raise SettingError((key,), "expected an array of numbers, or else only `file`")
    for place in np.argwhere(~((array >= low) & (array <= high)))[:1].tolist():
        expected = "a chance from 0 to 1" if low == 0 else f"a reward of at most {high:g} in size"
        raise SettingError((f"{key}{place}",), f"expected {expected}, found {array[*place]}")
    return array.astype(np.float64)


def _misshapen(key: str, expected: str, array: Floats) -> SettingError:
    return SettingError((key,), f"expected the shape {expected}, found {array.shape}")
