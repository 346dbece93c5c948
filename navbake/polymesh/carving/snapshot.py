"""The carved mesh at one revision. Its plain arrays take time in proportion to the whole mesh, so they are lazy."""

from collections.abc import Callable, Mapping
from functools import cached_property
from operator import itemgetter

import numpy as np

from navbake.jit import kernel
from navbake.jit.records import Records
from navbake.polymesh.carving.cells import ORDINALS, PolygonCell, without_history
from navbake.polymesh.carving.live import LiveMesh
from navbake.polymesh.carving.tiles import TileRows, canonical_ids
from navbake.polymesh.carving.tolerances import CarveConfig
from navbake.polymesh.data import MeshData
from navbake.polymesh.ground import WholeGround
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.islands import label_islands
from navbake.polymesh.query_mesh import QueryMesh, live_triangles
from navbake.support.arrays import Ints, Longs, starts


class Snapshot:
    def __init__(
        self, ground: WholeGround, rows: TileRows | None, cells: Mapping[int, PolygonCell], config: CarveConfig | None
    ) -> None:
        """`cells` are by base polygon. Only they need a `config`."""
        self._ground, self._rows, self._live_cells, self._config = ground, rows, cells, config

    @cached_property
    def data(self) -> MeshData:
        """It may have no polygons."""
        if not (self._config and self._cells):
            return self._ground.data
        live = LiveMesh.copy_of(self._ground.base, self._config.epsilon)
        for polygon, cell in self._cells.items():
            live.replace(polygon, cell, lambda areas: 0)
        live.finish()
        return compose(live.mesh)

    @property
    def islands(self) -> Ints:
        return label_islands(self.data) if self._cells else self._ground.islands

    @cached_property
    def areas(self) -> list[tuple[int, ...]]:
        """Per polygon of `data`, the keys of the areas that cover it."""
        areas: list[tuple[int, ...]] = []
        for base in range(len(self._ground.data.corner_start) - 1):
            cell = self._cells.get(base)
            areas += [each for _, patch in cell.leaves() for each in patch.areas] if cell else [()]
        return areas

    def polygon_ids(self, base: Ints, ordinal: Ints) -> Ints:
        """The polygons of `data` that are these pieces of these base polygons of the live mesh."""
        base = self._canonical(base)
        if not self._cells:
            return base
        keys, before, carved = self._leaves
        asked = base.astype(np.int64) * ORDINALS + ordinal
        after = np.searchsorted(keys, asked, "right")
        leaf = after - 1
        # A dense cell that stayed halved in the live mesh is one piece here.
        piece = np.minimum(before[leaf] + asked - keys[leaf], before[after] - 1)
        pieces_before = np.where(keys[leaf] // ORDINALS == base, piece, before[after])
        return np.asarray(base - np.searchsorted(carved, base) + pieces_before, np.int32)

    @cached_property
    def _canonical(self) -> Callable[[Ints], Ints]:
        return np.asarray if self._rows is None else canonical_ids(self._rows)

    @cached_property
    def _cells(self) -> dict[int, PolygonCell]:
        """Those that are carved, in order, by their polygon in the uncarved `data`."""
        if not self._config:
            return {}
        polygons = self._canonical(np.array(list(self._live_cells), np.int32)).tolist()
        cells = zip(polygons, (without_history(cell, self._config) for cell in self._live_cells.values()), strict=True)
        return {polygon: cell for polygon, cell in sorted(cells, key=itemgetter(0)) if cell.is_carved}

    @cached_property
    def _leaves(self) -> tuple[Longs, Ints, Ints]:
        """The key of each patch's first piece, after one of -1; the pieces before each; and the carved polygons."""
        leaves = [(-1, 0)] + [
            (polygon * ORDINALS + first, len(patch.areas))
            for polygon, cell in self._cells.items()
            for first, patch in cell.leaves()
        ]
        keys, counts = np.array(leaves, np.int64).T
        return keys.copy(), starts(counts), np.array(list(self._cells), np.int32)


def compose(mesh: QueryMesh) -> MeshData:
    """A live mesh as plain data: each base polygon in turn, or its pieces, whatever the history of changes."""
    detail, edges = mesh.detail, mesh.edges
    triangles = live_triangles(detail)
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
