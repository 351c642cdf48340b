"""A patrol made ready to play, and the way back from its numbers to places on the map."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.arrays import Actions, Floats, Ints
from nashfleet.core.cache import compiled
from nashfleet.core.errors import SettingError, quote
from nashfleet.core.limits import require_memory
from nashfleet.games.patrol.arena import Watch
from nashfleet.games.patrol.interest import Interest
from nashfleet.games.patrol.state import state_layout
from nashfleet.games.patrol.team import AT_RANDOM, Team, under
from nashfleet.world.footprint import Camera, offsets_within, sight_of
from nashfleet.world.frame import Map
from nashfleet.world.grid import Grid, make_grid
from nashfleet.world.intruders import NOWHERE
from nashfleet.world.motion import UNIT
from nashfleet.world.regions import label_parts, largest_part
from nashfleet.world.site import Site
from nashfleet.world.steering import Helm, mark_room
from nashfleet.world.vehicles import Vehicle


@dataclass(frozen=True)
class Stage:
    """All that is the same in every run."""

    map: Map
    team: Team
    intruder_names: tuple[str, ...]
    watch: Watch  # with a blank state
    parts: NDArray[np.int32]  # [cell]: the connected part that it is in
    robot_parts: NDArray[np.int32]  # [robot]
    homes: Ints  # a cell in each part that holds a robot
    berths: Ints  # the cells from which random starts are drawn

    @cached_property
    def first_settings(self) -> Ints:
        return np.array([footprint.first_setting for footprint in self.team.footprints])

    @cached_property
    def most_in_view(self) -> Ints:
        """For each robot, the most cells that it ever sees."""
        site = self.watch.site
        sizes = np.diff(site.sight.starts).reshape(-1, site.sight.patterns).max(axis=1).tolist()
        spans = zip(site.first_lens, site.first_lens + site.settings, strict=True)
        return np.array([max(sizes[first:last]) for first, last in spans])

    @cached_property
    def nearby(self) -> Ints:
        """Every change of place, as `[offset, axis]`, across which some robot may see."""
        return offsets_within(max(sensor.radius or 0 for sensor in self.team.footprints), self.map)

    @cached_property
    def largest_payoffs(self) -> Floats:
        field, most = self.watch.field, int(self.most_in_view.max())
        offsets = np.pad(self.nearby, ((0, 0), (0, 3 - self.map.free.ndim)))
        bell = np.sort(field.bell.at(self.watch.site.grid, tuple(offsets.T)))[::-1][:most]
        fixed = -np.sort(np.partition(np.r_[-field.fixed, np.zeros(most)], most - 1)[:most])
        return np.cumsum(fixed + len(self.intruder_names) * bell)[self.most_in_view - 1]

    @property
    def offset_count(self) -> int:
        """How many numbers say where the vehicles are within their cells."""
        return 0 if self.watch.helm is None else 3 * len(self.team.names)

    def cells(self, states: NDArray[Any]) -> NDArray[Any]:
        """States as `[..., axis]`."""
        rest, axes = states, []
        for size in reversed(self.map.free.shape):
            rest, place = np.divmod(rest, size)
            axes.append(place)
        return np.stack(axes[::-1], axis=-1)

    def recording(self, states: Actions, scenes: Actions) -> dict[str, NDArray[Any]]:
        """The arrays of a recording. Each but `map` and the names starts with `[run, round]`."""
        size = 40 * self.map.free.ndim * (states.size + scenes.size)
        require_memory(size, "this recording", "ask for fewer runs, or record fewer rounds")
        peaks, offsets = np.split(scenes, [len(self.intruder_names)], axis=-1)
        arrays = {
            "cells": self.cells(states),
            "peaks": np.where(peaks[..., None] == NOWHERE, NOWHERE, self.cells(peaks)),
            "intruders": np.array(self.intruder_names, np.str_),
            "map": self.map.free,
            **self._aims(states),
        }
        if self.offset_count:
            arrays["places"] = self._places(states, offsets)
        if self.map.frame.metric:
            arrays["positions"] = self.map.frame.to_positions(arrays.get("places", arrays["cells"]))
        if len(fixed := self.watch.field.fixed):
            arrays["fixed_interest"] = fixed.reshape(self.map.free.shape)
        return arrays

    def findings(self, details: Ints) -> dict[str, Any]:
        """Where each robot ends in each run, and on what map, in JSON values."""
        states, offsets = np.split(details, [len(self.team.names)], axis=-1)
        positions = self.map.frame.to_positions(self._places(states, offsets)).round(8)
        aims = {key: np.where(np.isnan(aim), None, aim) for key, aim in self._aims(states).items()}  # type: ignore[call-overload]
        return {
            "map": {
                "shape": list(self.map.free.shape),
                "units": self.map.frame.units,
                "cell": self.map.cell,
                "axes": list(self.map.headings),
                "frame": self.map.frame.to_json(),
            },
            "positions": positions.tolist(),
            **{key: aim.tolist() for key, aim in aims.items()},
        }

    def _places(self, states: NDArray[Any], offsets: NDArray[Any]) -> Floats:
        """Cells with their fractions."""
        cells = self.cells(states).astype(np.float64)
        if self.offset_count:
            cells += offsets.reshape(*states.shape, 3)[..., : self.map.free.ndim] / UNIT
        return cells

    def _aims(self, states: NDArray[Any]) -> dict[str, Floats]:
        if not any(isinstance(footprint, Camera) for footprint in self.team.footprints):
            return {}
        settings = np.moveaxis(states // self.map.free.size, -1, 0)
        pairs = zip(self.team.footprints, settings, strict=True)
        aims = np.stack([footprint.aims()[own] for footprint, own in pairs], axis=-2)
        return {"headings": aims[..., 0], "zooms": aims[..., 1]}


def set_stage(map: Map, team: Team, vehicle: Vehicle, interest: Interest) -> Stage:
    """Work out all that the kernel needs."""
    parts, robots = label_parts(map.free).ravel(), len(team.names)
    main_part = largest_part(parts)
    anchors = np.where(team.starts == AT_RANDOM, main_part[0], team.starts)
    reachable = np.isin(parts, parts[anchors], kind="table")
    with under("interest"):
        field, intruder_names = interest.field(map, main_part)
    with under("vehicle"):
        helm, grid = vehicle.helm(map), make_grid(map.free)
        berths = main_part if helm is None else _berths(helm, grid, team, main_part)

    settings = np.array([len(footprint.aims()) for footprint in team.footprints])
    if settings.max() * map.free.size >= 2**31:
        raise SettingError(("footprint",), "has too many settings for a map with so many cells")
    share = np.r_[0.0, 1 / np.arange(1, robots + 1)]
    watch = Watch(
        Site(grid, *sight_of(team.footprints, map), settings, vehicle.patience(map)),
        field,
        helm,
        (map.cell, map.cell, map.frame.layer),
        interest.noise,
        team.costs,
        reachable,
        int(reachable.sum()),
        team.footprints[0].line_of_sight or bool(reachable.sum() == map.free.sum()),
        share,
        share * share.cumsum(),
        state_layout(map.free.shape, robots, len(intruder_names), helm is not None),
    )
    homes = anchors[np.unique(parts[anchors], return_index=True)[1]]
    return Stage(map, team, intruder_names, watch, parts, parts[anchors], homes, berths)


def _berths(helm: Helm, grid: Grid, team: Team, cells: Ints) -> Ints:
    """Those of `cells` in which a vehicle can start. The starts that are given must be such."""
    given = np.flatnonzero(team.starts != AT_RANDOM)
    tried = np.r_[team.starts[given], cells if len(given) < len(team.names) else cells[:0]]
    roomy = np.zeros(len(tried), np.bool_)
    compiled(mark_room, helm, grid, tried, roomy)(helm, grid, tried, roomy)
    for robot in given[~roomy[: len(given)]]:
        problem = f"robot {quote(team.names[robot])} starts where there is no room to circle"
        raise SettingError(("turning_radius",), f"{problem}; start it in more open space")
    if not roomy[len(given) :].any() and len(given) < len(team.names):
        raise SettingError(("turning_radius",), "there is no room on the map for such a circle")
    return np.asarray(tried[roomy][len(given) :] if len(given) < len(team.names) else cells)
