"""Steiner points: the only points at which a path may cross a cost border. Between them the search is exact.

The first search spaces them widely on every border that it sees. Each later one has only a few, ever closer together,
round the waypoints of the best path so far. They are made when first seen.
"""

import math

from navbake.geometry.vectors import Pair, cross, dot, lerp3, minus, norm, origin_distance, position, position3, xy
from navbake.jit import helper
from navbake.polymesh.half_edges import clockwise, counter_clockwise
from navbake.polymesh.search.nodes import is_visible, root_of
from navbake.polymesh.search.path_buffers import point_of
from navbake.polymesh.search.weighted.state import (
    EDGE_STEINER,
    VERTEX_STEINER,
    WeightedSearch,
    cost_factor_at,
    relax,
    set_root,
)
from navbake.polymesh.tolerances import ROUNDING_MARGIN, STEINER_PARTS_PER_EDGE, STEINER_REFINEMENT


@helper
def relax_steiner_points(search: WeightedSearch, count: int, parent: int) -> int:
    """Relaxes each Steiner point that a node sees on the cost borders of its polygon. Returns the node count."""
    edges, node, slack = search.edges, search.nodes[parent], 2 * search.state[0].slack
    index, factor = node.edge, cost_factor_at(search, node.edge)
    while True:
        edge = edges[index]
        if edge.twin >= 0 and cost_factor_at(search, edge.twin) != factor:
            for vertex in (index, edge.next):
                if is_visible(node, position(edges[vertex]), slack):
                    point = _vertex_point(search, vertex)
                    count = _relax_straight(search, count, parent, point, vertex, factor) if point >= 0 else count
            if cost_factor_at(search, edge.twin) < math.inf:
                first, end = _edge_points(search, min(index, edge.twin))
                for point in range(first, end):
                    if is_visible(node, position(search.roots[point]), slack):
                        count = _relax_straight(search, count, parent, point, edge.twin, factor)
        index = edge.next
        if index == node.edge:
            return count


@helper
def relax_foot_point(search: WeightedSearch, count: int, index: int) -> int:
    """For a node that has met cheaper ground, relaxes the point of the border that is nearest to its root.

    Without that point, a thin and expensive strip would be crossed at a slant. Returns the node count.
    """
    state, node = search.state[0], search.nodes[index]
    before, beyond = cost_factor_at(search, search.nodes[node.parent].edge), cost_factor_at(search, node.edge)
    if beyond >= before:
        return count
    first, end = _edge_points(search, min(node.edge, search.edges[node.edge].twin))
    added = state.root_count
    _add_on_edge(search, node.edge, _projected_t(search, node.edge, root_of(node)))
    if state.root_count == added:
        return count
    foot = position(search.roots[added])
    length = norm(minus(foot, root_of(node)))
    g = node.g + before * length
    is_useful = length < STEINER_REFINEMENT * state.spacing and is_visible(node, foot, state.slack)
    for point in range(first, end):
        other = search.roots[point]
        is_useful = is_useful and g < other.g + beyond * norm(minus(foot, position(other))) - state.tolerance
    if is_useful:
        return relax(search, count, node.parent, added, node.edge, g)
    state.root_count = added
    return count


@helper
def is_near_path(search: WeightedSearch, point: Pair) -> bool:
    """Whether refinement could move the best path to a point. With no path yet, it could."""
    state, waypoints = search.state[0], search.waypoints
    for index in range(state.first_waypoint, state.first_waypoint + state.waypoint_count - 1):
        if _is_in_refinement(search, xy(point_of(waypoints[index])), xy(point_of(waypoints[index + 1])), point):
            return True
    return bool(state.waypoint_count == 0)


@helper
def _is_in_refinement(search: WeightedSearch, a: Pair, b: Pair, point: Pair) -> bool:
    """Whether a point is as near to the segment a-b as the next search may move a waypoint."""
    return bool(origin_distance(minus(a, point), minus(b, point)) <= STEINER_REFINEMENT * search.state[0].spacing)


