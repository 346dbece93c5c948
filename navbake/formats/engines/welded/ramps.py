"""Gives each vertex one height, and replaces each step by a short ramp at its foot."""

import numpy as np

from navbake.formats.engines.editable_mesh import (
    NONE,
    EditableMesh,
    add_chord,
    edge_length,
    has_room,
    next_at_vertex,
    plane_height,
    split_edge,
    tail,
    tail_xy,
)
from navbake.geometry.vectors import distance, lerp, position
from navbake.jit import helper, kernel

_SAME = 1e-6
"""A height within this fraction of the allowed error is kept exactly."""


@kernel
def set_heights(mesh: EditableMesh, error: float) -> None:
    """A vertex on a step takes the height of its top. Narrow faces count only where there is no other."""
    for index in range(mesh.used[0].vertices):
        vertex = mesh.vertices[index]
        with_narrow = _height_range(mesh, index, False, -np.inf)[1] == -np.inf
        top = _height_range(mesh, index, with_narrow, -np.inf)[1]
        middle = (top + _height_range(mesh, index, with_narrow, top - 2 * error)[0]) / 2
        if abs(middle - vertex.z) > _SAME * error:
            vertex.z = middle
    for face in range(mesh.used[0].faces):
        if mesh.faces[face].is_narrow and _corners_off_plane(mesh, face, error):
            mesh.faces[face].is_ramp = True


@kernel
def add_ramps(mesh: EditableMesh, run: float, error: float) -> None:
    """Where a vertex is off a triangle's plane, cuts that corner off as a ramp `run` long; the rest stays on it."""
    for face in range(mesh.used[0].faces):
        if _corners_off_plane(mesh, face, error) == 3 and has_room(mesh):
            _split_at_centre(mesh, face, run)
    for both_off in (True, False):
        for edge in range(0, mesh.used[0].edges, 2):
            tail_off, head_off = _starts_off_plane(mesh, edge, error), _starts_off_plane(mesh, edge + 1, error)
            length = edge_length(mesh, edge)
            if both_off and tail_off and head_off and length > 3 * run:
                _split_on_ground(mesh, edge, 0.5, error)
            elif not both_off and tail_off != head_off and length > 1.5 * run:
                _split_on_ground(mesh, edge, run / length if tail_off else 1 - run / length, error)
    for face in range(mesh.used[0].faces):
        if _corners_off_plane(mesh, face, error):
            mesh.faces[face].is_ramp = True


@kernel
def mark_steps(mesh: EditableMesh, least_rise: float) -> None:
    """Marks the corners of each ramp that rises more than so much from the plane that it was cut from."""
    for index in range(mesh.used[0].faces):
        face = mesh.faces[index]
        edge, rise = face.edge, 0.0
        for _ in range(3 if face.is_ramp and not face.is_narrow and edge != NONE else 0):
            rise = max(rise, abs(tail(mesh, edge).z - plane_height(face, tail_xy(mesh, edge))))
            edge = mesh.edges[edge].next
        for _ in range(3 if rise > least_rise else 0):
            tail(mesh, edge).on_step, edge = True, mesh.edges[edge].next


@helper
def _height_range(mesh: EditableMesh, vertex: int, with_narrow: bool, lowest: float) -> tuple[float, float]:
    """Of the planes round a vertex that are no lower than `lowest` there."""
    low, high, edge = np.inf, -np.inf, mesh.vertices[vertex].edge
    while edge != NONE:
        face = mesh.edges[edge].face
        if face != NONE and (with_narrow or not mesh.faces[face].is_narrow):
            height = plane_height(mesh.faces[face], position(mesh.vertices[vertex]))
            if height >= lowest:
                low, high = min(low, height), max(high, height)
        edge = next_at_vertex(mesh, edge)
    return low, high


@helper
def _is_off_plane(mesh: EditableMesh, edge: int, face: int, error: float) -> bool:
    """Whether the tail of an edge is off the plane of a face."""
    if face == NONE or mesh.faces[face].is_ramp:
        return False
    ground = mesh.faces[face]
    rise = tail(mesh, edge).z - plane_height(ground, tail_xy(mesh, edge))
    return bool(max(rise - ground.above, -rise - ground.below) > error * (1 + 2 * _SAME))


@helper
def _corners_off_plane(mesh: EditableMesh, face: int, error: float) -> int:
    edge, count = mesh.faces[face].edge, 0
    for _ in range(0 if edge == NONE else 3):
        count, edge = count + _is_off_plane(mesh, edge, face, error), mesh.edges[edge].next
    return count


@helper
def _starts_off_plane(mesh: EditableMesh, edge: int, error: float) -> bool:
    left, right = mesh.edges[edge].face, mesh.edges[edge ^ 1].face
    return _is_off_plane(mesh, edge, left, error) or _is_off_plane(mesh, edge, right, error)


@helper
def _split_on_ground(mesh: EditableMesh, edge: int, t: float, error: float) -> None:
    """Splits an edge and its triangles at t. An edge along a step has two heights there, and stays whole."""
    point, low, high = lerp(tail_xy(mesh, edge), tail_xy(mesh, edge ^ 1), t), np.inf, -np.inf
    for side in (edge, edge ^ 1):
        face = mesh.edges[side].face
        if face != NONE and not mesh.faces[face].is_ramp:
            height = plane_height(mesh.faces[face], point)
            low, high = min(low, height), max(high, height)
    if high - low <= 2 * error and has_room(mesh):
        for leaving in (split_edge(mesh, edge, (point[0], point[1], (low + high) / 2)), edge ^ 1):
            if mesh.edges[leaving].face != NONE:
                add_chord(mesh, leaving, mesh.edges[mesh.edges[leaving].next].next)


@helper
def _split_at_centre(mesh: EditableMesh, face: int, run: float) -> None:
    first = mesh.faces[face].edge
    second, third = mesh.edges[first].next, mesh.edges[first].previous
    a, b, c = tail_xy(mesh, first), tail_xy(mesh, second), tail_xy(mesh, third)
    centre = lerp(lerp(a, b, 1 / 2), c, 1 / 3)
    if max(distance(a, centre), distance(b, centre), distance(c, centre)) > run:
        add_chord(mesh, first, second)  # It doubles the first edge, and is then bent through the centre.
        point = centre[0], centre[1], plane_height(mesh.faces[face], centre)
        add_chord(mesh, split_edge(mesh, mesh.faces[face].edge, point), third)
