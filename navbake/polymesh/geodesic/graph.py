"""The arrays of the graph, and of one search in it. All points are in the Z-up frame."""

from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import Heap
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.links.table import LinkArrays
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.path_heights import CROSSING, most_triangles
from navbake.support.arrays import Floats, Ints, Longs

CONES = 32
ARCS = CONES + 1
"""The last arc of a node leads to another at the same place."""
NO_NODE, UNKNOWN = -1, -2

GROUND_NODE = layout(x="f8", y="f8", z="f8", link_cost="f8", polygon="i4", side="i4", partner="i4")
"""A node on the `side` of a link has a `partner` on the other side. `link_cost` is that from there, or infinite."""
LISTED_NODE = layout(x="f8", y="f8", z="f8", node="i8")

LABEL = layout(g="f8", parent="i4", goal="i4", by_link="?", is_closed="?", is_near_start="?")
"""The cost from a node to a goal, and the next node on the way. The goals' own labels follow those of the nodes."""

TREE_STATE = layout(x="f8", y="f8", z="f8", pull="f8", limit="f8", polygon="i8", open_count="i8")
"""The start, if there is one; the cost factor of the heuristic that leads there; and the cost at which to stop."""

_STEP = layout(entry="f8", polygon="i4", parent="i4", next="i4")
_WINDOW = layout(right="2f8", left="2f8", edge="i8")
_MOST_WINDOWS = 1 << 12


class GroundGraph(NamedTuple):
    """The nodes, for one state of the mesh and one query filter."""

    mesh: QueryMesh
    links: LinkArrays
    zone_factors: Floats
    nodes: Records
    listed: Records
    """The nodes in and on each polygon."""
    listed_start: Ints
    min_factor: float
    """Of any ground or link."""
    slack: float


class GroundScratch(NamedTuple):
    """One thread's working memory, and the arcs that its searches have needed so far."""

    arcs: Ints
    """(nodes, ARCS). A row begins with UNKNOWN until it is filled in."""
    arc_costs: Floats
    """0 until an arc is measured."""
    nearest: Ints
    """The arcs of one point."""
    squared_distances: Floats
    windows: Records
    steps: Records
    crossings: Records
    walked: Longs
    seen: Longs
    """By polygon, the last walk or look that came to it; and then the number of the current one."""


class GroundTree(NamedTuple):
    """The shortest-path tree of a search from the goals."""

    goals: Records
    labels: Records
    open_list: Heap
    state: Records
    """One record."""


def new_ground_scratch(graph: GroundGraph) -> GroundScratch:
    detail, shape = graph.mesh.detail, (len(graph.nodes), ARCS)
    return GroundScratch(
        np.full(shape, UNKNOWN, np.int32),
        np.zeros(shape, np.float32),
        np.empty(ARCS, np.int32),
        np.empty(ARCS),
        np.empty(_MOST_WINDOWS, _WINDOW),
        np.empty(len(detail.polygons), _STEP),
        np.empty(most_triangles(detail), CROSSING),
        *np.zeros((2, len(detail.polygons) + 1), np.int64),
    )


@helper
def place_of(graph: GroundGraph, tree: GroundTree, node: int) -> Record:
    """The record of a node or of a goal."""
    return graph.nodes[node] if node < len(graph.nodes) else tree.goals[node - len(graph.nodes)]


@helper
def factor_of(graph: GroundGraph, polygon: int) -> float:
    return float(graph.zone_factors[graph.mesh.detail.polygons[polygon].zone])
