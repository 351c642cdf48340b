"""A look over a grid before any work: it refuses what is plainly wrong, and finds the input files.

A few settings are loaded, enough to show each key with each of its values. Of a key's numbers one
stands for all, since a number names no file and adds no metric. A value that does not load is of
the wrong type if nothing of its type loads, which refuses the sweep; otherwise it only makes bad
settings, which are reported when their turn comes.
"""

import functools
import itertools
import random
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from nashfleet.core.errors import InputError
from nashfleet.formats.inputs import inputs_through
from nashfleet.scenarios.own_parts import Origin, origins_of
from nashfleet.studies.recipes import Recipe, Setting, metrics_of
from nashfleet.studies.sweeps.grid import Grid, identity

_TRIES = 200  # other settings, for a value that may only be at odds with its neighbours


class Survey:
    """Making one raises an `InputError` if the grid cannot be right."""

    def __init__(self, recipe: Recipe, grid: Grid) -> None:
        self.files: set[Path] = set()
        self.origins: dict[str, Origin] = {}
        self.metrics: list[str] = []
        self._recipe, self._grid = recipe, grid
        self._faults: dict[str, InputError | None] = {}
        if both := sorted(recipe.changes.keys() & grid.axes.keys()):
            raise InputError(f"{both[0]} is both set and varied; leave out one of the two")
        self._sound = next(iter(grid))
        with inputs_through(self._note):
            self._sound = self._find({})
            self._filled_in = recipe.load(self._sound).settings()
            for key, values in grid.axes.items():
                self._check_types(key, values)

    def _check_types(self, key: str, values: list[Any]) -> None:
        good: set[type] = set()
        faults: dict[type, InputError] = {}
        for value in values:
            kind = type(value)
            if not (kind in (int, float) and kind in good):
                try:
                    self._find(
                        {key: value}, thorough=kind not in (int, float) or kind not in faults
                    )
                    good.add(kind)
                except InputError as error:
                    faults.setdefault(kind, error)
        with suppress(KeyError, TypeError):  # a key that was checked as another, such as a shape
            good.add(type(functools.reduce(dict.__getitem__, key.split("."), self._filled_in)))
        for kind, fault in faults.items():
            if kind not in good and not (kind is int and float in good):
                raise fault

    def _find(self, fixed: Setting, thorough: bool = True) -> Setting:
        """A setting with these values that loads; or else the fault of the first that was tried."""
        first = {**self._sound, **fixed}
        for setting in itertools.chain([first], self._others(fixed) if thorough else ()):
            if self._fault(setting) is None:
                return setting
        raise self._faults[identity(first)] or AssertionError

    def _others(self, fixed: Setting) -> Iterator[Setting]:
        rest = Grid(self._grid.axes | {key: [value] for key, value in fixed.items()})
        if rest.size <= _TRIES:
            return iter(rest)
        draw = random.Random(0).choice
        return ({key: draw(values) for key, values in rest.axes.items()} for _ in range(_TRIES))

    def _fault(self, setting: Setting) -> InputError | None:
        if (name := identity(setting)) not in self._faults:
            try:
                scenario = self._recipe.load(setting)
                self.metrics = list(dict.fromkeys(self.metrics + metrics_of(scenario)))
                self.origins |= origins_of(scenario.game, scenario.learner)
                self._faults[name] = None
            except InputError as error:
                self._faults[name] = InputError(str(error))  # without the frames that it holds
        return self._faults[name]

    def _note(self, path: Path) -> Path:
        self.files.add(path)
        return path
