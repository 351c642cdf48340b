"""How processor time and memory grow when one size of a job is made ten times as large.

A job is all of `nf.run(...).to_json()`, from making the game on. Each figure is the larger of the
two growths, over the growth that the job calls for: ten where every item has to be touched, and a
hundred where every pair has. So 1 is in step, and a fixed cost shows as less.
"""

import gc
import time
import tracemalloc

import numpy as np

import nashfleet as nf
from benchmarks.measuring import Figure

SEED = 9127


def _cost(job, sizes):
    tracemalloc.start()
    job(**sizes)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    gc.collect()  # or a small job may pay for the compiler's leavings
    started = time.process_time()
    job(**sizes)
    return np.array([time.process_time() - started, peak / 1e6])


def _growth(name, job, usual, squared=()):
    job(**usual)  # compiles
    before = _cost(job, usual)
    for size in usual:
        after = _cost(job, usual | {size: 10 * usual[size]})
        growth = (after / before).max() / (100 if size in squared else 10)
        detail = f"{before[0]:.3f} to {after[0]:.3f} s; {before[1]:.1f} to {after[1]:.1f} MB"
        yield Figure(f"{name}, {size} from {usual[size]:,}", growth, "≤ 2", detail)


def _play(game, learner, **settings):
    return nf.run(game, learner, seed=SEED, threads=1, **settings).to_json(effort=0)


def scaling_assignment():
    usual = {"robots": 30, "tasks": 30, "rounds": 20, "runs": 4}
    for learner in ("accord", "cbba", "greedy", "dsa", "mgm", "fp", "ekf"):
        for loss in (0, 0.3):

            def job(robots, tasks, learner=learner, loss=loss, **settings):
                game = nf.Assignment(robots=robots, tasks=tasks)
                return _play(game, learner, link=nf.Link(loss=loss), **settings)

            yield from _growth(f"{learner}, loss {loss}", job, usual, ["robots"] if loss else [])


def _city(cells):
    side = round(cells**0.5 / 8)
    blocks = np.random.default_rng(SEED).random((side, side)) > 0.2
    return np.kron(blocks, np.ones((8, 8), np.bool_))


def scaling_patrol():
    usual = {"robots": 10, "cells": 10_000, "intruders": 2, "rounds": 1000, "runs": 1}
    for learner in ("seek", "t-dhsl", "lloyd", "idleness"):

        def job(robots, cells, intruders, learner=learner, **settings):
            game = nf.Patrol(_city(cells), robots=robots, interest={"intruders": intruders})
            return _play(game, learner, **settings)

        yield from _growth(learner, job, usual)


def scaling_tables():
    def job(actions, types, **settings):
        payoffs = np.random.default_rng(SEED).random((types, 2, actions, actions, 2))
        prior = np.full((types, 2), 0.5 / types)
        return _play(nf.Bayesian(prior=prior, payoffs=payoffs), "fp", **settings)

    usual = {"actions": 10, "types": 4, "rounds": 1000, "runs": 10}
    yield from _growth("fp on tables", job, usual, ["actions"])


def scaling_references():
    def optimum(robots, tasks, runs):
        return nf.Assignment(robots=robots, tasks=tasks).optimum(SEED, runs, 1, 1.0)

    def floor(robots, cells, rounds, runs):
        return nf.Patrol(_city(cells), robots=robots).floor(SEED, runs, rounds, 1, 1.0)

    yield from _growth("the optimum", optimum, {"robots": 50, "tasks": 30, "runs": 20})
    usual = {"robots": 10, "cells": 10_000, "rounds": 2000, "runs": 2}
    yield from _growth("the floor", floor, usual)


GROUPS = scaling_assignment, scaling_patrol, scaling_tables, scaling_references
