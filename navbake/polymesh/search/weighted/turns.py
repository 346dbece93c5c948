"""Turns round a corner: finds the directions in which a cheapest path could leave it.

A path that passes just beside the corner is refracted at each edge that meets there. Between that path and the corner,
no direction is worth taking. What is left from both sides is a fan. With one cost factor, it is the wall's shadow.
"""

import math

from navbake.geometry.vectors import Pair, cross, dot
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.search.nodes import UNBOUNDED
from navbake.polymesh.search.weighted.beams import beam_of, reach_corner, reach_terminals, run_along, sees, spread
from navbake.polymesh.search.weighted.marks import prepare_polygon
from navbake.polymesh.search.weighted.state import FAN, NO_FAN, WeightedSearch, is_worth_crossing, new_node
from navbake.polymesh.tolerances import GRAZING, OVERLAP_ANGLE

_ALONG = math.cos(GRAZING)
_NEARLY_CRITICAL = 0.9995
"""A cosine. A ray so flat limits no fan, which must also serve for a critical angle that is just beside the corner."""


@helper
def expand_turn(search: WeightedSearch, index: int, factor: float) -> None:
    state, node, edges = search.state[0], search.nodes[index], search.edges
    edge, first = node.edge, state.node_count
    is_closed = _add_fans(search, index, False)
    middle = state.node_count
    if not is_closed:
        _add_fans(search, index, True)
    end = state.node_count
    out, back = _sides_at(search, edge)
    heading = _heading_within((node.right_x, node.right_y), out, back)
    _narrow(search, first, middle, 1, factor * dot(heading, back), False)
    if is_closed:
        _narrow(search, middle - 1, first - 1, -1, factor * dot(heading, out), True)
    else:
        _narrow(search, middle, end, 1, factor * dot(heading, out), True)
    for fan in range(first, end):
        if search.nodes[fan].kind == FAN and not state.is_full:
            _expand_fan(search, fan)
    # In the polygon that it came through, a path can only go straight on, along a side.
    if dot(heading, out) >= _ALONG or dot(heading, back) >= _ALONG:
        beam, along = beam_of(search, index, factor, 0.0), dot(heading, out) > 0
        run_along(search, beam, edge if along else edges[edge].previous)
        reach_corner(search, beam, edges[edge].next if along else edges[edge].previous)


@helper
def _sides_at(search: WeightedSearch, edge: int) -> tuple[Pair, Pair]:
    """The directions of a polygon's two edges from the start of a half-edge, counter-clockwise."""
    out, back = search.segment_marks[edge], search.segment_marks[search.edges[edge].previous]
    return (out.ux, out.uy), (-back.ux, -back.uy)


@helper
def _heading_within(heading: Pair, out: Pair, back: Pair) -> Pair:
    """The nearest direction in which a path could come to a corner from between its two edges.

    A beam sees corners just outside its rays. Where edges are that short, it may see one from outside its polygon.
    """
    if min(cross(heading, out), cross(back, heading)) >= -GRAZING:
        return heading
    side = out if dot(heading, out) < dot(heading, back) else back
    return -side[0], -side[1]


@helper
def _add_fans(search: WeightedSearch, index: int, is_clockwise: bool) -> bool:
    """Appends a node for each other polygon round a corner, up to a wall. Returns whether it came full circle."""
    edges, start = search.edges, search.nodes[index].edge
    edge = start
    while not search.state[0].is_full:
        portal = edge if is_clockwise else edges[edge].previous
        if not is_worth_crossing(search, portal, search.cluster_marks[edges[edge].polygon].factor):
            break
        edge = edges[edges[portal].twin].next if is_clockwise else edges[portal].twin
        if edge == start:
            return True
        prepare_polygon(search, edges[edge].polygon)
        index = new_node(search, index, FAN, edge, UNBOUNDED, UNBOUNDED)
    return False


@helper
def _narrow(search: WeightedSearch, first: int, end: int, step: int, slope: float, is_clockwise: bool) -> None:
    """Takes from each fan in turn the directions that a path on one side of the corner serves better.

    `slope` is how fast that path's cost grows along the edge that it crosses into the first fan.
    """
    sign = -1.0 if is_clockwise else 1.0
    for index in range(first, end, step):
        node = search.nodes[index]
        factor, (out, back) = search.cluster_marks[search.edges[node.edge].polygon].factor, _sides_at(search, node.edge)
        near, far = (back, out) if is_clockwise else (out, back)
        cos = max(slope / factor, -1.0)
        slope = factor
        if cos < _NEARLY_CRITICAL:
            ray = _turned(near, cos, sign * math.sqrt(1 - cos * cos))
            if cos < dot(near, far):
                slope = factor * dot(ray, far)
            _set_ray(node, _turned(ray, 1.0, -sign * OVERLAP_ANGLE), is_clockwise)
            if slope < factor * math.cos(2 * OVERLAP_ANGLE):
                node.kind = NO_FAN


@helper
def _turned(direction: Pair, cos: float, sin: float) -> Pair:
    return cos * direction[0] - sin * direction[1], cos * direction[1] + sin * direction[0]


@helper
def _set_ray(node: Record, ray: Pair, is_left: bool) -> None:
    if is_left:
        node.left_x, node.left_y = ray
    else:
        node.right_x, node.right_y = ray


@helper
def _expand_fan(search: WeightedSearch, index: int) -> None:
    edges, edge = search.edges, search.nodes[index].edge
    polygon, (out, back) = edges[edge].polygon, _sides_at(search, edge)
    beam = beam_of(search, index, search.cluster_marks[polygon].factor, 0.0)
    if cross(beam.right, beam.left) < 0:
        return
    if sees(beam, out, GRAZING) and (beam.right == UNBOUNDED or dot(beam.right, out) > 0):
        run_along(search, beam, edge)
        reach_corner(search, beam, edges[edge].next)
    if sees(beam, back, GRAZING) and (beam.left == UNBOUNDED or dot(beam.left, back) > 0):
        run_along(search, beam, edges[edge].previous)
        reach_corner(search, beam, edges[edge].previous)
    spread(search, beam, edges[edge].next, edges[edge].previous)
    reach_terminals(search, beam, polygon)
