"""Merging histories: without loss where they carry the same information, else by likeness.

Two histories of a robot carry the same information if they give the same chances to the state
and to the teammates' histories. Some best policy then treats them alike (Oliehoek, Whiteson and
Spaan 2009). Their rows of joint chances are multiples of each other.
"""

import functools

import numpy as np

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.random import run_stream

_DIGITS = 12
_NEGLIGIBLE = 1e-12
_CANDIDATES = 4  # for each centre of a cluster


def alike(rows: Floats) -> tuple[Ints, Ints]:
    """One row of each set that are multiples of each other, and the set of every row.

    Rows of zeros join the first set.
    """
    masses, marks = (rows @ _probes(rows.shape[1])).T
    live = np.flatnonzero(masses > 0)
    # Sorting one mixture of each row is far quicker than sorting the rows, and tells as much.
    marks = np.round(marks[live] / masses[live], _DIGITS)
    _, firsts, sets = np.unique(marks, return_index=True, return_inverse=True)
    labels = np.zeros(len(rows), np.int64)
    labels[live] = sets
    return live[firsts], labels


@functools.lru_cache(maxsize=64)
def _probes(size: int) -> Floats:
    return np.stack([np.ones(size), run_stream(0, 0).uniform(np.arange(size))], axis=1)


def add_up(chances: Floats, labels: Ints, count: int, axis: int = 0) -> Floats:
    """Sum the entries along an axis that have the same label, from 0 to `count` − 1."""
    members = (np.arange(count)[:, None] == labels).astype(np.float64)
    before, after = chances.shape[:axis], chances.shape[axis + 1 :]
    sums = members @ chances.reshape(np.prod(before, dtype=np.int64), len(labels), -1)
    return np.asarray(sums.reshape(*before, count, *after))


def cover(gains: Floats, most: int) -> tuple[Ints, Ints]:
    """At most `most` columns that serve the rows well, and which of them serves each row best.

    Columns are taken greedily, until every row has one as good as its best.
    """
    shortfalls = gains.max(axis=1, keepdims=True) - gains
    enough = _NEGLIGIBLE * np.abs(gains).max()
    left, taken = np.full((len(gains), 1), np.inf), list[int]()
    while len(taken) < most and left.sum() > enough:
        taken.append(int(np.minimum(left, shortfalls).sum(axis=0).argmin()))
        left = np.minimum(left, shortfalls[:, taken[-1], None])
    used, labels = np.unique(gains[:, taken].argmax(axis=1), return_inverse=True)
    return np.array(taken)[used], labels


def edges(labels: Ints, masses: Floats, observations: int) -> Ints:
    """The next node for each node and observation, from a label and a chance for each branch.

    A real robot may see what the model rules out. It then goes on as after the likeliest sight.
    """
    labels, masses = labels.reshape(-1, observations), masses.reshape(-1, observations)
    usual = np.take_along_axis(labels, masses.argmax(axis=1)[:, None], axis=1)
    return np.where(masses > 0, labels, usual)


def merge(branches: Floats, observations: tuple[int, ...], width: int) -> tuple[Floats, list[Ints]]:
    """An occupancy with at most `width` nodes for each robot, and each robot's edges into it."""
    following = []
    for robot, count in enumerate(observations):
        rows = np.moveaxis(branches, robot, 0).reshape(branches.shape[robot], -1)
        (kept, labels), masses = alike(rows), rows.sum(axis=1)
        if len(kept) > width:
            beliefs = rows[kept] / masses[kept, None]
            labels = _clusters(beliefs, np.bincount(labels, masses).astype(float), width)[labels]
        following.append(edges(labels, masses, count))
        branches = add_up(branches, labels, labels.max() + 1, robot)
    return branches, following


def _clusters(beliefs: Floats, chances: Floats, width: int) -> Ints:
    """A label for each belief. The centres are likely ones, and likeness is Bhattacharyya's."""
    roots = np.sqrt(beliefs)
    centres = roots[np.argsort(-chances, kind="stable")[: _CANDIDATES * width]]
    return cover(chances[:, None] * (roots @ centres.T), width)[1]
