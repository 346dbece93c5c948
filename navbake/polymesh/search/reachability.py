"""What is reachable through links and round excluded areas: a breadth-first flood of islands, or of polygons."""

import math

from navbake.geometry.vectors import Triple, point_from_z_up, point_to_z_up, position3, row, set_row
from navbake.jit import helper, kernel
from navbake.polymesh.nearest import ANY_ISLAND, GroundPoint, ReachedClusters, closest, prefer_included, snap, snap_ends
from navbake.polymesh.query_mesh import GROUPS, DetailMesh, island_of
from navbake.polymesh.search.find_plain_paths import next_search_id
from navbake.polymesh.search.path_buffers import COMPLETE, OFF_SURFACE, PARTIAL
from navbake.polymesh.search.weighted.state import GOAL, WeightedSearch, cost_factor_at
from navbake.polymesh.search.weighted.terminals import first_terminal, list_terminals, set_goal, set_link_ends
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Flags, Floats, Ints, Longs


@kernel
def find_reachable(
    detail: DetailMesh, stack: Ints, last_search_id: Longs, search: WeightedSearch, ends: Floats, extents: SnapExtents
) -> int:
    """The status of the path from `ends[0]` to any other row. If it is PARTIAL, all that is reachable is marked."""
    set_link_ends(search)
    return snap_and_flood(detail, stack, last_search_id, search, ends, extents)[0]


@kernel
def find_closest_reached(
    detail: DetailMesh, stack: Ints, search: WeightedSearch, points: Floats, found: Floats, triangles: Ints
) -> None:
    """`find_closest`, on the ground that `find_reachable` marked."""
    for index in range(len(points)):
        asked = point_to_z_up(row(points, index), detail.y_up)
        triangles[index], point = closest_reached(detail, stack, search, asked, math.inf)
        set_row(found, index, point_from_z_up(point, detail.y_up))


@kernel
def flag_reached(detail: DetailMesh, search: WeightedSearch, polygons: Ints, flags: Flags) -> None:
    """Writes whether `find_reachable` marked each live polygon."""
    state = search.state[0]
    for index in range(len(polygons)):
        cluster = polygons[index] + 0 if state.by_polygon else island_of(detail, polygons[index])
        flags[index] = search.cluster_marks[cluster].reached_id == state.search_id


@helper
def closest_reached(
    detail: DetailMesh, stack: Ints, search: WeightedSearch, point: Triple, radius: float
) -> GroundPoint:
    """The nearest ground within a radius that the last flood came to."""
    state = search.state[0]
    reached = ReachedClusters(search.cluster_marks, state.search_id, state.by_polygon, state.reached_groups)
    return closest(detail, stack, point, radius, ANY_ISLAND, reached)


@helper
def snap_and_flood(
    detail: DetailMesh, stack: Ints, last_search_id: Longs, search: WeightedSearch, ends: Floats, extents: SnapExtents
) -> tuple[int, GroundPoint]:
    """Snaps a start and its goals, writes the goals' roots, and floods. Returns the path's status and its start.

    A start on excluded ground is OFF_SURFACE: see `excluded_start`.
    """
    state, start = search.state[0], point_to_z_up(row(ends, 0), detail.y_up)
    if len(ends) > 1:
        first = snap_ends(detail, stack, start, point_to_z_up(row(ends, 1), detail.y_up), extents)[0]
    else:
        first = snap(detail, stack, start, extents)
    if first[0] < 0:
        return OFF_SURFACE, first
    first = prefer_included(detail, search.zone_factors, first)
    if _is_excluded(search, detail.owner[first[0]]):
        return OFF_SURFACE, first
    _note_zone_factors(search)
    state.goals_end = state.first_goal + len(ends) - 1
    for goal in range(1, len(ends)):
        last = snap(detail, stack, point_to_z_up(row(ends, goal), detail.y_up), extents)
        set_goal(detail, search, state.first_goal + goal - 1, prefer_included(detail, search.zone_factors, last))
    state.search_id = next_search_id(last_search_id)
    if _flood(detail, search, detail.owner[first[0]]):
        return COMPLETE, first
    status = PARTIAL
    for goal in range(state.first_goal, state.goals_end):  # A point where two islands touch belongs to both.
        if search.roots[goal].polygon >= 0:
            last = closest_reached(detail, stack, search, position3(search.roots[goal]), detail.tolerance)
            set_goal(detail, search, goal, last)
            status = COMPLETE if last[0] >= 0 else status
    return status, first


@helper
def _is_excluded(search: WeightedSearch, polygon: int) -> bool:
    return bool(search.zone_factors[search.polygons[polygon].zone] == math.inf)


@helper
def _note_zone_factors(search: WeightedSearch) -> None:
    """Sets `min_ground_factor`, and `by_polygon` if any zone is excluded."""
    state = search.state[0]
    state.by_polygon, state.min_ground_factor = False, math.inf
    for factor in search.zone_factors:
        state.by_polygon, state.min_ground_factor = (
            state.by_polygon or factor == math.inf,
            min(state.min_ground_factor, factor),
        )


@helper
def _flood(detail: DetailMesh, search: WeightedSearch, polygon: int) -> bool:
    """Marks the clusters that are reachable from a polygon, until one holds a goal. Returns whether one did."""
    state, edges, roots = search.state[0], search.edges, search.roots
    list_terminals(detail, search, state.by_polygon)
    state.reached_groups = 0
    done, count = 0, _enqueue(detail, search, polygon, 0)
    while done < count:
        cluster, done = search.queue[done], done + 1
        terminal = first_terminal(search, cluster)
        while terminal >= 0:
            if roots[terminal].kind == GOAL:
                return True
            if roots[terminal].link_cost < math.inf and not _is_excluded(search, roots[terminal ^ 1].polygon):
                count = _enqueue(detail, search, roots[terminal ^ 1].polygon, count)
            terminal = roots[terminal].next
        if state.by_polygon:
            edge = search.polygons[cluster].edge
            while True:
                twin, edge = edges[edge].twin, edges[edge].next
                if twin >= 0 and cost_factor_at(search, twin) < math.inf:
                    count = _enqueue(detail, search, edges[twin].polygon, count)
                if edge == search.polygons[cluster].edge:
                    break
    return False


@helper
def _enqueue(detail: DetailMesh, search: WeightedSearch, polygon: int, count: int) -> int:
    """Marks and queues a polygon's cluster, unless it is marked already. Returns the length of the queue."""
    state = search.state[0]
    cluster = polygon if state.by_polygon else island_of(detail, polygon)
    if search.cluster_marks[cluster].reached_id == state.search_id:
        return count
    search.cluster_marks[cluster].reached_id, search.queue[count] = state.search_id, cluster
    state.reached_groups |= detail.labels[island_of(detail, polygon), GROUPS]
    return count + 1
