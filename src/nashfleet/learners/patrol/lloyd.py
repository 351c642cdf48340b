"""The `lloyd` baseline: go to the interest-weighted centre of one's own Voronoi cell.

That cell is all within reach that is nearer to the robot than to any teammate that it has heard
from. A message holds the speaker's state and the mean of its readings, which a listener takes for
the interest of all the speaker's footprint. A cell of which nothing is known is taken to be like
its neighbours on the robot's side, and what is known fades towards that guess. A cell that n robots
see counts for 1/n² of its interest, which keeps robots apart when they cannot hear each other.
"""

import math
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from nashfleet.core.arrays import Actions, Bytes, Floats, blank
from nashfleet.core.jit import jitable, kernel, widen
from nashfleet.core.limits import MAX_ROUNDS
from nashfleet.core.parts import Whole
from nashfleet.core.protocol import Mail, Turn
from nashfleet.core.random import Random
from nashfleet.learners.bits import get_word, put_word
from nashfleet.learners.patrol.nearby import Nearby, head_for
from nashfleet.learners.patrol.recall import NEVER, Recall, recall_layout
from nashfleet.world.grid import Grid, apart, dot, minus, move_count
from nashfleet.world.motion import keep, point_in
from nashfleet.world.search import FAR, Search, beside, flood, moves_away, search_layout, spot_of
from nashfleet.world.site import Readings, Site

_NOTE_BYTES = 8
_MOST_RIVALS = 256  # near teammates that count: more would be several to a cell
_OCTAVE = 2**20  # a mean is sent as its logarithm, in so many steps to a doubling
_TINY = 2.0**-1000  # the least mean that is sent, and the least weight of a cell


class Heard(NamedTuple):
    """Each robot's latest report."""

    rounds: Actions
    states: Actions
    means: Floats


class Memory(NamedTuple):
    recall: Recall
    search: Search
    weights: Floats  # [spot]
    rivals: Actions  # [n]: the offsets of near teammates, each followed by its bias
    report: Floats  # its own state and mean reading


@kernel
class Estimate(NamedTuple):
    """The interest of the cells that the last search reached."""

    search: Search
    weights: Floats  # [spot]

    def worth(self, grid: Grid, cell: int) -> Any:
        spot = spot_of(grid, self.search, cell)
        return self.weights[spot] if moves_away(self.search, spot) < FAR else 0.0


@kernel
class Centring(NamedTuple):
    """A `Talker`."""

    depth: int
    lasts: int

    def prime(self, heard: Heard, view: Site, random: Random) -> None:
        for robot in range(len(heard.rounds)):
            heard.rounds[robot] = NEVER

    def listen(self, heard: Heard, view: Site, inbox: Mail) -> None:
        for robot in range(len(heard.rounds)):
            if inbox.sent[robot] > 0 and inbox.sizes[robot] == _NOTE_BYTES:
                state, level = get_word(inbox.notes[robot], 0), get_word(inbox.notes[robot], 1)
                if view.allows(robot, state) and 0 <= level < 1500 * _OCTAVE:
                    heard.rounds[robot], heard.states[robot] = inbox.sent[robot], state
                    heard.means[robot] = math.pow(2.0, level / _OCTAVE + math.log2(_TINY))

    def speak(self, memory: Memory, heard: Heard, view: Site, turn: Turn, note: Bytes) -> int:
        put_word(note, 0, widen(memory.report[0]))
        put_word(note, 1, widen((math.log2(memory.report[1]) - math.log2(_TINY)) * _OCTAVE))
        return _NOTE_BYTES

    def begin(self, memory: Memory, view: Site, turn: Turn) -> None:
        memory.recall.forget()

    def decide(self, memory: Memory, heard: Heard, view: Site, turn: Turn) -> int:
        rivals, grid = self.take_in(memory, heard, view, turn), view.grid
        flood(grid, view.split(turn.action)[0], self.depth, memory.search)
        self.estimate(memory, grid, turn.round)
        target = _nearest(grid, memory.search, _centre(memory, grid, rivals), turn.random)
        estimate = Estimate(memory.search, memory.weights)
        return head_for(estimate, memory.search, view, turn.robot, target)

    def estimate(self, memory: Memory, grid: Grid, round: int) -> None:
        """Weigh each cell that the search reached, from the nearest outwards."""
        search = memory.search
        for entry in range(search.reached[0]):
            cell, spot = widen(search.queue[entry, 0]), widen(search.queue[entry, 1])
            total, count = 0.0, 0
            for move in range(move_count(grid.shape)):
                other = beside(search, spot, move)
                nearer = moves_away(search, other) < moves_away(search, spot)
                total, count = total + (memory.weights[other] if nearer else 0.0), count + nearer
            seen, interest = memory.recall.look_up(grid, cell)
            trust = max(1 - (round - seen) / self.lasts, 0.0)
            guess = total / max(count, 1)
            memory.weights[spot] = max(trust * interest + (1 - trust) * guess, _TINY)

    def take_in(self, memory: Memory, heard: Heard, site: Site, turn: Turn) -> int:
        """Note readings and reports, and return how many teammates are near."""
        readings, grid, own = turn.sensed, site.grid, 0.0
        for entry in range(readings.used[0]):
            cell, interest = widen(readings.cells[entry]), readings.interest[entry]
            memory.recall.learn(grid, cell, turn.round, interest / readings.watchers[entry] ** 2)
            own += interest / readings.used[0]
        memory.report[0], memory.report[1] = turn.action, max(own, _TINY)

        here, rivals = grid.place(site.split(turn.action)[0]), 0
        for robot in range(len(heard.rounds)):
            round, state = widen(heard.rounds[robot]), widen(heard.states[robot])
            if robot == turn.robot or turn.round - round > self.lasts:
                continue
            there = grid.place(site.split(state)[0])
            if apart(there, here) <= 2 * self.depth and rivals < len(memory.rivals):
                away = minus(there, here)
                # Dated a round back, a report never replaces the robot's own exact reading.
                memory.recall.learn_view(site, robot, state, round - 1, heard.means[robot])
                keep(memory.rivals[rivals], away)
                memory.rivals[rivals, 3] = dot(away, away) - (robot < turn.robot)  # breaks ties
                rivals += 1
        return rivals


