"""The shortest path in plan: Polyanya (Cui, Harabor and Grastien, IJCAI 2017), an A* search over intervals of edges.

One loop serves plain paths and the ALT tables. numba compiles it once for each use, and leaves out the
code under `if x is not None` where the caller passes None for x. That works only for a function's own parameters.
"""

import math
from typing import NamedTuple

from navbake.geometry.heap import Heap, pop, push
from navbake.geometry.vectors import Pair, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.half_edges import HalfEdges, clockwise, counter_clockwise, distance_outside, may_reach, touches
from navbake.polymesh.search.alt_heuristic import alt_f_value
from navbake.polymesh.search.nodes import (
    INITIAL,
    NO_PATH,
    NON_OBSERVABLE_RIGHT,
    OBSERVABLE,
    OUT_OF_CAPACITY,
    START_ROOT,
    UNBOUNDED,
    Nodes,
    PolyanyaQuery,
    add_node,
    add_successors,
    f_value,
    has_capacity,
    is_cycling,
    is_visible,
    root_of,
)
from navbake.support.arrays import Floats

ROOT_BEST = layout(search_id="i8", g="f8", kinds="i8")
"""For root-level pruning: a vertex's lowest g in one search, and a bit for each kind of node made with that g."""


class PolyanyaArrays(NamedTuple):
    nodes: Nodes
    open_list: Heap
    root_best: Records
    """A ROOT_BEST for each `vertex_id`."""


class SingleGoal(NamedTuple):
    point: Pair
    slack: float
    """How far outside a node's rays the goal still counts as visible."""
    landmark_distances: Floats
    """`LandmarkTable.distances`. With no rows, the heuristic is Euclidean."""
    landmark_bounds: Floats
    """See `set_goal_bounds`."""


@helper
def run_polyanya(
    edges: HalfEdges, arrays: PolyanyaArrays, query: PolyanyaQuery, goal: SingleGoal | None, distances: Floats | None
) -> tuple[int, int]:
    """Returns the final node of the shortest path, or OUT_OF_CAPACITY or NO_PATH; and the number of nodes generated.

    Give a `goal`, or `distances`: the search then lowers the entry of each `vertex_id` to its distance from the start.
    """
    nodes = arrays.nodes
    node = nodes[0]
    node.root_x, node.root_y, node.g, node.root = query.start[0], query.start[1], 0.0, START_ROOT
    index, count, open_count = 0, add_node(nodes, 0, 0, INITIAL, query.start_edge, UNBOUNDED, UNBOUNDED), 0
    node.parent = -1
    while True:
        node, first_successor = nodes[index], count
        if _is_final(edges, node, query, goal):
            return index, count
        is_pruned = node.root >= 0 and node.g > arrays.root_best[edges[node.root].vertex_id].g + query.tolerance
        if node.kind == OBSERVABLE and not is_pruned:
            if distances is not None:
                _lower_distances(edges, node, query.slack, distances)
            count = add_successors(edges, nodes, count, index, edges[node.edge].next, node.edge, query)
        elif not is_pruned:  # A new root: it sees all of each polygon that it touches, so those are expanded together.
            first_sibling, radius = count, 0.0
            if node.kind == INITIAL:
                radius = query.tolerance + distance_outside(edges, node.edge, root_of(node))
                first_successor = count = _add_touched_polygons(edges, nodes, count, index, radius, query)
            else:
                first_successor = count = _add_turn_polygons(edges, nodes, count, index, query)
            for sibling in range(first_sibling, count):
                if edges[nodes[sibling].edge].polygon == query.goal_polygon:
                    return sibling, count
            # The order decides only between paths of equal cost. A turn's polygons are taken last to first.
            is_reversed = node.kind != INITIAL
            for step in range(first_successor - first_sibling + 1):
                slot = first_successor - 1 - step if is_reversed else first_sibling - 1 + step
                sibling = slot if slot >= first_sibling else index
                if distances is not None:
                    _lower_distances(edges, nodes[sibling], query.slack, distances)
                count = _expand_at_root(edges, nodes, count, sibling, radius, query)
        if not has_capacity(nodes, count):
            return NO_PATH if is_cycling(nodes, count - 1, len(edges)) else OUT_OF_CAPACITY, count
        index, open_count = _next_node(edges, arrays, query, goal, first_successor, count, open_count)
        if index < 0:
            return NO_PATH, count


