"""The arrays of a weighted search, and the helpers that append to them.

A node's g is a cost here. A cost border is a portal between two polygons whose cost factors differ.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.geometry.heap import Heap, pop, push
from navbake.geometry.vectors import Pair
from navbake.jit import helper, prefetch_record
from navbake.jit.records import Record, Records, layout
from navbake.jit.simd import LANES
from navbake.polymesh.edge_window import EdgeWindow
from navbake.polymesh.half_edges import HalfEdges, may_reach
from navbake.polymesh.links.table import LinkArrays, LinkCosts
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.nodes import UNBOUNDED, Nodes, add_node
from navbake.polymesh.tolerances import SIDE_CONCAVITY_FACTOR
from navbake.support.arrays import Floats, Ints

TURN, FAN, NO_FAN, LANDING, AT_BORDER, AT_LINK, AT_GOAL = range(4, 11)
"""The kinds of node, besides OBSERVABLE and INITIAL.

A TURN has come to the start of its half-edge, along its `right` ray. A FAN leaves that corner within one polygon, and
a NO_FAN only passes round it. A LANDING has a virtual root, and its window on a link's side. The others end their
parent's beam, in its polygon.
"""

NO_NODE = NO_CORNER = -1

NODE_WINDOW = layout(t="f8", **dict.fromkeys(EdgeWindow._fields, "f8"), segment="i8")
"""For the node at the same index: its window on a `segment`, which is the half-edge that its beam leaves a polygon by,
or a link's side; see `side_segment`. An INITIAL node that has crossed a segment holds the `t` of that, and on a side
the root that `landed` before it as the `segment`. One AT_GOAL has its goal there."""

SEGMENT_MARK = layout(**dict.fromkeys(["ux", "uy", "length", "beyond"], "f8"), search_id="i8", rival="i4", corner="i4")
"""For a half-edge: its direction and length, the cost factor `beyond` it, and the `corner` at its start. For any
segment, the `rival` is the node that new ones must beat, in the search whose id it has."""

CORNER_MARK = layout(search_id="i8", g="f8", h="f8", out="2f8", back="2f8", landed="i4", may_bend="?")
"""A corner is a vertex, seen from the polygons round it that are joined; or an end of a link's side. `g` is its lowest
cost in one search, and `h` what landmarks say is left. `out` and `back` point along the walls that meet there, or
along the borders of costlier ground. The first end of a side has the newest point root that has `landed` on it."""

CLUSTER_MARK = layout(
    **dict.fromkeys(["goals_id", "reached_id", "prepared_id", "exits_id", "visit_id"], "i8"),
    factor="f8",
    first_goal="i4",
    first_exit="i4",
)
"""For a cluster: a polygon or an island. Each part holds only in the search, or for the filter, whose id it has."""

GOAL = layout(x="f8", y="f8", z="f8", g="f8", slack="f8", polygon="i4", next="i4")
"""`polygon` is -1 off the surface, and `next` chains the goals of one cluster."""

STATE = layout(
    **dict.fromkeys(["search_id", "filter_id", "exits_id", "visit_id", "goal_count", "node_count", "open_count"], "i8"),
    held="i8",  # The cheapest new node, or NO_NODE. It is kept off the open list, since it is often the next.
    held_f="f8",
    start_z="f8",
    goal_rank="i8",  # For `may_reach`: ANY_RANK unless there is one goal and no link.
    status="i8",  # Of the path that is being searched for.
    reached_groups="i8",  # The BVH groups that the flood came to.
    **dict.fromkeys(["tolerance", "slack"], "f8"),  # As in PolyanyaQuery.
    min_factor="f8",  # The lowest cost for a unit of distance in plan, by ground or by link.
    f="f8",  # Of the node that is being expanded.
    margin="f8",  # A node is dominated only by a cost that is lower by this fraction of f.
    by_polygon="?",  # Whether the flood's clusters are polygons, not islands.
    is_backward="?",  # Whether links are taken from their ends to their starts.
    is_paused="?",  # Whether the next call goes on with this search.
    is_full="?",  # Whether `nodes` ran out.
)

LANDMARKS = LANES
FROM, TO = 0, -1
"""A corner's rows of costs from and to the landmarks. They are one row unless a link goes one way."""
UNREACHED = 1e30
NO_LANDMARK_COSTS: NDArray[Any] = np.empty((0, 1, LANDMARKS), np.float32)

_LEAD = 2e-3
"""A new node is expanded at once if its f is within this fraction of the lowest, while what it reads is in cache."""

_filter_ids = itertools.count(1)


class WeightedSearch(NamedTuple):
    edges: HalfEdges
    polygons: Records
    links: LinkArrays
    link_costs: LinkCosts
    zone_factors: Floats
    landmark_costs: Floats
    """By corner, or with no rows; see `landmarks`."""
    nodes: Nodes
    open_list: Heap
    windows: Records
    segment_marks: Records
    corner_marks: Records
    cluster_marks: Records
    goals: Records
    queue: Ints
    """For the flood."""
    next_exit: Ints
    """By side: chains the links that leave an island."""
    goal_bounds: Floats
    """A lower bound of the goals' costs FROM each landmark, and an upper bound of those TO it; scratch between."""
    state: Records
    """One record."""


