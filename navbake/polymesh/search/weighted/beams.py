"""Carries a beam across one polygon: on to its portals, and to the corners, links and goals that it sees there."""

import math
from typing import NamedTuple

from navbake.geometry.vectors import Pair, clamp01, clip_interval, cross, dot, minus, norm, position, xy
from navbake.jit import helper, prefetch_record
from navbake.jit.hints import inlined
from navbake.polymesh.edge_window import EdgeWindow, min_distance
from navbake.polymesh.links.table import (
    ENTERED,
    NO_SIDE,
    ONLY_LEFT,
    entry_factor,
    first_side,
    seen_interval,
    side_point,
)
from navbake.polymesh.search.nodes import OBSERVABLE, UNBOUNDED, doubles_back, l1_norm, root_of
from navbake.polymesh.search.weighted.dominance import is_dominated
from navbake.polymesh.search.weighted.heuristic import edge_f, point_f, side_f
from navbake.polymesh.search.weighted.marks import corner_mark, may_bend_at
from navbake.polymesh.search.weighted.state import (
    AT_BORDER,
    AT_GOAL,
    AT_LINK,
    NO_CORNER,
    TURN,
    WeightedSearch,
    enqueue,
    is_worth_crossing,
    new_node,
    new_root,
    polygon_factor,
    prefetch_edge,
    set_window,
    side_corner,
    side_segment,
)
from navbake.polymesh.tolerances import GRAZING, OVERLAP_ANGLE

_ROUNDING = 2.0**-45


class Beam(NamedTuple):
    """A node in its polygon. It sees what is between its rays, and at least `depth` from its root along `ahead`."""

    node: int
    root: Pair
    g: float
    factor: float
    right: Pair
    left: Pair
    nearest: float
    """The distance from the root to the window. A virtual root sees nothing nearer, not even along a ray."""
    slack: float
    """How far outside the rays a point still counts as between them. It grows with the rounding of a far root."""
    ahead: Pair
    """Zero, unless the window lies within the polygon."""
    depth: float


@helper
def beam_of(search: WeightedSearch, index: int, factor: float, nearest: float) -> Beam:
    node = search.nodes[index]
    right, left = (node.right_x, node.right_y), (node.left_x, node.left_y)
    slack = search.state[0].slack + _ROUNDING * nearest
    return Beam(index, root_of(node), node.g, factor, right, left, nearest - 8 * slack, slack, UNBOUNDED, 0.0)


@helper
def within_polygon(beam: Beam, ahead: Pair, depth: float) -> Beam:
    node, root, g, factor, right, left, nearest, slack, _, _ = beam
    return Beam(node, root, g, factor, right, left, nearest, slack, ahead, depth)


@helper
def sees(beam: Beam, offset: Pair, slack: float) -> bool:
    """Whether a point, given relative to the root, is between the rays, or within a further `slack`."""
    right, left, slack = beam.right, beam.left, slack + beam.slack
    return cross(right, offset) >= -slack * l1_norm(right) and cross(offset, left) >= -slack * l1_norm(left)


@inlined
@helper
def spread(search: WeightedSearch, beam: Beam, first: int, end: int) -> None:
    """Sends a beam through the half-edges from `first` up to, but not including, `end`, and to the corners between."""
    edges, slack, root, right, left = search.edges, beam.slack, beam.root, beam.right, beam.left
    node = search.nodes[beam.node]
    index, is_thin = first, node.kind == OBSERVABLE and cross(right, left) < GRAZING * dot(right, left)
    right_min, left_min = -slack * l1_norm(right), -slack * l1_norm(left)
    b = minus(position(edges[index]), root)
    is_through_portal = node.kind == OBSERVABLE
    while is_through_portal and edges[index].next != end:  # Skip the edges to the right of the beam.
        ahead = minus(position(edges[edges[index].next]), root)
        if cross(right, ahead) >= right_min:
            break
        index, b = edges[index].next, ahead
    b_right, b_left = cross(right, b), cross(b, left)  # Both are 0 or more if b is between the rays.
    while True:
        following, a, a_right, a_left = edges[index].next, b, b_right, b_left
        b = minus(position(edges[following]), root)
        b_right, b_left = cross(right, b), cross(b, left)
        if (following != end) & (b_right >= right_min) & (b_left >= left_min) and not (is_thin and dot(b, right) <= 0):
            reach_corner(search, beam, following)
        is_observable = (cross(a, b) > 0) & ((a_right >= 0) | (b_right > 0)) & ((b_left >= 0) | (a_left > 0))
        is_behind = (a_left < 0) & (b_right < 0)  # Only a virtual root that is within the polygon has such an edge.
        if is_observable and not is_behind and is_worth_crossing(search, index, beam.factor):
            # If the rays coincide, points straight behind the root also test as between them.
            from_a, to_b = a_right >= 0 and not (is_thin and dot(a, right) <= 0), b_left >= 0
            to_b = to_b and not (is_thin and dot(b, left) <= 0)
            low = 0.0 if from_a else clamp01(a_right / (a_right - b_right))
            high = 1.0 if to_b else clamp01(a_left / (a_left - b_left))
            if low < high and not (is_thin and doubles_back(edges, node, a, b)):
                _open_window(search, beam, index, (low, high), a if from_a else right, b if to_b else left)
        index = following
        if (index == end) | (is_through_portal & (b_left < left_min)):
            return


