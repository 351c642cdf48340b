"""Resampling, zones, depth and layers."""

import itertools
import math
import re

import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st
from map_files import box, degrees, feature, geojson, npy, ring, ros_map
from PIL import Image

import nashfleet as nf
from nashfleet.formats.layers import read_layer
from nashfleet.formats.maps import OnMap
from nashfleet.world.paths import Paths
from nashfleet.world.regions import label_parts
from nashfleet.world.resampling import resample
from nashfleet.world.shapes import cells_under, cells_within

SEEDS = st.integers(0, 2**32)


def parts(map):
    return map.describe()["components"]


@given(SEEDS, st.sampled_from([(13, 17), (6, 7, 5)]), st.integers(3, 35))
def test_a_cell_is_free_just_where_all_under_it_is(seed, shape, tenths):
    free = np.random.default_rng(seed).random(shape) > 0.05
    original = nf.Map(free, nf.Frame.in_metres(shape[0], 0.05))
    coarse = resample(original, tenths * 0.005).free
    assert coarse.shape == tuple(10 * side // tenths for side in shape)
    fine = np.kron(free, np.ones((10,) * len(shape), bool))
    for cell in np.ndindex(coarse.shape):
        assert coarse[cell] == fine[tuple(slice(n * tenths, (n + 1) * tenths) for n in cell)].all()


@given(SEEDS)
def test_shapes_cover_the_cells_that_geometry_says(seed):
    random = np.random.default_rng(seed)
    solid, hole = (shapely.MultiPoint(random.uniform(-3, 15, (n, 2))).convex_hull for n in (9, 3))
    shape = solid - hole
    y, x = np.mgrid[:11, :14]
    squares = shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5)
    assert np.array_equal(cells_within(shape, nf.Frame(), x.shape), shape.covers(squares))
    assert np.array_equal(cells_under(shape, nf.Frame(), x.shape), shape.intersects(squares))


@pytest.mark.parametrize("cell", [0.07, 0.1, 0.25, 0.3, 0.77, None])
def test_a_wall_of_single_pixels_stands_diagonally_too(write, cell):
    assert parts(nf.open_map(ros_map(~np.eye(200, dtype=bool)), cell=cell)) == 2


@pytest.mark.parametrize("cell", [7, 25, 60])
def test_a_thin_hole_spit_or_zone_is_never_crossed(write, cell):
    shore = box(0, 0, 600, 600)
    hole = ring((1, 101), (599, 499), (599, 499.01))
    spit = ring((0, 0), (300, 0), (300, 599), (300.01, 0), (600, 0), (600, 600), (0, 600))
    boom = feature(degrees(-9, 100), degrees(609, 500), kind="LineString")
    assert parts(nf.open_map(geojson(feature(shore, hole)), cell=cell)) == 2
    assert parts(nf.open_map(geojson(feature(spit)), cell=cell)) == 2
    zones = geojson(boom, name="boom.geojson")
    assert parts(nf.open_map(geojson(feature(shore)), cell=cell, zones=zones)) == 2


def test_zones_block_what_they_overlap_and_no_more(write):
    floor = ros_map(np.ones((4, 6), bool), origin=[1, 2, 0])

    def blocked(*zones):
        return np.argwhere(~nf.open_map(floor, zones=zones).free).tolist()

    assert blocked([1.3, 2.1, 1.1, 2]) == [[3, 1], [3, 2]]
    assert blocked([[1, 2.4], [1.15, 2.4], [1, 2.25]]) == [[0, 0], [0, 1], [1, 0]]
    assert blocked([1.1, 2.32, 1.1, 2.38]) == [[0, 0], [0, 1]]  # a line along an edge
    assert blocked(geojson(feature(1.55, 2.05, kind="Point"))) == [[3, 5]]
    assert nf.open_map([3, 4, 2], zones=[[2, 0, 3, 0]]).describe()["free"] == 20