def new_weighted_search(
    old: WeightedSearch | None, context: SearchContext, costs: CostTable, nodes: Nodes, open_list: Heap, goals: int
) -> WeightedSearch:
    """The arrays for searches to this many goals. Those of the old search are reused where they are large enough."""
    mesh, sides, index = context.mesh, len(context.links.sides), np.dtype(np.int32)
    clusters, edges = max(len(mesh.detail.polygons), len(mesh.detail.labels)), len(mesh.edges)
    wanted = [
        (len(nodes), NODE_WINDOW),
        (edges + sides, SEGMENT_MARK),
        (edges + 2 * sides, CORNER_MARK),
        (clusters, CLUSTER_MARK),
        (goals, GOAL),
        (clusters, index),
        (sides, index),
        (6, np.dtype((np.float32, LANDMARKS))),
        (1, STATE),
    ]
    arrays = list(old[-len(wanted) :]) if old else [np.zeros(0, kind) for _, kind in wanted]
    for slot, (size, kind) in enumerate(wanted):
        if len(arrays[slot]) < size:
            arrays[slot] = np.zeros(max(size, 2 * len(arrays[slot])), kind)
    _set_filter(arrays[-1][0], mesh, costs)
    table = NO_LANDMARK_COSTS if costs.landmarks.table is None else costs.landmarks.table
    inputs = mesh.edges, mesh.detail.polygons, context.links, costs.links, costs.zones, table
    return WeightedSearch._make((*inputs, nodes, open_list, *arrays))


def _set_filter(state: Record, mesh: QueryMesh, costs: CostTable) -> None:
    state["filter_id"], state["by_polygon"], state["is_backward"] = next(_filter_ids), costs.has_excluded, False
    state["tolerance"], state["slack"] = (
        mesh.detail.tolerance,
        mesh.detail.tolerance + SIDE_CONCAVITY_FACTOR * mesh.concavity,
    )
    state["min_factor"], state["is_paused"] = min(costs.zones.min(), costs.links.least_factor), False


@helper
def polygon_factor(search: WeightedSearch, polygon: int) -> float:
    factor: float = search.zone_factors[search.polygons[polygon].zone]
    return factor


@helper
def cost_factor_at(search: WeightedSearch, edge: int) -> float:
    """The cost factor of a half-edge's polygon. It is infinite for the -1 beyond a wall."""
    return polygon_factor(search, search.edges[edge].polygon) if edge >= 0 else math.inf


@helper
def is_worth_crossing(search: WeightedSearch, edge: int, factor: float) -> bool:
    """Whether a half-edge leads to open ground. From the cheapest ground, it must not lead into a dead end."""
    state = search.state[0]
    is_no_dead_end = may_reach(search.edges[edge], state.goal_rank) | (factor > state.min_factor)
    return bool(is_no_dead_end & (search.segment_marks[edge].beyond < math.inf))


@helper
def prefetch_edge(search: WeightedSearch, edge: int) -> None:
    """A search among many areas outgrows the processor's caches."""
    prefetch_record(search.edges, edge)
    prefetch_record(search.segment_marks, edge)


@helper
def side_segment(search: WeightedSearch, side: int) -> int:
    return len(search.edges) + side


@helper
def side_corner(search: WeightedSearch, side: int, end: int) -> int:
    return len(search.edges) + 2 * side + end


@helper
def new_node(search: WeightedSearch, parent: int, kind: int, edge: int, right: Pair, left: Pair) -> int:
    """Appends a node with its parent's root and g, and returns its index.

    The last slot only takes what overflows, so a node that is being expanded is never overwritten.
    """
    state = search.state[0]
    state.is_full |= state.node_count >= len(search.nodes) - 1
    index = min(state.node_count, len(search.nodes) - 1)
    state.node_count = add_node(search.nodes, index, parent, kind, edge, right, left)
    return int(index)


@helper
def new_root(search: WeightedSearch, parent: int, kind: int, edge: int, point: Pair, g: float, corner: int) -> int:
    """Appends a node with a root of its own, which is at a corner or has NO_CORNER."""
    index = new_node(search, parent, kind, edge, UNBOUNDED, UNBOUNDED)
    node = search.nodes[index]
    node.root_x, node.root_y, node.g, node.root = point[0], point[1], g, corner
    return index


@helper
def set_window(search: WeightedSearch, index: int, segment: int, window: EdgeWindow) -> None:
    record = search.windows[index]
    record.low, record.high, record.foot, record.depth, record.sigma = window
    record.segment = segment


@helper
def enqueue(search: WeightedSearch, f: float, index: int) -> None:
    state = search.state[0]
    if f <= state.held_f:
        f, index, state.held_f, state.held = state.held_f, state.held, f, index
    if index != NO_NODE and not state.is_full:
        push(search.open_list, state.open_count, f, index)
        state.open_count += 1


@helper
def dequeue(search: WeightedSearch) -> int:
    """The open node with the lowest f, or a new one within _LEAD of that; or NO_NODE. It notes the f."""
    state, open_list = search.state[0], search.open_list
    index, state.f = state.held + 0, state.held_f
    state.held, state.held_f = NO_NODE, math.inf
    if state.open_count:  # The last `pop` fetched this node, so what it leads to can be fetched now.
        prefetch_edge(search, search.nodes[open_list[0].item].edge)
        prefetch_record(search.segment_marks, search.windows[open_list[0].item].segment)
    if state.open_count == 0 or state.f <= open_list[0].key:
        return int(index)
    if state.f <= open_list[0].key * (1 + _LEAD) and search.nodes[index].kind != AT_GOAL:
        return int(index)
    if index != NO_NODE:  # In the last slot, it is the one that `pop` sifts down.
        open_list[state.open_count].key, open_list[state.open_count].item = state.f, index
        state.open_count += 1
    state.f = open_list[0].key
    state.open_count -= 1
    index = pop(open_list, state.open_count + 1)
    prefetch_record(search.nodes, open_list[0].item)
    prefetch_record(search.windows, open_list[0].item)
    return index
