"""What is worth seeing, as users state it."""

from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pydantic
from pydantic import BeforeValidator, PlainValidator, StrictBool

from nashfleet.core.arrays import Floats, Ints
from nashfleet.core.errors import SettingError, quote
from nashfleet.core.limits import MAX_ROUNDS
from nashfleet.core.parts import Number, Part, Positive, Source, Whole
from nashfleet.formats.layers import read_layer
from nashfleet.formats.positions import CELL_HEADINGS, cells_in
from nashfleet.formats.tables import Table
from nashfleet.games.patrol.intruder_tracks import MAX_INTRUDERS, read_tracks
from nashfleet.world.frame import Map
from nashfleet.world.interest import Field, make_bell
from nashfleet.world.intruders import FOREVER, Roamers
from nashfleet.world.vehicles import in_cells

_JUMP_EVERY = 500
_SIGMA = 5  # cells

Weight = Annotated[Number, pydantic.Field(ge=1e-30, le=1e30)]
Spell = Annotated[Number, pydantic.Field(ge=1, le=MAX_ROUNDS)]


def _place(value: Any) -> dict[str, float]:
    if isinstance(value, list | tuple | np.ndarray) and len(value) in (2, 3):
        value = dict(zip(CELL_HEADINGS, value, strict=False))
    try:
        return pydantic.TypeAdapter(dict[str, Number]).validate_python(value)
    except pydantic.ValidationError:
        expected = "[row, column], or a position such as {x = 40, y = 25}"
        raise ValueError(f"expected {expected}, found {quote(value)}") from None


class Guard(Part):
    """A zone round a ship, or anything else that keeps still."""

    at: Annotated[dict[str, float], PlainValidator(_place)]
    """Its centre: `[row, column]`, `{x = …, y = …}` or `{longitude = …, latitude = …}`."""

    radius: Positive
    """How far the zone reaches."""

    weight: Weight = 1.0
    """The interest of each cell in it. An intruder's own cell has 1."""

    def values(self, map: Map) -> Floats:
        table = Table("interest.guard.at", list(self.at), np.array([list(self.at.values())]))
        centre = cells_in(table, map, "guard zone's centre", may_be_blocked=True)[0]
        axes: Any = zip(np.indices(map.free.shape, sparse=True), centre, map.spacing, strict=True)
        squares = sum(((places - middle) * size) ** 2 for places, middle, size in axes)
        inside = map.free & (np.sqrt(squares) <= self.radius * (1 + 1e-9))
        if not inside.any() or centre.min() < 0:
            raise SettingError(("guard",), f"the zone holds no free cell of {map.source}")
        return np.asarray(self.weight * inside)


class Layer(Part):
    """Interest that keeps still, with a value for every place."""

    values: Source
    """A `.npy` raster, an image (white is 1), GeoJSON features that have a `value`, or an array."""

    weight: Weight = 1.0
    """What the values are multiplied by."""


def _layers(value: Any) -> Any:
    listed = [value] if isinstance(value, str | Path | np.ndarray | dict | Layer) else value
    if not isinstance(listed, list | tuple):
        raise ValueError(f"expected a file or a list of them, found {quote(value)}")
    return [item if isinstance(item, dict | Layer) else {"values": item} for item in listed]


class Interest(Part):
    """What is worth seeing: a bell round each intruder, and what is to be guarded."""

    sigma: Positive | None = None
    """σ: the width of an intruder's bell. Left out: 5 cells."""

    intruders: Annotated[Whole, pydantic.Field(ge=0, le=MAX_INTRUDERS)] | None = None
    """How many there are, each going its own way at random. Left out, and with no track: 1."""

    jump_every: Annotated[Whole, pydantic.Field(ge=1, le=MAX_ROUNDS)] | None = None
    """Rounds between jumps to a random cell. Left out: 500, unless intruders move another way."""

    speed: Positive | None = None
    """Makes them glide this far in a round, straight on until something is in the way."""

    visit: Spell | None = None
    """Makes them come and go: the mean number of rounds for which one stays."""

    absence: Spell | None = None
    """The mean number of rounds between one's visits. Left out: as `visit`."""

    track: Source | None = None
    """A table of `round,row,column`, or of positions: the intruder is there from that round on.
    A column `name` tells several apart, and a row with no place says that one has left."""

    interpolate: StrictBool = False
    """Whether an intruder glides straight from each row of its track to the next."""

    guard: Guard | None = None
    """A zone to guard, such as `{at = [12, 30], radius = 6}`."""

    layers: Annotated[list[Layer], BeforeValidator(_layers)] = pydantic.Field(default_factory=list)
    """Rasters to add: a file, or a list of files and `{values = FILE, weight = 2}`."""

    noise: Annotated[Number, pydantic.Field(ge=0, le=1e30)] = 0.0
    """The standard deviation of the error in a robot's reading of a cell."""

    def model_post_init(self, context: Any) -> None:
        if self.track is not None:
            for key in ("jump_every", "intruders", "speed", "visit", "absence"):
                if getattr(self, key) is not None:
                    raise SettingError(("track",), f"expected either `track` or `{key}`, not both")
            return
        if self.interpolate:
            raise SettingError(("interpolate",), "needs a `track`; to glide at random, set `speed`")
        if self.absence and not self.visit:
            raise SettingError(("absence",), "needs `visit`, the mean length of a stay")
        if self.intruders == 0 and not (self.guard or self.layers):
            raise SettingError(("intruders",), "with none, expected a `guard` or `layers` to watch")
        self.__dict__.update(
            intruders=1 if self.intruders is None else self.intruders,
            jump_every=self.jump_every or (None if self.speed or self.visit else _JUMP_EVERY),
            absence=self.absence or self.visit,
        )

    def on(self, map: Map) -> Self:
        """This interest, with σ filled in to suit a map."""
        return self.model_copy(update={"sigma": self.sigma or _SIGMA * map.cell})

    def field(self, map: Map, cells: Ints) -> tuple[Field, tuple[str, ...]]:
        """The kernel for a map, where intruders appear on `cells`, and each intruder's name."""
        fixed = [layer.weight * read_layer(layer.values, map, "layers") for layer in self.layers]
        if self.guard:
            fixed.append(self.guard.values(map))
        summed = np.ravel(sum(fixed)) if fixed else np.zeros(0)
        paths, names = (
            self._roamers(map, cells)
            if self.track is None
            else read_tracks(self.track, map, self.interpolate)
        )
        bell = make_bell(self.sigma or 0, map.free, map.spacing.tolist())
        return Field(paths, bell, summed, float(summed.sum())), names

    def _roamers(self, map: Map, cells: Ints) -> tuple[Roamers, tuple[str, ...]]:
        level = in_cells(self.speed, map.cell, "speed") if self.speed else 0.0
        speed = level, level, level * map.cell / map.frame.layer if map.free.ndim == 3 else 0.0
        spells = self.visit or 0.0, self.absence or 0.0
        names = tuple(f"intruder{index}" for index in range(self.intruders or 0))
        return Roamers(cells, self.jump_every or FOREVER, speed, *spells), names
