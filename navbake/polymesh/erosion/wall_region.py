"""The ground that one wall erodes: a strip in front of it, and half of the wedge round each end that sticks out."""

import math

from navbake.geometry.arcs import ARC_STEP, ARC_VERTEX_RADIUS
from navbake.geometry.vectors import Pair, clip_interval, cross, dot, lerp, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Records
from navbake.polymesh.carving.clip_regions import add_line
from navbake.polymesh.half_edges import HalfEdges

MOST_LINES = 2 * math.ceil(math.pi / ARC_STEP) + 4
_OVERLAP = 0.01
"""Fraction of the depth by which a region overlaps those beside it, so that rounding leaves no sliver between them."""
_HAIRPIN = math.pi - 1e-6
"""A turn this sharp is taken for the end of a wall of no thickness."""


@helper
def wall_region(edges: HalfEdges, wall: int, depth: float, epsilon: float, lines: Records) -> None:
    """Writes LINE records. Those that border the ground that is left come first, so that the others split no more."""
    tail, head, ahead = position(edges[wall]), position(edges[edges[wall].next]), _heading(edges, wall)
    back, inward = (-ahead[0], -ahead[1]), (-ahead[1], ahead[0])
    before = _right_turn(_heading(edges, _wall_before(edges, wall)), ahead)
    after = _right_turn(ahead, _heading(edges, _wall_after(edges, wall)))
    outward, overlap = (-inward[0], -inward[1]), max(_OVERLAP * depth, 4 * epsilon)
    count = add_line(lines, 0, outward, tail, depth)
    count = _add_tangents(lines, count, outward, ahead, before, tail, depth)
    count = _add_tangents(lines, count, outward, back, after, head, depth)
    count = add_line(lines, count, _turned(ahead, inward, before / 2), tail, overlap)
    count = add_line(lines, count, _turned(back, inward, after / 2), head, overlap)
    lines[0].size = add_line(lines, count, inward, tail, overlap)
    box, reach = lines[0].box, ARC_VERTEX_RADIUS * depth + overlap
    box[0], box[1] = min(tail[0], head[0]) - reach, min(tail[1], head[1]) - reach
    box[2], box[3] = max(tail[0], head[0]) + reach, max(tail[1], head[1]) + reach


@helper
def shadow_on_wall(edges: HalfEdges, wall: int, lines: Records, portal: int) -> Pair:
    """The distances along the wall that face the part of a portal within its region. With none, the first is larger."""
    a, b, first, last = position(edges[portal]), position(edges[edges[portal].next]), 0.0, 1.0
    for index in range(lines[0].size):
        line = lines[index]
        first, last = clip_interval(first, last, dot((line.a, line.b), a) - line.c, dot((line.a, line.b), b) - line.c)
    if first > last:
        return math.inf, -math.inf
    tail, ahead = position(edges[wall]), _heading(edges, wall)
    length = norm(minus(position(edges[edges[wall].next]), tail))
    one = min(max(dot(ahead, minus(lerp(a, b, first), tail)), 0.0), length)
    other = min(max(dot(ahead, minus(lerp(a, b, last), tail)), 0.0), length)
    return min(one, other), max(one, other)


@helper
def _heading(edges: HalfEdges, edge: int) -> Pair:
    along = minus(position(edges[edges[edge].next]), position(edges[edge]))
    return along[0] / norm(along), along[1] / norm(along)


@helper
def _wall_before(edges: HalfEdges, wall: int) -> int:
    edge = edges[wall].previous
    while edges[edge].twin >= 0:
        edge = edges[edges[edge].twin].previous
    return int(edge)


@helper
def _wall_after(edges: HalfEdges, wall: int) -> int:
    edge = edges[wall].next
    while edges[edge].twin >= 0:
        edge = edges[edges[edge].twin].next
    return int(edge)


@helper
def _right_turn(arriving: Pair, leaving: Pair) -> float:
    """In radians, or 0 for a turn to the left. The ground is on the left, so a corner that sticks out turns right."""
    angle = math.atan2(cross(leaving, arriving), dot(leaving, arriving))
    return math.pi if angle < -_HAIRPIN else max(angle, 0.0)


@helper
def _turned(normal: Pair, towards: Pair, angle: float) -> Pair:
    """`towards` is at a right angle to the normal."""
    cos, sin = math.cos(angle), math.sin(angle)
    return normal[0] * cos + towards[0] * sin, normal[1] * cos + towards[1] * sin


@helper
def _add_tangents(
    lines: Records, count: int, normal: Pair, towards: Pair, angle: float, corner: Pair, depth: float
) -> int:
    """Appends the tangents round a corner. The last is the line of the next wall, so both regions agree there."""
    steps = math.ceil(angle / ARC_STEP)
    for step in range(1, steps + 1):
        count = add_line(lines, count, _turned(normal, towards, angle * step / steps), corner, depth)
    return count
