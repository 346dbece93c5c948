"""Checks pairs of polygons on one floor: they must not overlap, nor lie side by side without being neighbours."""

import math
from collections.abc import Iterator

import numpy as np

from navbake.errors import MeshError
from navbake.geometry.bvh import Bvh, build_bvh, next_overlap
from navbake.geometry.triangles import closest_in_xy, relative_triangle
from navbake.geometry.vectors import Pair, clip_interval, cross, dot, lerp, minus, norm, xy
from navbake.jit import helper, kernel
from navbake.polymesh.data import MeshData
from navbake.polymesh.tolerances import DENT
from navbake.polymesh.topology import following
from navbake.polymesh.validate.polygons import corner_place
from navbake.support.arrays import Floats

_SOUND, _OVERLAP, _T_JUNCTION = range(3)
_FAULTS = {
    _OVERLAP: "overlaps polygon {} on one floor; trim or remove one of them",
    _T_JUNCTION: "lies along polygon {} without sharing the edge (a T-junction); give both the same corners there",
}


def check_overlaps(data: MeshData, boxes: Floats, tolerance: float, floor_gap: float) -> None:
    """Raises a MeshError for the first bad pair. The polygons are convex, and `boxes` hold their ground."""
    for one, other, fault in clashes(data, boxes, tolerance, floor_gap):
        raise MeshError(f"Polygon {min(one, other)} {_FAULTS[fault].format(max(one, other))}.")


def clashes(data: MeshData, boxes: Floats, tolerance: float, floor_gap: float) -> Iterator[tuple[int, int, int]]:
    """Bad pairs and their faults; at most one for each first polygon."""
    tree = build_bvh(boxes, np.zeros(len(boxes), np.int32))
    while (found := _first_fault(data, tree, tolerance, float(floor_gap)))[2] != _SOUND:
        yield found
        tree["item"][: np.argmax(tree["item"] == found[0]) + 1] = -1  # The search goes on after that leaf.


@kernel
def _first_fault(data: MeshData, tree: Bvh, tolerance: float, floor_gap: float) -> tuple[int, int, int]:
    for index in range(len(tree)):
        leaf = tree[index]
        if leaf.item < 0:
            continue
        gap = floor_gap + tolerance + DENT * (leaf.x1 - leaf.x0 + leaf.y1 - leaf.y0)
        low = leaf.x0 - tolerance, leaf.y0 - tolerance, leaf.z0 - gap
        high = leaf.x1 + tolerance, leaf.y1 + tolerance, leaf.z1 + gap
        found = next_overlap(tree, index + 1, low + high)
        while found < len(tree):
            fault = _pair_fault(data, leaf.item, tree[found].item, tolerance, gap)
            if fault != _SOUND:
                return leaf.item, tree[found].item, fault
            found = next_overlap(tree, found + 1, low + high)
    return -1, -1, _SOUND


@helper
def _pair_fault(data: MeshData, one: int, other: int, tolerance: float, gap: float) -> int:
    fault, place = _T_JUNCTION, _shared_outline(data, one, other, tolerance)
    if math.isnan(place[0]):
        if _are_neighbours(data, one, other) or _parts(data, one, other, tolerance):
            return _SOUND
        if _parts(data, other, one, tolerance):
            return _SOUND
        fault, place = _OVERLAP, _shared_place(data, one, other, tolerance)
    return fault if abs(_height(data, one, place) - _height(data, other, place)) <= gap else _SOUND


@helper
def _are_neighbours(data: MeshData, one: int, other: int) -> bool:
    for corner in range(data.corner_start[one], data.corner_start[one + 1]):
        if data.corner_neighbour[corner] == other:
            return True
    return False


