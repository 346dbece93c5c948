"""The occupancy maps of ROS: a YAML file, and the image that it names."""

import math
import reprlib
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from navbake.errors import LevelError
from navbake.formats.gridmaps.images import Pixels, read_pixels
from navbake.formats.gridmaps.raw_grid import Codes, Kind, Layer, Sheet
from navbake.formats.gridmaps.references import referenced
from navbake.support.text_files import plain_text, read_file
from navbake.support.warn import warn

_MODES = ("trinary", "scale", "raw")
_KEYS = ("image", "resolution", "origin", "occupied_thresh", "free_thresh")
_MOST_BYTES = 1 << 16
_OCCUPIED, _UNKNOWN = 100, 101
"""The codes below these are the percentage of the way from free to occupied."""
_UNKNOWN_GREY = 205
_KINDS = [
    Kind("free", ("free",), 1.0),
    *(Kind(f"an occupancy of {share}%", (), 1 + share / 10) for share in range(1, _OCCUPIED)),
    Kind("occupied", ("occupied",), is_blocked=True),
    Kind("unknown", ("unknown",), terrain="unknown", is_blocked=True),
]


class _Loader(yaml.SafeLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise LevelError("it has a YAML alias, which could grow without bound. Write the value out.")
        return super().compose_node(parent, index)


def read_ros(path: Path, is_placed: bool) -> Sheet:
    """`is_placed` says that the caller has an origin of its own, so a turned one does not matter."""
    settings = _settings(path)
    resolution, origin = _number("resolution", settings["resolution"]), settings["origin"]
    if resolution <= 0:
        raise LevelError(f"its resolution is {resolution:g}; it must be above 0.")
    if not isinstance(origin, list) or len(origin) not in (2, 3):
        raise LevelError(f"its origin is {reprlib.repr(origin)}; it must be [x, y, yaw].")
    x, y, yaw = [*(_number("origin", value) for value in origin), 0.0][:3]
    if abs(math.remainder(yaw, math.tau)) > 1e-6 and not is_placed:
        raise LevelError(
            f"its origin has a yaw of {yaw:g}, and a grid cannot be turned. Give origin= (--origin) to work in the "
            "image's own axes."
        )
    if not isinstance(settings["image"], str):
        raise LevelError(f"its image is {reprlib.repr(settings['image'])}; it must be the path of a file.")
    with referenced("image", settings["image"], path) as image:
        pixels = read_pixels(image)
    # An image's rows run down, and the map's y runs up.
    return Sheet(_KINDS, [Layer(_occupancy(pixels, settings)[::-1])], cell_size=resolution, corner=(x, y), up="z")


def _settings(path: Path) -> dict[Any, Any]:
    text = plain_text(read_file(path))
    if len(text) > _MOST_BYTES:
        raise LevelError(f"it has {len(text):,} letters, so it is no ROS map. Give the .yaml that map_saver wrote.")
    try:
        settings = yaml.load(text.removeprefix("%YAML:1.0").expandtabs(), _Loader)  # OpenCV begins with that.
    except LevelError:
        raise
    except Exception as error:  # A value with a wrong tag can fail in any way.
        raise LevelError(f"it is not valid YAML ({' '.join(str(error).split())}). Mend that.") from None
    if missing := [key for key in _KEYS if not isinstance(settings, dict) or key not in settings]:
        raise LevelError(f"it has no {', '.join(missing)}, which a ROS map needs. Give the .yaml that map_saver wrote.")
    return dict(settings)


def _occupancy(pixels: Pixels, settings: dict[Any, Any]) -> Codes:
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
        chance = np.rint(shade * 255 / pixels.white) / 100
        is_unknown |= chance > 1
    else:
        chance = (shade if int(negate) else pixels.white - shade) / pixels.white
    between = np.rint(100 * (chance - free) / (occupied - free or 1)).clip(0, _OCCUPIED - 1).astype(np.uint8)
    codes = np.full(chance.shape, _UNKNOWN, np.uint8) if mode.lower() == "trinary" else between
    codes[chance < free], codes[chance > occupied], codes[is_unknown] = 0, _OCCUPIED, _UNKNOWN
    if mode.lower() == "trinary" and not int(negate) and ((shade == _UNKNOWN_GREY) & (codes == 0)).any():
        warn(
            f"free_thresh is {free:g}, so the grey that map_saver writes for unknown cells is open, as it is in ROS. "
            "To close it, set free_thresh to 0.196."
        )
    return codes


def _number(name: str, value: Any) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)  # To YAML 1.1, 5e-2 is text.
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise LevelError(f"its {name} has {reprlib.repr(value)}; it must be a finite number.")
    return number
