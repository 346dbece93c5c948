"""Moves points away from the walls of their own floor. See `queries/retraction.py`."""

import math

import numpy as np

from navbake.geometry.heap import ENTRY
from navbake.geometry.vectors import (
    Pair,
    Triple,
    advanced,
    closest_t,
    distance,
    lerp,
    minus,
    norm,
    point_from_z_up,
    point_to_z_up,
    row,
    xy,
)
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.local.edges import edge_ends
from navbake.polymesh.local.heights import project_from
from navbake.polymesh.local.raycast import stand
from navbake.polymesh.local.segment_walk import walk_segment, walk_slack
from navbake.polymesh.local.visited import INITIAL_CAPACITY, Visited, clear, is_full, visit
from navbake.polymesh.local.wall_distance import WallSearch, first_wall
from navbake.polymesh.nearest import GroundPoint
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.retraction import (
    RIM_SHIFT,
    WantedRoom,
    room_wanted,
    room_wanted_along,
    step_along,
    write_retracted,
)
from navbake.support.arrays import Floats, Ints

_TOO_SMALL = -2
"""In place of a triangle: the buffers did not suffice."""


@kernel
def retract(
    mesh: QueryMesh, stack: Ints, segments: Floats, rule: WantedRoom, extents: SnapExtents, costs: Floats, out: Records
) -> None:
    """Writes a RETRACTED record for each of (n, 2, 3) segments. Those are in the level's frame, and `rule` is Z-up."""
    detail, capacity, index = mesh.detail, INITIAL_CAPACITY, 0
    while index < len(segments):
        search = WallSearch(np.empty((2, capacity), np.int32), np.empty(capacity, ENTRY))
        while index < len(segments):
            start = stand(detail, stack, row(segments[index], 0), extents, costs)
            end = xy(point_to_z_up(row(segments[index], 1), detail.y_up))
            write_retracted(out[index], row(segments[index], 0), 0.0)
            if start[0] >= 0 and not _retract_segment(mesh, search, start, end, rule, costs, out[index]):
                break
            index += 1
        capacity *= 8


@helper
def _retract_segment(
    mesh: QueryMesh, search: WallSearch, start: GroundPoint, end: Pair, rule: WantedRoom, costs: Floats, found: Record
) -> bool:
    """Returns whether the buffers sufficed."""
    length, walked, at = distance(xy(start[1]), end), 0.0, start
    while at[0] >= 0:
        polygon, point = mesh.detail.owner[at[0]], at[1]
        room, wall = first_wall(mesh, search, polygon, xy(point), None, 2 * rule.margin, costs)
        if room < 0:
            return False
        if room < room_wanted(rule, point) and (walked > 0 or length == 0):
            away, rim = _away_from(mesh, wall, xy(point), room)
            reached = first_wall(mesh, search, polygon, rim, away, room_wanted_along(rule, point, room, away), costs)[0]
            if reached < 0:
                return False
            if reached > room + walk_slack(mesh) and 1 - room / reached > found.gain:
                centre = point[0] + (reached - room) * away[0], point[1] + (reached - room) * away[1]
                triangle, moved = _moved(mesh, search.visited, at, centre, costs)
                if triangle == _TOO_SMALL:
                    return False
                if triangle >= 0:
                    write_retracted(found, point_from_z_up(moved, mesh.detail.y_up), 1 - room / reached)
        walked += step_along(length, room, rule.margin)
        if not walked < length:
            return True
        at = _moved(mesh, search.visited, at, lerp(xy(start[1]), end, walked / length), costs)
    return at[0] != _TOO_SMALL


@helper
def _away_from(mesh: QueryMesh, wall: int, point: Pair, room: float) -> tuple[Pair, Pair]:
    """The unit vector from a wall to a point, and a point just off the wall on that line."""
    tail, head = edge_ends(mesh, wall)
    foot, slack = lerp(tail, head, closest_t(point, tail, head)), walk_slack(mesh)
    x, y = minus(point, foot) if room > slack else (tail[1] - head[1], head[0] - tail[0])
    away, shift = (x / norm((x, y)), y / norm((x, y))), RIM_SHIFT * room + slack
    return away, advanced(foot, away, shift)


@helper
def _moved(mesh: QueryMesh, visited: Visited, at: GroundPoint, to: Pair, costs: Floats) -> tuple[int, Triple]:
    """The end of a straight walk. Its triangle is -1 if a wall is in the way."""
    clear(visited)
    count, t, _ = walk_segment(mesh, visited, visit(visited, 0, mesh.detail.owner[at[0]]), xy(at[1]), to, costs)
    if is_full(visited, count) or t < 1:
        return _TOO_SMALL if is_full(visited, count) else -1, (math.nan, math.nan, math.nan)
    return project_from(mesh, visited, (at[0], count, -1), (to[0], to[1], at[1][2]), 2 * walk_slack(mesh))
