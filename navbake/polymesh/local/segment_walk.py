"""Follows a segment in plan across portals until it meets a wall: the core of every raycast.

Detour steps through one exit edge of each polygon. This floods through every portal that comes within rounding of the
segment, so grazing a corner, running along a wall and starting on a vertex are no special cases.
"""

import math

from navbake.geometry.vectors import Pair, clamp01, cross, dot, lerp, minus, norm, origin_distance, position
from navbake.jit import helper
from navbake.polymesh.local.edges import may_cross, neighbour
from navbake.polymesh.local.visited import QUEUE, Visited, visit
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.tolerances import ROUNDING_MARGIN, SIDE_CONCAVITY_FACTOR
from navbake.support.arrays import Floats


@helper
def walk_slack(mesh: QueryMesh) -> float:
    """How far a segment may stray outside the polygons and still be clear. No path strays as far."""
    return ROUNDING_MARGIN * mesh.detail.tolerance + 2 * SIDE_CONCAVITY_FACTOR * mesh.concavity


@helper
def walk_segment(
    mesh: QueryMesh, visited: Visited, count: int, a: Pair, b: Pair, costs: Floats
) -> tuple[int, float, int]:
    """Walks from a towards b, from the `count` polygons in `visited`, and adds each polygon that it touches.

    Returns the new count, the t at which it stops (1 if it is clear), and the half-edge that it hits or -1.
    """
    slack, length = walk_slack(mesh), norm(minus(b, a))
    direction = ((b[0] - a[0]) / length, (b[1] - a[1]) / length) if length > 0 else (1.0, 0.0)
    reached, hit_at, hit_edge, hit_to_end, done = 0.0, 0.0, -1, math.inf, 0
    while done < count:
        first = edge = mesh.detail.polygons[visited[QUEUE, done]].edge
        done, tail = done + 1, _along_and_left(mesh, edge, a, direction)
        while True:
            head = _along_and_left(mesh, mesh.edges[edge].next, a, direction)
            if min(tail[1], head[1]) <= slack and max(tail[1], head[1]) >= -slack:
                near, far = _interval_near_x_axis(tail, head, slack)
                if near <= length + slack and far >= -slack:
                    reached = max(reached, far)
                    if may_cross(mesh, edge, costs):
                        count = visit(visited, count, neighbour(mesh, edge))
                    elif head[1] - tail[1] > mesh.detail.tolerance:  # The segment leaves the polygon by this wall.
                        at = max(lerp(tail, head, clamp01(tail[1] / (tail[1] - head[1])))[0], 0.0)
                        to_end = origin_distance(minus(tail, (length, 0.0)), minus(head, (length, 0.0)))
                        # Of two walls that meet at the hit, take the one that comes nearer to b.
                        if hit_edge < 0 or at > hit_at + slack or (at >= hit_at - slack and to_end < hit_to_end):
                            hit_at, hit_edge, hit_to_end = at, edge, to_end
                elif far >= -slack:  # The edge crosses the line beyond b.
                    reached = length
            edge, tail = mesh.edges[edge].next, head
            if edge == first:
                break
    if count > 0 and reached >= length - slack:
        return count, 1.0, -1
    return count, clamp01((hit_at if hit_edge >= 0 else reached) / length), hit_edge


@helper
def _along_and_left(mesh: QueryMesh, edge: int, origin: Pair, direction: Pair) -> Pair:
    """The start of a half-edge, with x as the distance along the segment, and y as the distance to its left."""
    offset = minus(position(mesh.edges[edge]), origin)
    return dot(direction, offset), cross(direction, offset)


@helper
def _interval_near_x_axis(tail: Pair, head: Pair, slack: float) -> Pair:
    """The least and greatest x at which an edge has |y| <= slack. It must have some."""
    per_y = 1 / (head[1] - tail[1])
    low, high = (0.0, 1.0) if head[1] == tail[1] else ((-slack - tail[1]) * per_y, (slack - tail[1]) * per_y)
    one, other = lerp(tail, head, clamp01(low))[0], lerp(tail, head, clamp01(high))[0]
    return min(one, other), max(one, other)
