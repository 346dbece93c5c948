"""Finds the ground near a point."""

import math

import numpy as np

from navbake.geometry.bvh import MAX_DEPTH, group_bit, next_overlap, squared_gap
from navbake.geometry.triangles import Triangle, nearest, nearest_in_plan, nearest_in_plan_between, seen_from
from navbake.geometry.vectors import Triple, dot3, inner_point, level_point, minus3, norm, plan, plus3, row, set_row
from navbake.jit import helper, kernel
from navbake.polymesh.query_mesh import BASE_ISLAND, Ground, island_of
from navbake.polymesh.snap_extents import Window
from navbake.polymesh.tolerances import BLUR
from navbake.support.arrays import Floats, Ints

ANY_ISLAND = -1

Place = tuple[int, Triple]
"""A ground triangle, or -1 for none, and a point on it."""


def new_stack() -> Ints:
    """Room for one thread to walk the tree in."""
    return np.empty(MAX_DEPTH + 2, np.int32)


@kernel
def find_closest(ground: Ground, stack: Ints, points: Floats, island: int, found: Floats, triangles: Ints) -> None:
    for index in range(len(points)):
        triangle, point = closest(ground, stack, inner_point(row(points, index), ground.y_up), island, math.inf)
        triangles[index] = triangle
        set_row(found, index, level_point(point, ground.y_up))


@kernel
def find_islands(ground: Ground, stack: Ints, points: Floats, window: Window, islands: Ints) -> None:
    for index in range(len(points)):
        triangle, _ = snap(ground, stack, inner_point(row(points, index), ground.y_up), window)
        islands[index] = island_under(ground, triangle) if triangle >= 0 else -1


@kernel
def are_joined(ground: Ground, stack: Ints, start: Triple, goal: Triple, window: Window) -> bool:
    return snap_ends(ground, stack, inner_point(start, ground.y_up), inner_point(goal, ground.y_up), window)[2]


@helper
def island_under(ground: Ground, triangle: int) -> int:
    return island_of(ground, ground.owner[triangle])


@helper
def closest(ground: Ground, stack: Ints, point: Triple, island: int, reach: float) -> Place:
    """The nearest ground within reach. A point that is on it already, up to rounding, is not moved."""
    tree, (x, y, z) = ground.tree, point
    groups = -1 if island == ANY_ISLAND else group_bit(ground.labels[island, BASE_ISLAND])
    best, triangle, offset, settled = reach * reach, -1, (0.0, 0.0, 0.0), ground.tolerance * ground.tolerance
    stack[0], waiting = 0, 1
    while waiting > 0 and (triangle < 0 or best > settled):
        waiting -= 1
        index = stack[waiting]
        gap = squared_gap(tree[index], x, y, z)
        while gap <= best and tree[index].groups & groups and tree[index].item < 0:
            near, far = index + 1, tree[index + 1].after
            gap, far_gap = squared_gap(tree[near], x, y, z), squared_gap(tree[far], x, y, z)
            if far_gap < gap:
                near, far, gap, far_gap = far, near, far_gap, gap
            index, stack[waiting] = near, far
            waiting += far_gap <= best
        item = tree[index].item
        if gap > best or item < 0:
            continue
        for piece in range(ground.pieces[item, 0], ground.pieces[item, 1]):
            seen = seen_from(ground.triangles, piece, point)
            if _plan_gap(seen) ** 2 <= best and (island == ANY_ISLAND or island_under(ground, piece) == island):
                tried = nearest(seen)
                if dot3(tried, tried) < best:
                    best, triangle, offset = dot3(tried, tried), piece, tried
    return triangle, plus3(point, offset) if best > settled else point


@helper
def _plan_gap(triangle: Triangle) -> float:
    """The triangle is no nearer to the origin than this. Carving can leave thousands of pieces under one leaf."""
    a, b, c = triangle
    return max(min(a[0], b[0], c[0]), -max(a[0], b[0], c[0]), min(a[1], b[1], c[1]), -max(a[1], b[1], c[1]), 0.0)


