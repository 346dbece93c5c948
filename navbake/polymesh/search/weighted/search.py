"""The loop of a weighted search: A* over beams, or Dijkstra if there is no goal."""

import math

from navbake.geometry.vectors import Pair, cross, dot, minus, position
from navbake.jit import helper
from navbake.jit.hints import inlined
from navbake.polymesh.edge_window import min_distance, window_of
from navbake.polymesh.half_edges import ANY_RANK, distance_outside, touches
from navbake.polymesh.search.nodes import INITIAL, NO_PATH, OBSERVABLE, OUT_OF_CAPACITY, UNBOUNDED, is_cycling, root_of
from navbake.polymesh.search.weighted.beams import (
    beam_of,
    reach_corner,
    reach_terminals,
    run_along,
    sees,
    spread,
    within_polygon,
)
from navbake.polymesh.search.weighted.crossings import cross_border, cross_link
from navbake.polymesh.search.weighted.dominance import is_dominated, is_point_dominated, is_root_dominated, note_rival
from navbake.polymesh.search.weighted.marks import prepare_polygon
from navbake.polymesh.search.weighted.state import (
    AT_BORDER,
    AT_GOAL,
    AT_LINK,
    LANDING,
    NO_CORNER,
    NO_NODE,
    TURN,
    WeightedSearch,
    dequeue,
    new_node,
    new_root,
)
from navbake.polymesh.search.weighted.turns import expand_turn

PAUSED = -3
"""In place of the final node of a search."""
NODES_PER_PAUSE = 1 << 17
"""A kernel returns after it has made this many, so that Python sees Ctrl-C."""


@helper
def begin_weighted_search(search: WeightedSearch, start: Pair, polygon: int) -> None:
    state = search.state[0]
    state.node_count, state.open_count, state.margin, state.is_full = 0, 0, 0.0, False
    state.goal_rank = ANY_RANK
    if state.goal_count == 1 and search.link_costs.least_factor == math.inf:
        state.goal_rank = search.edges[search.polygons[search.goals[0].polygon].edge].rank
    state.held, state.held_f = new_root(search, 0, INITIAL, search.polygons[polygon].edge, start, 0.0, NO_CORNER), 0.0
    search.nodes[0].parent = NO_NODE


@helper
def run_weighted_search(search: WeightedSearch) -> int:
    """Returns the final node of the cheapest path to a goal, OUT_OF_CAPACITY or NO_PATH; or PAUSED, to be run again."""
    state, nodes = search.state[0], search.nodes
    state.is_paused, pause_at = False, state.node_count + NODES_PER_PAUSE
    while state.node_count < pause_at:
        index = dequeue(search)
        if index == NO_NODE:
            return NO_PATH
        if nodes[index].kind == AT_GOAL:
            return index
        _expand(search, index)
        if state.is_full:
            return NO_PATH if is_cycling(nodes, len(nodes) - 2, len(search.edges)) else OUT_OF_CAPACITY
    state.is_paused = True
    return PAUSED


@inlined
@helper
def _expand(search: WeightedSearch, index: int) -> None:
    node, window = search.nodes[index], search.windows[index]
    kind, polygon = node.kind, search.edges[node.edge].polygon
    factor = prepare_polygon(search, polygon)
    if node.root != NO_CORNER and is_root_dominated(search, node, factor):
        return
    if kind == TURN:
        expand_turn(search, index, factor)
    elif kind == INITIAL:
        if not is_point_dominated(search, polygon, root_of(node), node.g, factor):
            _expand_point(search, index)
    elif kind == LANDING:
        _expand_landing(search, index, factor)
    else:
        if search.nodes[node.parent].kind != AT_BORDER:  # A refracted beam was tested before it crossed.
            if is_dominated(search, window.segment, window_of(window), factor):
                return
            note_rival(search, index)
        if kind == OBSERVABLE:
            beam = beam_of(search, index, factor, min_distance(window_of(window)) - window.sigma)
            spread(search, beam, search.edges[node.edge].next, node.edge)
            reach_terminals(search, beam, polygon)
        elif kind == AT_LINK:
            cross_link(search, index, factor)
        else:
            cross_border(search, index, factor)


@helper
def _expand_point(search: WeightedSearch, index: int) -> None:
    """Sends a root's beams all round, in each polygon that it touches."""
    state, edges, node = search.state[0], search.edges, search.nodes[index]
    first, radius = state.node_count, state.tolerance + distance_outside(edges, node.edge, root_of(node))
    if node.parent != NO_NODE and search.nodes[node.parent].kind == AT_BORDER:  # No cheapest path is reflected.
        radius += state.slack
    else:
        _add_touched(search, index, radius)
    for slot in range(first - 1, state.node_count):
        sibling = slot if slot >= first else index
        edge = start = search.nodes[sibling].edge
        beam = beam_of(search, sibling, prepare_polygon(search, edges[edge].polygon), 0.0)
        while not state.is_full:
            reach_corner(search, beam, edge)
            if touches(edges, edge, beam.root, radius):
                run_along(search, beam, edge)
            else:
                spread(search, beam, edge, edges[edge].next)
            edge = edges[edge].next
            if edge == start:
                reach_terminals(search, beam, edges[edge].polygon)
                break


@helper
def _add_touched(search: WeightedSearch, initial: int, radius: float) -> None:
    """Appends a copy of an initial node for each other polygon within a radius of its root, breadth first."""
    state, edges, nodes = search.state[0], search.edges, search.nodes
    root, first, slot = root_of(nodes[initial]), state.node_count, state.node_count - 1
    while slot < state.node_count and not state.is_full:
        index = slot if slot >= first else initial
        edge = start = nodes[index].edge
        prepare_polygon(search, edges[edge].polygon)
        while True:
            twin = edges[edge].twin
            if search.segment_marks[edge].beyond < math.inf and touches(edges, edge, root, radius):
                is_new = edges[nodes[initial].edge].polygon != edges[twin].polygon
                for known in range(first, state.node_count):
                    is_new &= edges[nodes[known].edge].polygon != edges[twin].polygon
                if is_new:
                    new_node(search, index, INITIAL, twin, UNBOUNDED, UNBOUNDED)
            edge = edges[edge].next
            if edge == start:
                break
        slot += 1


@helper
def _expand_landing(search: WeightedSearch, index: int, factor: float) -> None:
    """Sends on a beam whose window is within its polygon. A corner on the window has a point root of its own."""
    edges, node, window, slack = search.edges, search.nodes[index], search.windows[index], search.state[0].slack
    side = search.links.sides[window.segment - len(edges)]
    sign = 1.0 if cross((side.ux, side.uy), (node.right_x, node.right_y)) > 0 else -1.0
    beam = beam_of(search, index, factor, min_distance(window_of(window)) - window.sigma - 4 * side.slack)
    beam, edge = within_polygon(beam, (-sign * side.uy, sign * side.ux), window.depth), node.edge
    while True:
        at = position(edges[edge])
        if dot(minus(at, (side.ax, side.ay)), beam.ahead) > slack and sees(beam, minus(at, beam.root), 0.0):
            reach_corner(search, beam, edge)
        spread(search, beam, edge, edges[edge].next)
        edge = edges[edge].next
        if edge == node.edge:
            break
    reach_terminals(search, beam, side.polygon)
