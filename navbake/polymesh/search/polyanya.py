"""The shortest path in plan, by a best-first search over views (Polyanya: Cui, Harabor and Grastien, IJCAI 2017)."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import Heap, pop, push
from navbake.geometry.vectors import Pair, cross, minus, origin_distance, position
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.half_edges import HalfEdges, clockwise, counter_clockwise, may_reach
from navbake.polymesh.search.alt_heuristic import guided_length
from navbake.polymesh.search.nodes import (
    CONE,
    RIGHT_TURN,
    START,
    UNBOUNDED,
    Aim,
    Views,
    add_view,
    has_room,
    least_length,
    look_across,
    root_of,
    sees,
)
from navbake.polymesh.tolerances import DENTS_IN_A_ROW
from navbake.support.arrays import Floats

Arrivals = Records
ARRIVAL = layout(search="i8", walked="f8", turns="i8")
"""The shortest way found to a fan, and a bit for each kind of turn made there. It holds for one numbered search, so
nothing is cleared between searches."""

OUT_OF_ROOM, NO_WAY = -1, -2


class Query(NamedTuple):
    start: Pair
    start_corner: int
    """Any corner of the start's polygon."""
    goal: Pair
    goal_corner: int
    tolerance: float
    concavity: float
    """See `deepest_dent`."""
    number: int
    """Differs from that of every earlier search with the same arrivals."""


@helper
def search(
    corners: HalfEdges, views: Views, heap: Heap, arrivals: Arrivals, query: Query, table: Floats, bearings: Floats
) -> tuple[int, int]:
    """The view that ends the shortest path, or OUT_OF_ROOM, or NO_WAY; and how many views were made.

    The view's parents lead back to the start. `table` and `bearings` are those of a `Guide`.
    """
    goal_polygon = corners[query.goal_corner].polygon
    aim = Aim(int(np.int64(corners[query.goal_corner].rank)), query.tolerance + DENTS_IN_A_ROW * query.concavity)
    goal_slack = 2 * (aim.slack + distance_outside(corners, query.goal_corner, query.goal))
    fresh, count = look_from_start(corners, views, query.start, query.start_corner, query.tolerance, aim)
    for index in range(fresh):
        if corners[views[index].corner].polygon == goal_polygon:
            return index, count
    waiting, number, tolerance = 0, query.number, query.tolerance
    while has_room(views, count):
        if count == fresh + 1 and views[fresh].kind == CONE and corners[views[fresh].corner].polygon != goal_polygon:
            index = fresh  # With one way on there is nothing to choose.
        else:
            for index in range(fresh, count):
                if views[index].kind == CONE or is_new_arrival(corners, views[index], arrivals, number, tolerance):
                    least = least_length(corners, views[index], query.goal, goal_slack)
                    if len(table):
                        least = max(least, guided_length(corners, views[index], table, bearings) - 4 * goal_slack)
                    push(heap, waiting, least, index)
                    waiting += 1
            if waiting == 0:
                return NO_WAY, count
            index = pop(heap, waiting)
            waiting -= 1
        view, fresh = views[index], count
        if corners[view.corner].polygon == goal_polygon and sees(view, query.goal, goal_slack):
            return index, count
        if view.root >= 0 and view.walked > arrivals[corners[view.root].vertex_id].walked + tolerance:
            continue
        if view.kind != CONE:
            index, count = open_fan(corners, views, count, index, goal_polygon, aim.rank)
            if corners[views[index].corner].polygon == goal_polygon:
                return index, count
        fresh, count = count, look_on(corners, views, count, index, aim)
    return NO_WAY if is_circling(views, count - 1, len(corners)) else OUT_OF_ROOM, count


@helper
def is_circling(views: Views, index: int, edges: int) -> bool:
    """A straight line crosses each edge once. One that has crossed more would only fill any room it was given."""
    while views[index].kind == CONE and edges >= 0:
        index, edges = views[index].parent, edges - 1
    return edges < 0


