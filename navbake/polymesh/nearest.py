"""Finds the nearest point of the detail mesh through its BVH, and snaps starts and goals to it."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.bvh import MAX_DEPTH, next_overlap, squared_distance
from navbake.geometry.triangles import (
    Triangle,
    closest_in_xy,
    closest_in_xy_between,
    closest_on_triangle,
    is_outside_in_xy,
    relative_triangle,
)
from navbake.geometry.vectors import Triple, dot3, minus3, norm, plus3, point_from_z_up, point_to_z_up, row, set_row, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.query_mesh import GROUPS, DetailMesh, island_of
from navbake.polymesh.snap_extents import SnapExtents
from navbake.polymesh.tolerances import ROUNDING_MARGIN
from navbake.support.arrays import Floats, Ints

ANY_ISLAND = -1

GroundPoint = tuple[int, Triple]
"""A detail triangle, or -1 for none, and a point on it in the Z-up frame."""


class ReachedClusters(NamedTuple):
    """The polygons, or else the islands, that a flood came to: those whose mark has `reached_id == search_id`."""

    marks: Records
    search_id: int
    by_polygon: bool
    groups: int
    """The BVH groups that hold them."""


def new_stack() -> Ints:
    """One thread's stack for traversing the BVH."""
    return np.empty(MAX_DEPTH + 2, np.int32)


@kernel
def find_closest(detail: DetailMesh, stack: Ints, points: Floats, island: int, found: Floats, triangles: Ints) -> None:
    """Writes the nearest ground in 3D to each point, and its triangle or -1. Points are in the level's frame."""
    for index in range(len(points)):
        asked = point_to_z_up(row(points, index), detail.y_up)
        triangles[index], point = closest(detail, stack, asked, math.inf, island, None)
        set_row(found, index, point_from_z_up(point, detail.y_up))


@kernel
def find_island(detail: DetailMesh, stack: Ints, point: Triple, extents: SnapExtents) -> int:
    """The live island that a point in the level's frame snaps to, or -1."""
    triangle, _ = snap(detail, stack, point_to_z_up(point, detail.y_up), extents)
    return island_under(detail, triangle) if triangle >= 0 else -1


@kernel
def are_connected(detail: DetailMesh, stack: Ints, start: Triple, goal: Triple, extents: SnapExtents) -> bool:
    """Whether two points in the level's frame snap to one island."""
    return snap_ends(detail, stack, point_to_z_up(start, detail.y_up), point_to_z_up(goal, detail.y_up), extents)[2]


@helper
def island_under(detail: DetailMesh, triangle: int) -> int:
    return island_of(detail, detail.owner[triangle])


@helper
def closest(
    detail: DetailMesh, stack: Ints, point: Triple, radius: float, island: int, reached: ReachedClusters | None
) -> GroundPoint:
    """The nearest ground within a radius, by branch and bound. A point that is on it, up to rounding, is not moved.

    Either `island` or `reached` may narrow the ground that counts.
    """
    tree, (x, y, z) = detail.tree, point
    groups = -1 if island == ANY_ISLAND else detail.labels[island, GROUPS]
    if reached is not None:
        groups = reached.groups
    best, triangle, offset = radius * radius, -1, (0.0, 0.0, 0.0)  # `best`, `rounding` and the bounds are squared.
    stack[0], size, rounding = 0, 1, detail.tolerance * detail.tolerance
    while size > 0 and (triangle < 0 or best > rounding or reached is not None):
        size -= 1
        index = stack[size]
        bound = squared_distance(tree[index], x, y, z)
        while bound <= best and tree[index].groups & groups and tree[index].item < 0:
            near = tree[index].child
            far = tree[near].after
            bound, far_bound = squared_distance(tree[near], x, y, z), squared_distance(tree[far], x, y, z)
            if far_bound < bound:
                near, far, bound, far_bound = far, near, far_bound, bound
            index, stack[size] = near, far
            size += far_bound <= best
        item = tree[index].item
        if bound > best or item < 0:
            continue
        for piece in range(detail.pieces[item, 0], detail.pieces[item, 1]):
            relative = relative_triangle(detail.triangles, piece, point)
            if _xy_bound(relative) ** 2 <= best and _is_allowed(detail, piece, island, reached):
                tried = closest_on_triangle(relative)
                if dot3(tried, tried) < best:
                    best, triangle, offset = dot3(tried, tried), piece, tried
    return triangle, plus3(point, offset) if best > rounding else point


@helper
def _is_allowed(detail: DetailMesh, triangle: int, island: int, reached: ReachedClusters | None) -> bool:
    if reached is not None:
        cluster = detail.owner[triangle] if reached.by_polygon else island_under(detail, triangle)
        return bool(reached.marks[cluster].reached_id == reached.search_id)
    return island == ANY_ISLAND or island_under(detail, triangle) == island


@helper
def _xy_bound(triangle: Triangle) -> float:
    """A cheap lower bound of a triangle's distance from the origin. Carving can leave thousands under one leaf."""
    a, b, c = triangle
    return max(min(a[0], b[0], c[0]), -max(a[0], b[0], c[0]), min(a[1], b[1], c[1]), -max(a[1], b[1], c[1]), 0.0)


