"""The arrays of a weighted search. It adds roots that are not vertices: link ends, goals and Steiner points.

A node's g is a cost here. A cost border is a portal between two polygons whose cost factors differ.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors import Triple
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.edge_window import WINDOW_FIELDS
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.nodes import INITIAL, UNBOUNDED, Nodes, add_node, has_capacity
from navbake.support.arrays import Floats, Ints

LINK_END, GOAL, EDGE_STEINER, VERTEX_STEINER = range(4)

EXTRA_ROOT = layout(x="f8", y="f8", z="f8", g="f8", link_cost="f8", slack="f8", kind="i4", polygon="i4", next="i4")
"""A point where a straight walk may start or end. `g` is the lowest found, and `polygon` is -1 if it is not in use.

Roots 2i and 2i + 1 are the ends of link i, and `link_cost` is that of leaving by the link. The goals follow. These are
the terminals: `next` chains those of one cluster, and `slack` is for `is_visible`, or -1. Then come the Steiner points.
"""

CLUSTER_MARK = layout(terminals_id="i8", reached_id="i8", first_terminal="i4")
"""For a cluster: a polygon or an island. Here and in EDGE_MARK, each part holds only in the search whose id it has."""

EDGE_MARK = layout(points_id="i8", start_id="i8", windows_id="i8", first="i4", end="i4", at_start="i4", window="i4")
"""For a half-edge: the range of Steiner points on it, the one at its start or -1, and the last node through it."""

NODE_WINDOW = layout(**WINDOW_FIELDS)
"""The window of an observable node, at the same index."""

STATE = layout(
    **dict.fromkeys(["search_id", "root_count", "first_goal", "goals_end"], "i8"),
    **dict.fromkeys(["first_waypoint", "waypoint_count"], "i8"),  # Of the best path so far.
    reached_groups="i8",  # The BVH groups that the flood came to.
    **dict.fromkeys(["start_x", "start_y", "goal_x", "goal_y"], "f8"),  # The goal is the nearest one.
    **dict.fromkeys(["tolerance", "slack"], "f8"),  # As in PolyanyaQuery.
    min_ground_factor="f8",  # The lowest cost factor of any zone.
    min_factor="f8",  # The lowest cost for a unit of distance in plan, by ground or by link.
    min_shortcut_cost="f8",  # The lowest cost of a shortcut and the walk from it to a goal.
    first_spacing="f8",  # Between Steiner points in the first search, unless an edge would get too many.
    spacing="f8",  # The widest now. It is 0 until the search meets a cost border that can be crossed.
    by_polygon="?",  # Whether the flood's clusters are polygons, not islands.
    is_full="?",  # Whether `roots` ran out.
)


class WeightedSearch(NamedTuple):
    edges: HalfEdges
    polygons: Records
    links: Records
    link_factors: Floats
    zone_factors: Floats
    nodes: Nodes
    waypoints: Records
    windows: Records
    """By node."""
    roots: Records
    cluster_marks: Records
    edge_marks: Records
    queue: Ints
    """For the flood."""
    state: Records
    """One record."""


def new_weighted_search(
    old: WeightedSearch | None, context: SearchContext, costs: CostTable, nodes: Nodes, waypoints: Records, goals: int
) -> WeightedSearch:
    """The arrays for a search to this many goals. Those of the old search are reused where they are large enough."""
    mesh, detail = context.mesh, context.mesh.detail
    clusters, terminals = max(len(detail.polygons), len(detail.labels)), 2 * len(context.links) + goals
    sizes = len(nodes), terminals + len(nodes) // 4, clusters, len(mesh.edges), clusters, 1
    kinds = NODE_WINDOW, EXTRA_ROOT, CLUSTER_MARK, EDGE_MARK, np.dtype(np.int32), STATE
    arrays = list(old[-len(sizes) :]) if old else [np.zeros(0, kind) for kind in kinds]
    for index, size in enumerate(sizes):
        if len(arrays[index]) < size:
            arrays[index] = np.zeros(max(size, 2 * len(arrays[index])), kinds[index])
    factors = costs.links, costs.zones
    return WeightedSearch(mesh.edges, detail.polygons, context.links, *factors, nodes, waypoints, *arrays)


@helper
def cost_factor_at(search: WeightedSearch, edge: int) -> float:
    """The cost factor of a half-edge's polygon."""
    factor: float = search.zone_factors[search.polygons[search.edges[edge].polygon].zone]
    return factor


@helper
def extra_root(root: int) -> int:
    """From a node's `root` to an index in `roots`, or back. The index is negative for the start or a vertex."""
    return -2 - root


@helper
def is_rooted_at(search: WeightedSearch, node: Record, kind: int) -> bool:
    return bool(extra_root(node.root) >= 0 and search.roots[extra_root(node.root)].kind == kind)


@helper
def set_root(root: Record, kind: int, polygon: int, point: Triple) -> None:
    root.x, root.y, root.z = point
    root.kind, root.polygon, root.g, root.link_cost, root.slack = kind, polygon, math.inf, math.inf, -1.0


@helper
def relax(search: WeightedSearch, count: int, parent: int, index: int, edge: int, g: float) -> int:
    """If g is the lowest yet for `roots[index]`, appends an initial node there, in the polygon of `edge`."""
    root = search.roots[index]
    if g < root.g - search.state[0].tolerance and has_capacity(search.nodes, count):
        root.g, node = g, search.nodes[count]
        count = add_node(search.nodes, count, parent, INITIAL, edge, UNBOUNDED, UNBOUNDED)
        node.root_x, node.root_y, node.g, node.root = root.x, root.y, g, extra_root(index)
    return count