@helper
def _relax_straight(search: WeightedSearch, count: int, parent: int, point: int, edge: int, factor: float) -> int:
    node = search.nodes[parent]
    g = node.g + factor * norm(minus(position(search.roots[point]), root_of(node)))
    return relax(search, count, parent, point, edge, g)


@helper
def _vertex_point(search: WeightedSearch, edge: int) -> int:
    """The Steiner point at a half-edge's start, or -1. The polygons there share it, unless excluded ones part them."""
    edges, state, marks = search.edges, search.state[0], search.edge_marks
    if marks[edge].start_id != state.search_id:
        point = -1
        if is_near_path(search, position(edges[edge])) and _has_spare_root(search):
            point, state.root_count = state.root_count, state.root_count + 1
            set_root(search.roots[point], VERTEX_STEINER, edges[edge].polygon, position3(edges[edge]))
        marks[edge].start_id, marks[edge].at_start = state.search_id, point
        for is_clockwise in (True, False):
            other = edge
            while True:
                other = clockwise(edges, other) if is_clockwise else counter_clockwise(edges, other)
                if other < 0 or marks[other].start_id == state.search_id or cost_factor_at(search, other) == math.inf:
                    break
                marks[other].start_id, marks[other].at_start = state.search_id, point
    return int(marks[edge].at_start)


@helper
def _edge_points(search: WeightedSearch, edge: int) -> tuple[int, int]:
    """The range in `roots` of the Steiner points between the ends of an edge."""
    state, mark = search.state[0], search.edge_marks[edge]
    if mark.points_id != state.search_id:
        mark.points_id, mark.first = state.search_id, state.root_count
        a, b = position(search.edges[edge]), position(search.edges[search.edges[edge].next])
        length = norm(minus(b, a))
        if state.waypoint_count == 0:
            parts = max(math.ceil(min(length / state.first_spacing, STEINER_PARTS_PER_EDGE)), 1)
            state.spacing = max(state.spacing, state.first_spacing, length / parts)
            for part in range(1, parts):
                _add_on_edge(search, edge, part / parts)
            start, goal = (state.start_x, state.start_y), (state.goal_x, state.goal_y)
            across = cross(minus(goal, start), minus(b, a))
            if across != 0:  # A point on the line from start to goal: refinement alone would leave that path crooked.
                _add_on_edge(search, edge, cross(minus(goal, start), minus(start, a)) / across)
            for end in (start, goal):
                if origin_distance(minus(a, end), minus(b, end)) < STEINER_REFINEMENT * state.spacing:
                    _add_on_edge(search, edge, _projected_t(search, edge, end))
        for index in range(state.waypoint_count):
            waypoint = xy(point_of(search.waypoints[state.first_waypoint + index]))
            if _is_in_refinement(search, a, b, waypoint):
                for shift in range(-STEINER_REFINEMENT, STEINER_REFINEMENT + 1):
                    _add_on_edge(search, edge, _projected_t(search, edge, waypoint) + shift * state.spacing / length)
        mark.end = state.root_count
    return mark.first, mark.end


@helper
def _projected_t(search: WeightedSearch, edge: int, point: Pair) -> float:
    """The t of a point's projection on the line of a half-edge. It is not clamped."""
    a = position(search.edges[edge])
    along = minus(position(search.edges[search.edges[edge].next]), a)
    return dot(minus(point, a), along) / dot(along, along)


@helper
def _add_on_edge(search: WeightedSearch, edge: int, t: float) -> None:
    """Adds a Steiner point on a half-edge, unless t is at an end or beyond."""
    state, a = search.state[0], search.edges[edge]
    b = search.edges[a.next]
    if min(t, 1 - t) * norm(minus(position(b), position(a))) > ROUNDING_MARGIN * state.tolerance and _has_spare_root(
        search
    ):
        set_root(search.roots[state.root_count], EDGE_STEINER, a.polygon, lerp3(position3(a), position3(b), t))
        state.root_count += 1


@helper
def _has_spare_root(search: WeightedSearch) -> bool:
    state = search.state[0]
    state.is_full |= state.root_count == len(search.roots)
    return not state.is_full
