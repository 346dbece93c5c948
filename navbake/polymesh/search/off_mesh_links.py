"""Where links meet the ground."""

import numpy as np
from numpy.typing import ArrayLike

from navbake.geometry.vectors import point_to_z_up, row, set_row
from navbake.jit import kernel
from navbake.jit.records import Records, layout
from navbake.polymesh.nearest import ANY_ISLAND, closest, new_stack
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.support.arrays import Floats, Ints

OFF_MESH_LINK = layout(start="3f8", end="3f8", start_polygon="i4", end_polygon="i4", two_way="?")
"""A link, with its ends on the ground, in the inner frame. An end that found no ground has the polygon -1."""


def snap_links(mesh: QueryMesh, ends: ArrayLike, radii: ArrayLike, two_way: ArrayLike = True) -> Records:
    """A way for each pair of ends, (links, 2, 3) in the level's frame. Each end moves by at most its link's radius."""
    points = np.array(ends, np.float64, order="C").reshape(-1, 3)
    ways, polygons = np.zeros(len(points) // 2, OFF_MESH_LINK), np.empty(len(points), np.int32)
    if len(ways):
        reaches = np.broadcast_to(np.asarray(radii, np.float64), len(ways)).repeat(2)
        _land(mesh.detail, new_stack(), points, reaches, polygons)
        ways["start"], ways["end"], ways["two_way"] = points[::2], points[1::2], two_way
        ways["start_polygon"], ways["end_polygon"] = polygons[::2], polygons[1::2]
    return ways


@kernel
def _land(detail: DetailMesh, stack: Ints, points: Floats, reaches: Floats, polygons: Ints) -> None:
    for index in range(len(points)):
        asked = point_to_z_up(row(points, index), detail.y_up)
        triangle, point = closest(detail, stack, asked, ANY_ISLAND, reaches[index] + detail.tolerance)
        polygons[index] = detail.owner[triangle] if triangle >= 0 else -1
        set_row(points, index, point)
