"""The arrays of a reduced visibility graph: its nodes are given points and the corners that paths can bend at.

A corner becomes a node when it is first seen, and a node gets its arcs when a search first leaves it. So the graph
covers only the ground that the searches do.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import ENTRY
from navbake.geometry.vectors import Pair, cross, dot, minus, norm, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.half_edges import HalfEdges, distance_outside, touches
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.tolerances import ROUNDING_MARGIN, SIDE_CONCAVITY_FACTOR
from navbake.support.arrays import Flags, Ints

NONE = -1
NOT_YET_KNOWN, NO_CORNER = 0, -1
"""In `corner_at`. No corner is node 0: the given points come first, or else a spare node."""

ORIGIN, TARGET, LINK_ENTRY, CORNER = range(4)
"""Arcs leave an ORIGIN in all directions, and none ends there: it is a start, or the exit of a link. None leaves a
TARGET. The one arc of a LINK_ENTRY is its link."""

GRAPH_NODE = layout(
    **dict.fromkeys(["x", "y", "g", "slack", "ux", "uy", "wx", "wy"], "f8"),
    **dict.fromkeys(
        ["kind", "edge", "first_arc", "end_arc", "first_member", "end_member", "search", "seen_from"], "i4"
    ),
    is_at_vertex="?",
)
"""A CORNER's ground runs counter-clockwise from the unit vector u, along `edge`, round to w. A given point is in the
polygon of `edge`. `g` holds in the `search` with that id. `first_arc` is NONE until the arcs are found."""

ARC = layout(length="f8", head="i4", cone="i4")
"""The tail sees the head in this `cone`."""
MEMBER = layout(node="i4", polygon="i4", next="i4")
"""A given point, and one of the polygons that it touches. `next` chains those of a polygon that arcs can end at."""
CONE = layout(rx="f8", ry="f8", lx="f8", ly="f8", edge="i4", parent="i4")
"""The directions from r counter-clockwise to l, in which a node sees into the polygon of `edge`. It came there through
its `parent`, which is NONE in a polygon that the node touches."""
GRAPH_STATE = layout(slack="f8", nodes="i8", arcs="i8", cones="i8", search="i8", is_full="?")

_TANGENT_ANGLE = 1e-4
"""Radians. A line that misses being tangent by less counts as tangent, since a needless arc does no harm."""
_SHARPEST = math.cos(100 * _TANGENT_ANGLE)


class VisibilityGraph(NamedTuple):
    edges: HalfEdges
    polygons: Records
    zone_excluded: Flags
    nodes: Records
    members: Records
    first_member: Ints
    """By polygon."""
    corner_at: Ints
    """By half-edge: the node at its start."""
    arcs: Records
    cones: Records
    open_list: Records
    state: Records
    """One record. Once it `is_full`, the last three arrays must grow."""


def new_visibility_graph(mesh: QueryMesh, zone_excluded: Flags, given: int, capacity: int) -> VisibilityGraph:
    """Its first nodes, `given` of them, are left for the caller to fill in. `capacity` is of arcs, and of cones."""
    edges, polygons, state = mesh.edges, mesh.detail.polygons, np.zeros(1, GRAPH_STATE)
    state["slack"] = ROUNDING_MARGIN * mesh.detail.tolerance + SIDE_CONCAVITY_FACTOR * mesh.concavity
    state["nodes"], nodes = given, np.empty(given + len(edges), GRAPH_NODE)
    marks = np.full(len(polygons), NONE, np.int32), np.zeros(len(edges), np.int32)
    work = np.empty(capacity, ARC), np.empty(capacity, CONE), np.empty(capacity, ENTRY)
    return VisibilityGraph(edges, polygons, zone_excluded, nodes, np.empty(0, MEMBER), *marks, *work, state)


@kernel
def list_members(graph: VisibilityGraph, out: Records) -> int:
    """Lists the polygons that each given point touches, for `records.collect`, and chains them from `first_member`."""
    count = 0
    for index in range(graph.state[0].nodes):
        node = graph.nodes[index]
        node.slack = graph.state[0].slack + distance_outside(graph.edges, node.edge, position(node))
        node.first_member = count
        node.end_member = count = _list_touched(graph, index, out, count)
        if count >= len(out):
            return count
    for index in range(count):
        member = out[index]
        if graph.nodes[member.node].kind != ORIGIN:
            member.next, graph.first_member[member.polygon] = graph.first_member[member.polygon], index
    return count


@helper
def _list_touched(graph: VisibilityGraph, index: int, out: Records, count: int) -> int:
    """Breadth first from the point's own polygon. Returns the new count."""
    edges, node, done = graph.edges, graph.nodes[index], count
    out[count].node, out[count].polygon = index, edges[node.edge].polygon
    count += 1
    while done < count < len(out):
        first = edge = graph.polygons[out[done].polygon].edge
        done += 1
        while count < len(out):
            node.is_at_vertex |= norm(minus(position(edges[edge]), position(node))) <= node.slack
            if is_open(graph, edge) and touches(edges, edge, position(node), node.slack):
                out[count].node, out[count].polygon, other = index, edges[edges[edge].twin].polygon, node.first_member
                while out[other].polygon != out[count].polygon:
                    other += 1
                count += other == count
            edge = edges[edge].next
            if edge == first:
                break
    return count


