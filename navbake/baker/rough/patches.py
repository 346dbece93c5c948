"""Sums up the ground in each cell as patches, one for each surface there. Lengths are in cells."""

from typing import NamedTuple

import numpy as np

from navbake.baker.config import ROUNDING, BakeConfig
from navbake.baker.heightfield.rasterize import Heightfield, in_column
from navbake.baker.input.faces import load_face
from navbake.geometry.clip import NO_TAG, clip_in_place, scratch_polygons
from navbake.geometry.vectors import orient2d, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

PLANE = layout(z="f8", slope_x="f8", slope_y="f8", error="f8")
"""`z` is the height at the cell's centre. `error` is the root mean square of the ground's distance from the plane."""
PATCH = np.dtype(
    [
        ("area", "f8"),  # In plan.
        ("centroid", "3f8"),  # From the cell's centre, in plan.
        ("slope", "2f8"),  # The mean over its area.
        ("corner_z", "4f8"),  # Counter-clockwise from the south-west corner of the cell; -inf where it has no face.
        ("fit", PLANE),  # Through the patches round it.
        ("plane", PLANE),  # The smooth ground that it is part of.
        ("first_raw", "i4"),
        ("end_raw", "i4"),
        ("x", "i2"),
        ("y", "i2"),
        ("kind", "i1"),  # That of its faces: WALKABLE or STEEP, or DEGENERATE if it is too small to have any.
        ("is_full", "?"),  # It covers its cell.
    ],
    align=True,
)
_QUANTUM = 2.0**-20


class Patches(NamedTuple):
    start: Ints
    """Column c has the patches from start[c] up to start[c + 1], highest first."""
    records: Records
    width: int


def find_patches(heightfield: Heightfield, config: BakeConfig) -> Patches:
    start = np.empty(config.width**2 + 1, np.int32)
    patches = Patches(start, np.zeros(int(np.diff(heightfield.start)[1::2].sum()), PATCH), config.width)
    _find_patches(heightfield, config.roughness / 2, patches, *scratch_polygons(2))
    return patches._replace(records=patches.records[: start[-1]])


@helper
def quantized(value: float) -> float:
    """Sums of such values are exact, so that the order of the level's triangles changes nothing."""
    return float(np.rint(value / _QUANTUM) * _QUANTUM)


@helper
def smooth_height(patch: Record, x: float, y: float) -> float:
    plane = patch.plane
    return float(plane.z + plane.slope_x * (x - patch.x - 0.5) + plane.slope_y * (y - patch.y - 0.5))


@helper
def clip_to_cell(face: Record, x: int, y: int, out: Records, spare: Records) -> int:
    load_face(face, out)
    corners = clip_in_place(out, 3, 0.0, 1.0, 0.0, float(y), NO_TAG, spare)
    corners = clip_in_place(out, corners, 0.0, -1.0, 0.0, -y - 1.0, NO_TAG, spare)
    corners = clip_in_place(out, corners, 1.0, 0.0, 0.0, float(x), NO_TAG, spare)
    return clip_in_place(out, corners, -1.0, 0.0, 0.0, -x - 1.0, NO_TAG, spare)


@kernel
def _find_patches(heightfield: Heightfield, max_gap: float, patches: Patches, polygon: Records, spare: Records) -> None:
    """Gathers each column's walkable raw spans into patches, from the top down, up to a gap in height."""
    (faces, raw_start, raw_spans), (start, records, width) = heightfield, patches
    count = start[0] = 0
    for column in range(width * width):
        _, index, end = in_column(raw_start, column)
        while index < end:
            patch, low = records[count], raw_spans[index].low
            patch.x, patch.y, patch.first_raw = column % width, column // width, index
            for corner in range(4):
                patch.corner_z[corner] = -np.inf
            while index < end and raw_spans[index].high >= low - max_gap:
                face, low = faces[raw_spans[index].face], min(low, raw_spans[index].low)
                _add_part(patch, face, polygon, clip_to_cell(face, patch.x, patch.y, polygon, spare))
                index += 1
            patch.end_raw = index
            if patch.area > 0:
                for axis in range(3):
                    patch.centroid[axis] /= patch.area
                patch.slope[0], patch.slope[1] = patch.slope[0] / patch.area, patch.slope[1] / patch.area
                count += 1
        start[column + 1] = count


@helper
def _add_part(patch: Record, face: Record, part: Records, corners: int) -> None:
    """Adds the part of a face that is in the cell to the patch's sums."""
    area = x = y = z = 0.0
    for index in range(corners):
        a, b, c = part[0], part[max(index - 1, 0)], part[index]
        fan = abs(orient2d(position(a), position(b), position(c))) / 2
        area, x, y, z = (
            area + fan,
            x + fan * (a.x + b.x + c.x),
            y + fan * (a.y + b.y + c.y),
            z + fan * (a.z + b.z + c.z),
        )
        dx, dy = c.x - patch.x - 0.5, c.y - patch.y - 0.5
        if min(abs(dx), abs(dy)) > 0.5 - ROUNDING:
            corner = (1 if dx > 0 else 0) if dy < 0 else (2 if dx > 0 else 3)
            patch.corner_z[corner] = max(patch.corner_z[corner], c.z)
    weight = quantized(area)
    if weight > 0:
        patch.area += weight
        patch.centroid[0] += weight * quantized(x / (3 * area) - patch.x - 0.5)
        patch.centroid[1] += weight * quantized(y / (3 * area) - patch.y - 0.5)
        patch.centroid[2] += weight * quantized(z / (3 * area))
        patch.slope[0] += weight * quantized(face.slope_x)
        patch.slope[1] += weight * quantized(face.slope_y)
