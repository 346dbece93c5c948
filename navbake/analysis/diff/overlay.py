"""Intersects old triangles with new ones, by polygon clipping, to find the ground that both surfaces have."""

import numpy as np

from navbake.analysis.diff.ground import DiffTolerances, IndexedGround
from navbake.geometry.clip import NO_TAG, Z, clip_to_left, clip_to_slab, doubled_area, scratch_polygons, set_vertex
from navbake.geometry.vectors import minus, position, row, row_xy
from navbake.jit import helper, kernel
from navbake.jit.records import Records, collect, layout
from navbake.support.arrays import Floats, Longs

MAX_CORNERS = 8
"""Of a triangle after five cuts."""
SHARED = layout(old="i8", new="i8", area="f8", floor_area="f8", x="8f8", y="8f8")
"""`area` and the corners are of the overlap within `height_tolerance`; `floor_area`, within `floor_tolerance`."""


def shared_ground(old: IndexedGround, new: IndexedGround, tolerances: DiffTolerances) -> Records:
    olds, news = new.tree.query(old.shapes)
    rise = tolerances.floor_tolerance
    near = (old.lows[olds] <= new.highs[news] + rise) & (new.lows[news] <= old.highs[olds] + rise)
    pairs = np.column_stack([olds[near], news[near]])
    triangles = old.triangles, new.triangles, new.gradients
    return collect(_overlay, SHARED, len(pairs) // 2, *triangles, pairs, tolerances, *scratch_polygons(2))


@kernel
def _overlay(
    old: Floats,
    new: Floats,
    gradients: Floats,
    pairs: Longs,
    tolerances: DiffTolerances,
    polygon: Records,
    spare: Records,
    out: Records,
) -> int:
    """Writes a record for each pair of an old and a new triangle that overlap on one floor. Returns their number."""
    (_, same_height, same_floor), count = tolerances, 0
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        corners = _intersect(old[first], new[second], gradients[second], spare, polygon)
        corners = clip_to_slab(polygon, corners, Z, -same_floor, same_floor, spare, polygon)
        floor_area = doubled_area(polygon, corners) / 2
        if floor_area <= 0:
            continue
        if count == len(out):
            break
        corners = min(clip_to_slab(polygon, corners, Z, -same_height, same_height, spare, polygon), MAX_CORNERS)
        shared = out[count]
        shared.old, shared.new = first, second
        shared.area, shared.floor_area = doubled_area(polygon, corners) / 2, floor_area
        for corner in range(MAX_CORNERS):
            shared.x[corner], shared.y[corner] = position(polygon[max(min(corner, corners - 1), 0)])
        count += 1
    return count


@helper
def _intersect(first: Floats, second: Floats, gradient: Floats, spare: Records, out: Records) -> int:
    """Writes the part of one triangle that is over or under another, with heights measured from that other."""
    for corner in range(3):
        x, y, z = row(first, corner)
        under = second[0, 2] + gradient[0] * (x - second[0, 0]) + gradient[1] * (y - second[0, 1])
        set_vertex(out[corner], x, y, z - under, NO_TAG)
    count = 3
    for corner in range(3):
        start = row_xy(second, corner)
        count = clip_to_left(out, count, start, minus(row_xy(second, (corner + 1) % 3), start), spare)
    return count
