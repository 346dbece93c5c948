"""Grows the tree from the goals: by A* towards a start, or by Dijkstra for a field. Arcs are measured when needed."""

import math

from navbake.geometry.heap import pop, push
from navbake.geometry.vectors import distance, distance3, position, position3
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.geodesic.cones import find_arcs
from navbake.polymesh.geodesic.graph import (
    ARCS,
    NO_NODE,
    UNKNOWN,
    GroundGraph,
    GroundScratch,
    GroundTree,
    factor_of,
    place_of,
)
from navbake.polymesh.geodesic.walk import walk_cost

_ROUNDING = 1 + 1e-6
"""Arcs keep their costs as float32."""
_MISSES = 2
"""The look for a straight walk to a later node gives up after this many failures in a row."""


@kernel
def grow_tree(graph: GroundGraph, scratch: GroundScratch, tree: GroundTree, start: Records, steps: int) -> bool:
    """Closes up to `steps` nodes, for a `start` of one row or none. Returns whether it is done.

    The open list must have room for ARCS + 1 more entries for each step.
    """
    state, labels = tree.state[0], tree.labels
    for index in range(len(start)):
        find_arcs(graph, scratch, start[index], NO_NODE)
        for node in scratch.nearest:
            if node != NO_NODE:
                labels[node].is_near_start = True
    for _ in range(steps):
        if state.open_count == 0 or tree.open_list[0].key > state.limit:
            return True
        node = pop(tree.open_list, state.open_count)
        state.open_count -= 1
        if not labels[node].is_closed:
            labels[node].is_closed = True
            if labels[node].is_near_start:
                state.limit = min(state.limit, labels[node].g + walk_cost(graph, scratch, start[0], graph.nodes[node]))
            _expand(graph, scratch, tree, node)
    return False


@helper
def _expand(graph: GroundGraph, scratch: GroundScratch, tree: GroundTree, node: int) -> None:
    place, g, is_goal = place_of(graph, tree, node), tree.labels[node].g, node >= len(graph.nodes)
    if is_goal or scratch.arcs[node, 0] == UNKNOWN:
        find_arcs(graph, scratch, place, NO_NODE if is_goal else node)
        for arc in range(0 if is_goal else ARCS):
            scratch.arcs[node, arc] = scratch.nearest[arc]
    for arc in range(ARCS):
        other = scratch.nearest[arc] if is_goal else scratch.arcs[node, arc]
        if other == NO_NODE or tree.labels[other].is_closed:
            continue
        cost = 0.0 if is_goal else scratch.arc_costs[node, arc]
        if cost == 0:
            if (
                g + graph.min_factor * distance3(position3(place), position3(graph.nodes[other]))
                >= tree.labels[other].g
            ):
                continue
            cost = walk_cost(graph, scratch, graph.nodes[other], place)
            if not is_goal:  # Read back, so that a search does not depend on those before it.
                scratch.arc_costs[node, arc] = cost
                cost = scratch.arc_costs[node, arc]
        _relax(graph, tree, other, node, g + cost, False)
    if place.link_cost < math.inf and factor_of(graph, graph.nodes[place.partner].polygon) < math.inf:
        _relax(graph, tree, place.partner, node, g + place.link_cost, True)


@helper
def _relax(graph: GroundGraph, tree: GroundTree, node: int, parent: int, g: float, by_link: bool) -> None:
    label, state = tree.labels[node], tree.state[0]
    if g < label.g and not label.is_closed:
        label.g, label.parent, label.goal, label.by_link = g, parent, tree.labels[parent].goal, by_link
        f = g + state.pull * distance3(position3(graph.nodes[node]), position3(state))
        push(tree.open_list, state.open_count, f, node)
        state.open_count += 1


@helper
def best_node(graph: GroundGraph, scratch: GroundScratch, tree: GroundTree, place: Record) -> tuple[int, float]:
    """The node or the goal near a place that leads on most cheaply, or NO_NODE; and the cost by way of it."""
    find_arcs(graph, scratch, place, NO_NODE)
    best, cost = NO_NODE, math.inf
    for index in range(len(tree.goals) + ARCS):
        if index < len(tree.goals):
            node = len(graph.nodes) + index if scratch.seen[tree.goals[index].polygon] == scratch.seen[-1] else NO_NODE
        else:
            node = scratch.nearest[index - len(tree.goals)] + 0
        if node != NO_NODE:
            other, g = place_of(graph, tree, node), tree.labels[node].g
            if g + graph.min_factor * distance3(position3(place), position3(other)) < cost:
                tried = g + walk_cost(graph, scratch, place, other)
                if tried < cost:
                    best, cost = node, tried
    return best, cost


@helper
def skip_ahead(
    graph: GroundGraph, scratch: GroundScratch, tree: GroundTree, place: Record, node: int, cost: float, hops: int
) -> tuple[int, float]:
    """Of the next `hops` nodes on the way from one, the last to which a straight walk costs no more; and that cost."""
    labels, ahead, misses = tree.labels, node, 0
    while hops > 0 and misses < _MISSES and labels[ahead].parent != NO_NODE and not labels[ahead].by_link:
        is_there = distance(position(place), position(place_of(graph, tree, node))) <= graph.slack
        ahead, hops, misses = labels[ahead].parent + 0, hops - 1, misses + 1
        tried = labels[ahead].g + walk_cost(graph, scratch, place, place_of(graph, tree, ahead))
        if tried <= cost * _ROUNDING or (is_there and tried < math.inf):
            node, cost, misses = ahead, tried, 0
    return node, cost