@helper
def snap(ground: Ground, stack: Ints, point: Triple, window: Window) -> Place:
    """Where a start or a goal stands: the ground underfoot, or else the nearest ground in its window."""
    place = _underfoot(ground, point, window)
    if place[0] >= 0:
        return place
    reach, above, below = window.reach + ground.tolerance, window.above, window.below
    place = closest(ground, stack, point, ANY_ISLAND, reach + max(above, below))
    offset = minus3(place[1], point)
    if place[0] < 0 or (norm(plan(offset)) <= reach and -above <= offset[2] <= below):
        return place
    return _nearest_in_window(ground, point, window)


@helper
def snap_ends(ground: Ground, stack: Ints, start: Triple, goal: Triple, window: Window) -> tuple[Place, Place, bool]:
    """Where a route's start and goal stand, and whether that is on one island."""
    first, last = snap(ground, stack, start, window), snap(ground, stack, goal, window)
    if first[0] < 0 or last[0] < 0:
        return first, last, False
    if island_under(ground, first[0]) == island_under(ground, last[0]):
        return first, last, True
    # A point where two islands touch belongs to both.
    shared = closest(ground, stack, last[1], island_under(ground, first[0]), ground.tolerance)
    if shared[0] >= 0:
        return first, shared, True
    shared = closest(ground, stack, first[1], island_under(ground, last[0]), ground.tolerance)
    return (shared, last, True) if shared[0] >= 0 else (first, last, False)


@helper
def on_ground(ground: Ground, polygon: int, point: Triple) -> Triple:
    """A point of a polygon's outline, at the height of that polygon's own ground."""
    tree, slack, (x, y, z) = ground.tree, BLUR * ground.tolerance, point
    box, least = (x - slack, y - slack, -math.inf, x + slack, y + slack, math.inf), math.inf
    index = next_overlap(tree, 0, box)
    while index < len(tree):
        for piece in range(ground.pieces[tree[index].item, 0], ground.pieces[tree[index].item, 1]):
            if ground.owner[piece] == polygon:
                offset = nearest_in_plan(seen_from(ground.triangles, piece, (x, y, 0.0)))
                if norm(plan(offset)) < least:
                    least, z = norm(plan(offset)), offset[2]
        index = next_overlap(tree, index + 1, box)
    return x, y, z


@helper
def _underfoot(ground: Ground, point: Triple, window: Window) -> Place:
    """The ground straight below the point, or failing that, straight above it."""
    tree, slack, (x, y, z) = ground.tree, ground.tolerance, point
    drop, rise = window.drop + slack, window.rise + slack
    box = x - slack, y - slack, z - drop, x + slack, y + slack, z + rise
    best, triangle, height, index = math.inf, -1, 0.0, -1
    while best > slack:
        index = next_overlap(tree, index + 1, box)
        if index == len(tree):
            break
        for piece in range(ground.pieces[tree[index].item, 0], ground.pieces[tree[index].item, 1]):
            seen = seen_from(ground.triangles, piece, point)
            if _plan_gap(seen) > slack:
                continue
            offset = nearest_in_plan(seen)
            if abs(offset[0]) <= slack and abs(offset[1]) <= slack and -drop <= offset[2] <= rise:
                rank = abs(offset[2]) if offset[2] <= window.sunk else drop + offset[2]
                if rank < best:
                    best, triangle, height = rank, piece, offset[2]
    return triangle, (x, y, z + height if best > slack else z)


@helper
def _nearest_in_window(ground: Ground, point: Triple, window: Window) -> Place:
    """The nearest in plan of the ground that is at a height to stand on."""
    tree, slack, (x, y, z) = ground.tree, ground.tolerance, point
    reach, low, high = window.reach + slack, -window.above - slack, window.below + slack
    triangle, offset, index = -1, (0.0, 0.0, math.inf), -1
    while True:
        index = next_overlap(tree, index + 1, (x - reach, y - reach, z + low, x + reach, y + reach, z + high))
        if index == len(tree):
            return triangle, plus3(point, offset)
        for piece in range(ground.pieces[tree[index].item, 0], ground.pieces[tree[index].item, 1]):
            a, b, c = seen_from(ground.triangles, piece, point)
            if max(a[2], b[2], c[2]) < low or min(a[2], b[2], c[2]) > high:
                continue
            tried = nearest_in_plan_between((a, b, c), low, high)
            gap = norm(plan(tried))
            if gap <= reach and (gap < reach - 2 * slack or abs(tried[2]) < abs(offset[2])):
                reach, triangle, offset = gap + slack, piece, tried
