"""Kernels for walking straight: raycasts, sliding along walls, and whether a path's legs are still there."""

import math

import numpy as np

from navbake.geometry.vectors import (
    Pair,
    Triple,
    along,
    clamped,
    dot,
    inner_point,
    level_point,
    minus,
    norm,
    plan,
    row,
    segment_gap,
)
from navbake.jit import helper, kernel
from navbake.polymesh.local.segment_walk import slack_of, sweep
from navbake.polymesh.local.visited import FIRST_ROOM, Flood, add, add_all_at, ground_in, has, is_full, is_open
from navbake.polymesh.nearest import snap
from navbake.polymesh.query_mesh import Ground, Network
from navbake.polymesh.snap_extents import Window
from navbake.support.arrays import Flags, Floats, Ints

_NO_NORMAL = 0.0, 0.0, 0.0


@kernel
def cast_ray(
    network: Network, stack: Ints, start: Triple, end: Triple, window: Window, prices: Floats
) -> tuple[bool, Triple, Triple, float]:
    """The fields of a `Ray`."""
    ground, slack = network.ground, slack_of(network)
    triangle, a = snap(ground, stack, inner_point(start, ground.y_up), window)
    if triangle < 0:
        return False, start, _NO_NORMAL, 0.0
    b = inner_point(end, ground.y_up)
    flood, share, wall = _walk(network, ground.owner[triangle], a, plan(b), prices, 4 * ground.tolerance)
    point = ground_in(ground, flood, along(plan(a), plan(b), share) if share < 1 else plan(b), b[2], 2 * slack)[1]
    normal = _NO_NORMAL
    if wall >= 0:
        edge = minus(*_wall_ends(network, wall))
        normal = level_point((edge[1] / norm(edge), (0.0 - edge[0]) / norm(edge), 0.0), ground.y_up)
    clear = share == 1 and _is_floor_of(ground, stack, flood, point, b, window, slack)
    return clear, level_point(point, ground.y_up), normal, share


@kernel
def slide(
    network: Network, stack: Ints, start: Triple, end: Triple, window: Window, prices: Floats
) -> tuple[bool, Triple]:
    """Whether the start is on the surface, and where a body gets to that only ever moves nearer to the end."""
    ground, slack = network.ground, slack_of(network)
    triangle, here = snap(ground, stack, inner_point(start, ground.y_up), window)
    if triangle < 0:
        return False, start
    b = plan(inner_point(end, ground.y_up))
    while True:
        flood, share, wall = _walk(network, ground.owner[triangle], here, b, prices, 0.0)
        place, at_corner = along(plan(here), b, share) if share < 1 else b, False
        if wall >= 0:
            tail, head = _wall_ends(network, wall)
            foot = clamped(dot(minus(b, tail), minus(head, tail)) / dot(minus(head, tail), minus(head, tail)))
            place, at_corner = along(tail, head, foot), foot == 0 or foot == 1
        gained = norm(minus(b, plan(here))) - norm(minus(b, place))
        found, point = ground_in(ground, flood, place, here[2], 2 * slack)
        if found >= 0 and (gained > 0 or share == 1):
            triangle, here = found, point
        if found < 0 or not at_corner or gained <= ground.tolerance:
            return True, level_point(here, ground.y_up)


@kernel
def are_walkable(network: Network, stack: Ints, points: Floats, walked: Flags, rise: float, prices: Floats) -> bool:
    """Whether each segment that is walked has open ground all along, from the floor that it starts on.

    A path's corner may lie off the ground in height, by as much as `rise`.
    """
    ground, slack = network.ground, slack_of(network)
    window = Window(slack, rise, rise, rise, rise, rise)
    for leg in range(len(walked)):
        if walked[leg]:
            triangle, a = snap(ground, stack, inner_point(row(points, leg), ground.y_up), window)
            b = inner_point(row(points, leg + 1), ground.y_up)
            if triangle < 0 or _walk(network, ground.owner[triangle], a, plan(b), prices, 4 * ground.tolerance)[1] < 1:
                return False
    return True


@kernel
def find_standing(ground: Ground, stack: Ints, points: Floats, window: Window, found: Floats, triangles: Ints) -> None:
    """Where each point snaps to, or NaN and -1."""
    for index in range(len(points)):
        triangle, point = snap(ground, stack, inner_point(row(points, index), ground.y_up), window)
        point = level_point(point, ground.y_up) if triangle >= 0 else (math.nan, math.nan, math.nan)
        triangles[index], found[index, 0], found[index, 1], found[index, 2] = triangle, point[0], point[1], point[2]


@kernel
def _walk(network: Network, polygon: int, a: Triple, b: Pair, prices: Floats, pinch: float) -> tuple[Flood, float, int]:
    """A start may also leave through polygons that only touch it, to within `pinch`, as that of a path may."""
    ground, room = network.ground, FIRST_ROOM
    while True:
        flood, count = np.full((2, room), -1, np.int32), 0
        if is_open(ground, polygon, prices):
            count = add(flood, count, polygon)
        else:
            count = _add_open_beside(network, flood, polygon, plan(a), prices)
        if pinch > 0:
            count = add_all_at(ground, flood, count, a, pinch, prices)
        count, share, wall = sweep(network, flood, count, plan(a), b, prices)
        if not is_full(flood, count):
            return flood, share, wall
        room *= 8


@helper
def _add_open_beside(network: Network, flood: Flood, polygon: int, place: Pair, prices: Floats) -> int:
    """Starts a flood from a place on the border of a banned polygon, even if there is a step along that border."""
    ground, slack = network.ground, slack_of(network)
    count, first = 0, np.int64(ground.polygons[polygon].corner)
    index = first
    while True:
        tail, head = _wall_ends(network, int(index))
        twin = network.corners[index].twin
        if twin >= 0 and segment_gap(minus(tail, place), minus(head, place)) <= slack:
            if is_open(ground, network.corners[twin].polygon, prices):
                count = add(flood, count, network.corners[twin].polygon)
        index = np.int64(network.corners[index].next)
        if index == first:
            return count


@helper
def _wall_ends(network: Network, wall: int) -> tuple[Pair, Pair]:
    tail = network.corners[wall]
    head = network.corners[tail.next]
    return (tail.x, tail.y), (head.x, head.y)


@helper
def _is_floor_of(
    ground: Ground, stack: Ints, flood: Flood, arrival: Triple, end: Triple, window: Window, slack: float
) -> bool:
    """Whether the end, as it was asked for, stands on the floor that the walk arrived on."""
    above = end[2] - arrival[2]
    if abs(above) <= slack:
        return True
    if not -window.below - slack <= above <= window.above + slack:
        return False
    triangle, point = snap(ground, stack, end, window)
    return triangle < 0 or has(flood, ground.owner[triangle]) or abs(point[2] - arrival[2]) <= slack
