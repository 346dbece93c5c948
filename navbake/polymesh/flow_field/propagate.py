"""Propagation across one polygon: records the wedge, relaxes corners and link ends, and opens windows on portals."""

import math

from navbake.geometry.vectors import Pair, advanced, clip_interval, cross, dot, minus, norm, position
from navbake.jit import helper
from navbake.polymesh.edge_window import EdgeWindow, min_distance
from navbake.polymesh.flow_field.refraction import refract
from navbake.polymesh.flow_field.state import (
    Wavefront,
    cost_factor_in,
    edge_axis,
    enqueue,
    link_factor_to,
    may_spread,
    next_row,
    note_reached,
)
from navbake.polymesh.flow_field.trim_windows import add_window
from navbake.polymesh.flow_field.wedges import beyond_window, distance_via
from navbake.polymesh.half_edges import distance_outside, touches
from navbake.polymesh.links.table import NO_SIDE, first_side, seen_interval


@helper
def propagate_window(front: Wavefront, index: int) -> None:
    """Propagates a window across the polygon of its half-edge."""
    window = front.windows[index]
    start, heading, _ = edge_axis(front.edges, window.edge)
    right, left = advanced(start, heading, window.high), advanced(start, heading, window.low)
    wedge = _add_wedge(front, window.source, front.edges[window.edge].polygon, window.sigma, right, left)
    front.wedges[wedge].lowest = window.key / window.factor
    _propagate_wedge(front, wedge, window.edge, False)


@helper
def propagate_landing(front: Wavefront, index: int, window: EdgeWindow) -> None:
    """Propagates a virtual source from its window on a link's side, which is within its polygon."""
    source = front.sources[index]
    wedge = _add_wedge(front, index, source.polygon, window.sigma, (source.bx, source.by), (source.ax, source.ay))
    front.wedges[wedge].lowest = min_distance(window)
    _propagate_wedge(front, wedge, front.polygons[source.polygon].edge, True)


@helper
def propagate_source(front: Wavefront, source: int, polygon: int, cost: float) -> None:
    """Propagates a point source across each polygon that it touches, breadth first from its own."""
    edges, at = front.edges, position(front.sources[source])
    radius = front.state[0].slack + distance_outside(edges, front.polygons[polygon].edge, at)
    note_reached(front, polygon)
    front.queue[0], front.last_source[polygon], done, count = polygon, source, 0, 1
    while done < count and not front.state[0].is_full:
        here, done = front.queue[done], done + 1
        first = edge = front.polygons[here].edge
        factor = cost_factor_in(front, here)
        _propagate_wedge(front, _add_wedge(front, source, here, cost / factor, at, at), first, True)
        while True:
            twin = edges[edge].twin
            if twin >= 0 and touches(edges, edge, at, radius):
                onward = edges[twin].polygon
                # A goal on the border of excluded ground stands on both sides of it.
                if front.last_source[onward] != source and (may_spread(front, here, onward) or cost == 0):
                    note_reached(front, onward)
                    front.queue[count], front.last_source[onward], count = onward, source, count + 1
                if factor < cost_factor_in(front, onward) and may_spread(front, here, onward):
                    _run_along_border(front, source, twin, factor, cost)
            edge = edges[edge].next
            if edge == first:
                break


@helper
def _run_along_border(front: Wavefront, source: int, edge: int, factor: float, cost: float) -> None:
    """Opens the windows of paths that follow a cost border on its cheap side, and leave it at the critical angle."""
    (start, heading, length), slack = edge_axis(front.edges, edge), front.state[0].slack
    foot = dot(minus(position(front.sources[source]), start), heading)
    for low, high in ((0.0, foot - slack), (foot + slack, length)):
        refract(front, source, edge, factor, EdgeWindow(low, high, foot, 0.0, cost / factor), low, high)


@helper
def _add_wedge(front: Wavefront, source: int, polygon: int, sigma: float, right: Pair, left: Pair) -> int:
    note_reached(front, polygon)
    state = front.state[0]
    index = next_row(state, state.wedges, len(front.wedges))
    wedge, state.wedges = front.wedges[index], index + 1
    wedge.x, wedge.y = position(front.sources[source])
    wedge.ax, wedge.ay = right
    wedge.bx, wedge.by = left
    wedge.sigma, wedge.lowest, wedge.source, wedge.polygon = sigma, sigma, source, polygon
    return index


