"""What can be reached through links and under bans. It floods islands, or polygons where some ground is banned."""

import math

import numpy as np

from navbake.geometry.bvh import group_bit, next_overlap, squared_distance
from navbake.geometry.triangles import closest_on_triangle, relative_triangle
from navbake.geometry.vectors import Triple, dot3, plus3, point_from_z_up, point_to_z_up, row, set_row
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.nearest import Place, snap, snap_ends
from navbake.polymesh.query_mesh import BASE_ISLAND, DetailMesh, island_of
from navbake.polymesh.search.path_buffers import COMPLETE, OFF_SURFACE, PARTIAL, distance
from navbake.polymesh.search.weighted.state import GOAL, LINK_END, Board, price_at, set_place
from navbake.polymesh.snap_extents import SnapExtents
from navbake.polymesh.tolerances import LIFTED_BAN
from navbake.support.arrays import Floats, Ints, Longs


@kernel
def find_reach(
    detail: DetailMesh,
    stack: Ints,
    numbers: Longs,
    board: Board,
    ways: Records,
    costs: Floats,
    ends: Floats,
    extents: SnapExtents,
) -> int:
    """The status of the route from the first of `ends` to the others. Unless it is COMPLETE, all in reach is marked."""
    lay_links(board, ways, costs)
    return survey(detail, stack, numbers, board, ends, extents)[0]


@kernel
def find_closest_reached(
    detail: DetailMesh, stack: Ints, board: Board, points: Floats, found: Floats, triangles: Ints
) -> None:
    """`find_closest`, among what `find_reach` marked."""
    for index in range(len(points)):
        triangle, point = closest_reached(
            detail, stack, board, point_to_z_up(row(points, index), detail.y_up), math.inf
        )
        triangles[index] = triangle
        set_row(found, index, point_from_z_up(point, detail.y_up))


@helper
def lay_links(board: Board, ways: Records, costs: Floats) -> None:
    places = board.places
    for index in range(len(ways)):
        way = ways[index]
        start, end = (way.start[0], way.start[1], way.start[2]), (way.end[0], way.end[1], way.end[2])
        is_open = way.start_polygon >= 0 and way.end_polygon >= 0 and costs[index] < math.inf
        set_place(places, 2 * index, LINK_END, way.start_polygon if is_open else -1, start)
        set_place(places, 2 * index + 1, LINK_END, way.end_polygon if is_open else -1, end)
        if is_open:
            places[2 * index].toll = toll = costs[index] * distance(start, end)
            places[2 * index + 1].toll = toll if way.two_way else math.inf
    board.state[0].first_goal, board.state[0].lifted = 2 * len(ways), -1


@helper
def survey(
    detail: DetailMesh, stack: Ints, numbers: Longs, board: Board, ends: Floats, extents: SnapExtents
) -> tuple[int, Place]:
    """Snaps a start and its goals, and lays the goals as places. Returns the route's status, and where it starts."""
    state, start = board.state[0], point_to_z_up(row(ends, 0), detail.y_up)
    if len(ends) > 1:
        first = snap_ends(detail, stack, start, point_to_z_up(row(ends, 1), detail.y_up), extents)[0]
    else:
        first = snap(detail, stack, start, extents)
    if first[0] < 0:
        return OFF_SURFACE, first
    first = _off_banned(detail, board, first)
    _lift_ban(board, board.polygons[detail.owner[first[0]]].zone)
    state.last_goal = state.first_goal + len(ends) - 1
    for goal in range(1, len(ends)):
        last = _off_banned(detail, board, snap(detail, stack, point_to_z_up(row(ends, goal), detail.y_up), extents))
        set_goal(detail, board, state.first_goal + goal - 1, last)
    numbers[0] += 1
    state.number = numbers[0]
    if _flood(detail, board, detail.owner[first[0]]):
        return COMPLETE, first
    status = PARTIAL
    for goal in range(state.first_goal, state.last_goal):  # A point where two islands touch belongs to both.
        place = board.places[goal]
        if place.polygon >= 0:
            last = closest_reached(detail, stack, board, (place.x, place.y, place.z), detail.tolerance)
            set_goal(detail, board, goal, last)
            status = COMPLETE if last[0] >= 0 else status
    return status, first


@helper
def set_goal(detail: DetailMesh, board: Board, index: int, at: Place) -> None:
    set_place(board.places, index, GOAL, detail.owner[at[0]] if at[0] >= 0 else -1, at[1])


@helper
def list_stops(detail: DetailMesh, board: Board, by_polygon: bool) -> None:
    """Chains the link ends and the goals of each polygon, or else of each island."""
    state = board.state[0]
    for index in range(state.last_goal):
        place = board.places[index]
        if place.polygon >= 0:
            region = board.regions[place.polygon if by_polygon else island_of(detail, place.polygon)]
            place.next = region.head if region.listed == state.number else -1
            region.listed, region.head, place.best = state.number, index, math.inf


