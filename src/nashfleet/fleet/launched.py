"""The main program of a robot that the launcher has started. Its one argument is its name."""

import gc
import json
import os
import queue
import sys
import threading
import time
from importlib import import_module
from pathlib import Path
from typing import Any

_SHOW_EVERY = 0.25  # seconds


def main() -> None:
    gc.set_threshold(200_000)  # as the command does
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_leave_with_launcher, args=(lines,), daemon=True).start()
    from nashfleet.core.errors import InputError

    try:
        _play(sys.argv[1], lines)
    except InputError as error:
        _tell(error=f"{sys.argv[1]}: {error}")
    os._exit(0)


def _play(name: str, lines: queue.SimpleQueue[str]) -> None:
    from nashfleet.fleet.member import Member, robot_number
    from nashfleet.fleet.network import Network
    from nashfleet.fleet.overview import overview
    from nashfleet.fleet.player import Setup
    from nashfleet.fleet.running import rehearse, rounds_of
    from nashfleet.fleet.timing import Timing
    from nashfleet.scenarios.loading import load
    from nashfleet.scenarios.own_parts import import_parts

    brief = json.loads(lines.get())
    for file in brief["files"]:
        import_parts(Path(file))
    for module in brief["modules"]:
        import_module(module)
    scenario = load(brief["path"], brief["changes"])
    number = robot_number(scenario, name)
    station = Network(**brief["network"]).station(scenario.game.robot_names, number)
    member = Member(scenario, station, Timing(**brief["timing"]), Setup(*brief["setup"]))
    rehearse(scenario, number)
    _tell(ready=True)
    lines.get()

    started = ended = shown = 0.0
    for _ in rounds_of(member, station, quietly=True):
        ended = time.perf_counter()
        started = started or ended
        while member.reports:
            _tell(report=member.reports.pop().model_dump())
        if brief["watched"] and ended > shown + _SHOW_EVERY:
            shown = ended
            _tell(overview=overview(scenario, {number: member.status()}, member.ledger.changes))
    _tell(seconds=ended - started)


def _tell(**line: Any) -> None:
    try:
        print(json.dumps(line), flush=True)
    except BrokenPipeError:
        os._exit(1)


def _leave_with_launcher(lines: queue.SimpleQueue[str]) -> None:
    for line in sys.stdin:
        lines.put(line)
    os._exit(1)


if __name__ == "__main__":
    main()
