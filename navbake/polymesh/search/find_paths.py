"""The path kernel for one goal, one price and no links: snaps both ends, searches, and writes the route down."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import ENTRY, Heap
from navbake.geometry.vectors import Triple, minus, norm, point_to_z_up, row, xy
from navbake.jit import helper, kernel
from navbake.polymesh.nearest import closest, island_under, new_stack, snap_ends
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.alt_heuristic import Guide, new_bearings, take_bearings
from navbake.polymesh.search.nodes import VIEW, Views
from navbake.polymesh.search.path_buffers import (
    BAD_POINT,
    BASE,
    COMPLETE,
    COST,
    GOAL_DISTANCE,
    GOAL_INDEX,
    KNOT_SIZE,
    KNOTS_END,
    LOST,
    OFF_SURFACE,
    PARTIAL,
    PLAN_LENGTH,
    STATUS,
    STEPS_END,
    WASTE,
    Trail,
    add_knot,
    distance,
    finish_knots,
    list_views,
    name_steps,
)
from navbake.polymesh.search.polyanya import ARRIVAL, NO_WAY, OUT_OF_ROOM, Arrivals, Query, search
from navbake.polymesh.snap_extents import SnapExtents
from navbake.polymesh.tolerances import LARGEST_COORDINATE
from navbake.support.arrays import Floats, Ints, Longs

_SHORT_SEARCH, _DETOUR = 150, 1.1
"""A guide gains nothing on a search of so few views, nor on a path that is about as long as the straight line."""


class Scratch(NamedTuple):
    """One thread's working memory."""

    stack: Ints
    views: Views
    heap: Heap
    arrivals: Arrivals
    searches: Longs
    """The last number given to a search."""
    trail: Trail
    bearings: Floats


def new_scratch(corners: int, room: int, searches: Longs) -> Scratch:
    """Memory for searches of up to `room` views, in a network of up to this many corners."""
    trail = Trail(np.empty((2 * room + 2, KNOT_SIZE)), np.empty((4 * room, 2), np.int32))
    views, heap = np.empty(room, VIEW), np.empty(room, ENTRY)
    return Scratch(new_stack(), views, heap, np.zeros(corners, ARRIVAL), searches, trail, new_bearings())


@kernel
def find_routes(
    mesh: QueryMesh, guide: Guide, scratch: Scratch, ends: Floats, extents: SnapExtents, price: float, summaries: Floats
) -> int:
    """Writes down a route for each start and goal, (routes, 2, 3). Returns how many were done before room ran out."""
    y_up, knots_end, steps_end = mesh.detail.y_up, 0, 0
    for index in range(len(ends)):
        start, goal = point_to_z_up(row(ends[index], 0), y_up), point_to_z_up(row(ends[index], 1), y_up)
        trail, summary = Trail(scratch.trail.knots[knots_end:], scratch.trail.steps[steps_end:]), summaries[index]
        status, end, knots, steps, views = _find_route(mesh, guide, scratch, start, goal, extents, trail)
        if status == OUT_OF_ROOM:
            return index
        length = finish_knots(trail.knots, knots, y_up)
        knots_end, steps_end = knots_end + knots, steps_end + steps
        summary[STATUS], summary[PLAN_LENGTH], summary[COST] = status, length, price * length
        summary[GOAL_DISTANCE], summary[GOAL_INDEX] = distance(goal, end), 0
        summary[KNOTS_END], summary[STEPS_END] = knots_end, steps_end
        is_detour = length > _DETOUR * norm(minus(xy(end), xy(start)))
        summary[WASTE] = max(views - _SHORT_SEARCH, 0) if is_detour else 0
    return len(ends)


@helper
def is_in_range(point: Triple) -> bool:
    x, y, z = point
    return abs(x) <= LARGEST_COORDINATE and abs(y) <= LARGEST_COORDINATE and abs(z) <= LARGEST_COORDINATE


@helper
def next_number(scratch: Scratch) -> int:
    """A number that no earlier search had. What is marked with it need not be cleared afterwards."""
    scratch.searches[0] += 1
    return int(scratch.searches[0])


@helper
def _find_route(
    mesh: QueryMesh, guide: Guide, scratch: Scratch, start: Triple, goal: Triple, extents: SnapExtents, trail: Trail
) -> tuple[int, Triple, int, int, int]:
    """The route's status, its end, and its counts of knots, of steps and of views."""
    detail, corners = mesh.detail, mesh.edges
    if not (is_in_range(start) and is_in_range(goal)):
        return BAD_POINT, start, 0, 0, 0
    first, last, joined = snap_ends(detail, scratch.stack, start, goal, extents)
    if first[0] < 0:
        return OFF_SURFACE, start, 0, 0, 0
    if not joined:
        last = closest(detail, scratch.stack, goal, island_under(detail, first[0]), math.inf)
    start_corner = int(np.int64(detail.polygons[detail.owner[first[0]]].corner))
    goal_corner = int(np.int64(detail.polygons[detail.owner[last[0]]].corner))
    number = next_number(scratch)
    query = Query(xy(first[1]), start_corner, xy(last[1]), goal_corner, detail.tolerance, mesh.concavity, number)
    take_bearings(guide, detail.polygons[detail.owner[last[0]]].base, query.goal, scratch.bearings)
    found, views = search(corners, scratch.views, scratch.heap, scratch.arrivals, query, guide.table, scratch.bearings)
    if found < 0:
        return LOST if found == NO_WAY else OUT_OF_ROOM, start, 0, 0, 0
    steps = list_views(scratch.views, found, trail)
    if steps < 0:
        return OUT_OF_ROOM, start, 0, 0, 0
    knots = _list_knots(mesh, scratch.views, trail, steps, first[1], last[1])
    name_steps(mesh, scratch.views, trail.steps, steps)
    return COMPLETE if joined else PARTIAL, last[1], knots, steps, views


@helper
def _list_knots(mesh: QueryMesh, views: Views, trail: Trail, steps: int, start: Triple, end: Triple) -> int:
    """The start, the corners where the route really bends, and the end."""
    tolerance = max(mesh.detail.tolerance, mesh.concavity)
    count = add_knot(trail.knots, 0, 1, start, 0, tolerance)
    for step in range(1, steps):
        root = views[trail.steps[step, BASE]].root
        if root != views[trail.steps[step - 1, BASE]].root:
            corner = mesh.edges[root]
            count = add_knot(trail.knots, count, 1, (corner.x, corner.y, corner.z), step, tolerance)
    return add_knot(trail.knots, count, 1, end, steps, tolerance)
