"""Writes the faces that stand for a tile's rough ones, so that the later phases cost by the cell. Lengths are in cells.

The ground of a patch becomes the hull of what lies within the roughness of its plane. All that blocks a body on it
becomes one more hull, which hangs just over a step. So a wall is never opened, and even a wire keeps its place.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.config import DX, DY, EAST, NORTH, TOUCH, UNWALKABLE_STEP, BakeConfig
from navbake.baker.heightfield.rasterize import Heightfield, in_column, rasterize
from navbake.baker.input.faces import CAP, DEGENERATE, FACE, UNWALKABLE, WALKABLE, WALL
from navbake.baker.rough.patches import Patches, clip_to_cell, find_patches, quantized, smooth_height
from navbake.baker.rough.planes import smooth_patches
from navbake.geometry.clip import NO_TAG, clip_in_place, scratch_polygons, set_vertex
from navbake.geometry.hull import coarse_hull
from navbake.geometry.vectors import Pair, minus, norm, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, joined
from navbake.support.arrays import Floats

_INSET = TOUCH / 4
"""Each face keeps this far inside its cell, so that it has one raw span."""
_MIN_WIDTH = 8 * TOUCH
"""That of a hull with no area."""
_MAX_CORNERS = 10
"""Of a triangle that is clipped to a cell and to a range of heights."""
_OPEN, _JOINED = 1, 0
"""Tags of a hull's sides."""


class _Scratch(NamedTuple):
    points: Floats
    hull: Records
    polygon: Records
    spare: Records


def thin_faces(faces: Records, box: Floats, config: BakeConfig) -> Records:
    """The faces of solids come along as caps, which only tell what is inside."""
    heightfield = rasterize(faces, box, config, near_ground=False)
    patches = find_patches(heightfield, config)
    smooth_patches(patches, config)
    points = np.empty((_MAX_CORNERS * int(np.diff(heightfield.start[::2]).max()), 2))
    scratch = _Scratch(points, *scratch_polygons(3))
    thinned = collect(_thin, FACE, 5 * len(patches.records), heightfield, patches, config, scratch)
    solids = faces.compress(faces["solid"] >= 0)
    solids["kind"] = CAP
    return joined(thinned, solids)


@kernel
def _thin(heightfield: Heightfield, patches: Patches, config: BakeConfig, scratch: _Scratch, out: Records) -> int:
    """Writes the ground of each patch, and what blocks it, in its own cell and across any crack. Counts the faces."""
    count = 0
    for index in range(len(patches.records)):
        patch = patches.records[index]
        if patch.kind == DEGENERATE:
            continue
        count = _add_ground(heightfield, patches, patch, config, scratch, out, count)
        count = _add_obstacle(heightfield, patch, (patch.x + 0, patch.y + 0), config, scratch, out, count)
        for direction in range(EAST, NORTH + 1 if config.max_gap > 1 else 0):
            for step in range(1, _steps_to_ground(patches, patch, direction, config)):
                cell = patch.x + step * DX[direction], patch.y + step * DY[direction]
                count = _add_obstacle(heightfield, patch, cell, config, scratch, out, count)
    return count


@helper
def _patch_beside(patches: Patches, patch: Record, direction: int, steps: int, max_step: float) -> int:
    """A patch with faces that is so many cells away, and whose plane meets this one's within a step; or -1."""
    (start, records, width), x, y = patches, patch.x + steps * DX[direction], patch.y + steps * DY[direction]
    if min(x, y) >= 0 and max(x, y) < width:
        middle_x, middle_y = (patch.x + x + 1) / 2, (patch.y + y + 1) / 2
        for index in range(start[y * width + x], start[y * width + x + 1]):
            step = smooth_height(records[index], middle_x, middle_y) - smooth_height(patch, middle_x, middle_y)
            if records[index].kind != DEGENERATE and abs(step) <= max_step:
                return index
    return -1


@helper
def _steps_to_ground(patches: Patches, patch: Record, direction: int, config: BakeConfig) -> int:
    """How many cells away the ground goes on; 0 if that is beyond any crack that could be bridged."""
    for steps in range(1, math.ceil(math.sqrt(2) * config.max_gap) + 2):
        if _patch_beside(patches, patch, direction, steps, config.climb + config.roughness) >= 0:
            return steps
    return 0


