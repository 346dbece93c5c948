"""Gives each vertex one height, and replaces each step by a short ramp at its foot."""

from navbake.formats.engines.polygon_math import distance_xy, height_on, lerp3
from navbake.formats.engines.welded.editable_mesh import EditableMesh

_SAME = 1e-6
"""A height within this fraction of the allowed error is kept exactly."""


def set_heights(mesh: EditableMesh, unreliable: set[int], error: float) -> None:
    """A vertex on a step takes the height of its top. `unreliable` triangles count only where there is no other."""
    for vertex, (x, y, z) in enumerate(mesh.vertices):
        heights = mesh.heights(mesh.stars[vertex] - unreliable or mesh.stars[vertex], (x, y))
        top = max(heights)
        middle = (top + min(height for height in heights if height >= top - 2 * error)) / 2
        if abs(middle - z) > _SAME * error:
            mesh.vertices[vertex] = x, y, middle
    for triangle in unreliable:
        if _off_plane_vertices(mesh, triangle, error):
            mesh.planes[triangle] = None


def add_ramps(mesh: EditableMesh, run: float, error: float) -> None:
    """Where a vertex is off a triangle's plane, cuts that corner off as a ramp `run` long; the rest stays on it."""
    for triangle in _off_plane_triangles(mesh, error):
        if len(_off_plane_vertices(mesh, triangle, error)) == 3:
            _split_at_centre(mesh, triangle, run)
    for a, b, both_off in _off_plane_edges(mesh, error):
        if both_off and mesh.edge_length(a, b) > 3 * run:
            _split_edge(mesh, a, b, 0.5, error)
    for a, b, both_off in _off_plane_edges(mesh, error):
        length = mesh.edge_length(a, b)
        if not both_off and length > 1.5 * run:
            _split_edge(mesh, a, b, run / length, error)
    for triangle in _off_plane_triangles(mesh, error):
        mesh.planes[triangle] = None


def _off_plane_vertices(mesh: EditableMesh, triangle: int, error: float) -> list[int]:
    plane, points, limit = mesh.planes[triangle], mesh.vertices, error * (1 + 2 * _SAME)
    corners = mesh.triangles[triangle]
    return [each for each in corners if abs(height_on(plane, points[each]) - points[each][2]) > limit] if plane else []


def _off_plane_triangles(mesh: EditableMesh, error: float) -> list[int]:
    return [triangle for triangle in mesh.triangles if _off_plane_vertices(mesh, triangle, error)]


def _off_plane_edges(mesh: EditableMesh, error: float) -> list[tuple[int, int, bool]]:
    """Each edge that starts off the plane of a triangle beside it, and whether it ends so too."""
    found = {
        (vertex, other)
        for triangle in mesh.triangles
        for vertex in _off_plane_vertices(mesh, triangle, error)
        for other in mesh.opposite_edge(triangle, vertex)
    }
    return [(a, b, (b, a) in found) for a, b in sorted(found) if a < b or (b, a) not in found]


def _split_edge(mesh: EditableMesh, a: int, b: int, t: float, error: float) -> None:
    """Splits an edge at t, on the ground. An edge along a step has two heights there, and stays whole."""
    x, y, _ = lerp3(mesh.vertices[a], mesh.vertices[b], t)
    heights = mesh.heights(mesh.edge_triangles(a, b), (x, y))
    if max(heights) - min(heights) <= 2 * error:
        mesh.split(a, b, (x, y, (max(heights) + min(heights)) / 2))


def _split_at_centre(mesh: EditableMesh, triangle: int, run: float) -> None:
    a, b, c = mesh.triangles[triangle]
    corners = [mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]]
    x, y, _ = lerp3(lerp3(corners[0], corners[1], 1 / 2), corners[2], 1 / 3)
    if max(distance_xy(corner, (x, y)) for corner in corners) <= run:
        return
    centre = mesh.add_vertex((x, y, mesh.heights([triangle], (x, y))[0]))
    mesh.remove(triangle)
    for tail, head in ((a, b), (b, c), (c, a)):
        mesh.add((tail, head, centre), mesh.planes[triangle])
