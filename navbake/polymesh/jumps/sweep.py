"""Sweeps an upright cylinder along every line of a band at once, and finds the intervals of t that triangles block.

In a band's frame, u runs across its lines, v along them from the upper side, and z up. A leg is the part of the way
between two lines in plan, for a body between two heights; all four are linear in u. A triangle is clipped to those
heights and grown by the radius. That is convex, so it blocks one interval.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.bvh import Aabb, Bvh, build_bvh, next_overlap
from navbake.geometry.clip import NO_TAG, Y, Z, clip_in_place, extent, scratch_polygons, set_vertex
from navbake.geometry.intervals import UNLABELLED, set_interval, subtract
from navbake.geometry.vectors import Pair, Triple, cross, dot, minus, minus3, norm, row, xy
from navbake.jit import helper
from navbake.jit.records import Records
from navbake.polymesh.jumps.band import Band
from navbake.polymesh.jumps.limits import JumpLimits
from navbake.polymesh.query_mesh import triangle_boxes
from navbake.support.arrays import Floats

MAX_INTERVALS = 1024
"""Of one band. Beyond that many, the rest of an interval counts as blocked."""

Linear = Pair
"""A value at u = 0, and its slope."""


class Blockers(NamedTuple):
    """Triangles with their BVH, and one thread's scratch."""

    triangles: Floats
    tree: Bvh
    polygon: Records
    spare: Records


class BandFrame(NamedTuple):
    origin: Triple
    across: Pair
    ahead: Pair
    width: float
    upper_v: Linear
    lower_v: Linear
    upper_z: Linear
    lower_z: Linear


class Leg(NamedTuple):
    near: Linear
    far: Linear
    bottom: Linear
    top: Linear
    radius: float


def make_blockers(triangles: Floats) -> Blockers:
    """Of (n, 3, 3) triangles, of which there is at least one."""
    tree = build_bvh(triangle_boxes(triangles), np.zeros(len(triangles), np.int32))
    return Blockers(np.ascontiguousarray(triangles), tree, *scratch_polygons(2, 16))


@helper
def frame_of(band: Band) -> BandFrame:
    origin = band.upper_a
    upper, lower_a, lower_b = minus3(band.upper_b, origin), minus3(band.lower_a, origin), minus3(band.lower_b, origin)
    length = norm(xy(lower_a))
    ahead = lower_a[0] / length, lower_a[1] / length
    side = cross(ahead, xy(upper))
    across = (-ahead[1], ahead[0]) if side >= 0 else (ahead[1], -ahead[0])
    width = max(abs(side), 1e-6 * length)
    per_u = 1 / width if abs(side) == width else 0.0
    upper_v, lower_v = (0.0, dot(ahead, xy(upper)) * per_u), (length, (dot(ahead, xy(lower_b)) - length) * per_u)
    upper_z, lower_z = (0.0, upper[2] * per_u), (lower_a[2], (lower_b[2] - lower_a[2]) * per_u)
    return BandFrame(origin, across, ahead, width, upper_v, lower_v, upper_z, lower_z)


@helper
def shifted(line: Linear, by: float) -> Linear:
    return line[0] + by, line[1]


@helper
def head_over(ground: Linear, height: float, limits: JumpLimits) -> Linear:
    """A leg's top is tilted with the ground, and a body's is not. So it is raised by the difference."""
    return shifted(ground, height + limits.body * abs(ground[1]))


@helper
def rim_over(ground: Linear, limits: JumpLimits) -> Linear:
    """The bottom of the rim of a body that stands on the ground."""
    return shifted(ground, max(limits.step - limits.body * abs(ground[1]), min(limits.step, limits.bend)))


@helper
def between_ends(frame: BandFrame, bottom: Linear, top: Linear, limits: JumpLimits) -> Leg:
    """A leg that reaches no farther than the two ends themselves, so that ground which rises behind them is no bar."""
    inset = min(
        limits.body, min(frame.lower_v[0], _at(frame.lower_v, frame.width) - _at(frame.upper_v, frame.width)) / 2
    )
    return Leg(shifted(frame.upper_v, inset), shifted(frame.lower_v, -inset), bottom, top, limits.body)


