"""The shortest path in plan: Polyanya (Cui, Harabor and Grastien, IJCAI 2017), an A* search over intervals of edges.

One loop serves plain paths, weighted paths and the ALT tables. numba compiles it once for each use, and leaves out the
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
    NON_OBSERVABLE_RIGHT,
    OBSERVABLE,
    START_ROOT,
    UNBOUNDED,
    Nodes,
    PolyanyaQuery,
    add_node,
    add_successors,
    f_value,
    has_capacity,
    is_visible,
    root_of,
)
from navbake.polymesh.search.weighted.dominance import is_dominated
from navbake.polymesh.search.weighted.heuristic import weighted_f_value
from navbake.polymesh.search.weighted.state import EDGE_STEINER, GOAL, WeightedSearch, cost_factor_at, is_rooted_at
from navbake.polymesh.search.weighted.steiner_points import is_near_path, relax_foot_point, relax_steiner_points
from navbake.polymesh.search.weighted.terminals import relax_terminals
from navbake.support.arrays import Floats

OUT_OF_CAPACITY, NO_PATH = -1, -2

ROOT_BEST = layout(search_id="i8", g="f8", kinds="i8")
"""For root-level pruning: a vertex's lowest g in one search, and a bit for each kind of node made with that g."""

Weighted = WeightedSearch | None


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
    edges: HalfEdges,
    arrays: PolyanyaArrays,
    query: PolyanyaQuery,
    goal: SingleGoal | None,
    weighted: Weighted,
    has_borders: bool | None,
    distances: Floats | None,
) -> tuple[int, int]:
    """Returns the final node of the cheapest path, or OUT_OF_CAPACITY or NO_PATH; and the number of nodes generated.

    Give one of three arguments. `goal`: a plain search. `weighted`: one with links and any number of goals, with
    `has_borders` True if cost factors differ. `distances`: a search with no goal, which lowers the entry of each
    `vertex_id` to its distance from the start.
    """
    nodes, open_list = arrays.nodes, arrays.open_list
    node = nodes[0]
    node.root_x, node.root_y, node.g, node.root = query.start[0], query.start[1], 0.0, START_ROOT
    index, count, open_count = 0, add_node(nodes, 0, 0, INITIAL, query.start_edge, UNBOUNDED, UNBOUNDED), 0
    node.parent = -1
    while True:
        node, first_successor = nodes[index], count
        if _is_final(edges, node, query, goal, weighted):
            return index, count
        is_pruned = _is_pruned(edges, arrays, index, query, weighted)
        if node.kind == OBSERVABLE and not is_pruned:
            count = _relax_visible(edges, nodes, count, index, query, weighted, has_borders, distances)
            count = add_successors(edges, nodes, count, index, edges[node.edge].next, node.edge, query)
        elif not is_pruned:  # A new root: it sees all of each polygon that it touches, so those are expanded together.
            first_sibling, radius = count, 0.0
            if node.kind == INITIAL:
                radius = query.tolerance + distance_outside(edges, node.edge, root_of(node))
                first_successor = count = _add_touched_polygons(edges, nodes, count, index, radius, query, weighted)
            else:
                first_successor = count = _add_turn_polygons(edges, nodes, count, index, query, weighted)
            for sibling in range(first_sibling, count):
                if edges[nodes[sibling].edge].polygon == query.goal_polygon:
                    return sibling, count
            # The order decides only between paths of equal cost. A plain search takes a turn's polygons last to first.
            is_reversed = weighted is None and node.kind != INITIAL
            for step in range(first_successor - first_sibling + 1):
                slot = first_successor - 1 - step if is_reversed else first_sibling - 1 + step
                sibling = slot if slot >= first_sibling else index
                count = _relax_visible(edges, nodes, count, sibling, query, weighted, has_borders, distances)
                count = _expand_at_root(edges, nodes, count, sibling, radius, query)
        index = first_successor
        while index < count:
            node = nodes[index]
            if _admit(edges, arrays, node, query, weighted, has_borders):
                is_only = count == first_successor + 1 and node.kind == OBSERVABLE
                if is_only and edges[node.edge].polygon != query.goal_polygon:
                    break  # Intermediate pruning: an only successor bypasses the open list.
                push(open_list, open_count, _priority(edges, node, goal, weighted), index)
                open_count += 1
            elif has_borders is not None and weighted is not None and node.kind == OBSERVABLE:
                count = relax_foot_point(weighted, count, index)
            index += 1
        if not has_capacity(nodes, count):
            return NO_PATH if _is_cycling(nodes, count - 1, len(edges)) else OUT_OF_CAPACITY, count
        if weighted is not None and weighted.state[0].is_full:
            return OUT_OF_CAPACITY, count
        if index == count:
            if open_count == 0:
                return NO_PATH, count
            index = pop(open_list, open_count)
            open_count -= 1


