"""The arrays that queries read, laid out so that carving can replace one polygon without touching the others.

A baked polygon is a "base" polygon. Carving replaces some by convex pieces, whose ids follow those of the base. The
polygons in use are "live". A replaced one stays in the arrays, unreferenced. Any array may have spare capacity.
"""

from typing import NamedTuple

import numpy as np

from navbake.geometry.bvh import Bvh, build_bvh
from navbake.jit import helper
from navbake.jit.records import Records, layout
from navbake.polymesh.data import MeshData
from navbake.polymesh.half_edges import HalfEdges, build_half_edges, max_concavity
from navbake.polymesh.tolerances import SIDE_CONCAVITY_FACTOR, rounding
from navbake.polymesh.topology import owners
from navbake.support.arrays import Floats, Ints

POLYGON = layout(edge="i4", base="i4", ordinal="i4", zone="i4", label="i4")
"""`edge` is any of its half-edges, and `ordinal` its index among the pieces of its `base` polygon. `zone` stands for
the set of areas that cover it, and is 0 for none. `label` leads to its island; see `island_of`."""

PARENT, BASE_ISLAND = range(2)
"""The columns of `DetailMesh.labels`."""


class DetailMesh(NamedTuple):
    """The detail triangles of a mesh in the Z-up frame, with what it takes to find the polygon at a point."""

    triangles: Floats
    owner: Ints
    """The live polygon of each triangle."""
    pieces: Ints
    """(base triangles, 2). The range of live triangles that each leaf of the tree stands for."""
    tree: Bvh
    """Over the base triangles, grouped by base island. It never changes."""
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
    polygons = np.zeros(len(islands), POLYGON)
    polygons["edge"], polygons["base"], polygons["label"] = data.corner_start[:-1], np.arange(len(islands)), islands
    labels = np.arange(islands.max() + 1, dtype=np.int32).repeat(2).reshape(-1, 2)
    detail = DetailMesh(data.detail_triangles, owner, pieces, tree, polygons, labels, rounding(data.vertices), y_up)
    return QueryMesh(detail, edges, max_concavity(edges))


def index_triangles(triangles: Floats, groups: Ints) -> tuple[Ints, Bvh]:
    """The `pieces` and the `tree` of a `DetailMesh` that has one triangle in each leaf."""
    a, b, c = triangles.transpose(1, 0, 2)
    boxes = np.ascontiguousarray(np.hstack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)]))
    return np.arange(len(groups), dtype=np.int32)[:, None] + np.array([0, 1], np.int32), build_bvh(boxes, groups)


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
