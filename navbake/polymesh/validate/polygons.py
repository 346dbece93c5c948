"""Checks each polygon by itself: convex, counter-clockwise, and covered by its detail triangles."""

import math

import numpy as np

from navbake.geometry.triangles import relative_triangle
from navbake.geometry.vectors import Pair, cross, minus, norm, orient2d, row, row_xy, xy
from navbake.jit import helper, kernel
from navbake.polymesh.data import MeshData
from navbake.polymesh.tolerances import DETAIL_FIT, MAX_CONCAVITY
from navbake.polymesh.validate.faults import PolygonError
from navbake.support.arrays import Floats

_VALID, _ZERO_EDGE, _ZERO_AREA, _CLOCKWISE, _CONCAVE, _BAD_DETAIL = range(6)
_FAULTS = {
    _ZERO_EDGE: "has two corners in a row at one place in plan; remove one, or check the up axis",
    _ZERO_AREA: "has no area in plan; remove it, or check the up axis and the order of its corners",
    _CLOCKWISE: "is clockwise from above; reverse its corners",
    _CONCAVE: "is not convex; split it, or check the order of its corners",
    _BAD_DETAIL: "is not tiled by its ground triangles; bake the mesh again",
}


def check_polygons(data: MeshData, tolerance: float) -> Floats:
    """Raises a MeshError for the first bad polygon. Returns the box of each one's detail triangles, (polygons, 6)."""
    boxes = np.empty((len(data.corner_start) - 1, 6))
    polygon, fault = _first_fault(data, tolerance, boxes)
    if fault != _VALID:
        raise PolygonError(f"Polygon {polygon} {_FAULTS[fault]}.", polygon)
    return boxes


@helper
def corner_xy(data: MeshData, corner: int) -> Pair:
    return row_xy(data.vertices, data.corner_vertex[corner])


@kernel
def _first_fault(data: MeshData, tolerance: float, boxes: Floats) -> tuple[int, int]:
    """The first bad polygon and its fault, or (-1, _VALID). Fills in the `boxes` of the polygons before it."""
    for polygon in range(len(boxes)):
        fault, area, perimeter = _measure_polygon(data, polygon, tolerance)
        if fault != _VALID:
            return polygon, fault
        if not _winds_once(data, polygon):
            return polygon, _CONCAVE
        slack = tolerance + DETAIL_FIT * perimeter
        area_error = abs(_measure_detail(data, polygon, boxes) - area)
        if area_error > slack * perimeter or _box_error(data, polygon, boxes) > slack:
            return polygon, _BAD_DETAIL
    return -1, _VALID


@helper
def _measure_polygon(data: MeshData, polygon: int, tolerance: float) -> tuple[int, float, float]:
    """What is wrong with a polygon's edges and corners, if anything; and its area and perimeter in plan."""
    first, end = data.corner_start[polygon], data.corner_start[polygon + 1]
    origin = here = corner_xy(data, end - 1)
    previous_edge = minus(here, corner_xy(data, end - 2))
    area, perimeter, previous_length, is_concave = 0.0, 0.0, norm(previous_edge), False
    for corner in range(first, end):
        edge = minus(corner_xy(data, corner), here)
        length = norm(edge)
        if length == 0:
            return _ZERO_EDGE, 0.0, 0.0
        allowed = (tolerance + MAX_CONCAVITY * min(length, previous_length)) * (length + previous_length)
        is_concave |= cross(previous_edge, edge) < -allowed
        area += cross(minus(here, origin), edge) / 2
        perimeter += length
        here, previous_edge, previous_length = corner_xy(data, corner), edge, length
    if area <= 0:
        return _ZERO_AREA if area >= -tolerance * perimeter else _CLOCKWISE, area, perimeter
    return _CONCAVE if is_concave else _VALID, area, perimeter


@helper
def _winds_once(data: MeshData, polygon: int) -> bool:
    """Whether a polygon winds once round its centre. A pentagram turns left at every corner too, but winds twice."""
    first, end = data.corner_start[polygon], data.corner_start[polygon + 1]
    if end - first == 3:
        return True
    origin, x, y = corner_xy(data, first), 0.0, 0.0
    for corner in range(first, end):
        offset = minus(corner_xy(data, corner), origin)
        x, y = x + offset[0], y + offset[1]
    centre = x / (end - first), y / (end - first)
    previous, windings = minus(minus(corner_xy(data, end - 1), origin), centre), 0
    for corner in range(first, end):
        here = minus(minus(corner_xy(data, corner), origin), centre)
        if cross(previous, here) < 0:
            return False
        windings += previous[1] < 0 <= here[1]
        previous = here
    return windings == 1


@helper
def _measure_detail(data: MeshData, polygon: int, boxes: Floats) -> float:
    """Writes the box of a polygon's detail triangles, and returns their area in plan."""
    triangles = range(data.detail_start[polygon], data.detail_start[polygon + 1])
    for axis in range(3):
        low, high = math.inf, -math.inf
        for triangle in triangles:
            for corner in range(3):
                value = data.detail_triangles[triangle, corner, axis]
                low, high = value if value < low else low, value if value > high else high
        boxes[polygon, axis], boxes[polygon, axis + 3] = low, high
    area, origin = 0.0, row(boxes, polygon)
    for triangle in triangles:
        a, b, c = relative_triangle(data.detail_triangles, triangle, origin)
        area += orient2d(xy(a), xy(b), xy(c)) / 2
    return area


@helper
def _box_error(data: MeshData, polygon: int, boxes: Floats) -> float:
    """How far the box of a polygon's detail triangles is from that of its corners, in plan."""
    error = 0.0
    for axis in range(2):
        low, high = math.inf, -math.inf
        for corner in range(data.corner_start[polygon], data.corner_start[polygon + 1]):
            value = data.vertices[data.corner_vertex[corner], axis]
            low, high = min(low, value), max(high, value)
        error = max(error, abs(low - boxes[polygon, axis]), abs(high - boxes[polygon, axis + 3]))
    return error