def test_a_zone_may_be_a_continent_or_the_rest_of_the_world(write):
    bay = geojson(feature(box(0, 0, 401, 201)))
    world = [[-180, -90], [180, -90], [180, 90], [-180, 90], [-180, -90]]
    far_side = [[-175, -20], [-160, -20], [-160, 20], [-175, 20], [-175, -20]]
    for features in (
        [feature(world, box(-9, -9, 205, 300))],
        [feature(far_side), feature(box(205, -9, 500, 300))],
    ):
        zoned = nf.open_map(bay, cell=99, zones=geojson(*features, name="land.geojson"))
        assert zoned.free.tolist() == [[1, 1, 0, 0]] * 2


def rooms(door):
    free = np.ones((400, 600), bool)
    free[:, 200] = False
    free[101 : 101 + door, 200] = True
    return free


def test_the_chosen_cell_is_as_coarse_as_the_doors_allow(write):
    wide, narrow = (nf.open_map(ros_map(rooms(door))) for door in (40, 6))
    assert parts(wide) == parts(narrow) == 1
    assert 1500 < wide.free.sum() < 4000
    assert 0.3 <= narrow.cell <= 0.6
    assert parts(nf.open_map("floor.yaml", cell=wide.cell)) == 2


def test_a_map_that_any_larger_cell_would_shatter_keeps_its_own(write):
    free = np.ones((1000, 1000), bool)
    free[::100] = free[:, ::100] = False
    free[50::100] = free[:, 50::100] = True
    assert np.array_equal(nf.open_map(ros_map(free)).free, free)


def test_the_chosen_cell_is_reported_and_gives_the_same_map_again(write):
    keys = OnMap(map=geojson(feature(box(0, 0, 900, 500))), depth=30, zones=[box(0, 0, 99, 99)])
    chosen = keys.open_map(largest_cell=11)
    assert keys.settings().items() >= {"cell": 10, "layer": 6}.items()
    assert np.array_equal(OnMap(**keys.settings()).open_map().free, chosen.free)


@pytest.mark.parametrize("name", ["cumberland", "grid", "depot", "tb3_sandbox", "aws_warehouse"])
def test_public_buildings_stay_in_one_piece(public, name):
    map = nf.open_map(public / "rosmap" / f"{name}.yaml")
    before, after = (m.describe()["largest_component"] * m.cell**2 for m in (map.original, map))
    assert 0.75 * before < after < before


def test_a_depth_raster_is_a_volume_with_its_shoals(write):
    depths = np.array([[20, 20, 20, 12], [20, 20, 20, 20], [9, 9, -3, 20], [9, 4.9, 20, np.nan]])
    Image.fromarray(depths.astype(np.float32)).save("bed.tif")
    for source in (depths, npy(depths), "bed.tif"):
        water = nf.open_map(depth=source, resolution=5, cell=10, layer=4)
        assert water.free.sum(axis=2).tolist() == [[5, 3], [1, 0]]
        assert water.free[0, 1].tolist() == [True, True, True, False, False]
    assert (water.describe()["volume"], water.headings) == (3600, ("x", "y", "depth"))


def test_a_sounding_beside_the_charted_areas_takes_nothing_from_them():
    area = shapely.Polygon([(0, 0), (9, 1), (7, 8)])
    both = shapely.union(area, shapely.Point(1, 7))
    assert np.array_equal(*(cells_within(shape, nf.Frame(), (9, 9)) for shape in (area, both)))


