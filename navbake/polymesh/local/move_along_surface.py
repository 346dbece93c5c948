"""Makes short moves that walls constrain, by the algorithm of Detour's moveAlongSurface. All is in the Z-up frame."""

from navbake.geometry.triangles import closest_in_xy, relative_triangle
from navbake.geometry.vectors import Pair, closest_t, cross, lerp, minus, norm, position, segment_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.local.edges import can_cross, neighbour, relative_edge
from navbake.polymesh.local.heights import offset_to_polygon
from navbake.polymesh.local.segment_walk import walk_slack
from navbake.polymesh.local.visited import QUEUE, VisitMarks, mark, restart_marks
from navbake.polymesh.query_mesh import QueryMesh
from navbake.support.arrays import Floats


@kernel
def move_along_surface(mesh: QueryMesh, costs: Floats, marks: VisitMarks, moves: Records) -> None:
    """Takes each MOVE as near to its target as walls allow, and updates its point and its detail triangle."""
    detail = mesh.detail
    for index in range(len(moves)):
        move = moves[index]
        if move.location < 0 or (move.dx == 0 and move.dy == 0):
            continue
        end = move.x + move.dx, move.y + move.dy, move.z
        offset = closest_in_xy(relative_triangle(detail.triangles, move.location, end))
        if offset[0] != 0 or offset[1] != 0:  # It leaves its triangle.
            polygon, step = _constrain(mesh, costs, marks, move)
            end = move.x + step[0], move.y + step[1], move.z
            triangle, offset = offset_to_polygon(detail, polygon, end)
            if triangle < 0:  # A sliver that carving left without detail triangles.
                continue
            move.location = triangle
        move.x, move.y, move.z = end[0], end[1], move.z + offset[2]


@helper
def _constrain(mesh: QueryMesh, costs: Floats, marks: VisitMarks, move: Record) -> tuple[int, Pair]:
    """The reachable point that is nearest to a move's target: its polygon, and its offset from the move's start.

    It searches breadth first, across the portals that touch the circle whose diameter is the move.
    """
    target, best_polygon = (move.dx, move.dy), mesh.detail.owner[move.location]
    centre, radius = (target[0] / 2, target[1] / 2), norm(target) / 2 + walk_slack(mesh)
    best, best_distance = (0.0, 0.0), norm(target)
    done, count = 0, restart_marks(marks, best_polygon)
    while done < count:
        polygon, is_inside = marks[QUEUE, done], True
        first = edge = mesh.detail.polygons[polygon].edge
        done += 1
        while True:
            tail, head = relative_edge(mesh, edge, position(move))
            is_inside = is_inside and cross(minus(head, tail), minus(target, tail)) >= 0
            if segment_distance(centre, tail, head) <= radius:
                if can_cross(mesh, edge, costs, move.filter):
                    count = mark(marks, count, neighbour(mesh, edge))
                closest = lerp(tail, head, closest_t(target, tail, head))
                distance = norm(minus(target, closest))
                if distance < best_distance and norm(closest) <= norm(target) + mesh.detail.tolerance:
                    best, best_polygon, best_distance = closest, polygon, distance
            edge = mesh.edges[edge].next
            if edge == first:
                break
        if is_inside:
            return polygon, target
    return best_polygon, best
