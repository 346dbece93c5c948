"""Gathers, in one pass over the faces, the convex hull in plan of what lies at some heights over a patch.

A hull is kept as its furthest point in each of 16 directions. That is exact for a straight wall or a pole, and cuts a
curve by at most a twentieth of a cell. Lengths are in cells.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.config import UNWALKABLE_STEP, BakeConfig
from navbake.baker.heightfield.bands import cells_between
from navbake.baker.input.faces import CAP, DEGENERATE, UNWALKABLE, WALKABLE, corner_of, longest_side, value_range
from navbake.baker.rough.cells import cells_in_row, clip_to_cell, clip_to_row, is_small, quantized, rows_of
from navbake.baker.rough.patches import smooth_height
from navbake.geometry.clip import NO_TAG, clip_in_place, set_vertex
from navbake.geometry.vectors import Triple, lerp3, minus3, position, segment_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Floats, Ints

_HALF_TURN = np.array([(1, 0), (2, 1), (1, 1), (1, 2), (0, 1), (-1, 2), (-1, 1), (-2, 1)])
_DIRECTIONS = 2 * len(_HALF_TURN)
_BITS = 17
"""Of a coordinate within a cell. A key packs a point's reach in some direction, its x and its y."""
_SCALE, _MASK = 1 << (_BITS - 1), (1 << _BITS) - 1
_MAX_SPACING, _MAX_SAMPLES = 0.75, 6
"""Of the points along an edge. A body comes less than 2% of its radius nearer between two than to either."""
_SEEN = 1 << 12
SLAB = layout(
    low="f8",  # Over the patch's plane.
    high="f8",
    lowest="f8",  # The heights that it reaches in its cell.
    highest="f8",
    within="2f8",  # The heights that it holds all over its cell.
    top="f8",  # The highest point of what is in it.
    patch="i4",
    next_in_column="i4",
    hull="i4",  # -1 while nothing is in it.
    x="i2",
    y="i2",
)
"""The space between two planes in one cell."""
HULL = layout(keys=f"{_DIRECTIONS}i8")
"""The greatest key in each direction of a half turn, and then the least."""


class Slabs(NamedTuple):
    first: Ints
    """Starts each column's `next_in_column` list."""
    records: Records
    hulls: Records
    heights: Floats
    """(columns, 2): the lowest and highest that the slabs reach in the 3 by 3 cells round each column."""


@kernel
def gather_hulls(
    faces: Records, patches: Records, slabs: Slabs, is_ground: bool, config: BakeConfig, polygons: Records
) -> None:
    """Grows the hull of each slab round the parts of the faces that are in it; for ground, of the walkable faces."""
    width, used, seen = config.width, 0, np.full(_SEEN, np.nan)
    _index_by_column(slabs, width)
    spacing = min(2 * config.roughness, _MAX_SPACING)
    # Sampling is quicker than clipping. But ground must reach the sides of its cell, and no body may fit within a face.
    max_sampled = 0.0 if is_ground else min(_MAX_SAMPLES * spacing, 2 * config.radius)
    for index in range(len(faces)):
        face = faces[index]
        if face.kind == CAP or face.kind == DEGENERATE or (is_ground and face.kind != WALKABLE):
            continue
        if _misses_all(face, slabs.heights, width):
            continue
        if face.kind != UNWALKABLE and longest_side(face) < max_sampled:
            used = _add_samples(face, spacing, patches, slabs, seen, width, used)
            continue
        low, high = value_range(face.z)
        for y in range(*rows_of(face, width)):
            corners = -1 if is_small(face) else clip_to_row(face, y, polygons)  # A small one waits for a slab.
            for x in range(*cells_in_row(face, corners, width, polygons)):
                slot = slabs.first[y * width + x]
                while slot >= 0:
                    slab = slabs.records[slot]
                    if (high > slab.lowest or face.kind == UNWALKABLE) and low < slab.highest:
                        corners = clip_to_row(face, y, polygons) if corners < 0 else corners
                        used = _add_part(face, corners, slab, patches[slab.patch], slabs.hulls, polygons, used)
                    slot = slab.next_in_column


@helper
def _index_by_column(slabs: Slabs, width: int) -> None:
    """Fills in `first` and `heights`."""
    heights = slabs.heights
    for column in range(width * width):
        slabs.first[column], heights[column, 0], heights[column, 1] = -1, np.inf, -np.inf
    for slot in range(len(slabs.records)):
        slab = slabs.records[slot]
        slab.next_in_column, slabs.first[slab.y * width + slab.x] = slabs.first[slab.y * width + slab.x], slot
        for y in range(max(slab.y - 1, 0), min(slab.y + 2, width)):
            for column in range(y * width + max(slab.x - 1, 0), y * width + min(slab.x + 2, width)):
                heights[column, 0] = min(heights[column, 0], slab.lowest)
                heights[column, 1] = max(heights[column, 1], slab.highest)


@helper
def _misses_all(face: Record, heights: Floats, width: int) -> bool:
    """An early out for most faces of a scan: they lie above or below all the slabs near them."""
    (west, east), (south, north), (low, high) = value_range(face.x), value_range(face.y), value_range(face.z)
    (first_x, last_x), (y, last_y) = cells_between(west, east, 0.0, width), cells_between(south, north, 0.0, width)
    while y <= last_y:
        x = first_x
        while x <= last_x:
            column = min(y + 1, last_y) * width + min(x + 1, last_x)
            if (high >= heights[column, 0] or face.kind == UNWALKABLE) and low <= heights[column, 1]:
                return False
            x += 3
        y += 3
    return True


