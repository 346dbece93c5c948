"""Takes a beam across a cost border or a link: to refracted beams, and to point roots where those end."""

from navbake.geometry.vectors import Pair, advanced, cross, minus, position, xy
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.cost_profile import (
    CostProfile,
    border_profile,
    cost_and_slope,
    interval_of,
    link_profile,
    next_window,
    refracted_interval,
)
from navbake.polymesh.edge_window import EdgeWindow, distance_at, min_distance, window_of
from navbake.polymesh.links.table import entry_factor, side_point
from navbake.polymesh.search.nodes import INITIAL, OBSERVABLE
from navbake.polymesh.search.weighted.dominance import dominance_margin, is_dominated, is_landing_dominated
from navbake.polymesh.search.weighted.heuristic import edge_f, point_f, side_f
from navbake.polymesh.search.weighted.marks import corner_mark
from navbake.polymesh.search.weighted.state import (
    AT_BORDER,
    AT_LINK,
    LANDING,
    NO_CORNER,
    NO_NODE,
    WeightedSearch,
    enqueue,
    new_root,
    polygon_factor,
    set_window,
    side_corner,
    side_segment,
)
from navbake.polymesh.tolerances import FIT_OF_LEG, FIT_OF_PATH

_ON_LINE = 1e-12


@helper
def cross_border(search: WeightedSearch, index: int, factor: float) -> None:
    edge, slack = search.windows[index].segment, search.state[0].slack
    mark, twin, start = search.segment_marks[edge], search.edges[edge].twin, position(search.edges[edge])
    profile = border_profile(window_of(search.windows[index]), mark.length, factor, mark.beyond)
    low, high = interval_of(profile)
    first, last = refracted_interval(profile, low, high)
    # Flatter rays are reflected. Paths beyond them follow the border on its cheap side, from the last ray that enters.
    for t, is_needed in ((first, low < first < high), (last, first < last < high or low == first == last < high)):
        if is_needed and min(t, 1 - t) * mark.length > 4 * slack:
            point, g = advanced(start, (mark.ux, mark.uy), t * mark.length), cost_and_slope(profile, t)[0]
            child = new_root(search, index, INITIAL, twin, point, g, NO_CORNER)
            search.windows[child].t = t
            enqueue(search, max(point_f(search, point, g, 0.0), search.state[0].f), child)
    while (last - first) * mark.length > 0 and not search.state[0].is_full:
        first, window = next_window(profile, first, last, _allowed_error(search, profile))
        child = _add_beam(search, index, OBSERVABLE, twin, (start, (mark.ux, mark.uy)), window, mark.beyond, -1.0)
        set_window(search, child, edge, window)
        enqueue(search, edge_f(search, edge, window, mark.beyond), child)


@helper
def cross_link(search: WeightedSearch, index: int, factor: float) -> None:
    if _closes_free_cycle(search, index, factor):
        return
    side = search.windows[index].segment - len(search.edges)
    near, far = search.links.sides[side], search.links.sides[side ^ 1]
    link_factor = entry_factor(search.links, search.link_costs, side ^ search.state[0].is_backward)
    far_factor, edge = polygon_factor(search, far.polygon), search.polygons[far.polygon].edge
    profile = link_profile(window_of(search.windows[index]), near, far, (factor, link_factor, far_factor))
    low, high = interval_of(profile)
    first, last = refracted_interval(profile, low, high)
    # Where the window ends within the side, the beam beside it takes over.
    kink = _end_on_landing(search, index, near, low, high)
    if low < first < high or first == 0 or first == 1 or first == kink:
        _land_at(search, index, side ^ 1, first, cost_and_slope(profile, first)[0])
    if first < last and (last < high or last == 1 or last == kink):
        _land_at(search, index, side ^ 1, last, cost_and_slope(profile, last)[0])
    axis = xy(side_point(far, 0.0)), (far.ux, far.uy)
    while (last - first) * far.length > 0 and not search.state[0].is_full:
        first, window = next_window(profile, first, last, _allowed_error(search, profile))
        if not is_dominated(search, side_segment(search, side ^ 1), window, far_factor):
            f = side_f(search, side ^ 1, window, far_factor, side ^ 1)
            for sign in (1.0, -1.0):
                child = _add_beam(search, index, LANDING, edge, axis, window, far_factor, sign)
                set_window(search, child, side_segment(search, side ^ 1), window)
                enqueue(search, f, child)


