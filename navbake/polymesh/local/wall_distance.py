"""Finds the distance to the nearest wall of the floor that a point stands on."""

import math

import numpy as np

from navbake.geometry.heap import ENTRY, Heap, pop, push
from navbake.geometry.vectors import Pair, Triple, minus, origin_distance, point_to_z_up, xy
from navbake.jit import helper, kernel
from navbake.polymesh.local.visited import FIRST_ROOM, Flood, add, has, is_full
from navbake.polymesh.nearest import snap
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Ints


@kernel
def wall_distance(mesh: QueryMesh, stack: Ints, point: Triple, extents: SnapExtents) -> float:
    """It is 0 off the surface."""
    triangle, place = snap(mesh.detail, stack, point_to_z_up(point, mesh.detail.y_up), extents)
    room, distance = FIRST_ROOM, -1.0 if triangle >= 0 else 0.0
    while distance < 0:
        flood, heap = np.full((2, room), -1, np.int32), np.empty(room, ENTRY)
        distance = _spread(mesh, flood, heap, mesh.detail.owner[triangle], xy(place))
        room *= 8
    return distance


@helper
def _spread(mesh: QueryMesh, flood: Flood, heap: Heap, polygon: int, place: Pair) -> float:
    """Crosses the nearest edge first, so it never passes a wall to another floor. Returns -1 for no room."""
    corners, nearest, count, size = mesh.edges, math.inf, 0, 1
    push(heap, 0, 0.0, polygon)
    while size > 0 and heap[0].key < nearest:
        polygon = pop(heap, size)
        size -= 1
        if has(flood, polygon):
            continue
        count = add(flood, count, polygon)
        first = index = np.int64(mesh.detail.polygons[polygon].corner)
        while True:
            if is_full(flood, count) or size == len(heap):
                return -1.0
            tail, head = corners[index], corners[corners[index].next]
            gap = origin_distance(minus((tail.x, tail.y), place), minus((head.x, head.y), place))
            if tail.twin < 0:
                nearest = min(nearest, gap)
            elif gap < nearest and not has(flood, corners[tail.twin].polygon):
                push(heap, size, gap, corners[tail.twin].polygon)
                size += 1
            index = np.int64(tail.next)
            if index == first:
                break
    return nearest