@helper
def _add_samples(
    face: Record, spacing: float, patches: Records, slabs: Slabs, seen: Floats, width: int, used: int
) -> int:
    """Adds points along a face's edges, its corners among them, each to the slabs that hold it.

    `seen` is a hash table of recent points. Faces share most of them, and adding one again would change nothing.
    """
    has_long_edge = longest_side(face) >= spacing
    for corner in range(3):
        start = corner_of(face, corner)
        if _is_new(start, seen):
            used = _add_sample(start, patches, slabs, width, used)
        if has_long_edge:
            end = corner_of(face, corner + 1 if corner < 2 else 0)
            # The face on the other side of the edge gets the very same points.
            start, end = (start, end) if _key_of(start) < _key_of(end) else (end, start)
            dx, dy, dz = minus3(end, start)
            samples = int(max(abs(dx), abs(dy), abs(dz)) * (1 / spacing)) + 1
            for sample in range(1, samples):
                point = lerp3(start, end, sample / samples)
                if _is_new(point, seen):
                    used = _add_sample(point, patches, slabs, width, used)
    return used


@helper
def _key_of(point: Triple) -> float:
    """A number that only equal points share in practice."""
    return point[0] * math.pi + point[1] * (100 * math.e) + point[2] * math.sqrt(2)


@helper
def _is_new(point: Triple, seen: Floats) -> bool:
    key = _key_of(point)
    slot = int(key * _SCALE) & (_SEEN - 1)
    is_new, seen[slot] = seen[slot] != key, key
    return bool(is_new)


@helper
def _add_sample(point: Triple, patches: Records, slabs: Slabs, width: int, used: int) -> int:
    x, y, z = point
    slot = slabs.first[int(y) * width + int(x)] if 0 <= x < width and 0 <= y < width else -1
    while slot >= 0:
        slab = slabs.records[slot]
        if slab.lowest < z < slab.highest:
            is_well_in = slab.within[0] < z < slab.within[1]
            if is_well_in or slab.low < z - smooth_height(patches[slab.patch], x, y) < slab.high:
                used = _add_point(x, y, z, slab, slabs.hulls, used)
        slot = slab.next_in_column
    return used


@helper
def _add_part(
    face: Record, corners: int, slab: Record, patch: Record, hulls: Records, polygons: Records, used: int
) -> int:
    """Adds what is in the slab of a face that `clip_to_row` has cut, and returns the new number of hulls in use."""
    part, spare, low = polygons[1], polygons[2], UNWALKABLE_STEP if face.kind == UNWALKABLE else slab.low
    corners = clip_to_cell(corners, slab.x, polygons)
    for corner in range(corners):
        part[corner].z -= smooth_height(patch, part[corner].x, part[corner].y)
    corners = clip_in_place(part, corners, 0.0, 0.0, 1.0, low, NO_TAG, spare)
    for corner in range(clip_in_place(part, corners, 0.0, 0.0, -1.0, -slab.high, NO_TAG, spare)):
        x, y = position(part[corner])
        used = _add_point(x, y, part[corner].z + smooth_height(patch, x, y), slab, hulls, used)
    return used


@helper
def _add_point(x: float, y: float, top: float, slab: Record, hulls: Records, used: int) -> int:
    """Keys need no branch to compare, and their ties do not depend on the order of the points."""
    east, north = int((x - slab.x) * _SCALE + 0.5), int((y - slab.y) * _SCALE + 0.5)
    is_first, slab.top = slab.hull < 0, max(slab.top, quantized(top))
    slab.hull = used if is_first else slab.hull
    keys = hulls[slab.hull].keys
    for turn in range(len(_HALF_TURN)):
        key = ((east * _HALF_TURN[turn, 0] + north * _HALF_TURN[turn, 1]) << (2 * _BITS)) + (east << _BITS) + north
        keys[turn] = key if is_first else max(keys[turn], key)
        keys[turn + len(_HALF_TURN)] = key if is_first else min(keys[turn + len(_HALF_TURN)], key)
    return used + (1 if is_first else 0)


@helper
def hull_polygon(slabs: Slabs, index: int, tolerance: float, out: Records) -> int:
    """Writes a slab's hull as a polygon of `geometry.clip`, and returns its corners: 0 to 2 if it has no area.

    Corners are left out, the flattest first, while no side has moved by more than `tolerance`.
    """
    slab, count = slabs.records[index], 0
    for turn in range(_DIRECTIONS if slab.hull >= 0 else 0):
        key = slabs.hulls[slab.hull].keys[turn]
        point = slab.x + (key >> _BITS & _MASK) / _SCALE, slab.y + (key & _MASK) / _SCALE
        if count == 0 or (point != position(out[count - 1]) and point != position(out[0])):
            set_vertex(out[count], point[0], point[1], 0.0, NO_TAG)  # z is how far its side has moved.
            count += 1
    while count > 2:
        flattest, least = -1, tolerance
        for slot in range(count):
            previous, corner, after = out[(slot + count - 1) % count], out[slot], out[(slot + 1) % count]
            moved = max(previous.z, corner.z) + segment_distance(position(corner), position(previous), position(after))
            flattest, least = (slot, moved) if moved < least else (flattest, least)
        if flattest < 0:
            break
        out[(flattest + count - 1) % count].z, count = least, count - 1
        for slot in range(flattest, count):
            set_vertex(out[slot], out[slot + 1].x, out[slot + 1].y, out[slot + 1].z, NO_TAG)
    return count
