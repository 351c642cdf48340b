"""The patrol game as users state it."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from nashfleet.core.arrays import Actions, Bools, Ints, allocate, size_of
from nashfleet.core.errors import InputError, SettingError
from nashfleet.core.limits import MAX_ROBOTS, MAX_ROUNDS
from nashfleet.core.parts import AS_JSON, Part, Positive, Source, Whole, count_or_source
from nashfleet.core.protocol import Game
from nashfleet.core.random import INSTANCE, run_stream
from nashfleet.formats.maps import open_map
from nashfleet.formats.positions import cells_in
from nashfleet.formats.tables import numbered, open_table
from nashfleet.games.patrol.arena import Instance, Watch, state_layout
from nashfleet.world.footprint import Disc
from nashfleet.world.frame import Map
from nashfleet.world.grid import make_grid
from nashfleet.world.interest import NOWHERE, Jumps, Track, make_bell, make_track
from nashfleet.world.regions import describe_map, label_parts, largest_part

_JUMP_EVERY = 500


class Peak(Part):
    """Interest that falls off as a bell round one intruder."""

    sigma: Positive = 5.0
    """σ: the width of the bell, in cells."""

    jump_every: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)] | None = None
    """Rounds between jumps to a random cell. Left out, and with no track: 500."""

    track: Source | None = None
    """A table of `round,row,column`: the intruder is there from that round on."""

    def model_post_init(self, context: Any) -> None:
        if self.track is None:
            self.__dict__["jump_every"] = self.jump_every or _JUMP_EVERY
        elif self.jump_every is not None:
            raise SettingError(("track",), "expected either `track` or `jump_every`, not both")

    def intruder(self, free: Bools, cells: Ints) -> Jumps | Track:
        """Its path on a map, where jumps end on one of `cells`."""
        if self.jump_every is not None:
            return Jumps(self.jump_every, cells)
        table = open_table(self.track, "track", ("round", "row", "column"))
        expected = "a whole number of rounds, from 0"
        rounds = table.numbers(table.require("round"), expected, 0, MAX_ROUNDS, whole=True).ravel()
        order = np.argsort(rounds, kind="stable")
        for twice in order[1:][np.diff(rounds[order]) == 0]:
            table.refuse(twice, f"round {rounds[twice]:.0f} is given twice")
        places = cells_in(table, Map(free), "intruder")
        return make_track(rounds[order].astype(np.int64), places[order], free.shape[1])


class Patrol(Game):
    """Robots move on a map, and share the interest of the cells that they see."""

    kind: Literal["patrol"] = "patrol"
    metrics: ClassVar[tuple[str, ...]] = (
        "error_index",
        "potential",
        "covered",
        "idleness",
        "detection_time",
    )
    default_rounds: ClassVar[int] = 2000
    scene_size: ClassVar[int] = 1

    map: Source
    """A MovingAI `.map` file; the shape of an open grid; or rows of true (free) and false."""

    robots: Annotated[Any, count_or_source(MAX_ROBOTS), AS_JSON]
    """A count, placed at random; a table of `name,row,column`; or rows of `[row, column]`."""

    footprint: Disc = Field(default_factory=Disc)
    """What each robot sees."""

    interest: Peak = Field(default_factory=Peak)
    """What is worth seeing."""

    _names: tuple[str, ...]
    _starts: Ints | None = None
    _main_part: Ints
    _watch: Watch  # with a blank state

    def __init__(self, /, map: Any = None, **settings: Any) -> None:
        super().__init__(**settings, **({} if map is None else {"map": map}))

    def model_post_init(self, context: Any) -> None:
        free = open_map(self.map).free
        labels = label_parts(free).ravel()
        self._main_part = largest_part(labels)
        self._read_robots(free)
        starts = self._main_part[:1] if self._starts is None else self._starts
        reachable = np.isin(labels, labels[starts], kind="table")
        share = np.r_[0.0, 1 / np.arange(1, len(self._names) + 1)]
        self._watch = Watch(
            make_grid(free),
            self.footprint.sight(free),
            make_bell(self.interest.sigma, free),
            self.interest.intruder(free, self._main_part),
            reachable,
            int(reachable.sum()),
            self.footprint.line_of_sight or bool(reachable.sum() == free.sum()),
            share,
            share * share.cumsum(),
            state_layout(
                free.size,
                len(self._names),
            ),
        )

    def _read_robots(self, free: Bools) -> None:
        if isinstance(self.robots, int):
            self._names = numbered("robot", self.robots)
            return
        table = open_table(self.robots, "robots", ("row", "column"), also=("name", "x", "y"))
        if len(table) > MAX_ROBOTS:
            raise InputError(f"{table.source}: past the limit of {MAX_ROBOTS:,} robots")
        self._names = table.names("robot") or numbered("robot", len(table))
        self._starts = cells_in(table, Map(free), "robot") @ (free.shape[1], 1)

    @property
    def robot_names(self) -> tuple[str, ...]:
        return self._names

    @property
    def free(self) -> Bools:
        """The map, as `[row, column]`."""
        return self._watch.bell.free

    def working_bytes(self) -> int:
        return size_of(self._watch.state)

    def instances(self, seed: int, runs: range) -> Instance:
        random = run_stream(seed, np.asarray(runs)[:, None]).fork(INSTANCE)
        if self._starts is None:
            cells = self._main_part
            starts = cells[random.fork(0).below(np.arange(len(self._names)), len(cells))]
        else:
            starts = np.tile(self._starts, (len(runs), 1))
        return Instance(starts.astype(np.int32), random.fork(1).key)

    def arena(self) -> Watch:
        return self._watch._replace(state=allocate(self._watch.state))

    def decode(self, actions: NDArray[Any]) -> NDArray[Any]:
        return np.stack(np.divmod(actions, self.free.shape[1]), axis=-1)

    def recording(self, actions: Actions, scenes: Actions) -> Mapping[str, NDArray[Any]]:
        peaks = np.where(scenes == NOWHERE, NOWHERE, self.decode(scenes[..., 0]))
        return {"cells": self.decode(actions), "peaks": peaks, "map": self.free}

    def describe(self) -> dict[str, Any]:
        return {
            "players": len(self._names),
            **describe_map(self.free),
            "footprint_cells": int(np.diff(self._watch.sight.starts).max()),
            "robots": list(self._names),
        }