@helper
def _is_final(
    edges: HalfEdges, node: Record, query: PolyanyaQuery, goal: SingleGoal | None, weighted: Weighted
) -> bool:
    """Whether a path ends with this node."""
    if goal is not None:
        return edges[node.edge].polygon == query.goal_polygon and is_visible(node, goal.point, goal.slack)
    return is_rooted_at(weighted, node, GOAL) if weighted is not None else False


@helper
def _priority(edges: HalfEdges, node: Record, goal: SingleGoal | None, weighted: Weighted) -> float:
    """The node's f-value; with no goal, its g."""
    if goal is not None:
        f = f_value(edges, node, goal.point, goal.slack)
        if len(goal.landmark_distances):
            f = max(f, alt_f_value(edges, node, goal.landmark_distances, goal.landmark_bounds) - 4 * goal.slack)
        return f
    return weighted_f_value(weighted, node) if weighted is not None else float(node.g)


@helper
def _relax_visible(
    edges: HalfEdges,
    nodes: Nodes,
    count: int,
    index: int,
    query: PolyanyaQuery,
    weighted: Weighted,
    has_borders: bool | None,
    distances: Floats | None,
) -> int:
    """Relaxes the points that a node sees in its polygon. A plain search has none."""
    if distances is not None:
        _lower_distances(edges, nodes[index], query.slack, distances)
    if weighted is not None:
        count = relax_terminals(weighted, count, index)
        if has_borders is not None:
            count = relax_steiner_points(weighted, count, index)
    return count


@helper
def _cost_factor(weighted: Weighted, edge: int) -> float:
    return cost_factor_at(weighted, edge) if weighted is not None else 1.0


@helper
def _admit(
    edges: HalfEdges,
    arrays: PolyanyaArrays,
    node: Record,
    query: PolyanyaQuery,
    weighted: Weighted,
    has_borders: bool | None,
) -> bool:
    """Whether a successor goes on the open list. Applies root-level pruning, after setting a weighted g."""
    parent = arrays.nodes[node.parent]
    if node.kind == OBSERVABLE:  # It stops at a cost border, so one cost factor holds from its root to its interval.
        return _cost_factor(weighted, node.edge) == _cost_factor(weighted, parent.edge)
    if weighted is not None:
        if node.kind == INITIAL:
            return True
        if has_borders is not None and not is_near_path(weighted, root_of(node)):
            return False
        node.g = parent.g + cost_factor_at(weighted, parent.edge) * norm(minus(root_of(node), root_of(parent)))
    best, bit = arrays.root_best[edges[node.root].vertex_id], 1 << node.kind
    if best.search_id != query.search_id or node.g < best.g - query.tolerance:
        best.search_id, best.g, best.kinds = query.search_id, node.g, 0
    elif node.g > best.g + query.tolerance or best.kinds & bit:
        return False
    best.kinds |= bit
    return True


@helper
def _is_pruned(edges: HalfEdges, arrays: PolyanyaArrays, index: int, query: PolyanyaQuery, weighted: Weighted) -> bool:
    """Whether the node's root, or all of its interval, has been reached more cheaply since the node was generated."""
    node = arrays.nodes[index]
    if node.root >= 0 and node.g > arrays.root_best[edges[node.root].vertex_id].g + query.tolerance:
        return True
    return is_dominated(weighted, index) if weighted is not None else False


@helper
def _add_turn_polygons(
    edges: HalfEdges, nodes: Nodes, count: int, index: int, query: PolyanyaQuery, weighted: Weighted
) -> int:
    """Appends a copy of a non-observable node for each polygon round its root, up to a wall, cost border or goal."""
    kind, edge = nodes[index].kind, nodes[index].edge
    is_right, factor = kind == NON_OBSERVABLE_RIGHT, _cost_factor(weighted, edge)
    while edges[edge].polygon != query.goal_polygon and has_capacity(nodes, count):
        if not may_reach(edges[edge if is_right else edges[edge].previous], query.goal_rank):
            break
        edge = clockwise(edges, edge) if is_right else counter_clockwise(edges, edge)
        if _cost_factor(weighted, edge) != factor:
            break
        index, count = count, add_node(nodes, count, index, kind, edge, UNBOUNDED, UNBOUNDED)
    return count


@helper
def _add_touched_polygons(
    edges: HalfEdges, nodes: Nodes, count: int, initial: int, radius: float, query: PolyanyaQuery, weighted: Weighted
) -> int:
    """Appends a copy of an initial node for each other polygon within a radius of its root, breadth first."""
    if weighted is not None and is_rooted_at(weighted, nodes[initial], EDGE_STEINER):
        return count  # A cheapest path never reflects off a cost border.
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
                if is_new and _cost_factor(weighted, twin) < math.inf:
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


@helper
def _is_cycling(nodes: Nodes, index: int, edge_count: int) -> bool:
    """Whether a chain of observable nodes has crossed more edges than there are. More capacity would not end it."""
    while nodes[index].kind == OBSERVABLE and edge_count >= 0:
        index, edge_count = nodes[index].parent, edge_count - 1
    return edge_count < 0
