"""The sections of a patrol's report."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nashfleet.core.wording import count, figure
from nashfleet.report.document import Section
from nashfleet.report.page import data_url
from nashfleet.report.palette import SCALE
from nashfleet.report.panels import Curves, Heat, Panel
from nashfleet.report.story import Story
from nashfleet.report.words import band, metric, runs_behind, thinning

if TYPE_CHECKING:
    from PIL.Image import Image

    from nashfleet.report.scenery import Scenery

TRAIL = 30
"""For how many rounds a robot's trail lasts."""


@dataclass(frozen=True)
class PatrolReplay:
    """A `Replay` over the map."""

    kind: ClassVar[str] = "patrol"

    story: Story
    scenery: "Scenery"
    robots: list[str]

    @property
    def rounds(self) -> list[int]:
        return list(self.story["rounds"].tolist())

    @property
    def trail(self) -> int:
        """In frames. None if they are so far apart that a trail would cut through walls."""
        stride = self.rounds[1]
        return TRAIL // stride if stride <= 5 else 0

    @property
    def layer_names(self) -> list[str]:
        """One for each layer of a map that has several."""
        frame, layers = self.story["frame"], self.scenery.shape[2]
        side, thick = "deep" if frame["submerged"] else "up", frame["layer"]
        return [
            f"{n}: {n * thick:g} to {(n + 1) * thick:g} m {side}" if frame["metric"] else str(n)
            for n in range(layers if layers > 1 else 0)
        ]

    @property
    def idleness_key(self) -> dict[str, Any]:
        """The colours of the scale, and the greatest idleness."""
        from matplotlib import colormaps, colors

        from nashfleet.report.charts import idleness_scale

        most = idleness_scale(self.story["cell_idleness"]).vmax or 0
        shades = [colors.to_hex(shade) for shade in colormaps[SCALE](np.linspace(0, 1, 9))]
        return {"shades": shades, "most": figure(most, 3)}

    def data(self) -> dict[str, Any]:
        scenery, arrays = self.scenery, ("cells", "drift", "peaks", "views", "strips")
        layers = map(scenery.layer, [None, *range(len(self.layer_names))])
        return {key: self.story[key] for key in arrays} | {
            "firstStrips": self.story["first_strips"],
            "rounds": self.rounds,
            "robots": self.robots,
            "shape": scenery.shape,
            "layers": [{key: _url(one) for key, one in own._asdict().items()} for own in layers],
            "bell": {
                "picture": _url(scenery.bell),
                "reach": scenery.reach,
                "fading": scenery.fading,
            },
            "scaleBar": scenery.scale_bar,
            "trail": self.trail,
        }

    def painter(self, layer: int | None) -> Callable[[int], "Image"]:
        from nashfleet.report.painters import PatrolPainter

        return PatrolPainter(self.story, self.scenery, self.trail, layer).paint


def sections(form: dict[str, Any], story: Story) -> list[Section]:
    """The replay, and then the metrics over time and over the map."""
    from nashfleet.report.scenery import Scenery  # which loads Matplotlib

    scenery, points = Scenery(story), story["points"]
    floor = form.get("floor", {}).get("mean")
    levels = {"error_index": {f"floor ({form['floor']['kind']})": floor}} if floor else {}
    panels: list[Panel] = [
        Curves(
            metric(name).title,
            "round",
            unit,
            points,
            {"": band(story[name], name)},
            levels=levels.get(name, {}),
            in_rounds=True,
        )
        for name, unit in (
            ("error_index", "share of the interest missed"),
            ("idleness", "rounds since a cell was seen"),
            ("covered", "cells seen in the last 20 rounds"),
        )
    ]
    title = "Idleness of each cell" + ", over all layers" * (scenery.shape[2] > 1)
    panels.append(Heat(title, "rounds, on average", scenery.idleness(None)))
    text = runs_behind(len(story["covered"]), form["scenario"]["runs"])
    if points[0] > 1:
        text += f" A point of error or idleness stands for {count(int(points[0]), 'round')}."
    replay = PatrolReplay(story, scenery, form["robots"])
    return [
        Section("Replay", thinning(form["scenario"], replay.rounds), replay=replay),
        Section("Over time, and over the map", text, panels=panels),
    ]


def _url(picture: "Image") -> str:
    picture.save(png := io.BytesIO(), "png")
    return data_url(png.getvalue(), "image/png")
