"""ALT's preprocessing: chooses landmarks and measures the distances to them."""

import numpy as np

from navbake.geometry.heap import ENTRY
from navbake.geometry.vectors import position
from navbake.jit import kernel
from navbake.polymesh.carving.tiles import TileRows
from navbake.polymesh.ground import WholeGround
from navbake.polymesh.half_edges import ANY_RANK
from navbake.polymesh.query_mesh import QueryMesh, collinear_slack, live_islands
from navbake.polymesh.search.alt_heuristic import LANDMARKS, UNMEASURED, LandmarkTable
from navbake.polymesh.search.nodes import NODE, PolyanyaQuery, has_capacity
from navbake.polymesh.search.polyanya import ROOT_BEST, PolyanyaArrays, run_polyanya
from navbake.support.arrays import Floats, Longs, ranges

FEWEST_CORNERS = 200
"""Of an island that is worth landmarks."""
_NODE_CAPACITY = 1 << 20


def build_landmark_table(base: QueryMesh, fewest_corners: int = FEWEST_CORNERS) -> LandmarkTable:
    edges = base.edges
    table = np.column_stack([landmark_distances(base, np.arange(len(edges)), fewest_corners), edges["x"], edges["y"]])
    return LandmarkTable(table, np.append(base.detail.polygons["edge"], len(edges)).astype(np.int32))


def landmark_distances(mesh: QueryMesh, corners: Longs, fewest_corners: int) -> Floats:
    """From the start of each of these live half-edges to LANDMARKS of them on its island; or 0 on a small island.

    By farthest selection: an island's next landmark is the corner farthest from those before it.
    """
    edges, table = mesh.edges, np.zeros((len(corners), LANDMARKS))
    islands, vertices = live_islands(mesh.detail)[edges["polygon"][corners]], edges["vertex_id"][corners]
    nodes, open_list = np.empty(_NODE_CAPACITY, NODE), np.empty(_NODE_CAPACITY, ENTRY)

    def distances_from(source: int, members: Longs) -> Floats:
        arrays = PolyanyaArrays(nodes, open_list, np.zeros(len(edges), ROOT_BEST))
        by_vertex = np.full(len(edges), np.inf)
        if not _one_to_all(mesh, arrays, int(corners[source]), by_vertex):
            by_vertex[:] = np.inf
        return np.asarray(by_vertex[vertices[members]])

    for island in np.flatnonzero(np.bincount(islands) >= fewest_corners):
        members = np.flatnonzero(islands == island)
        nearest = distances_from(members[0], members)
        for landmark in range(LANDMARKS):
            if not np.isfinite(nearest).all():
                break
            distances = distances_from(members[np.argmax(nearest)], members)
            table[members, landmark] = distances if np.isfinite(distances).all() else 0.0
            nearest = np.minimum(nearest, distances) if landmark else distances
    return table


def build_tiled_table(ground: WholeGround, rows: TileRows, base: QueryMesh) -> LandmarkTable:
    """The table for a live mesh, whose `base` has the ground's tiles in these rows of polygons, with others between."""
    distances, corner_start = build_landmark_table(ground.base)
    own = np.concatenate([rows[key] for key in sorted(rows)])
    firsts, counts = base.detail.polygons["edge"][own], np.diff(corner_start)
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
