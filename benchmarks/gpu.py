"""A GPU against all cores of its machine. Each side is the whole of `nf.run`, on the same runs."""

from functools import partial

import numpy as np

import nashfleet as nf
from benchmarks.measuring import Figure, race
from nashfleet.core.gpu.card import find_card
from nashfleet.core.threads import thread_count


def _cases():
    tasks, lossy = nf.Assignment(robots=50, tasks=20), nf.Link(loss=0.3)
    patrol = nf.Patrol([20, 20], robots=10, interest=nf.Interest(sigma=5, jump_every=500))
    return {
        "mmaf, 30% loss": partial(nf.run, tasks, "mmaf", link=lossy, runs=4000),
        "ekf, 30% loss": partial(nf.run, tasks, "ekf", link=lossy, runs=10_000),
        "mmaf, perfect link": partial(nf.run, tasks, "mmaf", runs=150_000),
        "t-dhsl": partial(nf.run, patrol, "t-dhsl", rounds=500, runs=200_000),
    }


def gpu():
    try:
        card = find_card()
    except nf.InputError as error:
        print(f"gpu: not measured; {error}")
        return
    print(f"gpu: {card.name} against {thread_count(None)} threads")
    for name, run in _cases().items():
        times, (there, here) = race(partial(run, device="cuda"), run, repeats=1)
        np.testing.assert_array_equal(there.actions, here.actions)
        for metric, values in here.metrics.items():
            np.testing.assert_array_equal(there.metrics[metric], values, metric)
        detail = f"{len(here.actions):,} runs in {times[0]:.2f} s against {times[1]:.1f} s"
        yield Figure(f"{name}, times as fast on a GPU", times[1] / times[0], "≥ 20", detail)


GROUPS = (gpu,)
