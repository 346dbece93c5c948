"""Merges pairs of triangles that are too bent for one plane, by raising and lowering their vertices.

A quadrilateral starts at its diagonal, so its fan is the same two triangles. Its plane is that of the first, and must
pass near the ground at the fourth corner too. A vertex moves only as far as the earlier quadrilaterals allow.
"""

import numpy as np

from navbake.formats.engines.editable_mesh import (
    NONE,
    EditableMesh,
    next_at_vertex,
    remove_edge,
    tail,
    tail_xy,
)
from navbake.formats.engines.godot.merge_polygons import can_merge
from navbake.geometry.vectors import Triple, orient2d
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Flags, Floats, Longs

_HEIGHT = layout(ground="f8", allowed="f8", is_fixed="?")
"""Of a vertex: where it was, how far from there it and the planes through it may be, and whether it must stay."""
_MAX_LEVER = 4
"""A thin triangle, whose plane would magnify a vertex's rounding by more, gives no plane."""


def pair_triangles(polygons: EditableMesh, chosen: Flags, error: float, slack: float) -> None:
    """Pairs the triangles of the `chosen` source polygons in place, the flattest pairs first."""
    heights, bends = np.zeros(len(polygons.vertices), _HEIGHT), np.full(polygons.used[0]["edges"], np.inf)
    _measure(polygons, chosen, error, slack, heights, bends)
    edges = np.flatnonzero(bends <= (1 + _MAX_LEVER) * error)
    _pair(polygons, heights, edges[np.argsort(bends[edges], kind="stable")])


@kernel
def _measure(mesh: EditableMesh, chosen: Flags, error: float, slack: float, heights: Records, bends: Floats) -> None:
    for vertex in range(mesh.used[0].vertices):
        heights[vertex].ground, heights[vertex].allowed = mesh.vertices[vertex].z, error
    for edge in range(len(bends)):
        face, height = mesh.edges[edge].face, heights[mesh.edges[edge].origin]
        if face != NONE:
            height.allowed = min(height.allowed, max(error - mesh.faces[face].above, 0.0))
            height.is_fixed |= not (_is_triangle(mesh, edge) and chosen[mesh.faces[face].polygon])
    for edge in range(len(bends)):
        if _is_triangle(mesh, edge) and _is_triangle(mesh, edge ^ 1) and can_merge(mesh, edge, slack):
            first, fourth = mesh.edges[edge].next, mesh.edges[edge ^ 1].previous
            if chosen[mesh.faces[mesh.edges[edge].face].polygon] and _weights(mesh, first, fourth)[1] >= -_MAX_LEVER:
                bends[edge] = abs(_miss(mesh, heights, first, fourth))


@kernel
def _pair(mesh: EditableMesh, heights: Records, order: Longs) -> None:
    edges = mesh.edges
    for slot in range(len(order)):
        edge = order[slot]
        if not (_is_triangle(mesh, edge) and _is_triangle(mesh, edge ^ 1)):
            continue
        first, fourth = edges[edge].next, edges[edge ^ 1].previous
        corners, allowed = (first, edges[first].next, edge), heights[edges[fourth].origin].allowed
        before, weights = (
            (tail(mesh, first).z, tail(mesh, corners[1]).z, tail(mesh, edge).z),
            _weights(mesh, first, fourth),
        )
        for index in range(3):
            miss = _miss(mesh, heights, first, fourth)
            if abs(miss) > allowed and weights[index]:
                wanted = (min(max(miss, -0.999 * allowed), 0.999 * allowed) - miss) / weights[index]
                low, high = _free_range(mesh, heights, edges[corners[index]].origin)
                tail(mesh, corners[index]).z += min(max(wanted, low), high)
        if abs(_miss(mesh, heights, first, fourth)) <= allowed:
            remove_edge(mesh, edge)  # The face then starts at `first`.
            mesh.faces[edges[first].face].is_bent = True
        else:
            for index in range(3):
                tail(mesh, corners[index]).z = before[index]


@helper
def _is_triangle(mesh: EditableMesh, edge: int) -> bool:
    here = mesh.edges[edge]
    return bool(here.face != NONE and mesh.edges[here.next].next == here.previous)


@helper
def _weights(mesh: EditableMesh, first: int, fourth: int) -> Triple:
    """The barycentric coordinates of the tail of `fourth`, in the three corners from `first` on."""
    second = mesh.edges[first].next
    a, b, c, d = tail_xy(mesh, first), tail_xy(mesh, second), tail_xy(mesh, second ^ 1), tail_xy(mesh, fourth)
    area = orient2d(a, b, c)
    return orient2d(b, c, d) / area, orient2d(c, a, d) / area, orient2d(a, b, d) / area


@helper
def _miss(mesh: EditableMesh, heights: Records, first: int, fourth: int) -> float:
    """How far the plane of those corners passes above the ground at the fourth."""
    (a, b, c), second = _weights(mesh, first, fourth), mesh.edges[first].next
    plane = a * tail(mesh, first).z + b * tail(mesh, second).z + c * tail(mesh, second ^ 1).z
    return float(plane - heights[mesh.edges[fourth].origin].ground)


@helper
def _free_range(mesh: EditableMesh, heights: Records, vertex: int) -> tuple[float, float]:
    """The least and greatest rise of a vertex that keeps it, and the planes through it, near the ground."""
    height, edge = heights[vertex], mesh.vertices[vertex].edge
    if height.is_fixed:
        return 0.0, 0.0
    low = height.ground - height.allowed - mesh.vertices[vertex].z
    high = low + 2 * height.allowed
    while edge != NONE:
        if mesh.edges[edge].face != NONE and not _is_triangle(mesh, edge):
            first = mesh.faces[mesh.edges[edge].face].edge
            fourth, (a, b, c) = mesh.edges[first].previous, _weights(mesh, first, mesh.edges[first].previous)
            weight = a if edge == first else b if edge == mesh.edges[first].next else 0.0 if edge == fourth else c
            if weight:
                miss, allowed = _miss(mesh, heights, first, fourth), heights[mesh.edges[fourth].origin].allowed
                one, other = (-allowed - miss) / weight, (allowed - miss) / weight
                low, high = max(low, min(one, other)), min(high, max(one, other))
        edge = next_at_vertex(mesh, edge)
    return low, high
