"""Places go in and come out in the map's own frame."""

import csv
import json
import math
import re
from pathlib import Path

import numpy as np
import pyproj
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from map_files import box, degrees, feature, geojson, ring, ros_map

import nashfleet as nf
from nashfleet.formats.positions import POSITION_HEADINGS, cells_in
from nashfleet.formats.tables import Table, open_table
from nashfleet.world.regions import label_parts
from nashfleet.world.resampling import resample


def cells(map, text):
    Path("robots.csv").write_text(text)
    return cells_in(open_table("robots.csv", "robots", POSITION_HEADINGS), map, "robot").tolist()


def lon_lat(*places):
    return "Lng,Lat\n" + "".join("{},{}\n".format(*degrees(*place)) for place in places)


def test_a_ros_origin_is_the_lower_left_corner_and_the_map_turns_round_it(write):
    floor = nf.open_map(ros_map(np.ones((3, 5), bool), resolution=2, origin=[10, 20, math.pi / 2]))
    np.testing.assert_allclose(floor.frame.to_positions([[2, 0], [0, 4]]), [[9, 21], [5, 29]])
    assert cells(floor, "x,y\n9,21\n4.1,29.9\n") == [[2, 0], [0, 4]]
    assert floor.bounds == [4, 20, 10, 30]


def test_an_edge_belongs_to_the_cell_that_ros_gives_it(write):
    floor = nf.open_map(ros_map(np.ones((5, 5), bool)))
    assert cells(floor, "x,y\n0,0\n0.3,0.3\n") == [[4, 0], [1, 3]]


def test_lengths_on_the_earth_are_true_to_half_a_percent(write):
    bay = nf.open_map(geojson(feature([[5, 60], [6, 60], [6, 60.5], [5, 60.5], [5, 60]])))
    (west, north), (east, south) = bay.frame.to_positions([[3, 4], [33, 44]])
    bearing, _, length = pyproj.Geod(ellps="WGS84").inv(west, north, east, south)
    assert length == pytest.approx(50 * bay.cell, rel=0.005)
    assert bearing == pytest.approx(math.degrees(math.atan2(40, -30)), abs=0.6)


@given(st.floats(0.01, 500), st.floats(-4, 4), st.sampled_from([None, (179.9, -70.0)]))
def test_frames_convert_both_ways_and_survive_json(cell, yaw, centre):
    frame = nf.Frame(cell, True, (-70.0, 300.0), yaw, centre, 2.5, True)
    at = np.random.default_rng(0).uniform(0, 99, (2, 4, 3))
    assert nf.Frame.from_json(json.loads(json.dumps(frame.to_json()))) == frame
    np.testing.assert_allclose(frame.from_positions(frame.to_positions(at)), at, atol=1e-5)


def test_in_water_a_place_has_a_depth_or_a_height_or_is_at_the_surface(write):
    water = nf.open_map(geojson(feature(box(0, 0, 301, 201))), cell=45, depth=22, layer=5)
    place = "{},{}".format(*degrees(100, 150))
    assert cells(water, f"lon,lat,depth\n{place},12\n{place},21\n") == [[1, 2, 2], [1, 2, 3]]
    assert cells(water, f"Lon (°),Lat (°),Depth [m]\n{place},12\n") == [[1, 2, 2]]
    assert cells(water, f"lon,lat,depth_m\n{place},12\n") == [[1, 2, 2]]
    assert cells(water, f"lon,lat,z\n{place},-12\n") == [[1, 2, 2]]
    assert cells(water, f"longitude,latitude\n{place}\n") == [[1, 2, 0]]
    assert cells(water, "row,column,layer\n1,2,3\n") == [[1, 2, 3]]
    assert cells(water, "x,y,depth\n0,0,0\n") == [[2, 3, 0]]
    for text, message in {
        f"lon,lat,depth\n{place},23\n": "is on land, under the bed or in a zone",
        f"lon,lat,z\n{place},12\n": "is off the map",
        f"lat,lon\n{place}\n": "is off the map, which spans longitude 10 to 10.002707",
        "lon,lat\n0,100\n": "is off the map",
        f"x,y\n{place}\n10,1\n": "these look like degrees",
        f"y,x\n{place}\n": "these look like degrees",
        f"lon,lat,depth (ft)\n{place},12\n": "the column 'depth (ft)' may be in another unit",
    }.items():
        with pytest.raises(nf.InputError, match=re.escape(message)):
            cells(water, text)


def test_a_place_beside_a_wall_stays_on_its_own_side(write):
    free = np.ones((10, 40), bool)
    free[:, 20] = False  # the cell on its left is the nearer to both places
    floor = nf.open_map(ros_map(free), cell=1)
    assert cells(floor, "x,y\n1.95,0.5\n2.15,0.5\n") == [[0, 1], [0, 3]]


def test_a_place_beside_a_shore_stays_on_its_own_side(write):
    bay = nf.open_map(geojson(feature(box(0, 0, 401, 130), box(205, 0.001, 205.01, 129))), cell=99)
    assert cells(bay, lon_lat((204.99, 10), (205.02, 10), (0.01, 0.01))) == [[0, 1], [0, 3], [0, 0]]


