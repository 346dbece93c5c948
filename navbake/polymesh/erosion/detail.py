"""Gives eroded polygons their heights, by clipping the baked detail triangles under each."""

from typing import NamedTuple

import numpy as np

from navbake.geometry.clip import box_xy, doubled_area_xy, scratch_polygons
from navbake.geometry.vectors import clip_interval, cross3, distance, dot3, minus3, orient2d, position, row, set_row
from navbake.jit import helper, kernel
from navbake.jit.records import Records, collect
from navbake.polymesh.carving.patch import PATCH_TRIANGLE, clip_detail
from navbake.polymesh.data import MeshData
from navbake.polymesh.half_edges import HalfEdges
from navbake.support.arrays import Floats, Ints


class ErodedPolygons(NamedTuple):
    faces: Records
    """A face's zone is a baked polygon that one of its corners lies in."""
    start: Ints
    corners: Records


class BakedPolygons(NamedTuple):
    data: MeshData
    edges: HalfEdges
    groups: Ints


class _DetailScratch(NamedTuple):
    seen: Ints
    queue: Ints
    under: Floats
    polygons: Records
    distances: Floats


def detail_triangles(baked: BakedPolygons, eroded: ErodedPolygons, epsilon: float) -> Records:
    """PATCH_TRIANGLE records, in the order of their polygons."""
    scratch = _DetailScratch(
        np.empty(len(baked.groups), np.int32),
        np.empty(len(baked.groups), np.int32),
        np.empty_like(baked.data.detail_triangles),
        scratch_polygons(2, 2 * int(np.diff(eroded.start).max()) + 8),
        np.empty(len(eroded.corners)),
    )
    return collect(
        _clip_all, PATCH_TRIANGLE, 4 * (len(eroded.corners) + len(scratch.under)), baked, eroded, epsilon, scratch
    )


@kernel
def _clip_all(
    baked: BakedPolygons, eroded: ErodedPolygons, epsilon: float, scratch: _DetailScratch, out: Records
) -> int:
    count, (polygon, spare) = 0, (scratch.polygons[0], scratch.polygons[1])
    for index in range(len(scratch.seen)):
        scratch.seen[index] = -1
    for piece in range(len(eroded.faces)):
        face, start = eroded.faces[piece : piece + 1], eroded.start[piece:]
        under = scratch.under[: _gather_under(baked, eroded, piece, epsilon, scratch)]
        end = count + clip_detail(under, face, start, eroded.corners, polygon, spare, scratch.distances, out[count:])
        if end >= len(out):
            return end
        if end - count > start[1] - start[0] - 2 and _is_one_plane(out[count:end], epsilon):
            end = count + _write_fan(eroded.corners[start[0] : start[1]], out[count:])
        for index in range(count, end):
            out[index].piece = piece
        count = end
    return count


@helper
def _gather_under(
    baked: BakedPolygons, eroded: ErodedPolygons, piece: int, epsilon: float, scratch: _DetailScratch
) -> int:
    """Floods through the baked portals within a polygon, and copies the triangles in its box. Returns their number."""
    data, box, corners = (
        baked.data,
        eroded.faces[piece].box,
        eroded.corners[eroded.start[piece] : eroded.start[piece + 1]],
    )
    scratch.queue[0], scratch.seen[eroded.faces[piece].zone] = eroded.faces[piece].zone, piece
    done, queued, count = 0, 1, 0
    while done < queued:
        polygon, done = scratch.queue[done], done + 1
        for index in range(data.detail_start[polygon], data.detail_start[polygon + 1]):
            west, south, east, north = box_xy(data.detail_triangles[index])
            if max(west - box[2], box[0] - east, south - box[3], box[1] - north) <= 4 * epsilon:
                for corner in range(3):
                    set_row(scratch.under[count], corner, row(data.detail_triangles[index], corner))
                count += 1
        for edge in range(data.corner_start[polygon], data.corner_start[polygon + 1]):
            other = data.corner_neighbour[edge]
            is_new = other >= 0 and scratch.seen[other] != piece and baked.groups[other] == baked.groups[polygon]
            if is_new and _touches(baked.edges, edge, corners, epsilon):
                scratch.queue[queued], scratch.seen[other], queued = other, piece, queued + 1
    return count


@helper
def _touches(edges: HalfEdges, edge: int, corners: Records, epsilon: float) -> bool:
    a, b, first, last = position(edges[edge]), position(edges[edges[edge].next]), 0.0, 1.0
    for index in range(len(corners)):
        start, end = position(corners[index - 1 if index else len(corners) - 1]), position(corners[index])
        slack = epsilon * distance(start, end)
        first, last = clip_interval(first, last, orient2d(start, end, a) + slack, orient2d(start, end, b) + slack)
    return first <= last


@helper
def _is_one_plane(triangles: Records, epsilon: float) -> bool:
    largest = 0
    for index in range(len(triangles)):
        if doubled_area_xy(triangles[index].corners) > doubled_area_xy(triangles[largest].corners):
            largest = index
    plane = triangles[largest].corners
    normal = cross3(minus3(row(plane, 1), row(plane, 0)), minus3(row(plane, 2), row(plane, 0)))
    for index in range(len(triangles)):
        for corner in range(3):
            if abs(dot3(normal, minus3(row(triangles[index].corners, corner), row(plane, 0)))) > epsilon * normal[2]:
                return False
    return True


@helper
def _write_fan(corners: Records, out: Records) -> int:
    count = 0
    for last in range(2, len(corners)):
        a, b, c = corners[0], corners[last - 1], corners[last]
        if orient2d(position(a), position(b), position(c)) > 0:
            set_row(out[count].corners, 0, (a.x, a.y, a.z))
            set_row(out[count].corners, 1, (b.x, b.y, b.z))
            set_row(out[count].corners, 2, (c.x, c.y, c.z))
            count += 1
    return count