@helper
def _closes_free_cycle(search: WeightedSearch, index: int, factor: float) -> bool:
    """Whether a beam has come back to a side at no cost. Links of no length would let it do so for ever."""
    nodes, windows, earlier = search.nodes, search.windows, search.nodes[index].parent + 0
    least = factor * min_distance(window_of(windows[index])) - dominance_margin(search)
    while earlier != NO_NODE:
        node, window = nodes[earlier], window_of(windows[earlier])
        if node.kind == AT_LINK and windows[earlier].segment == windows[index].segment:
            return bool(factor * min_distance(window) >= least)
        most = node.g
        if node.kind in (OBSERVABLE, LANDING, AT_BORDER, AT_LINK):
            farthest = max(distance_at(window, window.low), distance_at(window, window.high))
            most = polygon_factor(search, search.edges[node.edge].polygon) * farthest
        earlier = NO_NODE if most < least else node.parent + 0
    return False


@helper
def _end_on_landing(search: WeightedSearch, index: int, side: Record, low: float, high: float) -> float:
    """The end of an interval of t at which a side crosses the one that its beam has landed on, or -1.

    The beams beside each other there leave the landing in opposite directions, so their refracted rays part.
    """
    parent = search.nodes[index].parent
    if search.nodes[parent].kind != LANDING:
        return -1.0
    landing = search.links.sides[search.windows[parent].segment - len(search.edges)]
    start, heading = (landing.ax, landing.ay), (landing.ux, landing.uy)
    near = 8 * (search.state[0].slack + side.slack) + _ON_LINE * search.windows[parent].depth
    at_low = abs(cross(heading, minus(xy(side_point(side, low)), start))) <= near
    at_high = abs(cross(heading, minus(xy(side_point(side, high)), start))) <= near
    return -1.0 if at_low == at_high else low if at_low else high


@helper
def _allowed_error(search: WeightedSearch, profile: CostProfile) -> float:
    state, window = search.state[0], profile.window
    state.margin = 2 * FIT_OF_PATH
    leg = profile.near_factor * (min_distance(window) - window.sigma + window.high - window.low)
    if profile.link_factor > 0:
        leg = max(leg, cost_and_slope(profile, 0.5)[0] - profile.near_factor * window.sigma)
    return float(min(FIT_OF_PATH * state.f, FIT_OF_LEG * leg) + profile.far_factor * state.slack)


@helper
def _land_at(search: WeightedSearch, parent: int, side: int, t: float, g: float) -> None:
    """Queues a point root on a link's side, unless it is reached as cheaply from an end or another root there."""
    record, corner, h = search.links.sides[side], NO_CORNER, 0.0
    factor = polygon_factor(search, record.polygon)
    for end in range(2):
        mark, walk = corner_mark(search, side_corner(search, side, end)), factor * record.length * abs(t - end)
        if mark.g + walk + (dominance_margin(search) if walk > 0 else -factor * search.state[0].tolerance) <= g:
            return
        h = max(h, mark.h - walk)
        if walk == 0:
            corner = side_corner(search, side, end)
    first_end = corner_mark(search, side_corner(search, side, 0))
    if is_landing_dominated(search, first_end.landed, t, g, factor * record.length):
        return
    if corner != NO_CORNER:
        search.corner_marks[corner].g = g
    point = xy(side_point(record, t))
    index = new_root(search, parent, INITIAL, search.polygons[record.polygon].edge, point, g, corner)
    search.windows[index].t, search.windows[index].segment, first_end.landed = t, first_end.landed, index
    enqueue(search, point_f(search, point, g, h), index)


@helper
def _add_beam(
    search: WeightedSearch,
    parent: int,
    kind: int,
    edge: int,
    axis: tuple[Pair, Pair],
    window: EdgeWindow,
    factor: float,
    sign: float,
) -> int:
    """Appends a node with a window's virtual root. Its rays go to the left of the axis, or with -1 to the right."""
    start, heading = axis
    ahead = -sign * window.depth * heading[1], sign * window.depth * heading[0]
    root = advanced((start[0] - ahead[0], start[1] - ahead[1]), heading, window.foot)
    index = new_root(search, parent, kind, edge, root, factor * window.sigma, NO_CORNER)
    to_low, to_high = (
        advanced(ahead, heading, window.low - window.foot),
        advanced(ahead, heading, window.high - window.foot),
    )
    node = search.nodes[index]
    node.right_x, node.right_y = to_high if sign > 0 else to_low
    node.left_x, node.left_y = to_low if sign > 0 else to_high
    return index
