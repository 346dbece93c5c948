"""The plain path kernel, for one goal, one cost factor and no links: snaps both ends, searches, and writes the path.

It tries a straight line, then the corner graph if there is one, and then Polyanya, which takes any case.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import ENTRY
from navbake.geometry.vectors import Triple, distance3, minus, norm, point_to_z_up, position3, row, xy
from navbake.jit import helper, kernel
from navbake.jit.hints import borrows_arrays
from navbake.jit.records import Records
from navbake.polymesh.half_edges import distance_outside
from navbake.polymesh.nearest import closest, island_under, new_stack, snap_ends
from navbake.polymesh.query_mesh import QueryMesh, collinear_slack
from navbake.polymesh.search.alt_heuristic import LANDMARKS, LandmarkTable, set_goal_bounds
from navbake.polymesh.search.corner_graph import CornerGraph
from navbake.polymesh.search.graph_search import CORNER_VISIT, GraphSearch, search_graph
from navbake.polymesh.search.graph_trace import trace_graph
from navbake.polymesh.search.nodes import NO_PATH, NODE, OUT_OF_CAPACITY, Nodes, PolyanyaQuery
from navbake.polymesh.search.path_buffers import (
    BAD_POINT,
    COMPLETE,
    OFF_SURFACE,
    PARTIAL,
    SEARCH_FAILED,
    SEARCH_NODE,
    WAYPOINT,
    PathBuffers,
    add_walk,
    add_waypoint,
    finish_waypoints,
    nodes_to_polygons,
    set_waypoint,
    trace_back,
)
from navbake.polymesh.search.polyanya import (
    ROOT_BEST,
    PolyanyaArrays,
    SingleGoal,
    run_polyanya,
)
from navbake.polymesh.search.straight_path import BLOCKED, is_well_inside, walk_straight
from navbake.polymesh.snap_extents import SnapExtents
from navbake.settings import LARGEST_COORDINATE
from navbake.support.arrays import Floats, Ints, Longs

SHORT_SEARCH, _DETOUR = 150, 1.1
"""Landmarks gain nothing on a search of so few nodes, nor on a path that is about as long as the straight line."""
NODES_PER_CALL = 1 << 20
"""A kernel returns after the path that makes this many, so that Python sees Ctrl-C."""


class PathScratch(NamedTuple):
    """One thread's working memory."""

    stack: Ints
    arrays: PolyanyaArrays
    last_search_id: Longs
    """One element."""
    out: PathBuffers
    landmark_bounds: Floats
    visits: Records
    """For a `CornerGraph`."""


def new_scratch(edges: int, capacity: int, last_search_id: Longs) -> PathScratch:
    """Memory for searches of up to `capacity` nodes, in a mesh of up to this many half-edges."""
    arrays = PolyanyaArrays(np.empty(capacity, NODE), np.empty(capacity, ENTRY), np.zeros(edges, ROOT_BEST))
    out = PathBuffers(np.empty(2 * capacity + 2, WAYPOINT), np.empty((4 * capacity, 2), np.int32))
    visits = np.zeros(edges + 1, CORNER_VISIT)
    return PathScratch(new_stack(), arrays, last_search_id, out, np.empty((2, LANDMARKS)), visits)


@borrows_arrays
@kernel
def find_plain_paths(
    mesh: QueryMesh,
    landmarks: LandmarkTable,
    graph: CornerGraph,
    scratch: PathScratch,
    ends: Floats,
    extents: SnapExtents,
    cost_factor: float,
    summaries: Records,
) -> int:
    """Finds the path for each start and goal, (paths, 2, 3) in the level's frame.

    Returns how many it did before `scratch` or NODES_PER_CALL ran out.
    """
    y_up, waypoints_end, corridor_end, total = mesh.detail.y_up, 0, 0, 0
    for index in range(len(ends)):
        start, goal = point_to_z_up(row(ends[index], 0), y_up), point_to_z_up(row(ends[index], 1), y_up)
        out = PathBuffers(scratch.out.waypoints[waypoints_end:], scratch.out.corridor[corridor_end:])
        status, end, waypoints, steps, nodes = _find_path(mesh, landmarks, graph, scratch, start, goal, extents, out)
        if status == OUT_OF_CAPACITY:
            return index
        summary, length = summaries[index], finish_waypoints(out.waypoints, waypoints, y_up)
        waypoints_end, corridor_end = waypoints_end + waypoints, corridor_end + steps
        summary.status, summary.plan_length, summary.cost = status, length, cost_factor * length
        summary.goal_distance, summary.goal_index = distance3(goal, end), 0
        summary.waypoints_end, summary.corridor_end = waypoints_end, corridor_end
        is_detour = length > _DETOUR * norm(minus(xy(end), xy(start)))
        summary.excess_nodes = max(nodes - SHORT_SEARCH, 0) if is_detour else 0
        summary.nodes, total = nodes, total + nodes + steps
        if total > NODES_PER_CALL:
            return index + 1
    return len(ends)


@helper
def is_in_range(point: Triple) -> bool:
    x, y, z = point
    return abs(x) <= LARGEST_COORDINATE and abs(y) <= LARGEST_COORDINATE and abs(z) <= LARGEST_COORDINATE


@helper
def _next_search_id(last_search_id: Longs) -> int:
    last_search_id[0] += 1
    return int(last_search_id[0])


