"""Users' own games and learners in the catalogue.

A scenario only names a part. It never says what code to run, so a stranger's is safe to open.
"""

import hashlib
import importlib
import re
import secrets
import sys
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple, TypeVar

from nashfleet.core.errors import InputError, quote
from nashfleet.core.protocol import Game, Learner
from nashfleet.scenarios.catalogue import DEFAULT_LEARNERS, GAMES, LEARNERS, NO_DEFAULT

Own = TypeVar("Own", bound=type[Game] | type[Learner])


class Origin(NamedTuple):
    """Where a part was defined, and what its code was then."""

    module: str
    file: Path | None
    digest: str


ORIGINS: dict[str, Origin] = {}
"""Of each registered part, by its title, such as "the learner hop"."""

_BUILT_IN = {"game": set(GAMES), "learner": {*LEARNERS, "default"}}
_NAME = re.compile(r"[a-z][a-z0-9_-]*")


def register(part: Own) -> Own:
    """Let scenarios, sweeps and commands name a game or a learner of your own: a decorator."""
    if not (isinstance(part, type) and issubclass(part, Game | Learner)):
        raise InputError(f"expected the class of a game or a learner, found {quote(part)}")
    role, tag = ("game", "kind") if issubclass(part, Game) else ("learner", "name")
    name = part.model_fields[tag].default
    if not (isinstance(name, str) and _NAME.fullmatch(name)) or name in _BUILT_IN[role]:
        raise InputError(
            f"{part.__name__}: expected a {tag} that no built-in {role} has, in lower case and "
            f'with no spaces, as in {tag}: str = "mine"'
        )
    if issubclass(part, Game):
        GAMES[name], DEFAULT_LEARNERS[name] = part, next(iter(part.played_by), NO_DEFAULT)
    else:
        LEARNERS[name] = part
    ORIGINS[f"the {role} {name}"] = _origin(part.__module__)
    return part


def origins_of(game: Game, learner: Learner) -> dict[str, Origin]:
    """Of those of the two that were registered."""
    titles = f"the game {game.kind}", f"the learner {learner.name}"
    return {title: ORIGINS[title] for title in titles if title in ORIGINS}


def files_of(titles: Collection[str]) -> list[Path]:
    """What other processes must import for these parts, in order, since one may import another.

    A part that is inside a package they must have installed.
    """
    files = []
    for title, (module, file, _) in ORIGINS.items():
        if title in titles:
            if file is None or module == "__main__":
                raise InputError(f"{title} must be in a file of its own, for workers to import")
            files += [file] if file.stem == module else []
    return list(dict.fromkeys(files))


def import_parts(path: Path) -> None:
    """Import a Python file, as a script beside it would."""
    if not (path.is_file() and path.suffix == ".py" and "." not in path.stem):
        raise InputError(f"{path}: expected a Python file, such as mine.py")
    sys.path.append(str(path.absolute().parent))
    file = getattr(importlib.import_module(path.stem), "__file__", None)
    if not (file and path.samefile(file)):
        raise InputError(f"{path}: another module is called {path.stem}; rename this one")


def _origin(module: str) -> Origin:
    if file := getattr(sys.modules.get(module), "__file__", None):
        return Origin(module, Path(file), hashlib.sha256(Path(file).read_bytes()).hexdigest())
    return Origin(module, None, secrets.token_hex())  # in a notebook, each definition is a new one
