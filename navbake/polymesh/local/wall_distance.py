"""Finds the walls near a point, as Detour's findDistanceToWall does. Distances are in plan.

Both searches spread across portals only, so they never meet the walls of a floor above or below.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import ENTRY, Heap, pop, push
from navbake.geometry.vectors import Pair, Triple, cross, minus, norm, origin_distance, position, row, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.local.edges import can_cross, may_cross, neighbour, relative_edge
from navbake.polymesh.local.raycast import stand
from navbake.polymesh.local.segment_walk import walk_slack
from navbake.polymesh.local.visited import (
    INITIAL_CAPACITY,
    QUEUE,
    Visited,
    VisitMarks,
    clear,
    is_full,
    is_visited,
    mark,
    restart_marks,
    visit,
)
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.motion_records import WALL_SEARCH_FACTOR
from navbake.queries.retraction import touching_radius
from navbake.support.arrays import Floats, Ints


class WallSearch(NamedTuple):
    """The buffers of a best-first search for a wall."""

    visited: Visited
    open_list: Heap


@kernel
def wall_distance(mesh: QueryMesh, stack: Ints, point: Triple, extents: SnapExtents, costs: Floats) -> float:
    """The distance from a point in the level's frame to the nearest wall; 0 if the point is off the surface."""
    triangle, centre = stand(mesh.detail, stack, point, extents, costs)
    capacity, distance = INITIAL_CAPACITY, 0.0 if triangle < 0 else -1.0
    while distance < 0:
        search = WallSearch(np.empty((2, capacity), np.int32), np.empty(capacity, ENTRY))
        distance = first_wall(mesh, search, mesh.detail.owner[triangle], xy(centre), None, math.inf, costs)[0]
        capacity *= 8
    return distance


@kernel
def wall_distance_all(
    mesh: QueryMesh, stack: Ints, points: Floats, extents: SnapExtents, costs: Floats, out: Floats
) -> None:
    for index in range(len(points)):
        out[index] = wall_distance(mesh, stack, row(points, index), extents, costs)


@helper
def first_wall(
    mesh: QueryMesh, search: WallSearch, polygon: int, point: Pair, away: Pair | None, limit: float, costs: Floats
) -> tuple[float, int]:
    """Grows a disc until it touches a wall, or has the radius `limit`. Returns its radius, and that half-edge or -1.

    The point is its centre; or on its rim, with the centre along the unit vector `away`. The search takes the portal
    first that the disc touches first. The radius is negative if the buffers are too small.
    """
    (visited, open_list), nearest, wall, count, size = search, limit, -1, 0, 1
    clear(visited)
    push(open_list, 0, 0.0, polygon)
    while size > 0 and open_list[0].key < nearest:
        polygon = pop(open_list, size)
        size -= 1
        if is_visited(visited, polygon):
            continue
        count = visit(visited, count, polygon)
        first = edge = mesh.detail.polygons[polygon].edge
        while True:
            if is_full(visited, count) or size == len(open_list):
                return -1.0, -1
            tail, head = relative_edge(mesh, edge, point)
            radius = origin_distance(tail, head) if away is None else touching_radius(tail, head, away)
            if radius < nearest and not may_cross(mesh, edge, costs):
                nearest, wall = radius, edge + 0
            elif radius < nearest and not is_visited(visited, neighbour(mesh, edge)):
                push(open_list, size, radius, neighbour(mesh, edge))
                size += 1
            edge = mesh.edges[edge].next
            if edge == first:
                break
    return nearest, wall


@kernel
def list_walls(mesh: QueryMesh, costs: Floats, marks: VisitMarks, moves: Records, starts: Ints, out: Records) -> int:
    """Writes a WALL for each wall that faces a MOVE's start from within its `wall_range`. For `records.collect`.

    A portal into excluded ground is a wall too. The walls of move i are from starts[i] up to starts[i + 1]. Its
    `fraction` becomes the distance to the nearest, up to WALL_SEARCH_FACTOR times the range.
    """
    slack, total = walk_slack(mesh), 0
    for index in range(len(moves)):
        move, starts[index] = moves[index], total
        nearest = WALL_SEARCH_FACTOR * move.wall_range
        done, count = 0, restart_marks(marks, mesh.detail.owner[move.location])
        while done < count:
            first = edge = mesh.detail.polygons[marks[QUEUE, done]].edge
            done += 1
            while True:
                tail, head = relative_edge(mesh, edge, position(move))
                distance = origin_distance(tail, head)
                if distance <= max(nearest, move.wall_range):
                    if can_cross(mesh, edge, costs, move.filter):
                        count = mark(marks, count, neighbour(mesh, edge))
                    else:
                        nearest = min(nearest, distance)
                        if distance <= move.wall_range and cross(tail, head) >= -slack * norm(minus(head, tail)):
                            wall = out[min(total, len(out) - 1)]
                            wall.ax, wall.ay, wall.bx, wall.by = tail[0], tail[1], head[0], head[1]
                            total += 1
                edge = mesh.edges[edge].next
                if edge == first:
                    break
        move.fraction = nearest
    starts[len(moves)] = total
    return total