@helper
def _propagate_wedge(front: Wavefront, index: int, first: int, sees_all: bool) -> None:
    """Goes round a wedge's polygon from the half-edge `first`, which holds the wedge's window unless it `sees_all`."""
    edges, polygon, current = front.edges, front.wedges[index].polygon, first
    while True:
        edge = edges[current]
        if edge.twin >= 0 or edges[edge.previous].twin >= 0:  # No path bends at a convex corner between two walls.
            _relax(front, index, current, position(edge), sees_all)
        if edge.twin >= 0 and (sees_all or current != first) and may_spread(front, polygon, edges[edge.twin].polygon):
            _project(front, index, edge.twin)
        current = edge.next
        if current == first:
            break
    for which in range(2 if front.link_costs.least_factor < math.inf else 0):
        side = first_side(front.links, polygon, which)
        while side != NO_SIDE:
            if link_factor_to(front, side) < math.inf:
                _reach_side(front, index, side)
            side = front.links.sides[side].next + 0


@helper
def _reach_side(front: Wavefront, index: int, side: int) -> None:
    """Relaxes the ends of a link's side, and opens the window in which a wedge meets it."""
    record, wedge, first = front.links.sides[side], front.wedges[index], len(front.edges) + 2 * side
    a, b, source = (record.ax, record.ay), (record.bx, record.by), position(wedge)
    _relax(front, index, first, a, False)
    if record.length == 0:
        return
    _relax(front, index, first + 1, b, False)
    slack = front.state[0].slack + record.slack
    right, left = minus((wedge.ax, wedge.ay), source), minus((wedge.bx, wedge.by), source)
    low, high = seen_interval(record, source, right, left, slack)
    low, high = clip_interval(low, high, beyond_window(wedge, a, slack), beyond_window(wedge, b, slack))
    if low < high:
        offset, heading = minus(source, a), (record.ux, record.uy)
        foot, depth = dot(offset, heading), abs(cross(heading, offset))
        window = EdgeWindow(low * record.length, high * record.length, foot, depth, wedge.sigma)
        add_window(front, wedge.source, len(front.edges) + side, cost_factor_in(front, wedge.polygon), window)


@helper
def _relax(front: Wavefront, wedge_index: int, index: int, point: Pair, may_be_source: bool) -> None:
    """Gives a candidate the path through a wedge, if that is cheaper. One at the wedge's own source is closed."""
    wedge, candidate, slack = front.wedges[wedge_index], front.candidates[index], front.state[0].slack
    factor = cost_factor_in(front, wedge.polygon)
    is_source = may_be_source and norm(minus(point, position(wedge))) <= slack
    limit = candidate.cost / factor + (2 * slack if is_source else -slack)
    distance, is_bent, bend = distance_via(wedge, point, limit, slack)
    if distance < math.inf:
        candidate.cost, candidate.source, candidate.is_open = factor * distance, wedge.source, not is_source
        candidate.is_bent, (candidate.bend[0], candidate.bend[1]) = is_bent, bend
        if not is_source:
            enqueue(front, candidate.cost, ~index)


@helper
def _project(front: Wavefront, index: int, edge: int) -> None:
    """Opens the window in which a wedge meets a neighbour's half-edge. One in line with the source gets none."""
    wedge, slack = front.wedges[index], front.state[0].slack
    source, (start, heading, length) = position(wedge), edge_axis(front.edges, edge)
    a = minus(start, source)
    b, depth = advanced(a, heading, length), cross(heading, a)
    right, left = minus((wedge.ax, wedge.ay), source), minus((wedge.bx, wedge.by), source)
    low, high = clip_interval(0.0, 1.0, cross(right, a), cross(right, b))
    low, high = clip_interval(low, high, cross(a, left), cross(b, left))
    if depth > slack and (high - low) * length > slack:
        window = EdgeWindow(low * length, high * length, -dot(a, heading), depth, wedge.sigma)
        add_window(front, wedge.source, edge, cost_factor_in(front, wedge.polygon), window)
