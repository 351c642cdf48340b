"""Each kind of map file gives its known cells, and a bad one a message that names the cause."""

import io
import re
import struct
import zlib
from pathlib import Path

import numpy as np
import pyproj
import pytest
from map_files import DEGREE, box, degrees, feature, geojson, npy, ring, ros_map
from PIL import Image

import nashfleet as nf

pytestmark = pytest.mark.usefixtures("write")


def refused(message):
    return pytest.raises(nf.InputError, match=re.escape(message))


@pytest.mark.parametrize(
    ("name", "shape", "cell", "free"),
    [
        ("cumberland", [499, 688], 0.075, 326309),
        ("grid", [344, 344], 0.075, 93860),
        ("depot", [307, 604], 0.05, 179481),
        ("tb3_sandbox", [384, 384], 0.05, 7903),
        ("testmap", [10, 10], 0.1, 71),
        ("aws_warehouse", [423, 286], 0.05, 93698),
    ],
)
def test_public_ros_maps_have_their_known_cells(public, name, shape, cell, free):
    facts = nf.inspect(public / "rosmap" / f"{name}.yaml")
    assert (facts["shape"], facts["cell"], facts["free"]) == (shape, cell, free)
    assert (facts["units"], facts["area"]) == ("m", pytest.approx(free * cell**2))


@pytest.mark.parametrize(
    ("name", "area", "last_digit", "holes"),
    [
        ("loch_lomond", 78.5e6, 1e5, 1),
        ("lake_victoria", 67672.9e6, 1e5, 4),
        ("field_parcel", 3.58e4, 100, 0),
    ],
)
def test_public_outlines_have_their_known_areas(public, name, area, last_digit, holes):
    path = public / "geojson" / f"{name}.geojson"
    facts = nf.inspect(path)
    assert facts["area"] == pytest.approx(area, abs=last_digit / 2)
    assert 0.99 * area < facts["free"] * facts["cell"] ** 2 < facts["area"]
    assert (facts["components"], len(nf.open_map(path).original.outline.interiors)) == (1, holes)


@pytest.mark.parametrize(
    ("pixels", "keys", "free"),
    [
        ([254, 206, 205, 90, 0], {}, [1, 1, 0, 0, 0]),  # 205 is 0.19608 occupied: unknown
        ([254, 205, 191, 0], {"free_thresh": 0.25}, [1, 1, 0, 0]),
        ([0, 51, 52, 255], {"negate": 1, "free_thresh": 0.2}, [1, 1, 0, 0]),  # on the threshold
        ([0, 255], {"negate": "True"}, [1, 0]),
        ([255, 100, 20], {"free_thresh": 0.9, "occupied_thresh": 0.5}, [1, 1, 0]),
        ([[255, 255, 0], [255, 150, 255], [110, 255, 255]], {}, [1, 0, 1]),  # luma, not the mean
        ([[255, 255], [255, 254], [205, 255], [206, 255]], {}, [1, 0, 0, 1]),
        ([[255, 255], [255, 254], [205, 255], [204, 255]], {"mode": "scale"}, [1, 0, 1, 0]),
        ([0, 1, 100, 255], {"mode": "Raw", "negate": 1}, [1, 0, 0, 0]),
        (np.uint16([65535, 52700, 52600, 255]), {}, [1, 1, 0, 0]),
        (np.uint16([65535, 52700, 52600, 255]), {"image": "floor.pgm"}, [1, 1, 0, 0]),
    ],
)
def test_pixels_are_read_as_nav2_reads_them(pixels, keys, free):
    assert nf.read_map(ros_map([pixels], **keys)).tolist() == [free]


def test_no_game_is_played_on_what_a_map_saver_marked_as_unexplored():
    pixels = [[205, 0, 254, 254, 205, 204]]
    saved = ros_map(pixels, image="floor.pgm", mode="trinary", free_thresh=0.25)
    assert nf.inspect(saved).items() >= {"free": 5, "unexplored": 2}.items()
    assert nf.open_map(saved).free.tolist() == [[0, 0, 1, 1, 0, 1]]
    assert nf.open_map(ros_map(pixels, mode="scale", free_thresh=0.25)).free.sum() == 5
    with refused("all that is free has the grey of unexplored space"):
        nf.open_map(ros_map([[205]], free_thresh=0.25))


