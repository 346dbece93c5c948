"""Turns convex polygons that were made elsewhere into mesh data."""

import reprlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import MeshError, QueryError
from navbake.geometry.up_axis import to_z_up
from navbake.polymesh.data import MeshData
from navbake.polymesh.select import xy_areas
from navbake.polymesh.tolerances import rounding
from navbake.polymesh.topology import next_corners, owners
from navbake.polymesh.validate.polygons import check_polygons
from navbake.queries.arguments import checked_points
from navbake.settings import Up
from navbake.support.arrays import Flags, Floats, Ints, Longs, starts

_STRAIGHT = 1e-3
"""A corner that turns by fewer radians than this is straight."""


def assemble(vertices: ArrayLike, polygons: Iterable[ArrayLike], up: Up) -> MeshData:
    """Welds equal vertices, turns polygons counter-clockwise, and joins those that share an edge.

    Polygons keep their order, and so do vertices, apart from the repeats.
    """
    try:
        points = to_z_up(checked_points("vertices", vertices), up)
    except QueryError as error:
        raise MeshError(str(error)) from None
    corner_start, corner_vertex = _flattened(polygons, len(points))
    points, new_ids = _welded(points)
    no_neighbours = np.full(len(corner_vertex), -1, np.int32)
    data = MeshData(points, corner_start, new_ids[corner_vertex], no_neighbours, corner_start, np.empty((0, 3, 3)))
    data = _with_detail_mesh(data._replace(corner_vertex=_counter_clockwise(data)))
    check_polygons(data, rounding(points))  # A bad shape explains more than the clash of edges that it causes.
    return data._replace(corner_neighbour=_neighbours(data))


def _flattened(polygons: Iterable[ArrayLike], vertex_count: int) -> tuple[Ints, Ints]:
    if isinstance(polygons, str | bytes) or not np.iterable(polygons):
        raise MeshError(f"polygons is {reprlib.repr(polygons)}; it must be a list of lists of vertex indices.")
    rows = [_indices(number, polygon) for number, polygon in enumerate(polygons)]
    if not rows:
        raise MeshError("polygons is empty; a mesh needs at least one.")
    corner_start, corner_vertex = starts(np.array([len(row) for row in rows], np.int32)), np.concatenate(rows)
    unknown = np.flatnonzero((corner_vertex < 0) | (corner_vertex >= vertex_count))
    if len(unknown):
        polygon, vertex = owners(corner_start)[unknown[0]], corner_vertex[unknown[0]]
        raise MeshError(f"Polygon {polygon} names vertex {vertex}; it must be from 0 to {vertex_count - 1}.")
    return corner_start, corner_vertex.astype(np.int32)


def _indices(number: int, polygon: ArrayLike) -> Longs:
    try:
        row = np.asarray(polygon)
    except (TypeError, ValueError):
        row = np.empty(0)
    if row.ndim != 1 or len(row) < 3 or row.dtype.kind not in "iu":
        raise MeshError(f"Polygon {number} is {reprlib.repr(polygon)}; it must be three or more integer indices.")
    return row.astype(np.int64, copy=False)


def _welded(points: Floats) -> tuple[Floats, Ints]:
    """The distinct points, and the new id of each old one."""
    _, firsts, groups = np.unique(points + 0.0, axis=0, return_index=True, return_inverse=True)
    kept = np.sort(firsts)
    return points[kept], np.searchsorted(kept, firsts[groups.ravel()]).astype(np.int32)


def _counter_clockwise(data: MeshData) -> Ints:
    polygon, corner = owners(data.corner_start), np.arange(len(data.corner_vertex))
    first, last = data.corner_start[polygon], data.corner_start[polygon + 1]
    # The first corner stays first, so that either winding gives the same detail triangles.
    return data.corner_vertex[np.where((xy_areas(data)[polygon] < 0) & (corner > first), first + last - corner, corner)]


def _with_detail_mesh(data: MeshData) -> MeshData:
    """A fan of triangles over each polygon: from its first corner, or from its middle if it has a straight corner."""
    polygon, following, sizes = owners(data.corner_start), next_corners(data.corner_start), np.diff(data.corner_start)
    first, points = data.corner_start[polygon], data.vertices[data.corner_vertex]
    offsets = points - points[first]
    # From a corner, a straight side would give triangles with no area, and lose the heights along it.
    from_middle = np.logical_or.reduceat(_ends_straight(points, following), data.corner_start[:-1]) & (sizes > 3)
    middles = np.add.reduceat(offsets, data.corner_start[:-1]) / sizes[:, None] * from_middle[:, None]
    used = from_middle[polygon] | ((np.arange(len(first)) != first) & (following != first))
    triangles = np.stack([points[first] + middles[polygon], points, points[following]], axis=1)[used]
    return data._replace(detail_start=starts(np.where(from_middle, sizes, sizes - 2)), detail_triangles=triangles)


def _ends_straight(points: Floats, following: Ints) -> Flags:
    """Whether each edge is collinear with the next one, in plan."""
    x, y = (points[following] - points)[:, :2].T
    straight: Flags = x * y[following] - y * x[following] <= _STRAIGHT * (x * x[following] + y * y[following])
    return straight


def _neighbours(data: MeshData) -> Ints:
    """The polygon across each edge, or -1: looks its reverse up among the sorted edges."""
    polygon = owners(data.corner_start)
    tails = data.corner_vertex.astype(np.int64)
    heads = tails[next_corners(data.corner_start)]
    edges, reversed_edges = tails << 32 | heads, heads << 32 | tails
    order = np.argsort(edges, kind="stable")
    edges = edges[order]
    repeats = np.flatnonzero(edges[1:] == edges[:-1])
    if len(repeats):
        one, other = polygon[order[repeats[0] : repeats[0] + 2]]
        raise MeshError(
            f"Polygon {one} overlaps polygon {other}: both lie on the same side of an edge that they share. "
            "Trim or remove one of them."
        )
    slots = np.searchsorted(edges, reversed_edges).clip(max=len(edges) - 1)
    return np.where(edges[slots] == reversed_edges, polygon[order[slots]], -1).astype(np.int32)
