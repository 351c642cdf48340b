"""A damaged file is read, or refused with one message. `NASHFLEET_FUZZ=5000` tries harder."""

import os
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from map_files import npy, ros_map

import nashfleet as nf

TRIES = int(os.environ.get("NASHFLEET_FUZZ", 40))
EXAMPLES = Path(nf.__file__).parent / "examples"
STORED = Path(__file__).parent / "format_1"

TOKEN = re.compile(rb"[\w.+-]+|[\s\S]")
ODD = [
    *b"0 -1 1 2 0.5 1e-320 1e308 1e999 nan inf -inf 1/0 true null x * : , ; = # [] {} [[]]".split(),
    *(b"", b" ", b"\n", b'"', b'""', b"[", b"]", b"{", b"}", b"\0", b"\xff", "٣²".encode()),
    *(b"9" * 12, b"9" * 30, b"9" * 5000, b"[" * 3000, b"2020-01-01", b"False", rb"\u0000"),
]
GAME = """NFG 1 R "t" { "a" "b" } { { "x" "y" } { "u" "v" } } ""
{ { "win" 1, 1/2 } { "lose" -1 0.5 } } 1 2 0 1"""


def damaged(data, draw):
    tokens = TOKEN.findall(re.sub(rb"(?m)^# .*\n", b"", data))
    for _ in range(draw.choice([1, 1, 2, 4])):
        words = [place for place, token in enumerate(tokens) if len(token) > 1 or token.isalnum()]
        at = draw.choice(words) if words and draw.random() < 0.7 else draw.randint(0, len(tokens))
        span = tokens[at : at + draw.randint(1, 12)]
        match draw.randrange(10):
            case 0:
                del tokens[at : at + len(span)]
            case 1:
                tokens[at:at] = span
            case 2:
                del tokens[at:]
            case 3 | 4:
                tokens[at : at + 1] = [draw.choice(tokens or ODD)]
            case _:
                tokens[at : at + 1] = [draw.choice(ODD)]
    return b"".join(tokens)


def survives(target, opened):
    """Damage `target` again and again, and inspect `opened`, which is it or names it."""
    whole, draw, refused = Path(target).read_bytes(), random.Random(str(target)), 0
    nf.inspect(opened)
    for _ in range(TRIES):
        Path(target).write_bytes(data := damaged(whole, draw))
        try:
            nf.inspect(opened)
        except nf.InputError as error:
            refused += 1
            assert str(error).startswith(str(opened)) and "\n" not in str(error), data[:2000]
        except Exception as error:
            error.add_note(f"{target} held {data[:2000]!r}")
            raise
    assert refused


@pytest.mark.parametrize(
    "file", sorted(str(file.relative_to(EXAMPLES)) for file in EXAMPLES.glob("*/*"))
)
def test_each_file_of_each_example(file, write):
    shutil.copytree(EXAMPLES / Path(file).parent, Path(file).parent)
    survives(file, Path(file).with_name("scenario.toml"))


def test_a_gambit_game(write):
    survives(write("game.nfg", GAME), "game.nfg")


@pytest.mark.parametrize("target", ["floor.yaml", "floor.pgm"])
def test_a_ros_map(target, write):
    survives(target, ros_map(np.ones((3, 4), bool), image="floor.pgm"))


def test_an_array(write):
    survives(npy(np.ones((3, 4), bool)), "grid.npy")


@pytest.mark.parametrize("name", ["policy.json", "tasks.npz"])
def test_what_was_stored(name, write):
    survives(shutil.copy(STORED / name, name), name)
