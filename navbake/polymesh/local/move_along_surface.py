"""Kernels that move and sight many bodies, each from the ground triangle that it is known to stand on.

`prices` has a row of zone prices for each set of terms.
"""

import math

import numpy as np

from navbake.geometry.triangles import closest_in_xy, relative_triangle
from navbake.geometry.vectors import Pair, Triple, clamp01, cross, dot, lerp, minus, norm, origin_distance, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.local.segment_walk import slack_of, sweep
from navbake.polymesh.local.visited import FIRST_ROOM, QUEUE, add, is_full
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.queries.motion_records import WALL_SEARCH_FACTOR
from navbake.support.arrays import Floats, Ints, Longs

Visits = Longs
"""(2, polygons + 1). Row _SEEN has the number of the last search to reach each polygon, and ends in the newest."""
_SEEN, _WAITING = range(2)


@kernel
def walk_all(mesh: QueryMesh, detail_start: Ints, prices: Floats, visits: Visits, strides: Records) -> None:
    detail = mesh.detail
    for index in range(len(strides)):
        stride = strides[index]
        if stride.location < 0 or (stride.dx == 0 and stride.dy == 0):
            continue
        end = stride.x + stride.dx, stride.y + stride.dy
        offset = closest_in_xy(relative_triangle(detail.triangles, stride.location, (end[0], end[1], stride.z)))
        if offset[0] != 0 or offset[1] != 0:
            polygon, move = _nearest_reached(mesh, prices, visits, stride)
            end = stride.x + move[0], stride.y + move[1]
            triangle, offset = _ground_of(detail, detail_start, polygon, (end[0], end[1], stride.z))
            if triangle < 0:  # A sliver that carving left without ground.
                continue
            stride.location = triangle
        stride.x, stride.y, stride.z = end[0], end[1], stride.z + offset[2]


@kernel
def look_all(mesh: QueryMesh, detail_start: Ints, prices: Floats, plain_prices: Floats, strides: Records) -> None:
    detail, flood = mesh.detail, np.empty((2, FIRST_ROOM), np.int32)
    index = 0
    while index < len(strides):
        stride = strides[index]
        polygon, end = detail.owner[stride.location], (stride.x + stride.dx, stride.y + stride.dy)
        own = (plain_prices if stride.avoids_costs else prices)[stride.filter]
        is_banned = own[detail.polygons[polygon].zone] == math.inf
        flood.fill(-1)
        count = 0 if is_banned and stride.avoids_costs else add(flood, 0, polygon)
        count, stride.fraction, _ = sweep(mesh, flood, count, (stride.x, stride.y), end, own[:0] if is_banned else own)
        if is_full(flood, count):
            flood = np.empty((2, 4 * flood.shape[1]), np.int32)
            continue
        if stride.fraction == 1:
            stride.z += _rise_to(mesh, detail_start, flood[QUEUE, :count], (end[0], end[1], stride.z))
        index += 1


@kernel
def list_walls(mesh: QueryMesh, prices: Floats, visits: Visits, strides: Records, bounds: Ints, out: Records) -> int:
    """For `records.collect`. It leaves the distance to the nearest wall in `share`."""
    corners, slack, listed = mesh.edges, slack_of(mesh), 0
    for index in range(len(strides)):
        stride = strides[index]
        stride.fraction, bounds[index] = WALL_SEARCH_FACTOR * stride.wall_range, listed
        done, count = 0, _begin(visits, mesh.detail.owner[stride.location])
        while done < count:
            first = edge = np.int64(mesh.detail.polygons[visits[_WAITING, done]].corner)
            done += 1
            while True:
                tail, head = _edge_from(mesh, int(edge), stride)
                gap = origin_distance(tail, head)
                if gap <= max(stride.fraction, stride.wall_range):
                    if _is_passable(mesh, prices, int(edge), stride.filter):
                        count = _visit(visits, count, corners[corners[edge].twin].polygon)
                    else:
                        stride.fraction = min(stride.fraction, gap)
                        if gap <= stride.wall_range and cross(tail, head) >= -slack * norm(minus(head, tail)):
                            wall = out[min(listed, len(out) - 1)]
                            wall.ax, wall.ay, wall.bx, wall.by = tail[0], tail[1], head[0], head[1]
                            listed += 1
                edge = np.int64(corners[edge].next)
                if edge == first:
                    break
    bounds[len(strides)] = listed
    return listed


