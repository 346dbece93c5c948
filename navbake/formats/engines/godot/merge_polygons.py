"""Merges triangles into convex, nearly flat polygons (Hertel and Mehlhorn).

Godot takes a polygon's heights from a fan at its first corner, and from the plane through its first three.
"""

import math

import numpy as np
from numpy.typing import NDArray

from navbake.formats.engines.editable_mesh import (
    NONE,
    EditableMesh,
    edge_length,
    edited,
    remove_edge,
    tail_point,
    tail_xy,
)
from navbake.formats.engines.godot.decimate import face_error
from navbake.formats.engines.welded.vertex_move import is_border, width_of
from navbake.geometry.vectors import cross3, dot, dot3, minus, minus3, orient2d
from navbake.jit import helper, kernel
from navbake.support.arrays import Floats, Longs

_FLAT = 1 / 16
"""Faces merge if they are flat to this fraction of the allowed error, however much of it they have used."""


def merge_polygons(triangles: EditableMesh, errors: Floats, slack: float) -> EditableMesh:
    """A copy with polygons that are concave by no more than `slack`. `errors` has a height for each source polygon."""
    lengths = np.empty(triangles.used[0]["edges"] // 2, np.float32)
    _measure_edges(triangles, lengths)
    # The bits of a float sort as it does, and a plain sort is much quicker than a stable one.
    ranked = np.sort(lengths.view(np.int32).astype(np.int64) << 32 | np.arange(len(lengths)))
    return edited(triangles, 0, _merge, 2 * (ranked[ranked > 0] & 0xFFFFFFFF), errors, slack)


@kernel
def _measure_edges(mesh: EditableMesh, lengths: NDArray[np.float32]) -> None:
    """-1 for one that has been removed."""
    for pair in range(len(lengths)):
        is_gone = mesh.edges[2 * pair].face == NONE and mesh.edges[2 * pair + 1].face == NONE
        lengths[pair] = -1.0 if is_gone else edge_length(mesh, 2 * pair)


@kernel
def _merge(mesh: EditableMesh, order: Longs, errors: Floats, slack: float) -> None:
    """Removes edges from the last in order to the first, and then starts each polygon at its widest corner."""
    for index in range(mesh.used[0].faces):
        face = mesh.faces[index]
        if face.edge != NONE:
            face.below = face.above = max(face_error(mesh, face))
    for slot in range(len(order) - 1, -1, -1):
        edge = order[slot]
        if not can_merge(mesh, edge, slack):
            continue
        left, right = mesh.faces[mesh.edges[edge].face], mesh.faces[mesh.edges[edge ^ 1].face]
        allowed, used = errors[left.polygon], max(left.above, right.above)
        is_ramp = left.is_ramp and right.is_ramp
        if _thickness(mesh, mesh.edges[edge].next, edge, is_ramp) <= max(allowed - used, _FLAT * allowed):
            left.above, left.is_ramp = used, is_ramp
            remove_edge(mesh, edge)
    for index in range(mesh.used[0].faces):
        face = mesh.faces[index]
        if face.edge != NONE:
            face.edge = _widest_corner(mesh, face.edge, NONE)


@helper
def can_merge(mesh: EditableMesh, edge: int, slack: float) -> bool:
    """Whether the faces beside an edge are of one region, and convex together."""
    return not is_border(mesh, edge) and _stays_convex(mesh, edge, slack) and _stays_convex(mesh, edge ^ 1, slack)


@helper
def _stays_convex(mesh: EditableMesh, edge: int, slack: float) -> bool:
    """Whether the corner at an edge's tail is convex without it."""
    a, b, c = (
        tail_xy(mesh, mesh.edges[edge].previous),
        tail_xy(mesh, edge),
        tail_xy(mesh, mesh.edges[edge ^ 1].next ^ 1),
    )
    return orient2d(a, b, c) > 0 or (width_of(a, b, c) >= -slack and dot(minus(a, b), minus(c, b)) < 0)


@helper
def _after(mesh: EditableMesh, edge: int, without: int) -> int:
    """The half-edge that would follow one, were another edge removed."""
    following = mesh.edges[edge].next
    return int(mesh.edges[following ^ 1].next) if following | 1 == without | 1 else following


@helper
def _widest_corner(mesh: EditableMesh, first: int, without: int) -> int:
    """The half-edge that arrives at the corner with the largest triangle, whose plane is the surest."""
    best, largest, edge = first, -np.inf, first
    while True:
        following = _after(mesh, edge, without)
        area = orient2d(tail_xy(mesh, edge), tail_xy(mesh, following), tail_xy(mesh, following ^ 1))
        if area > largest:
            best, largest = edge, area
        edge = following
        if edge == first:
            return best


@helper
def _thickness(mesh: EditableMesh, first: int, without: int, is_ramp: bool) -> float:
    """The range of a polygon's corners about the plane of its widest: in height, or for a ramp along the normal."""
    edge = first = _widest_corner(mesh, first, without)
    a = tail_point(mesh, edge)
    normal = cross3(minus3(tail_point(mesh, edge ^ 1), a), minus3(tail_point(mesh, _after(mesh, edge, without) ^ 1), a))
    low = high = 0.0
    while True:
        rise = dot3(normal, minus3(tail_point(mesh, edge), a))
        low, high, edge = min(low, rise), max(high, rise), _after(mesh, edge, without)
        if edge == first:
            return (high - low) / (math.sqrt(dot3(normal, normal)) if is_ramp else abs(normal[2]))
