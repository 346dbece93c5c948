"""The faces and edges of obstacles, and the way that faces look."""

import numpy as np

from navbake.arrays import Floats
from navbake.pictures.clip import chained
from navbake.pictures.drawing import Solid


def unit_normals(triangles: Floats) -> Floats:
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(min=np.finfo(float).tiny))


def cap(solid: Solid) -> Floats:
    """Triangles in plan, (n, 3, 2), that cover it."""
    from mapbox_earcut import triangulate_float64

    points, ends = np.concatenate(solid.rings), np.cumsum([len(ring) for ring in solid.rings]).astype(np.uint32)
    return np.asarray(points[triangulate_float64(points - points[0], ends)].reshape(-1, 3, 2))


def faces_and_edges(solid: Solid) -> tuple[Floats, Floats]:
    sides = np.concatenate([chained(ring, closed=True) for ring in solid.rings])
    low, high = (np.insert(sides, 2, height, axis=2) for height in (solid.bottom, solid.top))
    quads = np.concatenate([low, high[:, ::-1]], axis=1)
    faces = np.concatenate([np.insert(cap(solid), 2, solid.top, axis=2), quads[:, :3], quads[:, [0, 2, 3]]])
    posts = quads[:: max(1, len(quads) // 8), [0, 3]]
    return faces, np.concatenate([low, high, posts])
