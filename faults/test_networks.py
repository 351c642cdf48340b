"""Ten `nashfleet robot` processes with the default learner, each on a host of its own."""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

import nashfleet as nf
from faults.hosts import address, eventually, network
from nashfleet.fleet.keys import make_keys
from nashfleet.fleet.running import rehearse

SCENARIO = 'seed = 1\nrounds = 20\n[game]\nkind = "assignment"\nrobots = {}\ntasks = 12\n'
LOSS = "numgen random mod 100 < 30"
DELAY = "100+50"  # at each end, so 200 ± 100 ms from robot to robot
NETWORK = "--addresses=at.csv", "--keys=keys"


class Fleet:
    def __init__(self, hosts, robots, *options):
        Path("s.toml").write_text(SCENARIO.format(robots))
        rows = (f"r{n},{address(n)}" for n in range(robots))
        Path("at.csv").write_text("\n".join(["name,address", *rows]))
        self.hosts, self.options, self.scenario = hosts, options, nf.load("s.toml")
        make_keys(self.scenario.game.robot_names, Path("keys"))
        rehearse(self.scenario, 0)
        self.simulated = nf.run(self.scenario)
        drawn = self.scenario.game.instances(self.scenario.seed, range(1))
        self.success, self.values = drawn.success[0], drawn.values[0]
        self.processes = [self.start(n) for n in range(robots)]

    def start(self, n):
        with Path(f"{n}.out").open("w") as out, Path(f"{n}.log").open("w") as log:
            command = "robot", "s.toml", f"--name=r{n}", "--follow", "--gather=200", *NETWORK
            return self.hosts[n].start(*nashfleet(*command, *self.options), stdout=out, stderr=log)

    def ask(self, host, *command):
        line = nashfleet(command[0], "s.toml", *NETWORK, "--json", "--wait=60", *command[1:])
        return self.hosts[host].run(*line, capture_output=True)

    def history(self, n):
        lines = Path(f"{n}.out").read_text().split("\n")[:-1]
        steps = (json.loads(line) for line in lines if line.startswith('{"round"'))
        return {step["round"]: step["action"] for step in steps}

    def missing(self, n):
        """Those that a robot has last said to be missing."""
        news = dict(re.findall(r"(r\d+) is (missing|back)", Path(f"{n}.log").read_text()))
        return {int(name[1:]) for name, state in news.items() if state == "missing"}

    def actions_after(self, rounds, robots):
        return self.actions_in(self.round(robots) + rounds, robots)

    def round(self, robots):
        return max(max(self.history(n), default=0) for n in robots)

    def actions_in(self, round, robots):
        """Wait for a round, and give what each of these robots itself did in it."""
        eventually(lambda: all(self.round([n]) >= round for n in robots))
        histories = {n: self.history(n) for n in robots}
        return {
            n: own[max((r for r in own if r <= round), default=min(own))]
            for n, own in histories.items()
        }

    def value(self, actions):
        undone = np.ones(len(self.values))
        for robot, task in actions.items():
            undone[task] *= 1 - self.success[robot, task] * (task >= 0)
        return float(self.values @ (1 - undone))

    def optimum(self, robots):
        game = nf.Assignment(self.success[list(robots)], self.values)
        return float(game.optimum(0, 1, 1, 1.0).bound[0])

    def wasted(self, actions):
        """The robots that share a task, and would add more on another."""
        shared = [n for n, task in actions.items() if list(actions.values()).count(task) > 1]
        now, tasks = self.value(actions), range(len(self.values))
        return [n for n in shared if any(self.value(actions | {n: t}) > now + 1e-9 for t in tasks)]


def nashfleet(*arguments):
    return sys.executable, "-m", "nashfleet", *arguments


