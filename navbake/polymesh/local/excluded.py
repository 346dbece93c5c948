"""Points on ground that a query filter excludes: whether they only touch it, and where its border is nearest."""

import math

import numpy as np

from navbake.geometry.vectors import Triple, closest_t, lerp, norm, point_from_z_up, point_to_z_up, position3, row, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Records, collect, layout
from navbake.polymesh.local.edges import neighbour, passes_filter, relative_edge
from navbake.polymesh.local.heights import project_to_visited
from navbake.polymesh.local.raycast import raycast_from
from navbake.polymesh.local.segment_walk import walk_slack
from navbake.polymesh.local.visited import QUEUE, Visited, VisitMarks, is_visited, mark, restart_marks, visit
from navbake.polymesh.nearest import new_stack, prefer_included, snap
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.way_out import WAY_OUT
from navbake.support.arrays import Floats, Ints

_BORDER = layout(dx="f8", dy="f8", edge="i4")
"""A portal out of excluded ground, and the offset to its nearest point."""


def ways_out(mesh: QueryMesh, points: Floats, extents: SnapExtents, costs: Floats, by_any: bool = False) -> Records:
    """WAY_OUT records for those of (n, 3) points that snap to excluded ground: to the nearest border in plan, and to
    any that is as near. With `by_any`, to every portal on the border, and ending on its excluded side."""
    return collect(_list_ways_out, WAY_OUT, len(points), mesh, new_stack(), points, extents, costs, by_any)


@kernel
def mark_excluded(detail: DetailMesh, costs: Floats, moves: Records) -> None:
    """Sets each MOVE's `is_excluded`. One that starts on the border gets the location on its other side."""
    for index in range(len(moves)):
        move = moves[index]
        move.location = prefer_included(detail, costs[move.filter], (int(np.int64(move.location)), position3(move)))[0]
        move.is_excluded = not passes_filter(detail, detail.owner[move.location], costs[move.filter])


@kernel
def _list_ways_out(
    mesh: QueryMesh, stack: Ints, points: Floats, extents: SnapExtents, costs: Floats, by_any: bool, out: Records
) -> int:
    detail, slack, total = mesh.detail, walk_slack(mesh), 0
    marks, borders = np.empty((2, 0), np.int64), np.empty(len(mesh.edges), _BORDER)
    for index in range(len(points)):
        triangle, start = snap(detail, stack, point_to_z_up(row(points, index), detail.y_up), extents)
        if triangle < 0 or passes_filter(detail, detail.owner[triangle], costs):
            continue
        if marks.shape[1] == 0:
            marks = np.full((2, len(detail.polygons) + 1), 0, np.int64)
        count, nearest = _list_borders(mesh, costs, marks, detail.owner[triangle], start, by_any, borders)
        if count == 0:
            total = _write_way(detail, out, total, index, start, start, -1, False)
        for border in borders[:count]:
            if by_any or norm((border.dx, border.dy)) <= nearest + slack:
                inside, end = mesh.edges[border.edge].polygon, (start[0] + border.dx, start[1] + border.dy, start[2])
                is_straight = False
                if not by_any:
                    visited, t, _ = raycast_from(mesh, detail.owner[triangle], start, xy(end), costs[:0], 0.0)
                    is_straight = t == 1 and is_visited(visited, inside)
                side = inside if by_any else neighbour(mesh, border.edge)
                end = _on_polygon(detail, np.full((2, 4), -1, np.int32), side, end, 2 * slack)
                total = _write_way(detail, out, total, index, start, end, side, is_straight)
    return total


@helper
def _list_borders(
    mesh: QueryMesh, costs: Floats, marks: VisitMarks, polygon: int, point: Triple, by_any: bool, out: Records
) -> tuple[int, float]:
    """Floods the excluded ground round a point, and lists the portals out of it. Returns their count and the least
    distance. Unless `by_any`, it goes no further than the nearest so far."""
    listed, nearest, slack = 0, math.inf, walk_slack(mesh)
    done, count = 0, restart_marks(marks, polygon)
    while done < count:
        first = edge = mesh.detail.polygons[marks[QUEUE, done]].edge
        done += 1
        while True:
            tail, head = relative_edge(mesh, edge, xy(point))
            closest = lerp(tail, head, closest_t((0.0, 0.0), tail, head))
            if mesh.edges[edge].twin >= 0 and (by_any or norm(closest) <= nearest + slack):
                if passes_filter(mesh.detail, neighbour(mesh, edge), costs):
                    out[listed].dx, out[listed].dy, out[listed].edge = closest[0], closest[1], edge
                    listed, nearest = listed + 1, min(nearest, norm(closest))
                else:
                    count = mark(marks, count, neighbour(mesh, edge))
            edge = mesh.edges[edge].next
            if edge == first:
                break
    return listed, nearest


@helper
def _on_polygon(detail: DetailMesh, empty: Visited, polygon: int, point: Triple, radius: float) -> Triple:
    visit(empty, 0, polygon)
    return project_to_visited(detail, empty, point, radius)[1]


@helper
def _write_way(
    detail: DetailMesh,
    out: Records,
    total: int,
    index: int,
    start: Triple,
    end: Triple,
    polygon: int,
    is_straight: bool,
) -> int:
    way = out[min(total, len(out) - 1)]
    way.start[0], way.start[1], way.start[2] = point_from_z_up(start, detail.y_up)
    way.end[0], way.end[1], way.end[2] = point_from_z_up(end, detail.y_up)
    way.index, way.location, way.is_straight = index, polygon, is_straight
    return total + 1
