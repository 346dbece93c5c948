"""Lays each old triangle over each new one, to find the ground that they share."""

import numpy as np

from navbake.analysis.diff.ground import Fineness, Ground
from navbake.geometry.clip import clip, doubled_area, scratch_polygon
from navbake.jit import helper, kernel
from navbake.jit.records import Records, collect, layout
from navbake.support.arrays import Floats, Longs

MOST_CORNERS = 8
"""Of a triangle after five cuts."""
SHARED = layout(old="i8", new="i8", area="f8", floor_area="f8", x="8f8", y="8f8")
"""`area` and the corners are of the part where both lie at one height; `floor_area`, of that on one floor."""


def shared_ground(old: Ground, new: Ground, fineness: Fineness) -> Records:
    olds, news = new.tree.query(old.shapes)
    near = (old.lows[olds] <= new.highs[news] + fineness.storey) & (new.lows[news] <= old.highs[olds] + fineness.storey)
    pairs, limits = np.column_stack([olds[near], news[near]]), (fineness.height_tolerance, fineness.storey)
    scratch = scratch_polygon(), scratch_polygon()
    return collect(
        _overlay, SHARED, len(pairs) // 2, old.triangles, new.triangles, new.grades, pairs, *limits, *scratch
    )


@kernel
def _overlay(
    old: Floats,
    new: Floats,
    grades: Floats,
    pairs: Longs,
    tolerance: float,
    storey: float,
    polygon: Floats,
    spare: Floats,
    out: Records,
) -> int:
    count = 0
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        corners = _common_part(old[first], new[second], grades[second], spare, polygon)
        corners = _within(polygon, corners, storey, spare)
        floor_area = doubled_area(polygon, corners) / 2
        if floor_area <= 0:
            continue
        if count == len(out):
            break
        corners = min(_within(polygon, corners, tolerance, spare), MOST_CORNERS)
        shared = out[count]
        shared.old, shared.new = first, second
        shared.area, shared.floor_area = doubled_area(polygon, corners) / 2, floor_area
        for corner in range(MOST_CORNERS):
            last = max(min(corner, corners - 1), 0)
            shared.x[corner], shared.y[corner] = polygon[last, 0], polygon[last, 1]
        count += 1
    return count


@helper
def _common_part(first: Floats, second: Floats, grade: Floats, spare: Floats, out: Floats) -> int:
    """Writes the part of one triangle that is over or under another, with heights from that other."""
    for corner in range(3):
        x, y = first[corner, 0], first[corner, 1]
        under = second[0, 2] + grade[0] * (x - second[0, 0]) + grade[1] * (y - second[0, 1])
        spare[corner, 0], spare[corner, 1], spare[corner, 2] = x, y, first[corner, 2] - under
    count = _inside(spare, 3, second[0], second[1], out)
    count = _inside(out, count, second[1], second[2], spare)
    return _inside(spare, count, second[2], second[0], out)


@helper
def _inside(polygon: Floats, count: int, start: Floats, end: Floats, out: Floats) -> int:
    a, b = start[1] - end[1], end[0] - start[0]
    return clip(polygon, count, a, b, 0.0, a * start[0] + b * start[1], 0, out)


@helper
def _within(polygon: Floats, count: int, height: float, spare: Floats) -> int:
    count = clip(polygon, count, 0.0, 0.0, 1.0, -height, 0, spare)
    return clip(spare, count, 0.0, 0.0, -1.0, -height, 0, polygon)
