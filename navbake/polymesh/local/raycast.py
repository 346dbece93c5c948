"""Raycasts along the ground, as in Detour's raycast, and the queries that are made of them.

MOVE records are in the Z-up frame. Other points are in the level's frame; `stack` is scratch for the BVH.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.bvh import next_overlap
from navbake.geometry.triangles import closest_in_xy, relative_triangle
from navbake.geometry.vectors import (
    Pair,
    Triple,
    lerp,
    minus,
    norm,
    point_from_z_up,
    point_to_z_up,
    position,
    row,
    segment_distance,
    set_row,
    xy,
)
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.local.edges import edge_ends, neighbour, passes_filter
from navbake.polymesh.local.heights import offset_to_polygon, project_from
from navbake.polymesh.local.segment_walk import walk_segment, walk_slack
from navbake.polymesh.local.visited import INITIAL_CAPACITY, QUEUE, Visited, clear, is_full, is_visited, visit
from navbake.polymesh.nearest import GroundPoint, prefer_included, snap
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Flags, Floats, Ints

_NO_NORMAL = 0.0, 0.0, 0.0


class RayArrays(NamedTuple):
    """Rays, and the arrays of their `Rays` for a kernel to fill in."""

    starts: Floats
    ends: Floats
    clear: Flags
    points: Floats
    normals: Floats
    fractions: Floats


@kernel
def raycast(
    mesh: QueryMesh, stack: Ints, start: Triple, end: Triple, extents: SnapExtents, costs: Floats
) -> tuple[bool, Triple, Triple, float]:
    """Walks straight from start towards end. Returns whether it arrives, where it stops, the wall's normal, and t."""
    visited = np.empty((2, INITIAL_CAPACITY), np.int32)
    while True:
        is_clear, point, normal, t = _cast(mesh, stack, visited, start, end, extents, costs)
        if t >= 0:
            return is_clear, point, normal, t
        visited = np.empty((2, 8 * visited.shape[1]), np.int32)


@kernel
def raycast_all(mesh: QueryMesh, stack: Ints, extents: SnapExtents, costs: Floats, rays: RayArrays) -> None:
    """`raycast` for each row."""
    done, capacity = 0, INITIAL_CAPACITY
    while done < len(rays.starts):
        done = _cast_rows(mesh, stack, np.empty((2, capacity), np.int32), extents, costs, rays, done)
        capacity *= 4


@helper
def _cast_rows(
    mesh: QueryMesh, stack: Ints, visited: Visited, extents: SnapExtents, costs: Floats, rays: RayArrays, first: int
) -> int:
    """Casts from a row on, and returns the first that `visited` is too small for."""
    for index in range(first, len(rays.starts)):
        start, end = row(rays.starts, index), row(rays.ends, index)
        rays.clear[index], point, normal, rays.fractions[index] = _cast(
            mesh, stack, visited, start, end, extents, costs
        )
        if rays.fractions[index] < 0:
            return index
        set_row(rays.points, index, point)
        set_row(rays.normals, index, normal)
    return len(rays.starts)


@helper
def stand(detail: DetailMesh, stack: Ints, point: Triple, extents: SnapExtents, costs: Floats) -> GroundPoint:
    """Snaps a point of the level's frame. On the border of excluded ground, it stands on the other side."""
    found = snap(detail, stack, point_to_z_up(point, detail.y_up), extents)
    return prefer_included(detail, costs, found) if len(costs) else found


