"""Finds the arcs of a point: the nearest node that it sees in each cone."""

import math

from navbake.geometry.vectors import Pair, clip_interval, cross, dot, lerp, minus, origin_distance, position
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.geodesic.graph import ARCS, CONES, NO_NODE, GroundGraph, GroundScratch, factor_of
from navbake.polymesh.half_edges import distance_outside, edge_from, touches
from navbake.polymesh.local.edges import may_cross, neighbour
from navbake.polymesh.search.nodes import UNBOUNDED, l1_norm

_RISE, _COSTLIER = 4.0, 8.0
"""A node counts as farther if it is higher or lower, or on costlier ground. So of the two rows along a step or a cost
border, the one that is cheap to reach is the nearer."""
_RESCAN = 48
"""A scan works out how near a node must be again after it has tested this many."""


@helper
def find_arcs(graph: GroundGraph, scratch: GroundScratch, place: Record, own: int) -> None:
    """Fills in `scratch.nearest`, and marks in `scratch.seen` the polygons that it looks into. `own` may be NO_NODE."""
    edges, at, seen, windows = graph.mesh.edges, position(place), scratch.seen, scratch.windows
    for cone in range(ARCS):
        scratch.nearest[cone], scratch.squared_distances[cone] = NO_NODE, math.inf
    seen[-1] += 1
    count, done = _look_round(graph, scratch, place, own), 0
    while done < count:
        window, done = windows[done], done + 1
        right, left = (window.right[0], window.right[1]), (window.left[0], window.left[1])
        if origin_distance(right, left) ** 2 < _farthest(scratch, right, left):
            seen[edges[window.edge].polygon], edge = seen[-1], edges[window.edge].next
            _scan(graph, scratch, edges[window.edge].polygon, place, own, right, left)
            while edge != window.edge:
                count, edge = _add_window(graph, scratch, count, edge, at, right, left), edges[edge].next


@helper
def _look_round(graph: GroundGraph, scratch: GroundScratch, place: Record, own: int) -> int:
    """Scans each polygon that a point touches, and opens the windows out of those. Returns their count."""
    mesh, at, seen, queue = graph.mesh, position(place), scratch.seen, scratch.steps
    radius = graph.slack + distance_outside(mesh.edges, mesh.detail.polygons[place.polygon].edge, at)
    queue[0].polygon, seen[place.polygon], done, queued, count = place.polygon, seen[-1], 0, 1, 0
    while done < queued:
        polygon, done = queue[done].polygon, done + 1
        _scan(graph, scratch, polygon, place, own, UNBOUNDED, UNBOUNDED)
        first = edge = mesh.detail.polygons[polygon].edge
        while True:
            if not touches(mesh.edges, edge, at, radius):
                count = _add_window(graph, scratch, count, edge, at, UNBOUNDED, UNBOUNDED)
            elif may_cross(mesh, edge, graph.zone_factors) and seen[neighbour(mesh, edge)] != seen[-1]:
                queue[queued].polygon, seen[neighbour(mesh, edge)], queued = neighbour(mesh, edge), seen[-1], queued + 1
            edge = mesh.edges[edge].next
            if edge == first:
                break
    return count


@helper
def _add_window(
    graph: GroundGraph, scratch: GroundScratch, count: int, edge: int, at: Pair, right: Pair, left: Pair
) -> int:
    """Appends the part of a portal that is between two rays. Returns the new count."""
    a, b = edge_from(graph.mesh.edges, edge, at)
    if cross(a, b) <= graph.slack * l1_norm(minus(b, a)) or not may_cross(graph.mesh, edge, graph.zone_factors):
        return count
    low, high = clip_interval(0.0, 1.0, cross(right, a), cross(right, b))
    low, high = clip_interval(low, high, cross(a, left), cross(b, left))
    if (high - low) * l1_norm(minus(b, a)) <= graph.slack or count == len(scratch.windows):
        return count
    window = scratch.windows[count]
    window.right[0], window.right[1] = lerp(a, b, low)
    window.left[0], window.left[1] = lerp(a, b, high)
    window.edge = graph.mesh.edges[edge].twin
    return count + 1


@helper
def _scan(
    graph: GroundGraph, scratch: GroundScratch, polygon: int, place: Record, own: int, right: Pair, left: Pair
) -> None:
    """Offers each node of a polygon that is between two rays to its cone."""
    squared_distances, limit, tested = scratch.squared_distances, _farthest(scratch, right, left), 0
    at, is_costlier = position(place), factor_of(graph, polygon) > factor_of(graph, place.polygon)
    right_min, left_min = -graph.slack * l1_norm(right), -graph.slack * l1_norm(left)
    for index in range(graph.listed_start[polygon], graph.listed_start[polygon + 1]):
        offset = minus(position(graph.listed[index]), at)
        key = dot(offset, offset)
        if key >= limit or cross(right, offset) < right_min or cross(offset, left) < left_min:
            continue
        node, cone, tested = graph.listed[index].node, CONES, tested + 1
        if key > graph.slack * graph.slack:
            cone, rise = _cone_of(offset), abs(graph.listed[index].z - place.z)
            key = (math.sqrt(key) * (_COSTLIER if is_costlier else 1.0) + _RISE * rise) ** 2
        else:  # Nodes at one place form a ring, in the order of their ids.
            key = math.inf if node == own else float(node if node > own else node + len(graph.nodes))
        if key < squared_distances[cone]:
            scratch.nearest[cone], squared_distances[cone] = node, key
        if tested % _RESCAN == 0:
            limit = _farthest(scratch, right, left)


@helper
def _farthest(scratch: GroundScratch, right: Pair, left: Pair) -> float:
    """The squared distance beyond which no node between two rays is of use."""
    cone, last = (0, CONES - 1) if right == UNBOUNDED else (_cone_of(right), _cone_of(left))
    farthest: float = scratch.squared_distances[cone]
    while cone != last:
        cone = (cone + 1) & (CONES - 1)
        farthest = max(farthest, scratch.squared_distances[cone])
    return farthest


@helper
def _cone_of(direction: Pair) -> int:
    """They count counter-clockwise, by a cheap stand-in for the angle."""
    along = direction[0] / l1_norm(direction)
    return int((1 - along if direction[1] > 0 else 3 + along) * (CONES // 4)) & (CONES - 1)
