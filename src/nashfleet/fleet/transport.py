"""Zenoh, as a shell round a party to the protocol.

Each member publishes under `nashfleet/<its call sign>`. With keys, a link is QUIC with mutual TLS,
packets are its datagrams, and Zenoh passes one only if the call sign is the name in the link's
certificate. Without keys, a link is TCP on loopback. Nothing is scouted for or announced.
"""

import contextlib
import ctypes
import json
import queue
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from nashfleet.core.errors import InputError
from nashfleet.core.extras import from_extra
from nashfleet.fleet.network import Address, Station

_ROOT = "nashfleet/"
_ALL = _ROOT + "*"
_LARGEST_MESSAGE = 2**18  # Zenoh puts no longer one together

# A listener answers one call at a time, and waits half a minute for a caller that has hung up.
# So a caller must outlast QUIC's own time-out, or on a lossy network the queue never clears.
_HANDSHAKE_MS = 60_000

_thread = threading.local()


class Party(Protocol):
    """A robot or the operator, without I/O."""

    def receive(self, sign: str, data: bytes, now: float) -> None:
        """Take in a packet that came at `now`."""

    def awaited(self) -> int:
        """How many packets to collect before the next poll; at least one."""

    def poll(self, now: float) -> list[bytes]:
        """Do what is due, and return the packets to send."""

    def wake_at(self) -> float:
        """When to poll again if nothing arrives."""


@contextlib.contextmanager
def connected(party: Party, station: Station) -> Iterator[Callable[[], None]]:
    """Put a party on the network. The function given waits until something is due, and does it.

    Packets are handed over a round's worth at a time: taken one by one, between the turns of other
    processes, each costs several times as much.
    """
    busy = threading.Lock()
    bell: queue.SimpleQueue[None] = queue.SimpleQueue()
    held: deque[tuple[Any, bytes, float]] = deque()
    most_held = 2 * len(station.signs)
    wake_at, awaited = 0.0, 1

    def receive(sample: Any) -> None:
        nonlocal awaited
        held.append((sample.key_expr, sample.payload.to_bytes(), time.monotonic()))
        if (count := len(held)) >= awaited:
            keep_thread_state()
            if count > most_held:  # in Zenoh's own thread, so there is no queue for a flood to fill
                with busy:
                    hand_over()
                    awaited = 0  # they may have been all that was lacking
            if bell.empty():
                bell.put(None)

    def hand_over() -> None:
        for _ in range(len(held)):
            key, data, then = held.popleft()
            party.receive(str(key).removeprefix(_ROOT), data, then)

    def turn() -> None:
        nonlocal wake_at, awaited
        while len(held) < awaited and (left := wake_at - time.monotonic()) > 0:
            try:
                bell.get(timeout=left)
            except queue.Empty:
                break
        with busy:
            hand_over()
            packets = party.poll(time.monotonic())
            wake_at, awaited = party.wake_at(), party.awaited()
        for packet in packets:
            send(packet)

    with opened(station, receive) as send:
        yield turn


def keep_thread_state() -> None:
    """Make Python remember the calling thread, one of Zenoh's, from one packet to the next.

    Otherwise it sets the thread up anew for each, mapping and unmapping memory for its stack,
    which is a third of what a packet costs. A hold that is never released prevents that.
    """
    if not hasattr(_thread, "hold"):
        _thread.hold = ctypes.pythonapi.PyGILState_Ensure()


@contextlib.contextmanager
def opened(station: Station, receive: Callable[[Any], None]) -> Iterator[Callable[[bytes], None]]:
    """A session that hands every other member's samples to `receive`, and a function to send."""
    with from_extra("fleet"):
        import zenoh
    try:
        session = zenoh.open(zenoh.Config.from_json5(json.dumps(settings(station))))
    except zenoh.ZError as error:
        cause = re.sub(r" at /\S+\.rs:\d+\.?", "", str(error))
        raise InputError(
            f"cannot listen on {station.listens}: is it this machine's address, and is no other "
            f"robot or fleet on that port? ({cause})"
        ) from None
    try:
        handler = zenoh.handlers.Callback(receive, indirect=False)
        session.declare_subscriber(_ALL, handler, allowed_origin=zenoh.Locality.REMOTE)
        publisher = session.declare_publisher(
            _ROOT + station.signs[station.number],
            congestion_control=zenoh.CongestionControl.DROP,
            reliability=zenoh.Reliability.BEST_EFFORT,
            express=True,
            allowed_destination=zenoh.Locality.REMOTE,
        )
        yield publisher.put
    finally:
        with contextlib.suppress(zenoh.ZError):  # closing a link to a lost peer times out
            session.close()  # type: ignore[no-untyped-call]


def settings(station: Station) -> dict[str, Any]:
    """Zenoh's whole configuration. None is taken from the environment."""

    def endpoint(address: Address) -> str:
        return f"quic/{address}?mixed_rel=1" if station.keys else f"tcp/{address}"

    link = {
        "protocols": ["quic" if station.keys else "tcp"],
        "rx": {"max_message_size": _LARGEST_MESSAGE},
        "tx": {"keep_alive": 10, "queue": {"size": {"data": 16}}},
    }
    return {
        "mode": "peer",
        "listen": {"endpoints": [endpoint(station.listens)] if station.listens else []},
        "connect": {
            "endpoints": [endpoint(address) for address in station.calls],
            "retry": {"period_init_ms": 100, "period_max_ms": 1000, "period_increase_factor": 1.5},
        },
        "open": {"return_conditions": {"connect_scouted": False, "declares": False}},
        "scouting": {"multicast": {"enabled": False}, "gossip": {"enabled": False}, "delay": 0},
        "adminspace": {"enabled": False},
        "transport": {
            "shared_memory": {"enabled": False},
            "unicast": {"open_timeout": _HANDSHAKE_MS, "accept_timeout": _HANDSHAKE_MS},
            "link": link | ({"tls": station.keys.for_zenoh()} if station.keys else {}),
        },
        **({"access_control": _access(station.signs)} if station.keys else {}),
    }


def _access(signs: list[str]) -> dict[str, Any]:
    """Each member may listen to all, and speak under its own call sign alone."""

    def rule(name: str, messages: list[str], flows: list[str], key: str) -> dict[str, Any]:
        allowed = {"messages": messages, "flows": flows, "key_exprs": [key]}
        return {"id": name, "permission": "allow", **allowed}

    return {
        "enabled": True,
        "default_permission": "deny",
        "rules": [
            rule("listen", ["declare_subscriber"], ["ingress", "egress"], _ALL),
            rule("be told", ["put"], ["egress"], _ALL),
            *(rule(sign, ["put"], ["ingress"], _ROOT + sign) for sign in signs),
        ],
        "subjects": [{"id": sign, "cert_common_names": [sign]} for sign in signs],
        "policies": [{"rules": ["listen", "be told", sign], "subjects": [sign]} for sign in signs],
    }
