"""A copy of the uncarved query mesh, in which base polygons are replaced by patches and restored, in place."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from navbake.jit import kernel
from navbake.jit.records import Records, collect
from navbake.polymesh.carving.islands import NO_LABEL, IslandFloods, relabel
from navbake.polymesh.carving.patch import PolygonPatch
from navbake.polymesh.carving.splice import (
    EDGE_INTERVAL,
    SplicedEdges,
    list_intervals,
    renumber_vertices,
    reset_intervals,
    splice,
)
from navbake.polymesh.data import MeshData
from navbake.polymesh.half_edges import EVERY_RANK
from navbake.polymesh.query_mesh import QueryMesh
from navbake.support.arrays import Ints

_SPARE_ROWS = 4096
_INDEX = np.dtype(np.int32)


class LiveMesh:
    """New rows are only ever added at the ends of the arrays, so what a change replaces is left as garbage."""

    def __init__(self, data: MeshData, base: QueryMesh, epsilon: float) -> None:
        self._data, self._base, self._epsilon = data, base, epsilon
        detail = base.detail
        self._edges, self._intervals = _RowBuffer(base.edges), _RowBuffer(np.zeros(len(base.edges), EDGE_INTERVAL))
        self._triangles, self._owner = _RowBuffer(detail.triangles), _RowBuffer(detail.owner)
        self._polygons, self._seen = _RowBuffer(detail.polygons), _RowBuffer(np.zeros(len(detail.polygons), np.int64))
        self._labels, self._pieces = _RowBuffer(detail.labels), detail.pieces.copy()
        self._first_interval, self._marks = np.empty(len(base.edges), np.int32), 1
        reset_intervals(base.edges, np.arange(len(base.edges), dtype=np.int32), epsilon, self._spliced)

    @property
    def mesh(self) -> QueryMesh:
        detail = self._base.detail._replace(
            triangles=self._triangles.array,
            owner=self._owner.array,
            pieces=self._pieces,
            polygons=self._polygons.array,
            labels=self._labels.array,
        )
        # Where a straight side of a shape crosses a baked edge, it is moved to a tick, and so bends a little.
        return QueryMesh(detail, self._edges.array, max(self._base.concavity, self._epsilon))

    @property
    def _spliced(self) -> SplicedEdges:
        return SplicedEdges(self._edges.array, self._intervals.array, self._first_interval)

    @property
    def rows(self) -> int:
        """How many rows are in use, garbage included."""
        return self._edges.used + self._triangles.used + self._labels.used

    def replace(self, patches: Mapping[int, PolygonPatch | None], zone_of: Callable[[tuple[int, ...]], int]) -> None:
        """Puts each patch in place of its base polygon. None brings the base polygon back."""
        first_edge, first_polygon = self._edges.used, self._polygons.used
        for polygon, patch in patches.items():
            if patch is None:
                self._restore(polygon)
            else:
                self._install(polygon, patch, [zone_of(areas) for areas in patch.areas])
        added = np.arange(first_edge, self._edges.used, dtype=np.int32)
        listed = self._splice(np.concatenate([self._base_edges_of(polygon) for polygon in patches]))
        renumber_vertices(self._edges.array, self._intervals.array, np.concatenate([listed, added]))
        self._relabel(np.union1d(self._edges.array["polygon"][listed], np.arange(first_polygon, self._polygons.used)))

    def _base_edges_of(self, polygon: int) -> Ints:
        return np.arange(*self._data.corner_start[polygon : polygon + 2], dtype=np.int32)

    def _restore(self, polygon: int) -> None:
        reset_intervals(self._base.edges, self._base_edges_of(polygon), self._epsilon, self._spliced)
        sources = slice(*self._data.detail_start[polygon : polygon + 2])
        self._pieces[sources] = self._base.detail.pieces[sources]
        self._polygons.array[polygon]["label"] = NO_LABEL

    def _install(self, polygon: int, patch: PolygonPatch, zones: list[int]) -> None:
        first_edge, first_polygon, first_triangle = self._edges.used, self._polygons.used, self._triangles.used
        self._edges.add(len(patch.corners))
        self._intervals.add(len(patch.corners))
        self._first_interval[self._base_edges_of(polygon)] = -1
        rank = int(self._base.edges[self._data.corner_start[polygon]]["rank"])
        _add_half_edges(patch.start, patch.corners, first_edge, first_polygon, rank, self._spliced)

        self._seen.add(len(zones))[:] = 0
        pieces = self._polygons.add(len(zones))
        pieces["edge"], pieces["ordinal"] = first_edge + patch.start[:-1], np.arange(len(zones))
        pieces["base"], pieces["zone"], pieces["label"] = polygon, zones, NO_LABEL

        self._triangles.add(len(patch.triangles))[:] = patch.triangles["corners"]
        self._owner.add(len(patch.triangles))[:] = first_polygon + patch.triangles["piece"]
        first, end = self._data.detail_start[polygon : polygon + 2]
        starts = first_triangle + np.searchsorted(patch.triangles["source"], np.arange(end - first + 1))
        self._pieces[first:end, 0], self._pieces[first:end, 1] = starts[:-1], starts[1:]

    def _splice(self, edges: Ints) -> Ints:
        """Splices both sides of these baked edges, and returns the half-edges that lie on them."""
        base, used = self._base.edges, self._edges.used
        twins = base["twin"][edges]
        edges = np.unique(np.where(twins < 0, edges, np.minimum(edges, twins)))
        listed = collect(list_intervals, _INDEX, 8 * len(edges), base, edges, self._spliced)
        for rows in (self._edges, self._intervals):
            rows.reserve(2 * len(listed))
        self._edges.used = self._intervals.used = splice(base, edges, listed, self._epsilon, self._spliced, used)
        return listed

    def _relabel(self, changed: NDArray[Any]) -> None:
        polygons, queue = self._polygons.array, np.empty(self._polygons.used, np.int32)
        base_islands = self._base.detail.polygons["label"][polygons["base"][changed]]
        for island in set(base_islands.tolist()):
            seeds = changed[base_islands == island]
            queue[: len(seeds)] = seeds
            self._labels.reserve(len(seeds))
            floods = IslandFloods(queue, self._seen.array, self._marks, *np.empty((3, len(seeds)), np.int32))
            labels = self._labels
            labels.used = relabel(self._edges.array, polygons, labels.array, labels.used, island, floods)
            self._marks += len(seeds)


class _RowBuffer:
    """An array with spare capacity at its end."""

    def __init__(self, first: NDArray[Any]) -> None:
        self.array, self.used = first, len(first)
        self.reserve(1)

    def reserve(self, count: int) -> None:
        if self.used + count > len(self.array):
            larger = np.zeros((2 * (self.used + count) + _SPARE_ROWS, *self.array.shape[1:]), self.array.dtype)
            larger[: self.used].view(np.uint8)[:] = self.array[: self.used].view(np.uint8)
            self.array = larger

    def add(self, count: int) -> NDArray[Any]:
        self.reserve(count)
        self.used += count
        return self.array[self.used - count : self.used]


@kernel
def _add_half_edges(
    start: Ints, corners: Records, first: int, first_polygon: int, rank: int, live: SplicedEdges
) -> None:
    """Writes a patch's corners as half-edges from index `first` on, and lists each on the baked edge it lies on."""
    edges, intervals, first_interval = live
    for index in range(len(corners)):
        corner, edge, interval = corners[index], edges[first + index], intervals[first + index]
        following = index + 1 if index + 1 < start[corner.piece + 1] else start[corner.piece] + 0
        edge.x, edge.y, edge.z, edge.polygon = corner.x, corner.y, corner.z, first_polygon + corner.piece
        edge.next, edges[first + following].previous = first + following, first + index
        edge.twin = first + corner.twin if corner.twin >= 0 else -1
        edge.rank, edge.first_rank, edge.rank_count = rank, 0, EVERY_RANK if corner.twin >= 0 else 0
        interval.tick[0], interval.tick[1] = corner.tick[0], corner.tick[1]
        interval.end_z, interval.extra = corners[following].z, False
        if corner.base >= 0:
            interval.next, first_interval[corner.base] = first_interval[corner.base], first + index
