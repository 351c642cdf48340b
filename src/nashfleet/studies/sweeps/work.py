"""Running settings: the same code in a thread and on a worker."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError
from nashfleet.engine.simulate import simulate
from nashfleet.formats.inputs import Keeper, inputs_through
from nashfleet.studies.recipes import Recipe, Setting

_BATCH_SECONDS = 0.5  # long enough to hide a cluster's round trip, and little to lose in a kill


class Outcome(NamedTuple):
    """A setting's columns, each with a row per run; or else what was wrong with it."""

    setting: Setting
    columns: dict[str, Floats]
    seconds: float = 0.0
    error: str | None = None


@dataclass(frozen=True)
class Job:
    """All but the setting and the input files that decides a row."""

    recipe: Recipe
    costly: tuple[str, ...]
    effort: float

    def run_some(
        self,
        settings: Sequence[Setting],
        keeper: Keeper,
        threads: int = 1,
        progress: Callable[[float], None] | None = None,
    ) -> list[Outcome]:
        """The outcomes of the first settings: as many as half a second allows, and at least one."""
        outcomes: list[Outcome] = []
        deadline = time.monotonic() + _BATCH_SECONDS
        with inputs_through(keeper):
            for setting in settings:
                outcomes.append(self._run(setting, threads, progress))
                if time.monotonic() > deadline:
                    break
        return outcomes

    def _run(
        self, setting: Setting, threads: int, progress: Callable[[float], None] | None
    ) -> Outcome:
        try:
            result = simulate(self.recipe.load(setting), threads, progress=progress)
            measures = result.measures(self.effort)
        except Exception as error:  # whatever one setting does, the others go on
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            return Outcome(setting, {}, error=f"{kind}{error}")
        kept = [name for name in measures if name in result.metrics or name in self.costly]
        return Outcome(setting, {name: measures[name] for name in kept}, result.seconds)
