"""A process per robot: the protocol as plain values, and thin shells for Zenoh and ROS 2."""

PORT = 17_400
"""Where the first robot listens, unless told otherwise."""
