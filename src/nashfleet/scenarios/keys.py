"""The keys of a scenario, as the parts themselves declare them."""

import ast
import functools
import inspect
import textwrap
from itertools import pairwise
from typing import Any

from nashfleet.core.parts import Part
from nashfleet.engine.scenario import Scenario
from nashfleet.games.assignment.events import Event
from nashfleet.games.patrol.game import VEHICLES
from nashfleet.games.patrol.interest import Guard, Interest, Layer
from nashfleet.games.tables.cases import Case
from nashfleet.games.tables.security import Intruder
from nashfleet.games.tables.sequence import Step
from nashfleet.links.link import Link
from nashfleet.scenarios.catalogue import GAMES, LEARNERS, look_up
from nashfleet.world.footprint import Camera, Disc

_PARTS: dict[str, type[Part]] = {
    "scenario": Scenario,
    **GAMES,
    "events": Event,
    "cases": Case,
    "intruders": Intruder,
    "stages": Step,
    "footprint": Disc,
    "camera": Camera,
    **VEHICLES,
    "interest": Interest,
    "guard": Guard,
    "layers": Layer,
    **LEARNERS,
    "link": Link,
}


def describe_keys(name: str | None = None) -> dict[str, Any]:
    """For one part or all: what it is, and each key's meaning and default."""
    parts = _PARTS if name is None else {name: look_up(_PARTS, name, ())}
    return {
        title: {"about": part.__doc__ or "", "keys": _keys(part)} for title, part in parts.items()
    }


def _keys(part: type[Part]) -> dict[str, Any]:
    meanings = _meanings(part)
    return {
        key: {
            "about": meanings[key],
            "default": None if field.is_required() or field.default_factory else field.default,
        }
        for key, field in part.model_fields.items()
        if key in meanings
    }


def _meanings(part: type[Part]) -> dict[str, str]:
    """The text under each field. Pydantic would read these on import, at every command's start."""
    meanings = {}
    for base in reversed([base for base in part.__mro__ if issubclass(base, Part)]):
        for declared, below in pairwise(_statements(base)):
            match declared, below:
                case ast.AnnAssign(target=ast.Name(id=key)), ast.Expr(
                    value=ast.Constant(value=text)
                ):
                    meanings[key] = " ".join(str(text).split())
    return meanings


@functools.cache
def _statements(part: type[Part]) -> list[ast.AST]:
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(part))).body
    return list(ast.iter_child_nodes(definition))
