"""What a weighted search notes on polygons, half-edges and corners, when it first comes to them."""

import math

from navbake.geometry.vectors import Pair, cross, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.jit.simd import max_difference
from navbake.polymesh.search.weighted.state import FROM, NO_NODE, TO, WeightedSearch, cost_factor_at, polygon_factor
from navbake.polymesh.tolerances import GRAZING


@helper
def prepare_polygon(search: WeightedSearch, polygon: int) -> float:
    """Fills in the marks of a polygon's half-edges and corners, once for each query filter. Returns its cost factor."""
    cluster, edges = search.cluster_marks[polygon], search.edges
    if cluster.prepared_id != search.state[0].filter_id:
        cluster.prepared_id, cluster.factor = search.state[0].filter_id, polygon_factor(search, polygon)
        edge = search.polygons[polygon].edge
        while True:
            mark, along = search.segment_marks[edge], minus(position(edges[edges[edge].next]), position(edges[edge]))
            mark.length, mark.beyond = norm(along), cost_factor_at(search, edges[edge].twin)
            mark.ux, mark.uy = _unit(along)
            mark.corner, edge = _prepare_corner(search, edge, cluster.factor), edges[edge].next
            if edge == search.polygons[polygon].edge:
                break
    return float(cluster.factor)


@helper
def _prepare_corner(search: WeightedSearch, edge: int, factor: float) -> int:
    """Fills in the corner at the start of a half-edge, and returns it. Excluded ground counts as a wall."""
    edges, first, last, is_on_border = search.edges, edge, edge, False
    while cost_factor_at(search, edges[first].twin) < math.inf:
        first = edges[edges[first].twin].next
        is_on_border |= cost_factor_at(search, first) != factor
        if first == edge:
            out, back = _costly_wedge(search, edge) if is_on_border else ((0.0, 0.0), (0.0, 0.0))
            _set_corner(search.corner_marks[edges[edge].vertex_id], is_on_border, out, back)
            return int(edges[edge].vertex_id)
    while cost_factor_at(search, edges[edges[last].previous].twin) < math.inf:
        last = edges[edges[last].previous].twin
        is_on_border |= cost_factor_at(search, last) != factor
    out, back, at = (0.0, 0.0), (0.0, 0.0), position(edges[edge])
    if not is_on_border:
        out = _unit(minus(position(edges[edges[first].next]), at))
        back = _unit(minus(position(edges[edges[last].previous]), at))
    _set_corner(search.corner_marks[first], True, out, back)
    return first


@helper
def _costly_wedge(search: WeightedSearch, start: int) -> tuple[Pair, Pair]:
    """`out` and `back` at a vertex with no wall: along the borders of a convex wedge of costlier ground, or zero.

    The rays that head into such a wedge converge, so a path bends at its tip only where it would at a wall's.
    """
    edges, edge, borders, out, back = search.edges, start + 0, 0, (0.0, 0.0), (0.0, 0.0)
    while True:
        own, beyond = cost_factor_at(search, edge), cost_factor_at(search, edges[edge].twin)
        if own != beyond:
            along, borders = _unit(minus(position(edges[edges[edge].next]), position(edges[edge]))), borders + 1
            out, back = (along, back) if own < beyond else (out, along)
        edge = edges[edges[edge].twin].next
        if edge == start:
            return (out, back) if borders == 2 and cross(back, out) > GRAZING else ((0.0, 0.0), (0.0, 0.0))


@helper
def _set_corner(mark: Record, may_bend: bool, out: Pair, back: Pair) -> None:
    mark.may_bend, mark.out[0], mark.out[1], mark.back[0], mark.back[1] = may_bend, out[0], out[1], back[0], back[1]


@helper
def _unit(vector: Pair) -> Pair:
    length = norm(vector)
    return (vector[0] / length, vector[1] / length) if length > 0 else (1.0, 0.0)


@helper
def may_bend_at(mark: Record, heading: Pair, grazing: float) -> bool:
    """Whether a path that comes to a corner along a heading could bend there: it must not head into the wall."""
    out, back = (mark.out[0], mark.out[1]), (mark.back[0], mark.back[1])
    return bool(mark.may_bend and min(cross(back, heading), cross(heading, out)) <= grazing)


@helper
def corner_mark(search: WeightedSearch, corner: int) -> Record:
    """The mark of a corner, with the g and h of this search."""
    mark, costs, bounds = search.corner_marks[corner], search.landmark_costs, search.goal_bounds
    if mark.search_id != search.state[0].search_id:
        mark.search_id, mark.g, mark.h, mark.landed = search.state[0].search_id, math.inf, 0.0, NO_NODE
        if len(costs):
            before_goal = max_difference(bounds[FROM], costs[corner, FROM])
            mark.h = max(before_goal, max_difference(costs[corner, TO], bounds[TO]))
    return mark
