"""A stand-in for a vehicle, its detector and its map server.

`python -m nashfleet.fleet.ros.vehicle --ros-args …`
"""

import time
from typing import Any

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.fleet.ros import messages as ros
from nashfleet.fleet.ros.base import LATCHED, Shell, serve, xyz
from nashfleet.fleet.ros.standins import Courier, Patroller
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.patrol.game import Patrol

# isort: split
from geometry_msgs.msg import PoseArray, PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry


def work(shell: Shell) -> None:
    """Follow goals, a round at a time, until stopped."""
    sight = shell.parameter("sight", 0.0, "How far off it detects an intruder; 0 for 3 σ.")
    scenario, index = shell.load()
    vehicle: Patroller | Courier
    if isinstance(game := scenario.game, Patrol):
        vehicle = Patroller(game, index, scenario.seed, sight)
        send_map = shell.publisher(OccupancyGrid, "map", LATCHED)
        send_map(**ros.occupancy(shell.header(), game.terrain.original))
    else:
        assert isinstance(game, Assignment)
        vehicle = Courier(game, index, scenario.seed)
    goal: Floats | None = None

    def on_goal(message: Any) -> None:
        nonlocal goal
        shell.require_frame(message, "goal_pose")
        if np.isfinite(xyz(message.pose)).all():
            goal = np.array(xyz(message.pose))

    shell.node.create_subscription(PoseStamped, "goal_pose", on_goal, 1)
    send_odometry = shell.publisher(Odometry, "odom")
    send_detections = shell.publisher(PoseArray, "detections")
    yaw = 0.0
    while True:
        before = vehicle.point
        vehicle.step(goal)
        yaw, head = ros.bearing(before, vehicle.point, yaw), shell.header()
        pose = {"pose": ros.pose(vehicle.point, yaw)}
        send_odometry(header=head, child_frame_id="base_link", pose=pose)
        send_detections(header=head, poses=[ros.pose(point) for point in vehicle.detections])
        time.sleep(shell.pace)


if __name__ == "__main__":
    serve("vehicle", work)
