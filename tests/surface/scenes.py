"""Random meshes and grids for the tests of queries that work on both. Y is up."""

import numpy as np

import navbake as nb
from tests.meshes import boulders, lifted, mesh_of
from tests.polymesh.flow_field.following import scatter

KINDS = ["mesh", "grid"]


def rocky(kind, rng, **features):
    """Ground of 20 by 20 with things to walk round. `features` are those of `scatter`."""
    if kind == "mesh":
        surface = mesh_of([lifted(polygon) for polygon in boulders(rng)])
    else:
        surface = nb.NavGrid(np.kron(rng.random((10, 10)) > 0.2, np.ones((4, 4), bool)), 0.5, (0.25, 0, 0.25))
    scatter(surface, rng, 1.5, **features)
    return surface


def floor(kind, width, depth, *blocks, cell=0.25):
    """A rectangle from the origin, less blocks of (x0, z0, x1, z1). Nothing is eroded."""
    if kind == "mesh":
        surface = mesh_of([lifted([(0, 0), (width, 0), (width, depth), (0, depth)])], nb.Agent(radius=0))
    else:
        surface = nb.NavGrid(np.ones((round(depth / cell), round(width / cell)), bool), cell, (cell / 2, 0, cell / 2))
    for each in blocks:
        surface.add_obstacle(box(*each))
    return surface


def box(x0, z0, x1, z1):
    return nb.Box(((x0 + x1) / 2, 0, (z0 + z1) / 2), ((x1 - x0) / 2, 1, (z1 - z0) / 2))


def two_rooms(kind):
    """Rooms of 9 by 10. The wall between them has a gap of 2, with the area "door" across it."""
    surface = floor(kind, 20, 10, (9, -1, 11, 4), (9, 6, 11, 11))
    surface.add_area(box(9.5, 3, 10.5, 7), name="door")
    return surface
