"""The heights of triangles along a straight line in plan, inside kernels."""

import math
from typing import NamedTuple

from navbake.geometry.vectors import Pair, Triple, cross, dot, minus, norm, row, xy
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Floats

PIECE = layout(start="f8", end="f8", start_z="f8", end_z="f8", next="i4", is_used="?")
"""The part of a line that is over one triangle. The last two fields are free for chaining pieces."""


class PlanLine(NamedTuple):
    origin: Pair
    direction: Pair
    length: float


@helper
def line_left_of(start: Pair, along: Pair, distance: float) -> PlanLine:
    """A segment, moved to its left."""
    x, y = along[0] / norm(along), along[1] / norm(along)
    return PlanLine((start[0] - distance * y, start[1] + distance * x), (x, y), norm(along))


@helper
def point_on(line: PlanLine, at: float, z: float) -> Triple:
    return line.origin[0] + at * line.direction[0], line.origin[1] + at * line.direction[1], z


@helper
def add_piece(triangles: Floats, index: int, line: PlanLine, pieces: Records, count: int) -> int:
    """Inserts the part of a line that is over a triangle, if any is, in order along the line. Returns the count."""
    start, end, start_z, end_z = math.inf, -math.inf, 0.0, 0.0
    for corner in range(3):
        p, q = row(triangles[index], corner), row(triangles[index], (corner + 1) % 3)
        p_from, q_from = minus(xy(p), line.origin), minus(xy(q), line.origin)
        p_off, q_off = cross(line.direction, p_from), cross(line.direction, q_from)
        if (p_off < 0) != (q_off < 0):
            share, p_at = p_off / (p_off - q_off), dot(line.direction, p_from)
            at, z = p_at + share * (dot(line.direction, q_from) - p_at), p[2] + share * (q[2] - p[2])
            start, start_z = (at, z) if at < start else (start, start_z)
            end, end_z = (at, z) if at > end else (end, end_z)
    first, last = max(start, 0.0), min(end, line.length)
    if last - first <= 1e-9 * line.length:
        return count
    slope, slot = (end_z - start_z) / (end - start), count
    first_z = start_z + slope * (first - start)
    while slot > 0 and (pieces[slot - 1].start, pieces[slot - 1].start_z) > (first, first_z):
        before = pieces[slot - 1]
        _set_piece(pieces[slot], before.start, before.end, before.start_z, before.end_z)
        slot -= 1
    _set_piece(pieces[slot], first, last, first_z, start_z + slope * (last - start))
    return count + 1


@helper
def _set_piece(piece: Record, start: float, end: float, start_z: float, end_z: float) -> None:
    piece.start, piece.end, piece.start_z, piece.end_z = start, end, start_z, end_z
    piece.next, piece.is_used = -1, False