@given(st.integers(0, 2**32), st.floats(0.6, 3))
def test_a_place_never_moves_through_a_wall(seed, cell):
    random = np.random.default_rng(seed)
    free = np.ones((24, 24), bool)
    free[random.integers(24)] = free[:, random.integers(24)] = False
    free &= random.random(free.shape) > 0.05
    original = nf.Map(free, nf.Frame.in_metres(24, 1.0, (3, -8), random.uniform(-3, 3)))
    coarse, labels = resample(original, cell), label_parts(free)
    assume(coarse.free.any())

    def part_under(cells):
        under = original.frame.whole(original.frame.from_points(coarse.frame.to_points(cells)))
        return labels[tuple(under.T)]

    starts = np.argwhere(np.isin(labels, part_under(np.argwhere(coarse.free))))[::7]
    table = Table("robots", ("x", "y"), original.frame.to_points(starts))
    found = cells_in(table, coarse, "robot")
    assert coarse.is_free(found).all()
    assert np.array_equal(part_under(found), labels[tuple(starts.T)])


def test_a_place_is_not_left_in_a_corner_that_resampling_has_cut_off(write):
    free = np.ones((40, 40), bool)
    free[2, :3] = free[0, 2] = False  # a way out one pixel wide
    assert cells(nf.open_map(ros_map(free), cell=0.2), "x,y\n0.05,3.95\n") == [[0, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,1\n9,1\n", "line 3: the robot at x 9, y 1 is off the map, which spans x 0 to 2"),
        ("x,y\n0.15,1\n", "line 2: the robot at x 0.15, y 1 is inside a wall"),
        ("x,y\n0.05,1\n", "is in a gap too narrow for cells of 0.5 m; use a smaller `cell`"),
        ("row,column\n4,1\n", "is off the map, which has 4 rows and 4 columns"),
        ("lon,lat\n1,1\n", "floor.yaml does not say where on the Earth it is"),
    ],
)
def test_bad_places(write, text, message):
    floor = nf.open_map(ros_map(np.tile(np.arange(20) != 1, (20, 1))), cell=0.5)
    with pytest.raises(nf.InputError, match=f"^robots.csv.*{re.escape(message)}"):
        cells(floor, text)


def test_tracks_come_out_in_the_maps_frame_and_go_back_in(write):
    water = nf.open_map(geojson(feature(box(0, 0, 301, 201))), cell=45, depth=20)
    tracks = np.random.default_rng(1).integers(1, 4, (2, 5, 3, 3))
    tracks[1, 4, 2] = 1, 2, 3
    names = ["=1+1", 'Åsa, "the first"', "bo"]
    for name in ("tracks.csv", "tracks.geojson"):
        nf.write_tracks(name, tracks, names, water.frame)

    text = Path("tracks.csv").read_text(encoding="utf-8")
    assert [row["robot"] for row in csv.DictReader(text.splitlines())][:3] == ["'=1+1", *names[1:]]
    assert cells(water, text.replace("row,column,layer", "a,b,c")) == tracks.reshape(-1, 3).tolist()
    lines = json.loads(Path("tracks.geojson").read_bytes())["features"]
    assert [line["properties"] for line in lines[2:4]] == [
        {"robot": "bo", "run": 0},
        {"robot": "=1+1", "run": 1},
    ]
    end = lines[-1]["geometry"]["coordinates"][-1]
    assert end == pytest.approx([*degrees(112.5, 133.5), -17.5], abs=1e-7)


def test_tracks_between_cells_on_a_map_with_no_units(write):
    nf.write_tracks("a.csv", np.array([[[[0.25, 2]]]]), ["ann"], nf.Frame())
    assert (
        Path("a.csv").read_text() == "run,round,robot,x,y,row,column\n0,0,ann,2.0,0.25,0.25,2.0\n"
    )
    with pytest.raises(nf.InputError, match=r"ends in \.geojson or \.csv"):
        nf.write_tracks("a.toml", np.zeros((1, 1, 1, 2)), ["ann"], nf.Frame())


def chances(runs=1, **keys):
    return nf.Assignment(**keys).instances(0, range(runs)).success


def test_an_assignment_measures_metres_round_a_pier(write):
    shore = ring((0, 0), (499, 0), (499, 400), (501, 400), (501, 0), (999, 0), (999, 600), (0, 600))
    tasks = [degrees(100, 100), degrees(600, 100), degrees(500, 100)]
    game = {"map": geojson(feature(shore)), "tasks": tasks, "values": [1, 1, 1], "reach": 1000}
    lengths = 1000 * (1 - chances(robots=[degrees(400, 100)], **game)[0, 0])
    round_the_end = 2 * (200 + 100 * math.sqrt(2))  # by straight and diagonal moves
    assert lengths == pytest.approx([300, round_the_end, 1000], rel=0.04)


def test_an_assignment_in_water_counts_depth_in_distance_and_in_radio_range():
    game = {"map": [1, 1], "resolution": 10, "cell": 10, "depth": 40, "layer": 2, "values": [9, 8]}
    game |= {"robots": [[5, 5, 1], [5, 5, 31]], "tasks": [[5, 5, 15], [5, 5, 17]], "reach": 100}
    np.testing.assert_allclose(chances(**game)[0], [[0.86, 0.84], [0.84, 0.86]])
    deaf, apart, in_touch, everyone = (
        nf.run(nf.Assignment(**game), nf.FP(), link=link, runs=20).actions.tolist()
        for link in (nf.Link(loss=1), nf.Link(range=29), nf.Link(range=31), nf.Link())
    )
    assert deaf == apart != in_touch == everyone


@pytest.mark.parametrize("fixed", ["robots", "tasks"])
def test_runs_drawn_together_equal_runs_drawn_alone(fixed):
    keys = {"map": np.eye(7) == 0, "robots": 3, "tasks": 3} | {fixed: [[1, 0], [6, 2], [0, 5]]}
    game = nf.Assignment(**keys)
    alone = [game.instances(0, range(run, run + 1)).success[0] for run in range(4)]
    np.testing.assert_allclose(chances(4, **keys), alone)