@helper
def whole(clear: Records) -> int:
    """Starts a set of intervals with all of t, and returns its count."""
    set_interval(clear[0], 0.0, 1.0, UNLABELLED)
    return 1


@helper
def sweep_arc(
    blockers: Blockers, frame: BandFrame, arc: Triple, bend: float, limits: JumpLimits, clear: Records
) -> int:
    """Writes the intervals where the body passes along an arc from the upper side, and returns their count.

    A parabola is swept as the box round it.
    """
    (top, reached, left), ground, radius = arc, frame.upper_z, limits.body
    rim, head = rim_over(ground, limits), head_over(ground, top + limits.height + bend, limits)
    at_top, leaving = _share_of_way(frame, reached), _share_of_way(frame, left)
    descent = Leg(leaving, frame.lower_v, rim_over(frame.lower_z, limits), head, radius)
    count = sweep_leg(blockers, frame, descent, clear, whole(clear))
    if top > 0 or reached > 0:
        count = sweep_leg(blockers, frame, Leg(frame.upper_v, at_top, rim, head, radius), clear, count)
    if left > reached:
        feet = shifted(ground, max(limits.climb, top + limits.level))
        bottom = feet if top > rim[0] else rim
        count = sweep_leg(blockers, frame, Leg(at_top, leaving, bottom, head, radius), clear, count)
        if feet[0] < rim[0] - limits.level:
            count = sweep_leg(blockers, frame, between_ends(frame, feet, rim, limits), clear, count)
    return count


@helper
def sweep_leg(blockers: Blockers, frame: BandFrame, leg: Leg, clear: Records, count: int) -> int:
    """Takes what is blocked out of a set of intervals, and returns their new count."""
    tree, box, index = blockers.tree, _box_of(frame, leg), -1
    while count > 0:
        index = next_overlap(tree, index + 1, box)
        if index == len(tree):
            break
        corners = _load(blockers, tree[index].item, frame, leg)
        corners = _clip_above(blockers, _clip_above(blockers, corners, leg.bottom, 1.0), leg.top, -1.0)
        low, high = _blocked(blockers.polygon, corners, leg)
        high = high if count < len(clear) - 1 else math.inf
        count = subtract(clear, count, low / frame.width, high / frame.width, UNLABELLED)
    return count


@helper
def measure_wall(blockers: Blockers, frame: BandFrame, leg: Leg, highest: float) -> Triple:
    """Of what blocks a leg and starts under `highest`: its top over the upper side, and its least and greatest v."""
    tree, box, index, polygon = blockers.tree, _box_of(frame, leg), -1, blockers.polygon
    top, first, last = -math.inf, math.inf, -math.inf
    while True:
        index = next_overlap(tree, index + 1, box)
        if index == len(tree):
            return min(top, highest), first, last
        corners = _clip_above(blockers, _load(blockers, tree[index].item, frame, leg), leg.bottom, 1.0)
        low, high = _blocked(polygon, corners, leg)
        if low >= frame.width or high <= 0:
            continue
        for a, b, limit in (
            (1.0, 0.0, -leg.radius),
            (-1.0, 0.0, -frame.width - leg.radius),
            (-frame.upper_v[1], 1.0, frame.upper_v[0]),
            (frame.lower_v[1], -1.0, -frame.lower_v[0]),
        ):
            corners = clip_in_place(polygon, corners, a, b, 0.0, limit, NO_TAG, blockers.spare)
        for corner in range(corners):
            polygon[corner].y -= _at(frame.upper_v, polygon[corner].x)
            polygon[corner].z -= _at(frame.upper_z, polygon[corner].x)
        (lowest, tallest), (near, far) = extent(polygon, corners, Z), extent(polygon, corners, Y)
        if lowest < highest:
            top, first, last = max(top, tallest), min(first, near), max(last, far)


@helper
def _at(line: Linear, u: float) -> float:
    return line[0] + line[1] * u


