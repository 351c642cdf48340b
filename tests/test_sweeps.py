import json
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from PIL import Image
from pyarrow import parquet
from sweeping import ROBOTS, SCENARIO, python, table

import nashfleet as nf
from nashfleet.core import cache
from nashfleet.scenarios.examples import copy_example, list_examples
from nashfleet.studies.recipes import Recipe
from nashfleet.studies.sweeps import guard
from nashfleet.studies.sweeps.grid import Grid, parse_axes
from nashfleet.studies.sweeps.survey import Survey

LOSSES = {"link.loss": [0, 0.5]}


@pytest.fixture(autouse=True)
def scenario(write):
    write("robots.csv", ROBOTS)
    write("s.toml", SCENARIO)


def test_rows_are_those_of_plain_runs(nashfleet):
    varied = "--vary=link.loss=0,0.5", "--vary=game.tasks=2:3"
    done = nashfleet("sweep", "s.toml", *varied, "--metric=gap", "--out=a/b", "--json")
    answer, rows = json.loads(done.stdout), table("a/b")
    assert (done.returncode, answer["format"], answer["ran"], answer["rows"]) == (0, 1, 4, 12)
    assert list(rows) == ["link.loss", "game.tasks", "run", *answer["metrics"]]
    assert rows["link.loss"] == [0] * 6 + [0.5] * 6 and rows["run"] == [0, 1, 2] * 4
    expected = nf.run(nf.load("s.toml", {"link.loss": 0.5, "game.tasks": 2})).measures()
    for name, values in expected.items():
        np.testing.assert_equal(np.array(rows[name][6:9], float), values)
    about = json.loads(parquet.read_schema("a/b/results.parquet").metadata[b"nashfleet"])
    assert (about["format"], list(about["files"])) == (1, ["robots.csv"])


def test_values_are_toml_words_or_ranges():
    axes = parse_axes(["a=1,2.5,true,it's,'x,y'", "b=[2,3],{c=1,d=2}", "c=0:0.3:0.1,7:9"])
    assert axes == {
        "a": [1, 2.5, True, "it's", "x,y"],
        "b": [[2, 3], {"c": 1, "d": 2}],
        "c": [0, 0.1, 0.2, 0.3, 7, 8, 9],
    }


def test_a_larger_grid_runs_only_what_is_new_and_a_smaller_loses_nothing():
    nf.sweep("s.toml", {"rounds": [9], "link.loss": [0.5, 0.0]}, "grown")
    grid = {"link.loss": np.array([0, 0.2, 0.5, 0.5]), "rounds": range(8, 10)}
    answer = nf.sweep(Path("s.toml").absolute(), grid, "grown", threads=2)
    assert (answer["settings"], answer["reused"], answer["ran"]) == (6, 2, 4)
    nf.sweep("s.toml", grid, "fresh", threads=1)
    assert table("grown") == table("fresh")
    assert nf.sweep("s.toml", {"link.loss": [0], "rounds": [8]}, "grown")["rows"] == 18


def test_a_changed_number_compiles_nothing():
    nf.sweep("s.toml", LOSSES, "first")
    entries = len(cache._entries)
    grid = {"link.error": [0, 0.1], "link.range": [1, 2.5], "link.delay": [0, 2]}
    nf.sweep("s.toml", grid | {"game.robots": [1, 6], "game.tasks": [1, 5], "runs": [1, 4]}, "next")
    assert len(cache._entries) == entries


@pytest.mark.parametrize("moment", ["Journal.add", "Journal.commit", "table._metric"])
def test_a_kill_at_any_moment_loses_and_doubles_no_row(moment):
    owner, name = moment.split(".")
    killed = python(f"""
import itertools, os, nashfleet
from nashfleet.studies.sweeps import sweep, table
from nashfleet.studies.sweeps.journal import Journal
sweep._COMMIT_SECONDS, calls, real = 0, itertools.count(), {moment}
def fatal(*given):
    return os.kill(os.getpid(), 9) if {owner == "table"} or len(done) > 5 else real(*given)
{owner}.{name}, done = fatal, set()
nashfleet.sweep("s.toml", {{"seed": range(200)}}, "out", threads=1, progress=done.add)
""")
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert not Path("out/results.parquet").exists()
    answer = nf.sweep("s.toml", {"seed": range(200)}, "out")
    assert answer["reused"] > 0 and (answer["ran"] > 0) == (owner == "Journal")
    nf.sweep("s.toml", {"seed": range(200)}, "plain")
    assert table("out") == table("plain") and not list(Path("out").rglob("*.part"))


