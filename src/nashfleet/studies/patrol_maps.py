"""Three maps of 400 free cells, which differ in convexity.

Žunić and Rosin (2004) measure that as the least, over all rotations of a shape, of

    the perimeter of its upright bounding box / its own perimeter, in the L₁ metric

A square of side s with slots of depth d cut into it has 4s / (4s + 2·Σd).
"""

import numpy as np

from nashfleet.core.arrays import Bools


def _slotted(*slots: tuple[slice, slice]) -> Bools:
    free = np.ones((24, 24), np.bool_)
    for slot in slots:
        free[slot] = False
    return free


def paper_maps() -> dict[str, Bools]:
    """An open square, a bay with two arms, and a winding channel."""
    at = np.s_
    return {
        "open": np.ones((20, 20), np.bool_),
        "bay": _slotted(at[:16, 6:17]),
        "channel": _slotted(at[:16, 3:6], at[8:, 8:11], at[:16, 14:16], at[8:, 18:21]),
    }


def convexity(free: Bools) -> float:
    """The measure for the polygon that a map's free cells make, over whole degrees."""
    padded = np.pad(free, 1)
    edges = sum(int(np.count_nonzero(np.diff(padded, axis=axis))) for axis in (0, 1))
    corners = (np.argwhere(free)[:, None] + np.argwhere(np.ones((2, 2)))).reshape(-1, 2)
    angles = np.radians(np.arange(90))
    cos, sin = np.cos(angles), np.sin(angles)
    box = 2 * (np.ptp(corners @ [cos, sin], axis=0) + np.ptp(corners @ [-sin, cos], axis=0))
    return float((box / (edges * (cos + sin))).min())
