"""Features joined into shapes of a frame's points."""

import itertools
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.affinity import translate

from nashfleet.core.errors import InputError
from nashfleet.formats.features import Feature
from nashfleet.formats.projections import unwrapped
from nashfleet.world.frame import Frame

_LONGEST_EDGE = 0.02  # degrees: an edge is straight in those, so it bends when it is projected
_AROUND = (179, 40)  # degrees from the centre: more than any map, but not the antipode


def merge(features: list[Feature], frame: Frame) -> Any:
    """Features in a frame's positions as one shape of its points."""
    return merge_each([features], frame)[0]


def merge_each(groups: list[list[Feature]], frame: Frame) -> Any:
    """An array with such a shape for each group."""
    features = [feature for group in groups for feature in group]
    require_sound(features, frame.centre is not None)
    shapes = np.array([feature.shape for feature in features], object)
    if frame.centre is not None:
        shapes = _repaired(_about(shapes, *frame.centre))
    # Joined in degrees, neighbours leave no crack between them, even at the 180th meridian.
    spans = itertools.pairwise(itertools.accumulate(map(len, groups), initial=0))
    joined = np.array([shapely.union_all(shapes[first:last]) for first, last in spans], object)
    if frame.centre is None:
        return joined
    return _repaired(shapely.transform(shapely.segmentize(joined, _LONGEST_EDGE), frame.project))


def require_sound(features: list[Feature], on_earth: bool) -> None:
    """Refuse a polygon that crosses itself, and degrees that cannot be degrees."""
    shapes = np.array([feature.shape for feature in features], object)
    corners, owners = shapely.get_coordinates(shapes, return_index=True)
    if on_earth and (wild := ~(abs(corners) <= (360, 90)).all(axis=1)).any():
        raise InputError(
            f"{features[owners[wild.argmax()]].place}: expected [longitude, latitude] in degrees, "
            f"found {corners[wild.argmax()].tolist()}"
        )
    if not (valid := shapely.is_valid(shapes)).all():
        place, shape, _ = features[valid.argmin()]
        cause, _, spot = shapely.is_valid_reason(shape).lower().rstrip("]").partition("[")
        cause = "it crosses itself" if "self-intersection" in cause else cause
        raise InputError(
            f"{place}: expected a valid {shape.geom_type.lower()}, "
            f"but {cause} at [{spot.replace(' ', ', ')}]"
        )


def _about(shapes: NDArray[Any], longitude: float, latitude: float) -> Any:
    """Shapes with longitudes that run on from this one, past 180° if need be.

    Moved corner by corner, a continent or a mask of the whole world would fold over, so those are
    moved whole and cut to size.
    """
    moved = shapely.transform(shapes, lambda degrees: unwrapped(degrees, longitude))
    before, after = (shapely.bounds(some) @ (-1, 0, 1, 0) for some in (shapes, moved))
    centre = np.array([longitude, latitude])
    window = shapely.box(*(centre - _AROUND), *(centre + _AROUND))
    for wide in np.flatnonzero((before >= 360) | (after > 90)):
        copies = [translate(shapes[wide], turn) for turn in (-360, 0, 360)]
        moved[wide] = shapely.union_all(shapely.intersection(copies, window))
    return moved


def _repaired(shapes: Any) -> Any:
    """Rounding can push a hole that touches its shore across it."""
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    return shapes