@helper
def first_stop(board: Board, region: int) -> int:
    return int(np.int64(board.regions[region].head)) if board.regions[region].listed == board.state[0].number else -1


@helper
def closest_reached(detail: DetailMesh, stack: Ints, board: Board, point: Triple, reach: float) -> Place:
    """The nearest ground within reach that the last flood came to."""
    tree, state, (x, y, z) = detail.tree, board.state[0], point
    best, triangle, offset = reach * reach, -1, (0.0, 0.0, 0.0)
    stack[0], waiting = 0, 1
    while waiting > 0:
        waiting -= 1
        index = stack[waiting]
        node = tree[index]
        if squared_distance(node, x, y, z) > best or not node.groups & state.groups:
            continue
        if node.item < 0:
            near, far = index + 1, tree[index + 1].after
            is_nearer = squared_distance(tree[near], x, y, z) <= squared_distance(tree[far], x, y, z)
            stack[waiting], stack[waiting + 1] = (far, near) if is_nearer else (near, far)
            waiting += 2
            continue
        for piece in range(detail.pieces[node.item, 0], detail.pieces[node.item, 1]):
            if board.regions[_region_of(detail, board, detail.owner[piece])].reached == state.number:
                tried = closest_on_triangle(relative_triangle(detail.triangles, piece, point))
                if dot3(tried, tried) < best:
                    best, triangle, offset = dot3(tried, tried), piece, tried
    return triangle, plus3(point, offset) if best > detail.tolerance * detail.tolerance else point


@helper
def _is_banned(board: Board, polygon: int) -> bool:
    return bool(board.zones[board.polygons[polygon].zone] == math.inf)


@helper
def _off_banned(detail: DetailMesh, board: Board, at: Place) -> Place:
    """A point on the border of banned ground stands on the other side."""
    if at[0] < 0 or not _is_banned(board, detail.owner[at[0]]):
        return at
    tree, slack, (x, y, z) = detail.tree, detail.tolerance, at[1]
    box = x - slack, y - slack, z - slack, x + slack, y + slack, z + slack
    index = next_overlap(tree, 0, box)
    while index < len(tree):
        for piece in range(detail.pieces[tree[index].item, 0], detail.pieces[tree[index].item, 1]):
            offset = closest_on_triangle(relative_triangle(detail.triangles, piece, at[1]))
            if dot3(offset, offset) <= slack * slack and not _is_banned(board, detail.owner[piece]):
                return piece, at[1]
        index = next_overlap(tree, index + 1, box)
    return at


@helper
def _lift_ban(board: Board, zone: int) -> None:
    """A unit that stands on banned ground must get off it, so there the ban becomes a steep price."""
    state, zones, dearest = board.state[0], board.zones, 1.0
    if state.lifted >= 0:
        zones[state.lifted] = math.inf
    state.lifted = zone if zones[zone] == math.inf else -1
    # The flood must go polygon by polygon under a ban. No ground is cheaper than `cheapest`.
    state.by_polygon, state.cheapest = False, math.inf
    for other in range(len(zones)):
        if zones[other] < math.inf:
            dearest, state.cheapest = max(dearest, zones[other]), min(state.cheapest, zones[other])
        elif other != zone:
            state.by_polygon = True
    if state.lifted >= 0:
        zones[zone] = LIFTED_BAN * dearest
        state.cheapest = min(state.cheapest, zones[zone])


@helper
def _region_of(detail: DetailMesh, board: Board, polygon: int) -> int:
    return polygon if board.state[0].by_polygon else island_of(detail, polygon)


@helper
def _flood(detail: DetailMesh, board: Board, polygon: int) -> bool:
    """Marks the regions in reach of a polygon, until one holds a goal. Returns whether one did."""
    state, corners, places = board.state[0], board.corners, board.places
    list_stops(detail, board, state.by_polygon)
    state.groups = 0
    done, count = 0, _enter(detail, board, polygon, 0)
    while done < count:
        region, done = board.queue[done], done + 1
        stop = first_stop(board, region)
        while stop >= 0:
            if places[stop].kind == GOAL:
                return True
            if places[stop].toll < math.inf and not _is_banned(board, places[stop ^ 1].polygon):
                count = _enter(detail, board, places[stop ^ 1].polygon, count)
            stop = places[stop].next
        if state.by_polygon:
            corner = board.polygons[region].corner
            while True:
                twin, corner = corners[corner].twin, corners[corner].next
                if twin >= 0 and price_at(board, twin) < math.inf:
                    count = _enter(detail, board, corners[twin].polygon, count)
                if corner == board.polygons[region].corner:
                    break
    return False


@helper
def _enter(detail: DetailMesh, board: Board, polygon: int, count: int) -> int:
    state, region = board.state[0], _region_of(detail, board, polygon)
    if board.regions[region].reached == state.number:
        return count
    board.regions[region].reached, board.queue[count] = state.number, region
    state.groups |= group_bit(detail.labels[board.polygons[polygon].label, BASE_ISLAND])
    return count + 1
