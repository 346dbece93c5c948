"""The working memory of a flow field's search, and the helpers that append to it."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import ENTRY, Heap, push
from navbake.geometry.vectors import Pair, Triple, norm, position, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.edge_window import WINDOW_FIELDS
from navbake.polymesh.flow_field.wedges import SOURCE, WEDGE, cost_via
from navbake.polymesh.half_edges import HalfEdges, edge_from
from navbake.polymesh.links.table import NO_SIDE, LinkArrays, LinkCosts, entry_factor, first_side
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.tolerances import SIDE_CONCAVITY_FACTOR
from navbake.support.arrays import Flags, Floats, Ints

NONE = -1
_NO_SOURCE_YET = -2

WINDOW = layout(factor="f8", key="f8", **WINDOW_FIELDS, is_open="i4")
"""A window on the half-edge `edge`, which is to be propagated into that half-edge's polygon. `factor` is the cost
factor between it and its source, and `key` its lowest cost. After the half-edges come the sides of links."""

CANDIDATE = layout(cost="f8", bend="2f8", source="i4", is_bent="?", is_open="?")
"""A corner or an end of a link's side, which becomes a source when it leaves the open list. The cheapest path found
from it goes to `source`, by `bend` if it `is_bent`."""

_COUNTS = ["sources", "windows", "wedges", "open_count", "reached", "is_full", "is_outward"]
_STATE = layout(slack="f8", max_cost="f8", **dict.fromkeys(_COUNTS, "i8"))


class FieldMarks(NamedTuple):
    """The part of a `Wavefront` that has the size of the mesh. Searches share it, and each clears what it wrote."""

    candidates: Records
    newest_window: Ints
    last_source: Ints
    queue: Ints
    reached: Ints


class Wavefront(NamedTuple):
    edges: HalfEdges
    polygons: Records
    links: LinkArrays
    link_costs: LinkCosts
    zone_factors: Floats
    """1 for excluded ground, which holds only the wedges of goals that touch it."""
    zone_excluded: Flags
    state: Records
    """One record: `collinear_slack`, the cost limit, and the rows in use. If it `is_full`, the search starts again."""
    sources: Records
    windows: Records
    wedges: Records
    open_list: Heap
    """Holds windows by their index, and candidates by the complement of theirs."""
    candidates: Records
    """One for the start of each half-edge, then two for each side of a link."""
    newest_window: Ints
    """By half-edge, and then by side."""
    last_source: Ints
    """By polygon: the last source that touched it. It is NONE until the search reaches the polygon."""
    queue: Ints
    """For the polygons round one source."""
    reached: Ints
    """The polygons that the search has reached."""


def fitted_marks(old: FieldMarks | None, mesh: QueryMesh, sides: int) -> FieldMarks:
    """Clear marks for a mesh: the old ones, if they are large enough."""
    edges, polygons = len(mesh.edges), len(mesh.detail.polygons)
    if old and len(old.candidates) >= edges + 2 * sides and len(old.newest_window) >= edges + sides:
        if len(old.queue) >= polygons:
            return old
    candidates = np.zeros(edges + 2 * sides, CANDIDATE)
    candidates["cost"] = math.inf
    return FieldMarks(candidates, *(np.full(count, NONE, np.int32) for count in (edges + sides, *[polygons] * 3)))


def new_wavefront(
    context: SearchContext, costs: CostTable, marks: FieldMarks, capacity: int, max_cost: float, is_outward: bool
) -> Wavefront:
    mesh, zone_factors = context.mesh, costs.zones
    excluded, state = zone_factors == math.inf, np.zeros(1, _STATE)
    state["slack"], state["max_cost"] = mesh.detail.tolerance + SIDE_CONCAVITY_FACTOR * mesh.concavity, max_cost
    factors, state["is_outward"] = np.where(excluded, 1.0, zone_factors), is_outward
    growing = (np.empty(capacity, kind) for kind in (SOURCE, WINDOW, WEDGE, ENTRY))
    inputs = mesh.edges, mesh.detail.polygons, context.links, costs.links, factors, excluded
    return Wavefront._make((*inputs, state, *growing, *marks))


@kernel
def clear_marks(front: Wavefront) -> None:
    """Undoes all that a search wrote to its `FieldMarks`."""
    edges = front.edges
    for polygon in front.reached[: front.state[0].reached]:
        front.last_source[polygon] = NONE
        first = edge = front.polygons[polygon].edge
        while True:
            front.candidates[edge].cost, front.candidates[edge].is_open = math.inf, False
            front.newest_window[edge] = front.newest_window[max(edges[edge].twin, 0)] = NONE
            edge = edges[edge].next
            if edge == first:
                break
        for which in range(2):
            side = first_side(front.links, polygon, which)
            while side != NO_SIDE:
                for end in range(len(edges) + 2 * side, len(edges) + 2 * side + 2):
                    front.candidates[end].cost, front.candidates[end].is_open = math.inf, False
                front.newest_window[len(edges) + side], side = NONE, front.links.sides[side].next + 0


@helper
def note_reached(front: Wavefront, polygon: int) -> None:
    if front.last_source[polygon] == NONE:
        state = front.state[0]
        front.last_source[polygon], front.reached[state.reached] = _NO_SOURCE_YET, polygon
        state.reached += 1


@helper
def is_beyond_limit(front: Wavefront, key: float) -> bool:
    """Whether a key is surely over `max_cost`."""
    return bool(key > front.state[0].max_cost + front.state[0].slack)


@helper
def edge_axis(edges: HalfEdges, edge: int) -> tuple[Pair, Pair, float]:
    """The start of a half-edge, its unit direction, and its length."""
    start = position(edges[edge])
    x, y = edge_from(edges, edge, start)[1]
    length = norm((x, y))
    return start, (x / length, y / length), length


@helper
def cost_factor_in(front: Wavefront, polygon: int) -> float:
    return float(front.zone_factors[front.polygons[polygon].zone])


@helper
def may_spread(front: Wavefront, polygon: int, onward: int) -> bool:
    """Whether the search may go from one polygon to another. Neither may be excluded."""
    return not (front.zone_excluded[front.polygons[polygon].zone] or front.zone_excluded[front.polygons[onward].zone])


@helper
def link_factor_to(front: Wavefront, side: int) -> float:
    """The cost factor of the link that the search would cross from a side; infinite if it may not."""
    sides = front.links.sides
    if not may_spread(front, sides[side].polygon, sides[side ^ 1].polygon):
        return math.inf
    return entry_factor(front.links, front.link_costs, side if front.state[0].is_outward else side ^ 1)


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


@helper
def add_walked_source(front: Wavefront, parent: int, point: Triple, polygon: int) -> int:
    """Appends a source that sees its parent across this polygon's zone."""
    factor = cost_factor_in(front, polygon)
    return add_source(front, parent, point, polygon, cost_via(front.sources, parent, xy(point), factor))
