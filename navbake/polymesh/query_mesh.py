"""The arrays that queries read, laid out so that carving can replace one polygon without touching the others.

A baked polygon is a "base" polygon. Carving replaces some by convex pieces, and tiles of them may come and go. The
polygons in use are "live". The others stay in the arrays, unreferenced. Any array may have spare capacity.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.bvh import GROUP_BITS, Bvh, build_bvh
from navbake.jit import helper
from navbake.jit.records import Records, layout
from navbake.polymesh.data import MeshData
from navbake.polymesh.half_edges import HalfEdges, build_half_edges, max_concavity
from navbake.polymesh.tolerances import SIDE_CONCAVITY_FACTOR, rounding
from navbake.polymesh.topology import owners
from navbake.support.arrays import Floats, Ints, Longs

POLYGON = layout(
    edge="i4",  # Any of its half-edges.
    base="i4",
    ordinal="i4",  # Tells the pieces of one base polygon apart, and orders them.
    zone="i4",  # Stands for the set of areas that cover it, and is 0 for none.
    label="i4",  # Leads to its island; see `island_of`.
    group="i4",  # That of its triangles in the BVH.
    first_triangle="i4",  # Its triangles lie in this range. That of a piece holds those of others too.
    end_triangle="i4",
    root="i4",  # Of a base polygon: the BVH node over its tile's triangles.
    is_live="?",
)

PARENT, GROUPS = range(2)
"""The columns of `DetailMesh.labels`. GROUPS has the bit of each BVH group that an island may have ground in."""


class DetailMesh(NamedTuple):
    """The detail triangles of a mesh in the Z-up frame, with what it takes to find the polygon at a point."""

    triangles: Floats
    owner: Ints
    """The polygon of each triangle. In spare rows it is -1, and the last polygon is then spare too."""
    pieces: Ints
    """(triangles, 2). The range of live triangles that each leaf of the tree stands for."""
    tree: Bvh
    """Over the base triangles, grouped by the island that they were on when they were added."""
    polygons: Records
    labels: Ints
    """(labels, 2). A union-find forest: a label that is its own PARENT is a live island."""
    tolerance: float
    """See `rounding`."""
    y_up: bool
    """Whether kernels take and give points with Y up. Helpers always work in the Z-up frame."""


class QueryMesh(NamedTuple):
    detail: DetailMesh
    edges: HalfEdges
    concavity: float
    """See `max_concavity`."""


def build_query_mesh(data: MeshData, islands: Ints, y_up: bool) -> QueryMesh:
    """The query mesh before any carving. Its triangles are those of `data`, not a copy."""
    edges, owner = build_half_edges(data), owners(data.detail_start)
    pieces, tree = index_triangles(data.detail_triangles, islands[owner])
    polygons, labels = base_polygons(data, islands), island_labels(0, int(islands.max()) + 1)
    detail = DetailMesh(data.detail_triangles, owner, pieces, tree, polygons, labels, rounding(data.vertices), y_up)
    return QueryMesh(detail, edges, max_concavity(edges))


def base_polygons(data: MeshData, islands: Ints) -> Records:
    polygons = np.zeros(len(islands), POLYGON)
    polygons["edge"], polygons["base"], polygons["is_live"] = data.corner_start[:-1], np.arange(len(islands)), True
    polygons["label"] = polygons["group"] = islands
    polygons["first_triangle"], polygons["end_triangle"] = data.detail_start[:-1], data.detail_start[1:]
    return polygons


def island_labels(first: int, end: int) -> Ints:
    """The rows of `DetailMesh.labels` for new islands, each of which is a group of the BVH."""
    labels = np.arange(first, end, dtype=np.int32)
    return np.column_stack([labels, 1 << (labels % GROUP_BITS)])


def index_triangles(triangles: Floats, groups: Ints) -> tuple[Ints, Bvh]:
    """The `pieces` and the `tree` of a `DetailMesh` that has one triangle in each leaf."""
    return own_ranges(0, len(groups)), build_bvh(triangle_boxes(triangles), groups)


def own_ranges(first: int, end: int) -> Ints:
    """The rows of `DetailMesh.pieces` for triangles that stand for themselves."""
    return np.arange(first, end, dtype=np.int32)[:, None] + np.array([0, 1], np.int32)


def triangle_boxes(triangles: Floats) -> Floats:
    a, b, c = triangles.transpose(1, 0, 2)
    return np.ascontiguousarray(np.hstack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)]))


def live_corner_count(mesh: QueryMesh) -> int:
    """Without the spare half-edges, which lead nowhere, and those of replaced polygons."""
    edges, is_live = mesh.edges, mesh.detail.polygons["is_live"]
    return int(np.count_nonzero(is_live[edges["polygon"]] & (edges["next"] != edges["previous"])))


def live_triangles(detail: DetailMesh) -> Longs:
    return np.flatnonzero(detail.polygons["is_live"][detail.owner])


def live_islands(detail: DetailMesh) -> Ints:
    """By polygon; -1 for one that is not live."""
    is_live, parents = detail.polygons["is_live"], detail.labels[:, PARENT]
    islands = np.full(len(is_live), -1, np.int32)
    labels = detail.polygons["label"][is_live]
    while (parents[labels] != labels).any():
        labels = parents[labels]
    islands[is_live] = labels
    return islands


def ground_normal(detail: DetailMesh, triangle: int) -> Floats:
    """The unit normal of a detail triangle, in the level's frame."""
    (ax, ay, az), (bx, by, bz), (cx, cy, cz) = detail.triangles[triangle].tolist()
    ux, uy, uz, vx, vy, vz = bx - ax, by - ay, bz - az, cx - ax, cy - ay, cz - az
    x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    x, y, z = (x + 0.0, y + 0.0, z) if z > 0 else (0.0, 0.0, 1.0)
    return np.asarray(np.divide((x, z, 0.0 - y) if detail.y_up else (x, y, z), math.hypot(x, y, z)))


@helper
def collinear_slack(mesh: QueryMesh) -> float:
    """How far a vertex may be from a line that it is meant to lie on."""
    return mesh.detail.tolerance + SIDE_CONCAVITY_FACTOR * mesh.concavity


@helper
def island_of(detail: DetailMesh, polygon: int) -> int:
    """The live island of a live polygon."""
    label = np.int64(detail.polygons[polygon].label)
    while detail.labels[label, PARENT] != label:
        label = np.int64(detail.labels[label, PARENT])
    return int(label)
