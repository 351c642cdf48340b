"""The one call that makes an environment."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from nashfleet.core.errors import InputError, quote, suggest
from nashfleet.core.extras import from_extra
from nashfleet.core.protocol import Game, Learner
from nashfleet.engine.scenario import Scenario
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.patrol.game import Patrol
from nashfleet.links.link import Link
from nashfleet.scenarios.loading import read_tables
from nashfleet.scenarios.running import scenario_of

if TYPE_CHECKING:
    from nashfleet.studies.environments.parallel import TeamEnv


def parallel_env(
    game: Game | Scenario | str | Path,
    learner: Learner | str | None = None,
    *,
    agents: Iterable[str | int] | None = None,
    link: Link | None = None,
    rounds: int | None = None,
    seed: int | None = None,
) -> "TeamEnv":
    """An assignment or a patrol as a PettingZoo parallel environment.

    `agents` are the robots that outside policies control, by name or index: all, if left out.
    The others run `learner`: in an assignment, if left out, one that heeds the agents' actions.
    What else is left out is as in `run`.
    """
    with from_extra("pettingzoo"):
        from nashfleet.studies.environments.parallel import TeamEnv
        from nashfleet.studies.environments.seats import AssignmentSeats, PatrolSeats

    scenario = scenario_of(game, learner, link=link, rounds=rounds, seed=seed)
    played = scenario.game
    if not isinstance(played, Assignment | Patrol):
        raise InputError(f"expected an assignment or a patrol, found a {played.kind} game")
    # `accord` reads only notes, and so would plan as if the agents were not there.
    can_heed = isinstance(played, Assignment) and played.demands <= {"events"}
    if can_heed and agents is not None and learner is None and not _names_a_learner(game):
        scenario = scenario_of(scenario, "mmaf")
    seats = PatrolSeats(played) if isinstance(played, Patrol) else AssignmentSeats(played)
    return TeamEnv(scenario, seats, _named(agents, played.robot_names))


def _names_a_learner(game: Game | Scenario | str | Path) -> bool:
    if isinstance(game, str | Path):
        return "learner" in read_tables(Path(game))
    return isinstance(game, Scenario)


def _named(agents: Iterable[str | int] | None, names: tuple[str, ...]) -> list[str]:
    if agents is None:
        return list(names)
    known: dict[str | int, str] = {**dict(enumerate(names)), **{name: name for name in names}}
    asked = [agents] if isinstance(agents, str | int) else list(agents)
    for agent in asked:
        if agent not in known:
            raise InputError(
                f"agents: no robot is {quote(agent)}; {suggest(str(agent), names[:50])}"
            )
    if not asked:
        raise InputError("agents: expected at least one robot")
    return list(dict.fromkeys(known[agent] for agent in asked))
