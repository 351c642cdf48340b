"""Small results with awkward names, made once for the tests of reports."""

import csv
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

import nashfleet as nf

NAMES = ["<script>window.hacked=1</script>", "=1+1", "$\\frac{$", "</script><img src=x>"]
TASKS = ["@SUM(A1)", "<b>roof</b>", "bus"]
SUCCESS = np.array([[0.9, 0.5, 0.1], [0.8, 0.6, 0.2], [0.3, 0.7, 0.4], [0.5, 0.1, 0.6]])
VALUES = np.array([10.0, 6.0, 3.0])

SCENARIO = """runs = 6
game = { kind = "assignment", robots = 4, tasks = 3 }
learner = { name = "mmaf" }
"""

ROOMS = np.ones((9, 14), bool)
ROOMS[:6, 5] = False  # a wall that casts shadows
ROOMS[:, 12] = False  # and one that shuts the last column off


def _write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


@cache
def patrol():
    """Its intruder comes and goes. Its files are gone by the time that it is returned."""
    with tempfile.TemporaryDirectory() as folder:
        rows = [("name", "row", "column"), *((name, 2 * n, 2) for n, name in enumerate(NAMES))]
        game = nf.Patrol(
            ROOMS,
            robots=_write(Path(folder, "robots.csv"), rows),
            footprint={"radius": 3},
            interest={"sigma": 2, "visit": 60, "absence": 30},
        )
    return nf.run(game, "dhsl", rounds=450, runs=3, seed=2, record=True)


@cache
def dive():
    """Vehicles, which stand between cells, in three layers of which the last is half rock."""
    free = np.ones((8, 10, 3), bool)
    free[:, 5:, 2] = False
    vehicle = {"kind": "underwater", "speed": 0.6}
    game = nf.Patrol(free, robots=3, footprint={"shape": "ball"}, vehicle=vehicle)
    return nf.run(game, "dhsl", rounds=60, runs=2, seed=1, record=True)


@cache
def assignment():
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            ("robot", *TASKS),
            *((name, *own) for name, own in zip(NAMES, SUCCESS, strict=True)),
        ]
        game = nf.Assignment(_write(Path(folder, "success.csv"), rows), VALUES)
    return nf.run(game, nf.MMAF(models=3), link=nf.Link(loss=0.3), rounds=12, runs=8, seed=1)


@cache
def upheaval():
    """One robot fails, and one is due to join only after the end."""
    events = [
        {"round": 8, "values": {"t2": 20}},
        {"round": 4, "fail": 1, "finish": "t0"},
        {"round": 99, "join": "r3"},
    ]
    return nf.run(nf.Assignment(SUCCESS, VALUES, events=events), nf.MMAF(models=3), rounds=12)


@cache
def comparison():
    learners = [nf.MMAF(models=3), nf.MMAF(models=3, inertia=1)]  # the second never moves
    return nf.compare(assignment().scenario, learners, runs=30)


@cache
def table():
    """Matching pennies."""
    game = nf.Table(
        payoffs=[[1, -1], [-1, 1]], pays="zero-sum", players=NAMES[:2], actions=TASKS[:2]
    )
    return nf.run(game, "fp", rounds=600, runs=4, seed=1, record=True)


@cache
def experiment():
    return nf.reproduce("two-tasks")


@cache
def _folder():
    return tempfile.TemporaryDirectory()


@cache
def scenario_file():
    path = Path(_folder().name, "scenario.toml")
    path.write_text(SCENARIO)
    return path


@cache
def sweep():
    vary = {"game.robots": [2, 4, 8], "learner.inertia": ["auto", 1], "link.loss": [0, 0.5]}
    return nf.sweep(scenario_file(), vary, Path(_folder().name, "sweep"))


@cache
def sizing():
    return nf.size(scenario_file(), ["reward>=0.7", "reward>=0.3 in 60%"], max_robots=12)


_MADE = patrol, dive, assignment, table, comparison, experiment, sweep, sizing
KINDS = {made.__name__: made for made in _MADE}
