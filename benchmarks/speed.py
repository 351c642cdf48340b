"""The engine against its rivals, and against itself. Its side is the whole of `nf.run`."""

import time
from functools import partial

import numpy as np

import nashfleet as nf
from benchmarks import dense_banks
from benchmarks.measuring import Figure, one_core, race

SEED = 11


def filters():
    game, rounds = nf.Assignment(robots=50, tasks=20), 20
    for name, banks, loss, runs, target in (
        ("batched dense NumPy", dense_banks.NumpyBanks, 0, 8, "≥ 30"),
        ("FilterPy", dense_banks.FilterpyBanks, 0, 2, "≥ 100"),
        ("dense NumPy at 30% loss", dense_banks.NumpyBanks, 0.3, 1, "≥ 30"),
    ):

        def rival(banks=banks, loss=loss, runs=runs):
            drawn = enumerate(zip(*game.instances(SEED, range(runs))[:2], strict=True))
            return [dense_banks.negotiate(banks, one, SEED, n, rounds, loss) for n, one in drawn]

        same = {"rounds": rounds, "runs": runs, "seed": SEED, "threads": 1}
        ours = partial(nf.run, game, nf.MMAF(), link=nf.Link(loss=loss), **same)
        with one_core():
            (slow, fast), (actions, result) = race(rival, ours, repeats=1 if loss else 4)
        np.testing.assert_array_equal(actions, result.actions)
        detail = f"{fast / runs * 1e3:.2f} ms a run against {slow / runs * 1e3:.0f}"
        yield Figure(f"mmaf, times as fast as {name}", slow / fast, target, detail)


def threads():
    for learner, game, rounds, runs in (
        (nf.MMAF(), nf.Assignment(robots=50, tasks=20), 20, 200),
        (nf.FP(), nf.Assignment(robots=50, tasks=20), 20, 4000),
        (nf.TDHSL(), nf.Patrol([20, 20], robots=10), 20_000, 50),
    ):
        play = partial(nf.run, game, learner, rounds=rounds, runs=runs, seed=SEED)
        (one, two), _ = race(partial(play, threads=1), partial(play, threads=2))
        # Near 2, no thread waits, and any shortfall is that of cores that slow each other.
        cpu, wall = time.process_time(), time.perf_counter()
        play(threads=2)
        busy = (time.process_time() - cpu) / (time.perf_counter() - wall)
        detail = f"{two:.2f} s against {one:.2f}; {busy:.2f} cores busy"
        yield Figure(f"{learner.name}, two threads over one", one / two, "≥ 1.8", detail)


def by_hand():
    for learner, game in (
        (nf.MMAF(), nf.Assignment(robots=100, tasks=20)),
        (nf.TDHSL(), nf.Patrol([20, 20], robots=100)),
    ):
        history = nf.run(game, learner, rounds=50, seed=SEED, record=True).history[0].tolist()
        rounds = [[nf.Message(i, t, a) for i, a in enumerate(history[t])] for t in range(1, 51)]
        robots = [nf.Robot(game, learner, 0, seed=SEED) for _ in range(8)]

        def steps(robots=robots, rounds=rounds):
            robot = robots.pop()
            return [robot.step(inbox, payoff=1.0) for inbox in rounds]

        (seconds,), _ = race(steps)
        yield Figure(f"{learner.name}, µs for Robot.step in a team of 100", seconds / 50 * 1e6)


GROUPS = filters, threads, by_hand
