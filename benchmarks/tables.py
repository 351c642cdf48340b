"""Fictitious play on tables, against QuantEcon and Nashpy. Each side plays as many rounds."""

from collections import deque
from functools import partial

import numpy as np

import nashfleet as nf
from benchmarks.measuring import Figure, one_core, race

_ROUNDS = 10_000


def _quantecon(payoffs):
    from quantecon.game_theory import FictitiousPlay, NormalFormGame

    learner = FictitiousPlay(NormalFormGame(payoffs))
    return lambda: learner.play(num_reps=_ROUNDS, random_state=0)


def _nashpy(payoffs):
    import nashpy

    game = nashpy.Game(payoffs[..., 0], payoffs[..., 1])
    return lambda: deque(game.fictitious_play(_ROUNDS), maxlen=1)


def tables():
    for counts in ((10, 10), (100, 100), (6, 6, 6, 6)):
        # With pay-offs that sum to 0, play keeps moving.
        payoffs = np.random.default_rng(11).random((*counts, len(counts)))
        payoffs -= payoffs.mean(axis=-1, keepdims=True)
        rivals = {"QuantEcon": _quantecon(payoffs)}
        if len(counts) == 2:
            rivals["Nashpy"] = _nashpy(payoffs)
        ours = partial(nf.run, nf.Table(payoffs), nf.FP(), rounds=_ROUNDS, threads=1)
        with one_core():
            (fast, *slow), _ = race(ours, *rivals.values(), repeats=3)
        for name, time in zip(rivals, slow, strict=True):
            what = f"fp on {' × '.join(map(str, counts))}, times as fast as {name}"
            detail = f"{fast / _ROUNDS * 1e6:.2f} µs a round against {time / _ROUNDS * 1e6:.1f}"
            yield Figure(what, time / fast, "≥ 10" * (name == "QuantEcon"), detail)


def experiments():
    names = "assignment", "timing", "noise", "two-tasks", "security", "models"
    seconds = sum(nf.reproduce(name)["seconds"] for name in names)
    yield Figure("the six allocation experiments, s", seconds, "≤ 300")


GROUPS = tables, experiments
