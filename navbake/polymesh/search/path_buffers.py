"""The output of the path kernels: for each path a summary, its waypoints and its corridor.

Nothing in it refers to the live mesh, so it stays readable after any change.
"""

import struct
from typing import Any, NamedTuple

from navbake.geometry.vectors import (
    Triple,
    clamp01,
    cross,
    distance3,
    dot,
    lerp3,
    minus,
    norm,
    origin_distance,
    point_from_z_up,
    xy,
)
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.half_edges import edge_from
from navbake.polymesh.links.table import LinkArrays
from navbake.polymesh.nearest import on_ground
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.nodes import OBSERVABLE, OUT_OF_CAPACITY, Nodes
from navbake.support.arrays import Ints

COMPLETE, PARTIAL, OFF_SURFACE, BAD_POINT, SEARCH_FAILED = range(5)


class PathSummary(NamedTuple):
    """The fields of a SUMMARY record."""

    plan_length: float
    cost: float
    goal_distance: float
    status: int
    goal_index: int
    waypoints_end: int
    corridor_end: int
    """A path's waypoints and corridor begin where those of the path before it end."""
    nodes: int
    """Of its search on the mesh. A straight path, or one on the corner graph, has none."""
    excess_nodes: int
    """Those that landmarks might have spared."""


SUMMARY = layout(**{name: "f8" if kind is float else "i8" for name, kind in PathSummary.__annotations__.items()})
SummaryRow = tuple[Any, ...]
"""A SUMMARY's `item()`. A path keeps this plain tuple, which the garbage collector need not track."""
PLAN_LENGTH, COST, GOAL_DISTANCE, STATUS, GOAL_INDEX, WAYPOINTS_END, CORRIDOR_END, NODES, EXCESS_NODES = range(
    len(PathSummary._fields)
)
unpack_summary = struct.Struct("".join(SUMMARY[name].char for name in PathSummary._fields)).unpack
"""A `SummaryRow` from a SUMMARY's bytes, in half the time of `item()`."""

WAYPOINT = layout(point="3f8", corridor_start="i4", zone="i4", link="i4", arc="3f4")
"""The segment that leaves a waypoint starts in row `corridor_start` of its path's corridor. It is walked in `zone`, and
has NO_LINK; or it is the link with the key `link`, along `arc`."""
NO_LINK = -1

BASE, ORDINAL = range(2)
"""The columns of a corridor, which name a polygon as POLYGON does. Consecutive rows may repeat one."""
WAYPOINT_BYTES, ROW_BYTES = WAYPOINT.itemsize, 8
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
    """Lists the nodes from the start to `final` in the corridor. Returns their count, or OUT_OF_CAPACITY."""
    count, index = 0, final
    while index >= 0:
        count, index = count + 1, nodes[index].parent
    if count > len(out.corridor) or 2 * count + 2 > len(out.waypoints):
        return OUT_OF_CAPACITY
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
def set_waypoint(waypoints: Records, index: int, point: Triple, step: int) -> int:
    """Returns the count of waypoints up to and with this one."""
    waypoint = waypoints[index]
    waypoint.point[0], waypoint.point[1], waypoint.point[2] = point
    waypoint.corridor_start, waypoint.link = step, NO_LINK
    return index + 1


@helper
def set_link(waypoint: Record, links: LinkArrays, side: int) -> None:
    """Makes a waypoint the start of the link that is entered at a side."""
    link = links.links[links.sides[side].link]
    waypoint.link, waypoint.zone, waypoint.arc[0] = link.key, 0, link.arc[0]
    waypoint.arc[1], waypoint.arc[2] = (1 - link.arc[2], 1 - link.arc[1]) if side & 1 else (link.arc[1], link.arc[2])


@helper
def add_walk(
    mesh: QueryMesh, nodes: Nodes, out: PathBuffers, count: int, first: int, end: int, point: Triple, tolerance: float
) -> int:
    """Appends the end of a straight walk through the traced nodes from `first` up to `end`. Returns the new count.

    Before it comes a waypoint at each portal into another zone.
    """
    edges, zone = mesh.edges, -1
    for step in range(first, end):
        node = nodes[out.corridor[step, SEARCH_NODE]]
        polygon = edges[node.edge].polygon
        if zone >= 0 and zone != mesh.detail.polygons[polygon].zone and node.kind == OBSERVABLE:
            crossing = _crossing(mesh, node.edge, point_of(out.waypoints[count - 1]), point)
            count = add_waypoint(out.waypoints, count, on_ground(mesh.detail, polygon, crossing), zone, step, tolerance)
        zone = mesh.detail.polygons[polygon].zone + 0
    return add_waypoint(out.waypoints, count, point, zone, end, tolerance)


@helper
def _crossing(mesh: QueryMesh, portal: int, start: Triple, end: Triple) -> Triple:
    """Where a segment crosses a portal, or begins to run along it."""
    (a, b), walk = edge_from(mesh.edges, portal, xy(start)), minus(xy(end), xy(start))
    t, at_a, at_b = (
        cross(a, b) / cross(walk, minus(b, a)),
        dot(a, walk) / dot(walk, walk),
        dot(b, walk) / dot(walk, walk),
    )
    return lerp3(start, end, clamp01(min(max(clamp01(t), min(at_a, at_b)), max(at_a, at_b))))


@helper
def add_waypoint(waypoints: Records, count: int, point: Triple, zone: int, step: int, tolerance: float) -> int:
    """Appends the end of a walk in one zone. It drops the waypoints that are then neither a bend nor a border."""
    while count > 1 and waypoints[count - 2].link == NO_LINK:
        bend = xy(point_of(waypoints[count - 1]))
        before, after = minus(xy(point_of(waypoints[count - 2])), bend), minus(xy(point), bend)
        if origin_distance(before, after) > tolerance:
            break
        if zone != waypoints[count - 2].zone:
            if norm(after) <= tolerance:
                zone = waypoints[count - 2].zone + 0
            elif norm(before) > tolerance:
                break
        count -= 1
    waypoints[count - 1].zone = zone
    return set_waypoint(waypoints, count, point, step)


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
