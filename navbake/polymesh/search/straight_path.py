"""The commonest path, a straight line. It is found by stepping from each polygon to the next, with no search."""

from navbake.geometry.vectors import Pair, cross, minus, position
from navbake.jit import helper
from navbake.polymesh.half_edges import may_reach
from navbake.polymesh.local.segment_walk import walk_slack
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.nodes import PolyanyaQuery, l1_norm
from navbake.polymesh.search.path_buffers import BASE, ORDINAL
from navbake.support.arrays import Ints

BLOCKED, UNDECIDED = 0, -1
"""In place of the rows of a corridor."""


@helper
def is_well_inside(mesh: QueryMesh, first: int, point: Pair) -> bool:
    """Whether a point is in the polygon of a half-edge, and clear of the line of each portal by more than rounding."""
    edges, tolerance, margin = mesh.edges, mesh.detail.tolerance, 4 * walk_slack(mesh)
    edge, a, is_inside = edges[first], minus(position(edges[first]), point), True
    while True:
        b = minus(position(edges[edge.next]), point)
        is_inside &= cross(a, b) > (margin if edge.twin >= 0 else -tolerance) * l1_norm(minus(b, a))
        if edge.next == first:
            return is_inside
        edge, a = edges[edge.next], b


@helper
def walk_straight(mesh: QueryMesh, query: PolyanyaQuery, goal: Pair, corridor: Ints) -> int:
    """Writes the corridor of the line between two points that are `is_well_inside`, and returns its rows.

    A line that only touches a corner may be BLOCKED. It is UNDECIDED in an area, or if the corridor is too short.
    """
    edges, start, line = mesh.edges, query.start, minus(goal, query.start)
    index = query.start_edge
    while edges[index].polygon != query.goal_polygon and cross(line, minus(position(edges[index]), start)) >= 0:
        index = edges[index].next
        if index == query.start_edge:
            return UNDECIDED
    for step in range(len(corridor)):  # The half-edge `index` starts to the right of the line.
        first, polygon = index, mesh.detail.polygons[edges[index].polygon]
        if polygon.zone:
            return UNDECIDED
        corridor[step, BASE], corridor[step, ORDINAL] = polygon.base, polygon.ordinal
        if edges[index].polygon == query.goal_polygon:
            return step + 1
        while cross(line, minus(position(edges[edges[index].next]), start)) < 0:
            index = edges[index].next
            if index == first:
                return UNDECIDED
        if not may_reach(edges[index], query.goal_rank):
            return BLOCKED
        index = edges[edges[index].twin].next
    return UNDECIDED
