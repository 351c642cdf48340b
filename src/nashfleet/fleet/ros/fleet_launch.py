"""`ros2 launch fleet_launch.py scenario:=FILE.toml stand_in:=true`: a namespace for each robot."""

from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction

from nashfleet.fleet.ros.commands import ARGUMENTS, commands


def generate_launch_description() -> Any:
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=about)
        for name, (default, about) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_processes)])


def _processes(context: Any) -> list[Any]:
    lines = commands(context.launch_configurations)
    return [ExecuteProcess(cmd=line, output="screen") for line in lines]
