"""Constrained Delaunay triangulation of contours, by incremental insertion (Lawson) and edge flips (Sloan).

It is a kernel because it must be exact on the lattice, give adjacency, and run without the GIL.
"""

import math

import numpy as np

from navbake.geometry.contours import TangledContourError
from navbake.geometry.hashing import mix
from navbake.geometry.lattice_mesh import CONTOUR, FREE, LATTICE_EDGE, OUTSIDE, POINT, SEAM, orientation, side_of
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_FAR = 1 << 29
"""Where the triangle that encloses a layer has its corners. Contour coordinates stay under a quarter of it."""


def triangulate(contours: Records, lattice: int) -> tuple[Records, Records]:
    """The half-edges and points of all layers. Coordinates are scaled by `lattice` and rounded to integers."""
    capacity = len(contours) + 3 * (int(contours["layer"][-1]) + 1 if len(contours) else 0)
    edges, points = np.empty(6 * capacity, LATTICE_EDGE), np.empty(capacity, POINT)
    used = _triangulate(contours, lattice, edges, points)
    if used < 0:
        raise TangledContourError(*contours[["x", "y"]][~used].tolist())
    return edges[:used], points


@kernel
def _triangulate(contours: Records, lattice: int, edges: Records, points: Records) -> int:
    """Triangulates each layer in turn. Returns the number of half-edges, or ~vertex where contours cross."""
    point_of, work = np.empty(len(contours), np.int32), np.empty(len(edges), np.int32)
    first = edge_count = point_count = 0
    while first < len(contours):
        end, first_edge, layer = first, edge_count, contours[first].layer
        _enclose(edges, edge_count, points, point_count)
        edge_count, point_count = edge_count + 6, point_count + 3
        while end < len(contours) and contours[end].layer == layer:
            if contours[end].next >= 0:
                point = points[point_count]
                point.x = math.floor(contours[end].x * lattice + 0.5)
                point.y = math.floor(contours[end].y * lattice + 0.5)
                point_of[end] = _insert(edges, edge_count, points, point_count, work)
                if point_of[end] == point_count:
                    edge_count, point_count = edge_count + 6, point_count + 1
            end += 1
        for index in range(first, end):
            vertex = contours[index]
            if vertex.next >= 0 and point_of[index] != point_of[vertex.next]:
                role = SEAM if vertex.seam else CONTOUR
                if not _constrain(edges, points, point_of[index], point_of[vertex.next], role, work):
                    return ~index
        if not _flood_ground(edges, points, first_edge, edge_count, layer, work):
            return ~first
        first = end
    return edge_count


@helper
def _set(edges: Records, index: int, origin: int, following: int, role: int) -> None:
    edge = edges[index]
    edge.origin, edge.next, edge.role, edge.layer, edge.queued = origin, following, role, -1, False


@helper
def _enclose(edges: Records, first_edge: int, points: Records, first_point: int) -> None:
    """Starts a layer with one triangle that holds all of its points."""
    for corner in range(3):
        point = points[first_point + corner]
        point.x, point.y = (corner - 1) * _FAR, (-_FAR if corner == 1 else _FAR)
        point.edge = first_edge + 2 * corner
        _set(edges, point.edge, first_point + corner, first_edge + 2 * ((corner + 1) % 3), OUTSIDE)
        _set(edges, point.edge ^ 1, first_point + (corner + 1) % 3, first_edge + 2 * ((corner + 2) % 3) + 1, OUTSIDE)


@helper
def _locate(edges: Records, points: Records, edge: int, point: int) -> int:
    """An edge of the triangle that holds a point, by a stochastic walk, which cannot cycle."""
    random_bits, passed = point, 0
    while passed < 3:
        if side_of(edges, points, edge, point) >= 0:
            edge, passed = edges[edge].next, passed + 1
        else:
            random_bits = mix(random_bits, edge)
            edge, passed = edges[edge ^ 1].next, 0
            edge = edges[edge].next if random_bits & 1 else edge
    return edge


@helper
def _insert(edges: Records, first_new: int, points: Records, point: int, work: Ints) -> int:
    """Splits the triangle that holds the point in three. Returns the point, or an earlier one at the same position."""
    edge = _locate(edges, points, points[point - 1].edge, point)
    for _ in range(3):
        corner = points[edges[edge].origin]
        if corner.x == points[point].x and corner.y == points[point].y:
            return int(edges[edge].origin)
        edge = edges[edge].next
    queued = 0
    for side in range(3):
        following, spoke, next_spoke = edges[edge].next, first_new + 2 * side, first_new + 2 * ((side + 1) % 3)
        _set(edges, spoke, point, edge, FREE)
        _set(edges, next_spoke ^ 1, edges[edge ^ 1].origin, spoke, FREE)
        edges[edge].next = next_spoke ^ 1
        queued = _queue(edges, edge, work, queued)
        edge = following
    points[point].edge = first_new
    _legalize(edges, points, work, queued)
    return point


@helper
def _queue(edges: Records, edge: int, work: Ints, queued: int) -> int:
    if edges[edge].role != FREE or edges[edge & ~1].queued:
        return queued
    edges[edge & ~1].queued, work[queued] = True, edge
    return queued + 1


