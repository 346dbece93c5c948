"""Gives a path its heights: clips each segment to the detail triangles of its corridor, and follows those."""

import math

import numpy as np

from navbake.geometry.bvh import Aabb
from navbake.geometry.clip import clip_segment_to_triangle
from navbake.geometry.trajectory import STRAIGHT, trajectory
from navbake.geometry.triangles import closest_in_xy, relative_triangle
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors import (
    Pair,
    Triple,
    clamp01,
    clip_interval,
    dot3,
    lerp,
    lerp3,
    minus,
    minus3,
    norm,
    row,
    row_xy,
    set_row,
    xy,
)
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.polymesh.search.path_buffers import BASE, NO_LINK
from navbake.polymesh.tolerances import ROUNDING_MARGIN
from navbake.settings import Up
from navbake.support.arrays import Floats, Ints

_CROSSING = layout(entry="f8", exit="f8", triangle="i8")
"""The interval of t in which a segment is over a detail triangle."""


def ground_points(base: QueryMesh, waypoints: Records, corridor: Ints) -> Floats:
    """A path's points, with one more wherever the ground bends, and two at a step. Links follow their arcs.

    `base` is the uncarved mesh. The one or more waypoints, and the result, are in the level's frame.
    """
    up: Up = "y" if base.detail.y_up else "z"
    polygons, capacity = corridor[:, BASE].copy(), 256
    parts: list[Floats] = []
    arc = STRAIGHT
    for walk in np.split(waypoints, np.flatnonzero(waypoints["link"] != NO_LINK) + 1):
        points, starts, count = to_z_up(walk["point"], up), walk["corridor_start"].copy(), -1
        while count < 0:
            out = np.empty((capacity, 3))
            count = _follow_ground(base, points, starts, polygons, np.empty(capacity, _CROSSING), out)
            capacity *= 4 if count < 0 else 1
        if parts:
            parts.append(trajectory(parts[-1][-1], out[0], arc, 2)[1:-1])
        parts.append(out[:count])
        arc = walk["arc"][-1].tolist()
    return from_z_up(np.concatenate(parts), up)


@kernel
def _follow_ground(
    mesh: QueryMesh, points: Floats, corridor_starts: Ints, polygons: Ints, crossings: Records, out: Floats
) -> int:
    """Writes the ground points of a path with no links. Returns their count, or -1 if a buffer is too small."""
    tolerance, first = ROUNDING_MARGIN * mesh.detail.tolerance, 0
    set_row(out, 0, row(points, 0))
    for segment in range(len(points) - 1):
        end, corridor = row(points, segment + 1), polygons[corridor_starts[segment] : corridor_starts[segment + 1]]
        count = _follow_segment(mesh, row_xy(points, segment), xy(end), corridor, crossings, out[first:])
        if count < 0:
            return -1
        height = out[first + count - 1, 2]
        if segment < len(points) - 2 and count > 1 and abs(height - end[2]) > tolerance:
            end = end[0], end[1], height  # At a step, a vertex may have the height of the side that is not walked on.
        first += max(_append(out[first:], count, end, tolerance) - 1, 1)
        set_row(out, first, end)
    return first + 1


@helper
def _follow_segment(mesh: QueryMesh, a: Pair, b: Pair, corridor: Ints, crossings: Records, out: Floats) -> int:
    """Appends the ground points from a to b after `out[0]`. Returns their count with it, or -1 for a full buffer."""
    detail = mesh.detail
    tolerance = ROUNDING_MARGIN * detail.tolerance
    count, done_t, min_advance = 1, 0.0, tolerance / max(norm(minus(b, a)), tolerance) / 4
    for step in range(len(corridor)):
        if step > 0 and corridor[step] == corridor[step - 1]:
            continue
        listed = _list_crossings(detail, corridor[step], _xy_bounds(mesh, corridor[step], tolerance), a, b, crossings)
        if listed < 0 or count + 2 * listed + 1 > len(out):
            return -1
        for _ in range(listed):
            index = _next_crossing(crossings, listed, done_t, min_advance)
            if index < 0:
                break
            entry, done_t = max(done_t, crossings[index].entry), crossings[index].exit
            for t in (entry, done_t):
                x, y = lerp(a, b, t)
                z = closest_in_xy(relative_triangle(detail.triangles, crossings[index].triangle, (x, y, 0.0)))[2]
                count = _append(out, count, (x, y, z), tolerance)
    return count


