"""The default patrol learner against the published ones, each tuned for every setting.

Tuning is on the very runs that are measured, which can only favour the published learners. The
default's constants were chosen on another seed. `python -m benchmarks.patrol_default` prints the
table in docs/patrol-default.md.
"""

import itertools
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import nashfleet as nf
from benchmarks.measuring import Figure
from nashfleet.core.arrays import size_of
from nashfleet.studies.patrol import paper_game
from nashfleet.studies.patrol_maps import paper_maps

SEED = 2027
PUBLIC = Path(__file__).parents[2] / "shared" / "data"
REAL_MAPS = (
    "movingai/room-32-32-4.map",
    "movingai/room-64-64-8.map",
    "movingai/warehouse-10-20-10-2-1.map",
    "movingai/maze-128-128-10.map",
    "movingai/Berlin_1_256.map",
    "rosmap/aws_warehouse.yaml",
    "rosmap/cumberland.yaml",
    "rosmap/depot.yaml",
    "geojson/field_parcel.geojson",
    "geojson/lake_victoria.geojson",
    "geojson/loch_lomond.geojson",
)
PUBLISHED = [
    learner(period=period, exploration=rate)  # a period of 1 is the learner without tours
    for learner in (nf.TDHSL, nf.TPHPIP, nf.TDISL, nf.TPIPIP)
    for period in (1, 2, 4, 10)
    for rate in (0.03, 0.1, 0.2, 0.35, 0.5, 0.8)
]
SILENCE = nf.Link(loss=1)
VARIANTS = {"": {}, ", 3 intruders": {"intruders": 3}, ", noise 0.1": {"noise": 0.1}}


class Regrets(NamedTuple):
    published: float  # the best of them
    lloyd: float
    silent: float
    linked: float


def _play(game, learner, link=None, rounds=5000, runs=2):
    return nf.run(game, learner, link=link, rounds=rounds, runs=runs, seed=SEED, threads=1)


def _regrets(game):
    def error(learner, link=None):
        return _play(game, learner, link).metrics["error_index"].mean()

    errors = min(map(error, PUBLISHED)), error("lloyd"), error("seek", SILENCE), error("seek")
    return Regrets(*(errors - _play(game, "dhsl").floor().values.mean()))


@cache
def _on_paper_maps():
    return {
        f"{name}, {robots} robots, jumps every {every}": _regrets(
            paper_game(free, robots, jump_every=every)
        )
        for name, free in paper_maps().items()
        for robots, every in itertools.product((5, 10, 20), (100, 300, 1000))
    }


@cache
def _on_varied_paper_maps(variant):
    return {
        f"{name}{variant}": _regrets(paper_game(free, 10, **VARIANTS[variant]))
        for name, free in paper_maps().items()
    }


@cache
def _on_real_maps(variant):
    files = [PUBLIC / name for name in REAL_MAPS if (PUBLIC / name).exists()]
    return {
        f"{file.stem}{variant}": _regrets(nf.Patrol(file, robots=10, interest=VARIANTS[variant]))
        for file in files
    }


def _suites():
    """Each suite's name, and the regrets in each of its settings."""
    yield "paper's maps", _on_paper_maps()
    for variant in VARIANTS:
        if variant:
            yield f"paper's maps{variant}", _on_varied_paper_maps(variant)
        if real := _on_real_maps(variant):
            yield f"real maps{variant}", real


def patrol_regret():
    for suite, settings in _suites():
        published, lloyd, silent, linked = np.array(list(settings.values())).T
        for what, ratios, bound in (
            ("silent ÷ published", silent / published, 0.5),
            ("linked ÷ silent", linked / silent, 1),
            ("linked ÷ lloyd", linked / lloyd, 1),
        ):
            yield Figure(f"{suite}: {what}", ratios.mean(), f"≤ {bound}", "mean ratio of regrets")
            yield Figure("  at worst", ratios.max(), "≤ 1", list(settings)[ratios.argmax()])


