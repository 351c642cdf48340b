"""Patrol at size: the paper's whole grid, a very large map, and every kind of part."""

import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np

import nashfleet as nf
from benchmarks.command import megabytes
from benchmarks.measuring import Figure, race
from nashfleet.studies import patrol
from nashfleet.studies.patrol_maps import paper_maps

SEED = 11


def grid():
    """Every period with every team, on maps and speeds taken in turn, at 4 of the 50 starts."""
    maps, runs, steps, spent = list(paper_maps().values()), 4, 0, 0.0
    nf.run(patrol.paper_game(maps[0], 1), nf.TDHSL(), rounds=1)
    for n, (period, team) in enumerate((p, t) for p in patrol.PERIODS for t in patrol.TEAMS):
        started = time.process_time()
        game = patrol.paper_game(maps[n % 3], team, jump_every=patrol.JUMPS[n // 3 % 10])
        nf.run(game, nf.TDHSL(period=period), rounds=patrol.ROUNDS, runs=runs, seed=SEED, threads=2)
        spent, steps = spent + time.process_time() - started, steps + team * patrol.ROUNDS * runs
    whole = len(maps) * len(patrol.JUMPS) * len(patrol.PERIODS) * sum(patrol.TEAMS)
    whole *= patrol.RUNS * patrol.ROUNDS
    detail = f"{spent / steps * 1e9:.0f} ns of CPU a robot-step, over {steps:.0e} of {whole:.0e}"
    minutes = spent / steps * whole / 2 / 60
    yield Figure("the paper's grid on two cores, minutes, from a sample", minutes, "≤ 30", detail)


def city(side):
    """Blocks of 8 × 8 cells, of which a fifth are built on."""
    plots = np.random.default_rng(0).random((side // 8, side // 8)) > 0.2
    return np.kron(plots, np.ones((8, 8))) > 0


def large():
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "city.npy", city(2000))
        interest = "{speed = 1, intruders = 3}"
        size, seconds = megabytes(
            "open-water",
            game__map=path,
            game__robots=50,
            game__interest=interest,
            runs=2,
            rounds=100,
        )
    yield Figure("run on 2,000 × 2,000 cells, with the floor, s", seconds, "≤ 5")
    yield Figure("run on 2,000 × 2,000 cells, MB", size, "≤ 1000")

    games = [nf.Patrol(city(side), robots=10, interest={"speed": 1}) for side in (200, 2000)]
    play = partial(nf.run, learner="t-dhsl", rounds=200_000, seed=SEED, threads=1)
    (small, vast), _ = race(*(partial(play, game) for game in games), repeats=3)
    detail = f"{vast / 2e6 * 1e9:.0f} ns a robot-step against {small / 2e6 * 1e9:.0f}"
    yield Figure("a gliding intruder, cost on 100 times the area", vast / small, "≤ 2", detail)


def parts():
    """What each learner, footprint and vehicle costs, for 10 robots on an open map."""
    flat, deep = partial(nf.Patrol, [40, 40], robots=10), partial(nf.Patrol, [40, 40, 8], robots=10)
    learners = "dhsl", "disl", "phpip", "t-dhsl", "t-pipip", "random", "idleness", "lloyd"
    cases = {name: (flat(), name) for name in learners} | {
        "t-dhsl, camera": (flat(footprint="camera"), "t-dhsl"),
        "t-dhsl, noise": (flat(interest={"noise": 0.1}), "t-dhsl"),
        "t-dhsl, unicycle": (flat(vehicle="unicycle"), "t-dhsl"),
        "t-dhsl, dubins": (flat(vehicle="dubins"), "t-dhsl"),
        "t-dhsl, ball": (deep(), "t-dhsl"),
        "t-dhsl, ball, underwater": (deep(vehicle="underwater"), "t-dhsl"),
        "lloyd, ball": (deep(), "lloyd"),
    }
    for name, (game, learner) in cases.items():
        play = partial(nf.run, game, learner, rounds=10_000, seed=SEED, threads=1)
        play()
        seconds = min(timeit.repeat(play, timer=time.process_time, number=1, repeat=3))
        yield Figure(f"{name}, µs of CPU a robot-step", seconds / 1e5 * 1e6)


GROUPS = grid, large, parts