@helper
def _find_path(
    mesh: QueryMesh,
    landmarks: LandmarkTable,
    graph: CornerGraph,
    scratch: PathScratch,
    start: Triple,
    goal: Triple,
    extents: SnapExtents,
    out: PathBuffers,
) -> tuple[int, Triple, int, int, int]:
    """Writes one path. Returns its status, its last point, and its counts of waypoints, corridor rows and nodes."""
    detail, edges = mesh.detail, mesh.edges
    if not (is_in_range(start) and is_in_range(goal)):
        return BAD_POINT, start, 0, 0, 0
    first, last, is_connected = snap_ends(detail, scratch.stack, start, goal, extents)
    if first[0] < 0:
        return OFF_SURFACE, start, 0, 0, 0
    if not is_connected:
        last = closest(detail, scratch.stack, goal, math.inf, island_under(detail, first[0]), None)
    start_edge = int(np.int64(detail.polygons[detail.owner[first[0]]].edge))
    goal_polygon, slack = int(np.int64(detail.owner[last[0]])), collinear_slack(mesh)
    rank = int(np.int64(edges[detail.polygons[goal_polygon].edge].rank))
    search_id, nodes = _next_search_id(scratch.last_search_id), 0
    query = PolyanyaQuery(xy(first[1]), start_edge, goal_polygon, rank, detail.tolerance, slack, search_id)
    waypoints, steps = _by_line_or_graph(mesh, graph, scratch, query, first[1], last[1], out)
    if waypoints == NO_PATH:
        waypoints, steps, nodes = _by_polyanya(mesh, landmarks, scratch, query, first[1], last[1], out)
    if waypoints < 0:
        return SEARCH_FAILED if waypoints == NO_PATH else OUT_OF_CAPACITY, start, 0, 0, 0
    return COMPLETE if is_connected else PARTIAL, last[1], waypoints, steps, nodes


@helper
def _by_line_or_graph(
    mesh: QueryMesh,
    graph: CornerGraph,
    scratch: PathScratch,
    query: PolyanyaQuery,
    start: Triple,
    end: Triple,
    out: PathBuffers,
) -> tuple[int, int]:
    """Returns the counts of waypoints and corridor rows. The first may be OUT_OF_CAPACITY, or NO_PATH to give up.

    It gives up on an end at a portal, which belongs to more than one polygon.
    """
    goal_edge = mesh.detail.polygons[query.goal_polygon].edge
    if not (is_well_inside(mesh, query.start_edge, xy(start)) and is_well_inside(mesh, goal_edge, xy(end))):
        return NO_PATH, 0
    steps = walk_straight(mesh, query, xy(end), out.corridor)
    if steps > 0 and len(out.waypoints) >= 2:
        return add_waypoint(out.waypoints, set_waypoint(out.waypoints, 0, start, 0), end, 0, steps, 0.0), steps
    if steps != BLOCKED or len(graph.corners) == 0:
        return NO_PATH, 0
    open_list, bounds = scratch.arrays.open_list, scratch.landmark_bounds
    search = GraphSearch(graph, scratch.visits, open_list, bounds, query.start, query.slack, query.search_id)
    corner = search_graph(search, mesh.edges[query.start_edge].polygon, xy(end), query.goal_polygon)
    return trace_graph(mesh, graph, scratch.visits, corner, start, end, out) if corner >= 0 else (corner, 0)


@helper
def _by_polyanya(
    mesh: QueryMesh,
    landmarks: LandmarkTable,
    scratch: PathScratch,
    query: PolyanyaQuery,
    start: Triple,
    end: Triple,
    out: PathBuffers,
) -> tuple[int, int, int]:
    """Returns the counts of waypoints, corridor rows and nodes. The first may be OUT_OF_CAPACITY or NO_PATH."""
    polygon, nodes = mesh.detail.polygons[query.goal_polygon], scratch.arrays.nodes
    set_goal_bounds(landmarks, polygon.base, xy(end), scratch.landmark_bounds)
    goal_slack = 2 * (query.slack + distance_outside(mesh.edges, polygon.edge, xy(end)))
    goal = SingleGoal(xy(end), goal_slack, landmarks.distances, scratch.landmark_bounds)
    final, node_count = run_polyanya(mesh.edges, scratch.arrays, query, goal, None)
    steps = trace_back(nodes, final, out) if final >= 0 else final
    if steps < 0:
        return steps, 0, 0
    waypoints = _write_waypoints(mesh, nodes, out, steps, start, end)
    nodes_to_polygons(mesh, nodes, out.corridor, steps)
    return waypoints, steps, node_count


@helper
def _write_waypoints(mesh: QueryMesh, nodes: Nodes, out: PathBuffers, steps: int, start: Triple, end: Triple) -> int:
    """Writes the start, each root that the traced path really bends at, and the end. Returns their count."""
    tolerance = max(mesh.detail.tolerance, mesh.concavity)
    count, first = set_waypoint(out.waypoints, 0, start, 0), 0
    for step in range(1, steps + 1):
        root = nodes[out.corridor[min(step, steps - 1), SEARCH_NODE]].root
        if step == steps or root != nodes[out.corridor[step - 1, SEARCH_NODE]].root:
            point = end if step == steps else position3(mesh.edges[root])
            count, first = add_walk(mesh, nodes, out, count, first, step, point, tolerance), step
    return count
