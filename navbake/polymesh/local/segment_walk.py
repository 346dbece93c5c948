"""Follows a straight line in plan over the polygons that it touches.

It floods through every edge that comes within rounding of the line, so grazing a corner, running along a wall and
starting on a vertex are no special cases.
"""

import math

import numpy as np

from navbake.geometry.vectors import Pair, clamp01, clip_interval, cross, dot, lerp, minus, norm, origin_distance
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.local.visited import QUEUE, Flood, add, is_open
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.tolerances import BLUR, DENTS_IN_A_ROW
from navbake.support.arrays import Floats


@helper
def slack_of(mesh: QueryMesh) -> float:
    """How far a line may stray from the polygons. It is more than a path ever does."""
    return BLUR * mesh.detail.tolerance + 2 * DENTS_IN_A_ROW * mesh.concavity


@helper
def sweep(mesh: QueryMesh, flood: Flood, count: int, a: Pair, b: Pair, prices: Floats) -> tuple[int, float, int]:
    """Floods on from the polygons at a. Returns their count, the share of the way reached, and the wall there or -1."""
    corners, slack, length = mesh.edges, slack_of(mesh), norm(minus(b, a))
    ahead = ((b[0] - a[0]) / length, (b[1] - a[1]) / length) if length > 0 else (1.0, 0.0)
    reached, stop, wall, wall_gap, done = 0.0, 0.0, -1, math.inf, 0
    while done < count:
        first = index = np.int64(mesh.detail.polygons[flood[QUEUE, done]].corner)
        done += 1
        while True:
            corner, following = corners[index], corners[corners[index].next]
            tail, head = _seen_along(corner, a, ahead), _seen_along(following, a, ahead)
            near, far = _span_near_line(tail, head, slack)
            if near <= length + slack and far >= -slack:
                reached = max(reached, far)
                if corner.twin >= 0 and is_open(mesh.detail, corners[corner.twin].polygon, prices):
                    count = add(flood, count, corners[corner.twin].polygon)
                elif head[1] - tail[1] > mesh.detail.tolerance:  # The line leaves by this wall.
                    crossing = max(lerp(tail, head, clamp01(tail[1] / (tail[1] - head[1])))[0], 0.0)
                    gap = origin_distance(minus(tail, (length, 0.0)), minus(head, (length, 0.0)))
                    # Of two walls that meet there, take the one that leads nearer to b.
                    if wall < 0 or crossing > stop + slack or (crossing >= stop - slack and gap < wall_gap):
                        stop, wall, wall_gap = crossing, int(index), gap
            elif near <= far and far >= -slack:
                reached = length
            index = np.int64(corner.next)
            if index == first:
                break
    if count > 0 and reached >= length - slack:
        return count, 1.0, -1
    return count, clamp01((stop if wall >= 0 else reached) / length), wall


@helper
def _seen_along(corner: Record, origin: Pair, ahead: Pair) -> Pair:
    """How far a corner is along the line, and how far to its left."""
    offset = corner.x - origin[0], corner.y - origin[1]
    return dot(ahead, offset), cross(ahead, offset)


@helper
def _span_near_line(tail: Pair, head: Pair, slack: float) -> Pair:
    """The stretch of the line that an edge is within slack of. If there is none, it ends before it starts."""
    low, high = clip_interval(0.0, 1.0, slack - tail[1], slack - head[1])
    low, high = clip_interval(low, high, slack + tail[1], slack + head[1])
    if low > high:
        return math.inf, -math.inf
    one, other = lerp(tail, head, low)[0], lerp(tail, head, high)[0]
    return min(one, other), max(one, other)
