"""The planes of triangles, which give a height for each point in plan."""

import numpy as np

from navbake.formats.engines.polygon_math import XY
from navbake.support.arrays import Floats

Plane = tuple[float, float, float, float, float]
"""A point, and the slopes along x and y."""


def planes_of(triangles: Floats) -> Floats:
    """(triangles, 5). Each row is a `Plane`."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return np.column_stack([triangles[:, 0], -normals[:, :2] / np.where(normals[:, 2:] > 0, normals[:, 2:], np.inf)])


def heights_on(planes: Floats, points: Floats) -> Floats:
    """(planes, points)."""
    return np.asarray(planes[:, 2:3] + ((points[:, :2] - planes[:, None, :2]) * planes[:, None, 3:]).sum(axis=2))


def height_on(plane: Plane, point: XY) -> float:
    return plane[2] + plane[3] * (point[0] - plane[0]) + plane[4] * (point[1] - plane[1])
