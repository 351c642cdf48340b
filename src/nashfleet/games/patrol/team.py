"""The robots of a patrol. Each has the game's settings, except where its row gives its own."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.errors import InputError, SettingError, quote, suggest
from nashfleet.core.limits import MAX_PERIOD, MAX_ROBOTS
from nashfleet.core.parts import Part
from nashfleet.formats.positions import CELL_HEADINGS, POSITION_HEADINGS, cells_in
from nashfleet.formats.tables import Table, numbered, open_table
from nashfleet.games.patrol.columns import filled, numbers_under, rows_of
from nashfleet.world.footprint import Camera, Disc, Footprint
from nashfleet.world.frame import Map
from nashfleet.world.sight import strides

Chosen = TypeVar("Chosen", bound=Part)

FOOTPRINTS: dict[str, type[Footprint]] = {"disc": Disc, "ball": Disc, "camera": Camera}
AT_RANDOM = -1

_SENSOR_HEADINGS = ("radius", "angle", "zooms", "headings", "heading", "zoom")
_HEADINGS = ("name", "shape", "footprint", "cost", "period", *_SENSOR_HEADINGS, *POSITION_HEADINGS)


def part_named(kinds: Mapping[str, type[Chosen]], tag: str, value: Any) -> Chosen:
    """The part that a word names, or a table of keys by its `tag`. The first kind is the usual."""
    if isinstance(value, tuple(kinds.values())):
        return cast(Chosen, value)
    keys = {tag: value} if isinstance(value, str) else value
    if not isinstance(keys, dict):
        raise SettingError((), f"expected a table of keys, found {quote(value)}")
    name = str(keys.get(tag, next(iter(kinds)))).lower()
    if name not in kinds:
        raise SettingError((tag,), f"{quote(keys[tag])} is unknown; {suggest(name, kinds)}")
    return kinds[name](**keys | {tag: name})


@contextmanager
def under(key: str) -> Iterator[None]:
    """Within this block, a fault in a setting is one in the table `key`."""
    try:
        yield
    except SettingError as error:
        raise SettingError((key, *error.key), error.problem) from None


@dataclass(frozen=True)
class Team:
    """Each field has an entry for each robot."""

    names: tuple[str, ...]
    footprints: Sequence[Footprint]
    costs: Floats
    periods: Sequence[int | str | None]
    starts: Ints  # a cell, or `AT_RANDOM`


class Roster:
    """The robots as they are given, before there is a map to put them on."""

    def __init__(self, robots: Any, footprint: Any, cost: Any) -> None:
        if isinstance(robots, int):
            self.table = Table("robots", (), np.zeros((robots, 0)))
        else:
            axes = 3 if np.shape(robots)[1:] == (3,) else 2
            self.table = open_table(robots, "robots", CELL_HEADINGS[:axes], also=_HEADINGS)
        if len(self.table) > MAX_ROBOTS:
            raise InputError(f"{self.table.source}: past the limit of {MAX_ROBOTS:,} robots")
        self.table.refuse_slips(_HEADINGS)
        self._footprints = self._for_each("footprint", footprint)
        self._costs = np.array(self._for_each("cost", cost), np.float64)
        if len({footprint.line_of_sight for footprint in self._footprints}) > 1:
            raise SettingError(("footprint", "line_of_sight"), "expected the same for every robot")
        self._read_sensors()

    @property
    def shortest_sight(self) -> float:
        """The least radius that is given."""
        return float(min(footprint.radius or math.inf for footprint in self._footprints))

    def on(self, map: Map) -> Team:
        """The team on a map."""
        table, footprints = self.table, []
        found = (table.find(heading) for heading in ("cost", "period", *_SENSOR_HEADINGS))
        table.require_units([column for column in found if column is not None], map.frame.metric)
        fitted = cache(lambda footprint: footprint.on(map))
        for row, footprint in enumerate(self._footprints):
            with self._blaming(row):
                footprints.append(fitted(footprint))
        for row, cost in numbers_under(table, "cost", "a cost of 0 or more", 0).items():
            self._costs[row] = cost
        starts, placed = np.full(len(table), AT_RANDOM), filled(table, POSITION_HEADINGS)
        if placed.any():
            places = cells_in(rows_of(table, placed), map, "robot")
            starts[placed] = places @ strides(map.free.shape)
        names = table.names("robot") or numbered("robot", len(table))
        return Team(names, footprints, self._costs, self._read_periods(), starts)

    def _for_each(self, key: str, value: Any) -> list[Any]:
        if not isinstance(value, list):
            return [value] * len(self.table)
        if len(value) != len(self.table):
            problem = f"expected one for each of {len(self.table):,} robots, found {len(value):,}"
            raise SettingError((key,), problem)
        return list(value)

    def _read_sensors(self) -> None:
        table = self.table
        own: dict[int, dict[str, Any]] = {}
        for heading in _SENSOR_HEADINGS:
            for row, number in numbers_under(table, heading).items():
                own.setdefault(row, {})[heading] = number
        if (column := table.find("shape", "footprint")) is not None:
            for row in np.flatnonzero(filled(table, [table.header[column].casefold()])).tolist():
                own.setdefault(row, {})["shape"] = table.rows[row][column].strip()
        self._rows_with_sensors = set(own)
        for row, keys in own.items():
            usual = self._footprints[row]
            kind = FOOTPRINTS.get(keys.get("shape", usual.shape).lower(), Footprint)
            for key in keys.keys() - Disc.model_fields if kind is Disc else ():
                table.refuse(row, "only a camera has this; expected an empty cell", table.find(key))
            shared = {key: value for key, value in usual if key in kind.model_fields}
            with self._blaming(row):
                self._footprints[row] = part_named(FOOTPRINTS, "shape", shared | keys)

    def _read_periods(self) -> list[int | str | None]:
        table, column = self.table, self.table.find("period")
        periods: list[int | str | None] = [None] * len(table)
        if column is not None:
            auto = np.array([cells[column].strip().lower() == "auto" for cells in table.rows])
            fixed = filled(table, ["period"]) & ~auto
            expected = f"a whole number from 1 to {MAX_PERIOD}, or 'auto'"
            numbers = rows_of(table, fixed).numbers([column], expected, 1, MAX_PERIOD, whole=True)
            given = iter(numbers.ravel().astype(int).tolist())
            pairs = zip(fixed, auto, strict=True)
            periods = [
                next(given) if number else "auto" if word else None for number, word in pairs
            ]
        return periods

    @contextmanager
    def _blaming(self, row: int) -> Iterator[None]:
        """Put a fault in a footprint down to the row, if that has a sensor of its own."""
        try:
            with under("footprint"):
                yield
        except SettingError as error:
            if row not in self._rows_with_sensors:
                raise
            self.table.refuse(row, error.problem, self.table.find(error.key[-1]))
