"""The one call that sizes a team."""

import functools
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError, quote
from nashfleet.core.limits import MAX_ROBOTS, MAX_RUNS
from nashfleet.core.random import run_stream
from nashfleet.core.showing import Answer
from nashfleet.core.threads import thread_count
from nashfleet.engine.result import require_effort
from nashfleet.engine.simulate import simulate
from nashfleet.studies.recipes import Recipe, Setting, Written, effort_for, metrics_of
from nashfleet.studies.sizing.crews import Crew, Roster
from nashfleet.studies.sizing.goals import Goal
from nashfleet.studies.sizing.search import smallest
from nashfleet.studies.sizing.trials import FIRST_LOOK, Trials

FORMAT = 1
MAX_CREWS = 5000
_USUAL_MOST = 256


def size(
    scenario: Written,
    goals: str | Iterable[str],
    *,
    changes: Setting | None = None,
    confidence: float = 0.95,
    lose: int = 0,
    min_robots: int | None = None,
    max_robots: int | None = None,
    max_runs: int = 2048,
    effort: float = 1.0,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Answer:
    """The smallest team that meets every goal, such as `"reward>=0.9"`, with any `lose` gone.

    The answer is in JSON values. Its `robots` is None if no size is shown to meet the goals.
    """
    started = time.perf_counter()
    require_effort(effort)
    thread_count(threads)
    if not (isinstance(confidence, float) and 0.5 <= confidence <= 0.999999):
        raise InputError(f"confidence: expected 0.5 to 0.999999, found {quote(confidence)}")
    _require_whole("max_runs", max_runs, FIRST_LOOK, MAX_RUNS)
    wanted = [Goal.parse(text) for text in ([goals] if isinstance(goals, str) else goals)]
    if not wanted:
        raise InputError("expected a goal, as in 'reward>=0.9'")
    roster = Roster(Recipe.of(scenario, changes))
    effort = effort_for([goal.metric for goal in wanted], metrics_of(roster.whole), effort)
    sizes = _sizes(roster, lose, min_robots, max_robots)

    # Reading a map can take longer than a look's runs, and the looks at a crew follow each other.
    scenario_for = functools.lru_cache(2)(roster.scenario)

    def report(fraction: float) -> None:
        if progress:  # how many sizes it will take is not known, but it is seldom more than this
            progress(min((len(trials.tried) - 1) / (2 * len(sizes).bit_length()), 0.99))

    def draw(crew: Crew, look: int, runs: int) -> dict[str, Floats]:
        # All crews meet the same instances. Each look has new ones, and the first the scenario's.
        seed = roster.whole.seed
        seed = int(run_stream(seed, MAX_RUNS + look).key) >> 1 if look else seed
        played = scenario_for(crew).but(seed=seed, runs=runs)
        measures = simulate(played, threads, progress=report).measures(effort)
        return {goal.metric: measures[goal.metric] for goal in wanted}

    trials = Trials(
        wanted,
        draw,
        lambda robots: roster.crews(robots, lose),
        lambda robots: (
            (1 - confidence) / (len(sizes) * len(wanted) * roster.crew_count(robots, lose))
        ),
        max_runs,
    )
    trials.require_enough_runs(sizes[-1])
    robots, unmet = smallest(trials, sizes)
    curve = [_point(trials, roster, tried) for tried in sorted(trials.tried)]
    smaller = [point for point in curve if robots is None or point["robots"] < robots]
    too_few = max((point["robots"] for point in smaller if point["meets"] is False), default=0)
    in_doubt = [point["robots"] for point in smaller if point["meets"] is None]
    form = {
        "format": FORMAT,
        "scenario": roster.whole.settings(),
        "goals": [asdict(goal) for goal in wanted],
        "confidence": confidence,
        "lose": lose,
        "range": [sizes[0], sizes[-1]],
        "robots": robots,
        "team": list(roster.names[:robots]) if robots and roster.names else None,
        "unmet": unmet and unmet.text,
        "too_few": too_few or None,
        "in_doubt": [doubted for doubted in in_doubt if robots is None or doubted > too_few],
        "curve": curve,
        "runs": trials.runs,
        "seconds": time.perf_counter() - started,
    }
    return Answer("sizing", form)


def _sizes(roster: Roster, lose: int, least: int | None, most: int | None) -> range:
    given = len(roster.whole.game.robot_names)
    limit = given if roster.names else MAX_ROBOTS
    _require_whole("lose", lose, 0, limit - 1)
    least = lose + 1 if least is None else least
    _require_whole("min_robots", least, lose + 1, limit)
    most = min(max(_USUAL_MOST, 2 * given, 2 * least), limit) if most is None else most
    _require_whole("max_robots", most, least, limit)
    if roster.crew_count(most, min(lose, MAX_CREWS.bit_length())) > MAX_CREWS:
        raise InputError(
            f"{most:,} listed robots can lose up to {lose:,} in more ways than the limit of "
            f"{MAX_CREWS:,}; ask for a smaller max_robots, or give a count of robots"
        )
    return range(least, most + 1)


def _require_whole(name: str, value: Any, least: int, most: int) -> None:
    if not (isinstance(value, int) and least <= value <= most):
        expected = f"a whole number from {least:,} to {most:,}"
        raise InputError(f"{name}: expected {expected}, found {quote(value)}")


def _point(trials: Trials, roster: Roster, robots: int) -> dict[str, Any]:
    """A size on the curve: for each goal, the reading of the crew that does worst."""
    readings = []
    for goal in trials.goals:
        crew, reading = trials.weakest(robots, goal)
        lost = [name for row, name in enumerate((roster.names or ())[:robots]) if row not in crew]
        readings.append({**reading._asdict(), "left": len(crew), "lost": lost})
    verdicts = {reading["meets"] for reading in readings}
    meets = False if False in verdicts else None if None in verdicts else True
    return {"robots": robots, "meets": meets, "goals": readings}
