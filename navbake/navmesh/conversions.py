"""A mesh as an object of trimesh or of shapely."""

from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import doubled_areas
from navbake.navmesh.carved import CarvedMesh
from navbake.navmesh.floor import floor_triangles
from navbake.polymesh.select import xy_areas
from navbake.polymesh.tolerances import rounding
from navbake.polymesh.topology import owners
from navbake.settings import Agent, Up

if TYPE_CHECKING:
    import trimesh

_WHOLE = 1 - 1e-6
"""The share of a polygon's area that a floor must hold, to hold all of it."""


def as_trimesh(mesh: CarvedMesh, up: Up) -> "trimesh.Trimesh":
    import trimesh  # It is slow to import, and `as_shapely` has no use for it.

    corners = from_z_up(mesh.data.detail_triangles, up).reshape(-1, 3) + 0.0
    vertices, faces = np.unique(corners, axis=0, return_inverse=True)
    polygons = owners(mesh.data.detail_start)
    attributes: dict[str, Any] = {"polygon": polygons, "island": mesh.islands[polygons]}
    return trimesh.Trimesh(vertices, faces.reshape(-1, 3), face_attributes=attributes, process=False)


def as_shapely(mesh: CarvedMesh, up: Up, agent: Agent | None, floor_at: object) -> shapely.MultiPolygon:
    """Whole polygons share their corners exactly. The parts of the others are grown by a hair, to leave no cracks."""
    data, mirror = mesh.data, (1, -1 if up == "y" else 1)
    triangles, polygons = floor_triangles(data, mesh.islands, agent, floor_at)
    if not len(triangles):
        return shapely.MultiPolygon()
    areas = xy_areas(data)
    is_whole = np.bincount(polygons, doubled_areas(triangles) / 2, len(areas)) >= _WHOLE * areas
    rings = shapely.linearrings(data.vertices[data.corner_vertex, :2] * mirror + 0.0, indices=owners(data.corner_start))
    parts = shapely.polygons(triangles[~is_whole[polygons], :, :2] * mirror)
    parts = shapely.buffer(parts, rounding(data.vertices), join_style="bevel")
    union = shapely.union_all(np.concatenate([shapely.make_valid(shapely.polygons(rings[is_whole])), parts]))
    return shapely.MultiPolygon([part for part in shapely.get_parts(union) if isinstance(part, shapely.Polygon)])
