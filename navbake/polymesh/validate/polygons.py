"""Checks each polygon by itself: convex, counter-clockwise, and covered by its ground."""

import math

import numpy as np

from navbake.errors import MeshError
from navbake.geometry.triangles import relative_triangle
from navbake.geometry.vectors import Pair, cross, minus, norm, row, xy
from navbake.jit import helper, kernel
from navbake.polymesh.data import MeshData
from navbake.polymesh.tolerances import DENT, GROUND_FIT
from navbake.support.arrays import Floats

_SOUND, _EMPTY_EDGE, _FLAT, _CLOCKWISE, _CONCAVE, _BAD_GROUND = range(6)
_FAULTS = {
    _EMPTY_EDGE: "has two corners in a row at one place in plan; remove one, or check the up axis",
    _FLAT: "has no area in plan; remove it, or check the up axis and the order of its corners",
    _CLOCKWISE: "is clockwise from above; reverse its corners",
    _CONCAVE: "is not convex; split it, or check the order of its corners",
    _BAD_GROUND: "is not tiled by its ground triangles; bake the mesh again",
}


def check_shapes(data: MeshData, tolerance: float) -> Floats:
    """Raises a MeshError for the first bad polygon. Returns the box round each polygon's ground, (polygons, 6)."""
    boxes = np.empty((len(data.corner_start) - 1, 6))
    polygon, fault = _first_fault(data, tolerance, boxes)
    if fault != _SOUND:
        raise MeshError(f"Polygon {polygon} {_FAULTS[fault]}.")
    return boxes


@helper
def corner_place(data: MeshData, corner: int) -> Pair:
    vertex = data.corner_vertex[corner]
    return data.vertices[vertex, 0], data.vertices[vertex, 1]


@kernel
def _first_fault(data: MeshData, tolerance: float, boxes: Floats) -> tuple[int, int]:
    for polygon in range(len(boxes)):
        fault, area, perimeter = _measure_outline(data, polygon, tolerance)
        if fault != _SOUND:
            return polygon, fault
        if not _winds_once(data, polygon):
            return polygon, _CONCAVE
        slack = tolerance + GROUND_FIT * perimeter
        area_error = abs(_measure_ground(data, polygon, boxes) - area)
        if area_error > slack * perimeter or _box_error(data, polygon, boxes) > slack:
            return polygon, _BAD_GROUND
    return -1, _SOUND


@helper
def _measure_outline(data: MeshData, polygon: int, tolerance: float) -> tuple[int, float, float]:
    """A polygon's fault, area and perimeter."""
    first, last = data.corner_start[polygon], data.corner_start[polygon + 1]
    origin = here = corner_place(data, last - 1)
    before = minus(here, corner_place(data, last - 2))
    area, perimeter, before_length, dented = 0.0, 0.0, norm(before), False
    for corner in range(first, last):
        edge = minus(corner_place(data, corner), here)
        length = norm(edge)
        if length == 0:
            return _EMPTY_EDGE, 0.0, 0.0
        dented |= cross(before, edge) < -(tolerance + DENT * min(length, before_length)) * (length + before_length)
        area += cross(minus(here, origin), edge) / 2
        perimeter += length
        here, before, before_length = corner_place(data, corner), edge, length
    if area <= 0:
        return _FLAT if area >= -tolerance * perimeter else _CLOCKWISE, area, perimeter
    return _CONCAVE if dented else _SOUND, area, perimeter


@helper
def _winds_once(data: MeshData, polygon: int) -> bool:
    """A star turns left at every corner too, but it goes round its middle twice."""
    first, last = data.corner_start[polygon], data.corner_start[polygon + 1]
    if last - first == 3:
        return True
    origin, x, y = corner_place(data, first), 0.0, 0.0
    for corner in range(first, last):
        offset = minus(corner_place(data, corner), origin)
        x, y = x + offset[0], y + offset[1]
    middle = x / (last - first), y / (last - first)
    before, turns = minus(minus(corner_place(data, last - 1), origin), middle), 0
    for corner in range(first, last):
        here = minus(minus(corner_place(data, corner), origin), middle)
        if cross(before, here) < 0:
            return False
        turns += before[1] < 0 <= here[1]
        before = here
    return turns == 1


@helper
def _measure_ground(data: MeshData, polygon: int, boxes: Floats) -> float:
    """Notes the box round a polygon's ground, and returns the ground's area in plan."""
    first, last = data.detail_start[polygon], data.detail_start[polygon + 1]
    for axis in range(3):
        low, high = math.inf, -math.inf
        for triangle in range(first, last):
            for corner in range(3):
                value = data.detail_triangles[triangle, corner, axis]
                low, high = value if value < low else low, value if value > high else high
        boxes[polygon, axis], boxes[polygon, axis + 3] = low, high
    area, origin = 0.0, row(boxes, polygon)
    for triangle in range(first, last):
        a, b, c = relative_triangle(data.detail_triangles, triangle, origin)
        area += cross(minus(xy(b), xy(a)), minus(xy(c), xy(a))) / 2
    return area


@helper
def _box_error(data: MeshData, polygon: int, boxes: Floats) -> float:
    """How far the box round the ground is from the box round the corners, in plan."""
    error = 0.0
    for axis in range(2):
        low, high = math.inf, -math.inf
        for corner in range(data.corner_start[polygon], data.corner_start[polygon + 1]):
            value = data.vertices[data.corner_vertex[corner], axis]
            low, high = min(low, value), max(high, value)
        error = max(error, abs(low - boxes[polygon, axis]), abs(high - boxes[polygon, axis + 3]))
    return error
