"""Tile stage 3b: barriers where something stands in the way, as the outline of what is in a body's height."""

import math

import numpy as np

from navbake.arrays import Floats, Ints
from navbake.baker.barrier import Barriers, add_barrier
from navbake.baker.faces import height_on, part_over
from navbake.baker.floors import CLEAR, FRINGE, Floors, floor_beside
from navbake.baker.gauge import ROUNDING, TOUCH, Gauge
from navbake.baker.headroom import (
    INNER_EDGE,
    NO,
    OUTER_EDGE,
    ground_at,
    grounds,
    intrudes,
    intrusion,
    upright_intrusion,
)
from navbake.baker.voxelize import Voxels, in_column
from navbake.geometry.clip import SIDE_X, SIDE_Y, TAG, extent, scratch_polygon
from navbake.geometry.intervals import END, START, put, subtract
from navbake.geometry.plan import norm, turn
from navbake.jit import helper, kernel
from navbake.records import Record, Records

Segment = tuple[float, float, float, float]
_MIDDLE = 4
"""Of nine columns in three rows."""


def find_walls(faces: Records, voxels: Voxels, floors: Floors, gauge: Gauge, barriers: Barriers) -> None:
    raised, seen = np.empty((2, len(faces)), np.int32)
    scratch = scratch_polygon(), scratch_polygon(), raised, seen, np.empty((6 * len(faces) + 4, 4))
    barriers.extend(_find_walls, faces, *voxels, *floors, gauge, *scratch)


@kernel
def _find_walls(
    faces: Records,
    start: Ints,
    fragments: Records,
    floor_start: Ints,
    floors: Records,
    gauge: Gauge,
    spare: Floats,
    polygon: Floats,
    raised: Ints,
    seen: Ints,
    shares: Floats,
    out: Records,
) -> int:
    for face in range(len(faces)):
        seen[face] = -1
    count = 0
    for home in range(len(floors)):
        floor = floors[home]
        if floor.state != FRINGE:
            continue
        covers = raised[: _list_raised(start, fragments, floor, gauge, seen, home, raised)]
        for index in range(in_column(start, floor.y * gauge.side + floor.x)[0], floor.top):
            fragment = fragments[index]
            if intrudes(faces, fragment, floor, gauge.climb, gauge.height) == NO:
                continue
            face = faces[fragment.face]
            # Ground counts as raised if it is out of the floor's reach, or if the obstacle is a step from it.
            lowest = floor.high + min(max(fragment.high - gauge.climb - floor.high, TOUCH), gauge.climb)
            for ground in range(*grounds(fragment, floor, gauge.climb, gauge.height)):
                if face.facing == 0 and floor.low == floor.high and fragment.high > floor.high + gauge.climb:
                    corners = upright_intrusion(face, floor, gauge, polygon)
                else:
                    corners = intrusion(faces, start, fragments, fragment, floor, ground, gauge, spare, polygon)
                    corners = _flatten(polygon, corners) if face.facing == 0 and corners > 0 else corners
                for corner in range(corners):
                    if _is_outer(int(polygon[corner, TAG]), fragment.low, floor_start, floors, floor, gauge):
                        following = corner + 1 if corner + 1 < corners else 0
                        edge = polygon[corner, 0], polygon[corner, 1], polygon[following, 0], polygon[following, 1]
                        rows = _outer_shares(edge, faces, covers, lowest, gauge.bridge, shares)
                        count = _add_shares(edge, shares[:rows], faces, fragments, floor, home, out, count)
    return count


@helper
def _add_shares(
    edge: Segment,
    shares: Floats,
    faces: Records,
    fragments: Records,
    floor: Record,
    home: int,
    out: Records,
    count: int,
) -> int:
    for row in range(len(shares)):
        (x0, y0), (x1, y1) = _along(edge, shares[row, START]), _along(edge, shares[row, END])
        z0, z1 = ground_at(faces, fragments, floor, x0, y0), ground_at(faces, fragments, floor, x1, y1)
        count = add_barrier(out, count, home, x0, y0, z0, x1, y1, z1)
    return count


@helper
def _flatten(polygon: Floats, corners: int) -> int:
    """Makes an upright polygon the one segment that it is from above."""
    west, east = extent(polygon, corners, 0)
    south, north = extent(polygon, corners, 1)
    axis = 0 if east - west > north - south else 1
    low = high = 0
    for corner in range(1, corners):
        low = corner if polygon[corner, axis] < polygon[low, axis] else low
        high = corner if polygon[corner, axis] > polygon[high, axis] else high
    for coordinate in range(2):
        polygon[0, coordinate], polygon[1, coordinate] = polygon[low, coordinate], polygon[high, coordinate]
    polygon[0, TAG], polygon[1, TAG] = OUTER_EDGE, INNER_EDGE
    return 2


