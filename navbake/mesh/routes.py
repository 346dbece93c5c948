"""The path kernel: snaps both ends, searches, and reads the route back."""

import math
from typing import NamedTuple

import numpy as np

from navbake.arrays import Floats, Ints, Longs
from navbake.geometry.heap import ENTRY, Heap
from navbake.jit import helper, kernel
from navbake.mesh.graph import Corners
from navbake.mesh.locate import closest, island_under, new_stack, snap_ends
from navbake.mesh.network import Network
from navbake.mesh.search import ARRIVAL, NO_WAY, OUT_OF_ROOM, Arrivals, Query, search
from navbake.mesh.tolerances import LARGEST_COORDINATE
from navbake.mesh.vectors import (
    Triple,
    dot3,
    inner_point,
    level_point,
    minus,
    minus3,
    norm,
    plan,
    row,
    segment_gap,
    set_row,
)
from navbake.mesh.views import VIEW, Views
from navbake.mesh.window import Window

COMPLETE, PARTIAL, OFF_SURFACE, BAD_POINT, LOST = range(5)
STATUS, PLAN_LENGTH, GOAL_DISTANCE, POINT_COUNT, STEP_COUNT = range(5)
"""The columns of a route's summary."""
SUMMARY_SIZE = 5
STEP_POLYGON, STEP_ROOT = range(2)
"""The columns of a route's steps: a polygon of the corridor, and the corner last bent at, or -1."""


class Scratch(NamedTuple):
    """One thread's working memory. `points` and `steps` hold the route that was found last."""

    stack: Ints
    views: Views
    heap: Heap
    arrivals: Arrivals
    searches: Longs
    points: Floats
    steps: Ints


def new_scratch(network: Network, room: int) -> Scratch:
    """Memory for searches of up to `room` views."""
    arrivals = np.zeros(len(network.corners), ARRIVAL)
    points, steps = np.empty((room + 2, 3)), np.empty((room, 2), np.int32)
    views, heap = np.empty(room, VIEW), np.empty(room, ENTRY)
    return Scratch(new_stack(), views, heap, arrivals, np.zeros(1, np.int64), points, steps)


@kernel
def find_routes(network: Network, scratch: Scratch, ends: Floats, window: Window, summaries: Floats) -> int:
    """Sums up a route for each start and goal, (routes, 2, 3). Returns how many were done before room ran out."""
    for index in range(len(ends)):
        start = inner_point((ends[index, 0, 0], ends[index, 0, 1], ends[index, 0, 2]), network.ground.y_up)
        goal = inner_point((ends[index, 1, 0], ends[index, 1, 1], ends[index, 1, 2]), network.ground.y_up)
        status, end, points, steps = _find_route(network, scratch, start, goal, window)
        if status == OUT_OF_ROOM:
            return index
        summaries[index, STATUS], summaries[index, POINT_COUNT], summaries[index, STEP_COUNT] = status, points, steps
        summaries[index, GOAL_DISTANCE] = math.sqrt(dot3(minus3(goal, end), minus3(goal, end)))
        summaries[index, PLAN_LENGTH] = _plan_length(scratch.points, points)
        for point in range(points):
            set_row(scratch.points, point, level_point(row(scratch.points, point), network.ground.y_up))
    return len(ends)


@helper
def _find_route(
    network: Network, scratch: Scratch, start: Triple, goal: Triple, window: Window
) -> tuple[int, Triple, int, int]:
    """The route's status, its end, and its counts of points and of steps."""
    ground, corners = network.ground, network.corners
    if not (_is_in_range(start) and _is_in_range(goal)):
        return BAD_POINT, start, 0, 0
    first, last, joined = snap_ends(ground, scratch.stack, start, goal, window)
    if first[0] < 0:
        return OFF_SURFACE, start, 0, 0
    if not joined:
        last = closest(ground, scratch.stack, goal, island_under(ground, first[0]), math.inf)
    start_corner = np.int64(ground.polygons[ground.owner[first[0]]].corner)
    goal_corner = np.int64(ground.polygons[ground.owner[last[0]]].corner)
    scratch.searches[0] += 1
    query = Query(
        plan(first[1]),
        int(start_corner),
        plan(last[1]),
        int(goal_corner),
        ground.tolerance,
        network.dent,
        scratch.searches[0],
    )
    found = search(corners, scratch.views, scratch.heap, scratch.arrivals, query)
    if found < 0:
        return LOST if found == NO_WAY else OUT_OF_ROOM, start, 0, 0
    steps = _list_steps(corners, scratch.views, found, scratch.steps)
    points = _list_points(corners, scratch.steps, steps, first[1], last[1], ground.tolerance, scratch.points)
    return COMPLETE if joined else PARTIAL, last[1], points, steps


@helper
def _is_in_range(point: Triple) -> bool:
    x, y, z = point
    return abs(x) <= LARGEST_COORDINATE and abs(y) <= LARGEST_COORDINATE and abs(z) <= LARGEST_COORDINATE


@helper
def _list_steps(corners: Corners, views: Views, last: int, steps: Ints) -> int:
    count, index = 0, last
    while index >= 0:
        count, index = count + 1, views[index].parent
    index = last
    for step in range(count - 1, -1, -1):
        steps[step, STEP_POLYGON], steps[step, STEP_ROOT] = corners[views[index].corner].polygon, views[index].root
        index = views[index].parent
    return count


@helper
def _list_points(
    corners: Corners, steps: Ints, step_count: int, start: Triple, end: Triple, tolerance: float, points: Floats
) -> int:
    """The start, the corners where the route really bends, and the end."""
    set_row(points, 0, start)
    count = 1
    for step in range(1, step_count):
        if steps[step, STEP_ROOT] != steps[step - 1, STEP_ROOT]:
            corner = corners[steps[step, STEP_ROOT]]
            count = _extend(points, count, (corner.x, corner.y, corner.z), tolerance)
    return _extend(points, count, end, tolerance)


@helper
def _extend(points: Floats, count: int, point: Triple, tolerance: float) -> int:
    while count > 1:
        bend = plan(row(points, count - 1))
        if segment_gap(minus(plan(row(points, count - 2)), bend), minus(plan(point), bend)) > tolerance:
            break
        count -= 1
    set_row(points, count, point)
    return count + 1


@helper
def _plan_length(points: Floats, count: int) -> float:
    length = 0.0
    for index in range(1, count):
        length += norm(minus(plan(row(points, index)), plan(row(points, index - 1))))
    return length
