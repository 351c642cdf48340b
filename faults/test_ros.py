"""Real rclpy nodes, started by the launch file's own command lines, in a network namespace."""

import contextlib
import json
import os
import signal
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import nashfleet as nf
from faults.hosts import ROS_PYTHON, Host, eventually
from nashfleet.fleet.ros.commands import commands

MAP = """image: hall.pgm
resolution: 0.1
origin: [-3.0, 2.0, 0.0]
negate: 0
free_thresh: 0.2
occupied_thresh: 0.65
"""
PATROL = """[game]
kind = "patrol"
map = "hall.yaml"
cell = 0.5
robots = "robots.csv"
vehicle = "{}"
footprint = {{ radius = 1.0 }}
interest = {{ sigma = 2.0, track = "intruder.csv" }}
"""
INTRUDER = 6.25, 7.75


@pytest.fixture
def launch(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    with contextlib.ExitStack() as stack:
        host = Host(stack)

        def launch(vehicle_frame=None, **arguments):
            given = {"scenario": "s.toml", "stand_in": "true", "pace": "0.1", **arguments}
            with Path("seen").open("w") as out:
                watcher = Path(__file__).with_name("ros_watcher.py")
                names = nf.load("s.toml").game.robot_names
                host.start(ROS_PYTHON, watcher, *names, stdout=out)
            lines = commands(given)
            if vehicle_frame:
                lines[-1] += ["-p", f"frame:={vehicle_frame}"]
            log = stack.enter_context(Path("said").open("w"))
            return [host.start(ROS_PYTHON, *line[1:], stderr=log) for line in lines]

        yield launch


def seen(nodes):
    assert [node.poll() for node in nodes] == [None] * len(nodes)
    topics = defaultdict(list)
    for line in Path("seen").read_text().split("\n")[:-1]:
        topic, value = json.loads(line)
        topics[topic].append(value)
    return topics


def distances(nodes, robot, point):
    track = np.array(seen(nodes)[f"{robot}/odom"]).reshape(-1, 3)
    return np.linalg.norm(track[:, :2] - point, axis=1)


def write_hall(vehicle, robots):
    """12 × 8 m, with a pillar in the middle. Robots start across it from the intruder."""
    picture = np.full((80, 120), 254, np.uint8)
    picture[30:50, 50:70] = 0
    Image.fromarray(picture).save("hall.pgm")
    Path("hall.yaml").write_text(MAP)
    Path("intruder.csv").write_text("round,x,y\n0,{},{}".format(*INTRUDER))
    rows = ["ada,-1.25,3.75", "bo,-0.25,3.75", "cy,-1.25,4.75"][:robots]
    Path("robots.csv").write_text("\n".join(["name,x,y", *rows]))
    Path("s.toml").write_text(PATROL.format(vehicle))


def test_three_vehicles_patrol_a_published_map_and_gather_on_an_intruder(launch):
    write_hall("unicycle", 3)
    nodes, names = launch(map_from_topic="true"), ("ada", "bo", "cy")

    def have_gathered():
        recent = [distances(nodes, name, INTRUDER)[-100:] for name in names]
        return all(len(away) == 100 and away.mean() < 3.0 for away in recent)

    eventually(have_gathered)
    topics, map = seen(nodes), nf.open_map("hall.yaml", cell=0.5)
    for name in names:
        away = distances(nodes, name, INTRUDER)
        print(f"{name}: {away[0]:.1f} m off at first, {away[-100:].mean():.1f} after {len(away)}")
        assert away[0] > 6
        assert {goal[0] for goal in topics[f"{name}/goal_pose"]} == {"map"}
        points = [goal[1:3] for goal in topics[f"{name}/goal_pose"]]
        assert map.is_free(map.frame.whole(map.frame.from_points(points))).all()
        assert set(topics[f"{name}/markers"][-1]) == {"footprint", "intruders", "robot", "goal"}
    for node in nodes:
        os.kill(node.pid, signal.SIGINT)
    assert [node.wait() for node in nodes] == [0] * 6


@pytest.mark.parametrize("vehicle", ["ideal", "dubins", "underwater"])
def test_each_other_vehicle_model_reaches_the_intruder(launch, vehicle):
    write_hall(vehicle, 1)
    nodes = launch(set="game.depth=2.0" if vehicle == "underwater" else "")
    eventually(lambda: (distances(nodes, "ada", INTRUDER) < 2).any())


def write_yard():
    Path("robots.csv").write_text("name,x,y\nada,0,0\nbo,10,0")
    Path("tasks.csv").write_text("name,value,x,y\neast,5,9,3\nwest,5,1,3")
    game = 'kind = "assignment"\nrobots = "robots.csv"\ntasks = "tasks.csv"'
    Path("s.toml").write_text(f"[game]\n{game}")


def test_an_assignment_sends_each_vehicle_to_its_task(launch):
    write_yard()
    nodes = launch()
    for name, task in (("ada", (1, 3)), ("bo", (9, 3))):
        eventually(lambda name=name, task=task: (distances(nodes, name, task) < 1e-6).any())


def test_odometry_in_another_frame_is_not_taken_for_a_position(launch):
    write_yard()
    nodes = launch(vehicle_frame="odom", robots="ada", gather="0.1")
    eventually(lambda: seen(nodes) and Path("said").read_text().count("'odom' cannot be") > 1)
    assert seen(nodes)["ada/odom"] and not seen(nodes)["ada/goal_pose"]


def test_detections_in_another_frame_end_the_node(launch):
    write_hall("ideal", 1)
    node, _ = launch(vehicle_frame="camera")
    assert node.wait(300) == 2
    assert "detections: expected the frame 'map', found 'camera'" in Path("said").read_text()