def test_a_full_disk_loses_nothing_already_written():
    first = nf.sweep("s.toml", {"seed": range(20)}, "out")
    before, room = table("out"), Path("out/journal/sweep.sqlite").stat().st_size + 4096
    full = python(f"""
import resource, sys
from nashfleet.cli.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
sys.argv[1:] = "sweep s.toml --vary seed=0:199 --out out".split()
main()
""")
    assert full.returncode == 2 and full.stderr.count("\n") == 1 and "make room" in full.stderr
    assert table("out") == before
    answer = nf.sweep("s.toml", {"seed": range(200)}, "out")
    assert answer["reused"] >= first["ran"] and table("out")["seed"] == sorted([*range(200)] * 3)


@pytest.mark.parametrize(
    ("file", "text", "keys", "reason"),
    [
        ("robots.csv", ROBOTS.replace("4,1", "4,2"), {}, "robots.csv has changed"),
        ("s.toml", SCENARIO.replace("tasks = 4", "tasks = 5"), {}, "game.tasks has changed"),
        ("s.toml", SCENARIO, {"changes": {"rounds": 5}}, "rounds has changed"),
        ("s.toml", SCENARIO, {"metrics": ["gap"]}, "it has no gap or regret"),
        ("s.toml", SCENARIO, {"vary": {"seed": [1]}}, "it varies link.loss"),
    ],
)
def test_another_sweep_is_never_mixed_in(write, file, text, keys, reason):
    nf.sweep("s.toml", LOSSES, "out")
    before = table("out")
    write(file, text)
    with pytest.raises(nf.InputError, match=reason):
        nf.sweep("s.toml", out="out", **{"vary": {"link.loss": [0.1]}} | keys)
    write("robots.csv", ROBOTS)
    write("s.toml", f"# A comment changes nothing.\n{SCENARIO}")
    assert nf.sweep("s.toml", LOSSES, "out")["reused"] == 2 and table("out") == before


def test_an_edit_in_mid_sweep_changes_no_row(write):
    nf.sweep("s.toml", {"seed": range(40)}, "plain")
    nf.sweep("s.toml", {"seed": range(40)}, "out", progress=lambda done: write("robots.csv", ""))
    assert table("out") == table("plain")


def test_another_build_adds_rows_only_if_it_reproduces_an_old_one(monkeypatch):
    nf.sweep("s.toml", {"seed": [1]}, "same")
    shutil.copytree("same", "other")
    with closing(sqlite3.connect("other/journal/sweep.sqlite")) as database, database:
        database.execute("UPDATE settings SET numbers = zeroblob(length(numbers))")
    monkeypatch.setattr(guard, "source_digest", lambda: "a later release")
    assert nf.sweep("s.toml", {"seed": [1, 2]}, "same")["ran"] == 1
    assert nf.sweep("s.toml", {"seed": [1]}, "other")["rows"] == 3
    with pytest.raises(nf.InputError, match="gives another value for seed=1"):
        nf.sweep("s.toml", {"seed": [1, 2]}, "other")


def test_a_journal_of_format_1_still_opens():
    Path("out/journal").mkdir(parents=True)
    with closing(sqlite3.connect("out/journal/sweep.sqlite")) as database:
        database.executescript((Path(__file__).parent / "sweep_format_1.sql").read_text())
    scenario = {"runs": 2, "game": {"kind": "assignment", "robots": 2, "tasks": 2}}
    assert nf.sweep(scenario, {"seed": [7]}, "out")["reused"] == 1
    assert table("out") == {"seed": [7, 7], "run": [0, 1], "reward": [0.5, None]}


