"""The assignment game by its definition, for tests to compare with."""

import itertools
import math

import numpy as np

import nashfleet as nf


def drawn(seed, robots, tasks):
    random = np.random.default_rng(seed)
    return random.uniform(0.05, 0.95, (robots, tasks)), random.uniform(1, 10, tasks)


def value(success, values, plan, needs=1, cost=0):
    total = 0.0
    for task, (worth, need, price) in enumerate(np.broadcast(values, needs, cost)):
        crew = [success[robot][task] for robot, taken in enumerate(plan) if taken == task]
        for outcome in itertools.product((0, 1), repeat=len(crew)):
            chance = math.prod(p if won else 1 - p for p, won in zip(crew, outcome, strict=True))
            total += worth * chance * (sum(outcome) >= need)
        total -= price * len(crew)
    return total


def best_value(success, values, **terms):
    plans = itertools.product(range(nf.IDLE, len(values)), repeat=len(success))
    return max(value(success, values, plan, **terms) for plan in plans)


def sequential_greedy(success, values):
    undone, free, plan = values.copy(), success.copy(), [nf.IDLE] * len(success)
    for _ in success:
        robot, task = np.unravel_index((free * undone).argmax(), free.shape)
        undone[task] *= 1 - free[robot, task]
        plan[robot], free[robot] = task, 0
    return plan


def chain(seed, robots=5, tasks=4):
    """A game of robots in a line, and a link on which each hears only its neighbours."""
    random = np.random.default_rng(seed)
    game = nf.Assignment(
        robots=[[x, 0] for x in range(robots)],
        tasks=random.uniform(0, robots, (tasks, 2)),
        values=random.uniform(1, 10, tasks),
        reach=3 * robots,
    )
    return game, nf.Link(range=1.1)


def instance(game, seed=0, run=0):
    success, values, _ = game.instances(seed, range(run, run + 1))
    return success[0], values[0]


def step_with_damaged_notes(learner, game, rounds, seed=0):
    """Step robots by hand while half of the notes are cut, flipped or replaced; return them."""
    random = np.random.default_rng(seed)

    def damaged(note):
        data, kind = bytearray(note), random.integers(6)
        for _ in range(3 if kind == 0 and data else 0):
            data[random.integers(len(data))] ^= 1 << random.integers(8)
        cut = random.integers(len(data) + 1)
        tails = {1: b"", 2: random.bytes(learner.note_bytes(game) - cut)}
        return bytes(data[:cut]) + tails[kind] if kind in tails else bytes(data)

    robots = [nf.Robot(game, learner, index) for index in range(len(game.robot_names))]
    learner, messages = robots[0].learner, []
    for _ in range(rounds):
        inboxes = [[m._replace(note=damaged(m.note)) for m in messages] for _ in robots]
        messages = [robot.step(inbox) for robot, inbox in zip(robots, inboxes, strict=True)]
    return robots
