"""The weighted path kernel: floods, searches, repeats with finer Steiner points, and writes the cheapest path."""

import math

import numpy as np

from navbake.geometry.vectors import Triple, distance3, dot, minus, norm, point_to_z_up, position, position3, row, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.half_edges import ANY_RANK
from navbake.polymesh.nearest import GroundPoint, on_ground
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh, collinear_slack
from navbake.polymesh.search.find_plain_paths import PathScratch, is_in_range, next_search_id
from navbake.polymesh.search.nodes import PolyanyaQuery, root_of
from navbake.polymesh.search.path_buffers import (
    BAD_POINT,
    OFF_SURFACE,
    PARTIAL,
    SEARCH_FAILED,
    SEARCH_NODE,
    PathBuffers,
    add_waypoint,
    finish_waypoints,
    nodes_to_polygons,
    point_of,
    trace_back,
)
from navbake.polymesh.search.polyanya import NO_PATH, OUT_OF_CAPACITY, run_polyanya
from navbake.polymesh.search.reachability import closest_reached, snap_and_flood
from navbake.polymesh.search.weighted.heuristic import bound_shortcuts
from navbake.polymesh.search.weighted.state import EDGE_STEINER, LINK_END, WeightedSearch, cost_factor_at, extra_root
from navbake.polymesh.search.weighted.terminals import list_terminals, set_goal, set_link_ends
from navbake.polymesh.snap_extents import SnapExtents
from navbake.polymesh.tolerances import STEINER_FINEST, STEINER_GOOD_GAIN, STEINER_PARTS_PER_PATH, STEINER_REFINEMENT
from navbake.support.arrays import Floats, Ints


@kernel
def find_weighted_paths(
    mesh: QueryMesh,
    scratch: PathScratch,
    search: WeightedSearch,
    ends: Floats,
    extents: SnapExtents,
    summaries: Records,
    has_borders: bool | None,
) -> int:
    """Finds the cheapest path from each start to any of its goals, (paths, 1 + goals, 3) in the level's frame.

    Returns how many fitted `scratch`. `has_borders` is True, or None to leave the Steiner points uncompiled.
    """
    detail, state, waypoints_end, corridor_end = mesh.detail, search.state[0], 0, 0
    state.tolerance, state.slack = detail.tolerance, collinear_slack(mesh)
    set_link_ends(search)
    for index in range(len(ends)):
        points, summary, state.first_waypoint = ends[index], summaries[index], waypoints_end
        out = PathBuffers(scratch.out.waypoints[waypoints_end:], scratch.out.corridor[corridor_end:])
        status, steps, state.waypoint_count, summary.cost, summary.goal_index = BAD_POINT, 0, 0, 0.0, 0
        end = point_to_z_up(row(points, 0), detail.y_up)
        if is_in_range(row(points, 0)) and is_in_range(row(points, 1)):
            status, start = snap_and_flood(detail, scratch.stack, scratch.last_search_id, search, points, extents)
            if status == PARTIAL:
                _set_nearest_goal(detail, scratch.stack, search, points)
            if status != OFF_SURFACE:
                steps = _search_and_refine(mesh, scratch, search, start, out, summary, has_borders)
                if steps == OUT_OF_CAPACITY:
                    return index
                if steps == NO_PATH:
                    status, steps = SEARCH_FAILED, 0
                else:
                    end = point_of(out.waypoints[state.waypoint_count - 1])
        summary.goal_distance = distance3(point_to_z_up(row(points, 1 + summary.goal_index), detail.y_up), end)
        summary.status, summary.plan_length = status, finish_waypoints(out.waypoints, state.waypoint_count, detail.y_up)
        waypoints_end, corridor_end = waypoints_end + state.waypoint_count, corridor_end + steps
        summary.waypoints_end, summary.corridor_end, summary.excess_nodes = waypoints_end, corridor_end, 0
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
    set_goal(detail, search, search.state[0].first_goal + best_goal, best)


