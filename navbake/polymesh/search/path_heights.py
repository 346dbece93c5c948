"""Lays a route on the ground triangles of its corridor."""

import math

import numpy as np

from navbake.geometry.bvh import Aabb
from navbake.geometry.triangles import Triangle, closest_in_xy, relative_triangle
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors import (
    Pair,
    Triple,
    clamp01,
    clip_interval,
    cross,
    dot3,
    lerp,
    lerp3,
    minus,
    minus3,
    norm,
    row,
    set_row,
    xy,
)
from navbake.jit import helper, kernel
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.polymesh.search.path_buffers import BASE, FIRST_STEP, LINK, WALK
from navbake.polymesh.tolerances import BLUR
from navbake.settings import Up
from navbake.support.arrays import Floats, Ints

_ENTRY, _EXIT, _TRIANGLE = range(3)


def drape(base: QueryMesh, knots: Floats, steps: Ints) -> Floats:
    """A route's points, with one more wherever the ground bends, and two at a step. Links stay straight."""
    up: Up = "y" if base.detail.y_up else "z"
    walks = np.split(knots, np.flatnonzero(knots[:, LINK] != WALK) + 1)
    polygons = steps[:, BASE].copy()
    draped = [_drape_walk(base, to_z_up(walk[:, :3], up), walk[:, FIRST_STEP], polygons) for walk in walks]
    return from_z_up(np.concatenate(draped), up)


def _drape_walk(base: QueryMesh, points: Floats, first_steps: Floats, polygons: Ints) -> Floats:
    room = 256
    while True:
        draped = np.empty((room, 3))
        count = _drape(base, points, first_steps.astype(np.int32), polygons, np.empty((room, 3)), draped)
        if count >= 0:
            return draped[:count]
        room *= 4


@kernel
def _drape(mesh: QueryMesh, knots: Floats, first_steps: Ints, polygons: Ints, pieces: Floats, draped: Floats) -> int:
    """The number of points put in `draped`, or -1 when either it or `pieces` is too small."""
    blur, first = BLUR * mesh.detail.tolerance, 0
    set_row(draped, 0, row(knots, 0))
    for leg in range(len(knots) - 1):
        end, corridor = row(knots, leg + 1), polygons[first_steps[leg] : first_steps[leg + 1]]
        count = _drape_leg(mesh, xy(row(knots, leg)), xy(end), corridor, pieces, draped[first:])
        if count < 0:
            return -1
        height = draped[first + count - 1, 2]
        if leg < len(knots) - 2 and count > 1 and abs(height - end[2]) > blur:
            end = end[0], end[1], height  # At a step, a corner may have the height of a floor that is not walked on.
        first += max(_extend(draped[first:], count, end, blur) - 1, 1)
        set_row(draped, first, end)
    return first + 1


@helper
def _drape_leg(mesh: QueryMesh, a: Pair, b: Pair, corridor: Ints, pieces: Floats, draped: Floats) -> int:
    """Adds points after the first one of `draped`. Returns their count with it, or -1 for no room."""
    detail = mesh.detail
    blur = BLUR * detail.tolerance
    count, done, least = 1, 0.0, blur / max(norm(minus(b, a)), blur) / 4
    for step in range(len(corridor)):
        if step > 0 and corridor[step] == corridor[step - 1]:
            continue
        crossed = _cross_polygon(detail, corridor[step], _column(mesh, corridor[step], blur), a, b, pieces)
        if crossed < 0 or count + 2 * crossed + 1 > len(draped):
            return -1
        for _ in range(crossed):
            piece = _next_piece(pieces, crossed, done, least)
            if piece < 0:
                break
            entry, done = max(done, pieces[piece, _ENTRY]), pieces[piece, _EXIT]
            for share in (entry, done):
                point = _on_triangle(detail, int(pieces[piece, _TRIANGLE]), lerp(a, b, share))
                count = _extend(draped, count, point, blur)
    return count


