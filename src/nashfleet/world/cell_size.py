"""The size of cell that suits a map: few enough cells to play on, with the doors still open."""

import math
from collections.abc import Iterator

import numpy as np

from nashfleet.core.arrays import Bools
from nashfleet.world.frame import Map
from nashfleet.world.regions import in_largest_part, label_parts
from nashfleet.world.resampling import FEWEST_LAYERS, resample, round_down

_LEAST_KEPT = 0.75  # of the main part's area; the rest is lost along the walls
MOST_CUT_OFF = 0.005  # of the main part's cells: crumbs behind furniture, but not a room
_MOST_GROWTH = 50  # times the cells asked for, past which half of the main part will do
_STEP = 0.85  # each size that is tried is at most this much of the last


def resample_to_suit(original: Map, cells: int, layer: float | None, largest: float) -> Map:
    """A map of about `cells` free cells, or as many more as keep the main part in one piece.

    Where that takes very many, it is the coarsest that keeps nearly as much of it as any tried.
    """
    main = in_largest_part(label_parts(original.free))
    tried, best = [], 0.0
    for cell in _sizes(original, cells, largest):
        candidate = resample(original, cell, layer)
        kept, cut_off = _losses(candidate, main)
        if kept >= _LEAST_KEPT and cut_off <= MOST_CUT_OFF:
            return candidate
        tried.append((kept, candidate))
        best = max(best, kept)
        # Shallows are lost to the layers, which finer cells would only multiply.
        enough = best >= 0.5 or original.bottom is not None
        if enough and candidate.free.sum() > _MOST_GROWTH * cells:
            break
    return next(candidate for kept, candidate in tried if kept >= 0.9 * best)


def _sizes(original: Map, cells: int, largest: float) -> Iterator[float]:
    """Sizes to try, from the one that gives about `cells` free cells down to the file's own."""
    own = original.cell
    size = own * (original.free.sum() / cells) ** (1 / original.free.ndim)
    if original.bottom is not None:  # deep water has more layers, so it gets fewer columns
        volume = original.bottom[original.free].sum() * own**2
        size = max(size, (volume / (FEWEST_LAYERS * cells)) ** (1 / 3))
    size = min(size / _STEP, largest)  # a step up, since sizes are rounded down
    while size > own:
        # A whole number of pixels makes no wall thicker than it need be.
        whole = float(f"{own * math.floor(size / own + 1e-6):.12g}")
        size = whole if original.outline is None else round_down(size)
        if size > own * 1.001:
            yield size
        size *= _STEP
    yield own if own <= largest else own / math.ceil(own / largest)


def _losses(candidate: Map, main: Bools) -> tuple[float, float]:
    """The share of `main` that stays in one piece, and the share of its cells that is cut off."""
    ratios = candidate.spacing[: main.ndim] / candidate.original.spacing
    free = candidate.free if candidate.free.ndim == main.ndim else candidate.floor
    middles = [
        ((np.arange(count) + 0.5) * ratio).astype(int)
        for count, ratio in zip(free.shape, ratios, strict=True)
    ]
    sizes = np.bincount(label_parts(free)[free & main[np.ix_(*middles)]])
    if not sizes.any():
        return 0.0, 1.0
    return sizes.max() * ratios.prod() / main.sum(), 1 - sizes.max() / sizes.sum()
