"""Tile stage 3b: barriers where something stands in the way, as the outline of what is in a body's height."""

import numpy as np

from navbake.arrays import Floats, Ints
from navbake.baker.barrier import BARRIER, add_barrier
from navbake.baker.faces import part_over
from navbake.baker.floors import CLEAR, FRINGE, Floors, floor_beside
from navbake.baker.gauge import ROUNDING, TOUCH, Gauge
from navbake.baker.headroom import INNER_EDGE, NO, OUTER_EDGE, ground_at, intrudes, intrusion
from navbake.baker.voxelize import UNCLAIMED, Voxels
from navbake.geometry.clip import SIDE_X, SIDE_Y, TAG, extent, scratch_polygon
from navbake.geometry.intervals import END, START, put, subtract
from navbake.geometry.plan import norm
from navbake.jit import helper, kernel
from navbake.records import Record, Records, collect

Segment = tuple[float, float, float, float]


def find_walls(faces: Records, voxels: Voxels, floors: Floors, gauge: Gauge) -> Records:
    deepest = int(np.diff(voxels.start).max())
    scratch = scratch_polygon(), scratch_polygon(), np.empty(deepest, np.int32), np.empty((4 * deepest + 4, 4))
    return collect(_find_walls, BARRIER, gauge.side**2, faces, *voxels, *floors, gauge, *scratch)


@kernel
def _find_walls(
    faces: Records,
    fragment_start: Ints,
    fragments: Records,
    floor_start: Ints,
    floors: Records,
    gauge: Gauge,
    spare: Floats,
    polygon: Floats,
    raised: Ints,
    exposed: Floats,
    out: Records,
) -> int:
    count = 0
    for floor_index in range(len(floors)):
        floor = floors[floor_index]
        if floor.state != FRINGE:
            continue
        column = floor.y * gauge.side + floor.x
        first, end = fragment_start[column], fragment_start[column + 1]
        covers = _list_raised(fragments, first, end, floor, gauge.height, raised)
        for index in range(first, end):
            if intrudes(faces, fragments[index], floor, gauge.climb, gauge.height) == NO:
                continue
            face = faces[fragments[index].face]
            corners = intrusion(faces, fragments, face, floor, gauge, spare, polygon)
            if face.facing == 0 and corners > 0:
                corners = _flatten(polygon, corners)
            for corner in range(corners):
                if not _is_outer(int(polygon[corner, TAG]), fragments[index].low, floor_start, floors, floor, gauge):
                    continue
                following = corner + 1 if corner + 1 < corners else 0
                edge = polygon[corner, 0], polygon[corner, 1], polygon[following, 0], polygon[following, 1]
                for row in range(_exposed(edge, faces, raised, covers, gauge.bridge, exposed)):
                    (x0, y0), (x1, y1) = _along(edge, exposed[row, START]), _along(edge, exposed[row, END])
                    z0, z1 = ground_at(faces, fragments, floor, x0, y0), ground_at(faces, fragments, floor, x1, y1)
                    count = add_barrier(out, count, floor_index, x0, y0, z0, x1, y1, z1)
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
def _list_raised(fragments: Records, first: int, end: int, floor: Record, height: float, raised: Ints) -> int:
    """Lists the walkable faces of the column that are over the floor, but too low to pass under."""
    count = 0
    for index in range(first, end):
        if fragments[index].next != UNCLAIMED and floor.high < fragments[index].high < floor.high + height:
            raised[count] = fragments[index].face
            count += 1
    return count


@helper
def _exposed(edge: Segment, faces: Records, raised: Ints, covers: int, bridge: float, exposed: Floats) -> int:
    """Writes the shares of an edge that do not have raised ground on both sides.

    A riser has it on both, seen from the floor beside the stairs. As a barrier it would only narrow them.
    """
    length = norm(edge[2] - edge[0], edge[3] - edge[1])
    put(exposed, 0, 0.0, 1.0, 0.0, 0.0)
    if covers == 0 or length == 0:
        return 1
    count = _uncovered(edge, faces, raised, covers, 4 * TOUCH / length, bridge / length, exposed)
    if count == 1 and exposed[0, END] - exposed[0, START] == 1:
        return 1
    return count + _uncovered(edge, faces, raised, covers, -4 * TOUCH / length, -bridge / length, exposed[count:])


@helper
def _uncovered(edge: Segment, faces: Records, raised: Ints, covers: int, near: float, far: float, out: Floats) -> int:
    """Writes the shares of an edge with no raised face at either of two distances to its left, in edge lengths."""
    put(out, 0, 0.0, 1.0, 0.0, 0.0)
    count, run_x, run_y = 1, edge[2] - edge[0], edge[3] - edge[1]
    for place in range(2 * covers):
        offset = far if place % 2 else near
        start, end = part_over(
            faces[raised[place // 2]], edge[0] - offset * run_y, edge[1] + offset * run_x, run_x, run_y
        )
        count = subtract(out, count, start - ROUNDING, end + ROUNDING, 0.0, 0.0)
    return count


@helper
def _along(edge: Segment, share: float) -> tuple[float, float]:
    return edge[0] + share * (edge[2] - edge[0]), edge[1] + share * (edge[3] - edge[1])
