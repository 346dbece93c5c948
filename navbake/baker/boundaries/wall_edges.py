"""Tile stage 3b: barriers where something stands in the way, as the outline of what is in a body's height."""

import numpy as np

from navbake.baker.boundaries.risers import Segment, list_raised, outer_shares
from navbake.baker.boundaries.segment import Barriers, add_barrier
from navbake.baker.config import TOUCH, Gauge
from navbake.baker.heightfield.headroom import NO, ground_at, grounds, intrudes
from navbake.baker.heightfield.intrusion import INNER_EDGE, OUTER_EDGE, plan_of_intrusion
from navbake.baker.heightfield.rasterize import Voxels, in_column
from navbake.baker.heightfield.spans import CLEAR, FRINGE, Floors, floor_beside
from navbake.geometry.clip import SIDE_X, SIDE_Y, TAG, scratch_polygon
from navbake.geometry.intervals import END, START
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints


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
        covers = raised[: list_raised(start, fragments, floor, gauge, seen, home, raised)]
        for index in range(in_column(start, floor.y * gauge.side + floor.x)[0], floor.top):
            fragment = fragments[index]
            if intrudes(faces, fragment, floor, gauge.climb, gauge.height) == NO:
                continue
            # Ground counts as raised if it is out of the floor's reach, or if the obstacle is a step from it.
            lowest = floor.high + min(max(fragment.high - gauge.climb - floor.high, TOUCH), gauge.climb)
            for ground in range(*grounds(fragment, floor, gauge.climb, gauge.height)):
                corners = plan_of_intrusion(faces, start, fragments, fragment, floor, ground, gauge, spare, polygon)
                for corner in range(corners):
                    if _is_outer(int(polygon[corner, TAG]), fragment.low, floor_start, floors, floor, gauge):
                        following = corner + 1 if corner + 1 < corners else 0
                        edge = polygon[corner, 0], polygon[corner, 1], polygon[following, 0], polygon[following, 1]
                        rows = outer_shares(edge, faces, covers, lowest, gauge.bridge, shares)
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
def _is_outer(tag: int, underside: float, floor_start: Ints, floors: Records, floor: Record, gauge: Gauge) -> bool:
    """Whether an edge bounds the obstacle. A side of the cell does, if the same ceiling is high enough beyond it."""
    if tag == OUTER_EDGE or tag == INNER_EDGE:
        return tag == OUTER_EDGE
    beside = floor_beside(floor_start, floors, floor, SIDE_X[tag], SIDE_Y[tag], gauge.side, gauge.climb)
    return bool(beside >= 0 and floors[beside].state == CLEAR and underside > floors[beside].high + gauge.climb)


@helper
def _along(edge: Segment, share: float) -> tuple[float, float]:
    return edge[0] + share * (edge[2] - edge[0]), edge[1] + share * (edge[3] - edge[1])
