"""The one call that runs a simulation from Python."""

from pathlib import Path
from typing import Any

from nashfleet.core.errors import InputError, quote
from nashfleet.core.protocol import Game, Learner
from nashfleet.engine.devices import simulate_on
from nashfleet.engine.result import Result
from nashfleet.engine.scenario import Scenario
from nashfleet.links.link import Link
from nashfleet.scenarios.catalogue import (
    DEFAULT_LEARNERS,
    LEARNERS,
    NO_DEFAULT,
    look_up,
    require_match,
)
from nashfleet.scenarios.loading import load


def run(
    game: Game | Scenario | str | Path,
    learner: Learner | str | None = None,
    *,
    link: Link | None = None,
    rounds: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    record: bool = False,
    device: str = "cpu",
) -> Result:
    """Simulate a game, a scenario or a scenario file.

    What is left out is the scenario's, or else the default: the best learner for the game, a
    perfect link, one run, seed 0 and every core. With `record`, the result keeps every round.
    `device` is "cpu", or "cuda" for an NVIDIA GPU.
    """
    played = scenario_of(game, learner, link=link, rounds=rounds, runs=runs, seed=seed)
    return simulate_on(device, played, threads, record)


def scenario_of(
    game: Game | Scenario | str | Path, learner: Learner | str | None = None, **given: Any
) -> Scenario:
    """A game, a scenario or a scenario file, with those of the settings that are not None."""
    if isinstance(game, str | Path):
        game = load(game)
    if not isinstance(game, Game | Scenario):
        raise InputError(f"expected a game, a scenario or a scenario file, found {quote(game)}")
    if isinstance(game, Game) and learner is None:
        learner = DEFAULT_LEARNERS.get(game.kind, NO_DEFAULT)
    if learner is not None:
        if not isinstance(learner, Learner):
            learner = look_up(LEARNERS, learner, ("learner",)).model_validate({})
        require_match(game if isinstance(game, Game) else game.game, learner)
    settings: dict[str, Any] = {
        k: v for k, v in (given | {"learner": learner}).items() if v is not None
    }
    if isinstance(game, Scenario):
        return game.but(**settings)
    settings.setdefault("rounds", game.default_rounds)
    return Scenario(game=game, **settings)
