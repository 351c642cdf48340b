"""`t-dhsl` against a Numba loop, JAX and itself. Our side is the whole of `nf.run`."""

from functools import partial

import numpy as np

import nashfleet as nf
from benchmarks import tours_in_numba
from benchmarks.measuring import Figure, one_core, race

SEED = 11


def tours():
    size, robots, rounds, runs = 20, 10, 3999, 50
    game = nf.Patrol([size, size], robots=robots, interest=nf.Interest(sigma=5, jump_every=500))
    setting = size, robots, 4, 0.1, 5.0, 500, rounds, SEED
    with one_core():
        from benchmarks import tours_in_jax  # its threads are held to the one core too

        times, (result, *rivals) = race(
            lambda: nf.run(game, nf.TDHSL(), rounds=rounds, runs=runs, seed=SEED, threads=1),
            lambda: np.array([tours_in_numba.patrol(*setting, run) for run in range(runs)]),
            lambda: np.array(tours_in_jax.patrol(*setting, np.arange(runs))),
        )
    metrics = np.column_stack(list(result.metrics.values()))
    np.testing.assert_allclose(rivals[0], metrics, rtol=1e-9)
    # JAX sums in another order, so it can break a tie the other way and then go its own way.
    np.testing.assert_allclose(np.median(rivals[1] / metrics, axis=0), 1, rtol=0.02)
    ours, loop, jax = (time / (runs * rounds * robots) * 1e9 for time in times)
    against = f"{ours:.0f} ns a robot-step against"
    yield Figure(
        "t-dhsl, times the cost of a Numba loop", ours / loop, "≤ 1.5", f"{against} {loop:.0f}"
    )
    yield Figure("t-dhsl, times as fast as JAX", jax / ours, "≥ 2", f"{against} {jax:.0f}")


def area():
    games = [nf.Patrol([size, size], robots=10) for size in (100, 2000)]
    play = partial(nf.run, learner=nf.TDHSL(), rounds=200_000, runs=2, seed=SEED, threads=1)
    (small, large), _ = race(*(partial(play, game) for game in games))
    detail = f"{large / 4e6 * 1e9:.0f} ns a robot-step against {small / 4e6 * 1e9:.0f}"
    yield Figure("t-dhsl, cost on 400 times the area", large / small, "≤ 1.2", detail)


GROUPS = tours, area
