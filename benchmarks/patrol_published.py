"""How well the published learners and the baselines do, on seeds that none was tuned on."""

import itertools

import numpy as np

import nashfleet as nf
from benchmarks.measuring import Figure
from nashfleet.scenarios.catalogue import LEARNERS
from nashfleet.studies.patrol import paper_game
from nashfleet.studies.patrol_maps import paper_maps

SEED = 2027


def auto():
    """`period = "auto"` against the best of all fixed periods, by the error index."""
    for jump_every in (30, 100, 1000, 5000):
        excess = {}
        for (name, free), team in itertools.product(paper_maps().items(), (5, 20)):
            game = paper_game(free, team, jump_every=jump_every)
            chosen, *fixed = (
                nf.run(game, nf.TDHSL(period=period), rounds=20_000, runs=10, seed=SEED)
                .metrics["error_index"]
                .mean()
                for period in ("auto", 1, 2, 3, 4, 6, 10, 20)
            )
            excess[f"{name}, {team} robots"] = 100 * (chosen / min(fixed) - 1)
        worst = max(excess, key=excess.get)
        detail = f"at worst ({worst}); mean {np.mean(list(excess.values())):.1f}"
        yield Figure(
            f"auto over the best period, jumps at {jump_every}, %", excess[worst], "≤ 5", detail
        )


def regrets():
    """Each learner with its defaults, over the paper's maps, two teams and two speeds."""
    settings = itertools.product(paper_maps().values(), (5, 20), (100, 1000))
    games = [paper_game(free, team, jump_every=every) for free, team, every in settings]
    options = {"rounds": 5000, "runs": 4, "seed": SEED}
    floor = np.mean([nf.run(game, "dhsl", **options).floor().values for game in games])
    cases = {name: (name, None) for name, kind in LEARNERS.items() if "patrol" in kind.plays}
    cases |= {f"lloyd, {loss:.0%} loss": ("lloyd", nf.Link(loss=loss)) for loss in (0.6, 1)}
    for name, (learner, link) in cases.items():
        results = [nf.run(game, learner, link=link, **options).metrics for game in games]
        error, idleness, wait = (
            np.mean([result[metric] for result in results])
            for metric in ("error_index", "idleness", "detection_time")
        )
        detail = f"error {error:.3f}, idleness {idleness:.0f}, detection time {wait:.0f}"
        yield Figure(f"{name}, regret", error - floor, "", detail)


GROUPS = auto, regrets
