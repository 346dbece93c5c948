"""The options of a picture, checked: its colouring, its width, and which floors and region it shows."""

import math
import os
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from navbake.errors import SettingsError
from navbake.pictures.markers import checked_array
from navbake.settings import checked_choice
from navbake.support.arrays import Floats

COLOURS = ("island", "area", "plain")
_WIDTHS = 320, 8000


@dataclass(frozen=True)
class PictureOptions:
    """The options of `draw` that have these names."""

    colour: str = "island"
    floor: int | None = None
    floor_at: float | None = None
    heights: Any = None
    """Once checked, the lowest and the highest."""
    region: Any = None
    """Once checked, two plan pairs or two points."""
    width: int | None = None

    def __post_init__(self) -> None:
        checked_choice("colour", self.colour, COLOURS)
        if sum(choice is not None for choice in (self.floor, self.floor_at, self.heights)) > 1:
            raise SettingsError("floor, floor_at and heights each choose what to show. Give only one of them.")
        if self.floor is not None and not _is_whole(self.floor, 1, math.inf):
            raise SettingsError(f"floor is {reprlib.repr(self.floor)}; it must be a whole number. The lowest is 1.")
        if self.width is not None and not _is_whole(self.width, *_WIDTHS):
            least, most = _WIDTHS
            raise SettingsError(f"width is {reprlib.repr(self.width)}; it must be from {least} to {most} pixels.")
        if self.floor_at is not None:
            object.__setattr__(self, "floor_at", float(checked_array("floor_at", self.floor_at, [()], "a height")))
        if self.heights is not None:
            object.__setattr__(self, "heights", _checked_heights(self.heights))
        if self.region is not None:
            object.__setattr__(self, "region", _checked_region(self.region))


def picture_options(options: Mapping[str, Any]) -> PictureOptions:
    """Of the options of `export`."""
    if options.get("level_scale") is not None and not isinstance(options.get("level"), str | os.PathLike):
        raise SettingsError("level_scale multiplies the coordinates of a level file. Give that file as level.")
    return PictureOptions(**{each.name: options[each.name] for each in fields(PictureOptions) if each.name in options})


def check_area(corners: Floats) -> None:
    """Of a region's two corners. Points can be checked in full only once they are in plan."""
    if (np.ptp(corners, axis=0) > 1e-12 * np.abs(corners).max()).sum() < 2:
        raise SettingsError(f"region is {corners.tolist()}, which has no area in plan. Give two opposite corners.")


def _checked_heights(given: object) -> tuple[float, float]:
    low, high = checked_array("heights", given, [(2,)], "a lowest and a highest height").tolist()
    if low >= high:
        raise SettingsError(f"heights is {(low, high)}; the first must be under the second.")
    return low, high


def _checked_region(given: object) -> Floats:
    wanted = "two opposite corners: four numbers in plan, or two points"
    corners = checked_array("region", given, [(4,), (6,), (2, 2), (2, 3)], wanted).reshape(2, -1)
    check_area(corners)
    return corners


def _is_whole(value: object, least: float, most: float) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and least <= int(value) <= most
