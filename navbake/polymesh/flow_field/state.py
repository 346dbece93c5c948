"""The working memory of a flow field's search, and the helpers that append to it."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import ENTRY, Heap, push
from navbake.geometry.vectors import Pair, Triple, norm, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.edge_window import WINDOW_FIELDS
from navbake.polymesh.flow_field.wedges import SOURCE, WEDGE
from navbake.polymesh.half_edges import HalfEdges, edge_from
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.tolerances import SIDE_CONCAVITY_FACTOR
from navbake.support.arrays import Flags, Floats, Ints

NONE = -1
_NO_SOURCE_YET = -2

WINDOW = layout(factor="f8", key="f8", **WINDOW_FIELDS, is_open="i4")
"""A window on the half-edge `edge`, which is to be propagated into that half-edge's polygon. `factor` is the cost
factor between it and its source, and `key` its lowest cost."""

CANDIDATE = layout(cost="f8", bend="2f8", source="i4", next="i4", is_bent="?", is_open="?")
"""A corner or a link end, which becomes a source when it leaves the open list. The cheapest path found from it goes to
`source`, by `bend` if it `is_bent`. `next` chains the link ends of a polygon."""

LINK_END = layout(x="f8", y="f8", z="f8", link_cost="f8", polygon="i4")
"""Two in a row make a link. `link_cost` is that of arriving at this end from the other; infinite if none may."""

_COUNTS = ["sources", "windows", "wedges", "open_count", "reached", "is_full"]
_STATE = layout(slack="f8", max_cost="f8", **dict.fromkeys(_COUNTS, "i8"))


class FieldMarks(NamedTuple):
    """The part of a `Wavefront` that has the size of the mesh. Searches share it, and each clears what it wrote."""

    candidates: Records
    newest_window: Ints
    first_link_end: Ints
    last_source: Ints
    queue: Ints
    reached: Ints


class Wavefront(NamedTuple):
    edges: HalfEdges
    polygons: Records
    link_ends: Records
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
    """One for the start of each half-edge, then one for each link end."""
    newest_window: Ints
    """By half-edge."""
    first_link_end: Ints
    """By polygon: a candidate."""
    last_source: Ints
    """By polygon: the last source that touched it. It is NONE until the search reaches the polygon."""
    queue: Ints
    """For the polygons round one source."""
    reached: Ints
    """The polygons that the search has reached."""


def fitted_marks(old: FieldMarks | None, mesh: QueryMesh, link_ends: int) -> FieldMarks:
    """Clear marks for a mesh: the old ones, if they are large enough."""
    edges, polygons = len(mesh.edges), len(mesh.detail.polygons)
    if old and len(old.candidates) >= edges + link_ends and len(old.newest_window) >= edges:
        if len(old.queue) >= polygons:
            return old
    candidates = np.zeros(edges + 2 * link_ends, CANDIDATE)
    candidates["cost"] = math.inf
    return FieldMarks(candidates, *(np.full(count, NONE, np.int32) for count in (edges, *[polygons] * 4)))


def new_wavefront(
    mesh: QueryMesh, zone_factors: Floats, link_ends: Records, marks: FieldMarks, capacity: int, max_cost: float
) -> Wavefront:
    excluded, state = zone_factors == math.inf, np.zeros(1, _STATE)
    state["slack"], state["max_cost"] = mesh.detail.tolerance + SIDE_CONCAVITY_FACTOR * mesh.concavity, max_cost
    factors = np.where(excluded, 1.0, zone_factors)
    growing = (np.empty(capacity, kind) for kind in (SOURCE, WINDOW, WEDGE, ENTRY))
    return Wavefront._make((mesh.edges, mesh.detail.polygons, link_ends, factors, excluded, state, *growing, *marks))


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
    for index in range(len(front.link_ends)):
        front.candidates[len(edges) + index].cost, front.candidates[len(edges) + index].is_open = math.inf, False
        front.first_link_end[max(front.link_ends[index].polygon, 0)] = NONE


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
def point_at(start: Pair, heading: Pair, distance: float) -> Pair:
    return start[0] + distance * heading[0], start[1] + distance * heading[1]


@helper
def cost_factor_in(front: Wavefront, polygon: int) -> float:
    return float(front.zone_factors[front.polygons[polygon].zone])


@helper
def may_spread(front: Wavefront, polygon: int, onward: int) -> bool:
    """Whether the search may go from one polygon to another. Neither may be excluded."""
    return not (front.zone_excluded[front.polygons[polygon].zone] or front.zone_excluded[front.polygons[onward].zone])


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
