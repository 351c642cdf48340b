"""ROS maps: a YAML file and an image, read by the rules of Nav2's `map_server`.

A pixel's shade is its luma, from 0 to 1, and its occupancy is 1 − shade, or the shade if `negate`
is set. A cell is free where the server would publish 0.
"""

import math
import re
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from nashfleet.core.arrays import Bools
from nashfleet.core.errors import InputError, quote
from nashfleet.core.limits import MAX_YAML_BYTES
from nashfleet.formats.files import read_text
from nashfleet.formats.rasters import Picture, read_picture
from nashfleet.world.frame import Frame, Map

_UNEXPLORED = 205  # the grey in which every map saver writes what was never seen
_MODES = ("trinary", "scale", "raw")
_TRUTHS = dict.fromkeys(("true", "yes", "y", "on"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "n", "off"), False)


def read_rosmap(path: Path) -> Map:
    """A map in metres, in the frame that ROS calls `map`."""
    keys = _Keys(path)
    image = keys.text("image", "the name of an image")
    resolution = keys.number("resolution", "metres per pixel, above 0", 1e-6, 1e6)
    x, y, yaw = keys.origin()
    free_below, occupied_above = (
        keys.number(key, "a number from 0 to 1", 0, 1) for key in ("free_thresh", "occupied_thresh")
    )
    mode, negate = keys.mode(), keys.negate()
    try:
        picture = read_picture(path.parent / image)
    except InputError as error:
        raise InputError(f"{keys.place('image')}: the image {error}") from None
    free = _free(picture, mode, negate, free_below, occupied_above)
    frame = Frame.in_metres(len(free), resolution, (x, y), yaw)
    # Savers long wrote a `free_thresh` of 0.25, under which their own grey reads back as free.
    as_saved = mode == "trinary" and not negate and picture.white == 255
    unexplored = free & (picture.grey == _UNEXPLORED) if as_saved else None
    return Map(free, frame, str(path), unexplored=unexplored)


def _free(
    picture: Picture, mode: str, negate: bool, free_below: float, occupied_above: float
) -> Bools:
    # Single precision, as in the server, settles a pixel that lies just on a threshold.
    shade = np.divide(picture.grey, picture.white, dtype=np.float32)
    if mode == "raw":  # the pixel is the published value, whatever `negate` says
        return np.asarray(shade < 0.5 / 255)
    if mode == "scale":  # between the thresholds it runs from 0 to 100, rounded
        free_below += max(occupied_above - free_below, 0) / 200
    occupancy = shade if negate else np.subtract(1, shade, out=shade)
    free = occupancy <= np.float32(free_below)
    return np.asarray(
        free if picture.opacity is None else free & (picture.opacity == picture.white)
    )


class _Keys:
    """The YAML file as text with line numbers. PyYAML's own types would make `5e-2` a word."""

    def __init__(self, path: Path) -> None:
        import yaml

        self._path = path
        self._nodes: dict[str, Any] = {}
        try:
            text = read_text(path, MAX_YAML_BYTES)
            root = yaml.compose(re.sub("[\t\u00a0]", " ", text), yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InputError(f"{path}, line {line}: expected YAML: {error.problem}") from None
        except (yaml.YAMLError, RecursionError):
            raise InputError(f"{path}: expected YAML text") from None
        if not isinstance(root, yaml.MappingNode):
            raise InputError(f"{path}: expected a ROS map, with lines such as 'image: map.pgm'")
        for name, node in root.value:
            if isinstance(name.value, str) and self._nodes.setdefault(name.value, node) is not node:
                line = name.start_mark.line + 1
                raise InputError(f"{path}, line {line}: {quote(name.value)} is given twice")

    def place(self, key: str) -> str:
        return f"{self._path}, line {self._nodes[key].start_mark.line + 1}"

    def text(self, key: str, expected: str) -> str:
        value = self._value(key, expected)
        if not isinstance(value, str) or not value.strip() or not value.isprintable():
            self._refuse(key, expected)
        return value

    def number(self, key: str, expected: str, low: float, high: float) -> float:
        number = _number(self._value(key, expected))
        if not low <= number <= high:
            self._refuse(key, expected)
        return number

    def origin(self) -> list[float]:
        expected = "three numbers, as in [x, y, yaw]"
        numbers = [_number(getattr(n, "value", None)) for n in self._value("origin", expected)]
        if len(numbers) != 3 or not all(abs(number) <= 1e9 for number in numbers):
            self._refuse("origin", expected)
        return numbers

    def mode(self) -> str:
        expected = "trinary, scale or raw"
        mode = self.text("mode", expected).lower() if "mode" in self._nodes else "trinary"
        if mode not in _MODES:
            self._refuse("mode", expected)
        return mode

    def negate(self) -> bool:
        word = self.text("negate", "0 or 1").lower()
        if word not in _TRUTHS and not _number(word).is_integer():
            self._refuse("negate", "0 or 1")
        return _TRUTHS.get(word, _number(word) != 0)

    def _value(self, key: str, expected: str) -> Any:
        if key not in self._nodes:
            raise InputError(f"{self._path}: expected the key {key!r} of a ROS map: {expected}")
        return self._nodes[key].value

    def _refuse(self, key: str, expected: str) -> NoReturn:
        start, end = self._nodes[key].start_mark, self._nodes[key].end_mark
        found = quote(start.buffer[start.pointer : end.pointer].strip())
        raise InputError(f"{self.place(key)}: {key}: expected {expected}, found {found}")


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan
