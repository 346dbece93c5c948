"""ALT's preprocessing: chooses landmarks and measures the distances to them, once searches are slow enough to gain."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from navbake.geometry.heap import ENTRY
from navbake.geometry.vectors import position
from navbake.jit import kernel
from navbake.jit.records import Records
from navbake.polymesh.carving.tiles import TileRows
from navbake.polymesh.ground import WholeGround
from navbake.polymesh.half_edges import ANY_RANK
from navbake.polymesh.query_mesh import QueryMesh, collinear_slack
from navbake.polymesh.search.alt_heuristic import LANDMARKS, NO_LANDMARKS, UNMEASURED, LandmarkTable
from navbake.polymesh.search.nodes import NODE, PolyanyaQuery, has_capacity
from navbake.polymesh.search.polyanya import ROOT_BEST, PolyanyaArrays, run_polyanya
from navbake.support.arrays import Floats, ranges

_EXCESS_PER_CORNER = 50
"""About the nodes that a table takes to build. So it never costs much more than the searches have already wasted."""
FEWEST_CORNERS, _MOST_CORNERS = 200, 200_000
"""Of an island that is worth landmarks, and of a mesh that may pause a query for them."""
_MOST_CARVED_CORNERS = 1_000_000
"""Of a mesh that is searched with costs, where one path may take a tenth as long as the table does."""
_NODE_CAPACITY = 1 << 20


class LazyLandmarks:
    """The landmark table of one kind of search. It starts empty, so a script that asks a few times never pays."""

    def __init__(self, empty: object = NO_LANDMARKS) -> None:
        self._empty, self._lock = empty, threading.Lock()
        self.reset()

    def reset(self, build: Callable[[], object] | None = None) -> None:
        """Starts again, for other ground. `build` then makes the table."""
        self.table: Any = self._empty
        self.is_final, self._excess, self._build = False, 0.0, build

    def count_excess(self, nodes: float, base: QueryMesh, build: Callable[[], object] | None = None) -> None:
        """Counts nodes that landmarks might have spared, and builds the table after enough. No other thread waits."""
        self._excess += nodes
        if self._excess < _EXCESS_PER_CORNER * len(base.edges) or not self._lock.acquire(blocking=False):
            return
        try:
            if not self.is_final and len(base.edges) <= (_MOST_CARVED_CORNERS if build else _MOST_CORNERS):
                build = build or self._build
                self.table = build() if build else build_landmark_table(base)
            self.is_final = True
        finally:
            self._lock.release()


def build_landmark_table(base: QueryMesh, fewest_corners: int = FEWEST_CORNERS) -> LandmarkTable:
    """Builds the table by farthest selection: an island's next landmark is the vertex farthest from those before it."""
    edges, polygons = base.edges, base.detail.polygons
    table = np.zeros((len(edges), LANDMARKS + 2))
    table[:, LANDMARKS], table[:, LANDMARKS + 1] = edges["x"], edges["y"]
    islands = polygons["label"][edges["polygon"]]
    nodes, open_list = np.empty(_NODE_CAPACITY, NODE), np.empty(_NODE_CAPACITY, ENTRY)

    def distances_from(source: int) -> Floats:
        by_vertex = np.full(len(edges), np.inf)
        if not _one_to_all(base, PolyanyaArrays(nodes, open_list, np.zeros(len(edges), ROOT_BEST)), source, by_vertex):
            by_vertex[:] = np.inf
        return np.asarray(by_vertex[edges["vertex_id"]])

    for island in np.flatnonzero(np.bincount(islands) >= fewest_corners):
        members = np.flatnonzero(islands == island)
        nearest = distances_from(int(members[0]))[members]
        for landmark in range(LANDMARKS):
            if not np.isfinite(nearest).all():
                break
            distances = distances_from(int(members[np.argmax(nearest)]))[members]
            table[members, landmark] = distances if np.isfinite(distances).all() else 0.0
            nearest = np.minimum(nearest, distances) if landmark else distances
    return LandmarkTable(table, np.append(polygons["edge"], len(edges)).astype(np.int32))


def build_tiled_table(ground: WholeGround, rows: TileRows, polygons: Records) -> LandmarkTable:
    """The table for a live mesh, which has the ground's tiles in these rows of its polygons, with others between."""
    distances, corner_start = build_landmark_table(ground.base)
    own = np.concatenate([rows[key] for key in sorted(rows)])
    firsts, counts = polygons["edge"][own], np.diff(corner_start)
    start = np.zeros(own.max() + 2, np.int32)
    start[own + 1] = firsts + counts
    start[own] = firsts
    spread = np.full((start.max(), LANDMARKS + 2), UNMEASURED)
    spread[ranges(firsts, counts)] = distances
    return LandmarkTable(spread, start)


@kernel
def _one_to_all(mesh: QueryMesh, arrays: PolyanyaArrays, source: int, distances: Floats) -> bool:
    """Writes the path length from the start of a half-edge to every `vertex_id`. False if `arrays` are too small."""
    start = position(mesh.edges[source])
    query = PolyanyaQuery(start, source, -1, ANY_RANK, mesh.detail.tolerance, collinear_slack(mesh), 1)
    _, count = run_polyanya(mesh.edges, arrays, query, None, distances)
    return has_capacity(arrays.nodes, count)
