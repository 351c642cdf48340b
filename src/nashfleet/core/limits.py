"""Sizes past which input is refused at once. All lie well above real use."""

from decimal import Decimal

import psutil

from nashfleet.core.errors import InputError

MAX_ROBOTS = 60_000
MAX_TASKS = 1_000_000
MAX_PLAYERS = 30
MAX_TYPES = 65_536
MAX_PAYOFF = 1e300
MAX_ROUNDS = 10**9
MAX_RUNS = 10**7
MAX_DELAY = 10_000
MAX_MAP_CELLS = 10**8
MAX_FOOTPRINT_RADIUS = 64
MAX_PERIOD = 200
MAX_NOTE_BYTES = 4096
MAX_FILE_BYTES = 2**28
MAX_YAML_BYTES = 2**15
MAX_WORKBOOK_CELLS = 5 * 10**6


def spare_memory() -> int:
    """Bytes that a job may take, leaving a fifth of what is free to everything else."""
    return int(0.8 * psutil.virtual_memory().available)


def require_memory(size: int, what: str, remedy: str) -> None:
    """Refuse a job of `size` bytes before any of it is allocated, unless it fits."""
    if size > 2**24 and size > (spare := spare_memory()):
        needed = format(Decimal(int(size)) / 10**9, ",.1f" if size < 10**18 else ".1e")
        raise InputError(
            f"{what} would need {needed} GB of memory, and {spare / 1e9:,.1f} GB can be had; "
            + remedy
        )
