"""Tile stage 3b: barriers where something stands in the way, as the outline of what is in a body's height."""

import numpy as np

from navbake.arrays import Floats, Ints
from navbake.baker.barrier import BARRIER, add_barrier
from navbake.baker.faces import WALKABLE, crossing
from navbake.baker.floors import CLEAR, FRINGE, Floors, floor_beside
from navbake.baker.gauge import TOUCH, Gauge
from navbake.baker.headroom import INNER_EDGE, NO, OUTER_EDGE, ground_at, intrudes, intrusion
from navbake.baker.voxelize import Voxels
from navbake.geometry.clip import SIDE_X, SIDE_Y, TAG, extent, scratch_polygon
from navbake.geometry.plan import norm
from navbake.jit import helper, kernel
from navbake.records import Record, Records, collect


def find_walls(faces: Records, voxels: Voxels, floors: Floors, gauge: Gauge) -> Records:
    scratch = scratch_polygon(), scratch_polygon()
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
    out: Records,
) -> int:
    count = 0
    for floor_index in range(len(floors)):
        floor = floors[floor_index]
        if floor.state != FRINGE:
            continue
        column = floor.y * gauge.side + floor.x
        first, end = fragment_start[column], fragment_start[column + 1]
        for index in range(first, end):
            if intrudes(faces, fragments[index], floor, gauge.climb, gauge.height) == NO:
                continue
            face = faces[fragments[index].face]
            corners = intrusion(faces, fragments, face, floor, gauge, spare, polygon)
            if face.facing == 0 and corners > 0:
                corners = _flatten(polygon, corners)
            for corner in range(corners):
                following = corner + 1 if corner + 1 < corners else 0
                x0, y0, x1, y1 = polygon[corner, 0], polygon[corner, 1], polygon[following, 0], polygon[following, 1]
                if not _is_outer(int(polygon[corner, TAG]), fragments[index].low, floor_start, floors, floor, gauge):
                    continue
                if not _is_under_ground(faces, fragments, first, end, floor, gauge, x0, y0, x1, y1):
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
def _is_under_ground(
    faces: Records,
    fragments: Records,
    first: int,
    end: int,
    floor: Record,
    gauge: Gauge,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
) -> bool:
    """Whether raised ground lies on both sides of a segment, all along it.

    Such is a riser, seen from the floor beside the stairs. It adds nothing to the side of the stairs, and as a
    barrier it would narrow them.
    """
    length = max(norm(x1 - x0, y1 - y0), TOUCH * TOUCH)
    for sample in range(4):
        share, way = (0.1 if sample < 2 else 0.9), (1 if sample % 2 else -1) / length
        x, y, out_x, out_y = x0 + share * (x1 - x0), y0 + share * (y1 - y0), (y0 - y1) * way, (x1 - x0) * way
        raised = False
        for index in range(first, end):
            fragment = fragments[index]
            in_reach = floor.high < fragment.high < floor.high + gauge.height
            if in_reach and not raised and faces[fragment.face].kind == WALKABLE:
                close = crossing(faces[fragment.face], x + 4 * TOUCH * out_x, y + 4 * TOUCH * out_y)
                across = crossing(faces[fragment.face], x + gauge.bridge * out_x, y + gauge.bridge * out_y)
                raised = max(close, across) > -np.inf
        if not raised:
            return False
    return True
