"""The arrays that queries read, laid out so that carving can replace one polygon without touching the others.

A baked polygon is a "base" polygon. Live ids from the base count upward are the convex pieces that replace some of
them. What was replaced stays in the arrays, but nothing leads to it. Any array may have spare room at its end.
"""

from typing import NamedTuple

import numpy as np

from navbake.geometry.bvh import Bvh, build_bvh
from navbake.jit import helper
from navbake.jit.records import Records, layout
from navbake.polymesh.data import MeshData
from navbake.polymesh.half_edges import HalfEdges, link_half_edges, max_concavity
from navbake.polymesh.tolerances import rounding
from navbake.polymesh.topology import owners
from navbake.support.arrays import Floats, Ints

_LINKS = ["polygon", "next", "previous", "twin", "vertex_id", "rank", "first_rank", "rank_count", "on_outline"]
HALF_EDGE = layout(x="f8", y="f8", z="f8", **dict.fromkeys(_LINKS, "i4"))
"""A corner of a live `polygon`, and the edge from it to the `next`. A polygon's corners need not lie together.

`twin` is the same edge in the neighbour, or -1. Corners that are joined round one vertex share a `fan`, which is the
index of one of them; two fans may touch at a vertex, and no path goes from one to the other. `rank` numbers the base
polygons so that the goals which an edge can lead to are one range; see `leads_to`. A wall has a `rank_count` of 0.
An edge that always leads on has EVERY_RANK. So must the parts of a base edge that an obstacle has cut in two: a path
may enter a dead end by one part, and leave by the other.
"""

POLYGON = layout(corner="i4", base="i4", ordinal="i4", zone="i4", label="i4")
"""`corner` is any of its corners, and `ordinal` its place among the pieces of its `base` polygon. `zone` says what it
costs, and is 0 for plain ground. `label` leads to its island; see `island_of`."""

PARENT, BASE_ISLAND = range(2)
"""The columns of `DetailMesh.labels`."""


class DetailMesh(NamedTuple):
    """The ground triangles of a mesh, indexed."""

    triangles: Floats
    owner: Ints
    """The live polygon of each triangle."""
    pieces: Ints
    """(base triangles, 2). A leaf of the tree stands for the triangles from the first of these up to the second."""
    tree: Bvh
    """Over the base triangles, grouped by base island. It never changes."""
    polygons: Records
    labels: Ints
    """(labels, 2). Each one's PARENT and BASE_ISLAND. A label that is its own parent is a live island."""
    tolerance: float
    y_up: bool
    """Whether kernels take and give points with Y up. Helpers always work in the inner frame."""


class QueryMesh(NamedTuple):
    """All that a route is found in."""

    detail: DetailMesh
    edges: HalfEdges
    concavity: float
    """How far a corner may lie from a side that is meant to be straight; see `max_concavity`."""


def build_query_mesh(data: MeshData, islands: Ints, y_up: bool) -> QueryMesh:
    """The network of a mesh that nothing has carved. Its triangles are those of `data`, not a copy."""
    corners = np.zeros(len(data.corner_vertex), HALF_EDGE)
    link_half_edges(data, corners)
    return QueryMesh(build_detail_mesh(data, islands, y_up), corners, max_concavity(corners))


def build_detail_mesh(data: MeshData, islands: Ints, y_up: bool) -> DetailMesh:
    owner = owners(data.detail_start)
    a, b, c = data.detail_triangles.transpose(1, 0, 2)
    boxes = np.hstack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)])
    tree = build_bvh(np.ascontiguousarray(boxes), islands[owner])
    pieces = np.arange(len(owner), dtype=np.int32)[:, None] + np.array([0, 1], np.int32)
    polygons = np.zeros(len(islands), POLYGON)
    polygons["corner"], polygons["base"], polygons["label"] = data.corner_start[:-1], np.arange(len(islands)), islands
    labels = np.arange(islands.max() + 1, dtype=np.int32).repeat(2).reshape(-1, 2)
    return DetailMesh(data.detail_triangles, owner, pieces, tree, polygons, labels, rounding(data.vertices), y_up)


@helper
def island_of(detail: DetailMesh, polygon: int) -> int:
    """The live island of a live polygon."""
    label = np.int64(detail.polygons[polygon].label)
    while detail.labels[label, PARENT] != label:
        label = np.int64(detail.labels[label, PARENT])
    return int(label)
