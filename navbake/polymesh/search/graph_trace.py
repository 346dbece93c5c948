"""Writes the waypoints and the corridor of a path that `search_graph` found."""

from navbake.geometry.vectors import Triple, position3
from navbake.jit import helper
from navbake.jit.records import Records
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.corner_graph import CornerGraph
from navbake.polymesh.search.nodes import OUT_OF_CAPACITY
from navbake.polymesh.search.path_buffers import BASE, ORDINAL, PathBuffers, add_waypoint, set_waypoint
from navbake.polymesh.visibility.graph import NONE
from navbake.support.arrays import Ints

_POLYGON = 0
"""The column of the corridor that holds live polygons, until the path is whole."""


@helper
def trace_graph(
    mesh: QueryMesh, graph: CornerGraph, visits: Records, first: int, start: Triple, end: Triple, out: PathBuffers
) -> tuple[int, int]:
    """Follows the visits from the first corner. Returns the count of waypoints or OUT_OF_CAPACITY, and of rows."""
    if len(out.waypoints) == 0:
        return OUT_OF_CAPACITY, 0
    corridor, index, tolerance = out.corridor, first, max(mesh.detail.tolerance, mesh.concavity)
    count = set_waypoint(out.waypoints, 0, start, 0)
    rows, cone = _add_ancestors(graph.steps, visits[first].start_cone, corridor, 0)
    while index != NONE:
        corner, visit = graph.corners[index], visits[index]
        if count + 2 > len(out.waypoints):
            return OUT_OF_CAPACITY, 0
        count = add_waypoint(out.waypoints, count, position3(corner), 0, rows, tolerance)
        if visit.parent == NONE:
            rows = _add_last_leg(graph.steps, cone, visit.cone, corridor, rows)
        else:
            leaving = corner.first_cone + 0
            while graph.steps[leaving].polygon != graph.steps[visit.cone].polygon:
                leaving += 1
            rows = _add_turn(graph.steps, cone, leaving, corridor, rows)
            rows, cone = _add_ancestors(graph.steps, visit.cone, corridor, rows)
        index = visit.parent
    if rows > len(corridor):
        return OUT_OF_CAPACITY, 0
    for row in range(rows):
        polygon = mesh.detail.polygons[corridor[row, _POLYGON]]
        corridor[row, BASE], corridor[row, ORDINAL] = polygon.base, polygon.ordinal
    return add_waypoint(out.waypoints, count, end, 0, rows, tolerance), rows


@helper
def _add_ancestors(steps: Records, cone: int, corridor: Ints, rows: int) -> tuple[int, int]:
    """Appends the polygons from a cone back to its corner. Returns the new count, and the cone that is there."""
    while True:
        rows = _add_row(corridor, rows, steps[cone].polygon)
        if steps[cone].parent == NONE:
            return rows, cone
        cone = steps[cone].parent


@helper
def _add_turn(steps: Records, arriving: int, leaving: int, corridor: Ints, rows: int) -> int:
    """Appends the polygons between two that touch a corner. Their cones are in order round it."""
    while abs(leaving - arriving) > 1:
        arriving += 1 if leaving > arriving else -1
        rows = _add_row(corridor, rows, steps[arriving].polygon)
    return rows


@helper
def _add_last_leg(steps: Records, arriving: int, cone: int, corridor: Ints, rows: int) -> int:
    """Appends the turn round the last corner, and the polygons from there out to one of its cones."""
    leaving, count = cone, 1
    while steps[leaving].parent != NONE:
        leaving, count = steps[leaving].parent, count + 1
    rows = _add_turn(steps, arriving, leaving, corridor, rows)
    if rows + count <= len(corridor):
        for row in range(rows + count - 1, rows - 1, -1):
            corridor[row, _POLYGON], cone = steps[cone].polygon, steps[cone].parent
        for row in range(rows, rows + count):
            _add_row(corridor, row, corridor[row, _POLYGON])
    return rows + count


@helper
def _add_row(corridor: Ints, rows: int, polygon: int) -> int:
    """Counts a row even if it does not fit. A path along a portal does not cross it only to come back."""
    if rows < len(corridor):
        corridor[rows, _POLYGON] = polygon
        if rows > 1 and corridor[rows - 2, _POLYGON] == polygon:
            corridor[rows - 1, _POLYGON] = polygon
    return rows + 1