@helper
def is_open(graph: VisibilityGraph, edge: int) -> bool:
    """Whether a half-edge is a portal into ground that is not excluded."""
    twin = graph.edges[edge].twin
    return bool(twin >= 0 and not graph.zone_excluded[graph.polygons[graph.edges[twin].polygon].zone])


@helper
def corner_of(graph: VisibilityGraph, edge: int) -> int:
    """The node at the start of a half-edge, or NO_CORNER unless the ground there spans more than half a turn."""
    if graph.corner_at[edge] != NOT_YET_KNOWN:
        return int(graph.corner_at[edge] + 0)
    edges, first = graph.edges, edge + 0
    while is_open(graph, first):
        first = edges[edges[first].twin].next
        if first == edge:
            graph.corner_at[edge] = NO_CORNER
            return NO_CORNER
    if graph.corner_at[first] == NOT_YET_KNOWN:
        graph.corner_at[first] = _add_corner(graph, first)
    graph.corner_at[edge] = graph.corner_at[first]
    return int(graph.corner_at[edge] + 0)


@helper
def _add_corner(graph: VisibilityGraph, first: int) -> int:
    """`first` is the wall that leaves the vertex."""
    edges, last, state = graph.edges, first + 0, graph.state[0]
    while is_open(graph, edges[last].previous):
        last = edges[edges[last].previous].twin
    at = position(edges[first])
    u, w = minus(position(edges[edges[first].next]), at), minus(position(edges[edges[last].previous]), at)
    if cross(u, w) > _TANGENT_ANGLE * norm(u) * norm(w):
        return NO_CORNER
    node = graph.nodes[state.nodes]
    node.x, node.y, node.slack, node.kind, node.edge = at[0], at[1], state.slack, CORNER, first
    node.ux, node.uy, node.wx, node.wy = u[0] / norm(u), u[1] / norm(u), w[0] / norm(w), w[1] / norm(w)
    node.g, node.first_arc, node.search, node.seen_from = math.inf, NONE, NONE, NONE
    state.nodes += 1
    return int(state.nodes - 1)


@helper
def is_tangent(node: Record, line: Pair, slack: float) -> bool:
    """Whether a line through a node has both its walls on one side. Only then can a shortest path follow it."""
    if node.kind != CORNER:
        return True
    one, other = cross((node.ux, node.uy), line), cross((node.wx, node.wy), line)
    margin = slack + _TANGENT_ANGLE * (abs(line[0]) + abs(line[1]))
    return bool(min(one, other) >= -margin or max(one, other) <= margin)


@helper
def has_tangent_cones(node: Record) -> bool:
    """False where tangents leave in all directions: at a given point, and at the tip of a wall with no thickness."""
    return bool(node.kind == CORNER and dot((node.ux, node.uy), (node.wx, node.wy)) < _SHARPEST)


@helper
def tangent_cone(node: Record, side: int) -> tuple[Pair, Pair]:
    """The right and left bounds of one of the two cones in which a corner's tangents leave it: side 1 or -1."""
    rx, ry, lx, ly, turn = side * node.ux, side * node.uy, -side * node.wx, -side * node.wy, 2 * _TANGENT_ANGLE
    return (rx + turn * ry, ry - turn * rx), (lx - turn * ly, ly + turn * lx)


@helper
def rays_of(cone: Record) -> tuple[Pair, Pair]:
    return (cone.rx, cone.ry), (cone.lx, cone.ly)