@helper
def _add_ground(
    heightfield: Heightfield,
    patches: Patches,
    patch: Record,
    config: BakeConfig,
    scratch: _Scratch,
    out: Records,
    count: int,
) -> int:
    hull, corners, points = scratch.hull, 4, 0
    if patch.is_full:
        for corner in range(4):
            set_vertex(hull[corner], patch.x + (1 if 0 < corner < 3 else 0), patch.y + corner // 2, 0.0, NO_TAG)
    else:
        for raw in range(patch.first_raw, patch.end_raw):
            face, cell = heightfield.faces[heightfield.raw_spans[raw].face], (patch.x + 0, patch.y + 0)
            points = _add_points(face, cell, patch, -config.roughness, config.roughness, scratch, points)
        corners = coarse_hull(scratch.points, points, config.roughness / 8, hull)
    for corner in range(corners):
        vertex, following = hull[corner], hull[(corner + 1) % corners]
        vertex.z = smooth_height(patch, vertex.x, vertex.y)
        vertex.tag = _JOINED if _is_joined(patches, patch, position(vertex), position(following), config) else _OPEN
    _inset(hull, corners, (patch.x + 0, patch.y + 0), _INSET)
    return _add_fan(hull, corners, patch.kind, (patch.plane.slope_x, patch.plane.slope_y), out, count)


@helper
def _is_joined(patches: Patches, patch: Record, start: Pair, end: Pair, config: BakeConfig) -> bool:
    """Whether a side of a hull lies along a full patch of the same ground, which spares it the ledge test."""
    x, y = (start[0] + end[0]) / 2 - patch.x - 0.5, (start[1] + end[1]) / 2 - patch.y - 0.5
    for direction in range(4 if patch.kind == WALKABLE else 0):
        if x * DX[direction] + y * DY[direction] > 0.5 - _INSET:
            other = _patch_beside(patches, patch, direction, 1, config.climb / 2)
            return bool(other >= 0 and patches.records[other].is_full and patches.records[other].kind == WALKABLE)
    return False


@helper
def _add_obstacle(
    heightfield: Heightfield,
    patch: Record,
    cell: tuple[int, int],
    config: BakeConfig,
    scratch: _Scratch,
    out: Records,
    count: int,
) -> int:
    """Appends the hull of all in a cell that is within the height of a body on the patch's plane."""
    ground = smooth_height(patch, cell[0] + 0.5, cell[1] + 0.5)
    spread = (abs(patch.plane.slope_x) + abs(patch.plane.slope_y)) / 2
    # Ground that is a little over the climb has patches of its own, which decide.
    step, hull, points = max(config.climb, config.roughness / 2) + config.roughness, scratch.hull, 0
    first, _, end = in_column(heightfield.start, cell[1] * config.width + cell[0])
    for index in range(first, end):
        raw = heightfield.raw_spans[index]
        if raw.high > ground - spread and raw.low < ground + spread + config.height:
            face = heightfield.faces[raw.face]
            low = UNWALKABLE_STEP if face.kind == UNWALKABLE else step
            if raw.high > ground - spread + low and face.kind != CAP and face.kind != DEGENERATE:
                points = _add_points(face, cell, patch, low, config.height, scratch, points)
    corners = coarse_hull(scratch.points, points, config.roughness / 4, hull)
    _inset(hull, corners, cell, 2 * _MIN_WIDTH)
    corners = _widened(hull, corners)
    for corner in range(corners):
        hull[corner].z, hull[corner].tag = ground + spread + config.climb + 4 * TOUCH, _OPEN
    return _add_fan(hull, corners, WALL, (0.0, 0.0), out, count)


@helper
def _add_points(
    face: Record, cell: tuple[int, int], patch: Record, low: float, high: float, scratch: _Scratch, count: int
) -> int:
    """Appends the corners of the part of a face that is in a cell, and from `low` to `high` over the patch's plane."""
    points, _, polygon, spare = scratch
    corners = clip_to_cell(face, cell[0], cell[1], polygon, spare)
    for corner in range(corners):
        polygon[corner].z -= smooth_height(patch, polygon[corner].x, polygon[corner].y)
    corners = clip_in_place(polygon, corners, 0.0, 0.0, 1.0, low, NO_TAG, spare)
    for corner in range(min(clip_in_place(polygon, corners, 0.0, 0.0, -1.0, -high, NO_TAG, spare), _MAX_CORNERS)):
        points[count, 0], points[count, 1] = quantized(polygon[corner].x), quantized(polygon[corner].y)
        count += 1
    return count


@helper
def _inset(hull: Records, corners: int, cell: tuple[int, int], inset: float) -> None:
    """Shrinks a hull towards the centre of its cell."""
    for corner in range(corners):
        hull[corner].x -= 2 * inset * (hull[corner].x - cell[0] - 0.5)
        hull[corner].y -= 2 * inset * (hull[corner].y - cell[1] - 0.5)


@helper
def _widened(hull: Records, corners: int) -> int:
    """Makes a thin triangle of a hull that is a point or a line."""
    if corners == 1:
        set_vertex(hull[1], hull[0].x + _MIN_WIDTH, hull[0].y, 0.0, NO_TAG)
    if corners == 1 or corners == 2:
        x, y = minus(position(hull[1]), position(hull[0]))
        scale = TOUCH / norm((x, y))
        set_vertex(hull[2], hull[1].x - y * scale, hull[1].y + x * scale, 0.0, NO_TAG)
        return 3
    return corners


@helper
def _add_fan(hull: Records, corners: int, kind: int, slope: Pair, out: Records, count: int) -> int:
    """Appends a hull as faces. The new count may exceed the capacity of `out`."""
    for last in range(2, corners):
        face = out[min(count, len(out) - 1)]
        for corner, index in enumerate((0, last - 1, last)):
            face.x[corner], face.y[corner], face.z[corner] = hull[index].x, hull[index].y, hull[index].z
            face.crease[corner] = corner == 1 or last == (2 if corner == 0 else corners - 1)
            face.open[corner] = face.crease[corner] and hull[index].tag == _OPEN
        face.slope_x, face.slope_y = slope
        face.kind, face.facing, face.solid, face.bottom = kind, 1, -1, np.inf
        count += 1
    return count