@helper
def _open_window(search: WeightedSearch, beam: Beam, edge: int, interval: Pair, right: Pair, left: Pair) -> None:
    """Queues the part of a beam that meets an interval of t on a portal."""
    mark, offset = search.segment_marks[edge], minus(beam.root, position(search.edges[edge]))
    prefetch_edge(search, search.edges[edge].twin)
    prefetch_record(search.corner_marks, mark.corner)  # `is_dominated` will read both ends.
    prefetch_record(search.corner_marks, search.segment_marks[search.edges[edge].next].corner)
    foot, depth = dot(offset, (mark.ux, mark.uy)), abs(cross((mark.ux, mark.uy), offset))
    window = EdgeWindow(interval[0] * mark.length, interval[1] * mark.length, foot, depth, beam.g / beam.factor)
    if depth < beam.nearest and min_distance(window) - window.sigma < beam.nearest:
        return
    if mark.beyond == beam.factor:
        index = new_node(search, beam.node, OBSERVABLE, search.edges[edge].twin, right, left)
    else:
        index = new_node(search, beam.node, AT_BORDER, edge, right, left)
    set_window(search, index, edge, window)
    enqueue(search, edge_f(search, edge, window, beam.factor), index)


@helper
def run_along(search: WeightedSearch, beam: Beam, edge: int) -> None:
    """For a root on a border with costlier ground: queues the paths that follow it, to cross at the critical angle."""
    mark, slack = search.segment_marks[edge], search.state[0].slack
    if beam.factor < mark.beyond < math.inf:
        foot = dot(minus(beam.root, position(search.edges[edge])), (mark.ux, mark.uy))
        for low, high in ((0.0, foot - slack), (foot + slack, mark.length)):
            if high - low > slack:
                index = new_node(search, beam.node, AT_BORDER, edge, UNBOUNDED, UNBOUNDED)
                window = EdgeWindow(low, high, foot, 0.0, beam.g / beam.factor)
                set_window(search, index, edge, window)
                enqueue(search, edge_f(search, edge, window, beam.factor), index)


@inlined
@helper
def reach_corner(search: WeightedSearch, beam: Beam, edge: int) -> None:
    """Lowers the cost of the corner at the start of a half-edge. If a path could bend there, it queues the turn."""
    state, corner, at = search.state[0], search.segment_marks[edge].corner, position(search.edges[edge])
    mark, heading = corner_mark(search, corner), minus(at, beam.root)
    length = norm(heading)
    g = beam.g + beam.factor * length
    if g >= mark.g - beam.factor * state.tolerance or length < beam.nearest:
        return
    mark.g, grazing = g, beam.slack + OVERLAP_ANGLE * length
    if length > state.tolerance and may_bend_at(mark, heading, grazing):
        index = new_root(search, beam.node, TURN, edge, at, g, corner)
        search.nodes[index].right_x, search.nodes[index].right_y = heading[0] / length, heading[1] / length
        enqueue(search, point_f(search, at, g, mark.h), index)


