"""The `idleness` baseline: go to the nearby cell that one has not seen for longest."""

import math
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from nashfleet.core.arrays import Ints, blank
from nashfleet.core.jit import kernel, widen
from nashfleet.core.protocol import Turn
from nashfleet.learners.patrol.nearby import Nearby, head_for
from nashfleet.learners.patrol.recall import NEVER, Recall, recall_layout
from nashfleet.world.grid import Grid
from nashfleet.world.search import Search, flood, moves_away, search_layout
from nashfleet.world.site import Site


class Memory(NamedTuple):
    recall: Recall
    search: Search
    pursuit: Ints  # the cell that it is going for, and since which round


@kernel
class Ages(NamedTuple):
    recall: Recall
    round: int

    def worth(self, grid: Grid, cell: int) -> float:
        return float(self.round - max(self.recall.look_up(grid, cell)[0], -1))


@kernel
class Sweeper(NamedTuple):
    """A `Policy` that needs neither messages nor readings."""

    depth: int

    def begin(self, memory: Memory, view: Site, turn: Turn) -> None:
        memory.recall.forget()
        memory.pursuit[0], memory.pursuit[1] = view.split(turn.action)[0], NEVER

    def decide(self, memory: Memory, heard: None, view: Site, turn: Turn) -> int:
        recall, pursuit, grid = memory.recall, memory.pursuit, view.grid
        recall.learn_view(view, turn.robot, turn.action, turn.round, 0.0)
        if turn.round - pursuit[1] > self.depth * max(view.patience, 1):
            recall.learn(grid, pursuit[0], turn.round, 0.0)  # its vehicle cannot get there
        flood(grid, view.split(turn.action)[0], self.depth, memory.search)
        if recall.look_up(grid, pursuit[0])[0] >= pursuit[1]:
            pursuit[0], pursuit[1] = self.stalest(memory, grid, turn), turn.round + 1
        return head_for(Ages(recall, turn.round), memory.search, view, turn.robot, pursuit[0])

    def stalest(self, memory: Memory, grid: Grid, turn: Turn) -> int:
        """Of the cells that were reached and are longest unseen, one of the nearest."""
        search, best, least, ties = memory.search, 0, (math.inf, 0), 0
        for entry in range(search.reached[0]):
            cell, spot = widen(search.queue[entry, 0]), search.queue[entry, 1]
            rank = float(memory.recall.look_up(grid, cell)[0]), moves_away(search, spot)
            if rank <= least:
                ties, least = ties + 1 if rank == least else 1, rank
                if turn.random.below(entry, ties) == 0:
                    best = cell
        return best


class Idleness(Nearby):
    """A baseline: sweeps the map, whatever the interest."""

    name: Literal["idleness"] = "idleness"
    beyond_sight: ClassVar[int] = 4
    span: ClassVar[dict[int, int]] = {2: 256, 3: 32}

    def policy(self, game: Any) -> Sweeper:
        return Sweeper(self.depth(game))

    def memory(self, game: Any) -> Memory:
        shape, depth = game.free.shape, self.depth(game)
        recall = recall_layout(shape, max(self.span[len(shape)], 4 * depth))
        return Memory(recall, search_layout(shape, depth), blank(2, dtype=np.int64))