@helper
def _share_of_way(frame: BandFrame, share: float) -> Linear:
    near, far = frame.upper_v, frame.lower_v
    return near[0] + share * (far[0] - near[0]), near[1] + share * (far[1] - near[1])


@helper
def _box_of(frame: BandFrame, leg: Leg) -> Aabb:
    (x, y, z), radius = frame.origin, leg.radius
    west, south, low, east, north, high = math.inf, math.inf, math.inf, -math.inf, -math.inf, -math.inf
    for u, beyond in ((0.0, -radius), (frame.width, frame.width + radius)):
        low, high = min(low, _at(leg.bottom, beyond)), max(high, _at(leg.top, beyond))
        for v in (_at(leg.near, u), _at(leg.far, u)):
            dx, dy = u * frame.across[0] + v * frame.ahead[0], u * frame.across[1] + v * frame.ahead[1]
            west, south, east, north = min(west, dx), min(south, dy), max(east, dx), max(north, dy)
    return x + west - radius, y + south - radius, z + low, x + east + radius, y + north + radius, z + high


@helper
def _load(blockers: Blockers, triangle: int, frame: BandFrame, leg: Leg) -> int:
    """Writes a triangle in the band's frame, and returns its count of corners: 0 if it is beside the band."""
    least, most = math.inf, -math.inf
    for corner in range(3):
        point = minus3(row(blockers.triangles[triangle], corner), frame.origin)
        u = dot(xy(point), frame.across)
        set_vertex(blockers.polygon[corner], u, dot(xy(point), frame.ahead), point[2], NO_TAG)
        least, most = min(least, u), max(most, u)
    return 3 if least < frame.width + leg.radius and most > -leg.radius else 0


@helper
def _clip_above(blockers: Blockers, corners: int, height: Linear, side: float) -> int:
    """Keeps the part above a height, or with a `side` of -1 the part below it."""
    tilt, limit = -side * height[1], side * height[0]
    return clip_in_place(blockers.polygon, corners, tilt, 0.0, side, limit, NO_TAG, blockers.spare)


@helper
def _blocked(polygon: Records, corners: int, leg: Leg) -> Pair:
    """The range of u over which a leg comes within its radius of a convex polygon; (inf, -inf) if it never does.

    The range ends on one of the leg's two lines, or else beside a corner.
    """
    low, high = _near_line(polygon, corners, leg.near, leg.radius)
    if leg.far != leg.near:
        first, last = _near_line(polygon, corners, leg.far, leg.radius)
        low, high = min(low, first), max(high, last)
        for corner in range(corners):
            for u in (polygon[corner].x - leg.radius, polygon[corner].x + leg.radius):
                if _at(leg.near, u) <= polygon[corner].y <= _at(leg.far, u):
                    low, high = min(low, u), max(high, u)
    return low, high


@helper
def _near_line(polygon: Records, corners: int, line: Linear, radius: float) -> Pair:
    """The range of u over which a line is within a radius of a convex polygon."""
    cosine, low, high = 1 / norm((1.0, line[1])), math.inf, -math.inf
    direction = cosine, line[1] * cosine
    for corner in range(corners):
        here, there = polygon[corner], polygon[corner + 1 if corner + 1 < corners else 0]
        p, q = (here.x, here.y - line[0]), (there.x, there.y - line[0])
        p, q = (dot(direction, p), cross(direction, p)), (dot(direction, q), cross(direction, q))
        if min(p[1], q[1]) >= radius or max(p[1], q[1]) <= -radius:
            continue
        if abs(p[1]) < radius:
            half = math.sqrt(radius * radius - p[1] * p[1])
            low, high = min(low, p[0] - half), max(high, p[0] + half)
        if p[1] != q[1]:
            edge = minus(q, p)
            for scale in (radius / norm(edge), -radius / norm(edge)):
                share = -(p[1] + scale * edge[0]) / edge[1]
                if 0 <= share <= 1:
                    at = p[0] - scale * edge[1] + share * edge[0]
                    low, high = min(low, at), max(high, at)
    return low * cosine, high * cosine
