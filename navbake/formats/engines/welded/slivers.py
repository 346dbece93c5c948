"""Removes thin triangles, which float32 rounding would flip, and which block the moves of their vertices."""

from collections.abc import Iterable

from navbake.formats.engines.polygon_math import distance_xy, height_on, lerp3, orient2d, ring_edges, triangle_width
from navbake.formats.engines.welded.editable_mesh import EditableMesh
from navbake.formats.engines.welded.vertex_move import VertexMove

_MAX_ROUNDS = 8


def remove_slivers(mesh: EditableMesh, min_width: float, error: float, slack: float) -> None:
    """Flips, drops, collapses or widens each triangle below `min_width`, within `error` in height."""
    for _ in range(_MAX_ROUNDS):
        slivers = [triangle for triangle in mesh.triangles if _width(mesh, triangle) < min_width]
        if not [triangle for triangle in slivers if _remove(mesh, triangle, min_width, error, slack)]:
            return


def flip_edges_at(mesh: EditableMesh, vertices: Iterable[int], min_width: float, error: float) -> None:
    """Flips the edges at these vertices, where that widens the thinner of two triangles."""
    for vertex in vertices:
        for other in sorted(mesh.neighbours(vertex)):
            _flip(mesh, vertex, other, min_width, error)


def _width(mesh: EditableMesh, triangle: int) -> float:
    a, b, c = mesh.triangles[triangle]
    return triangle_width(mesh.vertices[a], mesh.vertices[b], mesh.vertices[c])


def _remove(mesh: EditableMesh, triangle: int, min_width: float, error: float, slack: float) -> bool:
    if triangle not in mesh.triangles or _width(mesh, triangle) >= min_width:
        return False
    corners = mesh.triangles[triangle]
    edges = sorted(ring_edges(list(corners)), key=lambda edge: mesh.edge_length(*edge))
    if _flip(mesh, *edges[2], min_width, error):
        return True
    if len(mesh.edge_triangles(*edges[2])) == 1 and not all(map(mesh.boundary_edges, corners)):
        mesh.remove(triangle)
        return True
    for removed, kept in (edges[0], edges[0][::-1]):
        move, point = VertexMove(mesh, removed, kept), mesh.vertices[kept]
        area, (z, height_error) = move.area_lost(point, slack), move.height(point)
        is_near = mesh.edge_length(removed, kept) <= 20 * min_width
        is_safe = area is not None and mesh.can_collapse(removed, kept) and move.keeps_shape(point, min_width)
        if is_near and is_safe and height_error <= error:
            mesh.collapse(removed, kept)
            mesh.vertices[kept] = point[0], point[1], z
            return True
    return _widen(mesh, next(vertex for vertex in corners if vertex not in edges[2]), edges[2], min_width, slack)


def _widen(mesh: EditableMesh, tip: int, base: tuple[int, int], min_width: float, slack: float) -> bool:
    """Moves the tip of a sliver away from its base, by too little to matter to its height."""
    (x, y, z), a, b = mesh.vertices[tip], mesh.vertices[base[0]], mesh.vertices[base[1]]
    shift = (1.1 * min_width - triangle_width(a, b, (x, y))) / (distance_xy(a, b) or 1.0)
    move, point = VertexMove(mesh, tip), (x - (b[1] - a[1]) * shift, y + (b[0] - a[0]) * shift)
    if move.area_lost(point, slack) is None or not move.keeps_shape(point, min_width):
        return False
    mesh.vertices[tip] = *point, z
    return True


def _flip(mesh: EditableMesh, one: int, other: int, min_width: float, error: float) -> bool:
    """Flips an edge, if that widens the thinner triangle and changes heights by no more than `error`."""
    pair = sorted(mesh.edge_triangles(one, other), key=lambda triangle: (_width(mesh, triangle), triangle))
    if len(pair) != 2:
        return False
    thin, wide = pair
    tip, far = (sum(mesh.triangles[triangle]) - one - other for triangle in pair)
    one, other = mesh.opposite_edge(thin, tip)
    a, b, c, d = (mesh.vertices[vertex] for vertex in (one, other, tip, far))
    new_width = min(triangle_width(a, d, c), triangle_width(d, b, c))
    if new_width <= max(1.01 * _width(mesh, thin), 0.0) or mesh.edge_triangles(tip, far):
        return False
    plane = mesh.planes[wide]
    if plane:
        crossing = lerp3(a, b, orient2d(a, d, c) / (orient2d(a, d, c) + orient2d(d, b, c)))
        heights = mesh.heights([thin], crossing)
        if max(abs(height_on(plane, c) - c[2]), *(abs(height_on(plane, crossing) - z) for z in heights), 0.0) > error:
            return False
    elif mesh.planes[thin] and _width(mesh, thin) >= min_width:
        return False
    mesh.remove(thin)
    mesh.remove(wide)
    mesh.add((one, far, tip), plane)
    mesh.add((far, other, tip), plane)
    return True