def test_other_peoples_files_are_left_alone(write):
    write("mine/results.parquet", "precious")
    with pytest.raises(nf.InputError, match="would be overwritten"):
        nf.sweep("s.toml", LOSSES, "mine")

    def intrude(done):
        nf.sweep("s.toml", LOSSES, "busy")

    with pytest.raises(nf.InputError, match="another sweep is writing here"):
        nf.sweep("s.toml", LOSSES, "busy", progress=intrude)
    with closing(sqlite3.connect("busy/journal/sweep.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(nf.InputError, match="needs a later nashfleet"):
        nf.sweep("s.toml", LOSSES, "busy")


def test_a_bad_setting_is_reported_and_the_others_finish(nashfleet, write):
    varied = "--vary=game.robots=late.csv,robots.csv", "--vary=link.loss=1.5,0"
    done = nashfleet("sweep", "s.toml", *varied, "--out=out", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["ran"], answer["failed"], answer["rows"]) == (1, 1, 3, 3)
    assert "game.robots='late.csv', link.loss=0 failed: s.toml: game: late.csv" in done.stderr
    write("late.csv", ROBOTS)
    again = nf.sweep("s.toml", {"game.robots": ["late.csv", "robots.csv"], "link.loss": [0]}, "out")
    assert (again["ran"], again["reused"], again["failed"]) == (1, 1, 0)


@pytest.mark.parametrize(
    ("vary", "keys", "message"),
    [
        (["link.los=0,1"], {}, "link.los: unknown key; did you mean 'loss'"),
        (["link.loss=0,high"], {}, "link.loss: expected a number, found 'high'"),
        (["rounds=5,6.5"], {}, "rounds: expected a valid integer"),
        (["link.loss=0,nan"], {}, "link.loss: expected finite numbers"),
        (["link.loss=0,,1"], {}, "expected KEY=V1,V2"),
        (["seed=5:1"], {}, "expected FROM:TO:STEP going up"),
        (["seed=1", "seed=2"], {}, "seed is given twice"),
        (["seed=1:2000", "rounds=1:2000"], {}, "4,000,000 settings are past the limit"),
        (["seed=1"], {"changes": {"seed": 2}}, "both set and varied"),
        (["seed=1"], {"metrics": ["gaps"]}, "no metric 'gaps'; did you mean 'gap'"),
        (["seed=1"], {"workers": 0}, "workers: expected 1 to"),
    ],
)
def test_bad_input_is_refused_before_any_work(vary, keys, message):
    with pytest.raises(nf.InputError, match=message):
        nf.sweep("s.toml", parse_axes(vary), "out", **keys)
    assert not Path("out").exists()


def test_every_file_that_a_scenario_opens_is_found(write):
    Image.new("L", (6, 6), 254).save("floor.png")
    np.save("depths.npy", np.full((6, 6), 2.0))
    keys = "resolution: 1\norigin: [0, 0, 0]\nnegate: 0\nfree_thresh: 0.2\noccupied_thresh: 0.6"
    write("floor.yaml", f"image: floor.png\n{keys}")
    book = openpyxl.Workbook()
    for row in (["name", "x", "y", "z"], ["a", 1.5, 1.5, -0.5]):
        book.active.append(row)
    book.save("team.xlsx")
    files = 'map = "floor.yaml"\ndepth = "depths.npy"\nrobots = "team.xlsx"'
    scenarios = [Path(write("ros.toml", f'[game]\nkind = "assignment"\ntasks = 2\n{files}'))]
    for name in list_examples():
        copy_example(name, Path(name))
        scenarios.append(Path(name, "scenario.toml"))
    opened, listening = set(), [True]
    sys.addaudithook(lambda event, args: listening and event == "open" and opened.add(args[0]))
    try:
        surveys = [Survey(Recipe.of(path, None), Grid.of({"seed": [1]})) for path in scenarios]
    finally:
        listening.clear()
    paths = {Path(name).resolve() for name in opened if isinstance(name, str | Path)}
    ours = {path for path in paths if path.is_relative_to(Path.cwd()) and path.suffix != ".toml"}
    assert ours == {path.resolve() for survey in surveys for path in survey.files}
    assert {path.suffix for path in surveys[0].files} == {".yaml", ".png", ".npy", ".xlsx"}
