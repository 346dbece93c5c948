"""Finds the arcs that leave a node, by triangular expansion (Bungiu and others, 2014) on convex polygons."""

from navbake.geometry.vectors import Pair, clip_interval, cross, lerp, minus, norm, position
from navbake.jit import helper
from navbake.polymesh.half_edges import edge_from
from navbake.polymesh.visibility.graph import (
    CORNER,
    NO_CORNER,
    NONE,
    VisibilityGraph,
    corner_of,
    has_tangent_cones,
    is_open,
    is_tangent,
    rays_of,
    tangent_cone,
)

_ALL_ROUND = 0.0, 0.0
"""As both bounds of a cone."""


@helper
def find_arcs(graph: VisibilityGraph, origin: int) -> None:
    """Appends an arc to each node that this one sees along a line that is tangent at both. A full graph gets none.

    It appends its cones too, breadth first. Those of a corner begin with its polygons, counter-clockwise.
    """
    node, state, edges = graph.nodes[origin], graph.state[0], graph.edges
    first_arc, cone = state.arcs, state.cones
    if node.kind == CORNER:
        edge = node.edge
        _add_cone(graph, NONE, edge, _ALL_ROUND, _ALL_ROUND)
        while is_open(graph, edges[edge].previous):
            edge = edges[edges[edge].previous].twin
            _add_cone(graph, NONE, edge, _ALL_ROUND, _ALL_ROUND)
    else:
        for member in range(node.first_member, node.end_member):
            _add_cone(graph, NONE, graph.polygons[graph.members[member].polygon].edge, _ALL_ROUND, _ALL_ROUND)
    while cone < state.cones and not state.is_full:
        if graph.cones[cone].parent == NONE:
            _look_round(graph, origin, cone)
        else:
            _look_through(graph, origin, cone)
        cone += 1
    if state.is_full:
        for arc in range(first_arc, state.arcs):
            graph.nodes[graph.arcs[arc].head].seen_from = NONE
        state.arcs = first_arc
    else:
        node.first_arc, node.end_arc = first_arc, state.arcs


@helper
def _look_round(graph: VisibilityGraph, origin: int, cone: int) -> None:
    """Sees all of a polygon that the origin touches, and opens cones on its portals."""
    node, first = graph.nodes[origin], graph.cones[cone].edge
    edge, is_limited = first, has_tangent_cones(node)
    _see_points(graph, origin, cone)
    while True:
        _see_corner(graph, origin, cone, edge)
        a, b = edge_from(graph.edges, edge, position(node))
        if is_open(graph, edge) and cross(a, b) > 0:
            twin = graph.edges[edge].twin
            if not is_limited:
                _add_cone(graph, cone, twin, a, b)
            for side in range(-1, 2 if is_limited else -1, 2):
                right, left = tangent_cone(node, side)
                low, high = clip_interval(0.0, 1.0, cross(right, a), cross(right, b))
                low, high = clip_interval(low, high, cross(a, left), cross(b, left))
                if low < high:
                    _add_cone(graph, cone, twin, lerp(a, b, low) if low > 0 else a, lerp(a, b, high) if high < 1 else b)
        edge = graph.edges[edge].next
        if edge == first:
            break


@helper
def _look_through(graph: VisibilityGraph, origin: int, cone: int) -> None:
    """Sees the part of a polygon that is in a cone through one of its portals, and passes the cone on."""
    edges, at, slack = graph.edges, position(graph.nodes[origin]), graph.state[0].slack
    entry, (right, left) = graph.cones[cone].edge, rays_of(graph.cones[cone])
    _see_points(graph, origin, cone)
    edge = edges[entry].next
    while edge != entry:
        a, b = edge_from(edges, edge, at)
        if edge != edges[entry].next and _is_in_cone(a, right, left, slack):
            _see_corner(graph, origin, cone, edge)
        if cross(right, b) > 0 and cross(a, left) > 0 and is_open(graph, edge) and _leads_on(graph, cone, edge, a, b):
            new_right, new_left = a if cross(right, a) > 0 else right, b if cross(b, left) > 0 else left
            _add_cone(graph, cone, edges[edge].twin, new_right, new_left)
        edge = edges[edge].next


@helper
def _leads_on(graph: VisibilityGraph, cone: int, portal: int, a: Pair, b: Pair) -> bool:
    """Whether a cone may pass the portal a-b: it must face the origin.

    Along a side that is slightly concave, a cone could come back to a polygon that it has crossed, and circle.
    """
    edges, facing = graph.edges, cross(a, b)
    if 0 < facing <= graph.state[0].slack * (abs(a[0]) + abs(a[1]) + abs(b[0]) + abs(b[1])):
        while cone != NONE:
            if edges[graph.cones[cone].edge].polygon == edges[edges[portal].twin].polygon:
                return False
            cone = graph.cones[cone].parent
    return facing > 0


@helper
def _is_in_cone(offset: Pair, right: Pair, left: Pair, slack: float) -> bool:
    in_right = cross(right, offset) >= -slack * (abs(right[0]) + abs(right[1]))
    return in_right and cross(offset, left) >= -slack * (abs(left[0]) + abs(left[1]))


@helper
def _add_cone(graph: VisibilityGraph, parent: int, edge: int, right: Pair, left: Pair) -> None:
    state = graph.state[0]
    state.is_full |= state.cones == len(graph.cones)
    if not state.is_full:
        cone = graph.cones[state.cones]
        cone.rx, cone.ry, cone.lx, cone.ly, cone.edge, cone.parent = right[0], right[1], left[0], left[1], edge, parent
        state.cones += 1


@helper
def _see_points(graph: VisibilityGraph, origin: int, cone: int) -> None:
    right, left = rays_of(graph.cones[cone])
    member = graph.first_member[graph.edges[graph.cones[cone].edge].polygon]
    while member != NONE:
        head = graph.members[member].node
        offset = minus(position(graph.nodes[head]), position(graph.nodes[origin]))
        if _is_in_cone(offset, right, left, graph.nodes[head].slack):
            _add_arc(graph, origin, cone, head)
        member = graph.members[member].next


@helper
def _see_corner(graph: VisibilityGraph, origin: int, cone: int, edge: int) -> None:
    head = corner_of(graph, edge)
    if head != NO_CORNER and head != origin:
        _add_arc(graph, origin, cone, head)


@helper
def _add_arc(graph: VisibilityGraph, origin: int, cone: int, head: int) -> None:
    one, other, state = graph.nodes[origin], graph.nodes[head], graph.state[0]
    line, slack = minus(position(other), position(one)), one.slack + other.slack
    if other.seen_from != origin and is_tangent(other, line, slack) and is_tangent(one, line, slack):
        state.is_full |= state.arcs == len(graph.arcs)
        if not state.is_full:
            arc = graph.arcs[state.arcs]
            arc.length, arc.head, arc.cone, other.seen_from = norm(line), head, cone, origin
            state.arcs += 1
