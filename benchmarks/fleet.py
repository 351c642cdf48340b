"""A real fleet: its rounds against bare exchanges, one robot's step, and a process's memory."""

import contextlib
import gc
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import nashfleet as nf
from benchmarks.measuring import Figure
from faults.hosts import ROS_PYTHON, Host
from nashfleet.fleet.launcher import free_ports
from nashfleet.fleet.member import Member
from nashfleet.fleet.player import Setup
from nashfleet.fleet.timing import Timing

_GAMES = {
    "allocation": 'kind = "assignment"\nrobots = {0}\ntasks = {0}',
    "patrol": 'kind = "patrol"\nmap = [50, 50]\nrobots = {0}',
}


@contextlib.contextmanager
def _scenario(game, robots, rounds):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scenario.toml")
        path.write_text(f"rounds = {rounds}\n[game]\n{_GAMES[game].format(robots)}")
        yield path


def _in_memory(path, rounds):
    """For each round, robot 0's processor time to take in packets and answer; and their size."""
    scenario = nf.load(path)
    names, setup = scenario.game.robot_names, Setup(forever=True)
    stations = [nf.Network().station(names, n) for n in range(len(names))]
    members, signs = [Member(scenario, at, Timing(), setup) for at in stations], stations[0].signs
    sent, times, sizes = [[] for _ in members], [], []
    gc.collect()  # or one robot would pay for collecting the whole team's garbage
    for turn in range(rounds + 1):
        before, sent, now = sent, [], 0.1 * turn
        for n, member in enumerate(members):
            arrived = [(signs[m], p) for m, own in enumerate(before) if m != n for p in own]
            started = time.thread_time()
            for sign, packet in arrived:
                member.receive(sign, packet, now)
            sent.append(member.poll(now))
            times += [time.thread_time() - started] * (n == 0 and turn > 1)
        sizes.append(len(sent[0][0]))
    assert members[0].exchange.round == rounds and not members[0].exchange.missing
    return times, round(statistics.mean(sizes))


def _bare(way, size, rounds):
    with contextlib.ExitStack() as stack:
        port, pipes = stack.enter_context(free_ports()), {"stdin": -1, "stdout": -1}

        def start(*command):
            return stack.enter_context(subprocess.Popen(command, **pipes))

        if way == "rclpy":  # DDS announces itself by multicast, so it gets a namespace
            host = Host(stack)

            def start(*command):
                return host.start(ROS_PYTHON, *command[1:], **pipes)

        module = sys.executable, "-m", "benchmarks.fleet_exchanges", way
        workers = [start(*module, *map(str, (n, 10, size, rounds, port))) for n in range(10)]
        return min([float(worker.stdout.readline()) for worker in workers]) / rounds


def fleet_rounds(rounds=1000, repeats=2):
    for game in _GAMES:
        with _scenario(game, 10, rounds) as path:
            size, ours, bare, tuned = _in_memory(path, 100)[1], [], [], []
            for _ in range(repeats):
                result = nf.run_fleet(path, patience=60)
                assert result.missed == 0
                ours.append(result.seconds / rounds)
                bare.append(_bare("zenoh", size, rounds))
                tuned.append(_bare("tuned", size, rounds))
        for name, theirs, target in (("bare", bare, "≤ 1.5"), ("tuned bare", tuned, "")):
            shown = [" ".join(f"{1e3 * time:.1f}" for time in times) for times in (ours, theirs)]
            what = f"ten robots, {game}: round ÷ {name} Zenoh"
            detail = f"{size} bytes; {shown[0]} ms against {shown[1]}"
            yield Figure(what, min(ours) / min(theirs), target, detail)
        if ROS_PYTHON.exists():  # `faults/run` makes it
            ros = min(_bare("rclpy", size, rounds // 5) for _ in range(repeats))
            what = f"ten robots, {game}: bare rclpy ÷ round"
            yield Figure(what, ros / min(ours), "≥ 2", f"{1e3 * ros:.1f} ms")


def fleet_step():
    for game in _GAMES:
        with _scenario(game, 100, 100) as path:
            times, _ = _in_memory(path, 60)
        # accord searches for about 20 rounds after any change.
        for span, own in (("first 20 rounds", times[:20]), ("later", times[20:])):
            what, most = f"a step among 100, {game}, {span}, ms", f"most {1e3 * max(own):.2f}"
            yield Figure(what, 1e3 * statistics.median(own), "≤ 1", most)


def fleet_memory(rounds=100_000):
    for game in _GAMES:
        sizes = []

        def weigh(seen, sizes=sizes):
            with contextlib.suppress(psutil.Error, IndexError):  # they may have just finished
                if seen["round"] < 0.99 * rounds:
                    sizes.append(psutil.Process().children()[0].memory_info().rss / 1e6)

        with _scenario(game, 2, rounds) as path:
            nf.run_fleet(path, patience=60, watch=weigh)
        early = sizes[len(sizes) // 10]
        yield Figure(f"a robot process, {game}, MB", max(sizes), "≤ 250")
        growth, detail = max(sizes) / early, f"from {early:.1f} to {max(sizes):.1f} MB"
        yield Figure(f"its growth over {rounds:,} rounds", growth, "≤ 1.02", detail)


GROUPS = fleet_rounds, fleet_step, fleet_memory
