"""What a weighted search notes on polygons, half-edges and corners, when it first comes to them."""

import math

from navbake.geometry.vectors import Pair, higher, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.search.weighted.state import LANDMARK_COLUMNS, WeightedSearch, cost_factor_at, polygon_factor
from navbake.support.arrays import Floats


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
            _set_corner(search.corner_marks[edges[edge].vertex_id], is_on_border, (0.0, 0.0), (0.0, 0.0))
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
def _set_corner(mark: Record, may_bend: bool, out: Pair, back: Pair) -> None:
    mark.may_bend, mark.out[0], mark.out[1], mark.back[0], mark.back[1] = may_bend, out[0], out[1], back[0], back[1]


@helper
def _unit(vector: Pair) -> Pair:
    length = norm(vector)
    return (vector[0] / length, vector[1] / length) if length > 0 else (1.0, 0.0)


@helper
def corner_mark(search: WeightedSearch, corner: int) -> Record:
    """The mark of a corner, with the g and h of this search."""
    mark, costs, offsets = search.corner_marks[corner], search.landmark_costs, search.landmark_offsets
    if mark.search_id != search.state[0].search_id:
        mark.search_id, mark.g, mark.h = search.state[0].search_id, math.inf, 0.0
        if len(costs):
            one, other = _best_of_four(costs, offsets, corner, 0), _best_of_four(costs, offsets, corner, 4)
            for column in range(8, LANDMARK_COLUMNS, 8):
                one = higher(one, _best_of_four(costs, offsets, corner, column))
                other = higher(other, _best_of_four(costs, offsets, corner, column + 4))
            mark.h = higher(one, other)
    return mark


@helper
def _best_of_four(costs: Floats, offsets: Floats, corner: int, first: int) -> float:
    """Taken in pairs, so that the processor need not wait for one comparison to do the next."""
    one = higher(costs[corner, first] + offsets[first], costs[corner, first + 1] + offsets[first + 1])
    other = higher(costs[corner, first + 2] + offsets[first + 2], costs[corner, first + 3] + offsets[first + 3])
    return higher(one, other)
