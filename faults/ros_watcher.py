"""Runs under rclpy: prints a line of JSON for what it sees on each robot's topics."""

import json
import sys

import rclpy
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from visualization_msgs.msg import MarkerArray

TOPICS = {
    "odom": (Odometry, lambda message: place(message.pose.pose)),
    "goal_pose": (PoseStamped, lambda message: [message.header.frame_id, *place(message.pose)]),
    "markers": (MarkerArray, lambda message: [marker.ns for marker in message.markers]),
}


def place(pose):
    return [pose.position.x, pose.position.y, pose.position.z]


def printer(topic, read):
    return lambda message: print(json.dumps([topic, read(message)]), flush=True)


rclpy.init()
node = rclpy.create_node("watcher")
for robot in sys.argv[1:]:
    for name, (kind, read) in TOPICS.items():
        node.create_subscription(kind, f"/{robot}/{name}", printer(f"{robot}/{name}", read), 10)
rclpy.spin(node)
