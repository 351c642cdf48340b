"""The optimum of an assignment, to compare learners with.

The problem is NP-hard, so this is branch and bound within a budget. The budget counts steps of
work rather than seconds, so the answer is the same on any machine. Where the search finishes,
the plan is optimal to a billionth of the total value; elsewhere the bound is still proven.
"""

import heapq
import math
from collections.abc import Callable

import numpy as np

from nashfleet.core.arrays import Actions, Floats, allocate, size_of
from nashfleet.core.cache import compiled
from nashfleet.core.limits import spare_memory
from nashfleet.core.protocol import IDLE
from nashfleet.core.threads import Flag, batches, spread
from nashfleet.games.assignment.arena import Instance
from nashfleet.games.assignment.pricing import Market, market_layout, raise_floor
from nashfleet.world.crews import Terms

_BUDGET = 150_000_000  # for all runs together: a few tenths of a second
_LEAST_PASSES = 25  # over its table, that any run gets
_BRANCH_COST = 30_000  # Python's share of one branch, in the same units
_TOLERANCE = 1e-9

Rule = tuple[int, int, bool]
"""A robot, a task, and whether the robot may take only that task or any but that one."""


def solve_all(
    draw: Callable[[range], Instance],
    terms: Terms,
    runs: int,
    size: tuple[int, int],
    threads: int,
    effort: float,
) -> tuple[Floats, Floats, Actions]:
    """For each run the best value found, a bound on the value, and the plan."""
    robots, tasks = size
    found, bound, plans = np.zeros(runs), np.zeros(runs), np.zeros((runs, robots), np.int32)
    budget = int(effort * max(_BUDGET / runs, _LEAST_PASSES * robots * tasks))
    layout = market_layout(robots, terms)
    threads = max(1, min(threads, runs, spare_memory() // (6 * size_of(layout))))

    def work(thread: int, span: range, stop: Flag) -> None:
        market = allocate(layout)
        for run, success, values, _ in zip(span, *draw(span), strict=True):
            if not stop[0]:
                own = terms._replace(values=values)
                found[run], bound[run], plans[run] = _solve(success, own, market, budget, stop)

    spread(work, batches(runs, threads, 2**18 // (robots * tasks)), threads)
    return found, bound, plans


def _solve(
    success: Floats, terms: Terms, market: Market, budget: int, stop: Flag
) -> tuple[float, float, Actions]:
    total = float(terms.values.sum())
    if total == 0:
        return 0.0, 0.0, np.full(len(success), IDLE, np.int32)
    shares = Terms(terms.values / total, terms.costs / total, terms.needs)
    fails = np.maximum(1 - success.T, 1e-18, order="C")
    strength = -np.log(fails)
    market.best_undone[0] = math.inf

    # Open branches, the lowest floor first. The counter keeps arrays out of comparisons.
    branches: list[tuple[float, int, tuple[Rule, ...], Floats]] = [
        (0.0, 0, (), np.zeros(len(success)))
    ]
    opened = 0
    while branches and branches[0][0] < market.best_undone[0] - _TOLERANCE:
        if opened and (budget <= 0 or stop[0]):
            break
        inherited, _, rules, prices = heapq.heappop(branches)
        allowed, prices = _apply(rules, strength), prices.copy()
        market.usage[:] = 0
        arguments = fails, allowed, shares, prices, market, _TOLERANCE, budget
        floor, work = compiled(raise_floor, *arguments)(*arguments)
        budget -= work + _BRANCH_COST
        floor, opened = max(floor, inherited), opened + 2
        if floor < market.best_undone[0] - _TOLERANCE:
            robot, task = _most_contested(market.usage, allowed)
            for only in (True, False):
                heapq.heappush(
                    branches, (floor, opened + only, (*rules, (robot, task, only)), prices)
                )

    plan = market.best_plan.astype(np.int32)
    found = total * (1 - market.best_undone[0])
    exact = not branches or branches[0][0] >= market.best_undone[0] - _TOLERANCE
    return found, found if exact else total * (1 - branches[0][0]), plan


def _apply(rules: tuple[Rule, ...], strength: Floats) -> Floats:
    """`strength`, with 0 wherever a rule keeps a robot from a task."""
    allowed = strength.copy()
    for robot, task, only in rules:
        allowed[slice(None) if only else task, robot] = 0
        allowed[task, robot] = strength[task, robot] * only
    return allowed


def _most_contested(usage: Floats, allowed: Floats) -> tuple[int, int]:
    """Among robots that still have a choice, the one hired most away from its usual task."""
    usage = (usage + 1e-3) * (allowed > 0)
    robot = int((usage.sum(axis=0) - usage.max(axis=0)).argmax())
    return robot, int(usage[:, robot].argmax())
