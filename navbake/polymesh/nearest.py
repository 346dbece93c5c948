"""Finds the ground near a point."""

import math

import numpy as np

from navbake.geometry.bvh import MAX_DEPTH, group_bit, next_overlap, squared_distance
from navbake.geometry.triangles import (
    Triangle,
    closest_in_xy,
    closest_in_xy_between,
    closest_on_triangle,
    relative_triangle,
)
from navbake.geometry.vectors import Triple, dot3, minus3, norm, plus3, point_from_z_up, point_to_z_up, row, set_row, xy
from navbake.jit import helper, kernel
from navbake.polymesh.query_mesh import BASE_ISLAND, DetailMesh, island_of
from navbake.polymesh.snap_extents import SnapExtents
from navbake.polymesh.tolerances import BLUR
from navbake.support.arrays import Floats, Ints

ANY_ISLAND = -1

Place = tuple[int, Triple]
"""A ground triangle, or -1 for none, and a point on it."""


def new_stack() -> Ints:
    """Room for one thread to walk the tree in."""
    return np.empty(MAX_DEPTH + 2, np.int32)


@kernel
def find_closest(detail: DetailMesh, stack: Ints, points: Floats, island: int, found: Floats, triangles: Ints) -> None:
    for index in range(len(points)):
        triangle, point = closest(detail, stack, point_to_z_up(row(points, index), detail.y_up), island, math.inf)
        triangles[index] = triangle
        set_row(found, index, point_from_z_up(point, detail.y_up))


@kernel
def find_islands(detail: DetailMesh, stack: Ints, points: Floats, extents: SnapExtents, islands: Ints) -> None:
    for index in range(len(points)):
        triangle, _ = snap(detail, stack, point_to_z_up(row(points, index), detail.y_up), extents)
        islands[index] = island_under(detail, triangle) if triangle >= 0 else -1


@kernel
def are_joined(detail: DetailMesh, stack: Ints, start: Triple, goal: Triple, extents: SnapExtents) -> bool:
    return snap_ends(detail, stack, point_to_z_up(start, detail.y_up), point_to_z_up(goal, detail.y_up), extents)[2]


@helper
def island_under(detail: DetailMesh, triangle: int) -> int:
    return island_of(detail, detail.owner[triangle])


@helper
def closest(detail: DetailMesh, stack: Ints, point: Triple, island: int, reach: float) -> Place:
    """The nearest ground within reach. A point that is on it already, up to rounding, is not moved."""
    tree, (x, y, z) = detail.tree, point
    groups = -1 if island == ANY_ISLAND else group_bit(detail.labels[island, BASE_ISLAND])
    best, triangle, offset, settled = reach * reach, -1, (0.0, 0.0, 0.0), detail.tolerance * detail.tolerance
    stack[0], waiting = 0, 1
    while waiting > 0 and (triangle < 0 or best > settled):
        waiting -= 1
        index = stack[waiting]
        gap = squared_distance(tree[index], x, y, z)
        while gap <= best and tree[index].groups & groups and tree[index].item < 0:
            near, far = index + 1, tree[index + 1].after
            gap, far_gap = squared_distance(tree[near], x, y, z), squared_distance(tree[far], x, y, z)
            if far_gap < gap:
                near, far, gap, far_gap = far, near, far_gap, gap
            index, stack[waiting] = near, far
            waiting += far_gap <= best
        item = tree[index].item
        if gap > best or item < 0:
            continue
        for piece in range(detail.pieces[item, 0], detail.pieces[item, 1]):
            seen = relative_triangle(detail.triangles, piece, point)
            if _plan_gap(seen) ** 2 <= best and (island == ANY_ISLAND or island_under(detail, piece) == island):
                tried = closest_on_triangle(seen)
                if dot3(tried, tried) < best:
                    best, triangle, offset = dot3(tried, tried), piece, tried
    return triangle, plus3(point, offset) if best > settled else point


@helper
def _plan_gap(triangle: Triangle) -> float:
    """The triangle is no nearer to the origin than this. Carving can leave thousands of pieces under one leaf."""
    a, b, c = triangle
    return max(min(a[0], b[0], c[0]), -max(a[0], b[0], c[0]), min(a[1], b[1], c[1]), -max(a[1], b[1], c[1]), 0.0)


