"""Tells whether a short walk joins two points. It looks no farther than the walk may be long."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.heap import ENTRY, pop, push
from navbake.geometry.vectors import Pair, clamp01, cross, distance, dot, lerp, minus, position
from navbake.jit import helper
from navbake.jit.records import Records, layout
from navbake.polymesh.query_mesh import QueryMesh
from navbake.support.arrays import Ints

_CROSSING = layout(x="f8", y="f8", walked="f8", edge="i8")
_MAX_CROSSINGS = 4096
"""A search that needs more gives up, which at worst keeps a link that is not needed."""

Place = tuple[int, Pair]
"""A polygon, and a point in it."""


class WalkScratch(NamedTuple):
    crossings: Records
    heap: Records
    latest: Ints
    """By half-edge: its best crossing, if that row is in use and names this edge. So it is never cleared."""


def new_walk_scratch(mesh: QueryMesh) -> WalkScratch:
    rows = _MAX_CROSSINGS + 1
    return WalkScratch(np.empty(rows, _CROSSING), np.empty(rows, ENTRY), np.empty(len(mesh.edges), np.int32))


@helper
def walk_length(mesh: QueryMesh, scratch: WalkScratch, start: Place, goal: Place, limit: float) -> float:
    """The length in plan of a walk within the limit, or infinity. It is a real walk, but may not be the shortest.

    This is A* that crosses each portal at one point: the best for a way straight on to the goal.
    """
    polygons, edges, (crossings, heap, latest) = mesh.detail.polygons, mesh.edges, scratch
    if min(start[0], goal[0]) < 0 or polygons[start[0]].label != polygons[goal[0]].label:
        return math.inf
    first = crossings[0]
    first.x, first.y, first.walked, first.edge = start[1][0], start[1][1], 0.0, polygons[start[0]].edge
    push(heap, 0, distance(start[1], goal[1]), 0)
    count = size = 1
    while size > 0 and heap[0].key <= limit:
        total, index, size = heap[0].key, pop(heap, size), size - 1
        here = crossings[index]
        if edges[here.edge].polygon == goal[0]:
            return float(total)
        edge = np.int64(edges[here.edge].next) if index else here.edge
        while index == 0 or latest[here.edge] == index:
            twin = edges[edge].twin
            if twin >= 0 and count < _MAX_CROSSINGS:
                x, y = _best_crossing(position(edges[edge]), position(edges[twin]), position(here), goal[1])
                walked, known = here.walked + distance(position(here), (x, y)), latest[twin]
                is_known = 0 < known < count and crossings[known].edge == twin
                total = walked + distance((x, y), goal[1])
                if total <= limit and not (is_known and crossings[known].walked <= walked):
                    there, latest[twin] = crossings[count], count
                    there.x, there.y, there.walked, there.edge = x, y, walked, twin
                    push(heap, size, total, count)
                    count, size = count + 1, size + 1
            edge = np.int64(edges[edge].next)
            if edge == here.edge:
                break
    return math.inf


@helper
def _best_crossing(a: Pair, b: Pair, start: Pair, goal: Pair) -> Pair:
    """The point of a segment that has the least sum of distances to two others."""
    along, first, last = minus(b, a), minus(start, a), minus(goal, a)
    near, far = abs(cross(along, first)), abs(cross(along, last))
    share = clamp01(near / (near + far))
    return lerp(a, b, clamp01(dot(along, lerp(first, last, share)) / dot(along, along)))
