"""The node of one robot: `python -m nashfleet.fleet.ros.robot --ros-args …`.

ROS carries only what passes between this node and its own vehicle. Teammates talk over Zenoh.
"""

import math
import queue
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import quote
from nashfleet.core.protocol import IDLE
from nashfleet.engine.scenario import Scenario
from nashfleet.fleet import PORT
from nashfleet.fleet.lookout import Lookout
from nashfleet.fleet.member import Member
from nashfleet.fleet.network import Network
from nashfleet.fleet.player import Player, Setup
from nashfleet.fleet.ros import messages as ros
from nashfleet.fleet.ros.base import LATCHED, Shell, serve, xyz
from nashfleet.fleet.ros.senses import Senses, read_surroundings
from nashfleet.fleet.running import rehearse, rounds_of
from nashfleet.fleet.timing import Timing
from nashfleet.games.assignment.amending import task_points
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.patrol.game import Patrol

# isort: split
from geometry_msgs.msg import PoseArray, PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray


class Pilot:
    """Gives the learner its vehicle's senses, as a `Body`, and the vehicle its goals."""

    def __init__(self, shell: Shell, scenario: Scenario) -> None:
        memory = shell.parameter("memory", 5.0, "Seconds for which the last detections hold.")
        self._resend = shell.parameter("resend", 10.0, "Seconds until a goal is sent again.")
        self._shell, self._game, self._seed = shell, scenario.game, scenario.seed
        self._senses = Senses(memory)
        self._send_goal = shell.publisher(PoseStamped, "goal_pose")
        self._send_task = shell.publisher(String, "task", LATCHED)
        self._send_markers = shell.publisher(MarkerArray, "markers")
        self._last_sent: Any = None
        self._sent_at = -math.inf
        self._in_view = np.zeros(0, np.int32)
        self._yaw = 0.0
        self._other_frame: str | None = None
        subscribe = shell.node.create_subscription
        subscribe(Odometry, "odom", self._on_pose, qos_profile_sensor_data)
        subscribe(PoseWithCovarianceStamped, "amcl_pose", self._on_pose, LATCHED)
        if isinstance(self._game, Patrol):
            subscribe(PoseArray, "detections", self._on_detections, qos_profile_sensor_data)

    def position(self) -> Floats:
        """Where the vehicle is, as soon as it has said."""
        while (point := self._senses.point) is None:
            text = (
                f"waiting for a position in the frame {self._shell.frame!r}, on odom or amcl_pose"
            )
            if self._other_frame is not None:
                text += f"; those in {quote(self._other_frame)} cannot be used, as tf is not read"
            self._shell.node.get_logger().warning(text, throttle_duration_sec=5)
            time.sleep(0.1)
        return point

    def sense(self, lookout: Lookout, goal: int) -> int:
        assert isinstance(self._game, Patrol)
        intruders = self._senses.intruders(self._now())
        state = read_surroundings(self._game, lookout, goal, self.position(), intruders)
        self._in_view = lookout.readings.cells[: lookout.readings.used[0]]
        return state

    def act(self, player: Player) -> None:
        """Publish what the learner has chosen."""
        game, action, head = player.world.game, player.actions[player.index], self._shell.header()
        here, aim, markers = self.position(), math.nan, []
        if isinstance(game, Patrol):
            frame, size = game.terrain.frame, game.terrain.cell
            goal = ros.to_ros(frame, game.decode(np.array(action)))
            aim = ros.yaw_of(frame, game.aim(player.index, action)[0])
            view = ros.to_ros(frame, game.decode(self._in_view))
            intruders = self._senses.intruders(self._now())
            markers.append(ros.marker(head, "footprint", ros.CUBE_LIST, view, size, ros.PALE))
            markers.append(ros.marker(head, "intruders", ros.SPHERE_LIST, intruders, size, ros.RED))
            errand: Any = action
        else:
            assert isinstance(game, Assignment)
            size, name = (game.reach or 1.0) / 50, "" if action == IDLE else game.task_names[action]
            goal = ros.in_space(task_points(game, self._seed)[action])
            errand = name, goal.tobytes()
            if action == IDLE or not np.isfinite(goal).all():
                goal = here  # which stops it on its way to the last one
            self._send_task(data=name)
        markers.append(ros.marker(head, "robot", ros.SPHERE_LIST, [here], size, ros.BLUE))
        markers.append(ros.marker(head, "goal", ros.LINE_LIST, [here, goal], size / 4, ros.GREEN))
        self._send_markers(markers=markers)

        # Nav2 plans anew for every goal, so one is seldom repeated. But it must be now and then:
        # Nav2 listens before it is active, and may give a goal up, and says neither on this topic.
        news = errand, self._shell.node.count_subscribers("goal_pose")
        if news != self._last_sent or time.monotonic() > self._sent_at + self._resend:
            self._last_sent, self._sent_at = news, time.monotonic()
            self._yaw = ros.bearing(here, goal, self._yaw) if math.isnan(aim) else aim
            self._send_goal(header=head, pose=ros.pose(goal, self._yaw))

    def _on_pose(self, message: Any) -> None:
        if message.header.frame_id == self._shell.frame:
            self._senses.locate(xyz(message.pose.pose))
        else:  # beside a localiser, which may be yet to start, odometry has a frame of its own
            self._other_frame = message.header.frame_id

    def _on_detections(self, message: Any) -> None:
        self._shell.require_frame(message, "detections")
        self._senses.detect([xyz(pose) for pose in message.poses], self._now())

    def _now(self) -> float:
        return float(self._shell.node.get_clock().now().nanoseconds / 1e9)


def work(shell: Shell) -> None:
    """Be one robot of a fleet, until stopped."""
    network = Network(
        shell.parameter("port", PORT, "The first robot's port on loopback, or else everyone's."),
        shell.parameter("addresses", "", "A table of name,address. Left out: loopback.") or None,
        shell.parameter("keys", "", "The folder from `keygen`, or this robot's file.") or None,
    )
    patience = shell.parameter("patience", 0.0, "The shortest deadline; 0 for the usual.") or None
    gather = shell.parameter("gather", Timing.gather, "Seconds to wait for the whole team.")
    if shell.parameter("map_from_topic", False, "Play on the topic `map`, not the scenario's."):
        scenario, index = _load_on_published_map(shell)
    else:
        scenario, index = shell.load()
    station = network.station(scenario.game.robot_names, index)
    timing = Timing.usual(station.is_local, True, shell.pace, patience, gather)
    pilot = Pilot(shell, scenario)
    member = Member(scenario, station, timing, Setup(forever=True, body=pilot))
    rehearse(scenario, index)
    pilot.position()
    for player in rounds_of(member, station):
        pilot.act(player)


def _load_on_published_map(shell: Shell) -> tuple[Scenario, int]:
    grids: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def on_map(grid: Any) -> None:
        shell.require_frame(grid, "map")
        if grids.empty():
            grids.put(grid)

    shell.node.create_subscription(OccupancyGrid, "map", on_map, LATCHED)
    shell.node.get_logger().info("waiting for a map")
    with tempfile.TemporaryDirectory() as folder:
        path = ros.save_occupancy(grids.get(), Path(folder))
        return shell.load({"game.map": str(path), "game.resolution": None})


if __name__ == "__main__":
    serve("nashfleet", work)