@helper
def _cast(
    mesh: QueryMesh, stack: Ints, visited: Visited, start: Triple, end: Triple, extents: SnapExtents, costs: Floats
) -> tuple[bool, Triple, Triple, float]:
    """`raycast`, or a negative t if `visited` is too small."""
    detail, slack = mesh.detail, walk_slack(mesh)
    triangle, a = stand(detail, stack, start, extents, costs)
    if triangle < 0:
        return False, start, _NO_NORMAL, 0.0
    b, polygon = point_to_z_up(end, detail.y_up), detail.owner[triangle]
    clear(visited)
    count, t, hit_edge = walk_segment(mesh, visited, visit(visited, 0, polygon), xy(a), xy(b), costs)
    if t < 1 and t * norm(minus(xy(b), xy(a))) <= slack:  # Like a path, it may leave by ground that only touches here.
        count = _visit_near(detail, visited, count, a, 4 * detail.tolerance, costs)
        count, t, hit_edge = walk_segment(mesh, visited, count, xy(a), xy(b), costs)
    if is_full(visited, count):
        return False, start, _NO_NORMAL, -1.0
    x, y = lerp(xy(a), xy(b), t) if t < 1 else xy(b)
    point, normal = project_from(mesh, visited, (triangle, count, hit_edge), (x, y, b[2]), 2 * slack)[1], _NO_NORMAL
    if hit_edge >= 0:
        tail, head = edge_ends(mesh, hit_edge)
        wall, length = minus(tail, head), norm(minus(tail, head))
        normal = point_from_z_up((wall[1] / length, (0.0 - wall[0]) / length, 0.0), detail.y_up)
    is_clear = t == 1 and _is_on_same_floor(detail, stack, visited, point, b, extents, slack)
    return is_clear, point_from_z_up(point, detail.y_up), normal, t


@kernel
def are_walkable(mesh: QueryMesh, stack: Ints, points: Floats, walked: Flags, rise: float, costs: Floats) -> bool:
    """Whether a ray is clear along each `walked` segment of a path. A waypoint may be `rise` off the ground."""
    detail = mesh.detail
    extents = SnapExtents(walk_slack(mesh), rise, rise, rise, rise, rise)
    for index in range(len(walked)):
        if walked[index]:
            triangle, a = snap(detail, stack, point_to_z_up(row(points, index), detail.y_up), extents)
            b = point_to_z_up(row(points, index + 1), detail.y_up)
            if triangle < 0 or raycast_from(mesh, detail.owner[triangle], a, xy(b), costs, 4 * detail.tolerance)[1] < 1:
                return False
    return True


@kernel
def raycast_moves(mesh: QueryMesh, costs: Floats, strict_costs: Floats, moves: Records) -> None:
    """Casts a ray along each MOVE. Sets `fraction` to its t, and for a clear one `z` to the height at its end.

    A move that `avoids_costs` takes `strict_costs`. Any other that starts on excluded ground is not filtered.
    """
    detail, visited, index = mesh.detail, np.empty((2, INITIAL_CAPACITY), np.int32), 0
    while index < len(moves):
        move = moves[index]
        polygon, end = detail.owner[move.location], (move.x + move.dx, move.y + move.dy)
        own = (strict_costs if move.avoids_costs else costs)[move.filter]
        is_excluded = not passes_filter(detail, polygon, own)
        visited.fill(-1)
        count = 0 if is_excluded and move.avoids_costs else visit(visited, 0, polygon)
        count, move.fraction, _ = walk_segment(
            mesh, visited, count, position(move), end, own[:0] if is_excluded else own
        )
        if is_full(visited, count):
            visited = np.empty((2, 4 * visited.shape[1]), np.int32)
            continue
        if move.fraction == 1:
            move.z += _rise_to_end(mesh, visited[QUEUE, :count], (end[0], end[1], move.z))
        index += 1


@kernel
def snap_to_ground(
    detail: DetailMesh, stack: Ints, points: Floats, extents: SnapExtents, snapped: Floats, triangles: Ints
) -> None:
    """Snaps each point to the ground, and writes that point and its detail triangle; or NaN and -1."""
    for index in range(len(points)):
        triangle, point = snap(detail, stack, point_to_z_up(row(points, index), detail.y_up), extents)
        triangles[index] = triangle
        set_row(snapped, index, point_from_z_up(point, detail.y_up) if triangle >= 0 else (np.nan, np.nan, np.nan))