def test_images_with_a_palette_or_a_small_range(write):
    ros_map([[0]], image="floor.pgm")
    write("floor.pgm", "P2\n# by hand\n3 1\n100\n100 50 90\n")
    assert nf.read_map("floor.yaml").tolist() == [[True, False, True]]
    ros_map([[0]], mode="scale")
    image = Image.new("P", (3, 1))
    image.putpalette([255, 255, 255, 0, 0, 0, 255, 255, 255])
    image.putdata([0, 1, 2])
    image.save("floor.png", transparency=2)
    assert nf.read_map("floor.yaml").tolist() == [[True, False, False]]


def test_yaml_as_people_type_it(write):
    ros_map([[254, 0]], image="floor 1.png")
    text = (
        "\ufeff---\r\nimage: '../floor 1.png'\t# above\r\nresolution:\t5e-2\r\norigin:\r\n- -1\r\n"
        "- 2.\r\n- 0\r\nnegate:\u00a0no\r\nfree_thresh: .2\r\noccupied_thresh: 0.65\r\nnote: {a: 1}"
    )
    facts = nf.inspect(write("maps/a.YML", text))
    assert (facts["free"], facts["bounds"]) == (1, [-1, 2, -0.9, 2.05])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"resolution": "0,05"}, "line 2: resolution: expected metres per pixel, above 0"),
        ({"resolution": 0}, "line 2: resolution: expected metres per pixel"),
        ({"origin": [0, 0]}, "line 3: origin: expected three numbers, as in [x, y, yaw]"),
        ({"origin": "{a: 1, b: 2, c: 3}"}, "origin: expected three numbers"),
        ({"origin": "[0, 0, 0"}, "line 4: expected YAML"),
        ({"negate": "maybe"}, "negate: expected 0 or 1, found 'maybe'"),
        ({"negate": "0\nnegate: 1"}, "line 5: 'negate' is given twice"),
        ({"free_thresh": 25}, "free_thresh: expected a number from 0 to 1, found '25'"),
        ({"free_thresh": None}, "floor.yaml: expected the key 'free_thresh'"),
        ({"mode": "binary"}, "mode: expected trinary, scale or raw"),
        ({"negate": 1}, "floor.yaml: no cell is free"),
    ],
)
def test_bad_ros_maps(keys, message):
    with refused(message):
        nf.read_map(ros_map([[254]], **keys))


def png_header(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT")


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (None, "cannot be read: No such file"),
        (b"words", "expected a whole PGM"),
        (b"P5\n4 4\n255\nab", "expected a whole PGM"),
        (png_header(8), "expected a whole PGM"),
        (png_header(11_000), "a map of 11,000 × 11,000 cells is past the limit"),
        (b"P5\n900000 900000\n255\n", "past the limit of 100,000,000 pixels"),
    ],
)
def test_bad_images(write, image, message):
    ros_map([[254]])
    Path("floor.png").unlink() if image is None else write("floor.png", image)
    with refused(f"floor.yaml, line 1: the image floor.png: {message}"):
        nf.read_map("floor.yaml")


def test_features_are_joined_and_holes_taken_out():
    quay = feature(box(0, 0, 400, 300), box(100, 100, 200, 150)[::-1])
    more = feature([box(400, 0, 600, 300)], [box(700, 0, 800, 100)], kind="MultiPolygon")
    buoy = feature(*degrees(5000, 5000), kind="Point")
    facts = nf.inspect(geojson(quay, more, buoy, {"type": "Feature", "geometry": None}))
    assert (facts["components"], facts["area"]) == (2, pytest.approx(185_000))
    assert facts["bounds"] == pytest.approx([*degrees(0, 0), *degrees(800, 300)], abs=1e-7)


def test_an_island_drawn_as_a_polygon_of_its_own_is_not_flooded():
    water, island = feature(box(0, 0, 400, 300)), box(100, 100, 200, 150)
    with refused("feature 2 ('holm'): lies inside another polygon"):
        nf.read_map(geojson(water, feature(island, name="holm", depth=None)))
    twice_and_a_shoal = geojson(water, water, feature(island, depth=2))
    assert nf.inspect(twice_and_a_shoal)["area"] == pytest.approx(120_000)


