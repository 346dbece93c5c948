"""Removes thin triangles, which float32 rounding would flip, and which block the moves of their vertices."""

import numpy as np

from navbake.formats.engines.editable_mesh import (
    NONE,
    EditableMesh,
    can_collapse,
    collapse_edge,
    edge_between,
    edge_length,
    flip_edge,
    head_of,
    is_wall,
    plane_height,
    remove_edge,
    tail,
    tail_xy,
    wall_from,
)
from navbake.formats.engines.welded.vertex_move import (
    area_lost,
    fitted_height,
    is_border,
    keeps_shape,
    width_left_of,
    width_of,
)
from navbake.geometry.vectors import lerp, orient2d, position
from navbake.jit import helper, kernel

_MAX_ROUNDS = 8


@kernel
def remove_slivers(mesh: EditableMesh, min_width: float, error: float, slack: float) -> None:
    """Flips, drops, collapses or widens each triangle below `min_width`, within `error` in height."""
    for _ in range(_MAX_ROUNDS):
        changed = False
        for face in range(mesh.used[0].faces):
            edge = mesh.faces[face].edge
            if edge != NONE and width_left_of(mesh, edge) < min_width:
                changed |= _remove(mesh, edge, min_width, error, slack)
        if not changed:
            return


@helper
def flip_if_wider(mesh: EditableMesh, edge: int, min_width: float, error: float) -> bool:
    """Flips an edge, if that widens the thinner triangle and changes heights by no more than `error`."""
    if is_wall(mesh, edge):
        return False
    edge = edge if width_left_of(mesh, edge) <= width_left_of(mesh, edge ^ 1) else edge ^ 1
    thin, wide = mesh.faces[mesh.edges[edge].face], mesh.faces[mesh.edges[edge ^ 1].face]
    tip, far, width = mesh.edges[edge].previous, mesh.edges[edge ^ 1].previous, width_left_of(mesh, edge)
    a, b, c, d = tail_xy(mesh, edge), tail_xy(mesh, edge ^ 1), tail_xy(mesh, tip), tail_xy(mesh, far)
    if min(width_of(a, d, c), width_of(d, b, c)) <= max(1.01 * width, 0.0):
        return False
    if edge_between(mesh, mesh.edges[tip].origin, mesh.edges[far].origin) != NONE:
        return False
    if width >= min_width and (is_border(mesh, edge) or (wide.is_ramp and not thin.is_ramp)):
        return False
    if not wide.is_ramp:
        crossing = lerp(a, b, orient2d(a, d, c) / (orient2d(a, d, c) + orient2d(d, b, c)))
        change = 0.0 if thin.is_ramp else abs(plane_height(wide, crossing) - plane_height(thin, crossing))
        if max(change, abs(plane_height(wide, c) - tail(mesh, tip).z)) > error:
            return False
        wide.below, wide.above = max(wide.below, thin.below), max(wide.above, thin.above)
    flip_edge(mesh, edge ^ 1)
    return True


@helper
def _remove(mesh: EditableMesh, edge: int, min_width: float, error: float, slack: float) -> bool:
    edges, shortest, longest = mesh.edges, edge, edge
    for each in (edges[edge].next, edges[edge].previous):
        shortest = each if edge_length(mesh, each) < edge_length(mesh, shortest) else shortest
        longest = each if edge_length(mesh, each) >= edge_length(mesh, longest) else longest
    if flip_if_wider(mesh, longest, min_width, error):
        return True
    if is_wall(mesh, longest) and wall_from(mesh, edges[edges[longest].previous].origin) == NONE:
        remove_edge(mesh, longest ^ 1)
        return True
    if edge_length(mesh, shortest) <= 20 * min_width and can_collapse(mesh, shortest):
        for side in (shortest, shortest ^ 1):
            removed, kept, point = edges[side].origin, head_of(mesh, side), tail_xy(mesh, side ^ 1)
            z, height_error = fitted_height(mesh, removed, kept, point)
            is_safe = height_error <= error and area_lost(mesh, removed, kept, point, slack, 0.0) < np.inf
            if is_safe and keeps_shape(mesh, removed, kept, point, min_width):
                collapse_edge(mesh, side)
                mesh.vertices[kept].z = z
                return True
    return _widen(mesh, longest, min_width, slack)


@helper
def _widen(mesh: EditableMesh, base: int, min_width: float, slack: float) -> bool:
    """Moves the tip of a sliver away from its base, by too little to matter to its height."""
    index, a, b = mesh.edges[mesh.edges[base].previous].origin, tail_xy(mesh, base), tail_xy(mesh, base ^ 1)
    tip = mesh.vertices[index]
    shift = (1.1 * min_width - width_of(a, b, position(tip))) / (edge_length(mesh, base) or 1.0)
    point = tip.x - (b[1] - a[1]) * shift, tip.y + (b[0] - a[0]) * shift
    if area_lost(mesh, index, index, point, slack, 0.0) == np.inf or not keeps_shape(
        mesh, index, index, point, min_width
    ):
        return False
    tip.x, tip.y = point
    return True
