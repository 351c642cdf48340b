"""Libraries that are installed only on request."""

from collections.abc import Iterator
from contextlib import contextmanager

from nashfleet.core.errors import InputError


@contextmanager
def from_extra(extra: str) -> Iterator[None]:
    """Within this block, a library that is missing is put down to that extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"this needs {error.name}, which comes with the extra {extra!r}; "
            f"in your clone of nashfleet, run: pip install '.[{extra}]'"
        ) from None
