"""ROS 2 messages as nested dictionaries, for the nodes and for MCAP files alike.

ROS has z upwards, so under water it is the negative of the depth.
"""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote
from nashfleet.world.frame import Frame, Map

Fields = dict[str, Any]

BLUE, GREEN, RED, PALE = (0.1, 0.4, 0.9, 1), (0.1, 0.7, 0.3, 1), (0.9, 0.1, 0.1, 1), (1, 1, 0, 0.3)
LINE_LIST, CUBE_LIST, SPHERE_LIST = 5, 6, 7
_DELETE = 2


def namespaces(names: Sequence[str]) -> list[str]:
    """Each robot's name in the letters that ROS allows."""
    spaces: dict[str, str] = {}
    for name in names:
        space = re.sub("[^A-Za-z0-9]+", "_", name).strip("_")
        space = space if space[:1].isalpha() else f"robot_{space}".rstrip("_")
        if spaces.setdefault(space, name) != name:
            raise InputError(f"{quote(spaces[space])} and {quote(name)} are both /{space} in ROS")
    return list(spaces)


def to_ros(frame: Frame, cells: ArrayLike) -> Floats:
    """`[x, y, z]` at cells, which need not be whole numbers."""
    return in_space(frame.to_points(cells)) * (1, 1, -1 if frame.submerged else 1)


def from_ros(map: Map, points: ArrayLike) -> Floats:
    """The inverse of `to_ros`."""
    flipped = np.asarray(points) * (1, 1, -1 if map.frame.submerged else 1)
    return map.frame.from_points(flipped[..., : map.free.ndim])


def in_space(points: Floats) -> Floats:
    """Points with a third number."""
    return np.pad(points, [(0, 0)] * (points.ndim - 1) + [(0, 3 - points.shape[-1])])


def bearing(start: Floats, end: Floats, otherwise: float) -> float:
    """The yaw from one point to another."""
    east, north = (end - start)[:2]
    return math.atan2(north, east) if east or north else otherwise


def yaw_of(frame: Frame, heading: float) -> float:
    """The yaw of a heading in degrees, clockwise from the top of the map. NaN stays NaN."""
    angle = math.radians(heading)
    start, end = frame.to_points([[0.0, 0.0], [-math.cos(angle), math.sin(angle)]])
    return bearing(start, end, math.nan)


def header(frame: str, nanoseconds: int) -> Fields:
    seconds, rest = divmod(nanoseconds, 10**9)
    return {"stamp": {"sec": seconds, "nanosec": rest}, "frame_id": frame}


def pose(point: Floats, yaw: float = 0.0) -> Fields:
    turn = {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
    return {"position": _named("xyz", point), "orientation": turn}


def marker(head: Fields, name: str, shape: int, points: Any, size: float, colour: Any) -> Fields:
    """A list of shapes, for RViz. An empty one takes the last of that name away."""
    return {
        "header": head,
        "ns": name,
        "type": shape,
        "action": 0 if len(points) else _DELETE,
        "pose": pose(np.zeros(3)),
        "scale": _named("xyz", [size] * 3),
        "color": _named("rgba", colour),
        "points": [_named("xyz", point) for point in points],
    }


def occupancy(head: Fields, map: Map) -> Fields:
    """A map from above, as an `OccupancyGrid`, whose first row is the one with the least y."""
    rows, columns = map.floor.shape
    floor, first = (map.floor[::-1], rows - 0.5) if map.frame.metric else (map.floor, -0.5)
    origin = pose(in_space(map.frame.to_points([first, -0.5])), map.frame.yaw)
    info = {"resolution": float(map.cell), "width": columns, "height": rows, "origin": origin}
    return {"header": head, "info": info, "data": np.where(floor, 0, 100).ravel().tolist()}


def save_occupancy(grid: Any, folder: Path) -> Path:
    """Write an `OccupancyGrid` as a ROS map, so that it is read just as its own file would be."""
    info, turn, at = grid.info, grid.info.origin.orientation, grid.info.origin.position
    if not 0 < len(grid.data) == info.width * info.height:
        raise InputError(
            f"map: expected {info.width} × {info.height} cells, found {len(grid.data)}"
        )
    free = np.asarray(grid.data).reshape(info.height, info.width)[::-1] == 0
    Image.fromarray(free.astype(np.uint8) * 255).save(folder / "map.pgm")
    keys: Mapping[str, Any] = {
        "image": "map.pgm",
        "resolution": f"{info.resolution:.7g}",  # as it was before it was cut to 32 bits
        "origin": [at.x, at.y, 2 * math.atan2(turn.z, turn.w)],
        "negate": 0,
        "free_thresh": 0.25,
        "occupied_thresh": 0.65,
    }
    (path := folder / "map.yaml").write_text("".join(f"{k}: {v}\n" for k, v in keys.items()))
    return path


def _named(names: str, numbers: Any) -> dict[str, float]:
    return dict(zip(names, map(float, numbers), strict=True))
