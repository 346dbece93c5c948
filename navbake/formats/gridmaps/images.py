"""Reads an image as a grid, with a cell for each pixel."""

import io
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from navbake.errors import LevelError, SettingsError
from navbake.formats.gridmaps.raw_grid import MAX_CELLS, CellType, RawGrid, RawLayer, check_size
from navbake.settings import checked_number
from navbake.support.text_files import read_file
from navbake.support.warn import warn

_FORMATS = ("PNG", "PPM", "BMP", "GIF", "TIFF", "JPEG", "WEBP", "TGA")
"""Pillow has more, but some of those run external programs."""
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_MAX_COLOURS = 4096
_TRANSPARENT, _BLACK, _WHITE = -1, 0, 0xFFFFFF


class Pixels(NamedTuple):
    colours: NDArray[Any]
    """(rows, columns, 3), from 0 to `white`."""
    white: float
    alpha: NDArray[np.uint8]


def read_image(path: Path, by_colour: bool, *, threshold: float | None = None, invert: bool = False) -> RawGrid:
    """Light pixels are open. With `by_colour`, each colour is a cell type instead, whose cost the caller gives."""
    if by_colour and threshold is not None:
        raise SettingsError("threshold and colours both say which pixels are open. Give one or the other.")
    min_brightness = 0.5 if threshold is None else checked_number("threshold", threshold)
    if min_brightness > 1:
        raise SettingsError(f"threshold is {min_brightness:g}; it must be a share of white, above 0 and at most 1.")
    pixels = read_pixels(path)
    if by_colour:
        return _by_colour(pixels, invert)
    if threshold is None and path.suffix.lower() == ".pgm" and path.with_suffix(".yaml").is_file():
        warn(f"{path.name} is read as a plain image, so unknown grey is open. If it is a ROS map, load its .yaml.")
    is_light = pixels.colours @ _LUMA >= (min_brightness - 1e-6) * pixels.white
    cell_types = [
        CellType("dark", ("dark",), 1.0, is_blocked=not invert),
        CellType("light", ("light",), 1.0, is_blocked=invert),
        _cell_type(_TRANSPARENT, invert),
    ]
    return RawGrid(cell_types, [RawLayer(np.where(pixels.alpha < 128, np.uint8(2), is_light))])


def read_pixels(path: Path) -> Pixels:
    content = read_file(path)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow warns of large sizes, which are checked here, and of metadata.
            with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
                check_size(*image.size, "the image")
                if getattr(image, "is_animated", False) and image.format != "MPO":
                    raise LevelError("it has several frames or pages. Save the one that is the map.")
                return _pixels_of(ImageOps.exif_transpose(image) or image)
    except (LevelError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise LevelError(f"the image is past the limit of {MAX_CELLS:,} cells. Crop it, or scale it down.") from None
    except UnidentifiedImageError:
        raise LevelError(f"it is no image in a format that is read ({', '.join(_FORMATS)}). Save it as PNG.") from None
    except Exception as error:  # Pillow's decoders raise nearly anything at a damaged file.
        raise LevelError(f"the image is cut off or damaged ({error}). Save it again.") from None


def _pixels_of(image: Image.Image) -> Pixels:
    if not image.mode.startswith(("I", "F")):
        channels = np.asarray(image.convert("RGBA"))
        return Pixels(channels[..., :3], 255.0, channels[..., 3])
    # Converting these would clip them to 8 bits, not scale them.
    grey, white = np.asarray(image).astype(np.float32), 1.0 if image.mode == "F" else 65535.0
    if not 0 <= grey.min() <= grey.max() <= white:
        raise LevelError(f"its pixels run from {grey.min():g} to {grey.max():g}, not 0 to {white:g}. Save it as PNG.")
    alpha = np.where(grey == image.info.get("transparency", -1), np.uint8(0), np.uint8(255))
    return Pixels(np.broadcast_to(grey[..., None], (*grey.shape, 3)), white, alpha)


def _by_colour(pixels: Pixels, invert: bool) -> RawGrid:
    packed = np.zeros(pixels.alpha.shape, np.int32)
    for channel in range(3):
        packed = packed << 8 | np.rint(pixels.colours[..., channel] * np.float32(255 / pixels.white)).astype(np.int32)
    packed[pixels.alpha < 128] = _TRANSPARENT
    colours = np.unique(packed)
    if len(colours) > _MAX_COLOURS:
        raise LevelError(
            f"it has {len(colours):,} colours, too many to price one by one. Save it as a PNG in flat colours, or "
            "give a threshold instead."
        )
    cell_types = [_cell_type(colour, invert) for colour in colours.tolist()]
    return RawGrid(cell_types, [RawLayer(np.searchsorted(colours, packed))])


def _cell_type(colour: int, invert: bool) -> CellType:
    if colour == _TRANSPARENT:
        return CellType("transparent", ("transparent",), is_blocked=True)
    wall, ground = (_WHITE, _BLACK) if invert else (_BLACK, _WHITE)
    name = f"#{colour:06x}"
    return CellType(f"the colour {name}", (name,), 1.0 if colour == ground else None, is_blocked=colour == wall)
