"""Clips convex polygons (Sutherland-Hodgman) and segments (Liang-Barsky), inside kernels.

A polygon is the first `count` records of a `VERTEX` array. `spare` is a second such array, used as scratch.
"""

import numpy as np

from navbake.geometry.vectors import Pair, cross, lerp3, minus, norm, orient2d, position, position3, row_xy
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Floats

VERTEX = layout(x="f8", y="f8", z="f8", tag="i8")
"""`tag` labels the edge that leaves the vertex, so that a caller can tell which plane made each edge."""
NO_TAG = -1
X, Y, Z = 0, 1, 2
CLIPPED_CORNERS = 96
"""Enough for a triangle after nine cuts, even if rounding has left it not quite convex."""


def scratch_polygons(count: int, capacity: int = CLIPPED_CORNERS) -> Records:
    return np.zeros((count, capacity), VERTEX)


@helper
def set_vertex(vertex: Record, x: float, y: float, z: float, tag: int) -> None:
    vertex.x, vertex.y, vertex.z, vertex.tag = x, y, z, tag


@helper
def copy_polygon(polygon: Records, count: int, out: Records) -> None:
    for index in range(count):
        vertex = polygon[index]
        set_vertex(out[index], vertex.x, vertex.y, vertex.z, vertex.tag)


@helper
def clip(polygon: Records, count: int, a: float, b: float, c: float, limit: float, tag: int, out: Records) -> int:
    """Writes the part where a x + b y + c z >= limit, and returns its vertex count. The new edge gets `tag`."""
    kept = 0
    for index in range(count):
        here, there = polygon[index], polygon[index + 1 if index + 1 < count else 0]
        x, y, z = here.x, here.y, here.z
        depth, next_depth = a * x + b * y + c * z - limit, a * there.x + b * there.y + c * there.z - limit
        if depth >= 0:
            set_vertex(out[kept], x, y, z, here.tag)
            kept += 1
        if (depth >= 0) != (next_depth >= 0):
            x, y, z = lerp3((x, y, z), position3(there), depth / (depth - next_depth))
            set_vertex(out[kept], x, y, z, tag if depth >= 0 else here.tag)
            kept += 1
    return kept


@helper
def clip_in_place(
    polygon: Records, count: int, a: float, b: float, c: float, limit: float, tag: int, spare: Records
) -> int:
    """`clip`, with the result in `polygon`. Nothing is copied if the plane misses it."""
    inside = 0
    for index in range(count):
        vertex = polygon[index]
        inside += a * vertex.x + b * vertex.y + c * vertex.z >= limit
    if inside == 0 or inside == count:
        return inside
    count = clip(polygon, count, a, b, c, limit, tag, spare)
    copy_polygon(spare, count, polygon)
    return count


@helper
def clip_to_slab(polygon: Records, count: int, axis: int, low: float, high: float, spare: Records, out: Records) -> int:
    """Writes the part from `low` to `high` on one axis, and returns its vertex count. `out` may be `polygon`."""
    a, b, c = 1.0 if axis == X else 0.0, 1.0 if axis == Y else 0.0, 1.0 if axis == Z else 0.0
    count = clip(polygon, count, a, b, c, low, NO_TAG, spare)
    return clip(spare, count, -a, -b, -c, -high, NO_TAG, out)


@helper
def clip_to_left(polygon: Records, count: int, point: Pair, direction: Pair, spare: Records) -> int:
    """Keeps the part to the left of a line in plan, in place. Returns its vertex count."""
    a, b = -direction[1], direction[0]
    return clip_in_place(polygon, count, a, b, 0.0, a * point[0] + b * point[1], NO_TAG, spare)


@helper
def extent(polygon: Records, count: int, axis: int) -> Pair:
    """The least and greatest coordinate on one axis; (inf, -inf) for no vertices."""
    low, high = np.inf, -np.inf
    for index in range(count):
        vertex = polygon[index]
        value = vertex.x if axis == X else vertex.y if axis == Y else vertex.z
        low, high = min(low, value), max(high, value)
    return low, high


@helper
def centroid(polygon: Records, count: int) -> Pair:
    """The mean of the vertices in plan."""
    x = y = 0.0
    for index in range(count):
        x, y = x + polygon[index].x, y + polygon[index].y
    return x / count, y / count


@helper
def doubled_area(polygon: Records, count: int) -> float:
    """Twice the area in plan; positive if the vertices run counter-clockwise."""
    area = 0.0
    for last in range(2, count):
        area += orient2d(position(polygon[0]), position(polygon[last - 1]), position(polygon[last]))
    return area


@helper
def doubled_area_xy(triangle: Floats) -> float:
    """`doubled_area`, for a (3, 3) array."""
    return orient2d(row_xy(triangle, 0), row_xy(triangle, 1), row_xy(triangle, 2))


@helper
def box_xy(triangle: Floats) -> tuple[float, float, float, float]:
    """The west, south, east and north bounds of a (3, 3) array."""
    (ax, ay), (bx, by), (cx, cy) = row_xy(triangle, 0), row_xy(triangle, 1), row_xy(triangle, 2)
    return min(ax, bx, cx), min(ay, by, cy), max(ax, bx, cx), max(ay, by, cy)


@helper
def clip_line_to_slab(first: float, last: float, start: float, slope: float, low: float, high: float) -> Pair:
    """Narrows a range of s to where `start + s * slope` is from `low` to `high`. If nothing is left, first > last.

    Unlike the t of `clip_interval`, s may lie outside 0 to 1.
    """
    if slope == 0:
        return (first, last) if low <= start <= high else (np.inf, -np.inf)
    entering, leaving = (low - start) / slope, (high - start) / slope
    return max(first, min(entering, leaving)), min(last, max(entering, leaving))


@helper
def clip_segment_to_triangle(
    low: float, high: float, start: Pair, step: Pair, a: Pair, b: Pair, c: Pair, margin: float
) -> Pair:
    """Narrows a range of t to where `start + t * step` is inside a triangle. If nothing is left, low > high.

    The triangle may have either winding. Each of its edges is first moved out by `margin`.
    """
    winding = -1.0 if orient2d(a, b, c) < 0 else 1.0
    for tail, head in ((a, b), (b, c), (c, a)):
        edge = minus(head, tail)
        depth = winding * cross(edge, minus(start, tail)) + (margin * norm(edge) if margin else 0.0)
        low, high = clip_line_to_slab(low, high, depth, winding * cross(edge, step), 0.0, np.inf)
    return low, high
