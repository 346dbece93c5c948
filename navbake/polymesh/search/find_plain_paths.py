"""The plain path kernel, for one goal, one cost factor and no links: snaps both ends, searches, and writes the path."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import ENTRY
from navbake.geometry.vectors import Triple, distance3, minus, norm, point_to_z_up, position3, row, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.half_edges import distance_outside
from navbake.polymesh.nearest import closest, island_under, new_stack, snap_ends
from navbake.polymesh.query_mesh import QueryMesh, collinear_slack
from navbake.polymesh.search.alt_heuristic import LANDMARKS, LandmarkTable, set_goal_bounds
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


def new_scratch(edges: int, capacity: int, last_search_id: Longs) -> PathScratch:
    """Memory for searches of up to `capacity` nodes, in a mesh of up to this many half-edges."""
    arrays = PolyanyaArrays(np.empty(capacity, NODE), np.empty(capacity, ENTRY), np.zeros(edges, ROOT_BEST))
    out = PathBuffers(np.empty(2 * capacity + 2, WAYPOINT), np.empty((4 * capacity, 2), np.int32))
    return PathScratch(new_stack(), arrays, last_search_id, out, np.empty((2, LANDMARKS)))


@kernel
def find_plain_paths(
    mesh: QueryMesh,
    landmarks: LandmarkTable,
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
        status, end, waypoints, steps, nodes = _find_path(mesh, landmarks, scratch, start, goal, extents, out)
        if status == OUT_OF_CAPACITY:
            return index
        summary, length = summaries[index], finish_waypoints(out.waypoints, waypoints, y_up)
        waypoints_end, corridor_end = waypoints_end + waypoints, corridor_end + steps
        summary.status, summary.plan_length, summary.cost = status, length, cost_factor * length
        summary.goal_distance, summary.goal_index = distance3(goal, end), 0
        summary.waypoints_end, summary.corridor_end = waypoints_end, corridor_end
        is_detour = length > _DETOUR * norm(minus(xy(end), xy(start)))
        summary.excess_nodes = max(nodes - SHORT_SEARCH, 0) if is_detour else 0
        total += nodes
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
    scratch: PathScratch,
    start: Triple,
    goal: Triple,
    extents: SnapExtents,
    out: PathBuffers,
) -> tuple[int, Triple, int, int, int]:
    """Writes one path. Returns its status, its last point, and its counts of waypoints, corridor rows and nodes."""
    detail, edges, nodes = mesh.detail, mesh.edges, scratch.arrays.nodes
    if not (is_in_range(start) and is_in_range(goal)):
        return BAD_POINT, start, 0, 0, 0
    first, last, is_connected = snap_ends(detail, scratch.stack, start, goal, extents)
    if first[0] < 0:
        return OFF_SURFACE, start, 0, 0, 0
    if not is_connected:
        last = closest(detail, scratch.stack, goal, math.inf, island_under(detail, first[0]), None)
    start_edge = int(np.int64(detail.polygons[detail.owner[first[0]]].edge))
    goal_polygon, target = int(np.int64(detail.owner[last[0]])), xy(last[1])
    goal_edge, slack = detail.polygons[goal_polygon].edge, collinear_slack(mesh)
    rank, search_id = int(np.int64(edges[goal_edge].rank)), _next_search_id(scratch.last_search_id)
    query = PolyanyaQuery(xy(first[1]), start_edge, goal_polygon, rank, detail.tolerance, slack, search_id)
    set_goal_bounds(landmarks, detail.polygons[goal_polygon].base, target, scratch.landmark_bounds)
    goal_slack = 2 * (slack + distance_outside(edges, goal_edge, target))
    single = SingleGoal(target, goal_slack, landmarks.distances, scratch.landmark_bounds)
    final, node_count = run_polyanya(edges, scratch.arrays, query, single, None)
    steps = trace_back(nodes, final, out) if final >= 0 else -1
    if steps < 0:
        return SEARCH_FAILED if final == NO_PATH else OUT_OF_CAPACITY, start, 0, 0, 0
    waypoints = _write_waypoints(mesh, nodes, out, steps, first[1], last[1])
    nodes_to_polygons(mesh, nodes, out.corridor, steps)
    return COMPLETE if is_connected else PARTIAL, last[1], waypoints, steps, node_count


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
