"""Takes a subset of a mesh's polygons, and measures the areas that it may be chosen by."""

import numpy as np

from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import next_corners
from navbake.support.arrays import Flags, Floats, Ints, starts


def xy_areas(data: MeshData) -> Floats:
    """The area of each polygon from above; below zero when it is clockwise."""
    if len(data.corner_vertex) == 0:
        return np.zeros(0)
    first, sizes = data.corner_start[:-1], np.diff(data.corner_start)
    x, y = (data.vertices[:, axis].take(data.corner_vertex) for axis in range(2))
    x, y = x - np.repeat(x[first], sizes), y - np.repeat(y[first], sizes)  # Far-off polygons stay precise.
    following = next_corners(data.corner_start)
    return np.add.reduceat(x * y.take(following) - y * x.take(following), first) / 2


def keep_polygons(data: MeshData, keep: Flags) -> MeshData:
    """The chosen polygons and the vertices that they use, in their order. Edges to the rest become walls."""
    corner_counts, detail_counts = np.diff(data.corner_start), np.diff(data.detail_start)
    kept_corners = np.repeat(keep, corner_counts)
    corner_vertex = data.corner_vertex[kept_corners]
    used = np.zeros(len(data.vertices), bool)
    used[corner_vertex] = True
    return MeshData(
        vertices=data.vertices[used],
        corner_start=starts(corner_counts[keep]),
        corner_vertex=_new_ids(used)[corner_vertex],
        corner_neighbour=_new_ids(keep)[data.corner_neighbour[kept_corners]],
        detail_start=starts(detail_counts[keep]),
        detail_triangles=data.detail_triangles[np.repeat(keep, detail_counts)],
    )


def _new_ids(keep: Flags) -> Ints:
    """Each item's id among the kept, or -1. One more -1 at the end maps -1 to itself."""
    return np.append(np.where(keep, np.cumsum(keep) - 1, -1), -1).astype(np.int32)