@helper
def _search_and_refine(
    mesh: QueryMesh,
    scratch: PathScratch,
    search: WeightedSearch,
    start: GroundPoint,
    out: PathBuffers,
    summary: Record,
    has_borders: bool | None,
) -> int:
    """Writes the best path, its cost and its goal. Returns the rows of its corridor, or OUT_OF_CAPACITY or NO_PATH."""
    detail, state = mesh.detail, search.state[0]
    edge = int(np.int64(detail.polygons[detail.owner[start[0]]].edge))
    best, steps, can_refine, length = math.inf, NO_PATH, False, 0.0
    _init_search(search, start[1])
    while True:
        state.search_id = next_search_id(scratch.last_search_id)
        state.root_count, state.is_full = state.goals_end, False
        list_terminals(detail, search, True)
        # No dead end is pruned: it may hold a link, or cheap ground.
        query = PolyanyaQuery(xy(start[1]), edge, -1, ANY_RANK, state.tolerance, state.slack, state.search_id)
        final, _ = run_polyanya(mesh.edges, scratch.arrays, query, None, search, has_borders, None)
        if final == OUT_OF_CAPACITY:
            return OUT_OF_CAPACITY
        cost = search.nodes[final].g if final >= 0 else math.inf
        # While a search still gains much, its crossings may be far from their best, so the spacing is kept.
        if state.waypoint_count == 0 or cost > (1 - STEINER_GOOD_GAIN) * best:
            state.spacing /= STEINER_REFINEMENT
        if cost < best - state.tolerance:
            best, steps = cost, trace_back(search.nodes, final, out)
            if steps < 0:
                return OUT_OF_CAPACITY
            summary.cost, length, can_refine = _write_waypoints(detail, search, out, steps, start[1])
            summary.goal_index = extra_root(search.nodes[final].root) - state.first_goal
            nodes_to_polygons(mesh, search.nodes, out.corridor, steps)
        if not can_refine or state.spacing <= max(STEINER_FINEST * length, state.tolerance):
            return steps


@helper
def _init_search(search: WeightedSearch, start: Triple) -> None:
    """Records the start and the nearest goal, and sets the spacing of Steiner points from the distance between them."""
    state, nearest = search.state[0], math.inf
    state.start_x, state.start_y = xy(start)
    for goal in range(state.first_goal, state.goals_end):
        distance = norm(minus(position(search.roots[goal]), xy(start)))
        if search.roots[goal].polygon >= 0 and distance < nearest:
            nearest, (state.goal_x, state.goal_y) = distance, position(search.roots[goal])
    state.first_spacing, state.spacing = max(nearest / STEINER_PARTS_PER_PATH, state.tolerance), 0.0
    bound_shortcuts(search)


@helper
def _write_waypoints(
    detail: DetailMesh, search: WeightedSearch, out: PathBuffers, steps: int, start: Triple
) -> tuple[float, float, bool]:
    """Writes the waypoints of the traced nodes. Returns the cost, the length walked, and whether refining may help."""
    state, waypoints, tolerance = search.state[0], out.waypoints, detail.tolerance
    count = fixed = add_waypoint(waypoints, 0, 1, start, 0, tolerance)
    cost, length, can_refine, last_factor = 0.0, 0.0, False, math.nan
    heading, was_steiner = (0.0, 0.0), False
    for step in range(1, steps):
        before, node = search.nodes[out.corridor[step - 1, SEARCH_NODE]], search.nodes[out.corridor[step, SEARCH_NODE]]
        if node.root == before.root:
            continue
        root, polygon = np.int64(extra_root(node.root)), search.edges[before.edge].polygon
        is_link = root >= 0 and search.roots[root].kind == LINK_END
        if root >= 0:
            walked_to = search.roots[root ^ 1 if is_link else root]
            point, is_steiner = position3(walked_to), walked_to.kind >= EDGE_STEINER
        else:
            point, is_steiner = position3(search.edges[node.root]), False
        factor, walk = cost_factor_at(search, before.edge), norm(minus(xy(point), root_of(before)))
        cost += walk * factor
        if walk > tolerance:
            onward = (point[0] - before.root_x) / walk, (point[1] - before.root_y) / walk
            can_refine |= was_steiner and (factor != last_factor or _could_cut(search, factor, dot(heading, onward)))
            length, heading, was_steiner = length + walk, onward, is_steiner
        point = on_ground(detail, polygon, point) if is_steiner else point
        is_repeat = walk <= tolerance and (not is_link or abs(point[2] - waypoints[count - 1].point[2]) <= tolerance)
        if not is_repeat or (step == steps - 1 and count == 1):
            fixed = fixed if factor == last_factor else count
            count, last_factor = add_waypoint(waypoints, count, fixed, point, step, state.slack), factor
        if is_link:
            waypoints[count - 1].link, cost = root // 2, cost + search.roots[root ^ 1].link_cost
            count = fixed = add_waypoint(waypoints, count, count, position3(search.roots[root]), step, tolerance)
    state.waypoint_count = count
    return cost, length, can_refine


@helper
def _could_cut(search: WeightedSearch, factor: float, turn_cosine: float) -> bool:
    """Whether any other cost factor is low enough that cutting this bend through its ground would be cheaper."""
    chord, lowest = math.sqrt(max(1 + turn_cosine, 0.0) / 2), math.inf
    for other in search.zone_factors:
        lowest = lowest if other == factor else min(lowest, other)
    return lowest * chord < factor