@helper
def _legalize(edges: Records, points: Records, work: Ints, queued: int) -> None:
    """Flips the queued edges, and those round them, until all are Delaunay."""
    while queued > 0:
        queued -= 1
        edge = work[queued]
        edges[edge & ~1].queued = False
        a, b = points[edges[edge].origin], points[edges[edge ^ 1].origin]
        c, d = points[_apex(edges, edge)], points[_apex(edges, edge ^ 1)]
        flat = orientation(a, b, c) == 0 or orientation(a, b, d) == 0
        if (flat or _surely_in_circle(a, b, c, d)) and _flip(edges, points, edge):
            for half in range(2):
                beside = edges[edge ^ half].next
                queued = _queue(edges, edges[beside].next, work, _queue(edges, beside, work, queued))


@helper
def _apex(edges: Records, edge: int) -> int:
    return int(edges[edges[edge].next ^ 1].origin)


@helper
def _surely_in_circle(a: Record, b: Record, c: Record, d: Record) -> bool:
    """False where rounding leaves any doubt, so that flips come to an end."""
    first = _squared_distance(a, d) * orientation(d, b, c)
    second = _squared_distance(b, d) * orientation(d, c, a)
    third = _squared_distance(c, d) * orientation(d, a, b)
    return first + second + third > 1e-14 * (abs(first) + abs(second) + abs(third))


@helper
def _squared_distance(a: Record, b: Record) -> float:
    return float((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y))


@helper
def _flip(edges: Records, points: Records, edge: int) -> bool:
    """Makes an edge the other diagonal of its two triangles, if they form a convex shape."""
    a, b, c, d = edges[edge].origin, edges[edge ^ 1].origin, _apex(edges, edge), _apex(edges, edge ^ 1)
    if orientation(points[d], points[c], points[a]) <= 0 or orientation(points[c], points[d], points[b]) <= 0:
        return False
    b_to_c, a_to_d = edges[edge].next, edges[edge ^ 1].next
    c_to_a, d_to_b = edges[b_to_c].next, edges[a_to_d].next
    edges[edge].origin, edges[edge].next, edges[c_to_a].next, edges[a_to_d].next = d, c_to_a, a_to_d, edge
    edges[edge ^ 1].origin, edges[edge ^ 1].next, edges[d_to_b].next, edges[b_to_c].next = c, d_to_b, b_to_c, edge ^ 1
    points[a].edge, points[b].edge = a_to_d, b_to_c
    return True


@helper
def _edge_towards(edges: Records, points: Records, start: int, end: int) -> int:
    """The edge from `start` to `end`, or else the right edge of the triangle that a line between them enters."""
    edge = int(points[start].edge)
    while True:
        following = edges[edges[edge].next].next ^ 1
        if side_of(edges, points, edge, end) >= 0 > side_of(edges, points, following, end):
            return edge
        edge = following


@helper
def _constrain(edges: Records, points: Records, start: int, end: int, role: int, work: Ints) -> bool:
    """Makes the segment between two points an edge. False if a contour's edge or point is in the way."""
    edge = _edge_towards(edges, points, start, end)
    if edges[edge ^ 1].origin != end:
        crossed = _list_crossed(edges, points, edges[edge].next, start, end, work)
        if crossed < 0:
            return False
        while crossed > 0:
            kept = 0
            for slot in range(crossed):
                edge = work[slot]
                _flip(edges, points, edge)
                tail, head = edges[edge].origin, edges[edge ^ 1].origin
                if np.sign(_side(points, start, end, tail)) * _side(points, start, end, head) < 0:
                    work[kept] = edge
                    kept += 1
            crossed = kept
        edge = _edge_towards(edges, points, start, end)
    if edges[edge].role != FREE:
        return False
    edges[edge].role, edges[edge ^ 1].role = role, OUTSIDE
    return True


@helper
def _side(points: Records, start: int, end: int, point: int) -> int:
    return orientation(points[start], points[end], points[point])


@helper
def _list_crossed(edges: Records, points: Records, edge: int, start: int, end: int, work: Ints) -> int:
    """Lists the edges that the segment crosses, each from its right to its left; -1 if it cannot pass."""
    crossed = 0
    while edges[edge].role == FREE and _side(points, start, end, edges[edge].origin) < 0:
        work[crossed] = edge
        crossed += 1
        apex, beyond = _apex(edges, edge ^ 1), edges[edge ^ 1].next
        if apex == end:
            return crossed
        edge = beyond if _side(points, start, end, apex) > 0 else edges[beyond].next
    return -1


@helper
def _flood_ground(edges: Records, points: Records, first: int, end: int, layer: int, work: Ints) -> bool:
    """Gives the triangles inside the contours their layer, and makes them Delaunay. False if the flood leaks out."""
    queued = 0
    for edge in range(first, end):
        if edges[edge].role == CONTOUR or edges[edge].role == SEAM:
            edges[edge].layer, work[queued] = layer, edge
            queued += 1
    while queued > 0:
        queued -= 1
        edge = work[queued]
        if edges[edge].role == OUTSIDE:
            return False
        for other in (edges[edge].next + 0, edge ^ 1 if edges[edge].role == FREE else edge + 0):
            if edges[other].layer < 0:
                edges[other].layer, work[queued] = layer, other
                queued += 1
    for edge in range(first, end, 2):
        if edges[edge].layer >= 0:
            queued = _queue(edges, edge, work, queued)
    _legalize(edges, points, work, queued)
    return True