@inlined
@helper
def reach_terminals(search: WeightedSearch, beam: Beam, polygon: int) -> None:
    """Queues the goals and the links that a beam sees in its polygon."""
    state, cluster = search.state[0], search.cluster_marks[polygon]
    goal = cluster.first_goal if cluster.goals_id == state.search_id else -1
    while goal >= 0:
        _reach_goal(search, beam, goal)
        goal = search.goals[goal].next
    if search.link_costs.least_factor < math.inf:
        for which in range(ENTERED, 1 + (ENTERED if state.goal_count else ONLY_LEFT)):
            side = first_side(search.links, polygon, which)
            while side != NO_SIDE:
                low, high = _seen_interval(search, beam, side)
                if low <= high:
                    _reach_side(search, beam, side, low, high)
                side = search.links.sides[side].next + 0


@helper
def _reach_goal(search: WeightedSearch, beam: Beam, index: int) -> None:
    goal = search.goals[index]
    offset = minus(position(goal), beam.root)
    g, slack = beam.g + beam.factor * norm(offset), goal.slack + beam.slack
    is_beyond_window = norm(offset) >= beam.nearest - slack and dot(offset, beam.ahead) >= beam.depth - slack
    if g < goal.g and is_beyond_window and sees(beam, offset, goal.slack):
        node = new_root(search, beam.node, AT_GOAL, search.nodes[beam.node].edge, position(goal), g, NO_CORNER)
        goal.g, search.windows[node].segment = g, index
        enqueue(search, g, node)


@helper
def _seen_interval(search: WeightedSearch, beam: Beam, side: int) -> Pair:
    """The interval of t that a beam sees of a link's side. If it sees none, low > high."""
    record = search.links.sides[side]
    slack = 2 * (beam.slack + record.slack)
    a, b = minus((record.ax, record.ay), beam.root), minus((record.bx, record.by), beam.root)
    right_min, left_min = -slack * l1_norm(beam.right), -slack * l1_norm(beam.left)
    is_right = (cross(beam.right, a) < right_min) & (cross(beam.right, b) < right_min)
    if is_right | ((cross(a, beam.left) < left_min) & (cross(b, beam.left) < left_min)):
        return 1.0, 0.0
    low, high = seen_interval(record, beam.root, beam.right, beam.left, slack)
    if beam.depth > 0:
        depth = beam.depth - slack
        low, high = clip_interval(low, high, dot(a, beam.ahead) - depth, dot(b, beam.ahead) - depth)
    return low, high


@helper
def _reach_side(search: WeightedSearch, beam: Beam, side: int, low: float, high: float) -> None:
    """Lowers the costs of a side's ends, and queues the crossing of its link."""
    sides, record = search.links.sides, search.links.sides[side]
    offset, heading = minus(beam.root, (record.ax, record.ay)), (record.ux, record.uy)
    foot, depth, sigma = dot(offset, heading), abs(cross(heading, offset)), beam.g / beam.factor
    window = EdgeWindow(low * record.length, high * record.length, foot, depth, sigma)
    nearest = beam.nearest - 4 * record.slack
    if depth < nearest and min_distance(window) - sigma < nearest:  # At a flat angle, slack alone may reach so near.
        aside = math.sqrt(nearest * nearest - depth * depth)
        if window.high > foot + aside:
            low = (foot + aside) / record.length
        elif window.low < foot - aside:
            high = (foot - aside) / record.length
        else:
            return
        window = EdgeWindow(low * record.length, high * record.length, foot, depth, sigma)
    for end in range(2):
        if (high == 1) if end else (low == 0):
            mark = corner_mark(search, side_corner(search, side, end))
            mark.g = min(mark.g, beam.g + beam.factor * norm(minus(xy(side_point(record, end)), beam.root)))
    link_factor = entry_factor(search.links, search.link_costs, side ^ search.state[0].is_backward)
    if link_factor == math.inf or polygon_factor(search, sides[side ^ 1].polygon) == math.inf:
        return
    if not is_dominated(search, side_segment(search, side), window, beam.factor):
        index = new_node(search, beam.node, AT_LINK, search.nodes[beam.node].edge, UNBOUNDED, UNBOUNDED)
        set_window(search, index, side_segment(search, side), window)
        enqueue(search, link_factor * record.least_length + side_f(search, side, window, beam.factor, side ^ 1), index)
