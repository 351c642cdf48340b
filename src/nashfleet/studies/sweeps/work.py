"""Running settings: the same code in a thread and on a worker."""

import functools
import json
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError
from nashfleet.core.protocol import Game
from nashfleet.engine.simulate import simulate
from nashfleet.formats.inputs import Keeper, inputs_through
from nashfleet.scenarios.loading import game_of
from nashfleet.studies.recipes import Recipe, Setting

_BATCH_SECONDS = 0.5  # long enough to hide a cluster's round trip, and little to lose in a kill
_GAMES_KEPT = 4

Progress = Callable[[float], None] | None


class Job(NamedTuple):
    """All but the setting and the input files that decides a row."""

    recipe: Recipe
    costly: tuple[str, ...]
    effort: float


class Outcome(NamedTuple):
    """A setting's columns, each with a row per run; or else what was wrong with it."""

    setting: Setting
    columns: dict[str, Floats]
    seconds: float = 0.0
    error: str | None = None


class Runner:
    """Runs a job's settings on the files that `keeper` hands out. Threads may share one."""

    def __init__(self, job: Job, keeper: Keeper) -> None:
        self._job, self._keeper = job, keeper
        # Reading a map can take longer than playing on it, and the files cannot change.
        self._games = functools.lru_cache(_GAMES_KEPT)(lambda keys: game_of(json.loads(keys)))

    def run_some(
        self, settings: Sequence[Setting], threads: int = 1, progress: Progress = None
    ) -> list[Outcome]:
        """The outcomes of the first settings: as many as half a second allows, and at least one."""
        outcomes: list[Outcome] = []
        deadline = time.monotonic() + _BATCH_SECONDS
        with inputs_through(self._keeper):
            for setting in settings:
                outcomes.append(self._run(setting, threads, progress))
                if time.monotonic() > deadline:
                    break
        return outcomes

    def _run(self, setting: Setting, threads: int, progress: Progress) -> Outcome:
        recipe, costly, effort = self._job
        try:
            result = simulate(recipe.load(setting, self._game), threads, progress=progress)
            measures = result.measures(effort)
        except Exception as error:  # whatever one setting does, the others go on
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            return Outcome(setting, {}, error=f"{kind}{error}")
        kept = [name for name in measures if name in result.metrics or name in costly]
        return Outcome(setting, {name: measures[name] for name in kept}, result.seconds)

    def _game(self, keys: Any) -> Game:
        return self._games(json.dumps(keys))
