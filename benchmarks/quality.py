"""How far below the optimum each allocation learner ends, with its defaults, after 20 rounds."""

import nashfleet as nf
from benchmarks.measuring import Figure

SEED = 2027


def gaps():
    for robots, tasks, runs in (
        (20, 20, 200),
        (40, 20, 200),
        (60, 20, 200),
        (50, 100, 40),
        (150, 100, 20),
        (1000, 1000, 2),
    ):
        game = nf.Assignment(robots=robots, tasks=tasks)
        results = [nf.run(game, name, runs=runs, seed=SEED) for name in ("mmaf", "ekf", "fp")]
        bound = results[0].optimum().bound
        mmaf, ekf, fp = (100 * (1 - result.metrics["value"] / bound).mean() for result in results)
        what = f"mmaf, % below the bound, {robots:,} robots, {tasks:,} tasks"
        yield Figure(what, mmaf, "≤ 5" if tasks == 20 else "", f"ekf {ekf:.1f}, fp {fp:.1f}")


GROUPS = (gaps,)