def _curve(game, learners, link=None, runs=2):
    """Error, idleness and detection time, as `[metric, learner]`."""
    results = [_play(game, learner, link, runs=runs) for learner in learners]
    names = "error_index", "idleness", "detection_time"
    return np.array([[result.metrics[name].mean() for result in results] for name in names])


def patrol_sweeping():
    """Each period of t-dhsl against the `sweep` that is nearest to it, without messages."""
    sweeps = 0, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1
    for name, free in paper_maps().items():
        game = paper_game(free, 10)
        # Tours now and then miss an intruder altogether, so their mean wait needs many runs.
        theirs = _curve(game, [nf.TDHSL(period=period) for period in range(1, 21)], runs=30)
        errors, idleness, waits = _curve(game, [nf.Seek(sweep=own) for own in sweeps], SILENCE)
        least = np.array([errors[idleness <= idle].min(initial=1) for idle in theirs[1]])
        order = errors.argsort()
        equal = np.interp(theirs[0], errors[order], waits[order])
        detail = "the worst over periods 1 to 20"
        ratio = (least / theirs[0]).max()
        yield Figure(f"{name}: error ÷ t-dhsl's, at no more idleness", ratio, "≤ 1", detail)
        ratio = (equal / theirs[2]).max()
        yield Figure(f"{name}: detection ÷ t-dhsl's, at equal error", ratio, "≤ 0.5", detail)


def patrol_maze():
    """The intruder appears in the corner opposite to the whole team, none of which can sense it."""
    if not (maze := PUBLIC / "movingai/maze-128-128-10.map").exists():
        return
    team, rounds = [[5, column] for column in range(2, 7)], 3000
    game = nf.Patrol(maze, robots=team, interest={"track": [[1, 124, 124]]})
    waits = _play(game, "seek", SILENCE, rounds, runs=10).metrics["detection_time"]
    detail = f"the worst of 10 runs; the mean is {waits.mean():.0f}"
    yield Figure("rounds to find an intruder across a maze", waits.max(), f"≤ {rounds - 1}", detail)


def _seconds(game, loss, rounds):
    started = time.process_time()
    _play(game, "seek", nf.Link(loss=loss), rounds, runs=1)
    return time.process_time() - started


def patrol_cost():
    """CPU time of the whole simulation, the world and the link included, less its first round."""
    _seconds(nf.Patrol([8, 8], robots=2), 0, 1)  # compiles
    maps = {"open": [256, 256], "Berlin": PUBLIC / "movingai/Berlin_1_256.map"}
    for name, map in maps.items():
        if isinstance(map, Path) and not map.exists():
            continue
        for robots, loss in ((10, 0), (10, 1), (50, 0.3), (200, 0), (200, 0.3)):
            game, rounds = nf.Patrol(map, robots=robots), max(50_000 // robots, 1000)
            start = min(_seconds(game, loss, 1) for _ in range(2))
            cost = (_seconds(game, loss, 1 + rounds) - start) / (rounds * robots) * 1e6
            what = f"µs a robot-step, {name}, {robots} robots, loss {loss}"
            yield Figure(what, cost, "≤ 20", f"after {start:.2f} s to start")
    small, large = (size_of(nf.Seek().memory(nf.Patrol([n, n], robots=1))) for n in (256, 1024))
    detail = f"{small / 256**2:.0f} bytes a cell"
    yield Figure("a robot's memory, on 16 times the area", large / small, "≤ 16", detail)


GROUPS = patrol_regret, patrol_sweeping, patrol_maze, patrol_cost


def _row(name, settings):
    regrets = np.array(list(settings))
    ratios = regrets[:, 2] / regrets[:, 0]
    means = " | ".join(f"{mean:.3f}" for mean in regrets.mean(axis=0))
    return f"| {name} | {means} | {ratios.mean():.2f} | {ratios.max():.2f} |"


if __name__ == "__main__":
    print("| Settings | Published | `lloyd` | Silent | Linked | Silent ÷ published | At worst |")
    print("|---" * 7 + "|")
    for suite, settings in _suites():
        print(_row(f"{suite} ({len(settings)})", settings.values()), flush=True)
    for name, regrets in _on_real_maps("").items():
        print(_row(name, [regrets]))
