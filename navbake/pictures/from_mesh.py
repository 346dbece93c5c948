"""Turns a mesh into the ground of a drawing."""

import numpy as np

from navbake.navmesh.navmesh import NavMesh
from navbake.pictures.drawing import DrawnGround, area_label
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import next_corners, owners
from navbake.support.arrays import Floats, Ints, Longs
from navbake.surface.backend import backend_of

_PAIRS_AT_ONCE = 1 << 18
_ON_EDGE = 1e-6
"""As a fraction of an edge's length: how far from it the side of a detail triangle may be, and still lie on it."""


def mesh_ground(mesh: NavMesh) -> DrawnGround:
    """The caller holds the mesh's lock."""
    exported, islands = backend_of(mesh).export_mesh(), backend_of(mesh).carved().islands
    data = exported.data
    polygon, corner_polygon = owners(data.detail_start), owners(data.corner_start)
    outline, portals = (
        _on_detail_mesh(data, np.flatnonzero(chosen), corner_polygon)
        for chosen in (data.corner_neighbour < 0, data.corner_neighbour > corner_polygon)
    )
    areas, labels = exported.polygon_area[polygon], tuple(area_label(area.name, area.cost) for area in exported.areas)
    return DrawnGround(data.detail_triangles, islands[polygon], areas, outline, portals, labels)


def _on_detail_mesh(data: MeshData, corners: Longs, corner_polygon: Ints) -> Floats:
    """The edges from these corners, split to follow the detail mesh. A straight edge could pass under the ground."""
    if not len(corners):
        return np.empty((0, 2, 3))
    ends = data.corner_vertex[np.column_stack([corners, next_corners(data.corner_start)[corners]])]
    edges, polygons = data.vertices[ends, :2], corner_polygon[corners]
    first, counts = data.detail_start[polygons], np.diff(data.detail_start)[polygons]
    batches = np.split(np.arange(len(edges)), np.flatnonzero(np.diff(np.cumsum(counts) // _PAIRS_AT_ONCE)) + 1)
    pieces = []
    for batch in batches:
        edge = np.repeat(batch, counts[batch])
        nth = np.arange(len(edge)) - np.searchsorted(edge, edge)
        pieces.append(_sides_along(edges[edge], data.detail_triangles[first[edge] + nth]))
    return np.concatenate(pieces)


def _sides_along(edges: Floats, triangles: Floats) -> Floats:
    """For rows of a 2D edge and a triangle: the part of any side of the triangle that lies on the edge, in 3D."""
    run = edges[:, 1] - edges[:, 0]
    squared = np.maximum((run**2).sum(axis=1), np.finfo(float).tiny)[:, None]
    x, y = (triangles[..., axis] - edges[:, :1, axis] for axis in (0, 1))
    along, aside = (x * run[:, :1] + y * run[:, 1:]) / squared, (y * run[:, :1] - x * run[:, 1:]) / squared
    rounding = 16 * np.spacing(np.abs(edges).max()) / np.sqrt(squared)
    on_line = np.abs(aside) <= _ON_EDGE + rounding * (1 + np.abs(along))
    next_along = np.roll(along, -1, axis=1)
    row, corner = np.nonzero(on_line & np.roll(on_line, -1, axis=1) & (next_along.clip(max=1) > along.clip(min=0)))
    begins, ends = along[row, corner, None], next_along[row, corner, None]
    t = (np.hstack([begins, ends]).clip(0, 1) - begins) / (ends - begins)
    start, end = triangles[row, corner], triangles[row, (corner + 1) % 3]
    return np.asarray(start[:, None] + t[..., None] * (end - start)[:, None])
