"""Zenoh, as a shell round a party to the protocol.

Each member publishes under `nashfleet/<its call sign>`. With keys, a link is QUIC with mutual TLS,
packets are its datagrams, and Zenoh passes one only if the call sign is the name in the link's
certificate. Without keys, a link is TCP on loopback. Nothing is scouted for or announced.
"""

import contextlib
import json
import re
import threading
import time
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


class Party(Protocol):
    """A robot or the operator, without I/O."""

    def receive(self, sign: str, data: bytes, now: float) -> bool:
        """Take in a packet. Return whether `poll` has something to do."""

    def poll(self, now: float) -> list[bytes]:
        """Do what is due, and return the packets to send."""

    def wake_at(self) -> float:
        """When to poll again if nothing arrives."""


@contextlib.contextmanager
def connected(party: Party, station: Station) -> Iterator[Callable[[], None]]:
    """Put a party on the network. The function given waits until something is due, and does it."""
    busy, asleep = threading.Lock(), threading.Lock()
    wake_at = 0.0

    def receive(sample: Any) -> None:
        # This runs in Zenoh's own thread, so there is no queue for a flood to fill.
        sign, data = str(sample.key_expr)[len(_ROOT) :], sample.payload.to_bytes()
        with busy:
            if party.receive(sign, data, time.monotonic()) and asleep.locked():
                asleep.release()

    def turn() -> None:
        nonlocal wake_at
        asleep.acquire(timeout=max(wake_at - time.monotonic(), 0))
        with busy:
            packets = party.poll(time.monotonic())
            wake_at = party.wake_at()
        for packet in packets:
            send(packet)

    with opened(station, receive) as send:
        yield turn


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
