"""Why robots chose as they did in the first run, and what they believed: a card for each frame.

A card has a sentence, `why`, and `tables`. An entry of a table is a text, a text with a `bar` from
0 to 1, or a strip of `shades` from 0 to 1.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nashfleet.core.arrays import Actions, Floats, allocate
from nashfleet.core.cache import compiled
from nashfleet.core.protocol import IDLE, Learner
from nashfleet.core.wording import figure
from nashfleet.engine.replay import follower
from nashfleet.engine.result import Result
from nashfleet.engine.robot import Robot
from nashfleet.engine.scenario import Scenario
from nashfleet.engine.simulate import simulate
from nashfleet.games.assignment.game import Assignment
from nashfleet.games.tables.game import Tabular
from nashfleet.report.retracing import appraise, instance_of, views
from nashfleet.report.story import Story

Card = dict[str, Any]

_MOST_ROBOTS = 20
_MOST_TEAMMATES = 24
_MOST_TASKS_TRIED, _MOST_TASKS_SHOWN = 30, 6
_CARD = 500  # what writing one costs
_BUDGET = 1_000_000  # costs are rough microseconds, but counted, so that a page never varies


def read_minds(
    result: Result, game: Assignment | Tabular, story: Story, named: int | str | None
) -> Story:
    """The `minds` of as many robots as can be afforded, starting with any that is `named`."""
    assert result.history is not None
    scenario, history, rounds = result.scenario, result.history[0], story["rounds"]
    cost, team = _cost(scenario, game) + _CARD * len(rounds), range(len(game.robot_names))
    first = [] if named is None else [follower(scenario, named).index]
    robots = list(dict.fromkeys([*first, *team]))[: np.clip(_BUDGET // cost, 1, _MOST_ROBOTS)]
    excuse = _why_no_beliefs(scenario, history, bool(first) or cost <= 2 * _BUDGET)
    minds = []
    for robot in robots if isinstance(game, Assignment) or not excuse else ():
        beliefs = {} if excuse else result.beliefs(robot)
        if beliefs:
            latest = np.searchsorted(beliefs["rounds"], rounds, side="right") - 1
            beliefs = {k: v[latest] if isinstance(v, np.ndarray) else v for k, v in beliefs.items()}
        cards: list[Card] = [{"why": "", "tables": []} for _ in rounds]
        if isinstance(game, Assignment):
            cards = list(_choices(scenario, game, history, story, robot, beliefs))
        for frame, card in enumerate(cards):
            card["tables"] += _belief_tables(beliefs, frame, history[-1, robot])
        minds.append({"robot": robot, "cards": cards})
    return {"minds": minds, "no_beliefs": excuse}


def _cost(scenario: Scenario, game: Assignment | Tabular) -> int:
    """Of following one robot. Where messages carry notes, the whole team must be played again."""
    robots, notes = len(game.robot_names), scenario.learner.note_bytes(game) > 0
    step = (60 + 2 * robots) * _may_believe(scenario.learner)
    return scenario.rounds * (step * (robots if notes else 1) + robots * game.action_count // 20)


def _may_believe(learner: Learner) -> bool:
    """Known without making a `Robot`, which would compile the learner once more."""
    return type(learner).beliefs is not Learner.beliefs


def _why_no_beliefs(scenario: Scenario, history: Actions, is_affordable: bool) -> str:
    game, learner, link = scenario.game, scenario.learner, scenario.link
    if not (_may_believe(learner) and "chances" in Robot(game, learner, 0, link=link).beliefs()):
        return "This learner keeps no beliefs about what teammates will do."
    if not is_affordable:
        return "Beliefs would be slow to find in so long a run; --beliefs ROBOT asks for them."
    again = simulate(scenario.but(runs=1), record=True).history
    if again is None or not np.array_equal(again[0], history):
        return "Beliefs are left out: they come from a simulation, and this run went otherwise."
    return ""


def _choices(
    scenario: Scenario,
    game: Assignment,
    history: Actions,
    story: Story,
    robot: int,
    beliefs: dict[str, Any],
) -> Iterator[Card]:
    """What each task would have added to the team's value, and what the robot expected of it."""
    rounds, chances = story["rounds"], instance_of(scenario, 0).success[robot]
    promising = np.argsort(-story["worth"].max(axis=0) * chances)[:_MOST_TASKS_TRIED]
    tasks = np.union1d(promising, np.r_[IDLE, history[rounds, robot]])  # so `IDLE` comes first
    trials = np.repeat(history[rounds, None], len(tasks), axis=1)
    trials[..., robot] = tasks
    values = appraise(scenario, "value", rounds, trials)
    names, name = [*game.task_names, "staying idle"], game.robot_names[robot]
    outages = [(start, end) for own, start, end in game.outages().tolist() if own == robot]
    for frame, (round, view) in enumerate(zip(rounds, views(scenario, rounds), strict=True)):
        before, now = history[round - 1 : round + 1, robot]
        feasible = {task for task in tasks[1:] if story["open"][frame, task] and chances[task]}
        if not story["working"][frame, robot]:
            yield {"why": f"{name} is not working.", "tables": []}
            continue
        if now == IDLE and not feasible:
            yield {"why": f"{name} is idle: it has a chance at no open task.", "tables": []}
            continue
        worth = {
            "In fact" if beliefs else "It adds": dict(
                zip(tasks, values[frame] - values[frame, 0], strict=True)
            )
        }
        if beliefs:
            hopes = _expectations(game, view, robot, beliefs["chances"][frame])
            worth = {"It expected": {task: hopes[task] for task in tasks}} | worth
        guide = next(iter(worth.values()))
        choices = sorted(feasible | ({IDLE} if "cost" in game.demands else set()))
        others = sorted((n for n in choices if n != now), key=lambda task: -guide[task]) or [IDLE]
        shown = sorted({now, *others[: _MOST_TASKS_SHOWN - 1]}, key=lambda task: -guide[task])
        top = max(1e-300, *(abs(own[task]) for own in worth.values() for task in shown))
        rows = [
            [
                names[task],
                *(_bar(_beside(own[task], top), own[task] / top) for own in worth.values()),
            ]
            for task in shown
        ]
        caption = "What each task adds to the team's value"
        reason = _reason(guide[now], guide[others[0]], names[others[0]], bool(beliefs))
        table = {"caption": caption, "headings": ["Task", *worth], "rows": rows}
        silent = " Its link is down." * any(start <= round < end for start, end in outages)
        yield {
            "why": f"{name} {_move(before, now, names)}. {reason}{silent}",
            "tables": [table | {"chosen": shown.index(now)}],
        }


