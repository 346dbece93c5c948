"""The edges of the ground that the centre of a body with a radius has, from the sides of the cells."""

import numpy as np
import shapely

from navbake.jit.records import Records
from navbake.queries.batches import BOUNDARY_EDGE
from navbake.support.arrays import Floats

_CHORDS_PER_QUARTER = 4
_JUST_FITS = 1 - 1e-9
"""So that a gap of exactly the body's width stays open."""


def inset_edges(sides: Records, factors: Floats, radius: float, centre: Floats | None) -> Records:
    """BOUNDARY_EDGE records in grid coordinates, a radius to the left of the sides, and of the kind of the nearest.

    With a `centre`, only those round the ground that holds it.
    """
    if not len(sides):
        return sides
    tails, heads = sides["a"][:, :2], sides["b"][:, :2]
    lines = shapely.linestrings(np.stack([tails, heads], axis=1))
    taken = shapely.union_all(shapely.buffer(lines, radius * _JUST_FITS, quad_segs=_CHORDS_PER_QUARTER))
    corners = np.concatenate([tails, heads, tails[:0] if centre is None else [centre]])
    around = shapely.box(*corners.min(axis=0) - 4 * radius, *corners.max(axis=0) + 4 * radius)
    parts = shapely.get_parts(around.difference(taken))
    if centre is not None:
        parts = parts[[shapely.distance(parts, shapely.Point(centre)).argmin()]]
    points, rings = shapely.get_coordinates(shapely.get_rings(shapely.orient_polygons(parts)), return_index=True)
    a, b = points[:-1][rings[:-1] == rings[1:]], points[1:][rings[:-1] == rings[1:]]
    middles, tree = shapely.points((a + b) / 2), shapely.STRtree(lines)
    nearest = tree.query_nearest(middles, all_matches=False)[1]
    columns, rows = ((a + b) / 2).clip(0, np.subtract(factors.shape[::-1], 1)).astype(int).T
    # A side's buffer also has a rim inside its wall, and the box is no edge.
    is_rim = (factors[rows, columns] < np.inf) & (shapely.distance(middles, lines[nearest]) <= 2 * radius)
    edges = np.zeros(np.count_nonzero(is_rim), BOUNDARY_EDGE)
    edges["a"][:, :2], edges["b"][:, :2], edges["kind"] = a[is_rim], b[is_rim], sides["kind"][nearest[is_rim]]
    return edges