def test_ten_robots_under_loss_delay_a_split_and_deaths():
    team, halves = range(10), (range(5), range(5, 10))
    with network(10, DELAY) as hosts:
        for host in hosts:
            host.drop(LOSS)
        fleet = Fleet(hosts, 10, "--forever")
        lossless = float(fleet.simulated.metrics["value"][0])
        started = time.monotonic()
        fleet.actions_in(1, team)
        print(f"started and gathered in {time.monotonic() - started:.0f} s")
        started = time.monotonic()
        lossy = fleet.value(fleet.actions_in(20, team))
        pace = (time.monotonic() - started) / 19
        print(f"round 20: {lossy:.4f}, lossless {lossless:.4f}; {pace:.2f} s a round")

        for half, other in (halves, halves[::-1]):
            for n in half:
                hosts[n].drop(LOSS, *(f"ip saddr {address(m)}" for m in other))
        eventually(lambda: all(len(fleet.missing(n)) >= 5 for n in team))
        apart = fleet.actions_after(8, halves[0]) | fleet.actions_after(1, halves[1])
        for host in hosts:
            host.drop(LOSS)
        started = time.monotonic()
        eventually(lambda: not any(fleet.missing(n) for n in team))
        print(f"all heard again after {time.monotonic() - started:.0f} s")
        healed = fleet.actions_after(15, team)
        print(f"split: {len(fleet.wasted(apart))} robots wasted; healed: {fleet.wasted(healed)},")
        print(f"at {fleet.value(healed) / fleet.optimum(team):.2%} of the optimum")

        # Those that the team can least spare, so that the rest must change what they do.
        by_worth = sorted(team, key=lambda n: fleet.value(healed | {n: -1}))
        dead, alive = by_worth[:3], by_worth[3:]
        last = fleet.round(team)
        for n in dead:
            fleet.processes[n].kill()
        best, unmoved = fleet.optimum(alive), fleet.value({n: healed[n] for n in alive})
        shares = [fleet.value(fleet.actions_in(last + r, alive)) / best for r in range(1, 11)]
        print(f"three killed: {unmoved / best:.2%} of the rest's optimum, then by round:")
        print(" ".join(f"{share:.2%}" for share in shares))

    assert lossy >= 0.99 * lossless
    assert fleet.wasted(apart) and not fleet.wasted(healed)
    assert unmoved < 0.99 * best and shares[-1] >= 0.99


def test_robots_out_of_range_are_reached_and_one_freezes_and_restarts():
    team = range(4)
    with network(4) as hosts:
        for n, host in enumerate(hosts):
            host.drop(*(f"ip saddr {address(m)}" for m in team if abs(m - n) > 1))
        fleet = Fleet(hosts, 4, "--forever", "--patience=2")
        simulated = fleet.simulated.actions[0].tolist()
        assert list(fleet.actions_in(20, team).values()) == simulated

        def missing():
            return json.loads(fleet.ask(0, "status").stdout)["missing"]

        added = fleet.ask(0, "task", "add", "fire", "--value=500", "--success=r3=1")
        assert "r0" in json.loads(added.stdout)["confirmed"]
        eventually(lambda: fleet.history(3)[fleet.round([3])] == 12)
        fleet.processes[3].send_signal(signal.SIGSTOP)
        eventually(lambda: missing() == ["r3"])
        fleet.processes[3].send_signal(signal.SIGCONT)
        eventually(lambda: missing() == [])
        fleet.processes[3].kill()
        fleet.processes[3].wait()
        fleet.start(3)
        eventually(lambda: 12 in fleet.history(3).values())


FLOOD = """
import random, time
import nashfleet as nf
from nashfleet.fleet.transport import opened
junk = [b"", b"NF\\2\\1" + bytes(900), *(random.randbytes(n) for n in (20, 1000, 1000))]
station = nf.Network(addresses="at.csv", keys="keys").station(("r0", "r1"), 2)
heard = []
with opened(station, heard.append) as send:
    for _ in range(600):
        time.sleep(0.1 * (not heard))
    for count in range(300_000):
        send(bytes(40_000 if count % 3000 else 1_000_000) if count % 500 == 0 else junk[count % 5])
"""


def test_outsiders_change_nothing_and_a_members_flood_is_dropped():
    with network(3) as hosts:
        fleet = Fleet(hosts, 2, "--forever")
        before = fleet.actions_in(20, range(2))
        make_keys(fleet.scenario.game.robot_names, Path("theirs"))
        refused = fleet.ask(2, "task", "finish", f"t{before[0]}", "--keys=theirs", "--wait=5")
        assert refused.returncode == 2 and "no robot answers" in refused.stderr
        other = fleet.ask(2, "status", "--set=seed=2")
        assert other.returncode == 2 and "seed is 2 here and 1 there" in other.stderr

        robot, sizes = psutil.Process(fleet.processes[0].pid), []
        for _ in range(3):
            hosts[2].run(sys.executable, "-c", FLOOD, check=True, stdout=subprocess.DEVNULL)
            sizes.append(robot.memory_info().rss / 1e6)
        status = json.loads(fleet.ask(2, "status").stdout)
        dropped = status["robots"][0]["dropped"]
        print(f"after each of three floods, MB: {sizes}; dropped: {dropped}")
        assert dropped["flood"] > 10_000 and dropped["malformed"] and dropped["oversized"]
        assert sizes[-1] < sizes[0] + 5
        assert fleet.actions_in(status["round"] + 20, range(2)) == before
