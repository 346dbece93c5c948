"""Reads a ROS occupancy map: a YAML file, and the image that it names."""

import math
import reprlib
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from navbake.errors import LevelError
from navbake.formats.gridmaps.images import Pixels, read_pixels
from navbake.formats.gridmaps.raw_grid import CellType, RawGrid, RawLayer, TypeIndices
from navbake.support.file_watch import watched_by
from navbake.support.text_files import plain_text, read_file, referenced
from navbake.support.warn import warn

_MODES = ("trinary", "scale", "raw")
_REQUIRED_KEYS = ("image", "resolution", "origin", "occupied_thresh", "free_thresh")
_MAX_CHARACTERS = 1 << 16
_OCCUPIED, _UNKNOWN = 100, 101
"""Indices into _CELL_TYPES. Lower ones are percentages, from free_thresh to occupied_thresh."""
_UNKNOWN_GREY = 205
_CELL_TYPES = [
    CellType("free", ("free",), 1.0),
    *(CellType(f"an occupancy of {percent}%", (), 1 + percent / 10) for percent in range(1, _OCCUPIED)),
    CellType("occupied", ("occupied",), is_blocked=True),
    CellType("unknown", ("unknown",), terrain="unknown", is_blocked=True),
]


class _NoAliasLoader(yaml.SafeLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise LevelError("it has a YAML alias, which could grow without bound. Write the value out.")
        return super().compose_node(parent, index)


def read_ros(path: Path, has_origin: bool) -> RawGrid:
    """`has_origin` says that the caller gives its own origin, so the map's yaw is ignored."""
    settings = _settings(path)
    resolution, origin = _number("resolution", settings["resolution"]), settings["origin"]
    if resolution <= 0:
        raise LevelError(f"its resolution is {resolution:g}; it must be above 0.")
    if not isinstance(origin, list) or len(origin) not in (2, 3):
        raise LevelError(f"its origin is {reprlib.repr(origin)}; it must be [x, y, yaw].")
    x, y, yaw = [*(_number("origin", value) for value in origin), 0.0][:3]
    if abs(math.remainder(yaw, math.tau)) > 1e-6 and not has_origin:
        raise LevelError(
            f"its origin has a yaw of {yaw:g}, and a grid cannot be turned. Give origin= (--origin) to work in the "
            "image's own axes."
        )
    if not isinstance(settings["image"], str):
        raise LevelError(f"its image is {reprlib.repr(settings['image'])}; it must be the path of a file.")
    with referenced("image", settings["image"], path) as image:
        pixels = read_pixels(image)
    layer = RawLayer(_occupancy(pixels, settings)[::-1])  # An image's rows run down, and the map's y runs up.
    return RawGrid(_CELL_TYPES, [layer], cell_size=resolution, corner_xy=(x, y), up="z")


def has_image(path: Path, image: Path) -> bool:
    """Whether a ROS map is there, and names this image."""
    try:
        with watched_by(None):  # This does not make the map an input.
            return path.is_file() and image.samefile(path.parent / _settings(path)["image"])
    except (LevelError, OSError, TypeError, ValueError):
        return False


def _settings(path: Path) -> dict[Any, Any]:
    text = plain_text(read_file(path))
    if len(text) > _MAX_CHARACTERS:
        raise LevelError(f"it has {len(text):,} letters, so it is no ROS map. Give the .yaml that map_saver wrote.")
    try:
        settings = yaml.load(text.removeprefix("%YAML:1.0").expandtabs(), _NoAliasLoader)  # OpenCV's invalid header.
    except LevelError:
        raise
    except Exception as error:  # A value with a wrong tag can fail in any way.
        raise LevelError(f"it is not valid YAML ({' '.join(str(error).split())}). Mend that.") from None
    if missing := [key for key in _REQUIRED_KEYS if not isinstance(settings, dict) or key not in settings]:
        raise LevelError(f"it has no {', '.join(missing)}, which a ROS map needs. Give the .yaml that map_saver wrote.")
    return dict(settings)


def _occupancy(pixels: Pixels, settings: dict[Any, Any]) -> TypeIndices:
    """The cell type of each pixel, by the rules of Nav2's map server."""
    free, occupied = (_number(key, settings[key]) for key in ("free_thresh", "occupied_thresh"))
    mode, negate = settings.get("mode", "trinary"), settings.get("negate", 0)
    if not 0 <= free <= occupied <= 1:
        raise LevelError(f"free_thresh is {free:g} and occupied_thresh {occupied:g}; they must rise, within 0 to 1.")
    if not isinstance(mode, str) or mode.lower() not in _MODES:
        raise LevelError(f"its mode is {reprlib.repr(mode)}; it must be one of {', '.join(_MODES)}.")
    if negate not in (0, 1, "0", "1"):
        raise LevelError(f"its negate is {reprlib.repr(negate)}; it must be 0 or 1.")

    shade, is_unknown = pixels.colours.mean(axis=2, dtype=np.float64), pixels.alpha < 255
    if mode.lower() == "raw":
        probability = np.rint(shade * 255 / pixels.white) / 100
        is_unknown |= probability > 1
    else:
        probability = (shade if int(negate) else pixels.white - shade) / pixels.white
    between = np.rint(100 * (probability - free) / (occupied - free or 1)).clip(0, _OCCUPIED - 1).astype(np.uint8)
    indices = np.full(probability.shape, _UNKNOWN, np.uint8) if mode.lower() == "trinary" else between
    indices[probability >= occupied], indices[probability <= free], indices[is_unknown] = _OCCUPIED, 0, _UNKNOWN
    if mode.lower() == "trinary" and not int(negate) and ((shade == _UNKNOWN_GREY) & (indices == 0)).any():
        warn(
            f"free_thresh is {free:g}, so the grey that map_saver writes for unknown cells is open, as it is in ROS. "
            "To close it, set free_thresh to 0.196."
        )
    return indices


def _number(name: str, value: Any) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)  # To YAML 1.1, 5e-2 is text.
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise LevelError(f"its {name} has {reprlib.repr(value)}; it must be a finite number.")
    return number
