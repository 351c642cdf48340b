"""The one call that runs a simulation from Python."""

from pathlib import Path
from typing import Any

from nashfleet.core.errors import InputError, quote
from nashfleet.core.protocol import Game, Learner
from nashfleet.engine.result import Result
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.simulate import simulate
from nashfleet.links.link import Link
from nashfleet.scenarios.catalogue import DEFAULT_LEARNERS, LEARNERS, look_up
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
) -> Result:
    """Simulate a game, a scenario or a scenario file.

    What is left out is the scenario's, or else the default: the best learner for the game, a
    perfect link, one run, seed 0 and every core. With `record`, the result keeps every round.
    """
    if isinstance(game, str | Path):
        game = load(game)
    if isinstance(game, Scenario):
        base: dict[str, Any] = dict(game)
    elif isinstance(game, Game):
        default = DEFAULT_LEARNERS.get(game.kind)
        base = {"game": game, "rounds": game.default_rounds, "learner": default}
    else:
        raise InputError(f"expected a game, a scenario or a scenario file, found {quote(game)}")
    given = {"learner": learner, "link": link, "rounds": rounds, "runs": runs, "seed": seed}
    settings: dict[str, Any] = base | {
        key: value for key, value in given.items() if value is not None
    }
    if not isinstance(settings["learner"], Learner):
        named = look_up(LEARNERS, settings["learner"], ("learner",))
        settings["learner"] = named.model_validate({})
    return simulate(Scenario(**settings), threads, record)
