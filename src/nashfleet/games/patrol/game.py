"""The patrol game as users state it."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, PlainSerializer, PlainValidator

from nashfleet.core.arrays import Actions, Bools, Floats, Ints, allocate, size_of
from nashfleet.core.errors import InputError, quote
from nashfleet.core.limits import MAX_ROBOTS
from nashfleet.core.parts import AS_JSON, Number, count_or_source, one_or_more
from nashfleet.core.protocol import Floor, Game
from nashfleet.core.random import INSTANCE, run_stream
from nashfleet.formats.maps import OnMap
from nashfleet.games.patrol.arena import Watch
from nashfleet.games.patrol.floor import find_floor
from nashfleet.games.patrol.interest import Interest
from nashfleet.games.patrol.stage import Stage, set_stage
from nashfleet.games.patrol.state import Instance
from nashfleet.games.patrol.tally import METRICS
from nashfleet.games.patrol.team import AT_RANDOM, FOOTPRINTS, Roster, part_named, under
from nashfleet.world.footprint import Disc, Footprint
from nashfleet.world.frame import Map
from nashfleet.world.site import Readings, Site, readings_layout
from nashfleet.world.vehicles import Dubins, Ideal, Underwater, Unicycle, Vehicle

VEHICLES: dict[str, type[Vehicle]] = {
    "ideal": Ideal,
    "unicycle": Unicycle,
    "dubins": Dubins,
    "underwater": Underwater,
}


def _settings(parts: Any) -> Any:
    return [part.settings() for part in parts] if isinstance(parts, list) else parts.settings()


_Footprint = Annotated[Footprint, PlainValidator(partial(part_named, FOOTPRINTS, "shape"))]
_Vehicle = Annotated[Vehicle, PlainValidator(partial(part_named, VEHICLES, "kind"))]
_Cost = Annotated[Number, Field(ge=0, le=1e30)]


class Patrol(OnMap, Game):
    """Robots move on a map, and share the interest of the cells that they see."""

    kind: Literal["patrol"] = "patrol"
    metrics: ClassVar[tuple[str, ...]] = METRICS
    default_rounds: ClassVar[int] = 2000

    robots: Annotated[Any, count_or_source(MAX_ROBOTS), AS_JSON]
    """A count, placed at random; rows of `[row, column]`; or a table, in which each robot may have
    its own `name`, place, `cost`, `period` and keys of `footprint`."""

    footprint: Annotated[Any, one_or_more(_Footprint, MAX_ROBOTS), PlainSerializer(_settings)] = (
        Field(default_factory=Disc)
    )
    """What a robot sees: a disc, ball or camera; or a list with one for each robot."""

    cost: Annotated[Any, one_or_more(_Cost, MAX_ROBOTS)] = 0.0
    """f: what a robot's energy costs it in each round; or a list with one for each robot."""

    vehicle: Annotated[_Vehicle, PlainSerializer(_settings)] = Field(default_factory=Ideal)
    """How robots move: "ideal", "unicycle", "dubins" or "underwater", or a table with `kind`."""

    interest: Interest = Field(default_factory=Interest)
    """What is worth seeing."""

    _stage: Stage

    def __init__(self, /, map: Any = None, **settings: Any) -> None:
        super().__init__(**settings, **({} if map is None else {"map": map}))

    def model_post_init(self, context: Any) -> None:
        roster = Roster(self.robots, self.footprint, self.cost)
        map = self.open_map(largest_cell=roster.shortest_sight / 2)
        team, interest = roster.on(map), self.interest.on(map)
        with under("vehicle"):
            vehicle = self.vehicle.on(map)
        self._stage = set_stage(map, team, vehicle, interest)
        self.__dict__.update(vehicle=vehicle, interest=interest)
        # Rows that change the shape keep their own usual radius only while this one is left out.
        alike = {type(footprint) for footprint in team.footprints} == {type(self.footprint)}
        if alike and self.footprint.radius is None:
            self.__dict__["footprint"] = self.footprint.on(map)

    @property
    def robot_names(self) -> tuple[str, ...]:
        return self._stage.team.names

    @property
    def terrain(self) -> Map:
        """The map that is played on, with its frame."""
        return self._stage.map

    @property
    def free(self) -> Bools:
        """The map's cells, as `[row, column]` or `[row, column, layer]`."""
        return self.terrain.free

    @property
    def site(self) -> Site:
        """What every robot knows."""
        return self._stage.watch.site

    @property
    def footprints(self) -> Sequence[Footprint]:
        """Each robot's."""
        return self._stage.team.footprints

    @property
    def periods(self) -> Sequence[int | str | None]:
        """Each robot's own period, where its table gives one."""
        return self._stage.team.periods

    @property
    def parts_with_robots(self) -> Ints:
        """A cell in each connected part of the map in which a robot starts."""
        return self._stage.homes

    @property
    def largest_payoffs(self) -> Floats:
        """For each robot, the most interest that as many cells as it sees could ever hold."""
        return self._stage.largest_payoffs

    def readings_layout(self) -> Readings:
        """Room for what any robot senses, for `Learner.sensed`."""
        return readings_layout(int(self._stage.most_in_view.max()))

    def readings(self, cells: ArrayLike, interest: ArrayLike, watchers: ArrayLike = 1) -> Readings:
        """A real robot's readings of `cells[n, axis]`, as `Robot.step` takes them."""
        sensed, numbers = (
            allocate(self.readings_layout()),
            list(map(self.encode, np.asarray(cells))),
        )
        count = sensed.used[0] = len(numbers)
        try:
            sensed.cells[:count], sensed.interest[:count] = numbers, interest
            sensed.watchers[:count] = watchers
            if np.isfinite(sensed.interest).all() and (sensed.watchers[:count] >= 1).all():
                return sensed
        except (TypeError, ValueError):
            pass
        raise InputError(
            f"readings: expected at most {len(sensed.cells)} cells, each with a finite interest "
            "and 1 or more watchers"
        )

    @property
    def scene_size(self) -> int:  # type: ignore[override]
        return len(self._stage.intruder_names) + self._stage.offset_count

    @property
    def detail_size(self) -> int:
        return len(self.robot_names) + self._stage.offset_count

    def working_bytes(self) -> int:
        return size_of(self._stage.watch.state)

    def instances(self, seed: int, runs: range) -> Instance:
        stage, random = self._stage, run_stream(seed, np.asarray(runs)[:, None]).fork(INSTANCE)
        drawn = random.fork(0).below(np.arange(len(self.robot_names)), len(stage.berths))
        cells = np.where(stage.team.starts == AT_RANDOM, stage.berths[drawn], stage.team.starts)
        starts = self.site.state(cells, stage.first_settings)  # type: ignore[arg-type]
        return Instance(np.asarray(starts, np.int32), random.fork(np.array([1, 2])).key)

    def arena(self) -> Watch:
        return self._stage.watch._replace(state=allocate(self._stage.watch.state))

    def withdraw(self, arena: Any, robots: Collection[int]) -> None:
        """From an arena's next round on, these robots alone see, earn and cost nothing."""
        arena.state.robots["absent"] = [robot in robots for robot in range(len(self.robot_names))]

    def decode(self, actions: NDArray[Any]) -> NDArray[Any]:
        return self._stage.cells(actions)

    def encode(self, cell: ArrayLike, action: int = 0) -> int:
        """The action of being in a cell, with the sensor set as it is in `action`."""
        place = np.asarray(cell)
        whole = place.shape == (self.free.ndim,) and place.dtype.kind in "iu"
        if not (whole and self.terrain.is_free(place)):
            raise InputError(f"expected a free cell of {self.terrain.source}, found {quote(cell)}")
        index = int(np.ravel_multi_index(tuple(place), self.free.shape))
        return self.site.state(index, self.site.split(action)[1])

    def aim(self, robot: int, action: int) -> tuple[float, float]:
        """The heading in degrees and the zoom that an action gives a robot's camera."""
        heading, zoom = self.footprints[robot].aims()[self.site.split(action)[1]].tolist()
        return heading, zoom

    def recording(self, actions: Actions, scenes: Actions) -> Mapping[str, NDArray[Any]]:
        return self._stage.recording(actions, scenes)

    def findings(self, seed: int, details: Floats) -> dict[str, Any]:
        return self._stage.findings(details.astype(np.int64))

    def floor(self, seed: int, runs: int, rounds: int, threads: int, effort: float) -> Floor:
        keys = self.instances(seed, range(runs)).keys[:, 0].copy()
        return find_floor(self._stage, keys, rounds, threads, effort)

    def describe(self) -> dict[str, Any]:
        return {
            "players": len(self.robot_names),
            **self.terrain.describe(),
            "footprint_cells": int(self._stage.most_in_view.max()),
            "robots": list(self.robot_names),
            "intruders": list(self._stage.intruder_names),
        }
