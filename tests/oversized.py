"""Files that are past a limit: vast by declaration, packed, or deeply nested."""

import gzip
import io
import json
import struct
import zipfile
import zlib

import numpy as np

TASKS = '[game]\nkind = "assignment"\nrobots = 5\ntasks = 5\n'
AREA = '[game]\nkind = "patrol"\nmap = [9, 9]\nrobots = 2\n'
PLAN = "agents: 2\ndiscount: 1\nvalues: reward\nstates: {}\nstart: uniform\nactions:\n2\n2\n"
PLAN += "observations:\n2\n2\n"
ROS = "image: floor.png\nresolution: 0.1\norigin: [0, 0, 0]\nnegate: 0\n"
ROS += "occupied_thresh: 0.65\nfree_thresh: 0.2\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
DEEP = "[" * 100_000 + "]" * 100_000


def declared_array(shape):
    header = {"descr": "|b1", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


def declared_png(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">2I5B", side, side, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(bytes(99)))


def zipped(member, head, mebibytes=0):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(member, "w") as inside,
    ):
        inside.writelines([head, *[bytes(2**20)] * mebibytes])
    return file.getvalue()


FILES = {
    "wide.map": lambda: "type octile\nheight 1000000\nwidth 1000000\nmap\n.\n",
    "wide.npy": lambda: declared_array((10**6, 10**6)),
    "wide.nfg": lambda: 'NFG 1 R "" { "" "" "" } { 100000 100000 100000 } 1',
    "wide.dpomdp": lambda: PLAN.format(10**9),
    "wide.npz": lambda: zipped("format.npy", declared_array((10**15,))),
    "packed.npz": lambda: zipped("format.npy", declared_array((300 << 20,)), 300),
    "packed.xlsx": lambda: zipped("xl/sharedStrings.xml", b"<", 300),
    "packed.dpomdp.gz": lambda: gzip.compress(bytes(2**20)) * 5000,
    "picture.yaml": lambda: ROS,
    "aliases.yaml": lambda: LAUGHS + ROS.replace("[0, 0, 0]", "*a40"),
    "deep.yaml": lambda: ROS.replace("[0, 0, 0]", "[" * 9000),
    "long.yaml": lambda: ROS + "a: [" + "0, " * 10**6,
    "deep.geojson": lambda: json.dumps({"type": "Polygon", "coordinates": 0}).replace("0", DEEP),
    "deep.toml": lambda: f"seed = {DEEP}",
    "robots.toml": lambda: TASKS.replace("robots = 5", "robots = 1000000000"),
    "pairs.toml": lambda: TASKS.replace("= 5\ntasks = 5", "= 60000\ntasks = 1000000"),
    "runs.toml": lambda: f"runs = {10**12}\n{TASKS}",
    "cells.toml": lambda: AREA.replace("9, 9", "100000, 100000"),
    "fine.toml": lambda: AREA + "resolution = 1.0\ncell = 1e-6\n",
    "sight.toml": lambda: AREA.replace("9, 9", "500, 500") + "footprint = { radius = 1e6 }\n",
}


def write_oversized(folder, name):
    (folder / "floor.png").write_bytes(declared_png(12_000))
    data = FILES[name]()
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder / name
