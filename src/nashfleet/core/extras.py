"""Libraries that are installed only on request."""

from collections.abc import Iterator
from contextlib import contextmanager

from nashfleet.core.errors import InputError


def how_to_install(extra: str) -> str:
    """The end of a message. pip adds an extra to the copy that it finds, wherever that is from."""
    return (
        f"to add the extra {extra!r}, run `pip install 'nashfleet[{extra}]'` "
        f"where nashfleet is installed, or `./uv sync --extra {extra}` in a clone"
    )


@contextmanager
def from_extra(extra: str) -> Iterator[None]:
    """Within this block, a library that is missing is put down to that extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"this needs {error.name}; {how_to_install(extra)}") from None
