"""Builds the half-edge structure of a mesh, and steps through it."""

import math

import numpy as np

from navbake.geometry.vectors import Pair, cross, minus, origin_distance, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import next_corners, owners
from navbake.polymesh.twins import twin_corners
from navbake.support.arrays import Flags, Ints

HalfEdges = Records
_INDICES = ["polygon", "next", "previous", "twin", "vertex_id", "rank", "first_rank", "rank_count", "on_wall"]
HALF_EDGE = layout(x="f8", y="f8", z="f8", **dict.fromkeys(_INDICES, "i4"))
"""The edge of a live `polygon` that starts at (x, y, z). `next` follows it counter-clockwise, anywhere in the array.

`twin` is the same edge in the neighbour, or -1 at a wall. A half-edge with a twin is a portal. Half-edges that start at
one vertex, and are joined round it by portals, share a `vertex_id`, which is the index of one of them. Polygons that
only touch at a vertex have different ids there, and no path passes between them. `on_wall`: a wall meets the vertex.

`rank` is the depth-first number of the base polygon. The goals that can lie beyond a half-edge have the `rank_count`
ranks from `first_rank` on: none for a wall, and EVERY_RANK unless it is the only portal of a dead end. The parts of a
portal that an obstacle has cut in two need EVERY_RANK: a path may enter a dead end by one, and leave by the other.
"""

EVERY_RANK = 2**31 - 1
"""As a `rank_count`, it admits every goal. It also masks ranks, so that their ranges wrap round."""

ANY_RANK = -1
"""As the rank of a goal, it can lie beyond every portal."""

_VISIT = layout(rank="i4", lowest="i4", end="i4", parent="i4", next_edge="i4", on_seam="?")
"""A polygon in the depth-first search. Its subtree has the ranks up to `end`, and a portal to the rank `lowest`."""


def build_half_edges(data: MeshData, on_seam: Flags | None = None) -> HalfEdges:
    """One half-edge for each corner of `data`, at the same index. A polygon that is `on_seam` is in no dead end."""
    edges = np.zeros(len(data.corner_vertex), HALF_EDGE)
    edges["x"], edges["y"], edges["z"] = data.vertices[data.corner_vertex].T
    edges["polygon"] = owners(data.corner_start)
    edges["next"] = next_corners(data.corner_start)
    edges["previous"][edges["next"]] = np.arange(len(edges))
    edges["twin"] = twin_corners(data)
    edges["vertex_id"] = -1
    visits = np.full(len(data.corner_start) - 1, -1, _VISIT)
    visits["on_seam"] = False if on_seam is None else on_seam
    _set_ids_and_ranks(edges, data.corner_start, data.corner_neighbour, visits)
    return edges


def max_concavity(edges: HalfEdges) -> float:
    """How far any corner lies inside the line between the two beside it. In truly convex polygons it is 0."""
    x, y, before, after = edges["x"], edges["y"], edges["previous"], edges["next"]
    ax, ay, bx, by = x[before] - x, y[before] - y, x[after] - x, y[after] - y
    turns = ax * by - ay * bx
    concave = (turns > 0) & (ax * bx + ay * by < 0)
    return float((turns[concave] / np.hypot(bx - ax, by - ay)[concave]).max(initial=0.0))


@helper
def may_reach(edge: Record, rank: int) -> bool:
    """Dead-end pruning. False for a wall, and for the only portal into a part of the mesh that lacks this rank."""
    return bool((rank - edge.first_rank) & (0 if rank == ANY_RANK else EVERY_RANK) < edge.rank_count)


@helper
def clockwise(edges: HalfEdges, edge: int) -> int:
    """The next half-edge clockwise that starts at the same vertex; -1 at a wall."""
    twin = edges[edge].twin
    return edges[twin].next if twin >= 0 else -1


@helper
def counter_clockwise(edges: HalfEdges, edge: int) -> int:
    twin: int = edges[edges[edge].previous].twin
    return twin


