"""What is reachable through links and round excluded areas: a breadth-first flood of islands, or of polygons."""

import math

from navbake.geometry.vectors import Triple, point_from_z_up, point_to_z_up, position3, row, set_row
from navbake.jit import helper, kernel
from navbake.polymesh.links.table import ENTERED, NO_SIDE, entry_factor, first_side
from navbake.polymesh.nearest import ANY_ISLAND, GroundPoint, ReachedClusters, closest, prefer_included, snap, snap_ends
from navbake.polymesh.query_mesh import GROUPS, DetailMesh, island_of
from navbake.polymesh.search.path_buffers import COMPLETE, OFF_SURFACE, PARTIAL
from navbake.polymesh.search.weighted.goals import list_goals, set_goal
from navbake.polymesh.search.weighted.state import WeightedSearch, cost_factor_at, polygon_factor
from navbake.polymesh.snap_extents import SnapExtents
from navbake.polymesh.touching import next_touching
from navbake.support.arrays import Flags, Floats, Ints


@kernel
def find_reachable(detail: DetailMesh, stack: Ints, search: WeightedSearch, ends: Floats, extents: SnapExtents) -> int:
    """The status of the path from `ends[0]` to any other row. If it is PARTIAL, all that is reachable is marked."""
    return snap_and_flood(detail, stack, search, ends, extents)[0]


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
    for index in range(len(polygons)):
        flags[index] = _is_reached(detail, search, polygons[index])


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
    detail: DetailMesh, stack: Ints, search: WeightedSearch, ends: Floats, extents: SnapExtents
) -> tuple[int, GroundPoint]:
    """Snaps a start and its goals, writes the goals, and floods. Returns the path's status and its start.

    A start on excluded ground is OFF_SURFACE: see `excluded_start`.
    """
    start = point_to_z_up(row(ends, 0), detail.y_up)
    if len(ends) > 1:
        first = snap_ends(detail, stack, start, point_to_z_up(row(ends, 1), detail.y_up), extents)[0]
    else:
        first = snap(detail, stack, start, extents)
    if first[0] < 0:
        return OFF_SURFACE, first
    first = prefer_included(detail, search.zone_factors, first)
    if polygon_factor(search, detail.owner[first[0]]) == math.inf:
        return OFF_SURFACE, first
    status = _flood_to_goals(detail, stack, search, ends, extents, first[0])
    # A point where two islands touch belongs to both.
    triangle = next_touching(detail, first[1], -1) if status == PARTIAL and len(ends) > 1 else -1
    while triangle >= 0:
        polygon = detail.owner[triangle]
        if polygon_factor(search, polygon) < math.inf and not _is_reached(detail, search, polygon):
            if _flood_to_goals(detail, stack, search, ends, extents, triangle) == COMPLETE:
                return COMPLETE, (triangle, first[1])
            first = triangle, first[1]
        triangle = next_touching(detail, first[1], triangle)
    return status, first


@helper
def _flood_to_goals(
    detail: DetailMesh, stack: Ints, search: WeightedSearch, ends: Floats, extents: SnapExtents, triangle: int
) -> int:
    """Writes the goals, and floods from a triangle. Returns COMPLETE or PARTIAL."""
    state, status = search.state[0], PARTIAL
    state.goal_count, state.search_id = len(ends) - 1, state.search_id + 1
    for goal in range(state.goal_count):
        last = snap(detail, stack, point_to_z_up(row(ends, 1 + goal), detail.y_up), extents)
        set_goal(detail, search, goal, prefer_included(detail, search.zone_factors, last))
    if _flood(detail, search, detail.owner[triangle]):
        return COMPLETE
    for goal in range(state.goal_count):  # It may touch reached ground too.
        if search.goals[goal].polygon >= 0:
            last = closest_reached(detail, stack, search, position3(search.goals[goal]), detail.tolerance)
            set_goal(detail, search, goal, last)
            status = COMPLETE if last[0] >= 0 else status
    return status


@helper
def _is_reached(detail: DetailMesh, search: WeightedSearch, polygon: int) -> bool:
    cluster = polygon + 0 if search.state[0].by_polygon else island_of(detail, polygon)
    return bool(search.cluster_marks[cluster].reached_id == search.state[0].search_id)


@helper
def _flood(detail: DetailMesh, search: WeightedSearch, polygon: int) -> bool:
    """Marks the clusters that are reachable from a polygon, until one holds a goal. Returns whether one did."""
    state = search.state[0]
    list_goals(detail, search, state.by_polygon)
    state.reached_groups = 0
    done, count = 0, _enqueue(detail, search, polygon, 0)
    while done < count:
        cluster, done = search.queue[done], done + 1
        if search.cluster_marks[cluster].goals_id == state.search_id:
            return True
        if state.by_polygon:
            count = _leave_polygon(detail, search, cluster, count)
        elif search.link_costs.least_factor < math.inf:
            count = _leave_island(detail, search, cluster, count)
    return False


@helper
def _leave_polygon(detail: DetailMesh, search: WeightedSearch, polygon: int, count: int) -> int:
    edges, sides, edge = search.edges, search.links.sides, search.polygons[polygon].edge
    side = first_side(search.links, polygon, ENTERED) if search.link_costs.least_factor < math.inf else NO_SIDE
    while side != NO_SIDE:
        beyond = sides[side ^ 1].polygon
        if max(entry_factor(search.links, search.link_costs, side), polygon_factor(search, beyond)) < math.inf:
            count = _enqueue(detail, search, beyond, count)
        side = sides[side].next + 0
    while True:
        twin, edge = edges[edge].twin, edges[edge].next
        if cost_factor_at(search, twin) < math.inf:
            count = _enqueue(detail, search, edges[twin].polygon, count)
        if edge == search.polygons[polygon].edge:
            return count


@helper
def _leave_island(detail: DetailMesh, search: WeightedSearch, island: int, count: int) -> int:
    """It drops all but one of the links to each other island from the island's list, so later floods skip them."""
    state, marks = search.state[0], search.cluster_marks
    if state.exits_id != state.filter_id:
        _list_exits(detail, search)
    state.visit_id += 1
    before, side = NO_SIDE, marks[island].first_exit if marks[island].exits_id == state.filter_id else NO_SIDE
    while side != NO_SIDE:
        polygon = search.links.sides[side ^ 1].polygon
        beyond = marks[island_of(detail, polygon)]
        if beyond.visit_id == state.visit_id:
            search.next_exit[before] = search.next_exit[side]
        else:
            beyond.visit_id, before, count = state.visit_id, side, _enqueue(detail, search, polygon, count)
        side = search.next_exit[side]
    return count


@helper
def _list_exits(detail: DetailMesh, search: WeightedSearch) -> None:
    """Lists the links that leave each island, once for each query filter."""
    state, sides = search.state[0], search.links.sides
    state.exits_id = state.filter_id
    for side in range(len(sides)):
        if sides[side].polygon >= 0 and entry_factor(search.links, search.link_costs, side) < math.inf:
            island = island_of(detail, sides[side].polygon)
            if island != island_of(detail, sides[side ^ 1].polygon):
                mark = search.cluster_marks[island]
                search.next_exit[side] = mark.first_exit if mark.exits_id == state.filter_id else NO_SIDE
                mark.exits_id, mark.first_exit = state.filter_id, side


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
