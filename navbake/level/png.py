"""Reads a grey PNG as a heightmap."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from navbake.errors import LevelError
from navbake.level.heightmap import check_heightmap_size, heightmap_triangles
from navbake.level.labelled_geometry import LabelledGeometry
from navbake.level.names import Label
from navbake.settings import Up
from navbake.support.text_files import read_file

_WHITE = 65535
_MAX_TINT = 2 * 257
"""Converting a colour profile can leave the channels of a grey this far apart."""
_LOW_BYTES = {"RGB;16B": ("RGB;16L", [0, 1, 2]), "RGBA;16B": ("RGBA;16L", [0, 1, 2]), "LA;16B": ("RGBA", [1, 1, 1])}
"""Pillow keeps only the high bytes of these raw modes. For each, the raw mode and channels that hold the low bytes."""


def read_png(path: Path, up: Up, pixel_size: float | None, white_height: float | None) -> LabelledGeometry:
    """Black is at height 0, and a pixel that is more than half transparent is a hole."""
    if pixel_size is None or white_height is None:
        raise LevelError(
            "a heightmap needs both pixel_size (--pixel-size), the distance between pixels, and white_height "
            "(--white-height), the height of white above black. If the image is a grid, read it with 'navbake grid'."
        )
    colours, is_hole = _read_pixels(read_file(path))
    for row, column in np.argwhere((np.ptp(colours, axis=2) > _MAX_TINT) & ~is_hole)[:1]:
        raise LevelError(
            f"it is in colour, first at column {column}, row {row}; a heightmap is grey. Export the heights "
            "themselves, as 16-bit greyscale."
        )
    heights = np.where(is_hole, np.nan, colours.mean(axis=2) / _WHITE * white_height)
    vertices, faces = heightmap_triangles(heights, pixel_size, (0, 0, 0), up)
    return LabelledGeometry(vertices, faces, [Label()], np.zeros(len(faces), np.int32))


def _read_pixels(content: bytes) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of large sizes, which are checked here.
            return _pixels(content)
    except (LevelError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise LevelError("it has too many pixels. Crop it, or scale it down.") from None
    except UnidentifiedImageError:
        raise LevelError("it is not a PNG image, or its start is damaged. Save it as PNG.") from None
    except Exception as error:  # Pillow's decoders raise nearly anything at a damaged file.
        raise LevelError(f"the image is cut off or damaged ({error}). Save it again.") from None


def _pixels(content: bytes) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """(rows, columns, channels) from 0 to `_WHITE`, and the holes."""
    image: Any = Image.open(io.BytesIO(content), formats=["PNG"])
    check_heightmap_size(image.height, image.width)
    if image.is_animated:
        raise LevelError("it has several frames. Save the one that is the heightmap.")
    *tile, raw_mode = image.tile[0]
    transparent = image.info.get("transparency", -1)
    if raw_mode == "I;16B":
        grey = np.asarray(image)
        return grey[..., None], grey == transparent
    if raw_mode not in _LOW_BYTES:
        channels = np.asarray(image.convert("RGBA"))
        return channels[..., :3] * np.uint16(257), channels[..., 3] < 128
    low_mode, low_channels = _LOW_BYTES[raw_mode]
    again: Any = Image.open(io.BytesIO(content), formats=["PNG"])
    again.tile = [(*tile, low_mode)]
    high = np.asarray(image)
    colours = high[..., :3] * np.uint16(256) + np.asarray(again)[..., low_channels]
    return colours, high[..., 3] < 128 if image.mode == "RGBA" else (colours == transparent).all(axis=2)