@helper
def _parts(data: MeshData, one: int, other: int, tolerance: float) -> bool:
    """Whether one polygon has an edge with all of the other polygon outside it."""
    start = corner_place(data, data.corner_start[one + 1] - 1)
    for corner in range(data.corner_start[one], data.corner_start[one + 1]):
        end = corner_place(data, corner)
        edge = minus(end, start)
        for tried in range(data.corner_start[other], data.corner_start[other + 1]):
            offset = minus(corner_place(data, tried), start)
            # Rounding tilts a short edge, so its line is less sure the further it is followed.
            reach = abs(edge[0]) + abs(edge[1]) + abs(offset[0]) + abs(offset[1])
            if cross(edge, offset) > tolerance * reach + DENT * abs(dot(edge, offset)):
                break
        else:
            return True
        start = end
    return False


@helper
def _shared_outline(data: MeshData, one: int, other: int, tolerance: float) -> Pair:
    """The middle of a stretch where the outlines of two polygons run against each other, or NaN."""
    start = data.corner_start
    for corner in range(start[one], start[one + 1]):
        if data.corner_neighbour[corner] >= 0:
            continue
        a, b = corner_place(data, corner), corner_place(data, following(start, one, corner))
        for tried in range(start[other], start[other + 1]):
            if data.corner_neighbour[tried] < 0:
                c, d = corner_place(data, tried), corner_place(data, following(start, other, tried))
                share = _shared_stretch(minus(b, a), minus(d, a), minus(c, a), tolerance)
                if share >= 0:
                    return lerp(a, b, share)
    return math.nan, math.nan


@helper
def _shared_stretch(edge: Pair, a: Pair, b: Pair, tolerance: float) -> float:
    """Where an edge from the origin runs together with the edge from a to b, as a share of its length, or -1."""
    squared, at_a, at_b = dot(edge, edge), dot(edge, a), dot(edge, b)
    low, high = max(at_a, 0.0), min(at_b, squared)
    if high <= low:
        return -1.0
    slack = tolerance * math.sqrt(squared)
    for end in (low, high):
        if abs(cross(edge, lerp(a, b, (end - at_a) / (at_b - at_a)))) > slack:
            return -1.0
    return (low + high) / (2 * squared) if high - low > 8 * slack else -1.0


@helper
def _shared_place(data: MeshData, one: int, other: int, tolerance: float) -> Pair:
    """A place in both polygons: the mean of those parts of their edges that lie in the other. NaN if there is none."""
    origin, x, y, total = corner_place(data, data.corner_start[one]), 0.0, 0.0, 0.0
    for inner, outer in ((one, other), (other, one)):
        for corner in range(data.corner_start[inner], data.corner_start[inner + 1]):
            a, b = corner_place(data, corner), corner_place(data, following(data.corner_start, inner, corner))
            low, high = _part_inside(data, outer, a, b, tolerance)
            if high > low:
                middle = lerp(minus(a, origin), minus(b, origin), (low + high) / 2)
                weight = (high - low) * norm(minus(b, a))
                x, y, total = x + weight * middle[0], y + weight * middle[1], total + weight
    return (origin[0] + x / total, origin[1] + y / total) if total > 0 else (math.nan, math.nan)


@helper
def _part_inside(data: MeshData, polygon: int, a: Pair, b: Pair, tolerance: float) -> Pair:
    """The shares of the way from a to b at which it enters and leaves a polygon."""
    low, high = 0.0, 1.0
    for corner in range(data.corner_start[polygon], data.corner_start[polygon + 1]):
        start = corner_place(data, corner)
        edge = minus(corner_place(data, following(data.corner_start, polygon, corner)), start)
        slack = tolerance * norm(edge)
        low, high = clip_interval(low, high, cross(edge, minus(a, start)) + slack, cross(edge, minus(b, start)) + slack)
    return low, high


@helper
def _height(data: MeshData, polygon: int, place: Pair) -> float:
    best, height = math.inf, math.nan
    for triangle in range(data.detail_start[polygon], data.detail_start[polygon + 1]):
        point = closest_in_xy(relative_triangle(data.detail_triangles, triangle, (place[0], place[1], 0.0)))
        if dot(xy(point), xy(point)) < best:
            best, height = dot(xy(point), xy(point)), point[2]
    return height
