"""A live network as plain mesh data, in an order that does not depend on how it came to be."""

import numpy as np

from navbake.jit import kernel
from navbake.jit.records import Records
from navbake.polymesh.data import MeshData
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.select import starts
from navbake.support.arrays import Ints


def compose(mesh: QueryMesh) -> MeshData:
    """Each baked polygon in turn, or its pieces in their own order."""
    detail, corners = mesh.detail, mesh.edges
    counts = detail.pieces[:, 1] - detail.pieces[:, 0]
    triangles = np.repeat(detail.pieces[:, 0] - starts(counts)[:-1], counts) + np.arange(counts.sum())
    live = np.unique(detail.owner[triangles])
    live = live[np.lexsort((detail.polygons["ordinal"][live], detail.polygons["base"][live]))]
    number = np.full(len(detail.polygons), -1, np.int32)
    number[live] = np.arange(len(live))
    owner = number[detail.owner[triangles]]

    corner_start, order = np.zeros(len(live) + 1, np.int32), np.empty(len(corners), np.int32)
    _walk_rings(corners, detail.polygons, live, corner_start, order)
    listed = corners.take(order[: corner_start[-1]])
    _, first, fan = np.unique(listed["vertex_id"], return_index=True, return_inverse=True)
    kept = np.sort(first)
    return MeshData(
        vertices=np.column_stack([listed[axis][kept] for axis in "xyz"]),
        corner_start=corner_start,
        corner_vertex=np.searchsorted(kept, first[fan]).astype(np.int32),
        corner_neighbour=np.where(listed["twin"] < 0, -1, number[corners["polygon"][listed["twin"]]]).astype(np.int32),
        detail_start=starts(np.bincount(owner, minlength=len(live)).astype(np.int32)),
        detail_triangles=detail.triangles[triangles[np.argsort(owner, kind="stable")]],
    )


@kernel
def _walk_rings(corners: HalfEdges, polygons: Records, live: Ints, start: Ints, order: Ints) -> None:
    count = 0
    for place in range(len(live)):
        corner = polygons[live[place]].corner
        while count == start[place] or corner != polygons[live[place]].corner:
            order[count] = corner
            corner, count = corners[corner].next, count + 1
        start[place + 1] = count
