"""A convex hull in plan with few corners, inside kernels."""

from navbake.geometry.clip import NO_TAG, set_vertex
from navbake.geometry.vectors import Pair, distance, orient2d, position, row_xy
from navbake.jit import helper
from navbake.jit.records import Records
from navbake.support.arrays import Floats


@helper
def coarse_hull(points: Floats, count: int, tolerance: float, out: Records) -> int:
    """Quickhull, which leaves out the points that lie within `tolerance` of a side. Their order does not matter.

    It writes a counter-clockwise polygon of `geometry.clip`, and returns its corners: 1 or 2 if it has no area.
    """
    if count == 0:
        return 0
    west = east = south = north = row_xy(points, 0)
    for index in range(1, count):
        point = row_xy(points, index)
        west, east = point if point < west else west, point if point > east else east
        south, north = (
            point if (point[1], point[0]) < (south[1], south[0]) else south,
            point if (point[1], point[0]) > (north[1], north[0]) else north,
        )
    first, last = (west, east) if east[0] - west[0] > north[1] - south[1] else (south, north)
    set_vertex(out[0], first[0], first[1], 0.0, NO_TAG)
    set_vertex(out[1], last[0], last[1], 0.0, NO_TAG)
    corners, side = 1 if first == last else 2, 0
    while side < corners and 1 < corners < len(out):
        start, end = position(out[side]), position(out[(side + 1) % corners])
        point, depth = _furthest_right(points, count, start, end)
        if depth <= tolerance * distance(start, end):
            side += 1
            continue
        for index in range(corners, side + 1, -1):
            set_vertex(out[index], out[index - 1].x, out[index - 1].y, 0.0, NO_TAG)
        set_vertex(out[side + 1], point[0], point[1], 0.0, NO_TAG)
        corners += 1
    return corners


@helper
def _furthest_right(points: Floats, count: int, start: Pair, end: Pair) -> tuple[Pair, float]:
    """The point, and its distance times the length of the side."""
    best, most = start, 0.0
    for index in range(count):
        point = row_xy(points, index)
        depth = -orient2d(start, end, point)
        if depth > most or (depth == most and point < best):
            best, most = point, depth
    return best, most
