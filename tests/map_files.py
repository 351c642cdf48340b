"""Small map files, written into the folder of the `write` fixture."""

import json
import math
from pathlib import Path

import numpy as np
from PIL import Image, TiffImagePlugin

DEGREE = 6_371_008.8 * math.pi / 180  # metres, along a meridian
YAML = {
    "image": "floor.png",
    "resolution": 0.1,
    "origin": [0, 0, 0],
    "negate": 0,
    "occupied_thresh": 0.65,
    "free_thresh": 0.196,
}


def ros_map(pixels, **keys):
    """Pixels may be true (white) and false. A key that is None is left out."""
    pixels = np.asarray(pixels)
    if pixels.dtype != np.uint16:
        pixels = (pixels * 254 if pixels.dtype == bool else pixels).astype(np.uint8)
    keys = YAML | keys
    Image.fromarray(pixels).save(keys["image"])
    Path("floor.yaml").write_text("".join(f"{k}: {v}\n" for k, v in keys.items() if v is not None))
    return "floor.yaml"


def degrees(east, north):
    """The place so many metres from 10° east on the equator."""
    return [10 + east / DEGREE, north / DEGREE]


def ring(*corners):
    return [degrees(*corner) for corner in (*corners, corners[0])]


def box(west, south, east, north):
    return ring((west, south), (east, south), (east, north), (west, north))


def feature(*rings, kind="Polygon", **properties):
    geometry = {"type": kind, "coordinates": list(rings)}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def geojson(*features, name="bay.geojson", **members):
    document = {"type": "FeatureCollection", "features": features, **members}
    Path(name).write_text(json.dumps(document))
    return name


def geotiff(values, corner, pixel, code=4326, of_points=False, more=None):
    """`corner` is the north-west one. `more` has further tags, and None for any to leave out."""
    model, key = (2, 2048) if code == 4326 else (1, 3072)
    keys = 1, 1, 0, 3, 1024, 0, 1, model, 1025, 0, 1, 1 + of_points, key, 0, 1, code
    tags = {33550: (pixel, pixel, 0.0), 33922: (0.0, 0.0, 0.0, *corner, 0.0), 34735: keys}
    info = TiffImagePlugin.ImageFileDirectory_v2()
    for tag, value in (tags | (more or {})).items():
        if value is not None:
            info[tag] = value
    Image.fromarray(np.float32(values)).save("bed.tif", tiffinfo=info)
    return "bed.tif"


def npy(array, name="grid.npy"):
    np.save(name, array)
    return name
