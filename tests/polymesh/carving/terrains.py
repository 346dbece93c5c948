"""Carvers, shapes to carve with, and what shapely makes of both."""

import numpy as np
import shapely
from shapely import affinity

from navbake.polymesh.carving.carver import Carver
from navbake.polymesh.ground import WholeGround
from navbake.shapes import Box, Cylinder, Prism
from navbake.surface.backend import backend_of


def carver_of(mesh):
    return Carver(WholeGround(backend_of(mesh).contents.data, mesh.up == "y"), mesh.agent, mesh.settings)


def random_shape(generator, x, y, z, size=2.5):
    """A shape that stands at a point."""
    height, kind = generator.uniform(0.1, 3), generator.integers(3)
    if kind == 0:
        wide, deep = generator.uniform(0.02, size, 2)
        return Box((x, y + height / 2, z), (wide, height / 2, deep), generator.choice([0, generator.uniform(0, 360)]))
    if kind == 1:
        return Cylinder((x, y, z), generator.uniform(0.02, size), height)
    angles = (np.arange(7) + generator.uniform(0, 0.9, 7)) * 2 * np.pi / 7
    star = np.column_stack([np.cos(angles), np.sin(angles)]) * generator.uniform(0.1, 1, (7, 1)) * size
    return Prism(star + np.array([x, z]), y, y + height)


def footprint(shape):
    """In (x, z). A right-hand turn about Y is clockwise there."""
    if isinstance(shape, Box):
        (x, _, z), (wide, _, deep) = shape.center, shape.half_extents
        return affinity.rotate(shapely.box(x - wide, z - deep, x + wide, z + deep), -shape.yaw)
    if isinstance(shape, Cylinder):
        return shapely.Point(shape.base[::2]).buffer(shape.radius, quad_segs=256)
    return shapely.Polygon(shape.outline, shape.holes)


def plan_of(data, chosen=None):
    """The region in (x, z) of some polygons of Y-up mesh data."""
    rings = np.split(data.vertices[data.corner_vertex][:, :2] * (1, -1), data.corner_start[1:-1])
    chosen = np.ones(len(data.corner_start) - 1, bool) if chosen is None else chosen
    return shapely.union_all([shapely.Polygon(ring) for ring, kept in zip(rings, chosen, strict=False) if kept])


def under(data, height):
    return data.vertices[data.corner_vertex[data.corner_start[:-1]], 2] < height
