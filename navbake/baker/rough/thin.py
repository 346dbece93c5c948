"""Writes the faces that stand for a tile's rough ones, so that the later phases cost by the cell. Lengths are in cells.

The ground of a patch becomes the hull of what lies within the roughness of its plane. All that blocks a body on it
becomes one more hull, which hangs over the ground. So a wall is never opened, and even a wire keeps its place.
"""

import numpy as np

from navbake.baker.buffers import collect_trimmed
from navbake.baker.config import DX, DY, TOUCH, BakeConfig
from navbake.baker.input.faces import CAP, DEGENERATE, FACE, WALKABLE, WALL
from navbake.baker.rough.hulls import Slabs, hull_polygon
from navbake.baker.rough.patches import Patches, patch_beside, smooth_height
from navbake.baker.rough.planes import smooth_ground
from navbake.baker.rough.slabs import body_slabs, ground_slabs
from navbake.geometry.clip import NO_TAG, scratch_polygons, set_vertex
from navbake.geometry.vectors import Pair, minus, norm, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, joined

_INSET = TOUCH / 4
"""Each face keeps this far inside its cell, so that it has one raw span."""
_MIN_WIDTH = 8 * TOUCH
"""That of a hull with no area."""
_OBSTACLE_ERROR, _GROUND_ERROR = 1 / 3, 1 / 16
"""Of the roughness: how far a side of a hull may move, to save a corner. A notch in a ledge costs ground."""
_OPEN, _JOINED = 1, 0
"""Tags of a hull's sides."""


def thin_faces(faces: Records, config: BakeConfig) -> Records:
    """The faces of solids come along as caps, which only tell what is inside."""
    patches, hull = smooth_ground(faces, config), scratch_polygons(1)[0]
    bodies = body_slabs(faces, patches, config)
    obstacles = collect_trimmed(_add_obstacles, FACE, len(bodies.records), bodies, config, hull)
    edges = ground_slabs(faces, patches, config)
    ground = collect_trimmed(_add_grounds, FACE, 3 * len(patches.records), patches, edges, config, hull)
    solids = faces.take(np.flatnonzero(faces["solid"] >= 0))
    solids["kind"] = CAP
    return joined(ground, obstacles, solids)


@kernel
def _add_grounds(patches: Patches, slabs: Slabs, config: BakeConfig, hull: Records, out: Records) -> int:
    """Writes the faces of each patch: its whole cell, or the hull of its slab. Returns their number."""
    count = slot = 0
    for index in range(len(patches.records)):
        patch, corners = patches.records[index], 4
        if patch.kind == DEGENERATE:
            continue
        for corner in range(4):
            set_vertex(hull[corner], patch.x + (1 if 0 < corner < 3 else 0), patch.y + corner // 2, 0.0, NO_TAG)
        if not patch.is_full:
            corners, slot = hull_polygon(slabs, slot, _GROUND_ERROR * config.roughness, hull), slot + 1
        for corner in range(corners):
            vertex, following = hull[corner], hull[(corner + 1) % corners]
            vertex.z = smooth_height(patch, vertex.x, vertex.y)
            vertex.tag = _JOINED if _is_joined(patches, patch, position(vertex), position(following), config) else _OPEN
        _inset(hull, corners, (patch.x + 0, patch.y + 0), _INSET)
        count = _add_fan(hull, corners, patch.kind, (patch.plane.slope_x, patch.plane.slope_y), out, count)
    return count


@helper
def _is_joined(patches: Patches, patch: Record, start: Pair, end: Pair, config: BakeConfig) -> bool:
    """Whether a side of a hull needs no ledge test: the next cell has ground, or this one has a wall."""
    if patch.is_blocked:
        return True
    x, y = (start[0] + end[0]) / 2 - patch.x - 0.5, (start[1] + end[1]) / 2 - patch.y - 0.5
    for direction in range(4 if patch.kind == WALKABLE else 0):
        if x * DX[direction] + y * DY[direction] > 0.5 - _INSET:
            other = patch_beside(patches, patch, direction, 1, config.climb / 2)
            return bool(other >= 0 and patches.records[other].kind == WALKABLE)
    return False


@kernel
def _add_obstacles(slabs: Slabs, config: BakeConfig, hull: Records, out: Records) -> int:
    """Writes the hull of each slab as level faces, and returns their number.

    They block the patch, and any ground that is a step higher. Higher still, they could block the floor above it.
    """
    count = 0
    for index in range(len(slabs.records)):
        slab, corners = slabs.records[index], hull_polygon(slabs, index, _OBSTACLE_ERROR * config.roughness, hull)
        _inset(hull, corners, (slab.x + 0, slab.y + 0), 2 * _MIN_WIDTH)
        corners = _widened(hull, corners)
        lowest = slab.within[0] - slab.low + config.climb + 4 * TOUCH
        height = max(lowest, min(slab.top, lowest + config.climb + config.roughness, slab.within[1] - 4 * TOUCH))
        for corner in range(corners):
            hull[corner].z, hull[corner].tag = height, _OPEN
        count = _add_fan(hull, corners, WALL, (0.0, 0.0), out, count)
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
        face.kind, face.facing, face.is_step, face.solid, face.bottom = kind, 1, False, -1, np.inf
        count += 1
    return count
