"""Snaps links to the mesh, and cuts wide ones into parts wherever either end passes from one polygon to another."""

import math
from typing import NamedTuple

from navbake.geometry.bvh import next_overlap
from navbake.geometry.heap import Heap, pop, push
from navbake.geometry.triangles import closest_in_xy, closest_on_triangle, relative_triangle
from navbake.geometry.vectors import (
    Triple,
    clamp01,
    cross,
    distance3,
    dot,
    dot3,
    lerp3,
    minus,
    minus3,
    norm,
    plus3,
    row,
    xy,
)
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.half_edges import distance_outside
from navbake.polymesh.links.table import side_point
from navbake.polymesh.nearest import ANY_ISLAND, GroundPoint, closest, snap
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.polymesh.tolerances import LINK_BEND, ROUNDING_MARGIN
from navbake.support.arrays import Flags, Ints

_BISECTIONS = 40
_NEAR_END = 1e-3


class AttachScratch(NamedTuple):
    stack: Ints
    cuts: Heap
    """The values of t at which a link may pass to another triangle."""


class _LinkEnd(NamedTuple):
    a: Triple
    b: Triple
    snap: float
    plan_snap: float


@kernel
def attach_links(
    mesh: QueryMesh, links: Records, rows: Ints, scratch: AttachScratch, grounded: Flags, out: Records
) -> int:
    """Writes the sides of these links, and in `grounded`, (rows, 2), whether each end finds any ground.

    Returns the count of sides, which is `len(out)` or more if `out` or `scratch` is too small.
    """
    count = 0
    for slot in range(len(rows)):
        link = links[rows[slot]]
        start = _link_end(mesh.detail, _triple(link.start_a), _triple(link.start_b), link)
        end = _link_end(mesh.detail, _triple(link.end_a), _triple(link.end_b), link)
        cuts = _add_cuts(mesh.detail, end, scratch.cuts, _add_cuts(mesh.detail, start, scratch.cuts, 0))
        if cuts == len(scratch.cuts) or count + 2 * cuts + 2 > len(out):
            return max(len(out), count + 2 * cuts + 2)
        first, low, grounded[slot, 0], grounded[slot, 1] = count, 0.0, False, False
        for left in range(cuts, -1, -1):
            high = scratch.cuts[0].key if left else 1.0
            if left:
                pop(scratch.cuts, left)
            if high - low > 1e-12:
                count = _add_part(mesh.detail, scratch.stack, start, end, (low, high), grounded[slot], out, count)
                count -= 2 * (count >= first + 4 and _merge_parts(out, count - 4, mesh.detail.tolerance))
                low = high
        for side in range(first, count):
            _finish_side(mesh, out[side], out[side ^ 1], rows[slot])
    return count


@helper
def _triple(point: Record) -> Triple:
    return point[0], point[1], point[2]


@helper
def _link_end(detail: DetailMesh, a: Triple, b: Triple, link: Record) -> _LinkEnd:
    """It gets `plan_snap` only if the bake left no ground within `snap`. An obstacle earns it no more reach."""
    reach = link.snap + detail.tolerance
    for t in (0.0, 0.5, 1.0):
        if link.plan_snap > link.snap and not _is_near_baked(detail, lerp3(a, b, t), reach):
            return _LinkEnd(a, b, reach, link.plan_snap)
    return _LinkEnd(a, b, reach, 0.0)


@helper
def _is_near_baked(detail: DetailMesh, point: Triple, reach: float) -> bool:
    """Whether a triangle is within reach, as it was before any carving."""
    x, y, z = point
    box = x - reach, y - reach, z - reach, x + reach, y + reach, z + reach
    index = next_overlap(detail.tree, 0, box)
    while index < len(detail.tree):
        offset = closest_on_triangle(relative_triangle(detail.triangles, detail.tree[index].item, point))
        if dot3(offset, offset) <= reach * reach:
            return True
        index = next_overlap(detail.tree, index + 1, box)
    return False


@helper
def _add_cuts(detail: DetailMesh, end: _LinkEnd, cuts: Heap, count: int) -> int:
    """Adds each t at which a segment crosses an edge of a triangle near it, or passes a corner. Returns the count."""
    (ax, ay, az), (bx, by, bz), reach, tree = end.a, end.b, max(end.snap, end.plan_snap), detail.tree
    low, high = (min(ax, bx), min(ay, by), min(az, bz)), (max(ax, bx), max(ay, by), max(az, bz))
    box = low[0] - reach, low[1] - reach, low[2] - end.snap, high[0] + reach, high[1] + reach, high[2] + end.snap
    along = bx - ax, by - ay
    length = norm(along)
    index = next_overlap(tree, 0, box) if length > 0 else len(tree)
    while index < len(tree):
        for piece in range(detail.pieces[tree[index].item, 0], detail.pieces[tree[index].item, 1]):
            for corner in range(3):
                p = minus(xy(row(detail.triangles[piece], corner)), (ax, ay))
                q = minus(xy(row(detail.triangles[piece], (corner + 1) % 3)), (ax, ay))
                p_t, q_t = dot(p, along) / dot(along, along), dot(q, along) / dot(along, along)
                p_off, q_off = cross(along, p) / length, cross(along, q) / length
                if abs(p_off) <= reach:
                    count = _add_cut(cuts, count, p_t)
                if p_off * q_off < 0:
                    count = _add_cut(cuts, count, p_t + (q_t - p_t) * p_off / (p_off - q_off))
        index = next_overlap(tree, index + 1, box)
    return count


