"""Flat yards with pillars, whose walkable ground shapely can work out exactly."""

import numpy as np
import shapely

from fixtures.shapes import block, facing_up


def sheet(region, height=0.0):
    """Triangles that cover a region of the (x, z) plane, facing up."""
    parts = shapely.get_parts(shapely.constrained_delaunay_triangles(region))
    plan = shapely.get_coordinates(parts).reshape(-1, 4, 2)[:, :3]
    return facing_up(np.insert(plan, 1, height, axis=2))


def pillar(outline, top=1.0):
    return block(sheet(outline, top), 0.0)


def random_yard(seed, size=36.0):
    """Triangles, and the region of the floor that no pillar stands on. The floor has holes and spans tiles."""
    generator = np.random.default_rng(seed)

    def blob(reach):
        centre = generator.uniform(0, size, 2)
        return shapely.MultiPoint(centre + generator.uniform(-reach, reach, (generator.integers(4, 9), 2))).convex_hull

    floor = shapely.box(0, 0, size, size)
    for _ in range(3):
        floor -= shapely.Point(generator.uniform(0, size, 2)).buffer(
            generator.uniform(0.5, 3), generator.integers(1, 30)
        )
    outlines = [blob(generator.uniform(0.2, 4)) for _ in range(25)]
    return np.concatenate([sheet(floor), *map(pillar, outlines)]), floor - shapely.union_all(outlines)


def ground_xy(mesh, below=0.5):
    """The part of a mesh that lies under a height, in plan."""
    corners = [mesh.vertices[polygon] for polygon in mesh.polygons]
    return shapely.union_all([shapely.Polygon(ring[:, ::2]) for ring in corners if ring[:, 1].max() < below])
