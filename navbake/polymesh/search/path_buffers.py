"""The output of the path kernels: for each path a summary, its waypoints and its corridor.

Nothing in it refers to the live mesh, so it stays readable after any change.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from navbake.geometry.vectors import Triple, distance3, minus, norm, origin_distance, point_from_z_up, xy
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.nodes import Nodes
from navbake.support.arrays import Ints

COMPLETE, PARTIAL, OFF_SURFACE, BAD_POINT, SEARCH_FAILED = range(5)


class PathSummary(NamedTuple):
    """A SUMMARY record as a tuple, which Python reads several times faster."""

    plan_length: float
    cost: float
    goal_distance: float
    status: int
    goal_index: int
    waypoints_end: int
    corridor_end: int
    """A path's waypoints and corridor begin where those of the path before it end."""
    excess_nodes: int
    """The search nodes that landmarks might have spared."""


SUMMARY = layout(**{name: "f8" if kind is float else "i8" for name, kind in PathSummary.__annotations__.items()})
as_summary: Callable[[Any], PathSummary] = partial(tuple.__new__, PathSummary)
"""From a SUMMARY's `item()`. `PathSummary._make` would add several percent to a short query."""

WAYPOINT = layout(point="3f8", corridor_start="i4", link="i4")
"""The segment that leaves a waypoint starts in row `corridor_start` of its path's corridor. It is `link` or NO_LINK."""
NO_LINK = -1

BASE, ORDINAL = range(2)
"""The columns of a corridor, which name a polygon as POLYGON does. Consecutive rows may repeat one."""
SEARCH_NODE = 0
"""The column that holds search nodes, from `trace_back` until `nodes_to_polygons`."""


class PathBuffers(NamedTuple):
    waypoints: Records
    corridor: Ints


@helper
def point_of(waypoint: Record) -> Triple:
    return waypoint.point[0], waypoint.point[1], waypoint.point[2]


@helper
def trace_back(nodes: Nodes, final: int, out: PathBuffers) -> int:
    """Lists the nodes from the start to `final` in the corridor. Returns their count, or -1 if `out` is too small."""
    count, index = 0, final
    while index >= 0:
        count, index = count + 1, nodes[index].parent
    if count > len(out.corridor) or 2 * count + 2 > len(out.waypoints):
        return -1
    index = final
    for step in range(count - 1, -1, -1):
        out.corridor[step, SEARCH_NODE], index = index, nodes[index].parent
    return count


@helper
def nodes_to_polygons(mesh: QueryMesh, nodes: Nodes, corridor: Ints, count: int) -> None:
    for step in range(count):
        polygon = mesh.detail.polygons[mesh.edges[nodes[corridor[step, SEARCH_NODE]].edge].polygon]
        corridor[step, BASE], corridor[step, ORDINAL] = polygon.base, polygon.ordinal


@helper
def add_waypoint(waypoints: Records, count: int, fixed: int, point: Triple, step: int, tolerance: float) -> int:
    """Appends a waypoint, dropping those that it makes collinear, except the first `fixed`. Returns the new count."""
    while count > fixed:
        bend = xy(point_of(waypoints[count - 1]))
        if origin_distance(minus(xy(point_of(waypoints[count - 2])), bend), minus(xy(point), bend)) > tolerance:
            break
        count -= 1
    waypoint = waypoints[count]
    waypoint.point[0], waypoint.point[1], waypoint.point[2] = point
    waypoint.corridor_start, waypoint.link = step, NO_LINK
    return count + 1


@helper
def finish_waypoints(waypoints: Records, count: int, y_up: bool) -> float:
    """Converts waypoints to the level's frame. Returns the path's length in plan, in which a link has its 3D length."""
    length = 0.0
    for index in range(count):
        waypoint, point = waypoints[index], point_of(waypoints[index])
        if index + 1 < count:
            after = point_of(waypoints[index + 1])
            length += norm(minus(xy(after), xy(point))) if waypoint.link == NO_LINK else distance3(point, after)
        waypoint.point[0], waypoint.point[1], waypoint.point[2] = point_from_z_up(point, y_up)
    return length
