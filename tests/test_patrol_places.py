"""Patrols on maps with units, their tables, and what is wrong with them."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

import nashfleet as nf
from nashfleet.scenarios.examples import copy_example
from nashfleet.scenarios.loading import parse_change

WALLED = np.ones((8, 10), bool)
WALLED[:6, 5] = False


def test_lengths_in_metres_give_the_game_in_cells():
    def played(metres, **units):
        game = nf.Patrol(
            WALLED,
            robots=3,
            footprint={"radius": 2.5 * metres},
            vehicle=nf.Unicycle(speed=0.5 * metres),
            interest={"sigma": 3 * metres, "speed": 0.25 * metres},
            **units,
        )
        return nf.run(game, "dhsl", rounds=200, record=True)

    plain, metric = played(1), played(4, resolution=4, cell=4)
    np.testing.assert_array_equal(plain.history, metric.history)
    assert metric.metrics["error_index"] == pytest.approx(plain.metrics["error_index"])
    row, column = np.moveaxis(metric.recording["places"], -1, 0)
    positions = np.stack([4 * column + 2, 30 - 4 * row], axis=-1)
    np.testing.assert_allclose(metric.recording["positions"], positions)
    np.testing.assert_allclose(metric.findings["positions"], positions[:, -1])


def test_the_cell_is_chosen_and_reported_and_the_defaults_suit_it():
    settings = nf.Patrol([500, 500], resolution=0.1, robots=1).settings()
    cell = settings["cell"]
    assert cell == pytest.approx(1, abs=0.2)
    assert (settings["footprint"]["radius"], settings["interest"]["sigma"]) == (2 * cell, 5 * cell)
    assert nf.Patrol([500, 500], resolution=0.1, robots=1, footprint={"radius": 1}).cell == 0.5


def test_the_range_of_a_link_is_in_metres():
    game = nf.Patrol([1, 9], resolution=10, cell=10, robots=[[0, 0], [0, 3]])
    for reach, heard in ((29, 0), (30, 1)):
        world = nf.World(game, link=nf.Link(range=reach))
        world.step([nf.Message(0, 1, 0), nf.Message(1, 1, 3)])
        assert len(world.inbox(0)) == heard


def test_each_robot_has_what_its_row_gives_and_else_what_the_game_does(write):
    header = "name,row,column,shape,radius,heading,zoom,cost,period\n"
    table = write("r.csv", header + "a,1,2,camera,,135,1,0.5,auto\nb,,,,1,,,,3\nc,7,7,Ball,,,,,\n")
    game = nf.Patrol(WALLED, robots=table, cost=0.25)
    sensors = [(sensor.shape, sensor.radius) for sensor in game.footprints]
    assert sensors == [("camera", 6), ("disc", 1), ("ball", 2)]
    assert game.periods == ["auto", 3, None]
    free, costly = (
        nf.run(nf.Patrol(WALLED, robots=table, cost=cost), nf.DHSL(exploration=0), runs=9, rounds=1)
        for cost in (0, 0.25)
    )
    assert free.metrics["potential"] - costly.metrics["potential"] == pytest.approx([0.5] * 9)
    assert free.actions[0, [0, 2]].tolist() == [[1, 2], [7, 7]]
    assert len(np.unique(free.actions[:, 1], axis=0)) > 4
    assert (free.findings["headings"][0], free.findings["zooms"][0][0]) == ([135, None, None], 1)


@pytest.mark.parametrize("name", ["harbour", "underwater", "cameras"])
def test_the_settings_of_an_example_give_the_same_game(write, name):
    copy_example(name, Path())
    settings = nf.load("scenario.toml").settings()
    assert nf.load(write("empty.toml", ""), json.loads(json.dumps(settings))).settings() == settings


def test_tracks_come_out_in_longitude_and_latitude(nashfleet):
    copy_example("harbour", Path())
    quick = "--set=rounds=20", "--set=learner.name=dhsl", "--effort=0"
    done = nashfleet("run", "scenario.toml", *quick, "--tracks=out.geojson", "--json")
    result, lines = json.loads(done.stdout), json.loads(Path("out.geojson").read_text())["features"]
    assert result["map"]["axes"] == ["longitude", "latitude"]
    with Path("boats.csv").open() as file:
        starts = [[float(row["longitude"]), float(row["latitude"])] for row in csv.DictReader(file)]
    tracks = np.array([line["geometry"]["coordinates"] for line in lines[: len(starts)]])
    np.testing.assert_allclose(tracks[:, 0], starts, rtol=0, atol=2e-4)
    np.testing.assert_allclose(tracks[:, -1], result["positions"][0], rtol=0, atol=1e-7)


def test_tracks_are_one_call(write):
    result = nf.run(nf.Patrol(WALLED, robots=[[2, 3]]), "dhsl", rounds=1, record=True)
    nf.export_tracks(result, "out.csv")
    assert Path("out.csv").read_text().splitlines()[1] == "0,0,r0,3.0,2.0,2,3"
    with pytest.raises(nf.InputError, match="only a patrol has tracks"):
        nf.export_tracks(nf.run(nf.Table(np.eye(2), np.eye(2)), rounds=1), "out.csv")


@pytest.mark.parametrize(
    ("change", "table", "message"),
    [
        (
            "footprint.radius=0.9",
            "",
            "s.toml: game.footprint.radius: the footprint is smaller than",
        ),
        ("footprint.shape=camra", "", "did you mean 'camera'?"),
        ("footprint.zoom=1", "", "game.footprint.zoom: unknown key"),
        ("footprint={shape='camera', zoom=3}", "", "game.footprint.zoom: expected 0 to 2"),
        ("cost=[1, 2, 3]", "", "game.cost: expected one for each of 2 robots, found 3"),
        (
            "robots=t.csv",
            "name,radius\na,3\nb,0.5",
            "t.csv, line 3, column 'radius': the footprint",
        ),
        ("robots=t.csv", "name,shape\na,cone", "t.csv, line 2, column 'shape': 'cone' is unknown"),
        ("robots=t.csv", "name,zoom\na,1", "t.csv, line 2, column 'zoom': only a camera has this"),
        ("robots=t.csv", "name,cost\na,\nb,-1", "line 3, column 'cost': expected a cost of 0 or"),
        ("robots=t.csv", "name,period\na,2.5", "line 2, column 'period': expected a whole number"),
        ("robots=t.csv", "name,x,y\na,3,", "line 2, column 'y': expected a coordinate"),
        ("robots=t.csv", "name,raduis\na,3", "t.csv: there is no setting 'raduis'; did you mean"),
        (
            "interest.track=t.csv",
            "round,x,y\n0,1,1\n9,21,1",
            "line 3: the intruder at x 21, y 1 is off",
        ),
        (
            "interest.track=t.csv",
            "round,row,column\n0,1,5",
            "line 2: the intruder at row 1, column 5",
        ),
        ("interest.track=t.csv", "round,name\n0,a", "t.csv: expected the columns x, y or row"),
        ("interest={track=[[0, 0, 0], [9, 0, 9]], interpolate=true}", "", "track[1]: the straight"),
        ("interest={track=[[0, 0, 0]], speed=1}", "", "either `track` or `speed`"),
        ("interest.track=t.csv", "name,round,x,y\na,0,1,1\nA,5,1,1", "'A' looks like 'a'"),
        ("interest.intruders=0", "", "expected a `guard` or `layers`"),
        ("interest.absence=5", "", "needs `visit`"),
        ("interest.speed=1e9", "", "game.interest.speed: expected 0.02 to 128 a round"),
        ("interest.guard={at={x=99, y=1}, radius=3}", "", "x 99, y 1 is off the map"),
        ("interest.guard={at=[1, 5], radius=1}", "", "guard: the zone holds no free cell"),
        ("interest.guard={at='ship', radius=1}", "", "guard.at: expected [row, column], or"),
        ("interest.layers=gone.npy", "", "gone.npy: cannot be read"),
        ("vehicle=boat", "", "game.vehicle.kind: 'boat' is unknown"),
        ("vehicle={kind='dubins', turning_radius=30}", "", "no room on the map"),
        ("vehicle={kind='underwater', current=[0, 0, 1]}", "", "game.vehicle.current: expected"),
    ],
)
def test_bad_input_names_its_place_and_cause(write, change, table, message):
    write("t.csv", table)
    write("s.toml", '[game]\nkind = "patrol"\nresolution = 2\ncell = 2\nrobots = 2\n')
    with pytest.raises(nf.InputError, match=re.escape(message)):
        nf.load("s.toml", dict([("game.map", WALLED), parse_change(f"game.{change}")]))


@pytest.mark.parametrize(
    ("learner", "keys", "message"),
    [
        (nf.TDHSL, {"period": "often"}, "expected a number or 'auto'"),
        (nf.TDHSL, {"period": [1, 2, 3]}, "learner.period: expected one for each of 2 robots"),
        (nf.TDHSL, {"psi": "spread"}, "expected 'crowding', 'none' or a list"),
        (nf.TDHSL, {"psi": lambda offsets: 1}, "a finite number for each offset"),
        (nf.DISL, {"exploration": "theory", "halved_after": 5}, "has no part in"),
        (nf.PHPIP, {"kappa": 0.6}, "kappa: expected a number less than or equal to 0.5"),
    ],
)
def test_bad_learners(learner, keys, message):
    with pytest.raises(nf.InputError, match=re.escape(message)):
        nf.run(nf.Patrol(WALLED, robots=2), learner(**keys))


@pytest.mark.parametrize("name", ["rosmap/depot.yaml", "geojson/loch_lomond.geojson"])
def test_a_real_place_is_patrolled_with_every_default(public, name):
    game = nf.Patrol(public / name, robots=10)
    learning, wandering = (nf.run(game, learner, runs=2) for learner in (None, "random"))
    assert learning.metrics["error_index"].mean() < wandering.metrics["error_index"].mean() - 0.1