@helper
def edge_from(edges: HalfEdges, edge: int, origin: Pair) -> tuple[Pair, Pair]:
    """The start and the end of a half-edge in plan, relative to a point."""
    return minus(position(edges[edge]), origin), minus(position(edges[edges[edge].next]), origin)


@helper
def touches(edges: HalfEdges, edge: int, point: Pair, radius: float) -> bool:
    """Whether a half-edge is within a radius of a point, in plan. The first test is a cheap rejection."""
    a, b = edge_from(edges, edge, point)
    return cross(a, b) <= 2 * radius * (abs(b[0] - a[0]) + abs(b[1] - a[1])) and origin_distance(a, b) <= radius


@helper
def distance_outside(edges: HalfEdges, first: int, point: Pair) -> float:
    """How far a point is outside the polygon of a half-edge, in plan. One on its detail triangles may be, slightly."""
    edge, distance, is_inside = first, math.inf, False
    while True:
        a, b = edge_from(edges, edge, point)
        is_inside ^= (a[1] > 0) != (b[1] > 0) and (cross(a, b) > 0) == (b[1] > 0)  # Even-odd, as sides may be concave.
        distance, edge = min(distance, origin_distance(a, b)), edges[edge].next
        if edge == first:
            return 0.0 if is_inside else distance


@kernel
def _set_ids_and_ranks(edges: HalfEdges, start: Ints, neighbour: Ints, visits: Records) -> None:
    """Fills in the vertex ids, and the ranks for dead-end pruning, by finding the polygon graph's bridges (Tarjan)."""
    _set_vertex_ids(edges)
    ranked = 0
    for on_seam in (True, False):  # No dead end holds the polygon that the search starts from.
        for polygon in range(len(start) - 1):
            if visits[polygon].rank < 0 and visits[polygon].on_seam == on_seam:
                ranked = _rank_island(start, neighbour, visits, polygon, ranked)
    for index in range(len(edges)):
        edge, here = edges[index], visits[edges[index].polygon]
        edge.rank = here.rank
        if neighbour[index] < 0:
            continue
        edge.rank_count, beyond = EVERY_RANK, visits[neighbour[index]]
        if neighbour[index] in (neighbour[edge.next], neighbour[edge.previous]):
            continue  # An obstacle between two portals to one polygon may be passed through that polygon.
        if beyond.parent == edge.polygon and beyond.lowest == beyond.rank:
            edge.first_rank, edge.rank_count = beyond.rank, beyond.end - beyond.rank
        elif here.parent == neighbour[index] and here.lowest == here.rank:
            # The range wraps round, to hold all but the dead end that this portal leaves.
            edge.first_rank, edge.rank_count = here.end, EVERY_RANK - (here.end - here.rank) + 1


@helper
def _set_vertex_ids(edges: HalfEdges) -> None:
    for on_wall in (True, False):  # The walk round a vertex on a wall must start at that wall.
        for first in range(len(edges)):
            if edges[first].vertex_id < 0 and (edges[first].twin < 0) == on_wall:
                edge = first
                while edge >= 0 and edges[edge].vertex_id < 0:
                    edges[edge].vertex_id, edges[edge].on_wall = first, on_wall
                    edge = counter_clockwise(edges, edge)


@helper
def _rank_island(start: Ints, neighbour: Ints, visits: Records, polygon: int, ranked: int) -> int:
    """Ranks an island's polygons depth first, from `ranked` on. Returns the next free rank."""
    while polygon >= 0:
        visit = visits[polygon]
        if visit.rank < 0:
            visit.rank, visit.lowest, visit.next_edge = ranked, -1 if visit.on_seam else ranked, start[polygon]
            ranked += 1
        if visit.next_edge == start[polygon + 1]:
            visit.end, polygon = ranked, visit.parent
            if polygon >= 0:
                visits[polygon].lowest = min(visits[polygon].lowest, visit.lowest)
            continue
        other, visit.next_edge = neighbour[visit.next_edge], visit.next_edge + 1
        if other >= 0 and visits[other].rank < 0:
            visits[other].parent, polygon = polygon, other
        elif other >= 0 and other != visit.parent:
            visit.lowest = min(visit.lowest, visits[other].rank)
    return ranked