@helper
def _nearest_reached(mesh: QueryMesh, prices: Floats, visits: Visits, stride: Record) -> tuple[int, Pair]:
    """The polygon and the move that come nearest to a stride, by the edges that touch the circle round it."""
    corners, move, home = mesh.edges, (stride.dx, stride.dy), np.int64(mesh.detail.owner[stride.location])
    middle, reach = (move[0] / 2, move[1] / 2), norm(move) / 2 + slack_of(mesh)
    best, best_polygon, miss = (0.0, 0.0), home, norm(move)
    done, count = 0, _begin(visits, int(home))
    while done < count:
        polygon, is_inside = visits[_WAITING, done], True
        first = edge = np.int64(mesh.detail.polygons[polygon].corner)
        done += 1
        while True:
            tail, head = _edge_from(mesh, int(edge), stride)
            side = minus(head, tail)
            is_inside = is_inside and cross(side, minus(move, tail)) >= 0
            if origin_distance(minus(tail, middle), minus(head, middle)) <= reach:
                if _is_passable(mesh, prices, int(edge), stride.filter):
                    count = _visit(visits, count, corners[corners[edge].twin].polygon)
                foot = lerp(tail, head, clamp01(dot(minus(move, tail), side) / dot(side, side)))
                if norm(minus(move, foot)) < miss and norm(foot) <= norm(move) + mesh.detail.tolerance:
                    best, best_polygon, miss = foot, polygon, norm(minus(move, foot))
            edge = np.int64(corners[edge].next)
            if edge == first:
                break
        if is_inside:
            return polygon, move
    return int(best_polygon), best


@helper
def _ground_of(detail: DetailMesh, detail_start: Ints, polygon: int, point: Triple) -> tuple[int, Triple]:
    """The triangle of a polygon that is nearest to a point in plan, and the offset to it."""
    base = detail.polygons[polygon].base
    best, offset, gap = -1, (0.0, 0.0, 0.0), math.inf
    for triangle in range(detail.pieces[detail_start[base], 0], detail.pieces[detail_start[base + 1] - 1, 1]):
        if gap > 0 and detail.owner[triangle] == polygon:
            tried = closest_in_xy(relative_triangle(detail.triangles, triangle, point))
            if norm(xy(tried)) < gap:
                best, offset, gap = triangle, tried, norm(xy(tried))
    return best, offset


@helper
def _rise_to(mesh: QueryMesh, detail_start: Ints, polygons: Ints, end: Triple) -> float:
    """The rise to the ground at the end of a walk, which is mostly in the last polygon that it came to."""
    rise, gap = 0.0, math.inf
    for back in range(len(polygons)):
        triangle, offset = _ground_of(mesh.detail, detail_start, polygons[len(polygons) - 1 - back], end)
        if triangle >= 0 and norm(xy(offset)) < gap:
            rise, gap = offset[2], norm(xy(offset))
        if gap <= slack_of(mesh):
            break
    return rise


@helper
def _edge_from(mesh: QueryMesh, edge: int, stride: Record) -> tuple[Pair, Pair]:
    tail = mesh.edges[edge]
    head = mesh.edges[tail.next]
    return (tail.x - stride.x, tail.y - stride.y), (head.x - stride.x, head.y - stride.y)


@helper
def _is_passable(mesh: QueryMesh, prices: Floats, edge: int, terms: int) -> bool:
    corner, polygons = mesh.edges[edge], mesh.detail.polygons
    if corner.twin < 0:
        return False
    here, beyond = polygons[corner.polygon].zone, polygons[mesh.edges[corner.twin].polygon].zone
    return bool(prices[terms, beyond] < math.inf or prices[terms, here] == math.inf)


@helper
def _begin(visits: Visits, polygon: int) -> int:
    visits[_SEEN, visits.shape[1] - 1] += 1
    return _visit(visits, 0, polygon)


@helper
def _visit(visits: Visits, count: int, polygon: int) -> int:
    newest = visits[_SEEN, visits.shape[1] - 1]
    if visits[_SEEN, polygon] == newest:
        return count
    visits[_SEEN, polygon], visits[_WAITING, count] = newest, polygon
    return count + 1
