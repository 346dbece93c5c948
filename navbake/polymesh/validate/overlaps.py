"""Checks pairs of polygons on one floor: they must not overlap, nor touch along an edge without being neighbours."""

import math
from collections.abc import Iterator

import numpy as np

from navbake.geometry.bvh import Bvh, build_bvh, next_overlap
from navbake.geometry.triangles import closest_in_xy, relative_triangle
from navbake.geometry.vectors import Pair, clip_interval, cross, dot, lerp, minus, norm, xy
from navbake.jit import helper, kernel
from navbake.polymesh.data import MeshData
from navbake.polymesh.tolerances import MAX_CONCAVITY
from navbake.polymesh.twins import next_corner
from navbake.polymesh.validate.faults import PolygonError
from navbake.polymesh.validate.polygons import corner_xy
from navbake.support.arrays import Floats

_VALID, _OVERLAP, _T_JUNCTION = range(3)
_FAULTS = {
    _OVERLAP: "overlaps polygon {} on one floor; trim or remove one of them",
    _T_JUNCTION: "lies along polygon {} without sharing the edge (a T-junction); give both the same corners there",
}


def check_overlaps(data: MeshData, boxes: Floats, tolerance: float, floor_gap: float) -> None:
    """Raises a MeshError for the first bad pair. The polygons are convex, and `boxes` are from `check_polygons`."""
    for one, other, fault in faulty_pairs(data, boxes, tolerance, floor_gap):
        raise PolygonError(f"Polygon {min(one, other)} {_FAULTS[fault].format(max(one, other))}.", one, other)


def faulty_pairs(data: MeshData, boxes: Floats, tolerance: float, floor_gap: float) -> Iterator[tuple[int, int, int]]:
    """Each bad pair and its fault; at most one for each first polygon."""
    tree = build_bvh(boxes, np.zeros(len(boxes), np.int32))
    while (found := _first_fault(data, tree, tolerance, float(floor_gap)))[2] != _VALID:
        yield found
        tree["item"][: np.argmax(tree["item"] == found[0]) + 1] = -1  # Resume after that leaf.


@kernel
def _first_fault(data: MeshData, tree: Bvh, tolerance: float, floor_gap: float) -> tuple[int, int, int]:
    """The first bad pair of polygons and its fault, or (-1, -1, _VALID). It tests the pairs whose BVH leaves meet."""
    for node in range(len(tree)):
        leaf = tree[node]
        if leaf.item < 0:
            continue
        gap = floor_gap + tolerance + MAX_CONCAVITY * (leaf.x1 - leaf.x0 + leaf.y1 - leaf.y0)
        low = leaf.x0 - tolerance, leaf.y0 - tolerance, leaf.z0 - gap
        high = leaf.x1 + tolerance, leaf.y1 + tolerance, leaf.z1 + gap
        other_node = next_overlap(tree, node + 1, low + high)
        while other_node < len(tree):
            fault = _pair_fault(data, leaf.item, tree[other_node].item, tolerance, gap)
            if fault != _VALID:
                return leaf.item, tree[other_node].item, fault
            other_node = next_overlap(tree, other_node + 1, low + high)
    return -1, -1, _VALID


@helper
def _pair_fault(data: MeshData, one: int, other: int, tolerance: float, floor_gap: float) -> int:
    """The fault of two polygons that meet in plan, if their heights there are within `floor_gap`; else _VALID."""
    fault = _T_JUNCTION
    is_found, point = _shared_boundary_point(data, one, other, tolerance)
    if not is_found:
        if _are_neighbours(data, one, other) or _is_separated(data, one, other, tolerance):
            return _VALID
        if _is_separated(data, other, one, tolerance):
            return _VALID
        fault = _OVERLAP
        is_found, point = _overlap_point(data, one, other, tolerance)
    is_one_floor = is_found and abs(_height_at(data, one, point) - _height_at(data, other, point)) <= floor_gap
    return fault if is_one_floor else _VALID


@helper
def _edge_xy(data: MeshData, polygon: int, corner: int) -> tuple[Pair, Pair]:
    return corner_xy(data, corner), corner_xy(data, next_corner(data.corner_start, polygon, corner))


@helper
def _are_neighbours(data: MeshData, one: int, other: int) -> bool:
    for corner in range(data.corner_start[one], data.corner_start[one + 1]):
        if data.corner_neighbour[corner] == other:
            return True
    return False


