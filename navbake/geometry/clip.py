"""Cuts convex polygons with planes, inside kernels.

A polygon is the first rows of a (rows, 4) array: x, y, z, and a tag for the edge that leaves the point.
"""

import numpy as np

from navbake.geometry.vectors import orient2d, row_xy
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.support.arrays import Floats

TAG = 3
WEST, SOUTH, EAST, NORTH = 0, 1, 2, 3
"""The sides of a box, counter-clockwise. The side opposite `side` is `side ^ 2`."""
SIDE_X = (-1, 0, 1, 0)
SIDE_Y = (0, -1, 0, 1)
SCRATCH_ROWS = 96
"""Room for a triangle after nine cuts, even if rounding has left it not quite convex."""


def scratch_polygon() -> Floats:
    return np.empty((SCRATCH_ROWS, 4))


@helper
def load_triangle(triangle: Record, out: Floats) -> None:
    """Makes a polygon of a record with three `x`, `y` and `z`."""
    for corner in range(3):
        out[corner, 0] = triangle.x[corner]
        out[corner, 1] = triangle.y[corner]
        out[corner, 2] = triangle.z[corner]
        out[corner, TAG] = -1.0


@helper
def clip(polygon: Floats, count: int, a: float, b: float, c: float, limit: float, tag: int, out: Floats) -> int:
    """Writes the part where a x + b y + c z >= limit, and returns its number of points. The cut edge gets `tag`."""
    kept = 0
    for here in range(count):
        there = here + 1 if here + 1 < count else 0
        depth = a * polygon[here, 0] + b * polygon[here, 1] + c * polygon[here, 2] - limit
        next_depth = a * polygon[there, 0] + b * polygon[there, 1] + c * polygon[there, 2] - limit
        if depth >= 0:
            for axis in range(4):
                out[kept, axis] = polygon[here, axis]
            kept += 1
        if (depth >= 0) != (next_depth >= 0):
            share = depth / (depth - next_depth)
            for axis in range(3):
                out[kept, axis] = polygon[here, axis] + share * (polygon[there, axis] - polygon[here, axis])
            out[kept, TAG] = tag if depth >= 0 else polygon[here, TAG]
            kept += 1
    return kept


@helper
def clip_to_row(polygon: Floats, count: int, south: float, north: float, spare: Floats, out: Floats) -> int:
    """Writes the part between two values of y. `out` may be `polygon`."""
    count = clip(polygon, count, 0.0, 1.0, 0.0, south, SOUTH, spare)
    return clip(spare, count, 0.0, -1.0, 0.0, -north, NORTH, out)


@helper
def extent(polygon: Floats, count: int, axis: int) -> tuple[float, float]:
    """The least and greatest coordinate on one axis; (inf, -inf) for no points."""
    low, high = np.inf, -np.inf
    for point in range(count):
        low, high = min(low, polygon[point, axis]), max(high, polygon[point, axis])
    return low, high


@helper
def doubled_area(polygon: Floats, count: int) -> float:
    """In plan; positive if the points run counter-clockwise."""
    area, x, y = 0.0, polygon[0, 0], polygon[0, 1]
    for last in range(2, count):
        area += orient2d((x, y), row_xy(polygon, last - 1), row_xy(polygon, last))
    return area
