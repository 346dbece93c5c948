"""Cuts a convex face along a line, and splits its neighbours' edges so that no T-junction is left."""

from navbake.formats.engines.editable_mesh import (
    NONE,
    EditableMesh,
    add_chord,
    has_room,
    next_in_face,
    split_edge,
    tail_point,
    tail_xy,
)
from navbake.geometry.vectors import Pair, distance, lerp3
from navbake.jit import helper

Line = tuple[float, float, float, float]
"""A point, and the unit normal to the left."""


@helper
def line_through(start: Pair, end: Pair) -> Line:
    size = distance(start, end)
    return start[0], start[1], (start[1] - end[1]) / size, (end[0] - start[0]) / size


@helper
def side_of_line(line: Line, point: Pair) -> float:
    """The distance to the left of a line."""
    return (point[0] - line[0]) * line[2] + (point[1] - line[1]) * line[3]


@helper
def extent_across(mesh: EditableMesh, face: int, line: Line) -> tuple[float, float, int, int]:
    """The least and greatest `side_of_line` of a face's corners, and the half-edges that leave those."""
    edge = rightmost = leftmost = int(mesh.faces[face].edge)
    low = high = side_of_line(line, tail_xy(mesh, edge))
    while edge != NONE:
        side = side_of_line(line, tail_xy(mesh, edge))
        if side < low:
            low, rightmost = side, edge
        if side > high:
            high, leftmost = side, edge
        edge = next_in_face(mesh, edge)
    return low, high, rightmost, leftmost


@helper
def cut_face(mesh: EditableMesh, face: int, line: Line, snap: float) -> int:
    """Leaves the face what is left of the line, and returns the new face to its right; NONE if the line misses.

    The cut goes through any corner that is within `snap` of the line.
    """
    low, high, rightmost, leftmost = extent_across(mesh, face, line)
    if high <= snap or low >= -snap or not has_room(mesh):
        return NONE
    entry = _crossing(mesh, leftmost, line, snap)
    return add_chord(mesh, entry, _crossing(mesh, rightmost, line, snap))


@helper
def _crossing(mesh: EditableMesh, edge: int, line: Line, snap: float) -> int:
    """The half-edge whose tail is where the outline, followed from `edge`, meets the line. It may split one."""
    before, after = side_of_line(line, tail_xy(mesh, edge)), side_of_line(line, tail_xy(mesh, edge ^ 1))
    while before * after > 0:
        edge = mesh.edges[edge].next
        before, after = after, side_of_line(line, tail_xy(mesh, edge ^ 1))
    if min(abs(before), abs(after)) <= snap:
        return edge if abs(before) < abs(after) else int(mesh.edges[edge].next)
    return split_edge(mesh, edge, lerp3(tail_point(mesh, edge), tail_point(mesh, edge ^ 1), before / (before - after)))
