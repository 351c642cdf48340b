"""One message for a user's kernel that cannot be compiled, where Numba writes a hundred lines."""

import linecache
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numba
import numpy as np
from numba.core.errors import NumbaError

from nashfleet.core.errors import ProtocolError

_LIBRARIES = Path(__file__).parents[1], Path(numba.__file__).parent, Path(np.__file__).parent
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PLACE = re.compile(r'File "([^"<]+)", line (\d+)|" at (.+) \((\d+)\)$', re.MULTILINE)
_CAUSE = re.compile(r"Untyped global name '\w+'|Unknown attribute '\w+'")
_RULES = (
    "Compiled code makes no array or list, passes arguments by position, and calls only what is "
    "marked with @nf.kernel or @nf.jitable, `math`, and NumPy's functions of single numbers."
)


@contextmanager
def refusals_explained() -> Iterator[None]:
    """Within this block, a compiler's error in a user's file is a `ProtocolError`."""
    try:
        yield
    except NumbaError as error:
        text = _COLOUR.sub("", str(error))
        for place in _PLACE.findall(text):  # the innermost comes first
            file, line = filter(None, place)
            if not any(map(Path(file).resolve().is_relative_to, map(Path.resolve, _LIBRARIES))):
                cause = "".join(f" ({words})" for words in _CAUSE.findall(text)[:1])
                linecache.checkcache(file)
                source = linecache.getline(file, int(line)).strip()
                raise ProtocolError(
                    f"{file}, line {line}: cannot be compiled{cause}:\n    {source}\n{_RULES}"
                ) from None
        raise
