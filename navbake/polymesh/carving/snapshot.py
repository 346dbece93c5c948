"""The carved mesh at one revision. Its plain arrays take time in proportion to the whole mesh, so they are lazy."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from navbake.jit import kernel
from navbake.jit.records import Records
from navbake.polymesh.carving.live import LiveMesh
from navbake.polymesh.carving.patch import PolygonPatch
from navbake.polymesh.data import MeshData
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.query_mesh import QueryMesh
from navbake.support.arrays import Ints, starts


class Snapshot:
    def __init__(
        self, uncarved: MeshData, base: QueryMesh, epsilon: float, patches: Mapping[int, PolygonPatch]
    ) -> None:
        self._uncarved, self._base, self._epsilon, self._patches = uncarved, base, epsilon, dict(patches)

    @cached_property
    def data(self) -> MeshData:
        """It may have no polygons."""
        if not self._patches:
            return self._uncarved
        live = LiveMesh(self._uncarved, self._base, self._epsilon)
        live.replace(self._patches, lambda areas: 0)
        return compose(live.mesh)

    @cached_property
    def areas(self) -> list[tuple[int, ...]]:
        """Per polygon of `data`, the keys of the areas that cover it."""
        plain: list[tuple[int, ...]] = [()]
        baked = range(len(self._uncarved.corner_start) - 1)
        return [areas for base in baked for areas in (self._patches[base].areas if base in self._patches else plain)]

    def polygon_ids(self, base: ArrayLike, ordinal: ArrayLike) -> Ints:
        """The polygons of `data` that are these pieces of these base polygons."""
        carved, added = self._shifts
        return np.asarray(np.add(base, ordinal) + added[np.searchsorted(carved, base)], np.int32)

    @cached_property
    def _shifts(self) -> tuple[Ints, Ints]:
        """The carved polygons in order, and how many polygons those before each have added."""
        carved = sorted(self._patches)
        added = np.cumsum([0, *(len(self._patches[base].areas) - 1 for base in carved)])
        return np.array(carved, np.int32), added.astype(np.int32)


def compose(mesh: QueryMesh) -> MeshData:
    """A live mesh as plain data: each base polygon in turn, or its pieces, whatever the history of changes."""
    detail, edges = mesh.detail, mesh.edges
    counts = detail.pieces[:, 1] - detail.pieces[:, 0]
    triangles = np.repeat(detail.pieces[:, 0] - starts(counts)[:-1], counts) + np.arange(counts.sum())
    live = np.unique(detail.owner[triangles])
    live = live[np.lexsort((detail.polygons["ordinal"][live], detail.polygons["base"][live]))]
    polygon_ids = np.full(len(detail.polygons), -1, np.int32)
    polygon_ids[live] = np.arange(len(live))
    owner = polygon_ids[detail.owner[triangles]]

    corner_start, order = np.zeros(len(live) + 1, np.int32), np.empty(len(edges), np.int32)
    _list_edges(edges, detail.polygons, live, corner_start, order)
    listed = edges.take(order[: corner_start[-1]])
    _, first, vertex = np.unique(listed["vertex_id"], return_index=True, return_inverse=True)
    kept = np.sort(first)
    return MeshData(
        vertices=np.column_stack([listed[axis][kept] for axis in "xyz"]),
        corner_start=corner_start,
        corner_vertex=np.searchsorted(kept, first[vertex]).astype(np.int32),
        corner_neighbour=np.where(listed["twin"] < 0, -1, polygon_ids[edges["polygon"][listed["twin"]]]).astype(
            np.int32
        ),
        detail_start=starts(np.bincount(owner, minlength=len(live)).astype(np.int32)),
        detail_triangles=detail.triangles[triangles[np.argsort(owner, kind="stable")]],
    )


@kernel
def _list_edges(edges: HalfEdges, polygons: Records, live: Ints, start: Ints, order: Ints) -> None:
    """Lists the half-edges round each live polygon in `order`, and in `start` where each polygon's begin."""
    count = 0
    for slot in range(len(live)):
        corner = polygons[live[slot]].edge
        while count == start[slot] or corner != polygons[live[slot]].edge:
            order[count] = corner
            corner, count = edges[corner].next, count + 1
        start[slot + 1] = count
