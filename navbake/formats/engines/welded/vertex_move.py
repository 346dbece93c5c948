"""Tests a move of a vertex before it is made: it must flip no triangle, and must not extend the ground.

A move takes `vertex` and `other` to one point. They are the ends of an edge that collapses, or the same vertex.
"""

import numpy as np

from navbake.formats.engines.editable_mesh import (
    NONE,
    EditableMesh,
    edge_length,
    head_of,
    is_wall,
    next_at_vertex,
    plane_height,
    tail,
    tail_xy,
)
from navbake.geometry.vectors import Pair, distance, lerp, orient2d, position
from navbake.jit import helper


@helper
def width_of(a: Pair, b: Pair, c: Pair) -> float:
    """A triangle's altitude over its longest edge: negative if it is clockwise."""
    return orient2d(a, b, c) / (max(distance(a, b), distance(b, c), distance(c, a)) or 1.0)


@helper
def width_left_of(mesh: EditableMesh, edge: int) -> float:
    return width_of(tail_xy(mesh, edge), tail_xy(mesh, edge ^ 1), tail_xy(mesh, mesh.edges[edge].previous))


@helper
def is_border(mesh: EditableMesh, edge: int) -> bool:
    """Whether an edge is a wall, or lies between two regions."""
    one, other = mesh.edges[edge].face, mesh.edges[edge ^ 1].face
    return is_wall(mesh, edge) or mesh.faces[one].region != mesh.faces[other].region


@helper
def keeps_regions(mesh: EditableMesh, edge: int) -> bool:
    """Whether collapsing an edge leaves the borders of regions joined as they are."""
    allowed = 2 if is_border(mesh, edge) else 0
    return min(_border_count(mesh, edge), _border_count(mesh, edge ^ 1)) <= allowed


@helper
def _border_count(mesh: EditableMesh, leaving: int) -> int:
    count, edge = 0, tail(mesh, leaving).edge
    while edge != NONE:
        count, edge = count + is_border(mesh, edge), next_at_vertex(mesh, edge)
    return count


@helper
def _openness(mesh: EditableMesh, edge: int) -> int:
    """Of the side to the left of a half-edge: 0 behind a wall, 1 in a closed door, and 2 on open ground."""
    face = mesh.edges[edge].face
    return 0 if face == NONE else 1 if mesh.faces[face].region < 0 else 2


@helper
def mitre(mesh: EditableMesh, edge: int) -> Pair:
    """Where the walls before and after a wall would meet. Collapsing to there keeps the clearance."""
    if not is_wall(mesh, edge):
        return np.inf, np.inf
    outside = mesh.edges[edge] if mesh.edges[edge].face == NONE else mesh.edges[edge ^ 1]
    a, b = tail_xy(mesh, outside.previous), tail_xy(mesh, outside.previous ^ 1)
    c, d = tail_xy(mesh, outside.next), tail_xy(mesh, outside.next ^ 1)
    return lerp(a, b, orient2d(c, d, a) / (orient2d(c, d, a) - orient2d(c, d, b)))


@helper
def area_lost(mesh: EditableMesh, vertex: int, other: int, point: Pair, slack: float, min_length: float) -> float:
    """The area that is given up, or changes region; infinite if open ground would grow by more than `slack`.

    An edge counts as at least `min_length` long, since a deep notch lengthens paths however small its area.
    """
    lost = 0.0
    for end in range(1 + (vertex != other)):
        edge = mesh.vertices[other if end else vertex].edge
        while edge != NONE:
            if is_border(mesh, edge) and not (end and head_of(mesh, edge) == vertex):
                left, right = _openness(mesh, edge), _openness(mesh, edge ^ 1)
                inside = edge if left >= right else edge ^ 1
                a, b = tail_xy(mesh, inside), tail_xy(mesh, inside ^ 1)
                area = orient2d(a, b, point) if left != right else abs(orient2d(a, b, point))
                if area < 0 and width_of(a, b, point) < -slack:
                    return np.inf
                lost += area / 2 * max(1.0, min_length / (edge_length(mesh, edge) or 1.0))
            edge = next_at_vertex(mesh, edge)
    return lost


@helper
def fitted_height(mesh: EditableMesh, vertex: int, other: int, point: Pair) -> Pair:
    """The height at a point that best fits the ground under the triangles round it, and its error."""
    low, high = np.inf, -np.inf
    for end in range(1 + (vertex != other)):
        edge = mesh.vertices[other if end else vertex].edge
        while edge != NONE:
            face = mesh.edges[edge].face
            if face != NONE and not mesh.faces[face].is_ramp:
                height = plane_height(mesh.faces[face], point)
                low, high = min(low, height - mesh.faces[face].below), max(high, height + mesh.faces[face].above)
            edge = next_at_vertex(mesh, edge)
    if low <= high:
        return (low + high) / 2, (high - low) / 2
    a, b = mesh.vertices[vertex], mesh.vertices[other]  # They are all ramps.
    return a.z if distance(position(a), point) <= distance(position(b), point) else b.z, 0.0


@helper
def keeps_shape(mesh: EditableMesh, vertex: int, other: int, point: Pair, min_width: float) -> bool:
    """Whether no triangle flips, or gets thinner and ends below `min_width`."""
    for end in range(1 + (vertex != other)):
        edge = mesh.vertices[other if end else vertex].edge
        while edge != NONE:
            far, partner = mesh.edges[edge].next, vertex if end else other
            if mesh.edges[edge].face != NONE and head_of(mesh, edge) != partner and head_of(mesh, far) != partner:
                new = width_of(point, tail_xy(mesh, far), tail_xy(mesh, far ^ 1))
                if new < min_width and new < width_of(tail_xy(mesh, edge), tail_xy(mesh, far), tail_xy(mesh, far ^ 1)):
                    return False
            edge = next_at_vertex(mesh, edge)
    return True
