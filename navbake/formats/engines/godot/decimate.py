"""Removes the vertices that the surface can do without, by edge collapses, and keeps a bound on the height error."""

import numpy as np

from navbake.formats.engines.editable_mesh import (
    NONE,
    EditableMesh,
    can_collapse,
    collapse_edge,
    head_of,
    next_at_vertex,
    plane_height,
    tail,
    tail_point,
    tail_xy,
    wall_from,
)
from navbake.formats.engines.welded.vertex_move import (
    area_lost,
    fitted_height,
    is_border,
    keeps_regions,
    keeps_shape,
    mitre,
    width_of,
)
from navbake.geometry.vectors import Pair, closest_t, cross3, dot, minus, minus3, orient2d, position, segment_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Record
from navbake.support.arrays import Flags

_MAX_DEGREE = 24
"""A vertex with more edges stays: its cost grows with their cube."""
_STRAIGHT = 1e-6
"""In radians: a vertex at which two edges turn by less lies on the edge that replaces them."""


@kernel
def decimate(mesh: EditableMesh, chosen: Flags, error: float, slack: float, min_width: float) -> None:
    """Removes `chosen` vertices while the ground stays within `error`. Borders move by no more than `slack`."""
    pending, changed = np.full(len(chosen), True), True
    while changed:
        changed = False
        for vertex in range(mesh.used[0].vertices):
            if not (chosen[vertex] and pending[vertex]):
                continue
            pending[vertex] = False
            edge, below, above = _best_collapse(mesh, vertex, error, slack, min_width)
            if edge != NONE:
                _prepare(mesh, edge, below, above, pending)
                collapse_edge(mesh, edge)
                changed = True


@kernel
def mitre_corners(mesh: EditableMesh, chosen: Flags, error: float, slack: float, min_width: float) -> None:
    """Halves the `chosen` vertices of round corners. Walls move in, and heights change, by no more than `error`."""
    for vertex in range(mesh.used[0].vertices):
        edge = wall_from(mesh, vertex) if chosen[vertex] else NONE
        if edge == NONE or not chosen[head_of(mesh, edge)]:
            continue
        other, point = head_of(mesh, edge), mitre(mesh, edge)
        if not segment_distance(point, tail_xy(mesh, edge), tail_xy(mesh, edge ^ 1)) <= error:
            continue
        z, height_error = fitted_height(mesh, vertex, other, point)
        is_safe = height_error <= error and area_lost(mesh, vertex, other, point, slack, 0.0) < np.inf
        is_safe = is_safe and can_collapse(mesh, edge) and keeps_regions(mesh, edge)
        if is_safe and keeps_shape(mesh, vertex, other, point, min_width):
            collapse_edge(mesh, edge)
            kept, chosen[other] = mesh.vertices[other], False
            kept.x, kept.y, kept.z = point[0], point[1], z


@helper
def _best_collapse(
    mesh: EditableMesh, vertex: int, error: float, slack: float, min_width: float
) -> tuple[int, float, float]:
    """The edge whose collapse has the least error, or NONE; and how far the ground may then be below and above."""
    borders, one, other, degree = _borders_at(mesh, vertex)
    if degree > _MAX_DEGREE or borders == 1 or borders > 2:
        return NONE, 0.0, 0.0
    if borders and abs(width_of(tail_xy(mesh, one), tail_xy(mesh, one ^ 1), tail_xy(mesh, other ^ 1))) > slack:
        return NONE, 0.0, 0.0
    best, best_below, best_above, edge = NONE, error, error, mesh.vertices[vertex].edge
    below, above = _error_round(mesh, vertex)
    while edge != NONE:
        if not borders or edge == one or edge == other:
            limit = max(best_below, best_above)
            fall, rise = _height_change(mesh, edge, limit - above, limit - below)
            is_better = max(below + rise, above + fall) < limit
            if is_better and keeps_shape(mesh, vertex, head_of(mesh, edge), tail_xy(mesh, edge ^ 1), min_width):
                if can_collapse(mesh, edge):
                    best, best_below, best_above = edge, below + rise, above + fall
        edge = next_at_vertex(mesh, edge)
    return best, best_below, best_above


@helper
def _borders_at(mesh: EditableMesh, vertex: int) -> tuple[int, int, int, int]:
    """How many of a vertex's edges are borders; the last two of those; and how many edges it has."""
    count, one, other, degree, edge = 0, NONE, NONE, 0, mesh.vertices[vertex].edge
    while edge != NONE:
        if is_border(mesh, edge):
            count, one, other = count + 1, edge, one
        degree, edge = degree + 1, next_at_vertex(mesh, edge)
    return count, one, other, degree


