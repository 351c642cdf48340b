"""The robots, tasks and chances of an assignment, out of its tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.core.parts import locate
from nashfleet.formats.headings import name_headings, word_and_unit
from nashfleet.formats.numbers import parse_numbers
from nashfleet.formats.positions import POSITION_HEADINGS, cells_in
from nashfleet.formats.tables import Table, numbered, open_table, read_table
from nashfleet.world.frame import Map


@dataclass(frozen=True)
class Sites:
    """Robots or tasks. What is None is drawn anew for each run, or not needed."""

    names: tuple[str, ...]
    positions: Floats | None = None  # [index, axis]
    values: Floats | None = None
    table: Table | None = None  # the file that they came from, which may have more columns


def read_robots(source: Any, map: Map | None) -> Sites:
    """Robots from a count, a file or an array of positions."""
    if isinstance(source, int):
        return Sites(numbered("robot", source))
    table = _open_sites(source, "robots", map)
    names = table.names("robot") or numbered("robot", len(table))
    return Sites(names, _positions(table, map, "robot"), None, _if_file(table))


def read_tasks(source: Any, values: Any, map: Map | None, placed: bool) -> Sites:
    """Tasks from a count, a file or an array of positions, with `values` if those are given."""
    listed = None if values is None else _values(Table("values", ["value"], values[:, None]))
    if source is None or isinstance(source, int):
        tasks = Sites(numbered("task", source or len(values)), None, listed)
    else:
        table = _open_sites(source, "tasks", map)
        if isinstance(source, str) and listed is not None and table.find("value") is not None:
            raise InputError(f"values: {table.source} has values too; give them once")
        tasks = Sites(
            table.names("task") or numbered("task", len(table)),
            _positions(table, map, "task") if placed else None,
            _values(table) if listed is None and isinstance(source, str) else listed,
            _if_file(table),
        )
    if listed is not None and len(listed) != len(tasks.names):
        raise InputError(f"values: expected {len(tasks.names)}, one a task, found {len(listed)}")
    return tasks


def read_success(source: Any, tasks: Sites, by_name: bool) -> tuple[Sites, Sites, Floats]:
    """The robots, the tasks, and the chances `[robot, task]` in the order of `tasks`."""
    if not isinstance(source, str):
        if source.ndim != 2:
            raise InputError("success: expected a row per robot and a column per task")
        table = Table("success", [""] * source.shape[1], source)
        robots, columns = numbered("robot", len(table)), list(range(source.shape[1]))
    else:
        headings = ["robot", *(tasks.names if by_name else name_headings("robot"))]
        table = read_table(locate(source), headings, "success")
        robots, columns = _success_columns(table, tasks.names if by_name else None)
        if not by_name:
            tasks = Sites(tuple(table.header[column] for column in columns), None, tasks.values)
    count = len(tasks.names if tasks.values is None else tasks.values)
    if len(columns) != count:
        raise InputError(f"{table.source}: expected {count} tasks, found {len(columns)}")
    return Sites(robots), tasks, table.numbers(columns, "a chance from 0 to 1", 0, 1)


def _success_columns(
    table: Table, tasks: tuple[str, ...] | None
) -> tuple[tuple[str, ...], list[int]]:
    """The robots' names, and each task's column. Tasks that have names are found by name."""
    exact = tasks is None or set(tasks) <= set(table.header)
    key = str if exact else str.casefold
    wanted = [key(task) for task in tasks or ()]
    known = set(wanted)
    headed = {column: key(heading) for column, heading in enumerate(table.header)}
    spare = [column for column, heading in headed.items() if heading not in known]
    titles = {(word, "") for word in name_headings("robot")}
    titled = [column for column in spare if word_and_unit(headed[column]) in titles]
    filled = [column for column in spare if any(cells[column].strip() for cells in table.rows)]
    if not (titled or (filled and filled[0] == spare[0] == 0)):
        raise InputError(f"{table.source}: expected a column 'robot' with each robot's name")
    name_column = (titled or filled)[0]

    columns: dict[str, int] = {}
    for column, heading in headed.items():
        if column == name_column or (column in spare and _holds_remarks(table, column)):
            continue
        if heading in columns:
            raise InputError(f"{table.source}: two columns are headed {quote(heading)}")
        if tasks is not None and heading not in known:
            hint = suggest(heading, [task for task in tasks if key(task) not in headed.values()])
            raise InputError(f"{table.source}: the column {quote(heading)} is no task; {hint}")
        columns[heading] = column
    if missing := [task for task in tasks or () if key(task) not in columns]:
        raise InputError(f"{table.source}: expected a column for the task {quote(missing[0])}")
    return table.names_in(name_column), [columns[task] for task in wanted or columns]


def _holds_remarks(table: Table, column: int) -> bool:
    """Whether a column is empty, or has no more numbers than other text."""
    cells = [text for cells in table.rows if (text := cells[column].strip())]
    return bool(2 * np.isnan(parse_numbers(cells)).sum() >= len(cells))


def _values(table: Table) -> Floats:
    values = table.quantities("value", expected="a value of 0 or more", low=0).ravel()
    if not values.any():
        raise InputError(f"{table.source}: expected at least one task with a value above 0")
    return values


def _if_file(table: Table) -> Table | None:
    return None if table.lines is None else table


def _open_sites(source: Any, key: str, map: Map | None) -> Table:
    headings = ("x", "y") if map is None else map.headings
    return open_table(source, key, headings, also=("name", "value", *POSITION_HEADINGS))


def _positions(table: Table, map: Map | None, noun: str) -> Floats:
    if map is None:
        return table.quantities("x", "y")
    # A task inside a wall is one that no robot can reach, which the result reports.
    return map.frame.to_points(cells_in(table, map, noun, may_be_blocked=noun == "task"))