@kernel
def raycast_from(
    mesh: QueryMesh, polygon: int, a: Triple, b: Pair, costs: Floats, start_radius: float
) -> tuple[Visited, float, int]:
    """Runs `walk_segment` from a, in the Z-up frame, with a set that is large enough. Returns that, t, and the hit.

    Like a path, it may also start in any polygon within `start_radius` of a, such as one that only shares a vertex.
    """
    capacity = INITIAL_CAPACITY
    while True:
        visited = np.full((2, capacity), -1, np.int32)
        count = _visit_start(mesh, visited, polygon, xy(a), costs)
        if start_radius > 0:
            count = _visit_near(mesh.detail, visited, count, a, start_radius, costs)
        count, t, hit_edge = walk_segment(mesh, visited, count, xy(a), b, costs)
        if not is_full(visited, count):
            return visited, t, hit_edge
        capacity *= 8


@helper
def _visit_start(mesh: QueryMesh, visited: Visited, polygon: int, point: Pair, costs: Floats) -> int:
    """Visits the start polygon or, if it is excluded, its neighbours across the portals that the point is on."""
    if passes_filter(mesh.detail, polygon, costs):
        return visit(visited, 0, polygon)
    count, edge = 0, mesh.detail.polygons[polygon].edge
    while True:
        tail, head = edge_ends(mesh, edge)
        if mesh.edges[edge].twin >= 0 and segment_distance(point, tail, head) <= walk_slack(mesh):
            if passes_filter(mesh.detail, neighbour(mesh, edge), costs):
                count = visit(visited, count, neighbour(mesh, edge))
        edge = mesh.edges[edge].next
        if edge == mesh.detail.polygons[polygon].edge:
            return count


@helper
def _visit_near(detail: DetailMesh, visited: Visited, count: int, point: Triple, radius: float, costs: Floats) -> int:
    """Visits each polygon that passes the filter and has ground within `radius` of a point. Returns the new count."""
    x, y, z = point
    box = x - radius, y - radius, z - radius, x + radius, y + radius, z + radius
    node = next_overlap(detail.tree, 0, box)
    while node < len(detail.tree):
        item = detail.tree[node].item
        for piece in range(detail.pieces[item, 0], detail.pieces[item, 1]):
            offset, polygon = closest_in_xy(relative_triangle(detail.triangles, piece, point)), detail.owner[piece]
            if norm(xy(offset)) <= radius and abs(offset[2]) <= radius and passes_filter(detail, polygon, costs):
                count = visit(visited, count, polygon)
        node = next_overlap(detail.tree, node + 1, box)
    return count


@helper
def _rise_to_end(mesh: QueryMesh, polygons: Ints, end: Triple) -> float:
    """The height of the ground above the end of a ray. It tries the ray's polygons from the last to the first."""
    rise, distance = 0.0, math.inf
    for index in range(len(polygons) - 1, -1, -1):
        triangle, offset = offset_to_polygon(mesh.detail, polygons[index], end)
        if triangle >= 0 and norm(xy(offset)) < distance:
            rise, distance = offset[2], norm(xy(offset))
        if distance <= walk_slack(mesh):
            break
    return rise


@helper
def _is_on_same_floor(
    detail: DetailMesh, stack: Ints, visited: Visited, arrival: Triple, end: Triple, extents: SnapExtents, slack: float
) -> bool:
    """Whether the end that was asked for snaps to the floor that the ray arrived on, and not one above or below."""
    above = end[2] - arrival[2]
    if abs(above) <= slack:
        return True
    if not -extents.below - slack <= above <= extents.above + slack:
        return False
    triangle, point = snap(detail, stack, end, extents)
    return triangle < 0 or is_visited(visited, detail.owner[triangle]) or abs(point[2] - arrival[2]) <= slack
