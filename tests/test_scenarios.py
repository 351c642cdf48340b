import re

import pytest

import nashfleet as nf
from nashfleet.scenarios.loading import parse_change

TASKS = '[game]\nkind = "assignment"\nrobots = 4\ntasks = 3\n'
WITH_FP = TASKS + '[learner]\nname = "fp"\n'
AREA = '[game]\nkind = "patrol"\nmap = [5, 6]\nrobots = 2\n'


def test_every_default_is_filled_in(write):
    settings = nf.load(write("s.toml", AREA), {"learner.name": "dhsl"}).settings()
    assert (settings["seed"], settings["runs"], settings["rounds"]) == (0, 1, 2000)
    assert settings["link"] == {"loss": 0, "error": 0, "delay": 0, "range": None}
    assert settings["learner"]["exploration"] == 0.1
    footprint, interest = settings["game"]["footprint"], settings["game"]["interest"]
    assert (footprint["radius"], interest["sigma"], interest["jump_every"]) == (2, 5, 500)
    settings = nf.load(
        write("s.toml", TASKS), {"learner.name": "mmaf", "game.tasks": 200}
    ).settings()
    assert (settings["learner"]["temperature"], settings["game"]["reach"]) == (0.5, 2**0.5)


@pytest.mark.parametrize("text", [TASKS, AREA])
def test_the_settings_in_a_result_repeat_it(write, text):
    first = nf.run(write("s.toml", text), seed=5, rounds=30).to_json()
    again = nf.run(nf.load(write("empty.toml", ""), first["scenario"])).to_json()
    assert again | {"seconds": 0} == first | {"seconds": 0}


def test_paths_are_relative_to_the_scenario(write):
    write("site/robots.csv", "name,row,column\nann,1,1\n")
    write("site/s.toml", AREA.replace("robots = 2", 'robots = "robots.csv"'))
    assert nf.load("site/s.toml").game.robot_names == ("ann",)


def test_a_change_is_toml_or_a_bare_word():
    texts = ["a.b=0.3", "a = t-dhsl", "a=[2, 3]", "a={b=true}", "a=x=y.csv"]
    values = [0.3, "t-dhsl", [2, 3], {"b": True}, "x=y.csv"]
    assert [parse_change(text)[1] for text in texts] == values


def test_a_change_reaches_into_a_list(write):
    assert nf.load(write("s.toml", AREA), {"game.map.1": 9}).game.free.shape == (5, 9)
    with pytest.raises(nf.InputError, match=r"game\.map: is a list of 2"):
        nf.load("s.toml", {"game.map.2": 9})


def test_changing_the_learner_keeps_only_the_settings_that_still_apply(write):
    write("s.toml", TASKS + '[learner]\nname = "mmaf"\nmodels = 6\ninertia = 0.2\n')
    assert nf.load("s.toml", {"learner.name": "fp"}).learner == nf.FP(inertia=0.2)
    with pytest.raises(nf.InputError, match=r"learner\.models: unknown key"):
        nf.load("s.toml", {"learner.models": 3, "learner.name": "fp"})


@pytest.mark.parametrize(
    ("text", "change", "message"),
    [
        ("[game", "seed=1", "s.toml: expected a scenario in TOML"),
        ("a = " + "[" * 5000, "seed=1", "s.toml: expected a scenario in TOML"),
        ("", "seed=1", "expected a table [game]"),
        ("", "game=3", "game: expected a table"),
        (TASKS, "round=5", "s.toml: round: unknown key; did you mean 'rounds'?"),
        (TASKS, "game.robot=5", "game.robot: unknown key; did you mean 'robots'?"),
        (TASKS, "link.los=0.1", "link.los: unknown key; did you mean 'loss'?"),
        (AREA, "game.interest.sgima=1", "game.interest.sgima: unknown key; did you mean 'sigma'?"),
        (TASKS, "game.kind=patrl", "did you mean 'patrol'?"),
        (TASKS, "learner.name=mmf", "did you mean 'mmaf'?"),
        (TASKS, "learner.name=dhsl", "dhsl cannot play assignment games"),
        (TASKS, "link.loss=1.5", "link.loss: expected a number less than or equal to 1, found 1.5"),
        (TASKS, "link.loss=nan", "link.loss: expected"),
        (WITH_FP, "learner.inertia=lots", "learner.inertia: expected a number or 'auto'"),
        (WITH_FP, "learner.inertia=2", "learner.inertia: expected a number less than"),
        (TASKS, "runs=true", "runs: expected a number, found True"),
        (TASKS, "rounds=0", "rounds: expected a number greater than or equal to 1"),
        (TASKS, "seed.x=1", "seed: expected"),
        (TASKS, "game.robots=2.5", "game.robots: expected a whole number"),
        (TASKS, "game.robots=" + "9" * 400, "game.robots: expected a whole number"),
        (TASKS, "game.robots=gone.csv", "gone.csv: cannot be read"),
        (TASKS, "game.success=[[1]]", "game.robots: `success` gives every chance"),
        (AREA, "game.map=[0, 3]", "map: expected a file, a shape"),
        (AREA, "game.map=[[0, 0]]", "no cell is free"),
        (AREA, "game.map=[100000, 100000]", "past the limit"),
        (AREA, "game.robots=[[5, 0]]", "row 5, column 0 is off the map"),
        (AREA, "game.interest.track=[[1, 0, 0], [1, 1, 1]]", "round 1 is given twice"),
        (AREA, "game.interest={track=[[0, 0, 0]], jump_every=5}", "not both"),
        (AREA.replace("5, 6", "300, 300"), "game.footprint.radius=99", "at most 64 cells"),
    ],
)
def test_bad_scenarios(write, text, change, message):
    with pytest.raises(nf.InputError, match=re.escape(message)):
        nf.load(write("s.toml", text), dict([parse_change(change)]))


@pytest.mark.parametrize(
    "changes",
    [
        {"game.robots": 60_000, "game.tasks": 10**6},
        {"game.robots": 20_000, "link.loss": 0.1, "learner.name": "mmaf"},
        {"runs": 10**7, "game.robots": 60_000},
    ],
)
def test_what_cannot_fit_in_memory_is_refused(write, changes):
    with pytest.raises(nf.InputError, match=r"would need [\d,.]+ GB"):
        nf.run(nf.load(write("s.toml", TASKS), changes))