@helper
def snap(detail: DetailMesh, stack: Ints, point: Triple, extents: SnapExtents) -> Place:
    """Where a start or a goal stands: the ground underfoot, or else the nearest ground in its window."""
    place = _underfoot(detail, point, extents)
    if place[0] >= 0:
        return place
    reach, above, below = extents.reach + detail.tolerance, extents.above, extents.below
    place = closest(detail, stack, point, ANY_ISLAND, reach + max(above, below))
    offset = minus3(place[1], point)
    if place[0] < 0 or (norm(xy(offset)) <= reach and -above <= offset[2] <= below):
        return place
    return _nearest_in_window(detail, point, extents)


@helper
def snap_ends(
    detail: DetailMesh, stack: Ints, start: Triple, goal: Triple, extents: SnapExtents
) -> tuple[Place, Place, bool]:
    """Where a route's start and goal stand, and whether that is on one island."""
    first, last = snap(detail, stack, start, extents), snap(detail, stack, goal, extents)
    if first[0] < 0 or last[0] < 0:
        return first, last, False
    if island_under(detail, first[0]) == island_under(detail, last[0]):
        return first, last, True
    # A point where two islands touch belongs to both.
    shared = closest(detail, stack, last[1], island_under(detail, first[0]), detail.tolerance)
    if shared[0] >= 0:
        return first, shared, True
    shared = closest(detail, stack, first[1], island_under(detail, last[0]), detail.tolerance)
    return (shared, last, True) if shared[0] >= 0 else (first, last, False)


@helper
def on_ground(detail: DetailMesh, polygon: int, point: Triple) -> Triple:
    """A point of a polygon's outline, at the height of that polygon's own ground."""
    tree, slack, (x, y, z) = detail.tree, BLUR * detail.tolerance, point
    box, least = (x - slack, y - slack, -math.inf, x + slack, y + slack, math.inf), math.inf
    index = next_overlap(tree, 0, box)
    while index < len(tree):
        for piece in range(detail.pieces[tree[index].item, 0], detail.pieces[tree[index].item, 1]):
            if detail.owner[piece] == polygon:
                offset = closest_in_xy(relative_triangle(detail.triangles, piece, (x, y, 0.0)))
                if norm(xy(offset)) < least:
                    least, z = norm(xy(offset)), offset[2]
        index = next_overlap(tree, index + 1, box)
    return x, y, z


@helper
def _underfoot(detail: DetailMesh, point: Triple, extents: SnapExtents) -> Place:
    """The ground straight below the point, or failing that, straight above it."""
    tree, slack, (x, y, z) = detail.tree, detail.tolerance, point
    drop, rise = extents.drop + slack, extents.rise + slack
    box = x - slack, y - slack, z - drop, x + slack, y + slack, z + rise
    best, triangle, height, index = math.inf, -1, 0.0, -1
    while best > slack:
        index = next_overlap(tree, index + 1, box)
        if index == len(tree):
            break
        for piece in range(detail.pieces[tree[index].item, 0], detail.pieces[tree[index].item, 1]):
            seen = relative_triangle(detail.triangles, piece, point)
            if _plan_gap(seen) > slack:
                continue
            offset = closest_in_xy(seen)
            if abs(offset[0]) <= slack and abs(offset[1]) <= slack and -drop <= offset[2] <= rise:
                rank = abs(offset[2]) if offset[2] <= extents.sunk else drop + offset[2]
                if rank < best:
                    best, triangle, height = rank, piece, offset[2]
    return triangle, (x, y, z + height if best > slack else z)


@helper
def _nearest_in_window(detail: DetailMesh, point: Triple, extents: SnapExtents) -> Place:
    """The nearest in plan of the ground that is at a height to stand on."""
    tree, slack, (x, y, z) = detail.tree, detail.tolerance, point
    reach, low, high = extents.reach + slack, -extents.above - slack, extents.below + slack
    triangle, offset, index = -1, (0.0, 0.0, math.inf), -1
    while True:
        index = next_overlap(tree, index + 1, (x - reach, y - reach, z + low, x + reach, y + reach, z + high))
        if index == len(tree):
            return triangle, plus3(point, offset)
        for piece in range(detail.pieces[tree[index].item, 0], detail.pieces[tree[index].item, 1]):
            a, b, c = relative_triangle(detail.triangles, piece, point)
            if max(a[2], b[2], c[2]) < low or min(a[2], b[2], c[2]) > high:
                continue
            tried = closest_in_xy_between((a, b, c), low, high)
            gap = norm(xy(tried))
            if gap <= reach and (gap < reach - 2 * slack or abs(tried[2]) < abs(offset[2])):
                reach, triangle, offset = gap + slack, piece, tried
