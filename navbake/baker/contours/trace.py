"""Tile stage 9: chains the edges into rings, with one vertex for each straight stretch."""

import math

import numpy as np

from navbake.baker.config import SEAM_STEPS
from navbake.geometry.rings import RING_VERTEX, TangledOutlineError
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints, Longs

_ROUNDING = 1e-9


def trace_rings(edges: Records, side: int) -> Records:
    successor = np.empty(len(edges), np.int32)
    if not _chain(edges, side, np.full(side * side, -1, np.int32), np.empty(len(edges), np.int32), successor):
        raise TangledOutlineError
    rings = np.empty(3 * len(edges), RING_VERTEX)
    return rings[: _trace(edges, edges["sheet"].argsort(kind="stable"), successor, rings)]


@kernel
def _chain(edges: Records, side: int, first_in_cell: Ints, next_in_cell: Ints, successor: Ints) -> bool:
    """Gives each edge one of those that start where it ends, and each only once."""
    for index in range(len(edges)):
        cell = _cell(edges[index], 0, side)
        next_in_cell[index], first_in_cell[cell] = first_in_cell[cell], index
    for index in range(len(edges)):
        edge, cell = edges[index], _cell(edges[index], 1, side)
        before, other = -1, first_in_cell[cell]
        while other >= 0 and not _follows(edge, edges[other]):
            before, other = other, next_in_cell[other]
        if other < 0:
            return False
        successor[index] = other
        if before < 0:
            first_in_cell[cell] = next_in_cell[other]
        else:
            next_in_cell[before] = next_in_cell[other]
    return True


@helper
def _cell(edge: Record, end: int, side: int) -> int:
    return int((math.floor(edge.y[end]) * side + math.floor(edge.x[end])) % (side * side))


@helper
def _follows(edge: Record, other: Record) -> bool:
    return bool(other.x[0] == edge.x[1] and other.y[0] == edge.y[1] and other.sheet == edge.sheet)


@helper
def _continues(edge: Record, other: Record) -> bool:
    same_line = edge.line[0] == other.line[0] and edge.line[1] == other.line[1] and edge.line[2] == other.line[2]
    return bool(same_line and edge.seam == other.seam)


@kernel
def _trace(edges: Records, order: Longs, successor: Ints, rings: Records) -> int:
    """Sets `successor` to -1 on the edges that it has used."""
    count = 0
    for place in range(len(order)):
        before = order[place]
        index = successor[before]
        if index < 0 or _continues(edges[before], edges[index]):
            continue
        first, stretch = count, index
        while successor[index] >= 0:
            following = successor[index]
            successor[index] = -1
            if not _continues(edges[index], edges[following]):
                count = _add_stretch(edges[stretch], edges[index], rings, count)
                stretch = following
            index = following
        rings[first].previous, rings[count - 1].next = count - 1, first
    return count


@helper
def _add_stretch(first: Record, last: Record, rings: Records, count: int) -> int:
    """Adds the start of a straight stretch. A seam is cut back at both ends to where the other side will cut it."""
    x0, y0, x1, y1 = first.x[0], first.y[0], last.x[1], last.y[1]
    way_x, way_y = first.line[1], -first.line[0]
    from_x, from_y, to_x, to_y = _onward(x0, way_x), _onward(y0, way_y), _onward(x1, -way_x), _onward(y1, -way_y)
    if not first.seam or (to_x - from_x) * way_x + (to_y - from_y) * way_y <= 0:
        return _add_vertex(rings, count, x0, y0, first.sheet, False)
    if abs(from_x - x0) + abs(from_y - y0) > _ROUNDING:
        count = _add_vertex(rings, count, x0, y0, first.sheet, False)
    count = _add_vertex(rings, count, from_x, from_y, first.sheet, True)
    if abs(to_x - x1) + abs(to_y - y1) > _ROUNDING:
        count = _add_vertex(rings, count, to_x, to_y, first.sheet, False)
    return count


@helper
def _onward(position: float, way: float) -> float:
    """The next step of a seam in one direction, or the nearest if the seam does not run along this axis."""
    if way == 0:
        return math.floor(position + 0.5)
    return way * math.ceil((way * position - _ROUNDING / 2) * SEAM_STEPS) / SEAM_STEPS


@helper
def _add_vertex(rings: Records, count: int, x: float, y: float, sheet: int, seam: bool) -> int:
    vertex = rings[count]
    vertex.x, vertex.y, vertex.error, vertex.sheet, vertex.seam = x, y, 0.0, sheet, seam
    vertex.previous, vertex.next = count - 1, count + 1
    return count + 1