def _move(before: int, now: int, names: Sequence[str]) -> str:
    if now == IDLE:
        return "is idle"
    if before == IDLE:
        return f"takes {names[now]}"
    return f"keeps {names[now]}" if now == before else f"leaves {names[before]} for {names[now]}"


def _reason(own: float, best: float, rival: str, by_beliefs: bool) -> str:
    here, there = (_beside(amount, max(abs(own), abs(best))) for amount in (own, best))
    if own >= best - 1e-9 * abs(best):
        basis = "By its beliefs" if by_beliefs else "As things stand"
        return f"{basis} that adds the most: {here}, against {there} for {rival}."
    if by_beliefs:
        return (
            f"It expected more of {rival}, {there} against {here}, but this learner does not "
            "always make its best move: if all robots did so at once, they would herd."
        )
    return f"That adds {here}. Moving alone to {rival} would add {there}."


def _expectations(game: Assignment, view: Any, robot: int, others: Floats) -> Floats:
    """Of each task, and last of staying idle."""
    expected, digest = np.zeros(game.action_count + 1), allocate(game.digest_layout())
    given = view, robot, np.insert(others, robot, 0, axis=0), digest, expected[:-1]
    compiled(_expect, *given)(*given)
    return np.nan_to_num(expected, neginf=0)


def _expect(view: Any, robot: int, chances: Floats, digest: Floats, out: Floats) -> None:
    view.digest(chances, digest)
    view.expected(robot, chances, digest, out)


def _belief_tables(beliefs: dict[str, Any], frame: int, last_action: int) -> Iterator[Card]:
    if not beliefs:
        return
    caption, headings = "What it believed of its teammates", ["Teammate", "Likeliest", "Chance"]
    rivals = np.sort(np.argsort(-beliefs["chances"][-1, :, last_action])[:_MOST_TEAMMATES])
    if len(rivals) < len(beliefs["about"]):
        caption = f"What it believed of its {len(rivals)} likeliest rivals"
    rows = []
    for row in rivals:
        chances = beliefs["chances"][frame, row, : len(beliefs["actions"][row])]
        likeliest = beliefs["actions"][row][chances.argmax()] if np.ptp(chances) else "(any)"
        rows.append([beliefs["about"][row], likeliest, _chance(chances.max())])
    if "model_weights" in beliefs and beliefs["model_weights"].shape[-1] > 1:
        headings = [*headings, "Model weights"]
        for entries, weights in zip(rows, beliefs["model_weights"][frame, rivals], strict=True):
            entries.append({"shades": weights.round(3).tolist()})
    if rows:
        yield {"caption": caption, "headings": headings, "rows": rows}
    if beliefs.get("types"):
        pairs = zip(beliefs["types"], beliefs["type_weights"][frame], strict=True)
        rows = [[name, _chance(weight)] for name, weight in pairs]
        yield {"caption": "Who it took them to be", "headings": ["Type", "Chance"], "rows": rows}


def _beside(amount: float, largest: float) -> str:
    """What is nothing beside the largest amount is written as 0."""
    return figure(amount, 3).replace("-", "−") if abs(amount) > 1e-4 * largest else "0"


def _chance(share: float) -> dict[str, Any]:
    return _bar(f"{share:.0%}", share)


def _bar(text: str, share: float) -> dict[str, Any]:
    return {"text": text, "bar": round(max(float(share), 0), 3)}