@helper
def _add_cut(cuts: Heap, count: int, t: float) -> int:
    if not 0 < t < 1 or count == len(cuts):
        return count
    push(cuts, count, t, 0)
    return count + 1


@helper
def _add_part(
    detail: DetailMesh,
    stack: Ints,
    start: _LinkEnd,
    end: _LinkEnd,
    interval: tuple[float, float],
    grounded: Flags,
    out: Records,
    count: int,
) -> int:
    """Appends the two sides for an interval of t between two cuts, if both ends find ground in it."""
    low, high = interval
    is_wide = start.a != start.b or end.a != end.b
    for share in (0.5, _NEAR_END, 1 - _NEAR_END):
        t = low + share * (high - low)
        first, last = _ground(detail, stack, start, t), _ground(detail, stack, end, t)
        grounded[0], grounded[1] = grounded[0] or first[0] >= 0, grounded[1] or last[0] >= 0
        if first[0] >= 0 and last[0] >= 0:
            low = _last_within(detail, end, last[0], t, _last_within(detail, start, first[0], t, low))
            high = _last_within(detail, end, last[0], t, _last_within(detail, start, first[0], t, high))
            _set_side(detail, out[count], start, first, low, high)
            _set_side(detail, out[count + 1], end, last, low, high)
            return count + 2
        if not is_wide:
            break
    return count


@helper
def _ground(detail: DetailMesh, stack: Ints, end: _LinkEnd, t: float) -> GroundPoint:
    point = lerp3(end.a, end.b, t)
    found = closest(detail, stack, point, end.snap, ANY_ISLAND, None)
    if found[0] >= 0 or end.plan_snap == 0:
        return found
    return snap(detail, stack, point, SnapExtents(end.plan_snap, end.snap, end.snap, 0.0, 0.0, 0.0))


@helper
def _offset(detail: DetailMesh, end: _LinkEnd, triangle: int, t: float) -> Triple:
    """From the point at t to the nearest of a triangle in plan."""
    return closest_in_xy(relative_triangle(detail.triangles, triangle, lerp3(end.a, end.b, t)))


@helper
def _last_within(detail: DetailMesh, end: _LinkEnd, triangle: int, inside: float, outside: float) -> float:
    """The t nearest to `outside` at which a triangle is within reach, as it is at `inside`."""
    t = outside
    for _ in range(_BISECTIONS):
        offset = _offset(detail, end, triangle, t)
        if end.a == end.b or (norm(xy(offset)) <= max(end.snap, end.plan_snap) and abs(offset[2]) <= 2 * end.snap):
            if t == outside:
                return t
            inside = t
        else:
            outside = t
        t = (inside + outside) / 2
    return inside


@helper
def _set_side(detail: DetailMesh, side: Record, end: _LinkEnd, ground: GroundPoint, low: float, high: float) -> None:
    a = b = ground[1]
    if end.a != end.b:
        a = plus3(lerp3(end.a, end.b, low), _offset(detail, end, ground[0], low))
        b = plus3(lerp3(end.a, end.b, high), _offset(detail, end, ground[0], high))
    side.ax, side.ay, side.az = a
    side.bx, side.by, side.bz = b
    side.polygon, side.length, side.slack = detail.owner[ground[0]], high - low, 0.0  # Until `_finish_side`.


@helper
def _merge_parts(sides: Records, first: int, tolerance: float) -> bool:
    """Extends a part over the next, if that continues it in the same polygons, nearly straight and at one pace.

    Until they are finished, `length` is that of the sides' intervals of t, and `slack` how far merging has moved them.
    """
    t = sides[first].length / (sides[first].length + sides[first + 2].length)
    allowed = LINK_BEND * distance3(side_point(sides[first], 1.0), side_point(sides[first + 1], 1.0))
    moved = sides[first].slack
    for index in (first, first + 1):
        one, other = sides[index], sides[index + 2]
        if one.polygon != other.polygon:
            return False
        joint = lerp3(side_point(one, 0.0), side_point(other, 1.0), t)
        moved += max(distance3(joint, side_point(one, 1.0)), distance3(joint, side_point(other, 0.0)))
    if moved > allowed + ROUNDING_MARGIN * tolerance:
        return False
    for index in (first, first + 1):
        one, other = sides[index], sides[index + 2]
        one.bx, one.by, one.bz, one.length, one.slack = other.bx, other.by, other.bz, one.length + other.length, moved
    return True


@helper
def _finish_side(mesh: QueryMesh, side: Record, other: Record, link: int) -> None:
    a, b = side_point(side, 0.0), side_point(side, 1.0)
    length, edge = norm(minus(xy(b), xy(a))), mesh.detail.polygons[side.polygon].edge
    side.link, side.length, side.ux, side.uy = link, 0.0, 1.0, 0.0
    if length > ROUNDING_MARGIN * mesh.detail.tolerance:
        side.length, side.ux, side.uy = length, (b[0] - a[0]) / length, (b[1] - a[1]) / length
    side.slack = max(distance_outside(mesh.edges, edge, xy(a)), distance_outside(mesh.edges, edge, xy(b)))
    first, last = minus3(side_point(other, 0.0), a), minus3(side_point(other, 1.0), b)
    step = minus3(last, first)
    shortest = lerp3(first, last, clamp01(-dot3(first, step) / dot3(step, step)))
    side.least_length = math.sqrt(dot3(shortest, shortest))