@helper
def _is_separated(data: MeshData, one: int, other: int, tolerance: float) -> bool:
    """The separating axis test: whether one polygon has an edge with all of the other outside it."""
    for corner in range(data.corner_start[one], data.corner_start[one + 1]):
        start, end = _edge_xy(data, one, corner)
        edge = minus(end, start)
        for other_corner in range(data.corner_start[other], data.corner_start[other + 1]):
            offset = minus(corner_xy(data, other_corner), start)
            # Rounding tilts a short edge, so the tolerance grows with the distance from it.
            extent = abs(edge[0]) + abs(edge[1]) + abs(offset[0]) + abs(offset[1])
            if cross(edge, offset) > tolerance * extent + MAX_CONCAVITY * abs(dot(edge, offset)):
                break
        else:
            return True
    return False


@helper
def _shared_boundary_point(data: MeshData, one: int, other: int, tolerance: float) -> tuple[bool, Pair]:
    """Whether two polygons have edges with no neighbour that run along each other; and the middle of that part."""
    for corner in range(data.corner_start[one], data.corner_start[one + 1]):
        if data.corner_neighbour[corner] >= 0:
            continue
        a, b = _edge_xy(data, one, corner)
        for other_corner in range(data.corner_start[other], data.corner_start[other + 1]):
            if data.corner_neighbour[other_corner] < 0:
                c, d = _edge_xy(data, other, other_corner)
                is_found, t = _collinear_overlap(minus(b, a), minus(d, a), minus(c, a), tolerance)
                if is_found:
                    return True, lerp(a, b, t)
    return False, (0.0, 0.0)


@helper
def _collinear_overlap(edge: Pair, a: Pair, b: Pair, tolerance: float) -> tuple[bool, float]:
    """Whether the segment from a to b runs along an edge from the origin, and the edge's t in the middle of that."""
    squared, at_a, at_b = dot(edge, edge), dot(edge, a), dot(edge, b)
    low, high = max(at_a, 0.0), min(at_b, squared)
    if high <= low:
        return False, 0.0
    slack = tolerance * math.sqrt(squared)
    for end in (low, high):
        if abs(cross(edge, lerp(a, b, (end - at_a) / (at_b - at_a)))) > slack:
            return False, 0.0
    return high - low > 8 * slack, (low + high) / (2 * squared)


@helper
def _overlap_point(data: MeshData, one: int, other: int, tolerance: float) -> tuple[bool, Pair]:
    """Whether two polygons overlap, and a point in both: the centroid of the parts of their edges in the other."""
    origin, x, y, total = corner_xy(data, data.corner_start[one]), 0.0, 0.0, 0.0
    for inner, outer in ((one, other), (other, one)):
        for corner in range(data.corner_start[inner], data.corner_start[inner + 1]):
            a, b = _edge_xy(data, inner, corner)
            low, high = _clip_segment(data, outer, a, b, tolerance)
            if high > low:
                middle = lerp(minus(a, origin), minus(b, origin), (low + high) / 2)
                weight = (high - low) * norm(minus(b, a))
                x, y, total = x + weight * middle[0], y + weight * middle[1], total + weight
    return total > 0, (origin[0] + x / total, origin[1] + y / total) if total > 0 else origin


@helper
def _clip_segment(data: MeshData, polygon: int, a: Pair, b: Pair, tolerance: float) -> Pair:
    """The interval of t in which the segment from a to b is inside a polygon (Cyrus-Beck)."""
    low, high = 0.0, 1.0
    for corner in range(data.corner_start[polygon], data.corner_start[polygon + 1]):
        start, end = _edge_xy(data, polygon, corner)
        edge = minus(end, start)
        slack = tolerance * norm(edge)
        low, high = clip_interval(low, high, cross(edge, minus(a, start)) + slack, cross(edge, minus(b, start)) + slack)
    return low, high


@helper
def _height_at(data: MeshData, polygon: int, point: Pair) -> float:
    """The height of the polygon's detail triangle that is nearest to a point in plan."""
    best, height = math.inf, math.nan
    for triangle in range(data.detail_start[polygon], data.detail_start[polygon + 1]):
        offset = closest_in_xy(relative_triangle(data.detail_triangles, triangle, (point[0], point[1], 0.0)))
        if dot(xy(offset), xy(offset)) < best:
            best, height = dot(xy(offset), xy(offset)), offset[2]
    return height
