"""Where the members of a fleet are, and who calls whom.

A link leaves loopback only if an address says so, and then only with keys.
"""

import ipaddress
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.fleet import PORT
from nashfleet.fleet.keys import Keys, call_signs, read_keys
from nashfleet.formats.tables import read_table

MAX_FLEET = 250

_ADDRESS = re.compile(r"(?:\[([0-9a-fA-F:.]+)\]|([A-Za-z0-9][A-Za-z0-9.-]*))(?::([0-9]{1,5}))?")


class Address(NamedTuple):
    host: str
    port: int

    @property
    def is_loopback(self) -> bool:
        return (number := _number(self.host)) is not None and number.is_loopback

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Station(NamedTuple):
    """One member's place in the network."""

    number: int  # a robot's index; the operator comes after the robots
    signs: list[str]
    listens: Address | None
    calls: list[Address]
    keys: Keys | None
    is_local: bool  # whether the whole fleet is on loopback


@dataclass(frozen=True)
class Network:
    """Left as it is, robot number n listens on 127.0.0.1, at `port` + n."""

    port: int = PORT
    addresses: str | Path | Mapping[str, str] | None = None
    """A table of `name,address`, or such a mapping. An address is `HOST` or `HOST:PORT`."""

    keys: str | Path | None = None
    """A folder that `nashfleet keygen` made, or this member's file from it."""

    def station(self, names: Sequence[str], number: int) -> Station:
        """The place of a robot, or with `number` one past the last robot, of the operator."""
        if len(names) > MAX_FLEET:
            raise InputError(f"{len(names):,} robots are past a fleet's limit of {MAX_FLEET}")
        if not 1024 <= self.port <= 65_536 - len(names):
            raise InputError(f"port: expected 1024 to {65_536 - len(names)}, found {self.port}")
        signs, book = call_signs(names), self._book(names)
        remote = [address for address in book.values() if not address.is_loopback]
        if remote and self.keys is None:
            raise InputError(
                f"{remote[0]} is not on loopback, so the fleet needs keys: make them with "
                "`nashfleet keygen`, and give --keys"
            )
        keys = None if self.keys is None else read_keys(Path(self.keys), signs[number], signs)
        calls = [at for robot, at in book.items() if number not in book or _calls(number, robot)]
        return Station(number, signs, book.get(number), calls, keys, not remote)

    def _book(self, names: Sequence[str]) -> dict[int, Address]:
        if self.addresses is None:
            return {robot: Address("127.0.0.1", self.port + robot) for robot in range(len(names))}
        book: dict[int, Address] = {}
        for place, name, text in _entries(self.addresses):
            if name not in names:
                raise InputError(
                    f"{place}: there is no robot {quote(name)}; {suggest(name, names)}"
                )
            if text:
                address = _parse(text, self.port, place)
                if address in book.values():
                    raise InputError(f"{place}: two robots are at {address}")
                book[names.index(name)] = address
        if not book:
            raise InputError("addresses: expected the address of at least one robot")
        return book


def _calls(robot: int, other: int) -> bool:
    """Of two that both listen, one calls. Each is called by half, as it answers one at a time."""
    return robot != other and (robot > other) == ((robot - other) % 2 == 1)


def _entries(addresses: str | Path | Mapping[str, str]) -> list[tuple[str, str, str]]:
    """Each entry's place, name and address."""
    if isinstance(addresses, Mapping):
        return [("addresses", name, text) for name, text in addresses.items()]
    table = read_table(Path(addresses), ("name", "address"))
    name, address = table.require("name", "address")
    port = table.find("port")
    texts = (_with_port(row[address], "" if port is None else row[port]) for row in table.rows)
    places = (f"{addresses}, line {line}" for line in table.lines or ())
    return list(zip(places, table.names_in(name), texts, strict=True))


def _with_port(address: str, port: str) -> str:
    address, port = address.strip(), port.strip()
    return f"{address.removesuffix(f':{port}')}:{port}" if address and port else address


def _parse(text: str, usual_port: int, place: str) -> Address:
    if match := _ADDRESS.fullmatch(text):
        host, port = match[1] or match[2], int(match[3] or usual_port)
        number = _number(host)
        is_one_machine = not (number.is_unspecified or number.is_multicast) if number else True
        if is_one_machine and 0 < port < 65_536:
            return Address("127.0.0.1" if host == "localhost" else host, port)
    raise InputError(f"{place}: expected one machine's HOST or HOST:PORT, found {quote(text)}")


def _number(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
