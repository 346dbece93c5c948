"""Dominance pruning: drops a node if a real path is known that reaches all of its window more cheaply.

Such a path comes by an end of the segment (Xin and Wang, 2009), or through the window of one earlier node.
"""

from navbake.geometry.vectors import Pair, minus, norm, position
from navbake.jit import helper
from navbake.jit.hints import inlined
from navbake.jit.records import Record
from navbake.polymesh.edge_window import EdgeWindow, distance_at, min_distance, window_of
from navbake.polymesh.search.weighted.marks import corner_mark
from navbake.polymesh.search.weighted.state import NO_NODE, WeightedSearch, side_corner


@helper
def dominance_margin(search: WeightedSearch) -> float:
    """Refracted beams have small errors of cost. If those could decide, two beams might each drop half of the other."""
    state = search.state[0]
    return float(state.margin * state.f + 4 * state.slack * state.min_factor)


@inlined
@helper
def is_dominated(search: WeightedSearch, segment: int, own: EdgeWindow, factor: float) -> bool:
    """Tests a window that is reached across ground of this cost factor."""
    mark, side, margin = search.segment_marks[segment], segment - len(search.edges), dominance_margin(search) / factor
    if side < 0:
        first, last, length = mark.corner + 0, search.segment_marks[search.edges[segment].next].corner + 0, mark.length
    else:
        first, last, length = (
            side_corner(search, side, 0),
            side_corner(search, side, 1),
            search.links.sides[side].length,
        )
    at_low, at_high = distance_at(own, own.low) - margin, distance_at(own, own.high) - margin
    if corner_mark(search, first).g < factor * (at_high - own.high):
        return True
    if corner_mark(search, last).g < factor * (at_low - length + own.low):
        return True
    if mark.search_id != search.state[0].search_id:
        return False
    rival = window_of(search.windows[mark.rival])
    if _distance_by(rival, own.low) >= at_low or _distance_by(rival, own.high) >= at_high:
        return False
    # Both distances are convex, so it is left to test where the tangents at the ends of this one meet.
    first_slope = (own.low - own.foot) / (at_low + margin - own.sigma)
    last_slope = (own.high - own.foot) / (at_high + margin - own.sigma)
    run = (last_slope * (own.high - own.low) - (at_high - at_low)) / (last_slope - first_slope)
    return not 0 < run < own.high - own.low or _distance_by(rival, own.low + run) < at_low + run * first_slope


@helper
def note_rival(search: WeightedSearch, index: int) -> None:
    """Makes a node the rival on its segment, if it is the cheapest there."""
    window = search.windows[index]
    mark = search.segment_marks[window.segment]
    if mark.search_id != search.state[0].search_id:
        mark.search_id, mark.rival = search.state[0].search_id, index
    elif min_distance(window_of(window)) < min_distance(window_of(search.windows[mark.rival])):
        mark.rival = index


@helper
def is_root_dominated(search: WeightedSearch, node: Record, factor: float) -> bool:
    """Whether the corner at a node's root has been reached more cheaply since. On a side, it may have won ties."""
    lead = node.g - search.corner_marks[node.root].g - factor * search.state[0].tolerance
    return bool(lead > 0 and (node.root < len(search.edges) or lead > dominance_margin(search)))


@helper
def is_point_dominated(search: WeightedSearch, polygon: int, point: Pair, g: float, factor: float) -> bool:
    """Whether a point of a prepared polygon is reached more cheaply from one of its corners."""
    edge, g = search.polygons[polygon].edge, g - dominance_margin(search)
    while True:
        mark = search.corner_marks[search.segment_marks[edge].corner]
        if mark.search_id == search.state[0].search_id and mark.g < g:
            if mark.g + factor * norm(minus(position(search.edges[edge]), point)) < g:
                return True
        edge = search.edges[edge].next
        if edge == search.polygons[polygon].edge:
            return False


@helper
def is_landing_dominated(search: WeightedSearch, rival: int, t: float, g: float, side_cost: float) -> bool:
    """Whether a point of a link's side is reached about as cheaply from the roots there, of which `rival` is the last.

    Such a root serves every direction, so it may win a tie. Else their number could double at each link of a chain.
    """
    state = search.state[0]
    while rival != NO_NODE and not state.is_full:
        if search.nodes[rival].g + side_cost * abs(search.windows[rival].t - t) <= g + state.margin * state.f / 4:
            return True
        rival = search.windows[rival].segment
    return False


@helper
def _distance_by(window: EdgeWindow, at: float) -> float:
    """To a point of the segment, through a window and then along the segment."""
    within = min(max(at, window.low), window.high)
    return distance_at(window, within) + abs(at - within)
