"""The frames of films. Pillow does not smooth its edges, so they are drawn large and shrunk."""

from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from nashfleet.core.errors import InputError
from nashfleet.core.protocol import IDLE
from nashfleet.report.palette import COLOURS
from nashfleet.report.scenery import Scenery
from nashfleet.report.story import Story

_FINE = 2  # pixels drawn, along each side of one that is kept
_WIDTH, _TALLEST, _FOOT, _TYPE = (_FINE * pixels for pixels in (720, 560, 32, 13))
_NEAREST = Image.Resampling.NEAREST
_LONGEST_NAME = 24


class PatrolPainter:
    """Robots on the map, in one layer or from above."""

    def __init__(self, story: Story, scenery: Scenery, trail: int, layer: int | None) -> None:
        rows, columns, layers = scenery.shape
        _require_layer(layer, layers)
        self.story, self.scenery, self.trail, self.layer = story, scenery, trail, layer
        self.cell = min(_WIDTH / columns, _TALLEST / rows)
        self.size = max(1, round(self.cell * columns)), max(1, round(self.cell * rows))
        self.radius = float(np.clip(0.4 * self.cell, 5 * _FINE, 9 * _FINE))
        pictures = scenery.layer(layer)
        paper = Image.new("RGBA", pictures.fixed.size, COLOURS["paper"])
        self.ground = Image.alpha_composite(paper, pictures.fixed).convert("RGB")
        self.walls = pictures.walls
        self.points = (story["cells"] + story["drift"] / 100 + 0.5)[..., 1::-1] * self.cell

    def paint(self, frame: int) -> Image.Image:
        """The picture of a frame."""
        peaks = [peak for peak in self.story["peaks"][:, frame].tolist() if peak[0] >= 0]
        picture = self._interest(peaks)  # with a pixel to a cell, which is far quicker to blend
        picture.paste(COLOURS["footprint"], mask=self._footprints(frame))
        picture.paste(self.walls, mask=self.walls)
        picture = picture.resize(self.size, _NEAREST)
        pen = ImageDraw.Draw(picture, "RGBA")
        for trail in self.points[:, max(0, frame - self.trail) : frame + 1]:
            pen.line(trail.ravel().tolist(), COLOURS["robot"] + "70", 3 * _FINE // 2, "curve")
        for (x, y), cell in zip(self.points[:, frame], self.story["cells"][:, frame], strict=True):
            _robot(pen, x, y, self.radius, self.layer in (None, cell[2]))
        for row, column, layer in peaks:
            x, y = (column + 0.5) * self.cell, (row + 0.5) * self.cell
            _intruder(pen, x, y, self.radius, self.layer in (None, layer))

        sheet, pen = _sheet(self.size[1], f"round {self.story['rounds'][frame]:,}")
        sheet.paste(picture, ((_WIDTH - self.size[0]) // 2, 0))
        self._key(pen, self.size[1] + _FOOT / 2)
        return sheet.reduce(_FINE)

    def _interest(self, peaks: list[list[int]]) -> Image.Image:
        ground, bell, scenery = self.ground.copy(), self.scenery.bell, self.scenery
        scale = ground.width / scenery.shape[1]
        for row, column, layer in peaks:
            share = 1.0 if self.layer is None else scenery.fading[abs(layer - self.layer)]
            mask = bell.getchannel("A").point([round(share * n) for n in range(256)])
            left, top = column - scenery.reach[1], row - scenery.reach[0]
            ground.paste(COLOURS["interest"], (round(scale * left), round(scale * top)), mask)
        return ground

    def _footprints(self, frame: int) -> Image.Image:
        story, mask = self.story, Image.new("L", self.ground.size)
        pen, stride = ImageDraw.Draw(mask), self.scenery.stride
        for cell, view in zip(story["cells"][:, frame], story["views"][:, frame], strict=True):
            strips = story["strips"][slice(*story["first_strips"][view : view + 2])]
            for row, column, layer, length in (strips + np.r_[cell, 0]).tolist():
                if self.layer in (None, layer):
                    box = column, row, column + length - 1, row
                    pen.rectangle([side // stride for side in box], 115)
        return mask

    def _key(self, pen: ImageDraw.ImageDraw, y: float) -> None:
        x, size = _WIDTH - 370 * _FINE, 5 * _FINE
        for name in ("robot", "footprint", "intruder", "interest"):
            if name in ("robot", "intruder"):
                (_robot if name == "robot" else _intruder)(pen, x, y, size, True)
            else:
                pen.rectangle((x - size, y - size, x + size, y + size), COLOURS[name] + "A0")
            pen.text((x + 2 * size, y), name, COLOURS["faint"], _font(), "lm")
            x += round(_font().getlength(name)) + 7 * size


class ChoicePainter:
    """Robots on the left, each with a line to what it takes on the right."""

    def __init__(
        self, story: Story, robots: list[str], captions: list[str], layer: int | None
    ) -> None:
        _require_layer(layer, 1)
        self.story, self.captions = story, captions
        self.names = robots, story["options"]
        self.height = min(max(map(len, self.names)) * 3 * _TYPE, 2 * _TALLEST) + 2 * _TYPE
        self.gaps = [(self.height - 2 * _TYPE) / len(names) for names in self.names]
        self.sides = 0.3 * _WIDTH, 0.7 * _WIDTH

    def paint(self, frame: int) -> Image.Image:
        """The picture of a frame."""
        story, taken = self.story, self.story["taken"]
        caption = f"round {story['rounds'][frame]:,} · {self.captions[frame]}".rstrip(" ·")
        sheet, pen = _sheet(self.height, caption)
        for robot in np.flatnonzero(taken[frame] != IDLE).tolist():
            moved = taken[frame, robot] != taken[max(frame - 1, 0), robot]
            colour, width = (COLOURS["now"], 3) if moved else (COLOURS["robot"] + "A0", 1.5)
            ends = self._place(0, robot), self._place(1, taken[frame, robot])
            pen.line(ends, colour, round(width * _FINE))
        for side, names in enumerate(self.names):
            for n, name in enumerate(names):
                x, y = self._place(side, n)
                pen.circle(
                    (x, y), min(4 * _FINE, self.gaps[side] / 2), COLOURS[("robot", "ink")[side]]
                )
                if self.gaps[side] >= _TYPE:
                    short = " ".join(name.split())[:_LONGEST_NAME]
                    beside = x + (_TYPE if side else -_TYPE), y
                    pen.text(beside, short, COLOURS["ink"], _font(), "lm" if side else "rm")
        note = _WIDTH - _TYPE, self.height + _FOOT / 2
        pen.text(note, "thick: just changed", COLOURS["now"], _font(), "rm")
        return sheet.reduce(_FINE)

    def _place(self, side: int, index: int) -> tuple[float, float]:
        return self.sides[side], _TYPE + (index + 0.5) * self.gaps[side]


def _require_layer(layer: int | None, layers: int) -> None:
    if layer is not None and not 0 <= layer < layers:
        expected = f"0 to {layers - 1}" if layers > 1 else "none, since this replay is flat"
        raise InputError(f"layer: expected {expected}, found {layer}")


def _sheet(height: int, caption: str) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    """Paper with a caption at its foot. Video needs an even number of rows."""
    rows = height + _FOOT + -(height + _FOOT) % (2 * _FINE)
    sheet = Image.new("RGB", (_WIDTH, rows), COLOURS["paper"])
    pen = ImageDraw.Draw(sheet, "RGBA")
    pen.text((_TYPE, height + _FOOT / 2), " ".join(caption.split()), COLOURS["ink"], _font(), "lm")
    return sheet, pen


def _robot(pen: ImageDraw.ImageDraw, x: float, y: float, radius: float, is_here: bool) -> None:
    pen.circle((x, y), radius, *_inks("robot", is_here), _FINE * 3 // 2)


def _intruder(pen: ImageDraw.ImageDraw, x: float, y: float, radius: float, is_here: bool) -> None:
    out = 1.4 * radius
    corners = (x - out, y), (x, y - out), (x + out, y), (x, y + out)
    fill, edge = _inks("intruder", is_here)
    pen.polygon(corners, fill)
    pen.line([*corners, *corners[:2]], edge, _FINE * 3 // 2, "curve")


def _inks(colour: str, is_here: bool) -> tuple[str, str]:
    """The fill and the edge of a mark. One in another layer is hollow."""
    ink, paper = COLOURS[colour], COLOURS["paper"]
    return (ink, paper) if is_here else (paper, ink)


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), _TYPE)
