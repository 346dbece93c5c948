"""Gathers, in one pass over the faces, the convex hull in plan of what lies at some heights over a patch.

A hull is kept as its furthest point in each of 16 directions. That is exact for a straight wall or a pole, and cuts a
curve by at most a twentieth of a cell. Lengths are in cells.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.config import UNWALKABLE_STEP, BakeConfig
from navbake.baker.input.faces import CAP, DEGENERATE, UNWALKABLE, WALKABLE, corner_of, longest_side, value_range
from navbake.baker.rough.cells import cells_in_row, clip_to_cell, is_small, quantized, rows_of
from navbake.baker.rough.patches import smooth_height
from navbake.geometry.clip import NO_TAG, clip_in_place, set_vertex
from navbake.geometry.vectors import minus3, plus3, position, segment_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

_DIRECTIONS = 16
_ANGLES = (np.arange(_DIRECTIONS) + 0.43) * 2 * math.pi / _DIRECTIONS
"""None is square to a side of a cell or to its diagonal, where points would tie."""
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)
_MAX_SPACING, _MAX_SAMPLES = 0.75, 6
"""Of the points along an edge. A body comes less than 2% of its radius nearer between two than to either."""
SLAB = layout(
    low="f8",  # Over the patch's plane.
    high="f8",
    lowest="f8",  # The heights that it reaches in its cell.
    highest="f8",
    within="2f8",  # The heights that it holds all over its cell.
    top="f8",  # The highest corner of the faces that are in it.
    patch="i4",
    next_in_column="i4",
    hull="i4",  # -1 while nothing is in it.
    x="i2",
    y="i2",
)
"""The space between two planes in one cell."""
HULL = layout(reach=f"{_DIRECTIONS}f8", x=f"{_DIRECTIONS}f8", y=f"{_DIRECTIONS}f8")


class Slabs(NamedTuple):
    first: Ints
    """Starts each column's `next_in_column` list."""
    records: Records
    hulls: Records


@kernel
def gather_hulls(
    faces: Records, patches: Records, slabs: Slabs, is_ground: bool, config: BakeConfig, polygons: Records
) -> None:
    """Grows the hull of each slab round the parts of the faces that are in it; for ground, of the walkable faces."""
    width, used = config.width, 0
    for slot in range(len(slabs.records)):
        column = slabs.records[slot].y * width + slabs.records[slot].x
        slabs.records[slot].next_in_column, slabs.first[column] = slabs.first[column], slot
    spacing = min(2 * config.roughness, _MAX_SPACING)
    # Sampling is quicker than clipping. But ground must reach the sides of its cell, and no body may fit within a face.
    max_sampled = 0.0 if is_ground else min(_MAX_SAMPLES * spacing, 2 * config.radius)
    for index in range(len(faces)):
        face = faces[index]
        if face.kind == CAP or face.kind == DEGENERATE or (is_ground and face.kind != WALKABLE):
            continue
        if face.kind != UNWALKABLE and longest_side(face) < max_sampled:
            used = _add_samples(face, spacing, patches, slabs, width, used)
            continue
        (low, high), small = value_range(face.z), is_small(face)
        for y in range(*rows_of(face, width)):
            for x in range(*cells_in_row(face, small, y, width, polygons)):
                slot = slabs.first[y * width + x]
                while slot >= 0:
                    slab = slabs.records[slot]
                    if (high > slab.lowest or face.kind == UNWALKABLE) and low < slab.highest:
                        used = _add_part(face, slab, patches[slab.patch], slabs.hulls, polygons, used)
                    slot = slab.next_in_column


@helper
def _add_samples(face: Record, spacing: float, patches: Records, slabs: Slabs, width: int, used: int) -> int:
    """Adds points along a face's edges, its corners among them, each to the slabs that hold it."""
    for corner in range(3):
        start = corner_of(face, corner)
        dx, dy, dz = minus3(corner_of(face, corner + 1 if corner < 2 else 0), start)
        samples = int(max(abs(dx), abs(dy), abs(dz)) / spacing) + 1
        for sample in range(samples):
            x, y, z = plus3(start, (dx * sample / samples, dy * sample / samples, dz * sample / samples))
            slot = slabs.first[int(y) * width + int(x)] if 0 <= x < width and 0 <= y < width else -1
            while slot >= 0:
                slab = slabs.records[slot]
                if (
                    slab.lowest < z < slab.highest
                    and slab.low < z - smooth_height(patches[slab.patch], x, y) < slab.high
                ):
                    used = _add_point(x, y, z, slab, slabs.hulls, used)
                slot = slab.next_in_column
    return used


@helper
def _add_part(face: Record, slab: Record, patch: Record, hulls: Records, polygons: Records, used: int) -> int:
    """Adds the part of a face that is in the slab, and returns the new number of hulls in use."""
    part, spare, low = polygons[0], polygons[1], UNWALKABLE_STEP if face.kind == UNWALKABLE else slab.low
    corners = clip_to_cell(face, slab.x, slab.y, part, spare)
    for corner in range(corners):
        part[corner].z -= smooth_height(patch, part[corner].x, part[corner].y)
    corners = clip_in_place(part, corners, 0.0, 0.0, 1.0, low, NO_TAG, spare)
    for corner in range(clip_in_place(part, corners, 0.0, 0.0, -1.0, -slab.high, NO_TAG, spare)):
        used = _add_point(part[corner].x, part[corner].y, value_range(face.z)[1], slab, hulls, used)
    return used


@helper
def _add_point(x: float, y: float, top: float, slab: Record, hulls: Records, used: int) -> int:
    slab.top = max(slab.top, top)
    if slab.hull < 0:
        slab.hull, used = used, used + 1
        for turn in range(_DIRECTIONS):
            hulls[slab.hull].reach[turn] = -np.inf
    hull, x, y = hulls[slab.hull], quantized(x), quantized(y)
    for turn in range(_DIRECTIONS // 2):
        reach, opposite = x * _COS[turn] + y * _SIN[turn], turn + _DIRECTIONS // 2
        if reach > hull.reach[turn]:
            hull.reach[turn], hull.x[turn], hull.y[turn] = reach, x, y
        if -reach > hull.reach[opposite]:
            hull.reach[opposite], hull.x[opposite], hull.y[opposite] = -reach, x, y
    return used


@helper
def hull_polygon(slabs: Slabs, index: int, tolerance: float, out: Records) -> int:
    """Writes a slab's hull as a polygon of `geometry.clip`, and returns its corners: 0 to 2 if it has no area.

    Corners are left out, the flattest first, while no side has moved by more than `tolerance`.
    """
    if slabs.records[index].hull < 0:
        return 0
    hull, count = slabs.hulls[slabs.records[index].hull], 0
    for turn in range(_DIRECTIONS):
        before = (turn + _DIRECTIONS - 1) % _DIRECTIONS
        if hull.x[turn] != hull.x[before] or hull.y[turn] != hull.y[before]:
            set_vertex(out[count], hull.x[turn], hull.y[turn], 0.0, NO_TAG)  # z is how far its side has moved.
            count += 1
    if count == 0:
        set_vertex(out[0], hull.x[0], hull.y[0], 0.0, NO_TAG)
        return 1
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
