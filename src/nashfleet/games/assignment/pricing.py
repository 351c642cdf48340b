"""Adjusting the prices of `bound`, and turning what the tasks hire into plans on the way."""

import math
from typing import NamedTuple

import numpy as np

from nashfleet.core.arrays import Floats, Ints, blank
from nashfleet.core.jit import jitable
from nashfleet.core.protocol import IDLE
from nashfleet.games.assignment.bound import Hiring, hire, hiring_layout
from nashfleet.games.assignment.plans import polish
from nashfleet.games.assignment.teams import hire_team
from nashfleet.world.crews import Crews, Terms, crews_layout

_MOMENTUM = 0.8  # of the last direction that is kept, which damps zigzags
_PATIENCE = 15  # steps without a higher floor, after which steps are halved
_SHORTEST = 2.0**-7
_PLAN_EVERY = 12


class Market(NamedTuple):
    """Room to work in, and what is kept from one branch of a search to the next."""

    best_plan: Ints  # [robot]
    best_undone: Floats  # [0]
    usage: Floats  # [task, robot]: how often it was hired there
    plan: Ints  # [robot]
    crews: Crews
    prices: Floats  # [robot]: those being tried
    demand: Floats  # [robot]: how many tasks hire it, less 1
    direction: Floats  # [robot]
    hiring: Hiring


def market_layout(robots: int, terms: Terms) -> Market:
    plan, each = blank(robots, dtype=np.int64), blank(robots)
    usage, hiring = blank(len(terms.needs), robots), hiring_layout(robots, terms.needs.max())
    return Market(
        plan, blank(1), usage, plan, crews_layout(robots, terms), each, each, each, hiring
    )


def raise_floor(
    fails: Floats,
    strength: Floats,
    terms: Terms,
    prices: Floats,
    market: Market,
    tolerance: float,
    budget: int,
) -> tuple[float, int]:
    """The highest floor found for about `budget` work, and the work done. Updates `prices`.

    A market with no plan yet gets one first, and prices that suit it.
    """
    robots = len(prices)
    floor, work, length, stalled, step = -math.inf, 0, 1.0, 0, 0
    for robot in range(robots):
        market.plan[robot], market.direction[robot] = IDLE, 0.0
    while True:
        if step % _PLAN_EVERY == 0:
            first = market.best_undone[0] == math.inf
            work += _keep_if_better(fails, terms, market)
            if first:
                _price_by_next_best(fails, terms, market.crews, prices)
        if step == 0:
            for robot in range(robots):
                market.prices[robot] = prices[robot]

        total, spent = _let_tasks_hire(fails, strength, terms, market)
        work, step, stalled = work + spent, step + 1, stalled + 1
        if total > floor:
            floor, stalled = total, 0
            for robot in range(robots):
                prices[robot] = market.prices[robot]
        elif stalled >= _PATIENCE:
            length, stalled = length / 2, 0
        if floor >= market.best_undone[0] - tolerance or length < _SHORTEST or work >= budget:
            return floor, work
        if not _move_prices(market, length * (market.best_undone[0] - total)):
            return floor, work + _keep_if_better(fails, terms, market)


@jitable
def _keep_if_better(fails: Floats, terms: Terms, market: Market) -> int:
    undone, work = polish(market.plan, fails, terms, market.crews)
    if undone < market.best_undone[0]:
        market.best_undone[0] = undone
        for robot in range(len(market.plan)):
            market.best_plan[robot] = market.crews.task[robot]
    return work


@jitable
def _price_by_next_best(fails: Floats, terms: Terms, crews: Crews, prices: Floats) -> None:
    """A fair price lies a little above what a robot would add at its next best task."""
    for robot in range(len(prices)):
        here, elsewhere = max(crews.adds(terms, robot), 0.0), 0.0
        for task in range(len(fails)):
            elsewhere = max(elsewhere, crews.would_add(terms, task, 1.0 - fails[task, robot]))
        prices[robot] = here**0.15 * elsewhere**0.85


@jitable
def _let_tasks_hire(
    fails: Floats, strength: Floats, terms: Terms, market: Market
) -> tuple[float, int]:
    """The floor at the market's prices. Leaves who was hired in `plan`, `demand` and `usage`."""
    total, work = 0.0, 0
    for robot in range(len(market.prices)):
        total -= market.prices[robot]
        market.demand[robot], market.plan[robot] = -1.0, IDLE
    room, wages = market.hiring, market.hiring.wages
    for task in range(len(fails)):
        value, needs = terms.values[task], terms.needs[task]
        for robot in range(len(wages)):
            wages[robot] = market.prices[robot] + terms.costs[task]
        if needs == 1:
            cost, size, spent = hire(value, fails[task], strength[task], wages, room)
        else:
            cost, size, spent = hire_team(value, needs, fails[task], strength[task], room)
        total, work = total + cost, work + spent
        for robot in market.hiring.hired[:size]:
            market.demand[robot] += 1.0
            market.plan[robot] = task
            market.usage[task, robot] += 1.0
    return total, work


@jitable
def _move_prices(market: Market, shortfall: float) -> bool:
    """Step towards closing `shortfall`. False if no price wants to change."""
    norm, content = 0.0, True
    for robot in range(len(market.prices)):
        free = market.prices[robot] == 0.0
        demand = max(market.demand[robot], 0.0) if free else market.demand[robot]
        content &= demand == 0.0
        direction = demand + _MOMENTUM * market.direction[robot]
        market.direction[robot] = max(direction, 0.0) if free else direction
        norm += market.direction[robot] ** 2
    for robot in range(len(market.prices)):
        change = shortfall * market.direction[robot] / max(norm, 1.0)
        market.prices[robot] = max(market.prices[robot] + change, 0.0)
    return not content
