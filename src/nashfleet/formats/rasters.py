"""Arrays of numbers from `.npy` files and images. Sizes are checked before any data is read."""

import tokenize
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nashfleet.core.errors import InputError
from nashfleet.core.limits import MAX_MAP_CELLS
from nashfleet.formats.inputs import input_at
from nashfleet.world.frame import require_room

IMAGE_ENDINGS = (".png", ".pgm", ".ppm", ".pbm", ".bmp", ".jpg", ".jpeg", ".gif", ".tif", ".tiff")
_IMAGE_FORMATS = ("PNG", "PPM", "BMP", "JPEG", "GIF", "TIFF")


class Picture(NamedTuple):
    """An image as `[row, column]`, row 0 being its top line."""

    grey: NDArray[Any]  # of a colour, its luma
    opacity: NDArray[Any] | None  # if the file has any
    white: int  # the largest that either can be
    plain: bool  # whether `grey` is the very numbers in the file
    tags: Mapping[int, Any]  # of a TIFF


def read_array(path: Path) -> NDArray[Any]:
    """The numbers of a `.npy` file with 2 or 3 axes."""
    try:
        with np.errstate(over="ignore"):  # of the size that a broken header declares
            array = np.lib.format.open_memmap(input_at(path), mode="r")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except (TypeError, ValueError, OverflowError, SyntaxError, tokenize.TokenError):
        raise InputError(
            f"{path}: expected a whole .npy file of numbers, with no pickles"
        ) from None
    if array.ndim not in (2, 3) or array.dtype.kind not in "biuf" or not array.size:
        found = f"{array.dtype} of shape {list(array.shape)}"
        raise InputError(f"{path}: expected numbers with 2 or 3 axes, found {found}")
    require_room(array.shape, path)
    return np.array(array, order="C")


def read_picture(path: Path) -> Picture:
    """The pixels of an image."""
    from PIL import Image

    try:
        # Pillow warns of large images, which are checked here, and of odd metadata.
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(input_at(path), formats=_IMAGE_FORMATS) as image,
        ):
            require_room(image.size[::-1], path)
            return _pixels(image)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f"{path}: past the limit of {MAX_MAP_CELLS:,} pixels") from None
    except (OSError, ValueError, SyntaxError, TypeError, OverflowError) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"{path}: cannot be read: {reason}") from None
        raise InputError(
            f"{path}: expected a whole PGM, PNG, BMP, JPEG, GIF or TIFF image, with at most "
            "32 bits to a number"
        ) from None


def _pixels(image: Any) -> Picture:
    stored = image.format in ("PNG", "TIFF")  # Pillow stretches a PGM's numbers to the full range
    tags = dict(getattr(image, "tag_v2", {}))
    if image.mode == "F":
        return Picture(np.asarray(image), None, 1, stored, tags)
    if image.mode.startswith("I"):
        grey, clear = np.asarray(image), image.info.get("transparency")
        opacity = None if clear is None else (grey != clear) * 65535
        return Picture(grey, opacity, 65535, stored, tags)
    if not image.has_transparency_data:
        return Picture(
            np.asarray(image.convert("L")), None, 255, stored and image.mode == "L", tags
        )
    grey, opacity = map(np.asarray, image.convert("LA").split())
    return Picture(grey, opacity, 255, False, tags)
