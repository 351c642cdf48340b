"""Real processes and real Zenoh links, on loopback."""

import contextlib
import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from sweeping import OWN_LEARNER

import nashfleet as nf
from nashfleet.fleet.keys import make_keys
from nashfleet.fleet.launcher import free_ports
from nashfleet.fleet.transport import opened

TASKS = """rounds = 15
runs = 2
[game]
kind = "assignment"
robots = 3
tasks = 4
"""
PATROL = """rounds = 200
[game]
kind = "patrol"
map = [9, 9]
robots = 2
"""


def eventually(check, seconds=240):
    end = time.monotonic() + seconds
    while not (answer := check()):
        assert time.monotonic() < end
        time.sleep(0.05)
    return answer


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("scenario", [TASKS, PATROL], ids=["assignment", "patrol"])
def test_fleet_equals_run_action_for_action(write, nashfleet, scenario):
    path = write("s.toml", scenario)
    outputs = "--json", "--record=f.npz", "--report=f.html"
    done = nashfleet("fleet", path, *outputs, "--patience=60", "--effort=0")
    assert done.returncode == 0, done.stderr
    played, simulated = json.loads(done.stdout), nf.run(path, record=True)
    assert played.pop("fleet") == {"missed": 0, "missing": []}
    assert played == simulated.to_json(0) | {"seconds": played["seconds"]}
    for key, array in simulated.recording.items():
        np.testing.assert_array_equal(nf.read_recording("f.npz")[key], array)
    assert f"with {simulated.scenario.learner.name}" in Path("f.html").read_text("utf-8")


def test_the_robots_import_a_users_learner(write, nashfleet):
    path = write("s.toml", TASKS.replace("robots = 3", "robots = 2"))
    options = "--set=learner.name=stubborn", "--json", "--patience=60", "--effort=0"
    done = nashfleet("--parts", write("mine.py", OWN_LEARNER), "fleet", path, *options)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["actions"] == [[0, 0], [0, 0]]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "crash"])
def test_a_fleet_is_operated_and_leaves_no_process_behind(write, ending):
    path = write("s.toml", TASKS.replace("robots = 3", "robots = 2"))
    command = [sys.executable, "-m", "nashfleet", "fleet", path, "--forever", "--patience=1"]
    with contextlib.ExitStack() as stack:
        port = stack.enter_context(free_ports())
        launcher = subprocess.Popen([*command, f"--port={port}"], stderr=subprocess.PIPE, text=True)
        stack.enter_context(launcher)
        stack.callback(launcher.kill)
        assert any("the fleet is up" in line for line in launcher.stderr)
        robots = {child.cmdline()[-1]: child for child in psutil.Process(launcher.pid).children()}
        assert set(robots) == {"r0", "r1"}
        with nf.Operator(path, nf.Network(port), wait=120) as operator:
            operator.add_task("fire", 1000, success={"r0": 1.0})
            eventually(lambda: operator.status()["robots"][0]["task"] == "fire")
            operator.finish_task("fire")
            eventually(lambda: operator.status()["robots"][0]["task"] != "fire")
            with pytest.raises(nf.InputError, match="there is no task 'fira'; did you mean 'fire'"):
                operator.finish_task("fira")
            robots["r1"].suspend()
            eventually(lambda: operator.status()["missing"] == ["r1"])
        launcher.send_signal(ending)
        assert launcher.wait() == (130 if ending == signal.SIGINT else -signal.SIGKILL)
        eventually(lambda: all(map(is_gone, robots.values())))


def test_only_the_fleets_own_keys_open_a_link_and_only_in_their_own_name(tmp_path):
    names = ("r0", "r1", "r2")
    for folder in ("ours", "theirs"):
        make_keys(names, tmp_path / folder)
    heard, lock = {}, threading.Lock()

    with contextlib.ExitStack() as stack:
        port = stack.enter_context(free_ports())

        def station(number, keys):
            own = nf.Network(port, {"r0": "127.0.0.1"}, keys and tmp_path / keys)
            return own.station(names, number)

        ours, theirs = station(1, "ours"), station(1, "theirs")
        trusting = theirs.keys.model_copy(update={"authority": ours.keys.authority})
        peers = {
            "robot": station(0, "ours"),
            "teammate": ours,
            "impostor": ours._replace(number=2),
            "keyless": station(1, None),
            "foreign": theirs,
            "foreign, and trusting us": theirs._replace(keys=trusting),
        }

        def receiver(name):
            def receive(sample):
                with lock:
                    heard.setdefault(name, []).append(sample.payload.to_string())

            return receive

        sends = {
            name: stack.enter_context(opened(at, receiver(name))) for name, at in peers.items()
        }

        def exchanged():
            for name, send in sends.items():
                send(name.encode())
            with lock:
                return all(len(heard.get(name, ())) > 40 for name in list(peers)[:3])

        eventually(exchanged)
    assert {name: set(senders) for name, senders in heard.items()} == {
        "robot": {"teammate"},
        "teammate": {"robot"},
        "impostor": {"robot"},
    }


def test_a_port_in_use_and_an_absent_fleet_are_plain_errors(write):
    path = write("s.toml", TASKS)
    with free_ports() as port:
        station = nf.Network(port).station(("r0",), 0)
        operator = nf.Operator(path, nf.Network(port), wait=0.1)
        with operator, pytest.raises(nf.InputError, match="no robot answers at"):
            operator.status()
        with opened(station, print), pytest.raises(nf.InputError, match="cannot listen on"):
            nf.run_robot(path, "r0", nf.Network(port))