@helper
def is_new_arrival(corners: HalfEdges, turn: Record, arrivals: Arrivals, number: int, tolerance: float) -> bool:
    """Notes a turn, unless its corner has been reached by a shorter way, or by one as short that turns alike."""
    arrival, bit = arrivals[corners[turn.root].vertex_id], 1 << turn.kind
    if arrival.search != number or turn.walked < arrival.walked - tolerance:
        arrival.search, arrival.walked, arrival.turns = number, turn.walked, 0
    elif turn.walked > arrival.walked + tolerance or arrival.turns & bit:
        return False
    arrival.turns |= bit
    return True


@helper
def open_fan(
    corners: HalfEdges, views: Views, count: int, index: int, goal_polygon: int, goal_rank: int
) -> tuple[int, int]:
    """Carries a turn on round its corner, up to the wall or the goal's polygon. Returns its last view and the count."""
    kind, corner = views[index].kind, views[index].corner
    while corners[corner].polygon != goal_polygon and has_room(views, count):
        if not may_reach(corners[corner if kind == RIGHT_TURN else corners[corner].previous], goal_rank):
            break
        corner = clockwise(corners, corner) if kind == RIGHT_TURN else counter_clockwise(corners, corner)
        index, count = count, add_view(views, count, index, kind, corner, UNBOUNDED, UNBOUNDED)
    return index, count


@helper
def look_on(corners: HalfEdges, views: Views, count: int, index: int, aim: Aim) -> int:
    """Adds what a cone leads to, or each view of the fan that ends with this one."""
    while has_room(views, count):
        view = views[index]
        corner = corners[view.corner]
        last = view.corner if view.kind == CONE else corner.previous
        count = look_across(corners, views, count, index, corner.next, last, aim)
        if view.kind == CONE or view.corner == view.root:
            break
        index = view.parent
    return count


@helper
def look_from_start(
    corners: HalfEdges, views: Views, start: Pair, start_corner: int, tolerance: float, aim: Aim
) -> tuple[int, int]:
    """Adds a view for each polygon that the start touches, then what those lead to. Returns both counts."""
    first = views[0]
    first.root_x, first.root_y, first.walked, first.root = start[0], start[1], 0.0, -1
    add_view(views, 0, 0, START, start_corner, UNBOUNDED, UNBOUNDED)
    first.parent = -1
    reach = tolerance + distance_outside(corners, start_corner, start)
    count = touched = _spread_start(corners, views, reach, aim.rank)
    for index in range(touched):
        corner = views[index].corner
        while has_room(views, count):
            following = corners[corner].next
            if not touches(corners, corner, start, reach):
                count = look_across(corners, views, count, index, corner, following, aim)
            corner = following
            if corner == views[index].corner:
                break
    return touched, count


@helper
def _spread_start(corners: HalfEdges, views: Views, reach: float, goal_rank: int) -> int:
    index, count = 0, 1
    while index < count:
        corner = views[index].corner
        while has_room(views, count):
            edge = corners[corner]
            if may_reach(edge, goal_rank) and touches(corners, corner, root_of(views[0]), reach):
                for known in range(count):
                    if corners[views[known].corner].polygon == corners[edge.twin].polygon:
                        break
                else:
                    count = add_view(views, count, index, START, edge.twin, UNBOUNDED, UNBOUNDED)
            corner = edge.next
            if corner == views[index].corner:
                break
        index += 1
    return count


@helper
def touches(corners: HalfEdges, corner: int, point: Pair, reach: float) -> bool:
    a, b = minus(position(corners[corner]), point), minus(position(corners[corners[corner].next]), point)
    return cross(a, b) <= 2 * reach * (abs(b[0] - a[0]) + abs(b[1] - a[1])) and origin_distance(a, b) <= reach


@helper
def distance_outside(corners: HalfEdges, first: int, point: Pair) -> float:
    """A point on a polygon's ground may miss the polygon by a little."""
    corner, gap, inside = first, math.inf, False
    while True:
        following = corners[corner].next
        a, b = minus(position(corners[corner]), point), minus(position(corners[following]), point)
        inside ^= (a[1] > 0) != (b[1] > 0) and (cross(a, b) > 0) == (b[1] > 0)  # Counts crossings, as sides may dent.
        gap, corner = min(gap, origin_distance(a, b)), following
        if corner == first:
            return 0.0 if inside else gap