@helper
def _xy_bounds(mesh: QueryMesh, polygon: int, margin: float) -> Aabb:
    """The box round a polygon in plan, at every height."""
    x0, y0, x1, y1 = math.inf, math.inf, -math.inf, -math.inf
    index = first = mesh.detail.polygons[polygon].edge
    while True:
        edge = mesh.edges[index]
        x0, y0, x1, y1 = min(x0, edge.x), min(y0, edge.y), max(x1, edge.x), max(y1, edge.y)
        index = edge.next
        if index == first:
            return x0 - margin, y0 - margin, -math.inf, x1 + margin, y1 + margin, math.inf


@helper
def _list_crossings(detail: DetailMesh, polygon: int, box: Aabb, a: Pair, b: Pair, crossings: Records) -> int:
    """Lists where the segment a-b crosses each triangle of a polygon. Returns their count, or -1 for a full buffer."""
    tree, slack, count, index = detail.tree, detail.tolerance, 0, detail.polygons[polygon].root
    first, last = _clip_to_box(box, a, b, 0.0, 1.0, 0.0)
    end = tree[index].after
    while index < end:
        node = tree[index]
        low, high = _clip_to_box((node.x0, node.y0, node.z0, node.x1, node.y1, node.z1), a, b, first, last, slack)
        index = index + 1 if low <= high else node.after
        if low <= high and node.item >= 0 and detail.owner[node.item] == polygon:
            p, q, r = relative_triangle(detail.triangles, node.item, (a[0], a[1], 0.0))
            low, high = clip_segment_to_triangle(low, high, (0.0, 0.0), minus(b, a), xy(p), xy(q), xy(r), slack)
            if low < high:
                if count == len(crossings):
                    return -1
                crossings[count].entry, crossings[count].exit, crossings[count].triangle = low, high, node.item
                count += 1
    return count


@helper
def _clip_to_box(box: Aabb, a: Pair, b: Pair, low: float, high: float, slack: float) -> Pair:
    """Clips an interval of t on the segment a-b to a box, in plan."""
    x0, y0, _, x1, y1, _ = box
    low, high = clip_interval(low, high, a[0] - x0 + slack, b[0] - x0 + slack)
    low, high = clip_interval(low, high, x1 - a[0] + slack, x1 - b[0] + slack)
    low, high = clip_interval(low, high, a[1] - y0 + slack, b[1] - y0 + slack)
    return clip_interval(low, high, y1 - a[1] + slack, y1 - b[1] + slack)


@helper
def _next_crossing(crossings: Records, count: int, done_t: float, min_advance: float) -> int:
    """Of the crossings that go beyond `done_t`, the one that starts first, and then ends last; or -1."""
    best, best_entry = -1, math.inf
    for index in range(count):
        entry, end = max(crossings[index].entry, done_t), crossings[index].exit
        if end > entry + min_advance and (entry < best_entry or (entry == best_entry and end > crossings[best].exit)):
            best, best_entry = index, entry
    return best


@helper
def _append(points: Floats, count: int, point: Triple, tolerance: float) -> int:
    """Appends a point unless it repeats the last one, which it replaces if that is collinear. Returns the new count."""
    last = row(points, count - 1)
    after = minus3(point, last)
    if dot3(after, after) <= tolerance * tolerance:
        return count
    if count > 1:
        before = minus3(row(points, count - 2), last)
        chord = minus3(after, before)
        off_line = lerp3(before, after, clamp01(-dot3(before, chord) / dot3(chord, chord)))
        count -= dot3(off_line, off_line) <= tolerance * tolerance
    set_row(points, count, point)
    return count + 1
