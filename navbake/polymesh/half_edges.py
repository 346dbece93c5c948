"""Joins the corners of a mesh into a graph, and steps through it. `navbake.polymesh.query_mesh` has their layout."""

import numpy as np

from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import next_corners, owners, twin_corners
from navbake.support.arrays import Ints

HalfEdges = Records

EVERY_RANK = 2**31 - 1
"""As a `rank_count`, it makes an edge lead to every goal. It also masks ranks, so that their ranges wrap round."""

ANY_RANK = -1
"""As the rank of a goal, it is one that every edge but a wall leads to."""


def link_half_edges(data: MeshData, corners: HalfEdges) -> None:
    """Fills in a zeroed record for each corner."""
    corners["x"], corners["y"], corners["z"] = data.vertices[data.corner_vertex].T
    corners["polygon"] = owners(data.corner_start)
    corners["next"] = next_corners(data.corner_start)
    corners["previous"][corners["next"]] = np.arange(len(corners))
    corners["twin"] = twin_corners(data)
    corners["vertex_id"] = -1
    _link(corners, data.corner_start, data.corner_neighbour, np.full((5, len(data.corner_start) - 1), -1, np.int32))


def max_concavity(corners: HalfEdges) -> float:
    """How far any corner lies inside the line between the two beside it. In truly convex polygons it is 0."""
    x, y, before, after = corners["x"], corners["y"], corners["previous"], corners["next"]
    ax, ay, bx, by = x[before] - x, y[before] - y, x[after] - x, y[after] - y
    dents = ax * by - ay * bx
    dented = (dents > 0) & (ax * bx + ay * by < 0)
    return float((dents[dented] / np.hypot(bx - ax, by - ay)[dented]).max(initial=0.0))


@helper
def may_reach(corner: Record, rank: int) -> bool:
    """False for a wall, and for the only way into a part of the mesh that lacks the polygon of this rank."""
    return bool((rank - corner.first_rank) & (0 if rank == ANY_RANK else EVERY_RANK) < corner.rank_count)


@helper
def clockwise(corners: HalfEdges, corner: int) -> int:
    """The next corner of the fan, across this corner's own edge; -1 at a wall."""
    twin = corners[corner].twin
    return corners[twin].next if twin >= 0 else -1


@helper
def counter_clockwise(corners: HalfEdges, corner: int) -> int:
    twin: int = corners[corners[corner].previous].twin
    return twin


_RANK, _LOWEST, _END, _PARENT, _CURSOR = range(5)


@kernel
def _link(corners: HalfEdges, start: Ints, neighbour: Ints, walk: Ints) -> None:
    _number_fans(corners)
    ranked = 0
    for polygon in range(len(start) - 1):
        if walk[_RANK, polygon] < 0:
            ranked = _rank_island(start, neighbour, walk, polygon, ranked)
    for index in range(len(corners)):
        corner, other = corners[index], neighbour[index]
        here = corner.polygon
        corner.rank = walk[_RANK, here]
        if other < 0:
            continue
        corner.rank_count = EVERY_RANK
        if walk[_PARENT, other] == here and walk[_LOWEST, other] == walk[_RANK, other]:
            corner.first_rank, corner.rank_count = walk[_RANK, other], walk[_END, other] - walk[_RANK, other]
        elif walk[_PARENT, here] == other and walk[_LOWEST, here] == corner.rank:
            # The range wraps round, to hold all but the dead end that this edge leaves.
            corner.first_rank, corner.rank_count = walk[_END, here], EVERY_RANK - (walk[_END, here] - corner.rank) + 1


@helper
def _number_fans(corners: HalfEdges) -> None:
    for on_outline in (True, False):  # A fan on the outline must be walked from its wall.
        for first in range(len(corners)):
            if corners[first].vertex_id < 0 and (corners[first].twin < 0) == on_outline:
                corner = first
                while corner >= 0 and corners[corner].vertex_id < 0:
                    corners[corner].vertex_id, corners[corner].on_outline = first, on_outline
                    corner = counter_clockwise(corners, corner)


@helper
def _rank_island(start: Ints, neighbour: Ints, walk: Ints, polygon: int, ranked: int) -> int:
    """Ranks polygons depth first. A branch whose lowest reachable rank is its own has one way in (Tarjan, 1974)."""
    while polygon >= 0:
        if walk[_RANK, polygon] < 0:
            walk[_RANK, polygon], walk[_LOWEST, polygon], walk[_CURSOR, polygon] = ranked, ranked, start[polygon]
            ranked += 1
        parent, corner = walk[_PARENT, polygon], walk[_CURSOR, polygon]
        if corner == start[polygon + 1]:
            walk[_END, polygon] = ranked
            if parent >= 0:
                walk[_LOWEST, parent] = min(walk[_LOWEST, parent], walk[_LOWEST, polygon])
            polygon = parent
            continue
        walk[_CURSOR, polygon] += 1
        other = neighbour[corner]
        if other >= 0 and walk[_RANK, other] < 0:
            walk[_PARENT, other], polygon = polygon, other
        elif other >= 0 and other != parent:
            walk[_LOWEST, polygon] = min(walk[_LOWEST, polygon], walk[_RANK, other])
    return ranked
