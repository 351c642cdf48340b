"""The coordinates that a GIS file names by an EPSG code."""

import numpy as np

from nashfleet.core.arrays import Floats
from nashfleet.core.errors import InputError


class Projection:
    """Converts rows of `[x, y]`, easting first. A code that is unknown is refused as `found`."""

    def __init__(self, code: int | str, place: str, found: str) -> None:
        import pyproj

        try:
            source = pyproj.CRS.from_epsg(code)
            self._transformer = pyproj.Transformer.from_crs(source, 4326, always_xy=True)
        except pyproj.exceptions.ProjError:
            raise InputError(f"{place}: expected a known EPSG code, found {found}") from None
        self.in_degrees = bool(source.is_geographic)

    def to_degrees(self, corners: Floats) -> Floats:
        return np.column_stack(self._transformer.transform(*corners.T))

    def from_degrees(self, degrees: Floats) -> Floats:
        longitudes, latitudes = degrees.T
        points = self._transformer.transform(longitudes, latitudes, direction="INVERSE")
        return np.column_stack(points)


def unwrapped(degrees: Floats, middle: float) -> Floats:
    """Positions with each longitude taken to within 180° of `middle`."""
    return degrees + np.outer(np.round((middle - degrees[:, 0]) / 360), (360, 0))
