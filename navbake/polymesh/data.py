"""The arrays that make up a navigation mesh."""

from typing import NamedTuple

import numpy as np

from navbake.support.arrays import Floats, Ints


class MeshData(NamedTuple):
    """Convex polygons and their detail mesh, in the Z-up frame. Never changed once built.

    Adjacency is in plan. A polygon may have corners in a straight line, where its neighbour changes. Heights come
    from `detail_triangles`, which may jump at a step, within a polygon or between two.
    """

    vertices: Floats
    """(vertices, 3). At a step, the height is that of one of the polygons that meet there."""
    corner_start: Ints
    """(polygons + 1,). Polygon p has the corners from corner_start[p] up to corner_start[p + 1]."""
    corner_vertex: Ints
    """(corners,). Vertex ids, counter-clockwise from above."""
    corner_neighbour: Ints
    """(corners,). The polygon across the edge from this corner to the next, or -1 at a wall."""
    detail_start: Ints
    """(polygons + 1,). Polygon p has the detail triangles from detail_start[p] up to detail_start[p + 1]."""
    detail_triangles: Floats
    """(triangles, 3, 3), counter-clockwise from above. A polygon's triangles tile it in plan, up to rounding."""


def no_polygons() -> MeshData:
    start, corners = np.zeros(1, np.int32), np.empty(0, np.int32)
    return MeshData(np.empty((0, 3)), start, corners, corners, start, np.empty((0, 3, 3)))
