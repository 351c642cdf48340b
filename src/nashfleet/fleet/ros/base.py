"""What both nodes share: their parameters, their scenario, and their way of running."""

import logging
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.engine.scenario import Scenario
from nashfleet.fleet.member import require_playable, robot_number
from nashfleet.fleet.ros import messages as ros
from nashfleet.scenarios.loading import load, parse_change

try:
    import rclpy
    from geometry_msgs.msg import Point, Pose
    from rcl_interfaces.msg import ParameterDescriptor
    from rclpy.node import Node
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from rclpy.signals import SignalHandlerOptions
    from visualization_msgs.msg import Marker
except ModuleNotFoundError as error:
    print(f"nashfleet: this needs {error.name}; source your ROS 2 setup file", file=sys.stderr)
    sys.exit(2)

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_ITEMS = {"markers": Marker, "points": Point, "poses": Pose}


class Shell:
    """A ROS node that stands for one robot of a scenario."""

    def __init__(self, name: str) -> None:
        self.node = Node(name)
        self._path = self.parameter("scenario", "", "The scenario file.")
        self._name = self.parameter("name", "", "The robot. Left out: the namespace's last part.")
        changes = self.parameter("set", [""], "Changes to the scenario, each KEY=VALUE.")
        self._changes = dict(parse_change(text) for text in changes if text)
        self.frame = self.parameter("frame", "map", "The frame of every position, in and out.")
        self.pace = self.parameter("pace", 1.0, "Seconds for a round.")
        if not self._path:
            raise InputError("scenario: expected a file, as in --ros-args -p scenario:=FILE.toml")
        if not 0 < self.pace <= 86_400:
            raise InputError(f"pace: expected up to 86,400 seconds, found {self.pace}")

    def parameter(self, name: str, default: Any, about: str) -> Any:
        """Declare a parameter, and give its value. A whole number will do for a fraction."""
        described = ParameterDescriptor(description=about, read_only=True, dynamic_typing=True)
        value, kind = self.node.declare_parameter(name, default, described).value, type(default)
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise InputError(f"{name}: expected a value such as {default!r}, found {quote(value)}")
        return kind(value)

    def load(self, changes: Mapping[str, Any] | None = None) -> tuple[Scenario, int]:
        """The scenario, and this robot's index in it."""
        scenario = load(self._path, self._changes | dict(changes or {}))
        game = require_playable(scenario)
        if not game.has_positions:
            raise InputError(f"{self._path}: goals need positions, and this game has none")
        if self._name:
            return scenario, robot_number(scenario, self._name)
        spaces, own = ros.namespaces(game.robot_names), self.node.get_namespace().split("/")[-1]
        if own not in spaces:
            raise InputError(f"no robot has the namespace {quote(own)}; {suggest(own, spaces)}")
        return scenario, spaces.index(own)

    def header(self) -> ros.Fields:
        """For a message that is sent now."""
        return ros.header(self.frame, self.node.get_clock().now().nanoseconds)

    def publisher(self, kind: Any, topic: str, quality: Any = 1) -> Callable[..., None]:
        """A function that publishes a message with the fields that it is given."""
        publisher = self.node.create_publisher(kind, topic, quality)
        return lambda **fields: publisher.publish(_filled(kind(), fields))

    def require_frame(self, message: Any, topic: str) -> None:
        """The nodes do not read `tf`, and a place in another frame would send a robot astray."""
        if (found := message.header.frame_id) != self.frame:
            raise InputError(
                f"{topic}: expected the frame {self.frame!r}, found {quote(found)}; publish it in "
                "that frame, or set the parameter `frame`"
            )


def _filled(message: Any, fields: ros.Fields) -> Any:
    for name, value in fields.items():
        if isinstance(value, dict):
            _filled(getattr(message, name), value)
        elif name in _ITEMS:
            setattr(message, name, [_filled(_ITEMS[name](), item) for item in value])
        else:
            setattr(message, name, value)
    return message


def xyz(pose: Any) -> tuple[float, float, float]:
    """The position of a `Pose`."""
    return pose.position.x, pose.position.y, pose.position.z


def serve(name: str, work: Callable[[Shell], None]) -> None:
    """Run a node: its work in this thread, and its subscriptions in another."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logging.basicConfig(format="nashfleet: %(message)s")
    logging.getLogger("nashfleet").setLevel(logging.INFO)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)

    def start() -> None:
        shell = Shell(name)
        spin = partial(rclpy.spin, shell.node)
        threading.Thread(target=_to_the_end, args=(spin,), daemon=True).start()
        work(shell)

    _to_the_end(start)


def _to_the_end(job: Callable[[], None]) -> None:
    """Either thread ends the process: a node whose subscriptions have died must not drive on."""
    status = 0
    try:
        job()
    except InputError as error:
        print(f"nashfleet: {error}", file=sys.stderr, flush=True)
        status = 2
    except KeyboardInterrupt:
        pass
    except Exception:
        traceback.print_exc()
        status = 1
    os._exit(status)  # the other thread is still inside the middleware
