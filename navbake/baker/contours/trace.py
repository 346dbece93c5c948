"""Phase 5c: chains the edges into closed contours, and merges those on one line. Lengths are in cells."""

import math

import numpy as np

from navbake.baker.buffers import trimmed
from navbake.baker.config import SEAM_STEPS
from navbake.geometry.contours import CONTOUR_VERTEX, TangledContourError
from navbake.geometry.hashing import mix
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_ROUNDING = 1e-9


def trace_contours(edges: Records) -> Records:
    contours = np.empty(3 * len(edges), CONTOUR_VERTEX)
    count = _trace(edges, contours)
    if count < 0:
        raise TangledContourError(edges["x"][~count, 1], edges["y"][~count, 1])
    return trimmed(contours, count)


@kernel
def _trace(edges: Records, contours: Records) -> int:
    """Writes the contours, layer by layer. Returns the number of vertices, or ~edge for one that has no successor."""
    successor, links, size = np.empty(len(edges), np.int32), np.empty(len(edges), np.int32), 2
    while size <= 2 * len(edges):
        size *= 2
    loose = _chain(edges, np.full(size, -1, np.int32), links, successor)
    if loose >= 0:
        return ~loose
    layers = count = 0
    for index in range(len(edges)):
        layers = max(layers, edges[index].layer + 1)
    first_in_layer = np.full(layers, -1, np.int32)
    for index in range(len(edges) - 1, -1, -1):
        links[index], first_in_layer[edges[index].layer] = first_in_layer[edges[index].layer], index
    for layer in range(layers):
        edge = first_in_layer[layer]
        while edge >= 0:
            count = _add_contour(edges, edge, successor, contours, count)
            edge = links[edge]
    return count


@helper
def _chain(edges: Records, first_in_slot: Ints, next_in_slot: Ints, successor: Ints) -> int:
    """Gives each edge a distinct successor that starts where it ends, hashed by cell. Returns one with none, or -1."""
    for index in range(len(edges)):
        slot = _slot(edges[index], 0, len(first_in_slot))
        next_in_slot[index], first_in_slot[slot] = first_in_slot[slot], index
    for index in range(len(edges)):
        edge, slot = edges[index], _slot(edges[index], 1, len(first_in_slot))
        before, other = -1, first_in_slot[slot]
        while other >= 0 and not _follows(edge, edges[other]):
            before, other = other, next_in_slot[other]
        if other < 0:
            return index
        successor[index] = other
        if before < 0:
            first_in_slot[slot] = next_in_slot[other]
        else:
            next_in_slot[before] = next_in_slot[other]
    return -1


@helper
def _slot(edge: Record, end: int, size: int) -> int:
    """Hashes the layer and the cell of an end, for a table whose size is a power of two."""
    return mix(edge.layer, math.floor(edge.y[end]) << 32 ^ math.floor(edge.x[end])) & (size - 1)


@helper
def _follows(edge: Record, other: Record) -> bool:
    return bool(other.x[0] == edge.x[1] and other.y[0] == edge.y[1] and other.layer == edge.layer)


@helper
def _continues(edge: Record, other: Record) -> bool:
    same_line = edge.line[0] == other.line[0] and edge.line[1] == other.line[1] and edge.line[2] == other.line[2]
    return bool(same_line and edge.seam == other.seam)


@helper
def _add_contour(edges: Records, before: int, successor: Ints, contours: Records, count: int) -> int:
    """If an unused edge ends at a bend, follows the successors from there and writes a vertex at each bend."""
    index = straight_from = successor[before]
    if index < 0 or _continues(edges[before], edges[index]):
        return count
    first = count
    while successor[index] >= 0:
        following = successor[index]
        successor[index] = -1  # Marks the edge as used.
        if not _continues(edges[index], edges[following]):
            count = _add_straight(edges[straight_from], edges[index], contours, count)
            straight_from = following
        index = following
    contours[first].previous, contours[count - 1].next = count - 1, first
    return count


@helper
def _add_straight(first: Record, last: Record, contours: Records, count: int) -> int:
    """Appends the start of a row of collinear edges. A seam is shortened to whole SEAM_STEPS, as its other side is."""
    x0, y0, x1, y1 = first.x[0], first.y[0], last.x[1], last.y[1]
    dx, dy = first.line[1], -first.line[0]
    from_x, from_y, to_x, to_y = _snap(x0, dx), _snap(y0, dy), _snap(x1, -dx), _snap(y1, -dy)
    if not first.seam or (to_x - from_x) * dx + (to_y - from_y) * dy <= 0:
        return _add_vertex(contours, count, x0, y0, first.layer, False)
    if abs(from_x - x0) + abs(from_y - y0) > _ROUNDING:
        count = _add_vertex(contours, count, x0, y0, first.layer, False)
    count = _add_vertex(contours, count, from_x, from_y, first.layer, True)
    if abs(to_x - x1) + abs(to_y - y1) > _ROUNDING:
        count = _add_vertex(contours, count, to_x, to_y, first.layer, False)
    return count


@helper
def _snap(value: float, direction: float) -> float:
    """Rounds a coordinate to SEAM_STEPS in a direction; or to a cell side, if the seam does not run along this axis."""
    if direction == 0:
        return math.floor(value + 0.5)
    return direction * math.ceil((direction * value - _ROUNDING / 2) * SEAM_STEPS) / SEAM_STEPS


@helper
def _add_vertex(contours: Records, count: int, x: float, y: float, layer: int, seam: bool) -> int:
    vertex = contours[count]
    vertex.x, vertex.y, vertex.error, vertex.layer, vertex.seam = x, y, 0.0, layer, seam
    vertex.previous, vertex.next = count - 1, count + 1
    return count + 1
