"""Terminals, the link ends and goals of a weighted search: lists them by cluster, and relaxes those a node sees."""

import math

import numpy as np

from navbake.geometry.vectors import distance3, minus, norm, position
from navbake.jit import helper
from navbake.polymesh.half_edges import distance_outside
from navbake.polymesh.nearest import GroundPoint
from navbake.polymesh.query_mesh import DetailMesh, island_of
from navbake.polymesh.search.nodes import is_visible, root_of
from navbake.polymesh.search.weighted.state import GOAL, LINK_END, WeightedSearch, cost_factor_at, relax, set_root


@helper
def set_link_ends(search: WeightedSearch) -> None:
    """Writes the two roots of each link. A link costs its 3D length times its cost factor."""
    roots = search.roots
    for index in range(len(search.links)):
        link, factor = search.links[index], search.link_factors[index]
        start, end = (link.start[0], link.start[1], link.start[2]), (link.end[0], link.end[1], link.end[2])
        is_usable = link.start_polygon >= 0 and link.end_polygon >= 0 and factor < math.inf
        set_root(roots[2 * index], LINK_END, link.start_polygon if is_usable else -1, start)
        set_root(roots[2 * index + 1], LINK_END, link.end_polygon if is_usable else -1, end)
        if is_usable:
            roots[2 * index].link_cost = cost = factor * distance3(start, end)
            roots[2 * index + 1].link_cost = cost if link.two_way else math.inf
    search.state[0].first_goal = 2 * len(search.links)


@helper
def set_goal(detail: DetailMesh, search: WeightedSearch, index: int, at: GroundPoint) -> None:
    set_root(search.roots[index], GOAL, detail.owner[at[0]] if at[0] >= 0 else -1, at[1])


@helper
def list_terminals(detail: DetailMesh, search: WeightedSearch, by_polygon: bool) -> None:
    """Chains the terminals of each polygon, or else of each island, and resets their g."""
    state = search.state[0]
    for index in range(state.goals_end):
        root = search.roots[index]
        if root.polygon >= 0:
            cluster = root.polygon if by_polygon else island_of(detail, root.polygon)
            root.next, root.g, mark = first_terminal(search, cluster), math.inf, search.cluster_marks[cluster]
            mark.terminals_id, mark.first_terminal = state.search_id, index


@helper
def first_terminal(search: WeightedSearch, cluster: int) -> int:
    mark = search.cluster_marks[cluster]
    return int(np.int64(mark.first_terminal)) if mark.terminals_id == search.state[0].search_id else -1


@helper
def relax_terminals(search: WeightedSearch, count: int, parent: int) -> int:
    """Relaxes each goal that a node sees in its polygon, and the far end of each link. Returns the node count."""
    state, node, roots = search.state[0], search.nodes[parent], search.roots
    factor, index = cost_factor_at(search, node.edge), first_terminal(search, search.edges[node.edge].polygon)
    while index >= 0:
        terminal = roots[index]
        g = node.g + factor * norm(minus(position(terminal), root_of(node)))
        if g < terminal.g:
            if terminal.slack < 0:
                terminal.slack = 2 * (state.slack + distance_outside(search.edges, node.edge, position(terminal)))
            if is_visible(node, position(terminal), terminal.slack):
                if terminal.kind == GOAL:
                    count = relax(search, count, parent, index, node.edge, g)
                elif g < terminal.g - state.tolerance:
                    terminal.g, far_edge = g, search.polygons[roots[index ^ 1].polygon].edge
                    if cost_factor_at(search, far_edge) < math.inf:
                        count = relax(search, count, parent, index ^ 1, far_edge, g + terminal.link_cost)
        index = terminal.next
    return count
