"""Bounds the costs between the goals of a weighted search and its landmarks.

Loose bounds would lower every h, so they are taken from all that a goal sees. The last leg of a path to it starts at a
tangent, a cost border or a link in its sight. Any other corner in its sight needs no such leg, so it gets an h of 0.
"""

import math

from navbake.geometry.vectors import Pair, clip_interval, cross, dot, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.jit.simd import lower_to_higher, raise_to_lower
from navbake.polymesh.edge_window import EdgeWindow, distance_at, min_distance
from navbake.polymesh.half_edges import edge_from
from navbake.polymesh.links.table import ENTERED, NO_SIDE, ONLY_LEFT, entry_factor, first_side, seen_interval
from navbake.polymesh.search.nodes import OBSERVABLE, UNBOUNDED, add_node, l1_norm
from navbake.polymesh.search.weighted.heuristic import point_f
from navbake.polymesh.search.weighted.marks import corner_mark, may_bend_at, prepare_polygon
from navbake.polymesh.search.weighted.state import (
    FROM,
    LANDMARKS,
    TO,
    UNREACHED,
    WeightedSearch,
    polygon_factor,
    side_corner,
)
from navbake.polymesh.tolerances import GRAZING

_ERROR, _ROUNDING = 1e-3, 1e-6
"""The shares by which a measured cost may be too high: after refraction, and in any case."""
_TOLERATED = 3e-3
"""The share of a path's cost that the error of the landmarks may add to it."""
_MOST_CONES, _PARTS_OF_WINDOW = 48, 4
_FROM_BY_LEG, _FROM_BY_CORNER, _TO_BY_LEG, _TO_BY_CORNER = 1, 2, 3, 4
"""The scratch rows of `goal_bounds`, for one goal: by the worst last leg, and by the best corner in sight."""


@helper
def bound_goals(search: WeightedSearch, start: Pair) -> None:
    """Writes `goal_bounds`. They allow for as much of the landmarks' error as would matter to a path from `start`."""
    if len(search.landmark_costs) == 0:
        return
    bounds, least_cost = search.goal_bounds, point_f(search, start, 0.0, 0.0)
    for landmark in range(LANDMARKS):
        bounds[FROM, landmark], bounds[TO, landmark] = UNREACHED, 0.0
    for goal in search.goals[: search.state[0].goal_count]:
        if goal.polygon < 0 or polygon_factor(search, goal.polygon) == math.inf:
            continue
        for landmark in range(LANDMARKS):
            bounds[_FROM_BY_LEG, landmark] = bounds[_TO_BY_CORNER, landmark] = UNREACHED
            bounds[_FROM_BY_CORNER, landmark] = bounds[_TO_BY_LEG, landmark] = 0.0
        _look_round(search, goal, least_cost / search.state[0].min_factor)
        for landmark in range(LANDMARKS):
            low = max(bounds[_FROM_BY_LEG, landmark], bounds[_FROM_BY_CORNER, landmark])
            high = min(bounds[_TO_BY_LEG, landmark], bounds[_TO_BY_CORNER, landmark])
            bounds[FROM, landmark] = min(bounds[FROM, landmark], low)
            bounds[TO, landmark] = max(bounds[TO, landmark], high)
    for landmark in range(LANDMARKS):
        low, high = bounds[FROM, landmark], bounds[TO, landmark]
        bounds[FROM, landmark] = low - max(_ERROR * low - _TOLERATED * least_cost, _ROUNDING * low)
        bounds[TO, landmark] = high + max(_ERROR * high - _TOLERATED * least_cost, _ROUNDING * high)


