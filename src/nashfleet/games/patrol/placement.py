"""The least error that any placement of the team has at one moment.

Only the cells with the most interest can matter, so the problem is cut down to the states from
which one of those is in view. No other state sees a cell with more interest than the best that was
left out, and the bound allows for that.
"""

import math
from typing import Any

import numpy as np

from nashfleet.core.arrays import Ints, allocate
from nashfleet.games.patrol.covering import Sets, cover, make_sets, prove
from nashfleet.games.patrol.stage import Stage
from nashfleet.world.interest import threat_layout
from nashfleet.world.intruders import NOWHERE
from nashfleet.world.sight import strides

_POOL = 2**14  # cells round an intruder that are weighed, for a small team
_MOST_ENTRIES = 5 * 10**6  # of all sets together, for a search to be made
_TRIALS = 1500  # for each robot
_CLOSE = 1e-7


class Placer:
    """Finds the best placement for one stage, moment after moment."""

    def __init__(self, stage: Stage) -> None:
        self.stage, site, free = stage, stage.watch.site, stage.map.free
        # Robots with the same sensor in the same part of the map have the same states to pick from.
        kinds = np.column_stack([site.first_lens, site.settings, stage.robot_parts])
        self.kinds, first, group_of = np.unique(kinds, True, True, axis=0)
        self.group_of, self.largest = np.sort(group_of.ravel()), stage.most_in_view[first]
        self.fit = int(stage.most_in_view.sum())
        self.kept = max(4 * self.fit, 512)
        self.steps = stage.nearby @ strides(free.shape)
        self.half = int(max(_POOL, 2 * self.kept) ** (1 / free.ndim)) // 2
        self.whole = int(free.sum()) <= max(_POOL, 2 * self.kept)
        self.standing, self.rest = self._standing_pool()
        self._last: tuple[Ints, Ints, Sets] | None = None

        states = min(2 * self.kept, int(free.sum()))
        entries = states * int(self.kinds[:, 1] @ self.largest) + self.kept * len(self.steps)
        self.searches = entries <= _MOST_ENTRIES
        pool = len(self.standing) + (not self.whole) * len(stage.intruder_names) * 2 * _POOL
        listing = 0 if free.sum() <= self.kept else 30 * entries
        searching = listing + _TRIALS * 3 * self.fit + len(self.group_of) * states
        self.cost = 10**5 + 20 * pool * (1 + len(stage.intruder_names)) + self.searches * searching
        """About how many steps of arithmetic a moment takes."""

    def errors(
        self, peaks: Ints, total: float, care: float, provable: float
    ) -> tuple[float, float]:
        """The error of the best placement found, or NaN, and a bound below that of any.

        `total` is Σ W, and `care` how many times `cost` may be spent. A problem of up to
        `provable` states is also put to an integer program.
        """
        pool, outside = self._pool(peaks[peaks != NOWHERE])
        weights = self._weigh(peaks, pool)
        order = np.argsort(-weights, kind="stable")
        found = math.nan
        most = np.maximum(weights[order[: self.fit]], outside).sum()
        most += outside * max(self.fit - len(pool), 0)
        if self.searches:
            unlisted = max(outside, weights[order[self.kept :]].max(initial=0))
            cells, sets = self._sets(np.sort(pool[order[: self.kept]]))
            weights = self._weigh(peaks, cells)
            trials = int(care * _TRIALS * len(self.group_of))
            found, bound = cover(sets, weights, float(unlisted), trials)
            if bound - found > _CLOSE * total and sets.groups[-1] <= provable and not unlisted:
                better, tighter = prove(sets, weights)
                found, bound = max(found, better), min(bound, tighter)
            most = min(most, bound)
        most = found if min(most, total) - found <= _CLOSE * total else min(most, total)
        costs = self.stage.team.costs.sum()
        return max(1 - (found - costs) / total, 0.0), max(1 - (most - costs) / total, 0.0)

    def _weigh(self, peaks: Ints, cells: Ints) -> Any:
        grid, threat = self.stage.watch.site.grid, allocate(threat_layout(len(peaks)))
        threat.intruders["cell"] = peaks
        threat.intruders["place"] = np.transpose(grid.place(peaks.clip(0)))  # type: ignore[arg-type]
        return self.stage.watch.field.at(grid, threat, cells)  # type: ignore[arg-type]

    def _standing_pool(self) -> tuple[Ints, float]:
        """The cells that are always weighed, and the most fixed interest of any other."""
        fixed = self.stage.watch.field.fixed
        if self.whole:
            return np.flatnonzero(self.stage.map.free), 0.0
        cells = np.flatnonzero(fixed)
        if len(cells) <= 2 * self.kept:
            return cells, 0.0
        cells = cells[np.argpartition(-fixed[cells], 2 * self.kept)]
        return cells[: 2 * self.kept], float(fixed[cells[2 * self.kept]])

    def _pool(self, peaks: Ints) -> tuple[Ints, float]:
        """The cells that may have the most interest, and the most that any other has."""
        if self.whole:
            return self.standing, 0.0
        free, bell = self.stage.map.free, self.stage.watch.field.bell
        pools = [self.standing]
        for peak in self.stage.cells(peaks):
            corner = (peak - self.half).clip(0)
            box = free[tuple(map(slice, corner, peak + self.half + 1))]
            pools.append((np.argwhere(box) + corner) @ strides(free.shape))
        edges = [bell.along(axis, self.half + 1) for axis in self._long_axes()]
        return np.unique(np.concatenate(pools)), self.rest + len(peaks) * max(edges, default=0)

    def _long_axes(self) -> list[int]:
        return [axis for axis, size in enumerate(self.stage.map.free.shape) if size > self.half + 1]

    def _sets(self, kept: Ints) -> tuple[Ints, Sets]:
        """The states that see any of these cells: all cells that they see, and which each sees."""
        last = self._last  # which another thread may replace
        if last is None or not np.array_equal(kept, last[0]):
            last = self._last = kept, *self._list_sets(kept)
        return last[1:]

    def _list_sets(self, kept: Ints) -> tuple[Ints, Sets]:
        stage, sight = self.stage, self.stage.watch.site.sight
        # A step that wraps round the map's edge only adds a state that need not be there.
        near = (kept[:, None] + self.steps).clip(0, len(stage.parts) - 1)
        near = np.unique(np.r_[near.ravel(), stage.homes])
        states = []
        for first, settings, part in self.kinds:
            own = near[stage.parts[near] == part]
            lenses = np.arange(first, first + settings).repeat(len(own))
            states.append((np.tile(own, settings), lenses))
        places, lenses = map(np.concatenate, zip(*states, strict=True))
        views = lenses * sight.patterns + sight.pattern[places]
        begins, ends = (sight.starts[views + n].astype(np.int64) for n in (0, 1))
        sizes = ends - begins
        entries = np.arange(sizes.sum()) + (begins - (sizes.cumsum() - sizes)).repeat(sizes)
        cells, held = np.unique(places.repeat(sizes) + sight.offsets[entries], return_inverse=True)
        groups = np.cumsum([0, *(len(own) for own, _ in states)])
        return cells, make_sets(sizes, held, groups, self.group_of, self.largest)
