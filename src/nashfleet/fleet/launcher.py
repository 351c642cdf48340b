"""A process for each robot, on this machine.

The launcher only starts and watches: the robots talk to each other, and tell it what they see, a
line of JSON at a time. None outlives it. Each leaves when its standard input closes; and each has
a process group of its own, which the system hangs up on if it is orphaned while it is stopped.
"""

import contextlib
import json
import math
import queue
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from nashfleet.core.errors import InputError
from nashfleet.core.extras import from_extra
from nashfleet.core.limits import require_memory
from nashfleet.engine.scenario import Scenario
from nashfleet.fleet import PORT
from nashfleet.fleet.member import Member, require_playable
from nashfleet.fleet.network import MAX_FLEET, Network
from nashfleet.fleet.player import Setup
from nashfleet.fleet.results import FleetResult, Report, result_of
from nashfleet.fleet.running import rehearse
from nashfleet.fleet.timing import Timing
from nashfleet.scenarios.loading import load
from nashfleet.scenarios.own_parts import files_of, origins_of

_PROCESS_BYTES = 150 * 10**6  # less what processes share
_BLOCKS = range(PORT, 32_000, MAX_FLEET + 1)  # below the ports that systems hand out
_LONGEST_START = 120.0  # seconds without any robot becoming ready

Watcher = Callable[[dict[str, Any]], None]


def run_fleet(
    path: str | Path,
    changes: Mapping[str, Any] | None = None,
    *,
    port: int | None = None,
    keys: str | Path | None = None,
    pace: float | None = None,
    patience: float | None = None,
    forever: bool = False,
    record: bool | Callable[[Scenario], bool] = False,
    on_start: Callable[[int], None] | None = None,
    watch: Watcher | None = None,
) -> FleetResult:
    """Play every run of a scenario file with a process per robot, its `link` included.

    `record` may be a function that decides once the scenario is read. `on_start` is told
    the fleet's port. `watch` is given `overview`s a few times a second.
    """
    with from_extra("fleet"):
        import zenoh  # noqa: F401 - so that it is missed once, and not by every robot
    scenario = load(path, changes)
    names = require_playable(scenario).robot_names
    record = record(scenario) if callable(record) else record
    if forever and record:
        raise InputError("a fleet that runs for ever leaves no recording and no report")
    own = origins_of(scenario.game, scenario.learner)
    parts = {"files": files_of(own), "modules": [origin.module for origin in own.values()]}
    timing = Timing.usual(True, forever, pace, patience, Timing.gather)
    setup = Setup(1 if forever else scenario.runs, forever, simulates_link=True, records=record)
    stations = [Network(port or PORT, None, keys).station(names, n) for n in range(len(names))]
    require_memory(len(names) * _PROCESS_BYTES, f"{len(names)} processes", "use fewer robots")
    Member(scenario, stations[0], timing, setup)  # what it would refuse is refused here, once
    rehearse(scenario, 0)  # and what it needs is compiled once

    with contextlib.ExitStack() as stack:
        network = Network(port or stack.enter_context(free_ports()), None, keys)
        brief: dict[str, Any] = {"path": path, "changes": changes, "watched": watch is not None}
        brief |= {"network": asdict(network), "timing": asdict(timing), "setup": setup, **parts}
        news: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()
        robots = [stack.enter_context(_started(n, name, news)) for n, name in enumerate(names)]
        _tell(robots, brief)
        _await_ready(news, len(robots))
        _tell(robots, "go")
        if on_start:
            on_start(network.port)
        reports, seconds = _follow(news, robots, 2 * timing.patience + timing.pace, watch)
    if len(reports) < setup.runs:
        raise InputError("every robot has stopped before the end, so there is no result")
    return result_of(scenario, [reports[run] for run in range(setup.runs)], seconds)


def _await_ready(news: queue.SimpleQueue[tuple[int, Any]], robots: int) -> None:
    starting = set(range(robots))
    while starting and (item := _next(news, time.monotonic() + _LONGEST_START)):
        starting.discard(item[0])


def _follow(
    news: queue.SimpleQueue[tuple[int, Any]],
    robots: list[subprocess.Popen[str]],
    grace: float,
    watch: Watcher | None,
) -> tuple[dict[int, Report], float]:
    """The fullest report of each run, and the time taken. Frozen robots are not waited for."""
    reports: dict[int, Report] = {}
    running = {n for n, robot in enumerate(robots) if robot.poll() is None}
    seconds, until = math.inf, math.inf
    while running and (item := _next(news, until)):
        robot, line = item
        if line is None:
            running.discard(robot)
        elif "report" in line:
            report = Report.model_validate(line["report"])
            reports[report.run] = min(reports.get(report.run, report), report, key=_missed)
        elif "seconds" in line:
            seconds, until = min(seconds, line["seconds"]), min(until, time.monotonic() + grace)
        elif watch and "overview" in line:
            watch(line["overview"])
    return reports, seconds


def _missed(report: Report) -> int:
    return report.missed


def _next(news: queue.SimpleQueue[tuple[int, Any]], until: float) -> tuple[int, Any] | None:
    """A robot and its next line, which is None at its end; or None if the time is up."""
    try:
        robot, line = news.get(
            timeout=None if math.isinf(until) else max(until - time.monotonic(), 0)
        )
    except queue.Empty:
        return None
    if line and "error" in line:
        raise InputError(line["error"])
    return robot, line


def _tell(robots: list[subprocess.Popen[str]], line: Any) -> None:
    text = json.dumps(line, default=lambda v: str(v) if isinstance(v, Path) else v.tolist())
    for robot in robots:
        with contextlib.suppress(BrokenPipeError):  # the others carry on without it
            print(text, file=robot.stdin, flush=True)


@contextlib.contextmanager
def _started(
    number: int, name: str, news: queue.SimpleQueue[tuple[int, Any]]
) -> Iterator[subprocess.Popen[str]]:
    def listen() -> None:
        for line in robot.stdout or ():
            if line.endswith("\n"):  # a robot may be killed in mid-line
                news.put((number, json.loads(line)))
        news.put((number, None))

    command = [sys.executable, "-P", "-m", "nashfleet.fleet.launched", name]
    pipe = subprocess.PIPE
    robot = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, process_group=0)
    listener = threading.Thread(target=listen, daemon=True)
    try:
        listener.start()
        yield robot
    finally:
        robot.kill()
        listener.join()
        with contextlib.suppress(BrokenPipeError), robot:
            pass


@contextlib.contextmanager
def free_ports() -> Iterator[int]:
    """The first of a block of ports that is free. Holding its last keeps other launchers off."""
    for first in _BLOCKS:
        with contextlib.ExitStack() as held:
            try:
                held.enter_context(socket.create_server(("127.0.0.1", first + MAX_FLEET)))
                for port in range(first, first + MAX_FLEET):
                    socket.create_server(("127.0.0.1", port)).close()
                    with socket.socket(type=socket.SOCK_DGRAM) as probe:
                        probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            yield first
            return
    raise InputError(f"port: no block of ports from {PORT} on is free; give one")