def test_an_outline_may_be_cut_at_the_180th_meridian():
    halves = [[[x, 0], [x + 0.5, 0], [x + 0.5, 0.5], [x, 0.5], [x, 0]] for x in (179.5, -180)]
    bay = nf.open_map(geojson(*map(feature, halves)))
    assert bay.original.describe()["area"] == pytest.approx(DEGREE**2 / 2, rel=1e-4)
    assert bay.describe()["components"] == 1


def test_an_outline_may_name_its_projection():
    shore = box(0, 0, 400, 300)
    utm = np.column_stack(pyproj.Proj("EPSG:32632")(*np.transpose(shore))).tolist()
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32632"}}
    assert nf.inspect(geojson(feature(utm), crs=crs))["area"] == pytest.approx(120_000)
    crs["properties"]["name"] = "http://www.opengis.net/def/crs/EPSG/0/32632"
    assert nf.inspect(geojson(feature(utm), crs=crs))["area"] == pytest.approx(120_000)
    with refused("expected [longitude, latitude] in degrees, found [6"):
        nf.inspect(geojson(feature(utm)))
    with refused("crs: expected a known EPSG code"):
        nf.inspect(geojson(feature(utm), crs={"type": "link"}))


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        (
            feature([[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]], Name="pier"),
            "feature 1 ('pier'): expected a valid polygon, but it crosses itself at [1, 1]",
        ),
        (feature(box(0, 0, 9, 9), box(20, 0, 29, 9)), "hole lies outside shell"),
        (feature(ring((0, 0), (9, 9))), "too few points"),
        (feature([[0, 0], [1, "1"], [1, 0]]), "expected a position of two numbers"),
        (feature([0, 0], [1, 1], [1, 0]), "expected 3 or more positions"),
        (feature([0, 0], [1, 1], kind="LineString"), "expected a Polygon or MultiPolygon"),
        (feature(box(0, 0, 9, 9), kind="polygon"), "did you mean 'Polygon'"),
        (feature([[0, 0], [80, 0], [80, 60], [0, 0]]), "past the limit of 2,500 km"),
        ([], "expected a GeoJSON object"),
    ],
)
def test_bad_outlines(shape, message):
    with pytest.raises(nf.InputError, match=f"^bay.geojson.*{re.escape(message)}"):
        nf.read_map(geojson(shape))


def test_text_that_is_not_json(write):
    with refused("a.geojson, line 2: expected JSON"):
        nf.read_map(write("a.geojson", '{"type":\n}'))
    with refused("nested too deeply"):
        nf.read_map(write("a.geojson", "[" * 100_000))


@pytest.mark.parametrize("dtype", [bool, np.uint8, ">f4"])
@pytest.mark.parametrize("shape", [(4, 5), (4, 5, 3)])
def test_arrays_in_two_and_three_dimensions(shape, dtype):
    free = np.ones(shape, bool)
    free[:, 1] = False
    assert np.array_equal(nf.read_map(npy(np.asfortranarray(free, dtype))), free)
    facts = {"shape": list(shape), "free": free.sum(), "components": 2, "units": "cells"}
    assert nf.inspect("grid.npy").items() >= facts.items()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[0, 100]]), "expected true or 1 (free) and false or 0, found 100 at [0, 1]"),
        (np.zeros((2, 2)), "no cell is free"),
        (np.ones(4), "expected numbers with 2 or 3 axes"),
        (np.array([[{}]], object), "expected a whole .npy file of numbers, with no pickles"),
    ],
)
def test_bad_arrays(array, message):
    with refused(f"grid.npy: {message}"):
        nf.read_map(npy(array))


@pytest.mark.parametrize("side", [10**6, 10**10, 10**30])
def test_an_array_that_declares_more_than_it_holds(write, side):
    file = io.BytesIO()
    header = {"descr": "|b1", "fortran_order": False, "shape": (side, side)}
    np.lib.format.write_array_header_1_0(file, header)
    with refused("expected a whole .npy file"):
        nf.read_map(write("grid.npy", file.getvalue() + b"\1"))
