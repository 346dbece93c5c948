"""A flat floor, and shapes that stand on it. Y is up."""

import numpy as np

import navbake as nb
from tests.meshes import mesh_of, rectangle

WEST, EAST = (1, 0, 5), (19, 0, 5)


def yard() -> nb.NavMesh:
    """20 along x by 10 along z, in squares of 5."""
    return mesh_of([rectangle(x, z, x + 5, z + 5) for x in range(0, 20, 5) for z in (0, 5)])


def block(x0, z0, x1, z1) -> nb.Box:
    return nb.Box(((x0 + x1) / 2, 0.5, (z0 + z1) / 2), ((x1 - x0) / 2, 1, (z1 - z0) / 2))


def wall(x=10) -> nb.Box:
    """Right across the yard."""
    return block(x - 1, -1, x + 1, 11)


def random_shape(rng, size=1.5):
    x, z = rng.uniform((0, 0), (20, 10))
    kind = rng.integers(3)
    if kind == 0:
        return nb.Box((x, 0.5, z), (rng.uniform(0.1, 2 * size), 1, rng.uniform(0.1, size / 2)), rng.uniform(0, 360))
    if kind == 1:
        return nb.Cylinder((x, -0.5, z), rng.uniform(0.1, size), 2)
    ell = np.array([(0, 0), (2, 0), (2, 0.5), (0.5, 0.5), (0.5, 2), (0, 2)]) * rng.uniform(0.3, size)
    return nb.Prism(ell * rng.choice([-1, 1], 2) + (x, z), -0.5, 2)


def form(mesh) -> tuple:
    """All that can be seen of a mesh's ground."""
    return mesh.vertices.tolist(), [polygon.tolist() for polygon in mesh.polygons], mesh.triangles().tolist()
