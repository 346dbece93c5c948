"""The ends of a half-edge, and whether a query filter lets a walk cross it."""

import math

from navbake.geometry.vectors import Pair, minus, position
from navbake.jit import helper
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.support.arrays import Floats


@helper
def edge_ends(mesh: QueryMesh, edge: int) -> tuple[Pair, Pair]:
    return position(mesh.edges[edge]), position(mesh.edges[mesh.edges[edge].next])


@helper
def relative_edge(mesh: QueryMesh, edge: int, origin: Pair) -> tuple[Pair, Pair]:
    """The tail and head of a half-edge relative to a point, which keeps far-off levels precise."""
    tail, head = edge_ends(mesh, edge)
    return minus(tail, origin), minus(head, origin)


@helper
def neighbour(mesh: QueryMesh, portal: int) -> int:
    """The polygon across a half-edge that has a twin."""
    return int(mesh.edges[mesh.edges[portal].twin].polygon)


@helper
def passes_filter(detail: DetailMesh, polygon: int, costs: Floats) -> bool:
    """Whether a polygon is not excluded. Empty `costs` exclude nothing."""
    return bool(len(costs) == 0 or costs[detail.polygons[polygon].zone] < math.inf)


@helper
def may_cross(mesh: QueryMesh, edge: int, costs: Floats) -> bool:
    """Whether a half-edge is a portal that a walk may cross. It may leave excluded ground, but not enter it."""
    if mesh.edges[edge].twin < 0:
        return False
    is_included = passes_filter(mesh.detail, neighbour(mesh, edge), costs)
    return is_included or not passes_filter(mesh.detail, mesh.edges[edge].polygon, costs)


@helper
def can_cross(mesh: QueryMesh, edge: int, costs: Floats, query_filter: int) -> bool:
    """`may_cross` for a moving agent, by its row of `costs`."""
    return may_cross(mesh, edge, costs[query_filter])
