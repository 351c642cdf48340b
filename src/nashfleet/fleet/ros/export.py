"""A recorded run as ROS 2 messages in an MCAP file. A round takes a second."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nashfleet.core.errors import InputError
from nashfleet.core.protocol import IDLE, Game
from nashfleet.engine.result import Result
from nashfleet.fleet.ros import messages as ros
from nashfleet.formats.mcap import Entry, require_mcap, write_mcap
from nashfleet.games.assignment.amending import task_points
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.patrol.game import Patrol

_FRAME = "map"
_POSE, _POSES = "geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PoseArray"
_MARKERS = "visualization_msgs/msg/MarkerArray"


def require_exportable(game: Game, path: Path) -> Assignment | Patrol:
    """Refuse a game that has nothing to show in ROS, or a place where it cannot go."""
    if not isinstance(game, Assignment | Patrol):
        raise InputError(f"{path}: expected an assignment or a patrol; this game is {game.kind!r}")
    require_mcap(path)
    ros.namespaces(game.robot_names)
    return game


def export_mcap(result: Result, path: str | Path) -> None:
    """Write the first run of a recorded assignment or patrol, for RViz or Foxglove."""
    game = require_exportable(result.scenario.game, Path(path))
    entries = _patrol(game, result) if isinstance(game, Patrol) else _assignment(game, result)
    write_mcap(Path(path), entries)


def _patrol(game: Patrol, result: Result) -> Iterator[Entry]:
    recording, map, spaces = result.recording, game.terrain, ros.namespaces(game.robot_names)
    tracks = ros.to_ros(map.frame, recording.get("places", recording["cells"])[0])
    grid = ros.occupancy(ros.header(_FRAME, 0), map)
    yield Entry(0, "/map", "nav_msgs/msg/OccupancyGrid", grid)
    yaws = [0.0] * len(spaces)
    for round, (points, peaks) in enumerate(zip(tracks, recording["peaks"][0], strict=True)):
        head, before = ros.header(_FRAME, round * 10**9), tracks[max(round - 1, 0)]
        for robot, space in enumerate(spaces):
            yaws[robot] = ros.bearing(before[robot], points[robot], yaws[robot])
            pose = ros.pose(points[robot], yaws[robot])
            yield Entry(round, f"/{space}/pose", _POSE, {"header": head, "pose": pose})
        intruders = ros.to_ros(map.frame, peaks[peaks[:, 0] >= 0])
        poses = [ros.pose(point) for point in intruders]
        yield Entry(round, "/intruders", _POSES, {"header": head, "poses": poses})
        markers = [
            ros.marker(head, "robots", ros.SPHERE_LIST, points, map.cell, ros.BLUE),
            ros.marker(head, "intruders", ros.SPHERE_LIST, intruders, map.cell, ros.RED),
        ]
        yield Entry(round, "/markers", _MARKERS, {"markers": markers})


def _assignment(game: Assignment, result: Result) -> Iterator[Entry]:
    seed, spaces, names = result.scenario.seed, ros.namespaces(game.robot_names), game.task_names
    robots = ros.in_space(game.instances(seed, range(1)).positions[0])
    tasks = ros.in_space(task_points(game, seed))
    size = (game.reach or 1.0) / 50
    for round, actions in enumerate(result.recording["actions"][0], 1):
        head, lines = ros.header(_FRAME, round * 10**9), []
        for space, start, task in zip(spaces, robots, actions.tolist(), strict=True):
            name = "" if task == IDLE else names[task]
            yield Entry(round, f"/{space}/task", "std_msgs/msg/String", {"data": name})
            if game.has_positions and task != IDLE and np.isfinite(tasks[task]).all():
                lines += [start, tasks[task]]
                goal = ros.pose(tasks[task], ros.bearing(start, tasks[task], 0.0))
                yield Entry(round, f"/{space}/goal_pose", _POSE, {"header": head, "pose": goal})
        if game.has_positions:
            placed = tasks[np.isfinite(tasks).all(axis=1)]
            markers = [
                ros.marker(head, "robots", ros.SPHERE_LIST, robots, size, ros.BLUE),
                ros.marker(head, "tasks", ros.CUBE_LIST, placed, size, ros.GREEN),
                ros.marker(head, "goals", ros.LINE_LIST, lines, size / 4, ros.BLUE),
            ]
            yield Entry(round, "/markers", _MARKERS, {"markers": markers})
