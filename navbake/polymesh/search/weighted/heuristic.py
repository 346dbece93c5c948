"""The f-values of a weighted search: the higher of two lower bounds, by the straight line and by landmarks."""

import math

from navbake.geometry.vectors import Pair, clamp01, cross, dot, minus, norm, position, xy
from navbake.jit import helper
from navbake.jit.hints import inlined
from navbake.polymesh.edge_window import EdgeWindow, distance_at, min_distance
from navbake.polymesh.links.table import side_point
from navbake.polymesh.search.weighted.marks import corner_mark
from navbake.polymesh.search.weighted.state import WeightedSearch, polygon_factor, side_corner


@helper
def point_f(search: WeightedSearch, point: Pair, g: float, h: float) -> float:
    """`h` is the bound by landmarks."""
    state = search.state[0]
    nearest = math.inf if state.goal_count else 0.0
    for goal in range(state.goal_count):
        nearest = min(nearest, norm(minus(position(search.goals[goal]), point)))
    return float(g + max(h, state.min_factor * nearest))


@inlined
@helper
def edge_f(search: WeightedSearch, edge: int, window: EdgeWindow, factor: float) -> float:
    """Of a beam that crosses ground of this cost factor to a window on a half-edge."""
    mark, following = search.segment_marks[edge], search.segment_marks[search.edges[edge].next]
    f = _straight_f(search, window, factor, position(search.edges[edge]), (mark.ux, mark.uy))
    if len(search.landmark_costs):
        h = corner_mark(search, mark.corner).h, corner_mark(search, following.corner).h
        f = max(f, _landmark_f(window, mark.length, factor, h, factor * mark.length))
    return f


@helper
def side_f(search: WeightedSearch, side: int, window: EdgeWindow, factor: float, onward: int) -> float:
    """Of a beam with its window on a link's side, if it went on from the same t on the side `onward` at no cost."""
    near, far = search.links.sides[side], search.links.sides[onward]
    skew = norm((far.length * far.ux - near.length * near.ux, far.length * far.uy - near.length * near.uy))
    f = _straight_f(search, window, factor, xy(side_point(far, 0.0)), (near.ux, near.uy))
    if search.state[0].goal_count:  # Tolerances are shares of f, so it must not fall below the cost so far.
        f = max(f - search.state[0].min_factor * skew, factor * min_distance(window))
    if len(search.landmark_costs):
        h = corner_mark(search, side_corner(search, onward, 0)).h, corner_mark(search, side_corner(search, onward, 1)).h
        fall = max(factor * near.length, polygon_factor(search, far.polygon) * far.length)
        f = max(f, _landmark_f(window, near.length, factor, h, fall))
    return f


@helper
def _straight_f(search: WeightedSearch, window: EdgeWindow, factor: float, start: Pair, heading: Pair) -> float:
    """Polyanya's f at the lowest cost factor, plus what the known one adds up to the window."""
    state = search.state[0]
    low, high, foot, depth, sigma = window
    least = state.min_factor if state.goal_count else 0.0
    f, shortest = factor * sigma, math.inf if state.goal_count else 0.0
    if factor > least:
        f += (factor - least) * norm((min(max(foot, low), high) - foot, depth))
    for goal in range(state.goal_count):
        offset = minus(position(search.goals[goal]), start)
        along, aside = dot(offset, heading), abs(cross(heading, offset))
        at = min(max(foot + (along - foot) * clamp01(depth / (depth + aside)), low), high)
        shortest = min(shortest, norm((at - foot, depth)) + norm((at - along, aside)))
    return float(f + least * shortest)


@helper
def _landmark_f(window: EdgeWindow, length: float, factor: float, h: Pair, fall: float) -> float:
    """`h` has the bounds at both ends of the segment. Each may fall by `fall` on the way to the other end.

    That is faster than the cost from the root can grow. So f is lowest where the two are equal, or nearest to there.
    """
    t = clamp01((h[0] - h[1] + fall) / (2 * fall))
    if length > 0:
        t = min(max(t * length, window.low), window.high) / length
    return factor * distance_at(window, t * length) + max(h[0] - t * fall, h[1] - (1 - t) * fall)
