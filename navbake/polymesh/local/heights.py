"""Finds the detail triangle and the height where a walk in plan has ended, as Detour's getPolyHeight does."""

import math

from navbake.geometry.bvh import next_overlap
from navbake.geometry.triangles import Triangle, closest_in_xy, is_inside_in_xy, is_outside_in_xy, relative_triangle
from navbake.geometry.vectors import Triple, dot, norm, xy
from navbake.jit import helper
from navbake.polymesh.local.visited import QUEUE, Visited, is_visited
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh

_FEW_TRIANGLES = 48
"""So many are quicker to try in turn than to find in the BVH."""


@helper
def offset_to_polygon(detail: DetailMesh, polygon: int, point: Triple) -> tuple[int, Triple]:
    """The polygon's detail triangle that is nearest to a point in plan, or -1 if it has none; and the offset to it."""
    nearest, offset, distance = -1, (0.0, 0.0, 0.0), math.inf
    for triangle in range(detail.polygons[polygon].first_triangle, detail.polygons[polygon].end_triangle):
        if distance > 0 and detail.owner[triangle] == polygon:
            candidate = closest_in_xy(relative_triangle(detail.triangles, triangle, point))
            if norm(xy(candidate)) < distance:
                nearest, offset, distance = triangle, candidate, norm(xy(candidate))
    return nearest, offset


@helper
def project_from(
    mesh: QueryMesh, visited: Visited, walk: tuple[int, int, int], point: Triple, radius: float
) -> tuple[int, Triple]:
    """`project_to_visited`, after a walk: its first triangle, its count of polygons, and the edge that it hit.

    It takes the first triangle that has no rival. The walk mostly ends in its first, or else in its last polygon.
    """
    detail, (start, count, hit_edge) = mesh.detail, walk
    last = detail.polygons[mesh.edges[hit_edge].polygon if hit_edge >= 0 else visited[QUEUE, count - 1]]
    box = point[0] - radius, point[1] - radius, -math.inf, point[0] + radius, point[1] + radius, math.inf
    first, end, node, tries_last = start + 0, start + 1, -1, last.end_triangle - last.first_triangle <= _FEW_TRIANGLES
    while True:
        for piece in range(first, end):
            corners = relative_triangle(detail.triangles, piece, point)
            is_alone = _has_no_rival(corners, radius, detail.tolerance, hit_edge >= 0)
            if is_alone and is_visited(visited, detail.owner[piece]):
                return piece, (point[0], point[1], point[2] + closest_in_xy(corners)[2])
        if tries_last:
            first, end, tries_last = last.first_triangle + 0, last.end_triangle + 0, False
            continue
        node = next_overlap(detail.tree, node + 1, box)
        if node == len(detail.tree):
            return project_to_visited(detail, visited, point, radius)
        first, end = detail.pieces[detail.tree[node].item, 0] + 0, detail.pieces[detail.tree[node].item, 1] + 0


@helper
def _has_no_rival(corners: Triangle, radius: float, tie: float, on_wall: bool) -> bool:
    """Whether the origin is in this triangle, and near no other of its floor: on a wall, that is away from corners."""
    if not on_wall:
        return is_inside_in_xy(corners, radius)
    a, b, c = xy(corners[0]), xy(corners[1]), xy(corners[2])
    if is_outside_in_xy(corners, tie / 4) or min(dot(a, a), dot(b, b), dot(c, c)) <= radius * radius:
        return False
    return norm(xy(closest_in_xy(corners))) <= tie  # A sliver passes the quick test all along its line.


@helper
def project_to_visited(detail: DetailMesh, visited: Visited, point: Triple, radius: float) -> tuple[int, Triple]:
    """The detail triangle of the visited polygons that is nearest to a point in plan, or -1; and the point on it.

    At a step it takes the nearer in height. The search `radius` grows, since triangles tile a polygon only nearly.
    """
    triangle, tie = -1, detail.tolerance
    offset, distance = (0.0, 0.0, 0.0), math.inf
    while True:
        box = point[0] - radius, point[1] - radius, -math.inf, point[0] + radius, point[1] + radius, math.inf
        node = next_overlap(detail.tree, 0, box)
        while node < len(detail.tree):
            item = detail.tree[node].item
            for piece in range(detail.pieces[item, 0], detail.pieces[item, 1]):
                corners = relative_triangle(detail.triangles, piece, point)
                if not is_outside_in_xy(corners, radius) and is_visited(visited, detail.owner[piece]):
                    candidate = closest_in_xy(corners)
                    away = norm(xy(candidate))
                    if away < distance - tie or (away <= distance + tie and abs(candidate[2]) < abs(offset[2])):
                        triangle, offset, distance = piece, candidate, away
            node = next_overlap(detail.tree, node + 1, box)
        if triangle >= 0 or not 0 < radius < math.inf:
            break
        radius *= 1024
    if distance <= tie:
        return triangle, (point[0], point[1], point[2] + offset[2])
    return triangle, (point[0] + offset[0], point[1] + offset[1], point[2] + offset[2])