@helper
def _error_round(mesh: EditableMesh, vertex: int) -> Pair:
    """How far the ground may be below and above the triangles round a vertex."""
    below, above, edge = 0.0, 0.0, mesh.vertices[vertex].edge
    while edge != NONE:
        if mesh.edges[edge].face != NONE:
            low, high = face_error(mesh, mesh.faces[mesh.edges[edge].face])
            below, above = max(below, low), max(above, high)
        edge = next_at_vertex(mesh, edge)
    return below, above


@helper
def face_error(mesh: EditableMesh, triangle: Record) -> Pair:
    """How far the ground may be below and above a triangle, whose corners may have left its plane."""
    below, above, edge = triangle.below, triangle.above, triangle.edge
    for _ in range(0 if triangle.is_ramp else 3):
        rise = tail(mesh, edge).z - plane_height(triangle, tail_xy(mesh, edge))
        below, above, edge = max(below, triangle.below + rise), max(above, triangle.above - rise), mesh.edges[edge].next
    return below, above


@helper
def _height_change(mesh: EditableMesh, edge: int, max_fall: float, max_rise: float) -> Pair:
    """How far a collapse lowers and raises the surface. It stops once either is too much.

    Both surfaces are piecewise linear, so they differ most at the vertex, or where a new edge crosses an old one.
    """
    vertex, kept, fall, rise = tail(mesh, edge), tail(mesh, edge ^ 1), 0.0, 0.0
    new = vertex.edge
    while new != NONE and fall <= max_fall and rise <= max_rise:
        far, old = tail(mesh, new ^ 1), vertex.edge
        if new != edge:
            change = _change_at_vertex(mesh, new, kept, is_border(mesh, new) and is_border(mesh, edge))
            fall, rise = max(fall, -change), max(rise, change)
            while old != NONE:
                change = (
                    0.0 if old == new or old == edge else _change_at_crossing(vertex, tail(mesh, old ^ 1), kept, far)
                )
                fall, rise, old = max(fall, -change), max(rise, change), next_at_vertex(mesh, old)
        new = next_at_vertex(mesh, new)
    return fall, rise


@helper
def _change_at_vertex(mesh: EditableMesh, edge: int, kept: Record, is_along: bool) -> float:
    """The rise at an edge's tail, if the new edge to its head, or the new triangle left of that, passes over it."""
    here, far = tail(mesh, edge), tail(mesh, edge ^ 1)
    point, a, b = position(here), position(kept), position(far)
    if is_along or abs(orient2d(a, b, point)) <= -_STRAIGHT * dot(minus(a, point), minus(b, point)):
        return float(kept.z + (far.z - kept.z) * closest_t(point, a, b) - here.z)
    third = tail(mesh, mesh.edges[edge].previous)
    c = position(third)
    area, weights = orient2d(a, b, c), (orient2d(b, c, point), orient2d(c, a, point), orient2d(a, b, point))
    if mesh.edges[edge].face == NONE or area <= 0 or min(weights) < 0:
        return 0.0
    return float((weights[0] * kept.z + weights[1] * far.z + weights[2] * third.z) / area - here.z)


@helper
def _change_at_crossing(old_tail: Record, old_head: Record, new_tail: Record, new_head: Record) -> float:
    a, b, c, d = position(old_tail), position(old_head), position(new_tail), position(new_head)
    from_a, from_b, from_c, from_d = orient2d(c, d, a), orient2d(c, d, b), orient2d(a, b, c), orient2d(a, b, d)
    if from_a * from_b >= 0 or from_c * from_d >= 0:
        return 0.0
    old = old_tail.z + (old_head.z - old_tail.z) * from_a / (from_a - from_b)
    return float(new_tail.z + (new_head.z - new_tail.z) * from_c / (from_c - from_d) - old)


@helper
def _prepare(mesh: EditableMesh, edge: int, below: float, above: float, pending: Flags) -> None:
    """Gives the triangles that a collapse will change their new planes, and has their vertices tried again."""
    kept, each, has_ramp = tail_point(mesh, edge ^ 1), tail(mesh, edge).edge, tail(mesh, edge).on_step
    tail(mesh, edge ^ 1).on_step |= has_ramp
    while each != NONE:
        pending[head_of(mesh, each)] = True
        if mesh.edges[each].face != NONE:
            face = mesh.faces[mesh.edges[each].face]
            far = tail_point(mesh, each ^ 1), tail_point(mesh, mesh.edges[each].previous)
            x, y, z = cross3(minus3(far[0], kept), minus3(far[1], kept))
            if z > 0:
                face.x, face.y, face.z = kept
                face.slope_x, face.slope_y, face.below, face.above = -x / z, -y / z, below, above
                face.is_ramp = x * x + y * y > z * z and has_ramp
        each = next_at_vertex(mesh, each)
