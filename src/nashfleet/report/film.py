"""A replay as a GIF or an MP4."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from nashfleet.core.errors import InputError
from nashfleet.formats.files import written_whole
from nashfleet.report.document import Replay
from nashfleet.report.palette import COLOURS

log = logging.getLogger("nashfleet")

Paint = Callable[[int], Image.Image]

_MOST_FRAMES = {".gif": 300, ".mp4": 1500}
_RATES = {"patrol": 20, "choices": 2}  # frames a second
_COLOURS = 255  # a GIF keeps one more to mean "as before"
_SAMPLES = 6  # frames from which a GIF's colours are chosen


def save_film(path: Path, replay: Replay, first: int, last: int | None, layer: int | None) -> None:
    """Film the rounds from `first` to `last`, thinned if they are many."""
    rounds, ending = replay.rounds, path.suffix.lower()
    last = rounds[-1] if last is None else last
    frames = [frame for frame, round in enumerate(rounds) if first <= round <= last]
    if not frames:
        has = f"it has {len(rounds):,} frames, from round {rounds[0]} to {rounds[-1]:,}"
        raise InputError(f"the replay has no frame from round {first:,} to {last:,}; {has}")
    paint, shown = replay.painter(layer), frames[:: -(-len(frames) // _MOST_FRAMES[ending])]
    if len(shown) < len(frames):
        span = rounds[frames[-1]] - rounds[frames[0]] + 1
        log.info(f"{path} is thinned to {len(shown):,} of {span:,} rounds")
    with written_whole(path) as file:
        (_write_gif if ending == ".gif" else _write_mp4)(file, paint, shown, _RATES[replay.kind])


def _write_gif(file: BinaryIO, paint: Paint, frames: Sequence[int], rate: int) -> None:
    """With one palette and no dither, a frame costs only the pixels that changed."""
    samples = [np.asarray(paint(frame)) for frame in frames[:: -(-len(frames) // _SAMPLES)]]
    palette = Image.fromarray(np.vstack(samples)).quantize(
        _COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1
    )

    # Pillow matches colours only roughly, so the one that it takes for the paper is made exact.
    paper, colours = (
        Image.new("RGB", (1, 1), COLOURS["paper"]),
        bytearray(palette.getpalette() or ()),
    )
    at = 3 * paper.quantize(palette=palette).tobytes()[0]
    colours[at : at + 3] = paper.tobytes()

    def indexed(frame: int) -> Image.Image:
        picture = paint(frame).quantize(palette=palette, dither=Image.Dither.NONE)
        picture.putpalette(colours)
        return picture

    rest = map(indexed, frames[1:])
    indexed(frames[0]).save(
        file, "gif", save_all=True, append_images=rest, duration=1000 // rate, loop=0
    )


def _write_mp4(file: BinaryIO, paint: Paint, frames: Sequence[int], rate: int) -> None:
    import av

    with av.open(file, "w", format="mp4") as film:
        stream = film.add_stream("h264", rate=rate)
        stream.cctx.width, stream.cctx.height = paint(frames[0]).size
        stream.cctx.pix_fmt = "yuv420p"  # the one that every player knows
        for frame in frames:
            film.mux(stream.encode(av.VideoFrame.from_image(paint(frame))))
        film.mux(stream.encode())