@helper
def _look_round(search: WeightedSearch, goal: Record, radius: float) -> None:
    """Passes cones from a goal through portals, breadth first, in the `nodes` of the search that has yet to begin."""
    edges, nodes, slack, at = search.edges, search.nodes, search.state[0].slack, position(goal)
    index, count = 0, add_node(nodes, 0, 0, OBSERVABLE, search.polygons[goal.polygon].edge, UNBOUNDED, UNBOUNDED)
    while index < count:
        cone, polygon = nodes[index], edges[nodes[index].edge].polygon
        right, left = (cone.right_x, cone.right_y), (cone.left_x, cone.left_y)
        factor, edge = prepare_polygon(search, polygon), edges[cone.edge].next if index else cone.edge
        if search.link_costs.least_factor < math.inf:
            _see_links(search, polygon, at, right, left, factor)
        while True:
            mark, (a, b) = search.segment_marks[edge], edge_from(edges, edge, at)
            if cross(right, a) >= -slack * l1_norm(right) and cross(a, left) >= -slack * l1_norm(left):
                _see_corner(search, mark.corner, a, factor)
            low, high = clip_interval(0.0, 1.0, cross(right, a), cross(right, b))
            low, high = clip_interval(low, high, cross(a, left), cross(b, left))
            if low < high and mark.beyond < math.inf:
                window = _window(a, (mark.ux, mark.uy), low * mark.length, high * mark.length)
                is_clear = mark.beyond == factor and window.depth > slack and min_distance(window) < radius
                if is_clear and count < min(_MOST_CONES, len(nodes)):
                    rays = a if low == 0 else right, b if high == 1 else left
                    count = add_node(nodes, count, index, OBSERVABLE, edges[edge].twin, rays[0], rays[1])
                else:
                    ends = mark.corner + 0, search.segment_marks[edges[edge].next].corner + 0
                    _see_window(search, ends, mark.length, window, factor)
            edge = edges[edge].next
            if edge == cone.edge:
                break
        index += 1


@helper
def _see_links(search: WeightedSearch, polygon: int, goal: Pair, right: Pair, left: Pair, factor: float) -> None:
    for which in range(ENTERED, ONLY_LEFT + 1):
        index = first_side(search.links, polygon, which)
        while index != NO_SIDE:
            side = search.links.sides[index]
            low, high = seen_interval(side, goal, right, left, 2 * (search.state[0].slack + side.slack))
            if low <= high and entry_factor(search.links, search.link_costs, index ^ 1) < math.inf:
                start, ends = (side.ax, side.ay), (side_corner(search, index, 0), side_corner(search, index, 1))
                window = _window(minus(start, goal), (side.ux, side.uy), low * side.length, high * side.length)
                _see_window(search, ends, side.length, window, factor)
            elif low <= high:
                for end in range(2):
                    corner_mark(search, side_corner(search, index, end)).h = 0.0
            index = side.next + 0


@helper
def _window(start: Pair, heading: Pair, low: float, high: float) -> EdgeWindow:
    """On a segment whose start is given relative to the goal. Its depth is negative if the goal is to the right."""
    return EdgeWindow(low, high, -dot(start, heading), cross(start, heading), 0.0)


@helper
def _see_corner(search: WeightedSearch, corner: int, offset: Pair, factor: float) -> None:
    away, back, bounds = search.landmark_costs[corner, FROM], search.landmark_costs[corner, TO], search.goal_bounds
    mark, walk = search.corner_marks[corner], factor * norm(offset)
    raise_to_lower(bounds[_FROM_BY_CORNER], away, -walk, away, -walk)
    lower_to_higher(bounds[_TO_BY_CORNER], back, walk, back, walk)
    if may_bend_at(mark, offset, 2 * search.state[0].slack + GRAZING * norm(offset)):
        lower_to_higher(bounds[_FROM_BY_LEG], away, walk, away, walk)
        raise_to_lower(bounds[_TO_BY_LEG], back, -walk, back, -walk)
    else:
        corner_mark(search, corner).h = 0.0


@helper
def _see_window(search: WeightedSearch, ends: tuple[int, int], length: float, seen: EdgeWindow, factor: float) -> None:
    """For legs through a window. The bound by each end of its segment is worst at the far end of a part of it."""
    first, last, bounds = search.landmark_costs[ends[0]], search.landmark_costs[ends[1]], search.goal_bounds
    high, at_high = seen.low, distance_at(seen, seen.low)
    for _ in range(_PARTS_OF_WINDOW):
        by_last = factor * (at_high - length + high)
        high += (seen.high - seen.low) / _PARTS_OF_WINDOW
        at_high = distance_at(seen, high)
        by_first = factor * (at_high - high)
        lower_to_higher(bounds[_FROM_BY_LEG], first[FROM], by_first, last[FROM], by_last)
        raise_to_lower(bounds[_TO_BY_LEG], first[TO], -by_first, last[TO], -by_last)
