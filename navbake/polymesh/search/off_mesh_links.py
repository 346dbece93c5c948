"""Snaps the ends of off-mesh links to the mesh."""

import numpy as np
from numpy.typing import ArrayLike

from navbake.geometry.vectors import point_to_z_up, row, set_row
from navbake.jit import kernel
from navbake.jit.records import Records, layout
from navbake.polymesh.nearest import ANY_ISLAND, closest, new_stack
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.support.arrays import Floats, Ints

OFF_MESH_LINK = layout(start="3f8", end="3f8", start_polygon="i4", end_polygon="i4", two_way="?")
"""A link with its ends on the ground, in the Z-up frame. An end that found no ground has the polygon -1."""


def snap_links(mesh: QueryMesh, ends: ArrayLike, radii: ArrayLike, two_way: ArrayLike = True) -> Records:
    """A record for each pair of ends, (links, 2, 3) in the level's frame. An end moves by at most its link's radius."""
    points = np.array(ends, np.float64, order="C").reshape(-1, 3)
    links, polygons = np.zeros(len(points) // 2, OFF_MESH_LINK), np.empty(len(points), np.int32)
    if len(links):
        end_radii = np.broadcast_to(np.asarray(radii, np.float64), len(links)).repeat(2)
        _snap_link_ends(mesh.detail, new_stack(), points, end_radii, polygons)
        links["start"], links["end"], links["two_way"] = points[::2], points[1::2], two_way
        links["start_polygon"], links["end_polygon"] = polygons[::2], polygons[1::2]
    return links


@kernel
def _snap_link_ends(detail: DetailMesh, stack: Ints, points: Floats, radii: Floats, polygons: Ints) -> None:
    """Replaces each point by the nearest ground within its radius, in the Z-up frame, and writes its polygon or -1."""
    for index in range(len(points)):
        asked = point_to_z_up(row(points, index), detail.y_up)
        triangle, point = closest(detail, stack, asked, radii[index] + detail.tolerance, ANY_ISLAND, None)
        polygons[index] = detail.owner[triangle] if triangle >= 0 else -1
        set_row(points, index, point)
