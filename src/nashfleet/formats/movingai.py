"""MovingAI `.map` files: a header that gives the size, then a character for each cell."""

from pathlib import Path

import numpy as np

from nashfleet.core.errors import InputError, quote
from nashfleet.formats.files import read_text
from nashfleet.world.frame import Map, require_room

_FREE = ".GS"  # ground, and swamp, which can be entered from it
_BLOCKED = "@OTW"  # out of bounds, trees, and water, which cannot
_IS_FREE = bytes(chr(code) in _FREE for code in range(256))


def read_movingai(path: Path) -> Map:
    """A map with no units."""
    lines = [(n, line.strip()) for n, line in enumerate(read_text(path).split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line]
    start = next((n for n, (_, line) in enumerate(lines) if line.lower() == "map"), None)
    if start is None:
        raise InputError(f"{path}: expected a MovingAI header, which ends with the line 'map'")
    height, width = (_size(path, lines[:start], word) for word in ("height", "width"))
    require_room((height, width), path)

    rows = lines[start + 1 :]
    for number, row in rows:
        if strangers := row.upper().strip(_FREE + _BLOCKED):
            raise InputError(
                f"{path}, line {number}: expected cells out of {_FREE + _BLOCKED!r}, "
                f"found {quote(strangers[0])}"
            )
        if len(row) != width:
            raise InputError(f"{path}, line {number}: expected {width} cells, found {len(row)}")
    if len(rows) != height:
        raise InputError(
            f"{path}, line {lines[-1][0]}: expected {height} rows as the header says, "
            f"but the map ends after {len(rows)}"
        )
    cells = b"".join(row.upper().encode().translate(_IS_FREE) for _, row in rows)
    return Map(np.frombuffer(cells, np.bool_).reshape(height, width).copy(), source=str(path))


def _size(path: Path, header: list[tuple[int, str]], word: str) -> int:
    for number, line in header:
        first, *rest = line.lower().split()
        if first == word:
            if len(rest) == 1 and rest[0].isdecimal() and len(rest[0]) < 10 and int(rest[0]):
                return int(rest[0])
            raise InputError(
                f"{path}, line {number}: expected '{word}' and a count, found {quote(line)}"
            )
    raise InputError(f"{path}: expected a line such as '{word} 64' in the header")
