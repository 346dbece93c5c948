"""A copy of the uncarved network, in which baked polygons are replaced by patches and restored, in place."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from navbake.jit import kernel
from navbake.jit.records import Records, collect
from navbake.polymesh.carving.islands import NO_LABEL, relabel
from navbake.polymesh.carving.patch import Patch
from navbake.polymesh.carving.splice import STRETCH, join_edges, list_stretches, renew_fans, reset_stretches
from navbake.polymesh.data import MeshData
from navbake.polymesh.half_edges import EVERY_RANK, HalfEdges
from navbake.polymesh.query_mesh import QueryMesh
from navbake.support.arrays import Ints

_SPARE_ROWS = 4096
_INDEX = np.dtype(np.int32)


class LiveMesh:
    """New rows are only ever added at the ends of the arrays, so what a change replaces is left as waste."""

    def __init__(self, data: MeshData, base: QueryMesh, width: float) -> None:
        self._data, self._base, self._width = data, base, width
        detail = base.detail
        self.corners, self._stretches = _Rows(base.edges), _Rows(np.zeros(len(base.edges), STRETCH))
        self._triangles, self._owner = _Rows(detail.triangles), _Rows(detail.owner)
        self._polygons, self._seen = _Rows(detail.polygons), _Rows(np.zeros(len(detail.polygons), np.int64))
        self._labels, self._pieces = _Rows(detail.labels), detail.pieces.copy()
        self._chains, self._marks = np.empty(len(base.edges), np.int32), 1
        every_edge = np.arange(len(base.edges), dtype=np.int32)
        reset_stretches(base.edges, every_edge, width, self._stretches.array, self._chains)

    @property
    def mesh(self) -> QueryMesh:
        detail = self._base.detail._replace(
            triangles=self._triangles.array,
            owner=self._owner.array,
            pieces=self._pieces,
            polygons=self._polygons.array,
            labels=self._labels.array,
        )
        # A straight side of a shape bends by a part of the width of a cut wherever it crosses a baked edge.
        return QueryMesh(detail, self.corners.array, max(self._base.concavity, self._width))

    @property
    def rows(self) -> int:
        """How many rows are in use, waste included."""
        return self.corners.used + self._triangles.used + self._labels.used

    def replace(self, patches: Mapping[int, Patch | None], zone_of: Callable[[tuple[int, ...]], int]) -> None:
        """Puts each patch in place of its baked polygon. None brings the baked polygon back."""
        first_corner, first_polygon = self.corners.used, self._polygons.used
        for polygon, patch in patches.items():
            if patch is None:
                self._restore(polygon)
            else:
                self._install(polygon, patch, [zone_of(areas) for areas in patch.areas])
        added = np.arange(first_corner, self.corners.used, dtype=np.int32)
        listed = self._join(np.concatenate([self._edges_of(polygon) for polygon in patches]))
        renew_fans(self.corners.array, self._stretches.array, np.concatenate([listed, added]))
        self._relabel(np.union1d(self.corners.array["polygon"][listed], np.arange(first_polygon, self._polygons.used)))

    def _edges_of(self, polygon: int) -> Ints:
        return np.arange(*self._data.corner_start[polygon : polygon + 2], dtype=np.int32)

    def _restore(self, polygon: int) -> None:
        reset_stretches(self._base.edges, self._edges_of(polygon), self._width, self._stretches.array, self._chains)
        sources = slice(*self._data.detail_start[polygon : polygon + 2])
        self._pieces[sources] = self._base.detail.pieces[sources]
        self._polygons.array[polygon]["label"] = NO_LABEL

    def _install(self, polygon: int, patch: Patch, zones: list[int]) -> None:
        first_corner, first_polygon, first_triangle = self.corners.used, self._polygons.used, self._triangles.used
        self.corners.add(len(patch.corners))
        self._stretches.add(len(patch.corners))
        self._chains[self._edges_of(polygon)] = -1
        rank = int(self._base.edges[self._data.corner_start[polygon]]["rank"])
        live = self.corners.array, self._stretches.array, self._chains
        _copy_corners(patch.start, patch.corners, first_corner, first_polygon, rank, *live)

        self._seen.add(len(zones))[:] = 0
        pieces = self._polygons.add(len(zones))
        pieces["corner"], pieces["ordinal"] = first_corner + patch.start[:-1], np.arange(len(zones))
        pieces["base"], pieces["zone"], pieces["label"] = polygon, zones, NO_LABEL

        self._triangles.add(len(patch.triangles))[:] = patch.triangles["corners"]
        self._owner.add(len(patch.triangles))[:] = first_polygon + patch.triangles["piece"]
        first, end = self._data.detail_start[polygon : polygon + 2]
        starts = first_triangle + np.searchsorted(patch.triangles["source"], np.arange(end - first + 1))
        self._pieces[first:end, 0], self._pieces[first:end, 1] = starts[:-1], starts[1:]

    def _join(self, edges: Ints) -> Ints:
        """Returns the stretches on both sides of the edges."""
        base = self._base.edges
        twins = base["twin"][edges]
        edges = np.unique(np.where(twins < 0, edges, np.minimum(edges, twins)))
        listed = collect(list_stretches, _INDEX, 8 * len(edges), base, edges, self._stretches.array, self._chains)
        for rows in (self.corners, self._stretches):
            rows.reserve(2 * len(listed))
        live = self.corners.array, self._stretches.array, self._chains, self.corners.used
        self.corners.used = self._stretches.used = join_edges(base, edges, listed, self._width, *live)
        return listed

    def _relabel(self, changed: NDArray[Any]) -> None:
        polygons, queue = self._polygons.array, np.empty(self._polygons.used, np.int32)
        base_islands = self._base.detail.polygons["label"][polygons["base"][changed]]
        for island in set(base_islands.tolist()):
            seeds = changed[base_islands == island]
            queue[: len(seeds)] = seeds
            self._labels.reserve(len(seeds))
            labels = self._labels.array, self._labels.used, island
            work = self._seen.array, self._marks, np.empty((3, len(seeds)), np.int32)
            self._labels.used = relabel(self.corners.array, polygons, *labels, len(seeds), queue, *work)
            self._marks += len(seeds)


class _Rows:
    """An array with room to grow at its end."""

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
def _copy_corners(
    start: Ints,
    source: Records,
    first: int,
    first_polygon: int,
    rank: int,
    corners: HalfEdges,
    stretches: Records,
    chains: Ints,
) -> None:
    for index in range(len(source)):
        given, corner, stretch = source[index], corners[first + index], stretches[first + index]
        following = index + 1 if index + 1 < start[given.piece + 1] else start[given.piece] + 0
        corner.x, corner.y, corner.z, corner.polygon = given.x, given.y, given.z, first_polygon + given.piece
        corner.next, corners[first + following].previous = first + following, first + index
        corner.twin = first + given.twin if given.twin >= 0 else -1
        corner.rank, corner.first_rank, corner.rank_count = rank, 0, EVERY_RANK if given.twin >= 0 else 0
        stretch.tick[0], stretch.tick[1] = given.tick[0], given.tick[1]
        stretch.end_z, stretch.extra = source[following].z, False
        if given.base >= 0:
            stretch.following, chains[given.base] = chains[given.base], first + index
