"""The options of a picture, checked: its colouring, its width, and which floors and region it shows."""

import math
import reprlib
from dataclasses import dataclass

import numpy as np

from navbake.errors import SettingsError
from navbake.geometry.clip_box import clip_to_box
from navbake.geometry.floors import FloorBand, find_floors, floor_of
from navbake.pictures.drawing import Drawing, box_of
from navbake.pictures.markers import checked_array
from navbake.settings import checked_choice
from navbake.support.arrays import Floats
from navbake.support.formatting import counted, decimal
from navbake.support.warn import warn

COLOURS = ("island", "area", "plain")
_WIDTHS = 320, 8000


@dataclass(frozen=True)
class PictureOptions:
    """The options of `draw` that have these names."""

    colour: str = "island"
    floor: int | None = None
    floor_at: float | None = None
    heights: object = None
    region: object = None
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

    def floors(self, drawing: Drawing) -> tuple[list[FloorBand], list[int]]:
        """All the floors, and the indices of those to show."""
        if self.heights is not None:
            low, high = checked_array("heights", self.heights, [(2,)], "a lowest and a highest height").tolist()
            if low >= high:
                raise SettingsError(f"heights is {(low, high)}; the first must be under the second.")
            return [FloorBand(low, high)], [0]
        floors = find_floors(drawing.floor_triangles(), drawing.headroom)
        if self.floor_at is not None:
            return floors, [floor_of(floors, float(checked_array("floor_at", self.floor_at, [()], "a height")))]
        if self.floor is not None and self.floor > len(floors):
            raise SettingsError(f"floor is {self.floor}, but this ground has {counted(len(floors), 'floor')}.")
        return floors, list(range(len(floors))) if self.floor is None else [self.floor - 1]

    def xy_box(self, drawing: Drawing) -> Floats:
        """The lowest and highest corner in plan of what is shown, in the Z-up frame."""
        if self.region is None:
            low, high = drawing.box[:, :2]
            margin = max(0.03 * (high - low).max(), drawing.headroom / 2)
            return np.array([low - margin, high + margin])
        wanted = "two opposite corners: four numbers in plan, or two points"
        corners = checked_array("region", self.region, [(4,), (6,), (2, 2), (2, 3)], wanted).reshape(2, -1)
        if corners.shape == (2, 3):
            corners = corners[:, [0, 2 if drawing.up == "y" else 1]]
        if not (np.ptp(corners, axis=0) > 1e-12 * np.abs(corners).max()).all():
            raise SettingsError(f"region is {corners.tolist()} in plan, which has no area. Give two opposite corners.")
        mirror = 1, -1 if drawing.up == "y" else 1
        box, ground = np.sort(corners * mirror, axis=0), drawing.floor_triangles()[..., :2]
        if len(ground) and not len(clip_to_box(ground, box)[0]):
            whole = np.sort(box_of(ground.reshape(-1, 2)) * mirror, axis=0)
            asked, within = (",".join(map(decimal, each.ravel().tolist())) for each in (corners, whole))
            warn(f"The region {asked} holds no ground. In plan, the ground lies within {within}.")
        return box


def _is_whole(value: object, least: float, most: float) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and least <= int(value) <= most
