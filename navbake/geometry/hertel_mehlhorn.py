"""Merges the triangles of a triangulation into convex polygons (Hertel and Mehlhorn), longest edges first."""

from typing import NamedTuple

import numpy as np

from navbake.geometry.lattice_mesh import FREE, SEAM, previous, side_of
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Ints, Longs

CORNER = layout(
    x="i8",
    y="i8",
    twin="i4",  # The corner that starts the same edge in the neighbouring polygon, or -1.
    seam="?",
)


class ConvexPolygons(NamedTuple):
    start: Ints
    """Polygon p has the corners from start[p] up to start[p + 1]."""
    corners: Records
    layer: Ints


def merge_convex(edges: Records, points: Records) -> ConvexPolygons:
    """Removes every diagonal whose two sides stay convex without it, and lists what is left. Changes `edges`."""
    diagonals, sort_keys = np.empty(len(edges), np.int64), np.empty(len(edges), np.int64)
    order = sort_keys[: _list_diagonals(edges, points, diagonals, sort_keys)].argsort(kind="stable")
    corners = np.empty(_remove_edges(edges, points, diagonals, order), CORNER)
    start, layer = np.zeros(len(corners) + 1, np.int32), np.empty(len(corners), np.int32)
    count = _list_polygons(edges, points, start, corners, layer)
    return ConvexPolygons(start[: count + 1], corners, layer[:count])


@kernel
def _list_diagonals(edges: Records, points: Records, diagonals: Longs, sort_keys: Longs) -> int:
    """Lists the unconstrained edges inside the ground, with keys that sort the longest first."""
    count = 0
    for edge in range(0, len(edges), 2):
        if edges[edge].role == FREE and edges[edge].layer >= 0:
            start, end = points[edges[edge].origin], points[edges[edge + 1].origin]
            x, y = end.x - start.x, end.y - start.y
            diagonals[count], sort_keys[count] = edge, -(x * x + y * y)
            count += 1
    return count


@kernel
def _remove_edges(edges: Records, points: Records, diagonals: Longs, order: Longs) -> int:
    """Removes, in order, each edge that leaves both its ends convex. Returns the number of half-edges left."""
    for slot in range(len(order)):
        edge = diagonals[order[slot]]
        before, twin_before = previous(edges, edge), previous(edges, edge ^ 1)
        if _stays_convex(edges, points, before, edge ^ 1) and _stays_convex(edges, points, twin_before, edge):
            edges[before].next, edges[twin_before].next = edges[edge ^ 1].next, edges[edge].next
            edges[edge].layer = edges[edge ^ 1].layer = -1
    left = 0
    for edge in range(len(edges)):
        left += edges[edge].layer >= 0
    return left


@helper
def _stays_convex(edges: Records, points: Records, arriving: int, removed: int) -> bool:
    return side_of(edges, points, arriving, edges[edges[removed].next ^ 1].origin) >= 0


@kernel
def _list_polygons(edges: Records, points: Records, start: Ints, corners: Records, layer: Ints) -> int:
    """Walks round each face that is ground, and writes its corners and layer. Returns the number of polygons."""
    corner_of = np.full(len(edges), -1, np.int32)
    polygons = count = 0
    for first in range(len(edges)):
        if edges[first].layer < 0 or corner_of[first] >= 0:
            continue
        edge = first
        while corner_of[edge] < 0:
            corner, point = corners[count], points[edges[edge].origin]
            corner.x, corner.y = point.x, point.y
            corner.twin, corner.seam = corner_of[edge ^ 1], edges[edge].role == SEAM
            if corner.twin >= 0:
                corners[corner.twin].twin = count
            corner_of[edge] = count
            edge, count = edges[edge].next, count + 1
        layer[polygons] = edges[first].layer
        polygons += 1
        start[polygons] = count
    return polygons