@helper
def snap(detail: DetailMesh, stack: Ints, point: Triple, extents: SnapExtents) -> GroundPoint:
    """Where a start or a goal stands: the ground straight below or above, or else the nearest within the extents."""
    found = _snap_vertically(detail, point, extents)
    if found[0] >= 0:
        return found
    radius, above, below = extents.radius + detail.tolerance, extents.above, extents.below
    found = closest(detail, stack, point, radius + max(above, below), ANY_ISLAND, None)
    offset = minus3(found[1], point)
    if found[0] < 0 or (norm(xy(offset)) <= radius and -above <= offset[2] <= below):
        return found
    return _nearest_in_extents(detail, point, extents)


@helper
def snap_ends(
    detail: DetailMesh, stack: Ints, start: Triple, goal: Triple, extents: SnapExtents
) -> tuple[GroundPoint, GroundPoint, bool]:
    """Where a path's start and goal stand, and whether that is on one island."""
    first, last = snap(detail, stack, start, extents), snap(detail, stack, goal, extents)
    if first[0] < 0 or last[0] < 0:
        return first, last, False
    if island_under(detail, first[0]) == island_under(detail, last[0]):
        return first, last, True
    # A point where two islands touch belongs to both.
    shared = closest(detail, stack, last[1], detail.tolerance, island_under(detail, first[0]), None)
    if shared[0] >= 0:
        return first, shared, True
    shared = closest(detail, stack, first[1], detail.tolerance, island_under(detail, last[0]), None)
    return (shared, last, True) if shared[0] >= 0 else (first, last, False)


@helper
def prefer_included(detail: DetailMesh, costs: Floats, at: GroundPoint) -> GroundPoint:
    """Gives a point on the border of excluded ground the triangle on the other side. `costs` are by zone."""
    if at[0] < 0 or costs[detail.polygons[detail.owner[at[0]]].zone] < math.inf:
        return at
    tree, slack, (x, y, z) = detail.tree, detail.tolerance, at[1]
    box = x - slack, y - slack, z - slack, x + slack, y + slack, z + slack
    index = next_overlap(tree, 0, box)
    while index < len(tree):
        for triangle in range(detail.pieces[tree[index].item, 0], detail.pieces[tree[index].item, 1]):
            offset = closest_on_triangle(relative_triangle(detail.triangles, triangle, at[1]))
            if dot3(offset, offset) <= slack * slack and costs[detail.polygons[detail.owner[triangle]].zone] < math.inf:
                return triangle, at[1]
        index = next_overlap(tree, index + 1, box)
    return at


@helper
def on_ground(detail: DetailMesh, polygon: int, point: Triple) -> Triple:
    """A point on a polygon's boundary, moved to the height of that polygon's own detail triangles."""
    tree, slack, (x, y, z) = detail.tree, ROUNDING_MARGIN * detail.tolerance, point
    box, best = (x - slack, y - slack, -math.inf, x + slack, y + slack, math.inf), math.inf
    index = next_overlap(tree, 0, box)
    while index < len(tree):
        for piece in range(detail.pieces[tree[index].item, 0], detail.pieces[tree[index].item, 1]):
            if detail.owner[piece] == polygon:
                offset = closest_in_xy(relative_triangle(detail.triangles, piece, (x, y, 0.0)))
                if norm(xy(offset)) < best:
                    best, z = norm(xy(offset)), offset[2]
        index = next_overlap(tree, index + 1, box)
    return x, y, z


@helper
def _snap_vertically(detail: DetailMesh, point: Triple, extents: SnapExtents) -> GroundPoint:
    """The ground straight below the point, or failing that, straight above it."""
    tree, slack, (x, y, z) = detail.tree, detail.tolerance, point
    down, up = extents.straight_down + slack, extents.straight_up + slack
    box = x - slack, y - slack, z - down, x + slack, y + slack, z + up
    best, triangle, height, index = math.inf, -1, 0.0, -1
    while best > slack:
        index = next_overlap(tree, index + 1, box)
        if index == len(tree):
            break
        for piece in range(detail.pieces[tree[index].item, 0], detail.pieces[tree[index].item, 1]):
            relative = relative_triangle(detail.triangles, piece, point)
            if is_outside_in_xy(relative, 2 * slack):
                continue
            offset = closest_in_xy(relative)
            if abs(offset[0]) <= slack and abs(offset[1]) <= slack and -down <= offset[2] <= up:
                score = abs(offset[2]) if offset[2] <= extents.overhead else down + offset[2]
                if score < best:
                    best, triangle, height = score, piece, offset[2]
    return triangle, (x, y, z + height if best > slack else z)


@helper
def _nearest_in_extents(detail: DetailMesh, point: Triple, extents: SnapExtents) -> GroundPoint:
    """Of the ground within the extents, the nearest in plan; in a tie, the nearest in height."""
    tree, slack, (x, y, z) = detail.tree, detail.tolerance, point
    radius, low, high = extents.radius + slack, -extents.above - slack, extents.below + slack
    triangle, offset, index = -1, (0.0, 0.0, math.inf), -1
    while True:
        index = next_overlap(tree, index + 1, (x - radius, y - radius, z + low, x + radius, y + radius, z + high))
        if index == len(tree):
            return triangle, plus3(point, offset)
        for piece in range(detail.pieces[tree[index].item, 0], detail.pieces[tree[index].item, 1]):
            a, b, c = relative_triangle(detail.triangles, piece, point)
            if max(a[2], b[2], c[2]) < low or min(a[2], b[2], c[2]) > high:
                continue
            tried = closest_in_xy_between((a, b, c), low, high)
            distance = norm(xy(tried))
            if distance <= radius and (distance < radius - 2 * slack or abs(tried[2]) < abs(offset[2])):
                radius, triangle, offset = distance + slack, piece, tried
