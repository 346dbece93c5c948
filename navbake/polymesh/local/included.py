"""Snaps points to the ground that a query filter does not exclude. Points are in the level's frame."""

import math

import numpy as np

from navbake.geometry.vectors import point_from_z_up, point_to_z_up, row, set_row
from navbake.jit import kernel
from navbake.jit.records import layout
from navbake.polymesh.local.raycast import stand
from navbake.polymesh.nearest import ANY_ISLAND, ReachedClusters, closest, new_stack
from navbake.polymesh.query_mesh import DetailMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Floats, Ints

_MARK = layout(reached_id="i1")


def standing(detail: DetailMesh, points: Floats, extents: SnapExtents, costs: Floats) -> tuple[Floats, Ints]:
    """Where each point stands in the Z-up frame, and its live polygon or -1. On a border, that is not excluded."""
    found, polygons = np.empty_like(points), np.empty(len(points), np.int32)
    _stand_all(detail, new_stack(), points, extents, costs, found, polygons)
    return found, polygons


def closest_included(detail: DetailMesh, points: Floats, costs: Floats) -> tuple[Floats, Ints]:
    """The nearest ground in 3D that is not excluded, and its triangle; or the point itself, and -1."""
    marks = (costs < math.inf)[detail.polygons["zone"]].view(_MARK)
    found, triangles = np.empty_like(points), np.empty(len(points), np.int32)
    _find_closest(detail, new_stack(), ReachedClusters(marks, 1, True, -1), points, found, triangles)
    return found, triangles


@kernel
def _stand_all(
    detail: DetailMesh, stack: Ints, points: Floats, extents: SnapExtents, costs: Floats, found: Floats, polygons: Ints
) -> None:
    for index in range(len(points)):
        triangle, point = stand(detail, stack, row(points, index), extents, costs)
        polygons[index] = detail.owner[triangle] if triangle >= 0 else -1
        set_row(found, index, point)


@kernel
def _find_closest(
    detail: DetailMesh, stack: Ints, included: ReachedClusters, points: Floats, found: Floats, triangles: Ints
) -> None:
    for index in range(len(points)):
        asked = point_to_z_up(row(points, index), detail.y_up)
        triangles[index], point = closest(detail, stack, asked, math.inf, ANY_ISLAND, included)
        set_row(found, index, point_from_z_up(point, detail.y_up))