@jitable
def _centre(memory: Memory, grid: Grid, rivals: int) -> tuple[float, float, float]:
    """The weighted centre of the Voronoi cell. From the robot, |q| ≤ |q − r| if 2q·r ≤ r²."""
    search, mass, down, right, deeper = memory.search, _TINY, 0.0, 0.0, 0.0
    here = grid.place(widen(search.queue[0, 0]))
    for entry in range(search.reached[0]):
        away, rival = minus(grid.place(widen(search.queue[entry, 0])), here), 0
        while rival < rivals and (
            2 * dot(away, point_in(memory.rivals[rival])) <= memory.rivals[rival, 3]
        ):
            rival += 1
        if rival == rivals:
            weight = memory.weights[search.queue[entry, 1]]
            mass, down = mass + weight, down + weight * away[0]
            right, deeper = right + weight * away[1], deeper + weight * away[2]
    return here[0] + down / mass, here[1] + right / mass, here[2] + deeper / mass


@jitable
def _nearest(grid: Grid, search: Search, centre: tuple[float, float, float], random: Random) -> int:
    """Of the cells that the search reached, the one nearest to a place, rounded at random.

    Plain rounding would hold a robot still under any pull of less than half a cell.
    """
    place = (
        centre[0] + random.uniform(0) - 0.5,
        centre[1] + random.uniform(1) - 0.5,
        centre[2] + random.uniform(2) - 0.5,
    )
    best, least = 0, math.inf
    for entry in range(search.reached[0]):
        row, column, layer = grid.place(widen(search.queue[entry, 0]))
        square = (row - place[0]) ** 2 + (column - place[1]) ** 2 + (layer - place[2]) ** 2
        if square < least:
            best, least = widen(search.queue[entry, 0]), square
    return best


class Lloyd(Nearby):
    """A baseline: goes to the centre of the interest in its own share of the map."""

    name: Literal["lloyd"] = "lloyd"
    hears_alike: ClassVar[bool] = True
    beyond_sight: ClassVar[int] = 1

    lasts: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)] = 100
    """For how many rounds a reading or a report counts."""

    def policy(self, game: Any) -> Centring:
        return Centring(self.depth(game), self.lasts)

    def memory(self, game: Any) -> Memory:
        shape, depth = game.free.shape, self.depth(game)
        rivals = blank(min(len(game.robot_names), _MOST_RIVALS), 4, dtype=np.int32)
        recall = recall_layout(shape, (8 if len(shape) == 2 else 4) * depth)
        search = search_layout(shape, depth)
        return Memory(recall, search, blank(len(search.queue)), rivals, blank(2))

    def heard(self, game: Any) -> Heard:
        numbers = blank(len(game.robot_names), dtype=np.int32)
        return Heard(numbers, numbers, blank(len(numbers)))

    def sensed(self, game: Any) -> Readings:
        layout: Readings = game.readings_layout()
        return layout

    def note_bytes(self, game: Any) -> int:
        return _NOTE_BYTES