@helper
def _column(mesh: QueryMesh, polygon: int, margin: float) -> Aabb:
    """The box round a polygon in plan, at every height."""
    x0, y0, x1, y1 = math.inf, math.inf, -math.inf, -math.inf
    index = first = mesh.detail.polygons[polygon].corner
    while True:
        corner = mesh.edges[index]
        x0, y0, x1, y1 = min(x0, corner.x), min(y0, corner.y), max(x1, corner.x), max(y1, corner.y)
        index = corner.next
        if index == first:
            return x0 - margin, y0 - margin, -math.inf, x1 + margin, y1 + margin, math.inf


@helper
def _cross_polygon(detail: DetailMesh, polygon: int, box: Aabb, a: Pair, b: Pair, pieces: Floats) -> int:
    """Lists the part of a leg that is over each triangle of a polygon. Returns their count, or -1 for no room."""
    tree, slack, count, index = detail.tree, detail.tolerance, 0, 0
    first, last = _part_within(box, a, b, 0.0, 1.0, 0.0)
    while index < len(tree):
        node = tree[index]
        low, high = _part_within((node.x0, node.y0, node.z0, node.x1, node.y1, node.z1), a, b, first, last, slack)
        index = index + 1 if low <= high else node.after
        if low <= high and node.item >= 0 and detail.owner[node.item] == polygon:
            triangle = relative_triangle(detail.triangles, node.item, (a[0], a[1], 0.0))
            low, high = _part_over(triangle, minus(b, a), low, high, slack)
            if low < high:
                if count == len(pieces):
                    return -1
                set_row(pieces, count, (low, high, float(node.item)))
                count += 1
    return count


@helper
def _part_within(box: Aabb, a: Pair, b: Pair, low: float, high: float, slack: float) -> Pair:
    """Narrows a range of shares of a leg to the part that is within a box, in plan."""
    x0, y0, _, x1, y1, _ = box
    low, high = clip_interval(low, high, a[0] - x0 + slack, b[0] - x0 + slack)
    low, high = clip_interval(low, high, x1 - a[0] + slack, x1 - b[0] + slack)
    low, high = clip_interval(low, high, a[1] - y0 + slack, b[1] - y0 + slack)
    return clip_interval(low, high, y1 - a[1] + slack, y1 - b[1] + slack)


@helper
def _part_over(triangle: Triangle, leg: Pair, low: float, high: float, slack: float) -> Pair:
    """Narrows a range of shares of a leg from the origin to the part that is over a triangle."""
    for corner in range(3):
        start = xy(triangle[corner])
        edge = minus(xy(triangle[(corner + 1) % 3]), start)
        at_start, at_end, margin = cross(start, edge), cross(edge, minus(leg, start)), slack * norm(edge)
        low, high = clip_interval(low, high, at_start + margin, at_end + margin)
    return low, high


@helper
def _next_piece(pieces: Floats, count: int, done: float, least: float) -> int:
    """Of the pieces that lead on from `done`, the one that starts first, and then reaches furthest; or -1."""
    best, best_entry = -1, math.inf
    for piece in range(count):
        entry = max(pieces[piece, _ENTRY], done)
        if pieces[piece, _EXIT] > entry + least:
            if entry < best_entry or (entry == best_entry and pieces[piece, _EXIT] > pieces[best, _EXIT]):
                best, best_entry = piece, entry
    return best


@helper
def _on_triangle(detail: DetailMesh, triangle: int, place: Pair) -> Triple:
    return (
        place[0],
        place[1],
        closest_in_xy(relative_triangle(detail.triangles, triangle, (place[0], place[1], 0.0)))[2],
    )


@helper
def _extend(points: Floats, count: int, point: Triple, blur: float) -> int:
    """Adds a point, unless it is the last one again. It replaces the last one if that does not bend the line."""
    last = row(points, count - 1)
    after = minus3(point, last)
    if dot3(after, after) <= blur * blur:
        return count
    if count > 1:
        before = minus3(row(points, count - 2), last)
        chord = minus3(after, before)
        off_line = lerp3(before, after, clamp01(-dot3(before, chord) / dot3(chord, chord)))
        count -= dot3(off_line, off_line) <= blur * blur
    set_row(points, count, point)
    return count + 1
