"""Finds the detail triangle and the height where a walk in plan has ended, as Detour's getPolyHeight does."""

import math

from navbake.geometry.bvh import next_overlap
from navbake.geometry.triangles import closest_in_xy, relative_triangle
from navbake.geometry.vectors import Triple, cross, norm, xy
from navbake.jit import helper
from navbake.polymesh.local.visited import Visited, is_visited
from navbake.polymesh.query_mesh import DetailMesh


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
def project_from(detail: DetailMesh, visited: Visited, start: int, point: Triple, radius: float) -> tuple[int, Triple]:
    """`project_to_visited`, after a walk from the triangle `start`. A short walk mostly ends well inside that."""
    a, b, c = corners = relative_triangle(detail.triangles, start, point)
    margin = radius * (abs(a[0] - b[0]) + abs(a[1] - b[1]) + abs(a[0] - c[0]) + abs(a[1] - c[1]))
    if min(cross(xy(a), xy(b)), cross(xy(b), xy(c)), cross(xy(c), xy(a))) > margin:
        return start, (point[0], point[1], point[2] + closest_in_xy(corners)[2])
    return project_to_visited(detail, visited, point, radius)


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
                if is_visited(visited, detail.owner[piece]):
                    candidate = closest_in_xy(relative_triangle(detail.triangles, piece, point))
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
