"""Sums up the ground in each cell as patches, one for each surface there. Lengths are in cells.

Like Recast's spans, they merge as the faces come, so their memory follows the cells and not the faces.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.buffers import collect_trimmed
from navbake.baker.config import DX, DY, BakeConfig
from navbake.baker.input.faces import DEGENERATE, WALKABLE, corner_of, value_range, vertical_hit, xy_area
from navbake.baker.rough.cells import QUANTUM, cells_in_row, clip_to_cell, clip_to_row, is_small, quantized, rows_of
from navbake.geometry.clip import Z, extent, scratch_polygons
from navbake.geometry.vectors import Pair, Triple, orient2d, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

_PLANE = layout(z="f8", slope_x="f8", slope_y="f8")
"""`z` is the height at the cell's centre."""
PATCH = layout(
    low="f8",
    high="f8",
    area="f8",  # In plan. With small faces, it is only right on average.
    centroid="3f8",  # In plan, from the cell's centre.
    slope="2f8",  # The mean over its area.
    squared_slope="f8",  # Likewise.
    corner_z="f8",  # At the south-west corner of the cell; -inf if it has no face there.
    fit=_PLANE,  # Through the patches round it.
    fit_error="f8",  # The root mean square of their distances from it; infinite if they are too few.
    plane=_PLANE,  # The smooth ground that it is part of.
    x="i2",
    y="i2",
    kind="i1",  # That of its faces: WALKABLE or STEEP, or DEGENERATE if it gets none.
    is_fitted="?",  # Its plane is a fit, and not its own.
    is_full="?",  # It covers its cell.
    is_blocked="?",
)
_SUMS = layout(low="f8", high="f8", corner_z="f8", sums="7f8", below="i8")
"""A patch in the making. The sums are of its area, and of the area times its centroid, slope and squared slope."""


class Patches(NamedTuple):
    start: Ints
    """Column c has the patches from start[c] up to start[c + 1], highest first."""
    records: Records
    width: int


class _Columns(NamedTuple):
    top: Ints
    """Starts each column's `below` list."""
    width: int
    max_gap: float
    """Faces that are further apart in height are in different patches."""


def find_patches(faces: Records, config: BakeConfig) -> Patches:
    columns = _Columns(np.empty(config.width**2, np.int32), config.width, config.roughness / 2)
    sums = collect_trimmed(_sum_faces, _SUMS, config.width**2 + len(faces), faces, columns, scratch_polygons(3))
    patches = Patches(np.empty(config.width**2 + 1, np.int32), np.zeros(len(sums), PATCH), config.width)
    _list_patches(columns.top, sums, patches)
    return patches._replace(records=patches.records[: patches.start[-1]])


@helper
def smooth_height(patch: Record, x: float, y: float) -> float:
    plane = patch.plane
    return float(plane.z + plane.slope_x * (x - patch.x - 0.5) + plane.slope_y * (y - patch.y - 0.5))


@helper
def own_slope(patch: Record) -> Pair:
    return patch.slope[0], patch.slope[1]


@helper
def spread_of(patch: Record) -> float:
    """How far its plane rises from the centre of a cell to the highest corner."""
    return float(abs(patch.plane.slope_x) + abs(patch.plane.slope_y)) / 2


@helper
def take_plane(patch: Record, source: Record, plane: Record) -> None:
    """Extends one of the planes of `source` to a patch."""
    patch.plane.slope_x, patch.plane.slope_y = plane.slope_x, plane.slope_y
    patch.plane.z = plane.z + plane.slope_x * (patch.x - source.x) + plane.slope_y * (patch.y - source.y)


@helper
def patches_at(patches: Patches, x: int, y: int) -> tuple[int, int]:
    """The range of a cell's patches, which is empty off the grid."""
    start, _, width = patches
    return (start[y * width + x] + 0, start[y * width + x + 1] + 0) if 0 <= x < width and 0 <= y < width else (0, 0)


@kernel
def _sum_faces(faces: Records, columns: _Columns, polygons: Records, out: Records) -> int:
    """Adds each walkable face to a patch in each of its cells. Returns the number of patches that were started."""
    for column in range(len(columns.top)):
        columns.top[column] = -1
    count = 0
    for index in range(len(faces)):
        face = faces[index]
        if face.kind != WALKABLE:
            continue
        if is_small(face):
            if count + 7 >= len(out):
                return len(out)
            count = _add_small(face, columns, out, count)
            continue
        for y in range(*rows_of(face, columns.width)):
            if count + columns.width >= len(out):
                return len(out)
            corners = clip_to_row(face, y, polygons)
            for x in range(*cells_in_row(face, corners, columns.width, polygons)):
                count = _add_part(face, x, y, polygons[1], clip_to_cell(corners, x, polygons), columns, out, count)
    return count


