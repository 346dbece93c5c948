"""The working memory of a flow field's search, and the helpers that append to it."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import ENTRY, Heap, push
from navbake.geometry.vectors import Pair, Triple, norm, position
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.edge_window import WINDOW_FIELDS
from navbake.polymesh.flow_field.wedges import SOURCE, WEDGE
from navbake.polymesh.half_edges import HalfEdges, edge_from
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.tolerances import EXCLUDED_START_FACTOR, SIDE_CONCAVITY_FACTOR
from navbake.support.arrays import Flags, Floats, Ints

NONE = -1

WINDOW = layout(factor="f8", key="f8", **WINDOW_FIELDS, is_open="i4")
"""A window on the half-edge `edge`, which is to be propagated into that half-edge's polygon. `factor` is the cost
factor between it and its source, and `key` its lowest cost."""

CANDIDATE = layout(cost="f8", bend="2f8", source="i4", next="i4", is_bent="?", is_open="?")
"""A corner or a link end, which becomes a source when it leaves the open list. The cheapest path found from it goes to
`source`, by `bend` if it `is_bent`. `next` chains the link ends of a polygon."""

LINK_END = layout(x="f8", y="f8", z="f8", link_cost="f8", polygon="i4")
"""Two in a row make a link. `link_cost` is that of arriving at this end from the other; infinite if none may."""

_STATE = layout(slack="f8", **dict.fromkeys(["sources", "windows", "wedges", "open_count", "is_full"], "i8"))


class Wavefront(NamedTuple):
    edges: HalfEdges
    polygons: Records
    link_ends: Records
    zone_factors: Floats
    """Excluded ground is very expensive. The search enters it, to lead agents off it, but never leaves it."""
    zone_excluded: Flags
    state: Records
    """One record: `collinear_slack`, and the rows in use. Once it `is_full`, the search must start again with more."""
    sources: Records
    windows: Records
    wedges: Records
    open_list: Heap
    """Holds windows by their index, and candidates by the complement of theirs."""
    candidates: Records
    """One for the start of each half-edge, then one for each link end."""
    newest_window: Ints
    """By half-edge."""
    first_link_end: Ints
    """By polygon: a candidate."""
    last_source: Ints
    """By polygon: the last source that touched it."""
    queue: Ints
    """For the polygons round one source."""


def new_wavefront(mesh: QueryMesh, zone_factors: Floats, link_ends: Records, capacity: int) -> Wavefront:
    edges, polygons, excluded = mesh.edges, mesh.detail.polygons, zone_factors == math.inf
    state, candidates = np.zeros(1, _STATE), np.zeros(len(edges) + len(link_ends), CANDIDATE)
    state["slack"], candidates["cost"] = mesh.detail.tolerance + SIDE_CONCAVITY_FACTOR * mesh.concavity, math.inf
    factors = np.where(excluded, EXCLUDED_START_FACTOR * zone_factors[~excluded].max(initial=1.0), zone_factors)
    growing = (np.empty(capacity, kind) for kind in (SOURCE, WINDOW, WEDGE, ENTRY))
    marks = (np.full(len(each), NONE, np.int32) for each in (edges, polygons, polygons, polygons))
    return Wavefront._make((edges, polygons, link_ends, factors, excluded, state, *growing, candidates, *marks))


@helper
def edge_axis(edges: HalfEdges, edge: int) -> tuple[Pair, Pair, float]:
    """The start of a half-edge, its unit direction, and its length."""
    start = position(edges[edge])
    x, y = edge_from(edges, edge, start)[1]
    length = norm((x, y))
    return start, (x / length, y / length), length


@helper
def point_at(start: Pair, heading: Pair, distance: float) -> Pair:
    return start[0] + distance * heading[0], start[1] + distance * heading[1]


@helper
def cost_factor_in(front: Wavefront, polygon: int) -> float:
    return float(front.zone_factors[front.polygons[polygon].zone])


@helper
def may_spread(front: Wavefront, polygon: int, onward: int) -> bool:
    """Whether the search may go from one polygon to another. It never leaves an excluded zone."""
    zone = front.polygons[polygon].zone
    return bool(not front.zone_excluded[zone] or zone == front.polygons[onward].zone)


@helper
def next_row(state: Record, used: int, capacity: int) -> int:
    """The row to write next. In a full array it is the last one again, and the search is given up."""
    state.is_full |= used >= capacity
    return min(used, capacity - 1)


@helper
def enqueue(front: Wavefront, key: float, item: int) -> None:
    state = front.state[0]
    size = next_row(state, state.open_count, len(front.open_list))
    push(front.open_list, size, key, item)
    state.open_count = size + 1


@helper
def add_source(front: Wavefront, parent: int, point: Triple, polygon: int, cost: float) -> int:
    """Appends a point source whose path goes straight to its parent, and returns its index."""
    state = front.state[0]
    index = next_row(state, state.sources, len(front.sources))
    source, state.sources = front.sources[index], index + 1
    source.x, source.y, source.z = point
    source.is_refracted, source.polygon, source.parent, source.link = False, polygon, parent, NONE
    source.goal, source.cost = front.sources[parent].goal if parent >= 0 else NONE, cost
    return index
