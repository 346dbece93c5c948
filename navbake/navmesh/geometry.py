"""Checks the source of `NavMesh.add_geometry`, and turns it into triangles."""

import numpy as np

from navbake.geometry.up_axis import from_z_up
from navbake.level.load_level import LevelSource, as_level
from navbake.settings import Up, checked_flag
from navbake.shapes import Faces, Shape
from navbake.surface.ground_specs import AddedTriangles
from navbake.surface.specs import ObstacleSpec, checked_3d


def added_triangles(source: "LevelSource | Shape", up: Up, walkable: bool) -> AddedTriangles:
    walkable = checked_flag("walkable", walkable)
    if not isinstance(source, Shape):
        level = as_level(source, up)
        return AddedTriangles(level.vertices, level.faces, level.unwalkable | (not walkable))
    if isinstance(source, Faces):
        corners = np.array(source.triangles)
    else:
        from navbake.surface.solids import solid_of_shape  # It loads shapely.

        checked_3d(ObstacleSpec(None, True, source))
        corners = from_z_up(solid_of_shape(source, up).faces(underside=True), up)
    faces = np.arange(3 * len(corners), dtype=np.int32).reshape(-1, 3)
    return AddedTriangles(corners.reshape(-1, 3), faces, np.full(len(faces), not walkable))
