"""A GeoTIFF lies where it says, whatever the box round the map."""

import re
from pathlib import Path

import numpy as np
import pyproj
import pytest
from map_files import DEGREE, box, degrees, feature, geojson, geotiff
from PIL import Image

import nashfleet as nf
from nashfleet.formats.layers import read_layer

pytestmark = pytest.mark.usefixtures("write")

BED = np.array([[9, 9, 9, 9, 9], [9, 1, 2, 3, 9], [9, 4, 5, 6, 9]])
PIXEL = 100 / DEGREE
CORNER = degrees(-100, 300)
NORTH_IS_ALONG_A_ROW = (0.0, PIXEL, 0.0, CORNER[0], PIXEL, *[0.0] * 10, 1.0)


@pytest.fixture(autouse=True)
def coarse_outlines(monkeypatch):
    monkeypatch.setattr("nashfleet.formats.geojson._OWN_CELLS", 10_000)


def bay():
    return geojson(feature(box(0, 0, 301, 199)))


def depths(bed):
    """At the middle of each square of 100 m."""
    water = nf.open_map(bay(), depth=bed, cell=10).original
    places = [[degrees(east, north) for east in (50, 150, 250)] for north in (150, 50)]
    cells = water.frame.whole(water.frame.from_positions(places))
    return water.bottom[cells[..., 0], cells[..., 1]].tolist()


@pytest.mark.parametrize(
    "make",
    [
        lambda: geotiff(BED, CORNER, PIXEL),
        lambda: geotiff(BED, degrees(-40, 255), PIXEL, of_points=True),
        lambda: geotiff(BED, np.add(CORNER, (360, 0)).tolist(), PIXEL),
        lambda: geotiff(BED, pyproj.Proj("EPSG:32632")(*CORNER), 100.0, 32632),
        lambda: geotiff(BED[::-1].T, CORNER, PIXEL, more={34264: NORTH_IS_ALONG_A_ROW}),
        lambda: geotiff(BED * 4, CORNER, PIXEL, more={42112: '<Item role="scale">0.25</Item>'}),
    ],
)
def test_each_way_to_say_where_it_lies(make):
    assert depths(make()) == [[1, 2, 3], [4, 5, 6]]


def test_what_it_does_not_cover_or_know_is_blocked():
    bed = geotiff(BED[:, :3], CORNER, PIXEL, more={42113: "5"})
    assert depths(bed) == [[1, 2, 0], [4, 0, 0]]


def test_a_shoal_of_one_small_pixel_stays():
    bed = np.full((500, 700), 9)
    bed[251, 333] = 1
    water = nf.open_map(bay(), depth=geotiff(bed, degrees(-5, 205), 0.5 / DEGREE), cell=50, layer=1)
    assert np.argwhere(water.free[:3].sum(axis=2) < 9).tolist() == [[2, 3]]


def test_it_is_a_map_by_itself_and_a_layer_of_interest():
    bed = geotiff(BED, CORNER, PIXEL)
    water = nf.open_map(depth=bed)
    assert water.bounds == pytest.approx([*degrees(-100, 0), *degrees(400, 300)], abs=1e-7)
    layer = read_layer(bed, nf.open_map(bay(), cell=99))
    np.testing.assert_allclose(layer, BED[1:, 1:4], atol=0.1)


def test_off_the_earth_it_must_match_the_map_pixel_for_pixel():
    bed = geotiff(BED, CORNER, PIXEL)
    assert np.array_equal(read_layer(bed, nf.open_map([3, 5])), BED)
    with pytest.raises(nf.InputError, match="is placed on the Earth, but map is not"):
        read_layer(bed, nf.open_map([6, 10]))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"corner": (20.0, 0.0)}, "expected a raster on the map, which spans longitude 10 to"),
        ({"code": 32767}, "expected a known EPSG code, found none"),
        ({"more": {33550: None}}, "expected a GeoTIFF with a pixel size and a corner"),
        ({"pixel": 0.0}, "expected a GeoTIFF with a pixel size and a corner"),
        ({"pixel": 1e-9, "corner": degrees(9, 9)}, "past the limit"),
        ({"more": {42112: '<Item role="unittype">ft</Item>'}}, "is in 'ft'; expected metres"),
    ],
)
def test_bad_ones(keys, message):
    with pytest.raises(nf.InputError, match=f"^bed.tif: .*{re.escape(message)}"):
        depths(geotiff(BED, **{"corner": CORNER, "pixel": PIXEL} | keys))


def test_a_tag_of_the_wrong_type_is_damage():
    bed = Path(geotiff(BED, CORNER, PIXEL))
    bed.write_bytes(bed.read_bytes().replace(b"\x11\1\4\0", b"\x11\1\2\0"))  # offsets as text
    with pytest.raises(nf.InputError, match="expected a whole PGM"):
        depths(bed)


@pytest.mark.parametrize("beside", ["bed.pgw", "bed.wld", "bed.png.aux.xml"])
def test_an_image_that_another_file_places_is_not_stretched(write, beside):
    Image.fromarray(np.uint8(BED[1:, 1:4])).save("bed.png")
    write("bed.png.aux.xml", "<PAMDataset><Histograms/></PAMDataset>")
    assert depths("bed.png") == [[1, 2, 3], [4, 5, 6]]
    write(beside, "<GeoTransform>")
    with pytest.raises(nf.InputError, match=f"is placed by {beside}, which is not read"):
        depths("bed.png")
