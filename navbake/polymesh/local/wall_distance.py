"""Finds the walls near a point, as Detour's findDistanceToWall does. Distances are in plan.

Both searches spread across portals only, so they never meet the walls of a floor above or below.
"""

import math

import numpy as np

from navbake.geometry.heap import ENTRY, Heap, pop, push
from navbake.geometry.vectors import Pair, Triple, cross, minus, norm, origin_distance, point_to_z_up, position, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.local.edges import can_cross, neighbour, relative_edge
from navbake.polymesh.local.segment_walk import walk_slack
from navbake.polymesh.local.visited import (
    INITIAL_CAPACITY,
    QUEUE,
    Visited,
    VisitMarks,
    is_full,
    is_visited,
    mark,
    restart_marks,
    visit,
)
from navbake.polymesh.nearest import snap
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.motion_records import WALL_SEARCH_FACTOR
from navbake.support.arrays import Floats, Ints


@kernel
def wall_distance(mesh: QueryMesh, stack: Ints, point: Triple, extents: SnapExtents) -> float:
    """The distance from a point in the level's frame to the nearest wall; 0 if the point is off the surface."""
    triangle, centre = snap(mesh.detail, stack, point_to_z_up(point, mesh.detail.y_up), extents)
    capacity, is_done, distance = INITIAL_CAPACITY, triangle < 0, 0.0
    while not is_done:
        visited, open_list = np.full((2, capacity), -1, np.int32), np.empty(capacity, ENTRY)
        is_done, distance = _nearest_wall(mesh, visited, open_list, mesh.detail.owner[triangle], xy(centre))
        capacity *= 8
    return distance


@helper
def _nearest_wall(mesh: QueryMesh, visited: Visited, open_list: Heap, polygon: int, centre: Pair) -> tuple[bool, float]:
    """Best-first search, nearest portal first. Returns whether the buffers sufficed, and the distance to the wall."""
    nearest, count, size = math.inf, 0, 1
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
                return False, nearest
            distance = origin_distance(*relative_edge(mesh, edge, centre))
            if mesh.edges[edge].twin < 0:
                nearest = min(nearest, distance)
            elif distance < nearest and not is_visited(visited, neighbour(mesh, edge)):
                push(open_list, size, distance, neighbour(mesh, edge))
                size += 1
            edge = mesh.edges[edge].next
            if edge == first:
                break
    return True, nearest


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
