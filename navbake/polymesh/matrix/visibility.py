"""Finds the arcs that leave a node, by triangular expansion (Bungiu and others, 2014) on convex polygons."""

from navbake.geometry.vectors import Pair, clip_interval, cross, lerp, minus, norm, position
from navbake.jit import helper
from navbake.polymesh.half_edges import edge_from
from navbake.polymesh.matrix.graph import (
    CORNER,
    NO_CORNER,
    NONE,
    VisibilityGraph,
    corner_of,
    is_open,
    is_tangent,
    tangent_cone,
)

_ALL_ROUND = 0.0, 0.0
"""As both bounds of a cone."""


@helper
def find_arcs(graph: VisibilityGraph, origin: int) -> None:
    """Appends an arc to each node that this one sees along a line that is tangent at both. A full graph gets none."""
    node, state, edges = graph.nodes[origin], graph.state[0], graph.edges
    first_arc, state.cones = state.arcs, 0
    if node.kind == CORNER:
        edge = node.edge
        _look_round(graph, origin, edge)
        while is_open(graph, edges[edge].previous):
            edge = edges[edges[edge].previous].twin
            _look_round(graph, origin, edge)
    else:
        for member in range(node.first_member, node.end_member):
            _look_round(graph, origin, graph.polygons[graph.members[member].polygon].edge)
    while state.cones > 0 and not state.is_full:
        state.cones -= 1
        cone = graph.cones[state.cones]
        _look_through(graph, origin, cone.edge, (cone.rx, cone.ry), (cone.lx, cone.ly))
    if state.is_full:
        for arc in range(first_arc, state.arcs):
            graph.nodes[graph.arcs[arc].head].seen_from = NONE
        state.arcs = first_arc
    else:
        node.first_arc, node.end_arc = first_arc, state.arcs


@helper
def _look_round(graph: VisibilityGraph, origin: int, first: int) -> None:
    """Sees all of a polygon that the origin touches, and opens cones on its portals."""
    node, edge = graph.nodes[origin], first
    _see_points(graph, origin, graph.edges[first].polygon, _ALL_ROUND, _ALL_ROUND)
    while True:
        _see_corner(graph, origin, edge)
        a, b = edge_from(graph.edges, edge, position(node))
        if is_open(graph, edge) and _faces_origin(graph, a, b):
            if node.kind != CORNER:
                _open_cone(graph, edge, a, b)
            for side in range(-1, 2 if node.kind == CORNER else -1, 2):
                right, left = tangent_cone(node, side)
                low, high = clip_interval(0.0, 1.0, cross(right, a), cross(right, b))
                low, high = clip_interval(low, high, cross(a, left), cross(b, left))
                if low < high:
                    _open_cone(graph, edge, lerp(a, b, low) if low > 0 else a, lerp(a, b, high) if high < 1 else b)
        edge = graph.edges[edge].next
        if edge == first:
            break


@helper
def _look_through(graph: VisibilityGraph, origin: int, entry: int, right: Pair, left: Pair) -> None:
    """Sees the part of a polygon that is in a cone through its half-edge `entry`, and passes the cone on."""
    edges, at, slack = graph.edges, position(graph.nodes[origin]), graph.state[0].slack
    _see_points(graph, origin, edges[entry].polygon, right, left)
    edge = edges[entry].next
    while edge != entry:
        a, b = edge_from(edges, edge, at)
        if edge != edges[entry].next and _is_in_cone(a, right, left, slack):
            _see_corner(graph, origin, edge)
        if cross(right, b) > 0 and cross(a, left) > 0 and is_open(graph, edge) and _faces_origin(graph, a, b):
            _open_cone(graph, edge, a if cross(right, a) > 0 else right, b if cross(b, left) > 0 else left)
        edge = edges[edge].next


@helper
def _faces_origin(graph: VisibilityGraph, a: Pair, b: Pair) -> bool:
    """Whether the origin is on the inner side of the half-edge a-b, and not in line with it."""
    return bool(cross(a, b) > graph.state[0].slack * norm(minus(b, a)))


@helper
def _is_in_cone(offset: Pair, right: Pair, left: Pair, slack: float) -> bool:
    in_right = cross(right, offset) >= -slack * (abs(right[0]) + abs(right[1]))
    return in_right and cross(offset, left) >= -slack * (abs(left[0]) + abs(left[1]))


@helper
def _open_cone(graph: VisibilityGraph, portal: int, right: Pair, left: Pair) -> None:
    state = graph.state[0]
    state.is_full |= state.cones == len(graph.cones)
    if not state.is_full:
        cone = graph.cones[state.cones]
        cone.rx, cone.ry, cone.lx, cone.ly, cone.edge = right[0], right[1], left[0], left[1], graph.edges[portal].twin
        state.cones += 1


@helper
def _see_points(graph: VisibilityGraph, origin: int, polygon: int, right: Pair, left: Pair) -> None:
    member = graph.first_member[polygon]
    while member != NONE:
        head = graph.members[member].node
        offset = minus(position(graph.nodes[head]), position(graph.nodes[origin]))
        if _is_in_cone(offset, right, left, graph.nodes[head].slack):
            _add_arc(graph, origin, head)
        member = graph.members[member].next


@helper
def _see_corner(graph: VisibilityGraph, origin: int, edge: int) -> None:
    head = corner_of(graph, edge)
    if head != NO_CORNER and head != origin:
        _add_arc(graph, origin, head)


@helper
def _add_arc(graph: VisibilityGraph, origin: int, head: int) -> None:
    one, other, state = graph.nodes[origin], graph.nodes[head], graph.state[0]
    line, slack = minus(position(other), position(one)), one.slack + other.slack
    if other.seen_from != origin and is_tangent(other, line, slack) and is_tangent(one, line, slack):
        state.is_full |= state.arcs == len(graph.arcs)
        if not state.is_full:
            graph.arcs[state.arcs].length, graph.arcs[state.arcs].head, other.seen_from = norm(line), head, origin
            state.arcs += 1
