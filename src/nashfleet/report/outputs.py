"""The kinds of file that a report can be, and the check that comes before the work."""

from importlib import import_module
from pathlib import Path

from nashfleet.core.errors import InputError
from nashfleet.core.extras import from_extra
from nashfleet.formats.files import require_writable

FIGURES = (".png", ".svg", ".pdf")
FILMS = (".gif", ".mp4")
STILLS = (".html", *FIGURES, ".csv")
"""What any result can be saved as. Films need a replay."""


def require_output(path: Path, endings: tuple[str, ...]) -> str:
    """Refuse a file that has none of these endings or cannot be written; else give its ending."""
    ending = require_ending(path, endings)
    require_writable(path)
    return ending


def require_ending(path: Path, endings: tuple[str, ...]) -> str:
    """Likewise, but wherever the file may go."""
    ending = path.suffix.lower()
    if ending not in endings:
        *most, last = endings
        raise InputError(f"{path}: expected a name that ends in {', '.join(most)} or {last}")
    if ending == ".mp4":
        with from_extra("video"):
            import_module("av")
    return ending
