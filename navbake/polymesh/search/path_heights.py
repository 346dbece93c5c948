"""Gives a path its heights: clips each segment to the detail triangles of its corridor, and follows those."""

import math

import numpy as np

from navbake.geometry.clip import clip_segment_to_triangle
from navbake.geometry.trajectory import STRAIGHT, trajectory
from navbake.geometry.triangles import closest_in_xy, relative_triangle
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors import (
    Pair,
    Triple,
    clamp01,
    cross,
    distance,
    dot,
    dot3,
    lerp,
    lerp3,
    minus,
    minus3,
    row,
    row_xy,
    set_row,
    xy,
)
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.polymesh.search.path_buffers import BASE, NO_LINK
from navbake.polymesh.tolerances import ROUNDING_MARGIN
from navbake.settings import Up
from navbake.support.arrays import Floats, Ints

CROSSING = layout(entry="f8", exit="f8", triangle="i8")
"""The interval of t in which a segment is over a detail triangle."""


def most_triangles(detail: DetailMesh, corridor: Ints | None = None) -> int:
    """Of any polygon, or any of a corridor. So many crossings always fit."""
    rows = slice(None) if corridor is None else corridor[:, BASE]
    return int((detail.polygons["end_triangle"][rows] - detail.polygons["first_triangle"][rows]).max(initial=0))


def ground_points(base: QueryMesh, waypoints: Records, corridor: Ints) -> Floats:
    """A path's points, with one more wherever the ground bends, and two at a step. Links follow their arcs.

    `base` is the uncarved mesh. The one or more waypoints, and the result, are in the level's frame.
    """
    up: Up = "y" if base.detail.y_up else "z"
    polygons, capacity = corridor[:, BASE].copy(), 256 + 4 * len(corridor)
    crossings = np.empty(most_triangles(base.detail, corridor), CROSSING)
    parts: list[Floats] = []
    arc = STRAIGHT
    for walk in np.split(waypoints, np.flatnonzero(waypoints["link"] != NO_LINK) + 1):
        points, starts, count = to_z_up(walk["point"], up), walk["corridor_start"].copy(), -1
        while count < 0:
            out = np.empty((capacity, 3))
            count = _follow_ground(base.detail, points, starts, polygons, crossings, out)
            capacity *= 4 if count < 0 else 1
        if parts:
            parts.append(trajectory(parts[-1][-1], out[0], arc, 2)[1:-1])
        parts.append(out[:count])
        arc = walk["arc"][-1].tolist()
    return from_z_up(np.concatenate(parts), up)


@kernel
def _follow_ground(
    detail: DetailMesh, points: Floats, corridor_starts: Ints, polygons: Ints, crossings: Records, out: Floats
) -> int:
    """Writes the ground points of a path with no links. Returns their count, or -1 if `out` is too small."""
    tolerance, first = ROUNDING_MARGIN * detail.tolerance, 0
    set_row(out, 0, row(points, 0))
    for segment in range(len(points) - 1):
        end, corridor = row(points, segment + 1), polygons[corridor_starts[segment] : corridor_starts[segment + 1]]
        count = _follow_segment(detail, row_xy(points, segment), xy(end), corridor, crossings, out[first:])
        if count < 0:
            return -1
        height = out[first + count - 1, 2]
        if segment < len(points) - 2 and count > 1 and abs(height - end[2]) > tolerance:
            end = end[0], end[1], height  # At a step, a vertex may have the height of the side that is not walked on.
        first += max(_append(out[first:], count, end, tolerance) - 1, 1)
        set_row(out, first, end)
    return first + 1


@helper
def _follow_segment(detail: DetailMesh, a: Pair, b: Pair, corridor: Ints, crossings: Records, out: Floats) -> int:
    """Appends the ground points from a to b after `out[0]`. Returns their count with it, or -1 for a full buffer."""
    count, done_t, tolerance = 1, 0.0, ROUNDING_MARGIN * detail.tolerance
    for step in range(len(corridor)):
        if step > 0 and corridor[step] == corridor[step - 1]:
            continue
        listed = list_crossings(detail, corridor[step], a, b, (done_t, 1.0), crossings)
        if count + 2 * listed + 1 > len(out):
            return -1
        for _ in range(listed):
            index = next_crossing(detail, crossings, listed, done_t, distance(a, b))
            if index < 0:
                break
            entry, done_t = max(done_t, crossings[index].entry), crossings[index].exit
            for t in (entry, done_t):
                count = _append(out, count, crossing_point(detail, crossings[index], a, b, t), tolerance)
    return count


@helper
def list_crossings(detail: DetailMesh, polygon: int, a: Pair, b: Pair, interval: Pair, crossings: Records) -> int:
    """Lists where an interval of t on a-b crosses each triangle of a base polygon. Returns their count."""
    triangles, along, count = detail.triangles, minus(b, a), 0
    margin = detail.tolerance * (abs(along[0]) + abs(along[1]))
    first, last = interval[0] * dot(along, along) - margin, interval[1] * dot(along, along) + margin
    for triangle in range(detail.polygons[polygon].first_triangle, detail.polygons[polygon].end_triangle):
        corners = relative_triangle(triangles, triangle, (a[0], a[1], 0.0))
        p, q, r = xy(corners[0]), xy(corners[1]), xy(corners[2])
        if _misses(cross(along, p), cross(along, q), cross(along, r), -margin, margin):
            continue
        if not _misses(dot(along, p), dot(along, q), dot(along, r), first, last):
            low, high = clip_segment_to_triangle(interval[0], interval[1], (0.0, 0.0), along, p, q, r, detail.tolerance)
            if low < high:
                crossings[count].entry, crossings[count].exit, crossings[count].triangle = low, high, triangle
                count += 1
    return count


@helper
def _misses(p: float, q: float, r: float, low: float, high: float) -> bool:
    return ((p < low) & (q < low) & (r < low)) | ((p > high) & (q > high) & (r > high))


@helper
def next_crossing(detail: DetailMesh, crossings: Records, count: int, done_t: float, length: float) -> int:
    """Of the crossings that go beyond `done_t`, the one that starts first, and then ends last; or -1."""
    tolerance = ROUNDING_MARGIN * detail.tolerance
    best, best_entry, min_advance = -1, math.inf, tolerance / max(length, tolerance) / 4
    for index in range(count):
        entry, end = max(crossings[index].entry, done_t), crossings[index].exit
        if end > entry + min_advance and (entry < best_entry or (entry == best_entry and end > crossings[best].exit)):
            best, best_entry = index, entry
    return best


@helper
def crossing_point(detail: DetailMesh, crossing: Record, a: Pair, b: Pair, t: float) -> Triple:
    """The point at t on a-b, at the height of a crossing's triangle."""
    x, y = lerp(a, b, t)
    return x, y, closest_in_xy(relative_triangle(detail.triangles, crossing.triangle, (x, y, 0.0)))[2]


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
