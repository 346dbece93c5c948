"""The weighted path kernel: snaps the ends, floods, searches, and writes the cheapest path."""

import math

import numpy as np

from navbake.geometry.vectors import distance3, point_to_z_up, row, xy
from navbake.jit import helper, kernel
from navbake.jit.hints import borrows_arrays
from navbake.jit.records import Record, Records
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.polymesh.search.find_plain_paths import SHORT_SEARCH, PathScratch, is_in_range
from navbake.polymesh.search.nodes import NO_PATH, OUT_OF_CAPACITY
from navbake.polymesh.search.path_buffers import (
    BAD_POINT,
    OFF_SURFACE,
    PARTIAL,
    SEARCH_FAILED,
    PathBuffers,
    finish_waypoints,
    nodes_to_polygons,
    point_of,
    trace_back,
)
from navbake.polymesh.search.reachability import closest_reached, snap_and_flood
from navbake.polymesh.search.weighted.goal_bounds import bound_goals
from navbake.polymesh.search.weighted.goals import list_goals, set_goal
from navbake.polymesh.search.weighted.search import NODES_PER_PAUSE, PAUSED, begin_weighted_search, run_weighted_search
from navbake.polymesh.search.weighted.state import WeightedSearch
from navbake.polymesh.search.weighted.trace import write_waypoints
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Floats, Ints


@borrows_arrays
@kernel
def find_weighted_paths(
    mesh: QueryMesh,
    scratch: PathScratch,
    search: WeightedSearch,
    ends: Floats,
    extents: SnapExtents,
    summaries: Records,
) -> int:
    """Finds the cheapest path from each start to any of its goals, (paths, 1 + goals, 3) in the level's frame.

    Returns how many it did before `scratch` or NODES_PER_PAUSE ran out; or PAUSED, to be called again for the first.
    """
    detail, state, waypoints_end, corridor_end, nodes = mesh.detail, search.state[0], 0, 0, 0
    for index in range(len(ends)):
        points, summary = ends[index], summaries[index]
        out = PathBuffers(scratch.out.waypoints[waypoints_end:], scratch.out.corridor[corridor_end:])
        if not state.is_paused:
            state.status = _begin(detail, scratch.stack, search, points, extents)
        status, steps, count, summary.cost, summary.goal_index = state.status + 0, 0, 0, 0.0, 0
        end = point_to_z_up(row(points, 0), detail.y_up)
        if status <= PARTIAL:
            steps, count = _finish(mesh, search, out, summary)
            if steps == PAUSED and index == 0:
                return PAUSED
            if steps == PAUSED or steps == OUT_OF_CAPACITY:
                state.is_paused = False
                return index
            if steps == NO_PATH:
                status, steps = SEARCH_FAILED, 0
            else:
                end = point_of(out.waypoints[count - 1])
        summary.goal_distance = distance3(point_to_z_up(row(points, 1 + summary.goal_index), detail.y_up), end)
        summary.status, summary.plan_length = status, finish_waypoints(out.waypoints, count, detail.y_up)
        waypoints_end, corridor_end, nodes = waypoints_end + count, corridor_end + steps, nodes + state.node_count
        summary.waypoints_end, summary.corridor_end = waypoints_end, corridor_end
        summary.nodes, summary.excess_nodes = state.node_count, max(state.node_count - SHORT_SEARCH, 0)
        if nodes > NODES_PER_PAUSE:
            return index + 1
    return len(ends)


@helper
def _set_nearest_goal(detail: DetailMesh, stack: Ints, search: WeightedSearch, points: Floats) -> None:
    """For a partial path: the only goal becomes the reachable point that is nearest to any goal asked for."""
    best_distance, best_goal, best = math.inf, 0, (-1, (0.0, 0.0, 0.0))
    for goal in range(len(points) - 1):
        asked = point_to_z_up(row(points, 1 + goal), detail.y_up)
        found = closest_reached(detail, stack, search, asked, best_distance)
        if found[0] >= 0:
            best_distance, best_goal, best = distance3(asked, found[1]), goal, found
    set_goal(detail, search, best_goal, best)


@helper
def _begin(detail: DetailMesh, stack: Ints, search: WeightedSearch, points: Floats, extents: SnapExtents) -> int:
    """Returns the path's status, and begins its search if it has one."""
    state = search.state[0]
    state.node_count = 0
    if not (is_in_range(row(points, 0)) and is_in_range(row(points, 1))):
        return BAD_POINT
    status, start = snap_and_flood(detail, stack, search, points, extents)
    if status == PARTIAL:
        _set_nearest_goal(detail, stack, search, points)
    if status != OFF_SURFACE:
        state.search_id, state.start_z = state.search_id + 1, start[1][2]
        list_goals(detail, search, True)
        bound_goals(search, xy(start[1]))
        begin_weighted_search(search, xy(start[1]), int(np.int64(detail.owner[start[0]])))
    return status


@helper
def _finish(mesh: QueryMesh, search: WeightedSearch, out: PathBuffers, summary: Record) -> tuple[int, int]:
    """Searches, and writes the path, its cost and its goal.

    Returns the rows of its corridor, or PAUSED, OUT_OF_CAPACITY or NO_PATH; and the count of its waypoints.
    """
    final, start = (
        run_weighted_search(search),
        (search.nodes[0].root_x, search.nodes[0].root_y, search.state[0].start_z),
    )
    steps = trace_back(search.nodes, final, out) if final >= 0 else final
    if steps < 0:
        return steps, 0
    count, summary.cost = write_waypoints(mesh, search, out, steps, start)
    summary.goal_index = search.windows[final].segment
    nodes_to_polygons(mesh, search.nodes, out.corridor, steps)
    return steps, count
