"""The floors and the region of a drawing that a picture shows."""

import numpy as np

from navbake.errors import SettingsError
from navbake.geometry.clip_box import clip_to_box
from navbake.geometry.floors import FloorBand, find_floors, floor_of
from navbake.pictures.drawing import Drawing, box_of
from navbake.pictures.options import PictureOptions, check_area
from navbake.support.arrays import Floats
from navbake.support.formatting import counted, decimal
from navbake.support.warn import warn


def shown_floors(drawing: Drawing, options: PictureOptions) -> tuple[list[FloorBand], list[int]]:
    """All the floors, and the indices of those to show."""
    if options.heights is not None:
        return [FloorBand(*options.heights)], [0]
    floors = find_floors(drawing.floor_triangles(), drawing.headroom)
    if options.floor_at is not None:
        return floors, [floor_of(floors, options.floor_at)]
    if options.floor is not None and options.floor > len(floors):
        raise SettingsError(f"floor is {options.floor}, but this ground has {counted(len(floors), 'floor')}.")
    return floors, list(range(len(floors))) if options.floor is None else [options.floor - 1]


def shown_box(drawing: Drawing, options: PictureOptions) -> Floats:
    """The lowest and highest corner in plan, in the Z-up frame."""
    if (corners := options.region) is None:
        low, high = drawing.box[:, :2]
        margin = max(0.03 * (high - low).max(), drawing.headroom / 2)
        return np.array([low - margin, high + margin])
    if corners.shape == (2, 3):
        corners = corners[:, [0, 2 if drawing.up == "y" else 1]]
        check_area(corners)
    mirror = 1, -1 if drawing.up == "y" else 1
    box, ground = np.sort(corners * mirror, axis=0), drawing.floor_triangles()[..., :2]
    if len(ground) and not len(clip_to_box(ground, box)[0]):
        whole = np.sort(box_of(ground.reshape(-1, 2)) * mirror, axis=0)
        asked, within = (",".join(map(decimal, each.ravel().tolist())) for each in (corners, whole))
        warn(f"The region {asked} holds no ground. In plan, the ground lies within {within}.")
    return box
