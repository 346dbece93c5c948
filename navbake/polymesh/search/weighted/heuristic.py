"""The heuristic of a weighted search: the Euclidean one, scaled by the lowest cost factor so that it is admissible."""

import math

from navbake.geometry.vectors import minus, norm, origin_distance, position
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.half_edges import edge_from
from navbake.polymesh.search.nodes import OBSERVABLE, f_value, root_of
from navbake.polymesh.search.weighted.state import WeightedSearch, cost_factor_at


@helper
def bound_shortcuts(search: WeightedSearch) -> None:
    """Sets `min_factor` and `min_shortcut_cost`. A shortcut is a link that is cheaper than any walk could be."""
    state, roots = search.state[0], search.roots
    state.min_factor, state.min_shortcut_cost = state.min_ground_factor, math.inf
    for index in range(state.first_goal):
        link_cost, end = roots[index].link_cost, position(roots[index ^ 1])
        length = norm(minus(end, position(roots[index])))
        if link_cost < state.min_ground_factor * length:
            state.min_factor = min(state.min_factor, link_cost / length)
            for goal in range(state.first_goal, state.goals_end):
                if roots[goal].polygon >= 0:
                    onward = state.min_ground_factor * norm(minus(position(roots[goal]), end))
                    state.min_shortcut_cost = min(state.min_shortcut_cost, link_cost + onward)


@helper
def weighted_f_value(search: WeightedSearch, node: Record) -> float:
    """A lower bound of the cost of any path through this node to any goal."""
    state, factor = search.state[0], cost_factor_at(search, node.edge)
    euclidean_f, to_portal = math.inf, 0.0
    for goal in range(state.first_goal, state.goals_end):
        if search.roots[goal].polygon >= 0:
            euclidean_f = min(euclidean_f, f_value(search.edges, node, position(search.roots[goal]), 2 * state.slack))
    if node.kind == OBSERVABLE and factor > state.min_factor:  # Up to the portal, the cost factor is known.
        a, b = edge_from(search.edges, node.edge, root_of(node))
        to_portal = origin_distance(a, b)
    beyond = max(euclidean_f - node.g - to_portal, 0.0)
    rest = max(state.min_factor * beyond, min(state.min_ground_factor * beyond, state.min_shortcut_cost))
    return float(node.g + factor * to_portal + rest)
