"""Kernels for walking straight: raycasts, sliding along walls, and whether a path's legs are still there."""

import math

import numpy as np

from navbake.geometry.vectors import (
    Pair,
    Triple,
    clamp01,
    dot,
    lerp,
    minus,
    norm,
    origin_distance,
    point_from_z_up,
    point_to_z_up,
    row,
    xy,
)
from navbake.jit import helper, kernel
from navbake.polymesh.local.segment_walk import slack_of, sweep
from navbake.polymesh.local.visited import FIRST_ROOM, Flood, add, add_all_at, ground_in, has, is_full, is_open
from navbake.polymesh.nearest import snap
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Flags, Floats, Ints

_NO_NORMAL = 0.0, 0.0, 0.0


@kernel
def cast_ray(
    mesh: QueryMesh, stack: Ints, start: Triple, end: Triple, extents: SnapExtents, prices: Floats
) -> tuple[bool, Triple, Triple, float]:
    """The fields of a `Ray`."""
    detail, slack = mesh.detail, slack_of(mesh)
    triangle, a = snap(detail, stack, point_to_z_up(start, detail.y_up), extents)
    if triangle < 0:
        return False, start, _NO_NORMAL, 0.0
    b = point_to_z_up(end, detail.y_up)
    flood, share, wall = _walk(mesh, detail.owner[triangle], a, xy(b), prices, 4 * detail.tolerance)
    point = ground_in(detail, flood, lerp(xy(a), xy(b), share) if share < 1 else xy(b), b[2], 2 * slack)[1]
    normal = _NO_NORMAL
    if wall >= 0:
        edge = minus(*_wall_ends(mesh, wall))
        normal = point_from_z_up((edge[1] / norm(edge), (0.0 - edge[0]) / norm(edge), 0.0), detail.y_up)
    clear = share == 1 and _is_floor_of(detail, stack, flood, point, b, extents, slack)
    return clear, point_from_z_up(point, detail.y_up), normal, share


@kernel
def slide(
    mesh: QueryMesh, stack: Ints, start: Triple, end: Triple, extents: SnapExtents, prices: Floats
) -> tuple[bool, Triple]:
    """Whether the start is on the surface, and where a body gets to that only ever moves nearer to the end."""
    detail, slack = mesh.detail, slack_of(mesh)
    triangle, here = snap(detail, stack, point_to_z_up(start, detail.y_up), extents)
    if triangle < 0:
        return False, start
    b = xy(point_to_z_up(end, detail.y_up))
    while True:
        flood, share, wall = _walk(mesh, detail.owner[triangle], here, b, prices, 0.0)
        place, at_corner = lerp(xy(here), b, share) if share < 1 else b, False
        if wall >= 0:
            tail, head = _wall_ends(mesh, wall)
            foot = clamp01(dot(minus(b, tail), minus(head, tail)) / dot(minus(head, tail), minus(head, tail)))
            place, at_corner = lerp(tail, head, foot), foot == 0 or foot == 1
        gained = norm(minus(b, xy(here))) - norm(minus(b, place))
        found, point = ground_in(detail, flood, place, here[2], 2 * slack)
        if found >= 0 and (gained > 0 or share == 1):
            triangle, here = found, point
        if found < 0 or not at_corner or gained <= detail.tolerance:
            return True, point_from_z_up(here, detail.y_up)


@kernel
def are_walkable(mesh: QueryMesh, stack: Ints, points: Floats, walked: Flags, rise: float, prices: Floats) -> bool:
    """Whether each segment that is walked has open ground all along, from the floor that it starts on.

    A path's corner may lie off the ground in height, by as much as `rise`.
    """
    detail, slack = mesh.detail, slack_of(mesh)
    extents = SnapExtents(slack, rise, rise, rise, rise, rise)
    for leg in range(len(walked)):
        if walked[leg]:
            triangle, a = snap(detail, stack, point_to_z_up(row(points, leg), detail.y_up), extents)
            b = point_to_z_up(row(points, leg + 1), detail.y_up)
            if triangle < 0 or _walk(mesh, detail.owner[triangle], a, xy(b), prices, 4 * detail.tolerance)[1] < 1:
                return False
    return True


@kernel
def find_standing(
    detail: DetailMesh, stack: Ints, points: Floats, extents: SnapExtents, found: Floats, triangles: Ints
) -> None:
    """Where each point snaps to, or NaN and -1."""
    for index in range(len(points)):
        triangle, point = snap(detail, stack, point_to_z_up(row(points, index), detail.y_up), extents)
        point = point_from_z_up(point, detail.y_up) if triangle >= 0 else (math.nan, math.nan, math.nan)
        triangles[index], found[index, 0], found[index, 1], found[index, 2] = triangle, point[0], point[1], point[2]


@kernel
def _walk(mesh: QueryMesh, polygon: int, a: Triple, b: Pair, prices: Floats, pinch: float) -> tuple[Flood, float, int]:
    """A start may also leave through polygons that only touch it, to within `pinch`, as that of a path may."""
    detail, room = mesh.detail, FIRST_ROOM
    while True:
        flood, count = np.full((2, room), -1, np.int32), 0
        if is_open(detail, polygon, prices):
            count = add(flood, count, polygon)
        else:
            count = _add_open_beside(mesh, flood, polygon, xy(a), prices)
        if pinch > 0:
            count = add_all_at(detail, flood, count, a, pinch, prices)
        count, share, wall = sweep(mesh, flood, count, xy(a), b, prices)
        if not is_full(flood, count):
            return flood, share, wall
        room *= 8


@helper
def _add_open_beside(mesh: QueryMesh, flood: Flood, polygon: int, place: Pair, prices: Floats) -> int:
    """Starts a flood from a place on the border of a banned polygon, even if there is a step along that border."""
    detail, slack = mesh.detail, slack_of(mesh)
    count, first = 0, np.int64(detail.polygons[polygon].corner)
    index = first
    while True:
        tail, head = _wall_ends(mesh, int(index))
        twin = mesh.edges[index].twin
        if twin >= 0 and origin_distance(minus(tail, place), minus(head, place)) <= slack:
            if is_open(detail, mesh.edges[twin].polygon, prices):
                count = add(flood, count, mesh.edges[twin].polygon)
        index = np.int64(mesh.edges[index].next)
        if index == first:
            return count


@helper
def _wall_ends(mesh: QueryMesh, wall: int) -> tuple[Pair, Pair]:
    tail = mesh.edges[wall]
    head = mesh.edges[tail.next]
    return (tail.x, tail.y), (head.x, head.y)


@helper
def _is_floor_of(
    detail: DetailMesh, stack: Ints, flood: Flood, arrival: Triple, end: Triple, extents: SnapExtents, slack: float
) -> bool:
    """Whether the end, as it was asked for, stands on the floor that the walk arrived on."""
    above = end[2] - arrival[2]
    if abs(above) <= slack:
        return True
    if not -extents.below - slack <= above <= extents.above + slack:
        return False
    triangle, point = snap(detail, stack, end, extents)
    return triangle < 0 or has(flood, detail.owner[triangle]) or abs(point[2] - arrival[2]) <= slack