@helper
def _add_small(face: Record, columns: _Columns, out: Records, count: int) -> int:
    """Adds a third of a face at each of its corners, and its height at the corner of a cell, if it covers one."""
    heights, width = value_range(face.z), columns.width
    area = xy_area(face) / 3
    patch, latest = -1, -1
    for corner in range(3):
        x, y, z = corner_of(face, corner)
        if 0 <= x < width and 0 <= y < width:
            column = int(y) * width + int(x)
            if column != latest:
                patch, count = _patch_for(column, heights, columns, out, count)
                latest = column
            _add_sample(out[patch], face, area, (x - int(x) - 0.5, y - int(y) - 0.5, z))
    (west, east), (south, north) = value_range(face.x), value_range(face.y)
    corner_x, corner_y = math.floor(east), math.floor(north)
    height = vertical_hit(face, float(corner_x), float(corner_y)) if west <= corner_x and south <= corner_y else -np.inf
    for around in range(4 if height > -np.inf else 0):  # Each of these cells has some of it, if none of its corners.
        cell_x, cell_y = corner_x - around % 2, corner_y - around // 2
        if 0 <= cell_x < width and 0 <= cell_y < width:
            patch, count = _patch_for(cell_y * width + cell_x, heights, columns, out, count)
            _add_sample(out[patch], face, 0.0, (around % 2 - 0.5, around // 2 - 0.5, height))
            out[patch].corner_z = max(out[patch].corner_z, height if around == 0 else -np.inf)
    return count


@helper
def _add_part(
    face: Record, x: int, y: int, part: Records, corners: int, columns: _Columns, out: Records, count: int
) -> int:
    """Adds the part of a face that is in one cell."""
    area = east = north = up = 0.0
    for last in range(2, corners):
        a, b, c = part[0], part[last - 1], part[last]
        third = abs(orient2d(position(a), position(b), position(c))) / 6
        area, up = area + 3 * third, up + third * (a.z + b.z + c.z)
        east, north = east + third * (a.x + b.x + c.x), north + third * (a.y + b.y + c.y)
    if area > 0:
        patch, count = _patch_for(y * columns.width + x, extent(part, corners, Z), columns, out, count)
        _add_sample(out[patch], face, area, (east / area - x - 0.5, north / area - y - 0.5, up / area))
        out[patch].corner_z = max(out[patch].corner_z, vertical_hit(face, float(x), float(y)))
    return count


@helper
def _add_sample(patch: Record, face: Record, area: float, point: Triple) -> None:
    weight, sums = max(quantized(area), QUANTUM), patch.sums
    p, q = face.slope_x, face.slope_y
    for slot, value in enumerate((1.0, point[0], point[1], point[2], p, q, p * p + q * q)):
        sums[slot] += weight * quantized(value)


@helper
def _patch_for(column: int, heights: Pair, columns: _Columns, out: Records, count: int) -> tuple[int, int]:
    """The column's patch at a range of heights, and the new count. It is started, or widened and merged with others."""
    (low, high), above, index = heights, -1, columns.top[column] + 0
    while index >= 0 and out[index].low - columns.max_gap > high:
        above, index = index, out[index].below
    if index < 0 or out[index].high + columns.max_gap < low:
        patch = out[count]
        patch.low, patch.high, patch.corner_z, patch.below = low, high, -np.inf, index
        for slot in range(len(patch.sums)):
            patch.sums[slot] = 0.0
        if above < 0:
            columns.top[column] = count
        else:
            out[above].below = count
        return count, count + 1
    patch = out[index]
    patch.low, patch.high = min(patch.low, low), max(patch.high, high)
    while patch.below >= 0 and out[patch.below].high + columns.max_gap >= patch.low:
        other = out[patch.below]
        patch.low, patch.corner_z, patch.below = (
            min(patch.low, other.low),
            max(patch.corner_z, other.corner_z),
            other.below,
        )
        for slot in range(len(patch.sums)):
            patch.sums[slot] += other.sums[slot]
    return index, count


@kernel
def _list_patches(top: Ints, sums: Records, patches: Patches) -> None:
    """Turns the sums into patches, column by column."""
    start, records, width = patches
    count = start[0] = 0
    for column in range(len(top)):
        index = top[column] + 0
        while index >= 0:
            found, index = sums[index], sums[index].below
            patch, count, area = records[count], count + 1, found.sums[0]
            patch.low, patch.high, patch.corner_z, patch.area = found.low, found.high, found.corner_z, area
            patch.x, patch.y = column % width, column // width
            for axis in range(3):
                patch.centroid[axis] = found.sums[1 + axis] / area
            patch.slope[0], patch.slope[1] = found.sums[4] / area, found.sums[5] / area
            patch.squared_slope = found.sums[6] / area
        start[column + 1] = count


@helper
def patch_beside(patches: Patches, patch: Record, direction: int, steps: int, max_step: float) -> int:
    """A patch with faces that is so many cells away, and whose plane meets this one's within a step; or -1."""
    x, y = patch.x + steps * DX[direction], patch.y + steps * DY[direction]
    middle_x, middle_y = (patch.x + x + 1) / 2, (patch.y + y + 1) / 2
    for index in range(*patches_at(patches, x, y)):
        other = patches.records[index]
        step = smooth_height(other, middle_x, middle_y) - smooth_height(patch, middle_x, middle_y)
        if other.kind != DEGENERATE and abs(step) <= max_step:
            return index
    return -1