@helper
def _next_node(
    edges: HalfEdges,
    arrays: PolyanyaArrays,
    query: PolyanyaQuery,
    goal: SingleGoal | None,
    first: int,
    end: int,
    size: int,
) -> tuple[int, int]:
    """Adds new nodes to an open list of this size, and takes the best off it. Returns that or -1, and the new size.

    The best new node is often the next, so it is held back.
    """
    nodes, open_list, held, held_f = arrays.nodes, arrays.open_list, -1, math.inf
    for index in range(first, end):
        node = nodes[index]
        if end == first + 1 and node.kind == OBSERVABLE and edges[node.edge].polygon != query.goal_polygon:
            return index, size  # Intermediate pruning: an only successor needs no f-value.
        if _admit(edges, arrays.root_best, node, query):
            f, other = _priority(edges, node, goal), index
            if f <= held_f:
                f, other, held_f, held = held_f, held, f, index
            if other >= 0:
                push(open_list, size, f, other)
                size += 1
    if size == 0 or (held >= 0 and held_f <= open_list[0].key):
        return held, size
    if held >= 0:  # In the last slot, it is the one that `pop` sifts down.
        open_list[size].key, open_list[size].item, size = held_f, held, size + 1
    return pop(open_list, size), size - 1


@helper
def _is_final(edges: HalfEdges, node: Record, query: PolyanyaQuery, goal: SingleGoal | None) -> bool:
    """Whether a path ends with this node."""
    if goal is not None:
        return edges[node.edge].polygon == query.goal_polygon and is_visible(node, goal.point, goal.slack)
    return False


@helper
def _priority(edges: HalfEdges, node: Record, goal: SingleGoal | None) -> float:
    """The node's f-value; with no goal, its g."""
    if goal is not None:
        f = f_value(edges, node, goal.point, goal.slack)
        if len(goal.landmark_distances):
            f = max(f, alt_f_value(edges, node, goal.landmark_distances, goal.landmark_bounds) - 4 * goal.slack)
        return f
    return float(node.g)


@helper
def _admit(edges: HalfEdges, root_best: Records, node: Record, query: PolyanyaQuery) -> bool:
    """Whether a successor goes on the open list, by root-level pruning."""
    if node.kind == OBSERVABLE:
        return True
    best, bit = root_best[edges[node.root].vertex_id], 1 << node.kind
    if best.search_id != query.search_id or node.g < best.g - query.tolerance:
        best.search_id, best.g, best.kinds = query.search_id, node.g, 0
    elif node.g > best.g + query.tolerance or best.kinds & bit:
        return False
    best.kinds |= bit
    return True


@helper
def _add_turn_polygons(edges: HalfEdges, nodes: Nodes, count: int, index: int, query: PolyanyaQuery) -> int:
    """Appends a copy of a non-observable node for each polygon round its root, up to a wall or the goal."""
    kind, edge = nodes[index].kind, nodes[index].edge
    is_right = kind == NON_OBSERVABLE_RIGHT
    while edges[edge].polygon != query.goal_polygon and has_capacity(nodes, count):
        if not may_reach(edges[edge if is_right else edges[edge].previous], query.goal_rank):
            break
        edge = clockwise(edges, edge) if is_right else counter_clockwise(edges, edge)
        index, count = count, add_node(nodes, count, index, kind, edge, UNBOUNDED, UNBOUNDED)
    return count


@helper
def _add_touched_polygons(
    edges: HalfEdges, nodes: Nodes, count: int, initial: int, radius: float, query: PolyanyaQuery
) -> int:
    """Appends a copy of an initial node for each other polygon within a radius of its root, breadth first."""
    root, first, slot = root_of(nodes[initial]), count, count - 1
    while slot < count:
        index = slot if slot >= first else initial
        edge = nodes[index].edge
        while has_capacity(nodes, count):
            twin = edges[edge].twin
            if may_reach(edges[edge], query.goal_rank) and touches(edges, edge, root, radius):
                is_new = edges[nodes[initial].edge].polygon != edges[twin].polygon
                for known in range(first, count):
                    is_new &= edges[nodes[known].edge].polygon != edges[twin].polygon
                if is_new:
                    count = add_node(nodes, count, index, INITIAL, twin, UNBOUNDED, UNBOUNDED)
            edge = edges[edge].next
            if edge == nodes[index].edge:
                break
        slot += 1
    return count


@helper
def _expand_at_root(edges: HalfEdges, nodes: Nodes, count: int, index: int, radius: float, query: PolyanyaQuery) -> int:
    """Appends the successors of a node whose root is in or on its polygon, at each edge that the root is not on."""
    node = nodes[index]
    edge = node.edge
    if node.kind != INITIAL:
        return add_successors(edges, nodes, count, index, edges[edge].next, edges[edge].previous, query)
    while True:
        if not touches(edges, edge, root_of(node), radius):
            count = add_successors(edges, nodes, count, index, edge, edges[edge].next, query)
        edge = edges[edge].next
        if edge == node.edge:
            return count


@helper
def _lower_distances(edges: HalfEdges, node: Record, slack: float, distances: Floats) -> None:
    """Lowers the distance of each vertex of the node's polygon that is visible from its root."""
    edge = edges[node.edge]
    while True:
        if is_visible(node, position(edge), 2 * slack):
            distance = node.g + norm(minus(position(edge), root_of(node)))
            distances[edge.vertex_id] = min(distances[edge.vertex_id], distance)
        if edge.next == node.edge:
            return
        edge = edges[edge.next]
