"""Bounds the costs between the goals of a weighted search and its landmarks.

What these bounds lack, every h lacks, so they are taken from all that a goal sees. The last leg of a path to it starts
at a corner, a cost border or a link in its sight.
"""

import math

from navbake.geometry.vectors import Pair, clip_interval, cross, dot, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.jit.simd import lower_to_higher, raise_to
from navbake.polymesh.edge_window import EdgeWindow, distance_at, min_distance
from navbake.polymesh.half_edges import edge_from
from navbake.polymesh.links.table import ENTERED, NO_SIDE, ONLY_LEFT, entry_factor, first_side, seen_interval
from navbake.polymesh.search.nodes import OBSERVABLE, UNBOUNDED, add_node, l1_norm
from navbake.polymesh.search.weighted.heuristic import point_f
from navbake.polymesh.search.weighted.marks import prepare_polygon
from navbake.polymesh.search.weighted.state import (
    FROM,
    LANDMARKS,
    TO,
    UNREACHED,
    WeightedSearch,
    polygon_factor,
    side_corner,
)

_ERROR, _ROUNDING = 1e-3, 1e-6
"""The shares by which a measured cost may be too high: after refraction, and in any case."""
_TOLERATED = 3e-3
"""The share of a path's cost that the error of the landmarks may add to it."""
_MOST_CONES, _PARTS_OF_WINDOW = 32, 4
_BY_LAST_LEG, _BY_DIFFERENCE, _BY_FIRST_LEG = 1, 2, 3
"""The scratch rows of `goal_bounds`, for one goal: two lower bounds of its costs FROM, and an upper bound of TO."""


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
            bounds[_BY_LAST_LEG, landmark] = bounds[_BY_FIRST_LEG, landmark] = UNREACHED
            bounds[_BY_DIFFERENCE, landmark] = 0.0
        _look_round(search, goal, least_cost / search.state[0].min_factor)
        for landmark in range(LANDMARKS):
            low = max(bounds[_BY_LAST_LEG, landmark], bounds[_BY_DIFFERENCE, landmark])
            bounds[FROM, landmark] = min(bounds[FROM, landmark], low)
            bounds[TO, landmark] = max(bounds[TO, landmark], bounds[_BY_FIRST_LEG, landmark])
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
                _see_corner(search, mark.corner, factor * norm(a))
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
            index = side.next + 0


@helper
def _window(start: Pair, heading: Pair, low: float, high: float) -> EdgeWindow:
    """On a segment whose start is given relative to the goal. Its depth is negative if the goal is to the right."""
    return EdgeWindow(low, high, -dot(start, heading), cross(start, heading), 0.0)


@helper
def _see_corner(search: WeightedSearch, corner: int, walk: float) -> None:
    away, back, bounds = search.landmark_costs[corner, FROM], search.landmark_costs[corner, TO], search.goal_bounds
    raise_to(bounds[_BY_DIFFERENCE], away, -walk)
    lower_to_higher(bounds[_BY_LAST_LEG], away, walk, away, walk)
    lower_to_higher(bounds[_BY_FIRST_LEG], back, walk, back, walk)


@helper
def _see_window(search: WeightedSearch, ends: tuple[int, int], length: float, seen: EdgeWindow, factor: float) -> None:
    """For paths through a window. The bound by each end of its segment is lowest at the far end of a part of it."""
    first, last = search.landmark_costs[ends[0], FROM], search.landmark_costs[ends[1], FROM]
    high, at_high = seen.low, distance_at(seen, seen.low)
    for _ in range(_PARTS_OF_WINDOW):
        by_last = factor * (at_high - length + high)
        high += (seen.high - seen.low) / _PARTS_OF_WINDOW
        at_high = distance_at(seen, high)
        lower_to_higher(search.goal_bounds[_BY_LAST_LEG], first, factor * (at_high - high), last, by_last)
