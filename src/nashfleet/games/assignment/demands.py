"""What tasks ask of robots besides a chance: a cost, several at once, and skills."""

import re
import unicodedata
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from nashfleet.core.arrays import Bools, Floats, blank
from nashfleet.core.errors import InputError, SettingError
from nashfleet.core.parts import Whole
from nashfleet.formats.tables import Table
from nashfleet.games.assignment.tables import Sites
from nashfleet.world.crews import Terms

MAX_NEEDS = 100

Need = Annotated[Whole, Field(ge=1, le=MAX_NEEDS)]


def read_terms(tasks: Sites, cost: Any, needs: Any) -> Terms:
    """The costs and needs, each from its key or else from its column of the table of tasks."""
    if tasks.table is not None:
        tasks.table.refuse_slips(("cost", "needs", "skills", "skill"))
    whole = f"a whole number from 1 to {MAX_NEEDS}"
    return Terms(
        blank(len(tasks.names)),
        _per_task(tasks, "cost", cost, 0, expected="a cost of 0 or more"),
        _per_task(tasks, "needs", needs, 1, expected=whole, high=MAX_NEEDS, whole=True).astype(int),
    )


def read_abilities(robots: Sites, tasks: Sites) -> Bools | None:
    """`[robot, task]`: whether the robot has all the `skills` that the task asks for, if any do."""
    asked = _skills(tasks.table)
    if tasks.table is None or asked is None or not any(asked):
        return None
    if (held := _skills(robots.table)) is None:
        raise InputError(
            f"{tasks.table.source}: tasks ask for skills, so expected `robots` to be a table with "
            "a column 'skills'"
        )
    holders = {wanted: [wanted <= own for own in held] for wanted in set(asked)}
    return np.array([holders[wanted] for wanted in asked]).T


def _per_task(tasks: Sites, key: str, given: Any, least: int, **rules: Any) -> Floats:
    table, count = tasks.table, len(tasks.names)
    if table is not None and table.find(key) is not None:
        if given is not None:
            raise SettingError((key,), f"{table.source} has a column {key!r} too; give it once")
        return table.quantities(key, low=least, empty=str(least), **rules).ravel()
    if np.ndim(given) == 1 and len(given) != count:
        raise SettingError((key,), f"expected one number or {count:,}, found {len(given):,}")
    return np.full(count, least if given is None else given, np.float64)


def _skills(table: Table | None) -> list[frozenset[str]] | None:
    """Each row's words, in any letter case and with anything between them."""
    if table is None or (column := table.find("skills", "skill")) is None:
        return None
    texts = (unicodedata.normalize("NFKC", cells[column]).casefold() for cells in table.rows)
    return [frozenset(re.findall(r"\w[\w-]*", text)) for text in texts]
