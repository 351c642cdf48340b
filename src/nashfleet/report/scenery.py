"""The pictures of a map that a replay is made of, one pixel to a cell. Page and film share them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from PIL import Image

from nashfleet.core.arrays import Floats
from nashfleet.report.charts import idleness_scale
from nashfleet.report.palette import COLOURS, SCALE
from nashfleet.report.story import Story

_LARGEST = 1024  # pixels along a side: a larger map is shown coarser
_GLOW = 0.8  # the opacity of the greatest interest


class Layer(NamedTuple):
    """Pictures with transparency, to be laid over one another."""

    walls: Image.Image
    fixed: Image.Image  # the interest that keeps still
    idleness: Image.Image


@dataclass(frozen=True)
class Scenery:
    """What keeps still in a patrol's story."""

    story: Story

    @property
    def shape(self) -> tuple[int, ...]:
        """Rows, columns and layers."""
        return tuple(self.story["free"].shape)

    def layer(self, layer: int | None) -> Layer:
        """One layer, or the view from above: walls that fill every layer, and the most interest."""
        free, fixed = (self._cut(key, layer).max(axis=2) for key in ("free", "fixed"))
        shades = idleness_scale(self.story["cell_idleness"])(self.idleness(layer))
        idleness = Image.fromarray(colormaps[SCALE](shades, bytes=True))
        return Layer(_tinted("wall", ~free), _tinted("interest", self._opacity * fixed), idleness)

    def idleness(self, layer: int | None) -> Floats:
        """`[row, column]`, NaN where no robot can be. From above, the mean over layers."""
        ages = np.ma.masked_invalid(self._cut("cell_idleness", layer))
        return np.asarray(ages.mean(axis=2).filled(np.nan))

    @cached_property
    def reach(self) -> list[int]:
        """The rows and the columns from an intruder within which its bell can be seen."""
        return [int((along > 1 / 255).sum()) - 1 for along in self.story["bell"][:2]]

    @cached_property
    def bell(self) -> Image.Image:
        """The interest round an intruder, in its own layer."""
        each = zip(self.story["bell"], self.reach, strict=False)
        down, across = (along[abs(np.arange(-n, n + 1))][:: self.stride] for along, n in each)
        return _tinted("interest", self._opacity * np.outer(down, across))

    @property
    def fading(self) -> list[float]:
        """How much of the bell is left so many layers from its intruder."""
        return list(self.story["bell"][2, : self.shape[2]].tolist())

    @property
    def scale_bar(self) -> dict[str, Any]:
        """A round length of about a fifth of the map's width: its `cells` and its `label`."""
        frame = self.story["frame"]
        most = max(self.shape[1] / 5, 1) * frame["cell"]
        decade = 10 ** math.floor(math.log10(most))
        length = max(step * decade for step in (1, 2, 5) if step * decade <= most)
        unit = "m" if frame["metric"] else "cell" + "s" * (length != 1)
        return {"cells": length / frame["cell"], "label": f"{length:,g} {unit}"}

    @cached_property
    def _opacity(self) -> float:
        """Of a unit of interest, which is the top of a bell."""
        return _GLOW / max(float(self.story["fixed"].max()), float(len(self.story["peaks"]) > 0))

    @property
    def stride(self) -> int:
        """Cells to a pixel, along each side."""
        return -(-max(self.shape[:2]) // _LARGEST)

    def _cut(self, key: str, layer: int | None) -> NDArray[Any]:
        layers = slice(None) if layer is None else slice(layer, layer + 1)
        return np.asarray(self.story[key][:: self.stride, :: self.stride, layers])


def _tinted(colour: str, opacity: NDArray[Any]) -> Image.Image:
    picture = Image.new("RGBA", opacity.shape[::-1], COLOURS[colour])
    picture.putalpha(Image.fromarray((255 * opacity.clip(0, 1)).round().astype(np.uint8)))
    return picture
