"""The default allocation learner against sequential greedy and the best of the other learners.

Gaps are to a proven bound on the optimum. The best other learner is picked on the very runs that
are measured, which can only favour it. The default's constants were chosen on other seeds.
`python -m benchmarks.allocation` prints the tables in docs/allocation-learners.md.
"""

import time
from functools import cache
from pathlib import Path

import numpy as np

import nashfleet as nf
from benchmarks.measuring import Figure

SEED = 4051
PUBLIC = Path(__file__).parents[2] / "shared" / "data" / "assignment"
RUNS = {(20, 20): 40, (20, 40): 40, (60, 20): 10, (50, 100): 10, (200, 100): 2, (200, 300): 2}

# The link, the rounds, and the largest share of the best other learner's gap that is the target.
CONDITIONS = {
    "no loss": (nf.Link(), 20, 0.25),
    "30% loss": (nf.Link(loss=0.3), 20, 0.25),
    "60% loss": (nf.Link(loss=0.6), 20, 0.25),
    "range 0.3": (nf.Link(range=0.3), 20, 0.5),
    "delay 2": (nf.Link(delay=2), 20, 1),
    "5 rounds": (nf.Link(), 5, 1),
    "5 rounds, 60% loss": (nf.Link(loss=0.6), 5, 1),
    "5 rounds, range 0.3": (nf.Link(range=0.3), 5, 1),
}
CHANGES = {
    "5 robots fail": {"fail": range(5)},
    "5 robots join": {"join": range(5)},
    "5 robots lose the link": {"disconnect": range(5)},
    "5 tasks appear": {"appear": range(5)},
    "5 tasks finish": {"finish": range(5)},
    "a task is worth 50": {"values": {"t0": 50}},
}


def _play(game, learner, link=None, rounds=20, runs=1):
    return nf.run(game, learner, link=link, rounds=rounds, runs=runs, seed=SEED, threads=1)


def _percent(values, bound):
    return max(100 * float(np.mean(1 - values / bound)), 0.0)


def _sequential_greedy(success, values):
    undone, free = values.copy(), success.copy()
    for _ in success:
        robot, task = np.unravel_index((free * undone).argmax(), free.shape)
        undone[task] *= 1 - free[robot, task]
        free[robot] = 0
    return (values - undone).sum()


@cache
def _references(size):
    """The game, the bound in each run, and the gap of centralised sequential greedy."""
    game = nf.Assignment(robots=size[0], tasks=size[1])
    bound = game.optimum(SEED, RUNS[size], 1, 5.0).bound
    success, values, _ = game.instances(SEED, range(RUNS[size]))
    return game, bound, _percent(np.array(list(map(_sequential_greedy, success, values))), bound)


def _gaps(size, condition):
    """The default's gap, and the best other learner's with its name."""
    (game, bound, _), (link, rounds, _) = _references(size), CONDITIONS[condition]
    # On an imperfect link every pair of robots has its own bank of filters, which is slow.
    bank = nf.MMAF(models=12 if size[0] <= 20 or link.same_for_all else 2)
    rivals = (
        nf.Greedy(),
        nf.CBBA(),
        nf.MGM(),
        nf.MGM(hops=2),
        bank,
        *(nf.DSA(activation=p) for p in (0.1, 0.15, 0.3)),
    )
    ours, *others = (
        (_percent(_play(game, one, link, rounds, len(bound)).metrics["value"], bound), one.name)
        for one in (nf.Accord(), *rivals)
    )
    return ours[0], *min(others)


def allocation_gaps():
    for size in RUNS:
        for condition, (_, _, share) in CONDITIONS.items():
            ours, other, name = _gaps(size, condition)
            if share == 0.25:
                other, name = min((other, name), (_references(size)[2], "centralised greedy"))
            what = f"{size[0]} × {size[1]}, {condition}, gap ÷ best other's"
            yield Figure(what, ours / other, f"≤ {share}", f"{ours:.4f}%; {name} {other:.3f}%")


def allocation_public():
    for name, undone, target in (("50x100", 1734.302278, 0.1), ("150x100", 20.590, 0.02)):
        if (folder := PUBLIC / name).is_dir():
            game = nf.Assignment(folder / "success.csv", tasks=folder / "tasks.csv")
            best = game.describe()["total_value"] - undone
            gaps = {
                rounds: _percent(_play(game, "accord", rounds=rounds).metrics["value"], best)
                for rounds in (3, 5, 10, 20, 40)
            }
            detail = ", ".join(f"{gap:.4f} in {rounds}" for rounds, gap in gaps.items())
            yield Figure(f"{name}, % below the optimum", gaps[20], f"≤ {target}", detail)


def allocation_speed():
    game = nf.Assignment(robots=1000, tasks=1000)
    _play(game, "accord", rounds=1)
    started = time.process_time()
    result = _play(game, "accord")
    seconds = time.process_time() - started
    gap = _percent(result.metrics["value"], result.optimum().bound)
    yield Figure("accord, 1,000 robots on 1,000 tasks, s", seconds, "≤ 2", f"gap {gap:.3f}%")


def _recovery(change, learner, link):
    """The gap 3 and 10 rounds after a change in round 21, and the switches in those rounds."""
    game = nf.Assignment(robots=50, tasks=30, events=[nf.Event(round=21, **change)])
    before, *after = (_play(game, learner, link, 20 + later, 5) for later in (0, 3, 10))
    bound = after[0].optimum().bound
    gaps = " / ".join(f"{_percent(one.metrics['value'], bound):.2f}" for one in after)
    return f"{gaps} | {(after[-1].metrics['switches'] - before.metrics['switches']).mean():.0f}"


def _print_table(head, rows):
    print(f"\n| {' | '.join(head)} |\n" + "|---" * len(head) + "|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def _gap_rows():
    yield "centralised greedy", *(f"{_references(size)[2]:.3f}" for size in RUNS)
    for condition in CONDITIONS:
        cells = ("**{:.3f}**, {:.3f} `{}`".format(*_gaps(size, condition)) for size in RUNS)
        yield condition, *cells


GROUPS = (allocation_gaps, allocation_public, allocation_speed)

if __name__ == "__main__":
    _print_table(
        ["Robots × tasks", *(f"{robots} × {tasks}" for robots, tasks in RUNS)], _gap_rows()
    )
    pairs = [("accord", 0), ("accord", 0.3), ("cbba", 0.3)]
    _print_table(
        [
            "Change",
            *(h for name, loss in pairs for h in (f"`{name}`, {loss:.0%} loss", "switches")),
        ],
        (
            [what, *(_recovery(change, name, nf.Link(loss=loss)) for name, loss in pairs)]
            for what, change in CHANGES.items()
        ),
    )
    print("", *allocation_public(), *allocation_speed(), sep="\n")