def test_charted_depths_go_under_an_outline(write):
    deep, shoal = feature(box(-9, -9, 300, 210), depth=20), feature(box(20, 150, 21, 151), depth=6)
    chart = geojson(deep, shoal, name="chart.geojson")
    water = nf.open_map(geojson(feature(box(0, 0, 401, 201))), depth=chart, cell=90)
    assert water.frame.layer == 4
    assert water.free.sum(axis=2).tolist() == [[1, 5, 5, 0], [5, 5, 5, 0]]
    deep["properties"]["depth"], shoal["properties"]["depth"] = "20", -1
    water = nf.open_map("bay.geojson", depth=geojson(deep, shoal, name=chart), cell=90, layer=4)
    assert water.free.sum(axis=2).tolist() == [[0, 5, 5, 0], [5, 5, 5, 0]]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"cell": 2}, "cell: map has no units; give its metres per cell as `resolution`"),
        ({"resolution": 1, "cell": 7}, "map: no cell of 7 × 7 m is free; use a smaller `cell`"),
        ({"resolution": 1, "cell": 1e-5}, "a map of 400,000 × 600,000 cells is past the limit"),
        ({"resolution": 1, "layer": 1}, "layer: map is flat"),
        ({"resolution": 1, "depth": -4}, "depth: expected a depth above 0"),
        ({"resolution": 1, "depth": -np.ones((4, 6))}, "positive downwards"),
        ({"resolution": 1, "depth": [[-9, -4, 2], [-8, -3, 5]]}, "so these may be heights"),
        ({"resolution": 1, "depth": np.ones((6, 4))}, "expected the proportions of the map"),
        ({"resolution": 1, "depth": 9, "layer": 1e-6}, "past the limit"),
        ({"zones": [[10, 10, 12, 12]]}, "zones[0]: expected a zone on the map, which spans x"),
        ({"zones": [[-1, -1, 9, 9]]}, "no cell is free outside the zones"),
        ({"zones": [0, 0, 1, 1]}, "expected each zone in the list to be"),
        ({"zones": [[[0, 0], [2, 2], [2, 0], [0, 2]]]}, "zones[0]: expected a valid polygon"),
    ],
)
def test_bad_keys(keys, message):
    with pytest.raises(nf.InputError, match=re.escape(message)):
        nf.open_map([4, 6], **keys)


def test_a_layer_is_averaged_onto_the_free_cells(write):
    free = np.ones((4, 6), bool)
    free[3, 0] = False
    floor = nf.open_map(ros_map(free), cell=0.2)
    raster = np.zeros((8, 12))
    raster[0, 11], raster[4:, :6], raster[0, 0] = 1, 1, np.nan
    Image.fromarray(np.uint8(raster > 0) * 255).save("heat.png")
    for source in (raster, npy(raster), "heat.png"):
        np.testing.assert_allclose(read_layer(source, floor), [[0, 0, 1 / 16], [0, 0.5, 0]])
    with pytest.raises(nf.InputError, match=r"heat: expected 0 or more, found -1 at \[0, 11\]"):
        read_layer(-raster, floor, "heat")


def test_a_zone_at_the_edge_does_not_shift_a_raster(write):
    bay = nf.open_map(
        geojson(feature(box(0, 0, 400, 101))), cell=90, zones=[box(200, -9, 409, 200)]
    )
    np.testing.assert_allclose(read_layer(np.array([[1, 7]]), bay), [[1, 1, 0, 0]])


def test_features_give_a_layer_their_values_at_every_depth(write):
    water = nf.open_map(geojson(feature(box(0, 0, 301, 201))), cell=90, depth=8, layer=4)
    berth = feature(*degrees(10, 190), kind="Point", Value=5)
    layer = read_layer(geojson(berth, feature(box(5, 150, 120, 160), value=2)), water)
    assert layer[..., 0].tolist() == layer[..., 1].tolist() == [[5, 2, 0], [0, 0, 0]]
    with pytest.raises(nf.InputError, match="feature 2: expected a property 'value'"):
        read_layer(geojson(berth, feature(box(0, 0, 9, 9))), water)


@given(SEEDS, st.sampled_from([(4, 5), (3, 3, 3)]))
def test_paths_equal_a_plain_search_that_cuts_no_corner(seed, shape):
    free = np.random.default_rng(seed).random(shape) > 0.25
    assume(free.any())
    spacing, cells = np.array([2.0, 2.0, 0.5][: len(shape)]), np.argwhere(free)
    lengths = np.full((len(cells), len(cells)), math.inf)
    for (i, a), (j, b) in itertools.product(enumerate(cells), repeat=2):
        if abs(a - b).max() <= 1 and all(free[c] for c in itertools.product(*np.c_[a, b])):
            lengths[i, j] = math.hypot(*(a - b) * spacing)
    for via in range(len(cells)):
        lengths = np.minimum(lengths, lengths[:, via, None] + lengths[via])
    numbers, labels = np.flatnonzero(free), label_parts(free)[free]
    np.testing.assert_allclose(Paths(free, spacing).between(numbers, numbers), lengths)
    assert np.array_equal(np.isfinite(lengths), labels[:, None] == labels)
