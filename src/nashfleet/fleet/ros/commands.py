"""The command lines that the launch file runs."""

import json
import sys
from collections.abc import Mapping

from nashfleet.fleet.member import robot_number
from nashfleet.fleet.ros.messages import namespaces
from nashfleet.fleet.running import rehearse
from nashfleet.scenarios.loading import load, parse_change

ARGUMENTS = {
    "scenario": (None, "The scenario file."),
    "robots": ("", "The robots to start here, with commas between them. Left out: all."),
    "stand_in": ("false", "Whether to start a stand-in vehicle for each."),
    "set": ("", "Changes to the scenario, as KEY=VALUE with semicolons between them."),
    "pace": ("1.0", "Seconds for a round."),
    "frame": ("map", "The frame of every position."),
    "map_from_topic": ("false", "Whether to play on each robot's topic `map`."),
    "addresses": ("", "A table of name,address. Left out: loopback only."),
    "keys": ("", "The folder from `nashfleet keygen`."),
    "port": ("", "The first robot's port on loopback, or else everyone's."),
    "patience": ("", "The shortest deadline for messages, in seconds."),
    "gather": ("", "Seconds to wait for the whole team."),
    "memory": ("", "Seconds for which the last detections hold."),
    "resend": ("", "Seconds after which a goal that has not changed is sent again."),
    "use_sim_time": ("false", "Whether to stamp messages by the topic `/clock`."),
}
"""Each launch argument's default and meaning."""

_TEXTS = ("scenario", "frame", "addresses", "keys")
_SHARED = ("scenario", "set", "pace", "frame", "use_sim_time")


def commands(given: Mapping[str, str]) -> list[list[str]]:
    """A node, and perhaps a vehicle, in each robot's namespace. What they need is compiled here."""
    values = {key: given.get(key, default or "") for key, (default, _) in ARGUMENTS.items()}
    changes = [text for text in values["set"].split(";") if text.strip()]
    scenario = load(values["scenario"], dict(map(parse_change, changes)))
    names, stand_in = scenario.game.robot_names, values.pop("stand_in").lower() == "true"
    chosen = [name.strip() for name in values.pop("robots").split(",") if name.strip()] or names
    values |= {key: json.dumps(values[key], ensure_ascii=False) for key in _TEXTS if values[key]}
    values["set"] = json.dumps(changes, ensure_ascii=False) if changes else ""

    def command(node: str, name: str, keys: tuple[str, ...]) -> list[str]:
        space = namespaces(names)[robot_number(scenario, name)]
        start = [sys.executable, "-m", f"nashfleet.fleet.ros.{node}", "--ros-args"]
        settings = [word for key in keys if values[key] for word in ("-p", f"{key}:={values[key]}")]
        return [*start, "-r", f"__ns:=/{space}", *settings]

    robots = [command("robot", name, tuple(values)) for name in chosen]
    rehearse(scenario, 0)
    return robots + [command("vehicle", name, _SHARED) for name in chosen if stand_in]