@helper
def _is_outer(tag: int, underside: float, floor_start: Ints, floors: Records, floor: Record, gauge: Gauge) -> bool:
    """Whether an edge bounds the obstacle. A side of the cell does, if the same ceiling is high enough beyond it."""
    if tag == OUTER_EDGE or tag == INNER_EDGE:
        return tag == OUTER_EDGE
    beside = floor_beside(floor_start, floors, floor, SIDE_X[tag], SIDE_Y[tag], gauge.side, gauge.climb)
    return bool(beside >= 0 and floors[beside].state == CLEAR and underside > floors[beside].high + gauge.climb)


@helper
def _list_raised(
    start: Ints, fragments: Records, floor: Record, gauge: Gauge, seen: Ints, visit: int, raised: Ints
) -> int:
    """Lists the walkable faces that are over the floor but too low to pass under; if any, also those a crack away."""
    count, stride = 0, math.ceil(gauge.bridge - gauge.pad)
    for around in range(_MIDDLE, _MIDDLE + 9):
        x, y = floor.x + stride * (around % 3 - 1), floor.y + stride * (around % 9 // 3 - 1)
        if min(x, y) < 0 or max(x, y) >= gauge.side:
            continue
        _, first, end = in_column(start, y * gauge.side + x)
        for index in range(first, end):
            fragment = fragments[index]
            if fragment.high <= floor.high:
                break
            if fragment.high < floor.high + gauge.height and seen[fragment.face] != visit:
                seen[fragment.face], raised[count] = visit, fragment.face
                count += 1
        if count == 0:
            break
    return count


@helper
def _outer_shares(edge: Segment, faces: Records, raised: Ints, lowest: float, bridge: float, shares: Floats) -> int:
    """Writes the shares of an edge that do not have raised ground on both sides.

    A riser has it on both, seen from the floor beside the stairs. As a barrier it would only narrow them.
    """
    length = norm(edge[2] - edge[0], edge[3] - edge[1])
    put(shares, 0, 0.0, 1.0, 0.0, 0.0)
    if len(raised) == 0 or length == 0:
        return 1
    count = _uncovered(edge, faces, raised, lowest, 4 * TOUCH / length, bridge / length, shares)
    if count == 1 and shares[0, END] - shares[0, START] == 1:
        return 1
    return count + _uncovered(edge, faces, raised, lowest, -4 * TOUCH / length, -bridge / length, shares[count:])


@helper
def _uncovered(edge: Segment, faces: Records, raised: Ints, lowest: float, near: float, far: float, out: Floats) -> int:
    """Writes the shares of an edge with no raised face from `near` to `far` on its left, in edge lengths."""
    put(out, 0, 0.0, 1.0, 0.0, 0.0)
    count, run_x, run_y = 1, edge[2] - edge[0], edge[3] - edge[1]
    for place in range(len(raised)):
        face = faces[raised[place]]
        if count == 0 or height_on(face, edge[0] + run_x / 2, edge[1] + run_y / 2) <= lowest:
            continue
        least, most = _offsets(face, edge)
        # The furthest alone could overshoot a shallow tread, into the gap behind it.
        for offset in (near, far / 2, far):
            if not least <= offset * (run_x * run_x + run_y * run_y) <= most:
                continue
            start, end = part_over(face, edge[0] - offset * run_y, edge[1] + offset * run_x, run_x, run_y)
            count = subtract(out, count, start - ROUNDING, end + ROUNDING, 0.0, 0.0)
    return count


@helper
def _offsets(face: Record, edge: Segment) -> tuple[float, float]:
    """How far the face's corners lie to the left of an edge at least and at most, times the edge's length."""
    x0, y0, x1, y1 = edge
    a, b = turn(x0, y0, x1, y1, face.x[0], face.y[0]), turn(x0, y0, x1, y1, face.x[1], face.y[1])
    c = turn(x0, y0, x1, y1, face.x[2], face.y[2])
    return min(a, b, c), max(a, b, c)


@helper
def _along(edge: Segment, share: float) -> tuple[float, float]:
    return edge[0] + share * (edge[2] - edge[0]), edge[1] + share * (edge[3] - edge[1])
