"""Test hosts in network namespaces of our own, joined by a bridge that has no way out."""

import contextlib
import os
import secrets
import subprocess
import tempfile
import time
from pathlib import Path

ROS_PYTHON = Path(__file__).parents[1] / ".venv-ros" / "bin" / "python"


def eventually(check, seconds=300):
    end = time.monotonic() + seconds
    while not (answer := check()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.1)
    return answer


class Host:
    """A namespace with only loopback in it. Leaving `stack` ends its processes and removes it."""

    def __init__(self, stack):
        self.name, self._stack = f"nashfleet-{secrets.token_hex(4)}", stack
        subprocess.run(["ip", "netns", "add", self.name], check=True)
        stack.callback(subprocess.run, ["ip", "netns", "delete", self.name], check=True)
        self.ip("link set lo up")

    def ip(self, *lines):
        self.run("ip", "-batch", "-", input="\n".join(lines), check=True)

    def run(self, *command, **options):
        return subprocess.run(self._inside(command), text=True, **options)

    def start(self, *command, **options):
        process = subprocess.Popen(self._inside(command), text=True, **options)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def drop(self, *rules):
        """Drop the arriving packets that match any of these nftables rules, and no others."""
        chain = "; ".join(["type filter hook input priority 0", *(f"{r} drop" for r in rules)])
        script = f"flush ruleset\ntable ip faults {{ chain arriving {{ {chain}; }}; }}"
        self.run("nft", "-f", "-", input=script, check=True)

    def _inside(self, command):
        return ["ip", "netns", "exec", self.name, *map(os.fspath, command)]


def address(number):
    return f"10.77.0.{number + 1}"


@contextlib.contextmanager
def network(count, delay=None):
    """Hosts at `address(n)`. `delay` is each one's milliseconds to the bridge, as "100+50"."""
    with contextlib.ExitStack() as stack:
        sockets = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        hub, hosts = Host(stack), [Host(stack) for _ in range(count)]
        hub.ip("link add net up type bridge")
        for n, host in enumerate(hosts):
            hub.ip(f"link add h{n} up type veth peer name eth0 netns {host.name}")
            host.ip(
                f"link set eth0 address {_hardware(n)} up",
                f"address add {address(n)}/24 dev eth0",
                *(f"neigh add {address(m)} lladdr {_hardware(m)} dev eth0" for m in range(count)),
            )
            if delay is None:
                hub.ip(f"link set h{n} master net")
            else:
                _delay(hub, n, delay, sockets / str(n))
        yield hosts


def _hardware(number):
    return f"02:00:00:00:00:{number + 1:02x}"


def _delay(hub, n, delay, socket):
    """A wire between two taps, since not every kernel has netem."""
    hub.ip(
        f"link add near{n} up type bridge",
        *(f"tuntap add {tap}{n} mode tap" for tap in "ab"),
        f"link set h{n} master near{n}",
        f"link set a{n} up master near{n}",
        f"link set b{n} up master net",
    )
    quiet = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    hub.start("vde_switch", "--hub", "--tap", f"a{n}", "--sock", socket, **quiet)
    eventually((socket / "ctl").exists)
    hub.start("wirefilter", "-v", f"{socket}:tap://b{n}", "-d", delay, **quiet)
